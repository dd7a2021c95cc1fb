"""What a response says: where it redirects, or what to tell the parent process."""

import re
import time
from http import HTTPStatus
from urllib.parse import quote

from scrapy.http import Response
from w3lib.html import get_meta_refresh

from tabletrail.crawler.download.messages import REDIRECT_STATUSES, Reply
from tabletrail.crawler.download.pace import retry_after

PAGE_STATUSES = (200, 203)
_TOTAL_HEADER = re.compile(r"x-(?:\w+-)?total(?:-(?:count|results|items|records))?|content-range", re.IGNORECASE)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_REFRESH_PAGE_BYTES, _REFRESH_SECONDS = 8192, 10
_REFRESH = re.compile(rb"http-equiv\s*=\s*[\"']?refresh", re.IGNORECASE)
_NOT_UTF_8 = re.compile("[\udc80-\udcff]+")


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace")


def location(response: Response) -> str:
    """Where an HTTP redirect leads. Bytes that are not UTF-8 are escaped as they are, as browsers do."""
    if response.status not in REDIRECT_STATUSES:
        return ""
    target = (response.headers.get("Location") or b"").decode(errors="surrogateescape")
    return _NOT_UTF_8.sub(lambda run: quote(run[0], errors="surrogateescape"), target)


def refresh_target(response: Response) -> str:
    """Where a page leads that is only there to send the browser on."""
    body = response.body
    if len(body) <= _REFRESH_PAGE_BYTES and _REFRESH.search(body) and b"<table" not in body.lower():
        seconds, target = get_meta_refresh(body.decode(errors="replace"), response.url)
        if target and seconds is not None and seconds <= _REFRESH_SECONDS and target != response.url:
            return target
    return ""


def status_in_words(status: int) -> str:
    return f"HTTP {status} {_PHRASES.get(status, '')}".strip()


def as_reply(key: str, response: Response) -> Reply:
    status = response.status
    if status not in PAGE_STATUSES:
        return Reply(key, status, trouble="failed", reason=status_in_words(status))
    modified = _printable(response, "Last-Modified")
    if modified and modified == header(response, "Date"):
        modified = ""  # The page can change again within that second, unseen (RFC 9110 §8.8.2.2).
    reply = Reply(key, status, _printable(response, "Content-Type"), response.body)
    reply.etag, reply.last_modified = _printable(response, "ETag"), modified
    if links := response.headers.getlist("Link"):
        reply.headers["Link"] = b", ".join(links).decode(errors="replace")
    for name in filter(_TOTAL_HEADER.fullmatch, map(bytes.decode, response.headers)):
        if not (total := header(response, name)).startswith("bytes"):
            reply.headers["X-Total-Count"] = total.rpartition("/")[2]
    if asked := header(response, "Retry-After"):
        reply.retry_after = retry_after(asked, header(response, "Date"), time.time()) or 0
    return reply


def _printable(response: Response, name: str) -> str:
    value = header(response, name)
    return value if value.isascii() and value.isprintable() else ""
