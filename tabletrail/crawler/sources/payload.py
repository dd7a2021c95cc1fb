"""The body of an HTTP response as an archive keeps it: perhaps chunked, perhaps compressed, perhaps cut short."""

import re
import zlib
from collections.abc import Callable

import brotli  # type: ignore[import-untyped]

from tabletrail.crawler.sources.streams import zstd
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
    for encoding in reversed((header("Content-Encoding") or "").lower().split(",")):
        raw = _decompressed(raw, encoding.strip().removeprefix("x-"))
    return raw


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


def _decompressed(data: bytes, encoding: str) -> bytes:
    if encoding not in _DECOMPRESSORS:
        return data
    body = bytearray()
    rest = data
    try:
        while rest and len(body) <= MAX_BYTES:
            part, is_finished, rest = _DECOMPRESSORS[encoding](rest)
            body += part
            if not is_finished and len(body) <= MAX_BYTES:
                raise PageError(CUT_SHORT)
    except (zlib.error, zstd.ZstdError, brotli.error):
        if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"[")):
            return data  # Archivers that run in a browser store the body decompressed, and keep the header.
        raise PageError(f"its {encoding} compression is corrupt") from None
    return bytes(body)


# Each reads one member or frame. It gives the bytes, whether it reached the end, and the input that comes after.


def _gzip(data: bytes) -> tuple[bytes, bool, bytes]:
    inflater = zlib.decompressobj(wbits=31)
    body = inflater.decompress(data, MAX_BYTES + 1)
    return body, inflater.eof, inflater.unused_data if inflater.unused_data.startswith(b"\x1f\x8b") else b""


def _deflate(data: bytes) -> tuple[bytes, bool, bytes]:
    """Servers send it with or without the zlib header, whose two bytes are a multiple of 31 (RFC 1950)."""
    has_header = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    inflater = zlib.decompressobj(wbits=15 if has_header else -15)
    return inflater.decompress(data, MAX_BYTES + 1), inflater.eof, b""


def _zstd(data: bytes) -> tuple[bytes, bool, bytes]:
    decompressor = zstd.ZstdDecompressor()
    return decompressor.decompress(data, MAX_BYTES + 1), decompressor.eof, decompressor.unused_data


def _brotli(data: bytes) -> tuple[bytes, bool, bytes]:
    decompressor = brotli.Decompressor()
    return decompressor.process(data, output_buffer_limit=MAX_BYTES + 1), decompressor.is_finished(), b""


_DECOMPRESSORS = {"gzip": _gzip, "deflate": _deflate, "zstd": _zstd, "br": _brotli}
