"""A page that a browser saved as one file (MHTML, RFC 2557)."""

import re
from typing import NamedTuple

from tabletrail.errors import PageError

_FIRST_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*[A-Za-z-]+: ")
_MULTIPART = re.compile(rb"^content-type:\s*multipart/related", re.IGNORECASE | re.MULTILINE)
_HEADER_BYTES = 8192


class SavedPage(NamedTuple):
    body: bytes
    url: str
    """Where it was saved from, if that was the web."""
    content_type: str
    stylesheets: dict[str, str]
    """By address."""


def is_mhtml(body: bytes) -> bool:
    return bool(_FIRST_HEADER.match(body) and _MULTIPART.search(body, 0, _HEADER_BYTES))


def unpack(body: bytes) -> SavedPage:
    from email import message_from_bytes

    pages: list[SavedPage] = []
    stylesheets: dict[str, str] = {}
    for part in message_from_bytes(body.lstrip(b"\xef\xbb\xbf \r\n")).walk():
        content, location = part.get_payload(decode=True), "".join(str(part.get("Content-Location", "")).split())
        if not isinstance(content, bytes):
            continue
        if part.get_content_type() == "text/css":
            stylesheets[location] = content.decode(errors="replace")
        elif part.get_content_type() in ("text/html", "application/xhtml+xml"):
            url = location if location.startswith(("http://", "https://")) else ""
            pages.append(SavedPage(content, url, str(part["Content-Type"]), stylesheets))
    if not pages:
        raise PageError("this MHTML file holds no HTML page")
    # Excel puts a frameset first, and the sheet after it.
    return next((page for page in pages if b"<frameset" not in page.body), pages[0])
