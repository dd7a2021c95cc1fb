"""The controls in a list's rows that open each row's own page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from tabletrail.extract.tables.elements import ancestors
from tabletrail.graph.forms import words
from tabletrail.graph.forms.controls import PageControls, descriptions_of, label_of, names_of, script_of
from tabletrail.graph.forms.fields import Submission, attribute, children, name_of, text_of
from tabletrail.graph.pagers import labels

_RECORD_TAGS = ("tr", "li", "article")
_SORTS_OR_PAGES = re.compile(r"sort|order_?by|\bPage\$|pager|pagina", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?!\d+[-./]\d+[-./]\d+$)[^\s,$€£%]*\d[^\s,%]*")
_SHORTEST_RECORD, _MOST_WORDS = 3, 3


class RowControl(NamedTuple):
    node: LexborNode
    record: LexborNode
    name: str
    """Tells its row from all others by what the row says, since a row's place changes as the list does."""
    submission: Submission


class RowControls(NamedTuple):
    openers: list[RowControl]
    has_doubtful: bool
    """Whether some were left alone because nothing shows that they only open a record."""


def row_controls(controls: PageControls) -> RowControls:
    openers, has_doubtful, names = [], False, Counter[str]()
    for column in _columns(controls):
        first = controls.press(column[0][0]) or controls.press(column[-1][0])
        if not first or _are_commands(column):
            continue
        if not _open_records(column):
            has_doubtful |= len(column) > 1 and first.posted is not None
            continue
        for node, record in column:
            if (submission := controls.press(node)) is None:
                continue
            names[name := _name(node, record)] += 1
            openers.append(RowControl(node, record, name if names[name] == 1 else f"{name} {names[name]}", submission))
    return RowControls(openers, has_doubtful)


def drop_repeated_list(page: PageControls, parent: PageControls) -> bool:
    """Takes the list and its controls out of a row's page that shows them again. Returns whether it did."""
    shown = {text_of(row.record): row.record for row in row_controls(parent).openers}
    repeated = {row.record.mem_id: row.record for row in row_controls(page).openers if text_of(row.record) in shown}
    if not repeated:
        return False
    known = {(label_of(node), script_of(node), name_of(node)) for node in parent.scripted}
    for node in page.scripted:
        if (label_of(node), script_of(node), name_of(node)) in known:
            node.attrs["aria-disabled"] = "true"
    first = next(iter(repeated.values()))
    old, new = _list_around(shown[text_of(first)]), _list_around(first)
    # If the list has changed, the row has unfolded inside it.
    for node in [new] if text_of(old) == text_of(new) else repeated.values():
        node.remove()
    return True


def _list_around(record: LexborNode) -> LexborNode:
    return next((each for each in ancestors(record) if each.tag not in ("tbody", "form")), record)


def _columns(controls: PageControls) -> Iterator[list[tuple[LexborNode, LexborNode]]]:
    """Controls that stand at the same place in sibling records, each with its record."""
    columns = defaultdict(list)
    for node in controls.scripted:
        script = script_of(node)
        if (script == ";" and node.tag == "a") or _SORTS_OR_PAGES.search(script + attribute(node, "name")):
            continue
        if (record := _record(node)) and (parent := record.parent):
            path = tuple((each.tag, _place(each)) for each in _path(node, record))
            columns[parent.mem_id, path].append((node, record))
    return iter(columns.values())


def _path(node: LexborNode, record: LexborNode) -> list[LexborNode]:
    """From a control up to the cell that holds it."""
    return list(takewhile(lambda each: each.mem_id != record.mem_id, (node, *ancestors(node))))


def _record(node: LexborNode) -> LexborNode | None:
    """The nearest table row or list item, or block with a sibling like it, that says more than the control does."""
    around = [node, *ancestors(node)]
    if any(each.tag in ("nav", "aside", "thead", "tfoot") for each in around):
        return None
    for each in around[:6]:
        if each.tag in ("body", "table"):
            return None
        if each.tag in _RECORD_TAGS or (each.tag in ("div", "form") and _has_twin(each)):
            own = "" if each.mem_id == node.mem_id else text_of(node)
            if len(text_of(each)) - len(own) >= _SHORTEST_RECORD and (each.tag != "tr" or each.css_first("td")):
                return each
    return None


def _has_twin(node: LexborNode) -> bool:
    kind = attribute(node, "class").split()[:1]
    siblings = children(node.parent) if node.parent and kind else ()
    return any(each.mem_id != node.mem_id and attribute(each, "class").split()[:1] == kind for each in siblings)


def _place(node: LexborNode) -> int:
    siblings = children(node.parent) if node.parent else ()
    return next((at for at, each in enumerate(siblings) if each.mem_id == node.mem_id), 0)


def _are_commands(column: list[tuple[LexborNode, LexborNode]]) -> bool:
    """A record may be called "Save the Whales", but not most of a column's records."""
    texts = [" ".join([label_of(node), *descriptions_of(node)]) for node, _ in column if node.tag != "tr"]
    return sum(words.says(words.CHANGES_DATA, text) for text in texts) * 2 >= len(column)


def _open_records(column: list[tuple[LexborNode, LexborNode]]) -> bool:
    """Whether the controls say that they show a record, or are labelled with the records' own names."""
    first, record = column[0]
    shown = [label_of(node) for node, _ in column]
    if len(column) == 1 and (labels.step(shown[0]) in ("next", "back") or not _header_over(first, record)):
        return _says_show(shown[0]) and record.tag == "tr" and len(record.css("td")) > 2
    if first.mem_id == record.mem_id or len(set(shown)) * 2 <= len(column):
        own_label = "" if first.mem_id == record.mem_id else shown[0]
        # A label in words must itself be known: a button named `btnSelect` may say "Discard" in any language.
        if any(map(str.isalpha, own_label)):
            return _says_show(own_label) or "Select$" in script_of(first)
        names = (script_of(first), *names_of(first), *descriptions_of(first))
        return words.says(words.SHOW, *names) or "Select$" in script_of(first)
    if words.says(words.STATE, _header_over(first, record)) or all(words.says(words.STATE, each) for each in shown):
        return False
    is_button = first.tag in ("input", "button") and len(column) < _SHORTEST_RECORD
    if is_button or all(_repeats_a_cell(label, record) for label, (_, record) in zip(shown, column, strict=True)):
        return words.says(words.SHOW, shown[0])
    return all(shown)


def _says_show(label: str) -> bool:
    is_short = len(label.split()) <= _MOST_WORDS
    return (is_short and words.says(words.SHOW, label)) or bool(words.SELECT.fullmatch(label.lower()))


def _repeats_a_cell(label: str, record: LexborNode) -> bool:
    """As in "Archive Ada", beside the cell "Ada"."""
    return any(len(cell) > 2 and cell != label and cell in label for cell in map(text_of, children(record)))


def _header_over(node: LexborNode, record: LexborNode) -> str:
    cell = next(reversed(_path(node, record)), None)
    table = next((each for each in ancestors(record) if each.tag == "table"), None)
    top = table.css_first("tr") if table and record.tag == "tr" else None
    headers = children(top) if top and top.mem_id != record.mem_id else []
    return text_of(headers[_place(cell)]) if cell and _place(cell) < len(headers) else ""


def _name(node: LexborNode, record: LexborNode) -> str:
    """A row that begins with an id is named by its start. In any other, each cell may be what sets it apart."""
    label = "" if node.mem_id == record.mem_id else label_of(node)
    cells = [text for text in map(text_of, record.iter(include_text=True)) if text and text != label]
    if cells and _IDENTIFIER.fullmatch(cells[0]):
        return " ".join([*cells[:2], label])[:120].strip()
    digest = blake2b("\n".join([label, *cells]).encode(errors="replace"), digest_size=5).hexdigest()
    return f"{' '.join([label, *cells[:1]])[:60].strip()} {digest}"
