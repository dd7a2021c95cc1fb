"""The bytes of a page as the tree that a browser would build."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError
from stringzilla import contains, count
from w3lib.encoding import html_to_unicode

from tabletrail.base.steps import Steps, finished
from tabletrail.errors import NO_MEMORY, PageError
from tabletrail.extract.html import marks, mhtml, protected_emails, stylesheet
from tabletrail.extract.html.nesting import nests_too_much
from tabletrail.extract.urls import absolute

MAX_BYTES = 32 * 2**20
MAX_TAGS = 3_000_000
MAX_DEPTH = 1_000
_HAS_SCHEME = re.compile(r"\s*[a-zA-Z][a-zA-Z0-9+.-]*:")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_XHTML_NAMESPACE = re.compile(rb"""<html[^>]*xmlns=["']http://www.w3.org/1999/xhtml""")
_SELF_CLOSED_RAW_TEXT = re.compile(rb"<(?:script|style|title|textarea|iframe)\b[^<>]*/>")
_VOID = b"area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_SELF_CLOSED = re.compile(rb"<(?!(?:%b)\b)([a-z][\w:-]*+)([^<>]*)/>" % _VOID)

_NOTABLE = (
    "table, pre, iframe, style, base, meta[http-equiv], [role]:is([role=table], [role$=grid]):not(table, pre, iframe)"
)


class Notable(NamedTuple):
    """The elements that the reading of any page asks for, in document order. One walk of the tree finds them all."""

    base: list[LexborNode]
    meta: list[LexborNode]
    style: list[LexborNode]
    possible_tables: list[LexborNode]
    """Each <table>, <pre> and <iframe>, and whatever else has the role of a table."""


@dataclass
class Document:
    tree: LexborHTMLParser
    url: str
    encoding: str

    def link(self, href: str) -> str | None:
        """Where a link on this page leads, in normal form. None unless that is an HTTP(S) URL.

        A saved page has no address to start from, so its relative links stay as they are written.
        """
        if not self.base and not (":" in href and _HAS_SCHEME.match(href)):
            return href.strip()
        if protected_emails.PATH in href:
            return None
        if not href.isascii() and not self.encoding.startswith("utf"):
            href = _with_query_in(self.encoding, href)
        return absolute(self.base, href)

    @cached_property
    def notable(self) -> Notable:
        by_tag: dict[str | None, list[LexborNode]] = {"base": [], "meta": [], "style": []}
        others: list[LexborNode] = []
        for node in self.tree.css(_NOTABLE):
            by_tag.get(node.tag, others).append(node)
        return Notable(by_tag["base"], by_tag["meta"], by_tag["style"], others)

    @cached_property
    def link_elements(self) -> list[LexborNode]:
        return self.tree.tags("link")

    def forget_notable(self) -> None:
        """Call this after adding elements to the tree."""
        vars(self).pop("notable", None)

    def mentions(self, *signs: bytes) -> bool:
        """Whether the source has any of these, in any case. The test costs a tenth of a search of the tree."""
        source = self._in_lower_case
        return any(contains(source, sign) for sign in signs)

    @cached_property
    def _in_lower_case(self) -> bytes:
        return self.tree.raw_html.lower()

    @cached_property
    def base(self) -> str:
        """The URL that relative links start from."""
        hrefs = (element.attributes.get("href") for element in self.notable.base)
        href = next(filter(None, hrefs), None)
        return (absolute(self.url, href) if href else None) or self.url

    @cached_property
    def explained_marks(self) -> set[str]:
        return marks.explained(self.tree)

    @cached_property
    def language(self) -> str:
        """The declared language tag, or nothing."""
        root = self.tree.root.attributes if self.tree.root else {}
        declared = root.get("lang") or root.get("xml:lang")
        if not declared:
            metas = (meta.attributes for meta in self.notable.meta)
            stating = (meta for meta in metas if (meta.get("http-equiv") or "").lower() == "content-language")
            declared = next((meta.get("content") for meta in stating), "")
        return (declared or "").partition(",")[0].strip()


def _apply(document: Document, stylesheets: Mapping[str, str]) -> None:
    """Puts those that the page links into it, ahead of its own <style> elements."""
    sheets = (stylesheets.get(document.link(href) or href, "") for href in stylesheet_links(document))
    if (css := "\n".join(filter(None, sheets))) and (head := document.tree.head):
        style = document.tree.create_node("style")
        style.insert_child(css)
        (head.first_child or head).insert_before(style)
        document.forget_notable()


def stylesheet_links(document: Document) -> Iterator[str]:
    for link in document.link_elements:
        attributes = link.attributes
        relations = (attributes.get("rel") or "").lower().split()
        is_used = "stylesheet" in relations and "alternate" not in relations and "disabled" not in attributes
        if is_used and stylesheet.applies_on_screen(attributes.get("media") or "") and (href := attributes.get("href")):
            yield href


def _with_query_in(encoding: str, href: str) -> str:
    """Browsers write a link's query, and only that, in the page's own encoding (WHATWG URL 4.4, query state)."""
    address, hash_sign, fragment = href.partition("#")
    path, question_mark, query = address.partition("?")
    query = _NOT_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
    return path + question_mark + query + hash_sign + fragment


def parse(body: bytes, url: str, content_type: str = "", stylesheets: Mapping[str, str] | None = None) -> Document:
    """Decode and parse a page, with those of `stylesheets` that it links. Raises PageError if it is past a limit."""
    return finished(parsing(body, url, content_type, stylesheets))


def parsing(body: bytes, url: str, content_type: str, stylesheets: Mapping[str, str] | None) -> Steps[Document]:
    """The steps of `parse`."""
    if len(body) > MAX_BYTES:
        raise PageError(f"the page is larger than the limit of {MAX_BYTES >> 20} MB")
    if mhtml.is_mhtml(body):
        body, origin, content_type, saved = mhtml.unpack(body)
        url, stylesheets = origin or url, {address: stylesheet.essentials(css) for address, css in saved.items()}
    encoding, html = _in_utf8(body, url, content_type)
    yield
    try:
        document = Document(LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS), url, encoding)
    except SelectolaxError as error:  # Any text is HTML to lexbor, so only an allocation can fail.
        raise PageError(NO_MEMORY) from error
    if contains(document.tree.raw_html, protected_emails.ATTRIBUTE):
        protected_emails.restore(document.tree)
    if stylesheets:
        _apply(document, stylesheets)
    return document


def _in_utf8(body: bytes, url: str, content_type: str) -> tuple[str, bytes]:
    """The page's encoding, and its markup as the parser takes it. Raises PageError if parsing would cost too much."""
    encoding, text = html_to_unicode(content_type or None, body, url=url or None)
    html = text.encode()
    if _is_xhtml(html, content_type):
        html = _SELF_CLOSED.sub(rb"<\1\2></\1>", html)
    tags = count(html, b"<")
    if tags > MAX_TAGS:
        raise PageError(f"the page has {tags:,} tags, and the limit is {MAX_TAGS:,}")
    if nests_too_much(html, tags, MAX_DEPTH, MAX_TAGS):
        raise PageError(f"the page's elements nest deeper than the limit of {MAX_DEPTH:,}, or too many are left open")
    return encoding, html


def _is_xhtml(html: bytes, content_type: str) -> bool:
    """To an HTML parser, <script/> is never closed. A saved file has no media type, so its markup must tell."""
    if content_type:
        return "xhtml" in content_type.lower()
    return bool(_XHTML_NAMESPACE.search(html, 0, 1024) and _SELF_CLOSED_RAW_TEXT.search(html))
