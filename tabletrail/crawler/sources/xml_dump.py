"""MediaWiki's XML dumps, which hold wikitext."""

import re
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers.expat import errors

from tabletrail.crawler.sources.model import PageBody, Redirect, SourcePage, wiki_identity, wiki_timestamp
from tabletrail.crawler.sources.streams import ArchiveStream, BrokenArchive, TruncatedArchive
from tabletrail.errors import PageError
from tabletrail.extract.html.wikitext import spelt, wikitext_type

_NO_ADDRESS = "wiki:///"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_EARLY_ENDS = {
    errors.codes[message]
    for message in (errors.XML_ERROR_NO_ELEMENTS, errors.XML_ERROR_UNCLOSED_TOKEN, errors.XML_ERROR_PARTIAL_CHAR)
}
# A dump does not say which namespaces hold articles. A wiki's own have even numbers from 100 up, and so have those
# of these extensions: Widgets, TimedMediaHandler, Scribunto, Translate, Gadgets (two) and StructuredDiscussions.
_FIRST_OWN_NAMESPACE = 100
_EXTENSION_NAMESPACES = (274, 710, 828, 1198, 2300, 2302, 2600)
# Every wiki knows these names. They matter only in a file without <ns> elements.
_NAMESPACES = "Media Special Talk User Project File Image MediaWiki Template Help Category Module".split()
_REDIRECT = re.compile(r"\s*#[^\s\[]+\s*:?\s*\[\[:?([^\]#|]*)[^\]]*\]\]")


class _Revision(NamedTuple):
    timestamp: str
    text: str | None


def entries(stream: ArchiveStream, as_of: datetime | None, base_url: str) -> Iterator[SourcePage]:
    """The articles, each at its latest revision up to `as_of`. Raises BrokenArchive."""
    try:
        yield from _Dump(as_of, base_url).entries(stream)
    except ParseError as error:
        raise (TruncatedArchive() if error.code in _EARLY_ENDS else BrokenArchive(f"is corrupt ({error})")) from None
    except (LookupError, ValueError) as error:
        raise BrokenArchive(f"is in an encoding that cannot be read ({error})") from None


class _Dump:
    def __init__(self, as_of: datetime | None, base_url: str) -> None:
        self._until = wiki_timestamp(as_of)
        self._prefix = base_url
        self._other_prefixes = {*_NAMESPACES, *(f"{name} talk" for name in _NAMESPACES)}

    def entries(self, stream: ArchiveStream) -> Iterator[SourcePage]:
        events = iterparse(stream, ("start", "end"))
        _, root = next(events)
        page, chosen = root, None
        for event, element in events:
            tag = element.tag.rpartition("}")[2]
            if event == "start":
                if tag == "page":
                    page, chosen = element, None
            elif tag == "revision" and element in page:
                chosen = self._later(chosen, element)
                page.remove(element)  # A page's whole history can run to gigabytes.
            elif tag == "page":
                if self._is_article(element):
                    yield self._entry(element, chosen, root.get(_LANGUAGE, ""))
                del root[:]
            elif tag == "namespace" and element.text and not _holds_articles(element.get("key", "")):
                self._other_prefixes.add(element.text)
            elif tag == "base" and not self._prefix:
                self._prefix = re.sub(r"[^/=]*$", "", element.text or "")

    def _later(self, chosen: _Revision | None, element: Element) -> _Revision | None:
        timestamp, text = element.findtext("{*}timestamp", ""), element.find("{*}text")
        if (self._until and timestamp > self._until) or (chosen and timestamp < chosen.timestamp):
            return chosen
        if element.findtext("{*}model", "wikitext") != "wikitext":
            return _Revision(timestamp, "")
        withheld = text is None or (not text.text and ("deleted" in text.attrib or text.get("bytes", "0") != "0"))
        return _Revision(timestamp, None if text is None or withheld else text.text or "")

    def _is_article(self, page: Element) -> bool:
        if (namespace := page.findtext("{*}ns")) is not None:
            return _holds_articles(namespace.strip())
        prefix, colon, _ = page.findtext("{*}title", "").partition(":")
        return not (colon and prefix in self._other_prefixes)

    def _entry(self, page: Element, revision: _Revision | None, language: str) -> SourcePage:
        title, number = page.findtext("{*}title", ""), page.findtext("{*}id", "").strip()
        page_id = int(number) if number.isdecimal() and len(number) < 19 else None
        url = (prefix := self._prefix or _NO_ADDRESS) + spelt(title)
        text = revision.text if revision else ""
        body = None if text is None else text.encode()
        # The mark tells of today's revision, and an earlier one may have been an article.
        mark = None if self._until else page.find("{*}redirect")
        target = _redirect_target(text or "") if mark is None else mark.get("title", "")
        read: Callable[[], PageBody | Redirect | None]
        if target is not None:
            version, read = f"to {target}", partial(Redirect, prefix + spelt(target[:1].upper() + target[1:]))
        elif revision:
            version = f"wikitext {zlib.crc32(body or b''):x} {revision.timestamp}"
            read = partial(_content, body, wikitext_type(title, language, prefix))
        else:
            version, read = "none", lambda: None
        identity = wiki_identity(url, title, page_id)
        return SourcePage(identity, url, version, read, title, page_id, language, held_bytes=len(body or b""))


def _holds_articles(namespace: str) -> bool:
    if not namespace.isdecimal():
        return False
    number = int(namespace)
    return number == 0 or (number >= _FIRST_OWN_NAMESPACE and number % 2 == 0 and number not in _EXTENSION_NAMESPACES)


def _redirect_target(text: str) -> str | None:
    """The word for a redirect differs by language, and so the shape decides."""
    found = _REDIRECT.match(text)
    return found[1].strip() if found and "{|" not in text else None


def _content(body: bytes | None, content_type: str) -> PageBody:
    if body is None:
        raise PageError("the dump holds no text for it")
    return PageBody(body, content_type)
