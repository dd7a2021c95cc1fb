"""Undoes a reply's Content-Encoding, within a limit, and tells whether the compressed stream was finished."""

import zlib

import brotli

from tabletrail.base.zstandard import zstd
from tabletrail.errors import PageError


def decompressed(data: bytes, content_encoding: str, most: int) -> tuple[bytes, bool]:
    """The body, and whether it is whole. It stops soon after `most` bytes. Raises PageError if the data is corrupt."""
    is_whole = True
    for listed in reversed(content_encoding.lower().split(",")):
        encoding = listed.strip().removeprefix("x-")
        if encoding not in _DECOMPRESSORS:
            continue
        body, rest = bytearray(), data
        try:
            while rest and len(body) <= most:
                part, is_finished, rest = _DECOMPRESSORS[encoding](rest, most + 1)
                body += part
                is_whole &= is_finished
        except (zlib.error, zstd.ZstdError, brotli.error):
            raise PageError(f"its {encoding} compression is corrupt") from None
        data = bytes(body)
    return data, is_whole


# Each reads one member or frame. It gives the bytes, whether it reached the end, and the input that comes after.


def _gzip(data: bytes, most: int) -> tuple[bytes, bool, bytes]:
    inflater = zlib.decompressobj(wbits=31)
    body = inflater.decompress(data, most)
    return body, inflater.eof, inflater.unused_data if inflater.unused_data.startswith(b"\x1f\x8b") else b""


def _deflate(data: bytes, most: int) -> tuple[bytes, bool, bytes]:
    """Servers send it with or without the zlib header, whose two bytes are a multiple of 31 (RFC 1950)."""
    has_header = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    inflater = zlib.decompressobj(wbits=15 if has_header else -15)
    return inflater.decompress(data, most), inflater.eof, b""


def _zstd(data: bytes, most: int) -> tuple[bytes, bool, bytes]:
    decompressor = zstd.ZstdDecompressor()
    return decompressor.decompress(data, most), decompressor.eof, decompressor.unused_data


def _brotli(data: bytes, most: int) -> tuple[bytes, bool, bytes]:
    decompressor = brotli.Decompressor()
    return decompressor.process(data, output_buffer_limit=most), decompressor.is_finished(), b""


_DECOMPRESSORS = {"gzip": _gzip, "deflate": _deflate, "zstd": _zstd, "br": _brotli}
