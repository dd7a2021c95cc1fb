"""XML, and so RSS and Atom, as nested data: an element is an object of its attributes and children."""

import re
from collections import Counter
from html import escape
from html.entities import html5
from typing import NamedTuple

from lxml import etree

from tabletrail.errors import PageError
from tabletrail.extract.data.tree import Object, Value
from tabletrail.extract.model import SEPARATOR

_ENTRIES = {"rss": "item", "RDF": "item", "feed": "entry"}
_MARKUP_ATTRIBUTES = frozenset(("isPermaLink", "base", "lang", "nil", "space", "scheme", "domain", "schemaLocation"))
_ROOT = re.compile(rb"<([A-Za-z_][\w:.-]*)")
_HTML_TAGS = frozenset("a b br div em i img li p span strong sub sup ul".split())
_AMPERSAND = re.compile(rb"<!\[CDATA\[.*?\]\]>|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(\w+;)?", re.DOTALL)


class Feed(NamedTuple):
    title: str
    language: str
    entries: list[Object]
    next_page: str
    """Its link to older entries (RFC 5005), as written."""


def parse_xml(body: bytes) -> Feed | Object:
    """Raises PageError if it is not well formed. Nothing outside the document is ever loaded."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(_AMPERSAND.sub(_escaped, _document(body)), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(f"the XML is not valid: {error.msg}") from None
    converter = _Converter(root)
    if not (entry_tag := _ENTRIES.get(_name(root.tag))):
        return {_name(root.tag): converter.value(root)}
    entries = [converter.value(entry) for entry in root.iter(f"{{*}}{entry_tag}")]
    channel = next(root.iter("{*}channel"), root)
    return Feed(
        title=(channel.findtext("{*}title") or "").strip(),
        language=(
            channel.findtext("{*}language") or root.get("{http://www.w3.org/XML/1998/namespace}lang", "")
        ).strip(),
        entries=[entry for entry in entries if isinstance(entry, dict)],
        next_page=next((link.get("href", "") for link in channel.iterfind("{*}link[@rel='next']")), ""),
    )


def _document(body: bytes) -> bytes:
    """Without the blank lines before it and the stray output after it, which sites' templates add."""
    root = _ROOT.search(body)
    before, end, _ = body.rpartition(b"</%s>" % root[1] if root else b">")
    return (before + end or body).lstrip()


def _escaped(found: re.Match[bytes]) -> bytes:
    """Feeds that people make with templates hold HTML's entities and bare ampersands, which XML forbids."""
    if not found[0].startswith(b"&"):
        return found[0]
    if characters := html5.get((found[1] or b"").decode()):
        return "".join(f"&#{ord(character)};" for character in characters).encode()
    return b"&amp;" + (found[1] or b"")


def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


class _Converter:
    def __init__(self, root: etree._Element) -> None:
        self._repeated = {
            (parent.tag, tag)
            for parent in root.iter()
            if len(parent) > 1
            for tag, count in Counter(child.tag for child in parent).items()
            if count > 1
        }
        """A child that repeats anywhere is an array everywhere, so that all records have one shape."""

    def value(self, element: etree._Element) -> Value:
        is_markup = len(element) and all(_name(child.tag) in _HTML_TAGS for child in element)
        if element.get("type") == "xhtml" or (is_markup and (element.text or element[0].tail or "").strip()):
            inner = "".join(etree.tostring(child, encoding="unicode") for child in element)
            return f"<div>{escape(element.text or '')}{inner}</div>"
        text = (element.text or "").strip()
        found: Object = {name: str(value) for name, value in _attributes(element).items()}
        if not found and not len(element):
            return text
        if text and not len(element):
            found["#text"] = text
        groups: dict[str, list[Value]] = {}
        arrays = set()
        for child in element:
            name, value = self._member(child)
            groups.setdefault(name, []).append(value)
            if (element.tag, child.tag) in self._repeated:
                arrays.add(name)
        for name, values in groups.items():
            if all(isinstance(value, str) for value in values):
                found[name] = SEPARATOR.join(dict.fromkeys(str(value) for value in values if value))
            else:
                found[name] = values if name in arrays or len(values) > 1 else values[0]
        return found

    def _member(self, child: etree._Element) -> tuple[str, Value]:
        name = _name(child.tag)
        if name == "link" and (href := child.get("href")):
            relation = child.get("rel", "alternate")
            return "link" if relation == "alternate" else f"{relation} link", href
        if name == "category" and (term := child.get("label") or child.get("term")):
            return name, term
        return "content" if name == "encoded" else name, self.value(child)


def _attributes(element: etree._Element) -> dict[str, object]:
    named = {_name(name): value for name, value in element.attrib.items()}
    is_atom_text = named.get("type") in ("text", "html")
    return {name: value for name, value in named.items() if name not in _MARKUP_ATTRIBUTES and not is_atom_text}
