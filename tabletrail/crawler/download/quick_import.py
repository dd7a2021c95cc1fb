"""Imports aiohttp without the system's certificates. This is for the download process alone, before its other imports.

aiohttp would read them all twice, for contexts that `connections` never uses, which is an eighth of the start-up.
"""

import os
from importlib import import_module

_given = os.environ.get("SSL_CERT_FILE", None)
os.environ["SSL_CERT_FILE"] = os.devnull
import_module("aiohttp")
if _given is None:
    del os.environ["SSL_CERT_FILE"]
else:
    os.environ["SSL_CERT_FILE"] = _given
