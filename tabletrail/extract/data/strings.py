"""The text and the links of a string in JSON or XML, which may be a URL or a piece of HTML."""

import re
from collections.abc import Callable

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.html.document import parse
from tabletrail.extract.html.text import CellReader, TextReader, tidy

Linker = Callable[[str], str | None]
"""Gives where a link leads, if anywhere."""

_URL = re.compile(r"(?:https?://|/(?=[\w~%-]))[^\s<>\"]+(?<!\)/)")
_HTML = re.compile(
    r"</(?:a|b|div|em|font|h[1-6]|i|li|p|small|span|strong|sup|td|time|u)>|<(?:br|hr|p)\s*/?>|<(?:img|input)\s[^<>]*>"
    r"|&(?:#\d+|#x[0-9a-f]+|amp|nbsp|quot|apos|[lr][sd]quo|[mn]dash|hellip);",
    re.IGNORECASE,
)


def is_html(text: str) -> bool:
    return ("<" in text or "&" in text) and _HTML.search(text) is not None


def is_url(text: str) -> bool:
    return _URL.fullmatch(text) is not None


def are_plain(texts: list[str]) -> bool:
    """Whether `read_string` would give each as it is, with no link. One look at a whole column shows that."""
    joined = " ".join(texts)
    return not any(sign in f" {joined}" for sign in ("<", "&", " /", " http")) and tidy(joined) == joined


def read_string(text: str, link: Linker) -> tuple[str, list[tuple[str, str]]]:
    """The text that a reader would see, and each link's URL and text."""
    text = text.strip()
    if text[:1] in "h/" and is_url(text):
        url = link(text)
        return text, [(url, text)] if url else []
    if not is_html(text):
        return "\n".join(filter(None, map(tidy, text.splitlines()))), []
    document = parse(f"<body>{text}".encode(errors="replace"), "", "text/html; charset=utf-8")
    cell, body = Cell("", 0, "", 0, 0), document.tree.body
    CellReader(TextReader(document), lambda _: ()).fill(cell, body.first_child if body else None)
    targets = {url: label or cell.text for href, label in cell.links if href != "#" and (url := link(href))}
    return cell.text, list(targets.items())
