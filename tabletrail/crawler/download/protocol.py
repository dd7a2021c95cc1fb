"""Makes aiohttp take the sloppy replies that browsers take, and notice a reply that ends in a reset.

aiohttp has no setting for either, so its protocol class is extended.
"""

import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_INTERIM = re.compile(rb"HTTP/\S+ 1")
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([^\0]*)")
_LONGEST_HEAD = 256 << 10  # as in Chromium


class LenientConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._factory = partial(_LenientProtocol, loop=self._loop)  # type: ignore[assignment]


class _LenientProtocol(ResponseHandler):
    _head: bytes | None = None
    """What has come of a reply's head; None once all of it has."""

    def set_response_params(self, **options: Any) -> None:
        self._head = b""
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        # The head is parsed by itself, so that stray bytes after the body close the connection but lose no reply.
        while self._head is not None and data:
            data = (self._head + data).lstrip()
            if end := _END_OF_HEAD.search(data):
                self._head = b"" if _INTERIM.match(data) else None
                super().data_received(_tidy_head(data[: end.start()]))
                data = data[end.end() :]
            elif len(data) > _LONGEST_HEAD or not b"HTTP/".startswith(data[:5]):
                self._head = None  # aiohttp refuses it.
            else:
                self._head = data
                return
        super().data_received(data)

    def connection_lost(self, exc: BaseException | None) -> None:
        if exc and self._payload and not self._payload.is_eof():
            self._payload.set_exception(aiohttp.ClientPayloadError("the connection was reset"))
        super().connection_lost(exc)


def _tidy_head(head: bytes) -> bytes:
    """Without malformed or repeated lines, and without a length beside chunks (RFC 9112 §6.3)."""
    status, *lines = head.replace(b"\r", b"").replace(b"\n ", b" ").replace(b"\n\t", b" ").split(b"\n")
    fields = dict.fromkeys((field[1].lower(), field[2].rstrip()) for line in lines if (field := _FIELD.fullmatch(line)))
    is_chunked = any(name == b"transfer-encoding" for name, _ in fields)
    kept = (b"%b: %b" % field for field in fields if not (is_chunked and field[0] == b"content-length"))
    return b"\r\n".join([status, *kept, b"", b""])
