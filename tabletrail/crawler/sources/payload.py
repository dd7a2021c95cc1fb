"""The body of an HTTP response as an archive keeps it: perhaps chunked, perhaps compressed, perhaps cut short."""

import re
from collections.abc import Callable

from tabletrail.crawler.download.compression import decompressed
from tabletrail.errors import PageError
from tabletrail.extract.html.document import MAX_BYTES

CUT_SHORT = "the archive holds only the start of it"
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]+)[ \t]*(?:;[^\n]*)?\r?\n")


def payload(raw: bytes, header: Callable[[str], str | None]) -> bytes:
    """The body as a browser would get it. Raises PageError if it is not whole."""
    if len(raw) > MAX_BYTES:
        raise PageError(f"larger than {MAX_BYTES >> 20} MiB")
    length = (header("Content-Length") or "").strip()
    if "chunked" in (header("Transfer-Encoding") or "").lower():
        raw = _joined_chunks(raw)
    elif length.isdecimal() and len(raw) < float(length):
        raise PageError(CUT_SHORT)
    try:
        body, is_whole = decompressed(raw, header("Content-Encoding") or "", MAX_BYTES)
    except PageError:
        if raw.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"[")):
            return raw  # Archivers that run in a browser store the body decompressed, and keep the header.
        raise
    if not is_whole and len(body) <= MAX_BYTES:
        raise PageError(CUT_SHORT)
    return body


def _joined_chunks(raw: bytes) -> bytes:
    if not _CHUNK_SIZE.match(raw):  # Some archivers join the chunks, and keep the header.
        return raw
    chunks: list[bytes] = []
    end = 0
    while found := _CHUNK_SIZE.match(raw, min(end, len(raw))):
        end = found.end() + int(found[1], 16)
        if end == found.end():
            return b"".join(chunks)
        chunks.append(raw[found.end() : end])
    raise PageError(CUT_SHORT)
