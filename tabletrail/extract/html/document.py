"""The bytes of a page as the tree that a browser would build."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError
from w3lib.encoding import html_to_unicode

from tabletrail.errors import PageError
from tabletrail.extract.html.nesting import nests_too_much
from tabletrail.extract.urls import absolute

MAX_BYTES = 32 * 2**20
MAX_TAGS = 3_000_000
MAX_DEPTH = 1_000
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


@dataclass
class Document:
    tree: LexborHTMLParser
    url: str
    encoding: str

    def link(self, href: str) -> str | None:
        """Where a link on this page leads, in normal form. None unless that is an HTTP(S) URL."""
        if not href.isascii() and not self.encoding.startswith("utf"):
            href = _with_query_in(self.encoding, href)
        return absolute(self.base, href)

    @cached_property
    def base(self) -> str:
        """The URL that relative links start from."""
        hrefs = (element.attributes.get("href") for element in self.tree.tags("base"))
        href = next(filter(None, hrefs), None)
        return (absolute(self.url, href) if href else None) or self.url

    @cached_property
    def language(self) -> str:
        """The declared language tag, or nothing."""
        root = self.tree.root.attributes if self.tree.root else {}
        declared = root.get("lang") or root.get("xml:lang")
        if not declared and (meta := self.tree.css_first('meta[http-equiv="content-language" i]')):
            declared = meta.attributes.get("content")
        return (declared or "").partition(",")[0].strip()


def _with_query_in(encoding: str, href: str) -> str:
    """Browsers write a link's query, and only that, in the page's own encoding (WHATWG URL 4.4, query state)."""
    address, hash_sign, fragment = href.partition("#")
    path, question_mark, query = address.partition("?")
    query = _NOT_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
    return path + question_mark + query + hash_sign + fragment


def parse(body: bytes, url: str, content_type: str = "") -> Document:
    """Decode and parse a page. Raises PageError if it is past a limit."""
    if len(body) > MAX_BYTES:
        raise PageError(f"the page is larger than the limit of {MAX_BYTES >> 20} MB")
    encoding, html = html_to_unicode(content_type or None, body)
    tags = body.count(b"<")
    if tags > MAX_TAGS:
        raise PageError(f"the page has {tags:,} tags, and the limit is {MAX_TAGS:,}")
    if nests_too_much(html, tags, MAX_DEPTH, MAX_TAGS):
        raise PageError(f"the page's elements nest deeper than the limit of {MAX_DEPTH:,}, or too many are left open")
    try:
        return Document(LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS), url, encoding)
    except SelectolaxError as error:  # Any text is HTML to lexbor, so only an allocation can fail.
        raise PageError("there is not enough memory to parse the page") from error
