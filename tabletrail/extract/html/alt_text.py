"""The words that stand for an image or a form control."""

import re

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.style import Attributes

_FILE_NAME = re.compile(r"\.(?:gif|png|jpe?g|svg|webp)$", re.IGNORECASE)
_COUNT = re.compile(r"\d[\d,.\s]*")
_BAR = re.compile(r"(?<![a-z])(?:red|green)(?=(?:[-_]?bar)?\.\w+$)", re.IGNORECASE)
_ICONS = re.compile(
    r"\b(?:fa|bi|ti|mdi|icon|glyphicon)-(?:(?P<tick>check|ok|tick)|(?P<cross>times|xmark|x|remove|close|cross))"
    r"(?:-circle|-lg|-sign)?(?![\w-])"
)


def icon_label(node: LexborNode, classes: str) -> str:
    """A tick or a cross that an icon font draws. On a link or a button, it is a command and no value."""
    found = _ICONS.search(classes)
    if not found or (node.parent is not None and node.parent.tag in ("a", "button")) or node.tag == "button":
        return ""
    return "✓" if found["tick"] else "✗"


def image_label(node: LexborNode, tag: str, attributes: Attributes) -> str:
    label = attributes.get("alt", attributes.get("aria-label") or attributes.get("title"))
    if tag == "svg" and not label and (title := node.css_first("title")):
        label = title.text()
    if label and label[0].isdigit() and _COUNT.fullmatch(label) and (bar := _BAR.search(attributes.get("src") or "")):
        return f"{bar[0].lower()}: {label}"  # Only its colour says what a bar counts, such as passes or failures.
    return label if label and not _FILE_NAME.search(label) else ""


def control_value(node: LexborNode, tag: str, attributes: Attributes) -> str:
    if tag == "textarea":
        return node.text()
    if tag == "select":
        option = node.css_first("option[selected]") or node.css_first("option")
        return option.text() if option else ""
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        # A box that can be ticked selects the row; only a locked one states a value.
        locked = "disabled" in attributes or "readonly" in attributes
        return ("yes" if "checked" in attributes else "no") if locked else ""
    return "" if kind in ("password", "submit", "reset", "button", "image") else attributes.get("value") or ""


def together(labels: list[str], line_break: str) -> str:
    """The images of a bar each carry its figure, which is said once. Stars that repeat are a count, and stay."""
    if len(labels) == 1:
        return labels[0]
    labels = list(filter(None, map(str.strip, labels)))
    if len(set(labels)) == 1 and any(map(str.isdigit, labels[0])):
        return labels[0]
    # A space after a number could be read as a thousands separator.
    return "".join([label + (line_break if label[-1].isdigit() else " ") for label in labels])
