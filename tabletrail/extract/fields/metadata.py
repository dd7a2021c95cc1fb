"""The things that a page describes in JSON-LD, Microdata and RDFa."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy

SELECTOR = 'script[type*="ld+json" i], [itemscope], [typeof]'

_URL_ATTRIBUTES = {"a": "href", "area": "href", "link": "href", "object": "data"}
_URL_ATTRIBUTES |= dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src")
_VALUE_ATTRIBUTES = {"data": "value", "meter": "value", "time": "datetime"}
_MAX_NESTING = 8


class Value(NamedTuple):
    text: str
    node: LexborNode | None = None
    """The element that states it."""
    is_number: bool = False


@dataclass(eq=False)
class Item:
    types: list[str]
    identifier: str = ""
    properties: dict[str, list["Value | Item"]] = field(default_factory=dict)
    """By their names within their vocabulary, such as `datePublished`."""

    def add(self, name: str, value: "Value | Item") -> None:
        if isinstance(value, Item) or value.text:
            self.properties.setdefault(local_name(name), []).append(value)

    def texts(self, *names: str) -> list[str]:
        """An item among the values stands for its identifier."""
        values = (value for name in names for value in self.properties.get(name, ()))
        return [value.text if isinstance(value, Value) else value.identifier for value in values]


class _Syntax(NamedTuple):
    """The attributes by which Microdata or RDFa says each thing."""

    scope: str
    type: str
    identifier: str
    property: str


_MICRODATA = _Syntax("itemscope", "itemtype", "itemid", "itemprop")
_RDFA = _Syntax("typeof", "typeof", "resource", "property")


def local_name(term: str) -> str:
    return re.split("[/#:]", term.rstrip("/"))[-1]


def items(document: Document, reader: TextReader, nodes: list[LexborNode]) -> list[Item]:
    """The items that are no other's property. `nodes` are those that SELECTOR finds."""
    scripts = [node for node in nodes if node.tag == "script"]
    found = _json_ld(scripts) if scripts else []
    for syntax in (_MICRODATA, _RDFA):
        if scopes := [node for node in nodes if syntax.scope in node.attrs]:
            found += _Markup(document, reader, syntax).items(scopes)
    return found


def _json_ld(scripts: list[LexborNode]) -> list[Item]:
    # Numbers keep their digits, and a line break in a string is forgiven, as search engines do.
    decoder = json.JSONDecoder(strict=False, parse_float=_number, parse_int=_number, parse_constant=lambda _: None)
    found: list[Item] = []
    for script in scripts:
        # Sites wrap it in comments or CDATA, or end it with a semicolon.
        text = script.text().replace("<![CDATA[", "")
        try:
            data, _ = decoder.raw_decode(text, min(text.index(sign) for sign in "{[" if sign in text))
        except (ValueError, RecursionError):
            continue
        found += [value for value in _json_values(data, 0) if isinstance(value, Item)]
    described = {item.identifier: item for item in found if item.identifier and item.properties}
    for item in found:
        for values in item.properties.values():
            for place, value in enumerate(values):
                if isinstance(value, Item) and not value.properties:
                    values[place] = described.get(value.identifier, value)
    return found


def _number(text: str) -> Value:
    return Value(text, is_number=True)


def _json_values(data: Any, depth: int) -> Iterator[Value | Item]:
    if depth > _MAX_NESTING or data is None:
        return
    if isinstance(data, Value):
        yield data
    elif isinstance(data, bool):
        yield Value(str(data).lower())
    elif isinstance(data, str):
        # Templates escape these strings as HTML, and JSON can spell half of a surrogate pair or a NUL.
        yield Value(tidy(html.unescape(data).encode(errors="replace").decode().replace("\0", "")))
    elif isinstance(data, list):
        yield from (value for each in data for value in _json_values(each, depth + 1))
    elif wrapper := next((key for key in ("@graph", "@value", "@list", "@set") if key in data), None):
        yield from _json_values(data[wrapper], depth + 1)
    else:
        yield _json_item(data, depth)


def _json_item(data: dict[str, Any], depth: int) -> Item:
    def texts(key: str) -> list[str]:
        return [value.text for value in _json_values(data.get(key), depth + 1) if isinstance(value, Value)]

    item = Item([local_name(each) for each in texts("@type")], "".join(texts("@id")[:1]))
    for name, values in data.items():
        if name.isprintable() and not name.startswith("@"):
            for value in _json_values(values, depth + 1):
                item.add(name, value)
    return item


class _Markup:
    def __init__(self, document: Document, reader: TextReader, syntax: _Syntax) -> None:
        self._document, self._reader, self._syntax = document, reader, syntax
        self._owners: dict[int, Item | None] = {}
        """The item that the properties inside each element belong to."""

    def items(self, scopes: list[LexborNode]) -> list[Item]:
        syntax = self._syntax
        scoped = {node.mem_id: self._item(node) for node in scopes}
        self._owners.update(scoped)
        borrowers = {name: scoped[node.mem_id] for node in scopes for name in (node.attrs.get("itemref") or "").split()}
        owned = set()
        for node in self._document.tree.css(f"[{syntax.property}]"):
            if owner := borrowers.get(node.id or "") or self._owner(node.parent, borrowers):
                value = scoped.get(node.mem_id) or self._value(node)
                owned.add(node.mem_id)
                for name in (node.attrs.get(syntax.property) or "").split():
                    owner.add(name, value)
        return [item for place, item in scoped.items() if place not in owned]

    def _item(self, node: LexborNode) -> Item:
        types = (node.attrs.get(self._syntax.type) or "").split()
        identifier = node.attrs.get(self._syntax.identifier) or node.attrs.get("about") or ""
        return Item([local_name(each) for each in types], identifier)

    def _owner(self, node: LexborNode | None, borrowers: dict[str, Item]) -> Item | None:
        passed, owner = [], None
        while node is not None and node.is_element_node:
            if node.mem_id in self._owners or node.id in borrowers:
                owner = self._owners.get(node.mem_id) or borrowers.get(node.id or "")
                break
            passed.append(node.mem_id)
            node = node.parent
        self._owners.update(dict.fromkeys(passed, owner))
        return owner

    def _value(self, node: LexborNode) -> Value:
        attributes, tag = node.attributes, node.tag or ""
        if stated := attributes.get("content") or attributes.get(_VALUE_ATTRIBUTES.get(tag, "")):
            return Value(tidy(stated), node, is_number=tag in ("data", "meter"))
        if link := attributes.get("resource") or attributes.get(_URL_ATTRIBUTES.get(tag, "")):
            return Value(self._document.link(link) or tidy(link), node)
        return Value(self._reader.lines(node), node)
