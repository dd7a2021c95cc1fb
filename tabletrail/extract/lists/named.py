"""The lists that a site file names by a selector."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.lists.columns import ListColumn
from tabletrail.extract.lists.rules import ListRule
from tabletrail.extract.model import SEPARATOR

if TYPE_CHECKING:
    from parsel import Selector

_NUMBER = "data-tabletrail-node"


class NamedLists:
    """Selects with parsel, as Scrapy does, in a copy of the browser's tree whose elements are numbered."""

    def __init__(self, document: Document, reader: TextReader, rules: Sequence[ListRule]) -> None:
        from parsel import Selector

        self._document, self._reader = document, reader
        self._nodes = document.tree.css("*")
        for number, node in enumerate(self._nodes):
            node.attrs[_NUMBER] = str(number)
        page = Selector(text=document.tree.html or "", type="html")
        for node in self._nodes:
            del node.attrs[_NUMBER]
        self.matches: list[tuple[ListRule, list[Selector]]] = []
        for rule in rules:
            if records := [each for each in _select(page, rule, rule.css or rule.xpath) if self.node(each)]:
                self.matches.append((rule, records))

    def node(self, match: "Selector") -> LexborNode | None:
        """None for a text or an attribute."""
        number = match.root.get(_NUMBER) if hasattr(match.root, "tag") else None
        return self._nodes[int(number)] if number else None

    def columns(self, rule: ListRule, records: "list[Selector]") -> list[ListColumn]:
        """One for each of the rule's fields."""
        columns = []
        for header, field in rule.fields.items():
            column = ListColumn({}, {}, (), header=header)
            is_address = field.rstrip(")").endswith("href")
            for row, record in enumerate(records):
                values = [self._value(match, is_address=is_address) for match in _select(record, rule, field)]
                column.texts[row] = SEPARATOR.join(text for text, _ in values if text)
                column.links[row] = {url: text for _, links in values for url, text in links.items()}
            columns.append(column)
        return columns

    def _value(self, match: "Selector", *, is_address: bool) -> tuple[str, dict[str, str]]:
        """Its text, and its links with theirs."""
        if node := self.node(match):
            cell = self._reader.between(node, node)
            return cell.text, {url: text for href, text in cell.links if (url := self._document.link(href))}
        text = tidy(match.get())
        return (url, {url: url}) if is_address and (url := self._document.link(text)) else (text, {})


def _select(within: "Selector", rule: ListRule, selector: str) -> "list[Selector]":
    return list(within.css(selector) if rule.css else within.xpath(selector))
