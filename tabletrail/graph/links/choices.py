"""The links that a site file picks by header, pattern or selector."""

from functools import cached_property
from typing import TYPE_CHECKING

from tabletrail.config.settings import LinkChoice
from tabletrail.extract.html.document import Document
from tabletrail.extract.model import RecordSet
from tabletrail.extract.names import column_key
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.links.scope import compile_patterns

if TYPE_CHECKING:
    from parsel import Selector


def is_given(choice: LinkChoice) -> bool:
    return bool(choice.columns or choice.patterns or choice.css or choice.xpath)


class Chooser:
    def __init__(self, document: Document, tables: list[RecordSet]) -> None:
        self._document, self._tables = document, tables

    def pick(self, choice: LinkChoice) -> dict[str, None]:
        """The URLs that any part of the choice picks, in order and without fragments."""
        if not is_given(choice):
            return {}
        urls = [*self._in_columns(choice.columns), *self._matching(choice.patterns), *self._selected(choice)]
        return dict.fromkeys(map(without_fragment, urls))

    def _in_columns(self, names: list[str]) -> list[str]:
        wanted = set(map(column_key, names))
        urls = []
        for table in self._tables if wanted else ():
            columns = {place for place, header in enumerate(table.headers) if column_key(header) in wanted}
            urls += [link.url for link in table.links if link.column in columns]
        return urls

    def _matching(self, patterns: list[str]) -> list[str]:
        if not (compiled := compile_patterns(patterns)):
            return []
        hrefs = [anchor.attrs.get("href") or "" for anchor in self._document.tree.css("a[href], area[href]")]
        return [url for url in self._absolute(hrefs) if any(pattern.search(url) for pattern in compiled)]

    def _selected(self, choice: LinkChoice) -> list[str]:
        """A selector may pick links, elements that hold links, or the attribute or text that is the URL."""
        matches = [match for css in choice.css for match in self._selector.css(css)]
        matches += [match for xpath in choice.xpath for match in self._selector.xpath(xpath)]
        hrefs: list[str] = []
        for match in matches:
            is_text = isinstance(match.root, str)
            hrefs += [match.get()] if is_text else match.xpath("descendant-or-self::*/@href").getall()
        return self._absolute(hrefs)

    @cached_property
    def _selector(self) -> "Selector":
        from parsel import Selector

        # From the browser's tree, so that a selector copied from its inspector, with a tbody in it, matches.
        return Selector(text=self._document.tree.html or "", type="html")

    def _absolute(self, hrefs: list[str]) -> list[str]:
        return [url for href in hrefs if (url := self._document.link(href))]
