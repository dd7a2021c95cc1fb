"""The label of a table that has no <caption>."""

import re

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.tables.elements import TableElement
from tabletrail.extract.tables.structure.words import TITLE

_MAX_WRAPPERS = 3
_LONGEST = 200
_LONGEST_SUMMARY = 60
_TITLE_CLASS = re.compile(r"title|caption", re.IGNORECASE)
_ID = re.compile(r"[\w.:-]+")
_COUNTING_WORDS = (
    "showing|displaying|viewing|results?|records?|items?|entries|rows?|matches|page|total"
    "|zeige|seite|treffer|einträgen?|ergebnissen?|résultats|mostrando|resultados|registros"
)
_POSITION = re.compile(
    rf"(?:(?:{_COUNTING_WORDS}):? )*[\d,.]+(?: ?(?:[-–]|to|bis|à|a) ?[\d,.]+)? (?:of|von|sur|de) [\d,.]+"
    rf"(?: (?:{_COUNTING_WORDS}))*\.?",
    re.IGNORECASE,
)


def is_position(caption: str) -> bool:
    """Whether it only says which part of a list this is, as "Showing 1 to 10 of 35 results" does."""
    return bool(_POSITION.fullmatch(caption))


def outside_caption(table: TableElement, reader: TextReader) -> str:
    """From `aria-labelledby`, a <figcaption> or a title just above the table, or else a short `summary`."""
    label = _labelled_by(table) or _beside(table.node)
    if label is not None and 0 < len(text := reader.line(label)) <= _LONGEST:
        return text
    summary = tidy(table.attributes.get("summary") or "")
    return summary if len(summary) <= _LONGEST_SUMMARY and "layout" not in summary.lower() else ""


def _labelled_by(table: TableElement) -> LexborNode | None:
    if name := _ID.match(table.attributes.get("aria-labelledby") or ""):
        return table.node.parser.css_first(f'[id="{name[0]}"]')
    return None


def _beside(node: LexborNode) -> LexborNode | None:
    """Look around the table, and around the elements that open with it."""
    for _ in range(_MAX_WRAPPERS):
        if (parent := node.parent) is None:
            break
        if parent.tag == "figure":
            return next((child for child in parent.iter() if child.tag == "figcaption"), None)
        before = node.prev
        while before is not None and (before.is_empty_text_node or before.is_comment_node):
            before = before.prev
        if before is not None:
            return before if _is_title(before) else None
        node = parent
    return None


def _is_title(node: LexborNode) -> bool:
    if node.tag not in ("p", "div", "span", "b", "strong") or len(text := node.text().strip()) > _LONGEST:
        return False
    return bool(TITLE.match(text) or _TITLE_CLASS.search(node.attributes.get("class") or ""))
