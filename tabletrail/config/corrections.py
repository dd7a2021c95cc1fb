"""A site's corrections: all that its users have said of it, and which word counts.

From the weakest to the strongest: the defaults, what the site keeps, its site file, and the options of one run.
"""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from tabletrail.config.settings import Settings

Document = dict[str, Any]
"""Settings in the structure of a site file. It holds only the keys that were given, so a default can be given too."""


class Corrections(Struct):
    kept: Document = {}
    """From the options of earlier runs, and from changes made in the web page or in Python."""
    site_file: Document = {}
    """The site file as it was last read."""

    @property
    def document(self) -> Document:
        return merged(self.kept, self.site_file)


def to_settings(document: Document) -> Settings:
    return msgspec.convert(document, Settings)


def merged(weaker: Mapping[str, Any], stronger: Mapping[str, Any]) -> Document:
    """Sections are merged key by key, and a list is one value. None in `stronger` removes a key."""
    document = dict(weaker)
    for key, value in stronger.items():
        if value is None:
            document.pop(key, None)
        elif isinstance(value, Mapping):
            below = document.get(key)
            document[key] = merged(below if isinstance(below, Mapping) else {}, value)
        else:
            document[key] = value
    return document


def difference(document: Document, other: Document) -> Document:
    """What `document` says that `other` does not. Sections that say nothing are left out."""
    rest = {}
    for key, value in document.items():
        if isinstance(value, dict):
            if section := difference(value, other.get(key, {})):
                rest[key] = section
        elif key not in other or other[key] != value:
            rest[key] = value
    return rest


def without_credentials(document: Document) -> Document:
    public = {key: value for key, value in document.items() if key != "request"}
    if "start" in public:
        public["start"] = [re.sub(r"^([^/?#]*//)?[^/?#]*@", r"\1", url) for url in public["start"]]
    return public
