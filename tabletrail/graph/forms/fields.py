"""An HTML form's fields, and the request that a browser makes of them (WHATWG HTML 4.10.22)."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.tables.elements import ancestors

Entry = tuple[str, str]
"""A field's name and value."""

_FIELDS = "input, select, button, textarea"
_BUTTONS = ("submit", "image", "button", "reset")
_PERSONAL = {"password": "a password", "file": "an upload", "textarea": "a message"}


class Submission(NamedTuple):
    """What pressing a control sends."""

    href: str
    """Relative to the page, and with its query."""
    posted: list[Entry] | None = None
    """The fields of a POST; None for a GET."""
    headers: tuple[Entry, ...] = ()


class HtmlForm:
    def __init__(self, document: Document, node: LexborNode) -> None:
        self.document, self.node = document, node

    @cached_property
    def fields(self) -> list[LexborNode]:
        """Those that are not disabled, with the buttons."""
        found = self.node.css(_FIELDS)
        if not found and self.node.parent:  # A form opened between a table's tags is left empty, and still owns them.
            found = list(_fields_after(self.node))
        if own_id := attribute(self.node, "id"):
            inside = {field.mem_id for field in found}
            outside = (each for each in self.document.tree.css("[form]") if each.mem_id not in inside)
            found += [each for each in outside if attribute(each, "form") == own_id]
        return [field for field in found if "disabled" not in field.attrs]

    @cached_property
    def inputs(self) -> list[LexborNode]:
        """The fields that a visitor fills in."""
        return [field for field in self.fields if kind_of(field) not in ("hidden", *_BUTTONS)]

    @property
    def buttons(self) -> list[LexborNode]:
        return [field for field in self.fields if kind_of(field) in ("submit", "image")]

    @property
    def is_posted(self) -> bool:
        return attribute(self.node, "method").lower() == "post"

    @cached_property
    def personal_content(self) -> str:
        """What it holds that a crawl must never send, in words."""
        return next((_PERSONAL[kind] for field in self.inputs if (kind := kind_of(field)) in _PERSONAL), "")

    @cached_property
    def entries(self) -> list[Entry]:
        """What it sends while it is left alone."""
        return [(name, value) for field in self.fields if (name := name_of(field)) for value in _values(field)]

    def field(self, wanted: str) -> LexborNode | None:
        """By its name, its id or its label. ASP.NET and JSF put a path before a name, which may be left out."""
        for field in self.fields:
            if wanted in (name_of(field), attribute(field, "id")):
                return field
        for field in self.inputs:
            if wanted.casefold() in (field_label(self.document, field).casefold(), short_name(field).casefold()):
                return field
        return None

    def submit(self, values: Mapping[str, str], button: LexborNode | None = None, action: str = "") -> Submission:
        """`values` replace or join the form's own."""
        changes = dict(values) | (_pressed(button) if button else {})
        entries = [(name, changes.get(name, value)) for name, value in self.entries]
        present = {name for name, _ in entries}
        entries += [entry for entry in changes.items() if entry[0] not in present]
        own = button.attributes if button else {}
        action = action or own.get("formaction") or attribute(self.node, "action")
        if (own.get("formmethod") or attribute(self.node, "method")).lower() == "post":
            return Submission(action, entries)
        return Submission(f"{re.split('[?#]', action)[0]}?{encoded(self.document, entries)}")


def forms_of(document: Document) -> list[HtmlForm]:
    return [HtmlForm(document, node) for node in document.tree.tags("form")]


def form_around(forms: list[HtmlForm], node: LexborNode) -> HtmlForm | None:
    around = {each.mem_id for each in ancestors(node)}
    inside = (form for form in forms if form.node.mem_id in around)
    owning = (form for form in forms if any(field.mem_id == node.mem_id for field in form.fields))
    return next(inside, None) or next(owning, None)


def field_label(document: Document, field: LexborNode) -> str:
    """The text of a field's <label>, or nothing."""
    own_id = attribute(field, "id")
    for label in document.tree.tags("label"):
        if (own_id and attribute(label, "for") == own_id) or (field.parent and field.parent.mem_id == label.mem_id):
            texts = (each.text() for each in label.iter(include_text=True) if each.tag != "select")
            return " ".join("".join(texts).split()).strip(" :*：")
    return attribute(field, "aria-label")


def encoded(document: Document, entries: list[Entry]) -> str:
    """In the page's own encoding, which is what its server expects."""
    encoding = "utf-8" if document.encoding.startswith("utf") else document.encoding
    return urlencode(entries, encoding=encoding, errors="xmlcharrefreplace")


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""


def name_of(field: LexborNode) -> str:
    return attribute(field, "name")


def short_name(field: LexborNode) -> str:
    return re.split("[$:]", name_of(field) or attribute(field, "id"))[-1]


def kind_of(field: LexborNode) -> str:
    """An <input>'s or a <button>'s type, or else the tag."""
    if field.tag == "button":
        return attribute(field, "type").lower() or "submit"
    return (attribute(field, "type").lower() or "text") if field.tag == "input" else field.tag or ""


def text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def shown_text(document: Document) -> str:
    """The page's text, without its scripts and styles."""
    return " ".join(" ".join(filter(None, map(_shown, _all_nodes(document)))).split())


def text_with_places(document: Document, nodes: list[LexborNode]) -> tuple[str, list[int]]:
    """The same, and where in it these elements begin."""
    wanted, pieces, places, length = {node.mem_id for node in nodes}, [], [], 0
    for node in _all_nodes(document):
        if node.mem_id in wanted:
            places.append(length)
        if words := _shown(node).split():
            pieces.append(" ".join(words))
            length += len(pieces[-1]) + 1
    return " ".join(pieces), places


def _all_nodes(document: Document) -> Iterable[LexborNode]:
    return document.tree.body.traverse(include_text=True) if document.tree.body else ()


def _shown(node: LexborNode) -> str:
    if text := node.text_content:
        return text if node.parent and node.parent.tag not in ("script", "style", "option") else ""
    # A pager may show its page's number in a box.
    is_box = node.tag == "input" and kind_of(node) in ("text", "number")
    return value if is_box and (value := attribute(node, "value")).isdecimal() else ""


def option_value(option: LexborNode) -> str:
    return option.attributes.get("value", text_of(option)) or ""


def selected_option(select: LexborNode) -> LexborNode | None:
    chosen = select.css("option[selected]")
    return chosen[-1] if chosen else None if "multiple" in select.attrs else select.css_first("option")


def _values(field: LexborNode) -> list[str]:
    kind = kind_of(field)
    if kind == "select":
        options = field.css("option[selected]") if "multiple" in field.attrs else [selected_option(field)]
        return [option_value(option) for option in options if option and "disabled" not in option.attrs]
    if kind in ("checkbox", "radio"):
        return [field.attributes.get("value", "on") or ""] if "checked" in field.attrs else []
    if kind in _BUTTONS:
        return []
    return [field.text() if kind == "textarea" else attribute(field, "value")]


def _pressed(button: LexborNode) -> dict[str, str]:
    name = name_of(button)
    if kind_of(button) == "image":
        return {f"{name}.{axis}".lstrip("."): "1" for axis in "xy"}
    return {name: attribute(button, "value")} if name else {}


def _fields_after(form: LexborNode) -> Iterator[LexborNode]:
    sibling = form.next
    while sibling and sibling.tag != "form":
        if sibling.is_element_node:
            if sibling.css_first("form"):
                return
            yield from sibling.css(_FIELDS)
        sibling = sibling.next
