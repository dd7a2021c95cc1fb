"""The links that a pager's buttons or drop-down list stand for, where it is a GET form (WHATWG HTML 4.10.22)."""

import re
from collections.abc import Iterator
from urllib.parse import quote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.graph.links.address import role

Entry = tuple[str, str]
"""A field's name and value."""

_MOST_FIELDS = 200
_UNSENT = ("button", "reset", "file", "image")
_ASCII = re.compile(r"[\x00-\x7f]+")


def form_links(tree: LexborHTMLParser) -> Iterator[tuple[str, str, LexborNode]]:
    """The label, `href` and element of each way to send a form that names a page or an offset."""
    for form in tree.tags("form"):
        if (form.attributes.get("method") or "").lower() in ("post", "dialog"):
            continue
        fields = [field for field in form.css("input, select, button") if "disabled" not in field.attributes]
        if len(fields) > _MOST_FIELDS or not any(_is_position(_name(field)) for field in fields):
            continue
        action = re.split("[?#]", form.attributes.get("action") or "", maxsplit=1)[0]
        sent = [_entry(field) for field in fields]
        for at, field in enumerate(fields):
            for label, value, node in _choices(field):
                entries = [*sent[:at], (_name(field), value), *sent[at + 1 :]]
                yield label, f"{action}?{'&'.join(_encoded(*entry) for entry in entries if entry and entry[0])}", node


def button_label(button: LexborNode) -> str:
    attributes = button.attributes
    return attributes.get("aria-label") or button.text() or attributes.get("value") or attributes.get("alt") or ""


def _choices(field: LexborNode) -> Iterator[tuple[str, str, LexborNode]]:
    """What a reader can press or pick in the field, and the value that it then has."""
    attributes = field.attributes
    if _kind(field) == "submit" and "formaction" not in attributes and "formmethod" not in attributes:
        yield button_label(field), attributes.get("value") or "", field
    elif field.tag == "select" and _is_position(_name(field)):
        for option in field.css("option:not([selected], [disabled])"):
            yield option.text(), _option_value(option), option


def _entry(field: LexborNode) -> Entry | None:
    """What the field sends while it is left alone."""
    attributes, kind = field.attributes, _kind(field)
    if field.tag == "select":
        option = field.css_first("option[selected]") or (
            None if "multiple" in attributes else field.css_first("option")
        )
        return (_name(field), _option_value(option)) if option else None
    if kind in ("checkbox", "radio"):
        return (_name(field), attributes.get("value", "on") or "") if "checked" in attributes else None
    return None if kind == "submit" or kind in _UNSENT else (_name(field), attributes.get("value") or "")


def _kind(field: LexborNode) -> str:
    return (field.attributes.get("type") or ("submit" if field.tag == "button" else "")).lower()


def _name(field: LexborNode) -> str:
    return field.attributes.get("name") or ""


def _is_position(name: str) -> bool:
    return role(name, "2") == "position"


def _option_value(option: LexborNode) -> str:
    return option.attributes.get("value", " ".join(option.text().split())) or ""


def _encoded(name: str, value: str) -> str:
    """Other characters are left for `Document.link`, which knows the page's encoding."""
    return "=".join(_ASCII.sub(lambda run: quote_plus(run[0]), part) for part in (name, value))
