"""Reads a reply's body. One that was cut short is a failure, and never a page."""

import re

import aiohttp

from tabletrail.crawler.download.compression import decompressed
from tabletrail.crawler.download.failures import Dropped, Refused
from tabletrail.errors import PageError

INCOMPLETE = "the page came incomplete or corrupt"

_END_OF_PAGE = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_CONTAINER = re.compile(rb"<(/?)(?:table|[uod]l|div|main|section|article)[\s>]", re.IGNORECASE)


async def read_start(reply: aiohttp.ClientResponse, most: int) -> bytes:
    """The body, or its beginning if that is already more than `most` bytes."""
    return (await _read(reply, most))[0]


async def read_whole(reply: aiohttp.ClientResponse, most: int) -> bytes:
    too_large = f"larger than {most / (1 << 20):g} MiB"
    if (reply.content_length or 0) > most:
        raise Refused(too_large)
    body, is_whole = await _read(reply, most)
    if len(body) > most:
        raise Refused(too_large)
    if not is_whole or (not _marks_its_end(reply) and "html" in reply.content_type and _stops_midway(body)):
        raise Dropped(INCOMPLETE)
    return body


async def _read(reply: aiohttp.ClientResponse, most: int) -> tuple[bytes, bool]:
    chunks, size = [], 0
    while size <= most and (chunk := await reply.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    try:
        return decompressed(b"".join(chunks), reply.headers.get("Content-Encoding", ""), most)
    except PageError:
        raise Dropped(INCOMPLETE) from None


def _marks_its_end(reply: aiohttp.ClientResponse) -> bool:
    """Otherwise the body ends when the connection does, which a failing server causes too (RFC 9112 §8)."""
    headers = reply.headers
    return (
        "Content-Length" in headers or "Transfer-Encoding" in headers or "gzip" in headers.get("Content-Encoding", "")
    )


def _stops_midway(html: bytes) -> bool:
    """The end tags of the page are optional, but those of its tables, lists and sections are not."""
    if _END_OF_PAGE.search(html, max(0, len(html) - 4096)):
        return False
    slashes = _CONTAINER.findall(html)
    return slashes.count(b"") > slashes.count(b"/")
