"""Sitemaps: in XML, or as plain text with a URL on each line (sitemaps.org/protocol.html)."""

import html
import re

from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.links.acting import surely_acts

_XML = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#.*\s+)*https?://\S+[ \t]*(?:[\r\n]|$)")
_ENTRY_END = re.compile(r"</(?:\w+:)?(?:url|sitemap)\s*>")
_LOCATION = re.compile(r"<(?!image:|video:)(?:\w+:)?loc>\s*(?:<!\[CDATA\[([^<]*?)\]\]>|([^<]*))")
_LAST_CHANGE = re.compile(r"<(?:\w+:)?lastmod>\s*(?:<!\[CDATA\[)?([^<\s]*)")
_NAME = re.compile(r"sitemap|\.(?:xml|txt|gz)(?:\?|$)", re.IGNORECASE)


def may_be_sitemap(url: str) -> bool:
    return bool(_NAME.search(url))


def is_sitemap(body: bytes) -> bool:
    return bool(_XML.search(body, 0, 2048) or _TEXT.match(body, 0, 8192))


def sitemap_entries(body: bytes, url: str) -> dict[str, str]:
    """Each URL with its date of last change, which may be empty.

    A sitemap is UTF-8 by its protocol. A pattern reads it, since that expands no entities and takes broken XML.
    """
    if _XML.search(body, 0, 2048):
        entries = [each for entry in _ENTRY_END.split(body.decode(errors="replace")) for each in _in_entry(entry)]
    else:
        lines = map(str.strip, body.decode("utf-8-sig", errors="replace").splitlines())
        entries = [(line, "") for line in lines if line.startswith(("http://", "https://"))]
    listed = {without_fragment(found): date for place, date in entries if (found := absolute(url, place))}
    return {each: date for each, date in listed.items() if not surely_acts(each)}


def _in_entry(entry: str) -> list[tuple[str, str]]:
    date = _LAST_CHANGE.search(entry)
    return [(raw or html.unescape(escaped), date[1] if date else "") for raw, escaped in _LOCATION.findall(entry)]
