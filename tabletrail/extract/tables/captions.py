"""The label of a table: its caption, the line above it, or the tab or fold that it is in."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.extract.html.cell import ALL_LINK, BOLD, CONTROL, HEADING, LARGE, LIST, NESTED, Cell
from tabletrail.extract.html.text import CellReader, TextReader, tidy
from tabletrail.extract.tables.elements import TableElement, ancestors
from tabletrail.extract.tables.model import TableFinding
from tabletrail.extract.tables.records import TableRecords
from tabletrail.extract.tables.records.headers import LEVEL, undecorated
from tabletrail.extract.tables.structure.words import TITLE

_MAX_WRAPPERS = 6
_MAX_STEPS = 24
_LINES_LOOKED_AT = 2
_LONGEST = 200
_LONGEST_LINE = 80
_LONGEST_SUMMARY = 60
_TITLE_CLASS = re.compile(r"title|caption|head(?:ing|line)", re.IGNORECASE)
_PANEL_CLASS = re.compile(r"(?<![a-z])tab(?!le|ular)|pane\b|collapse|accordion", re.IGNORECASE)
_TAB_LIST_CLASS = re.compile(r"(?<![a-z])tab(?!le|ular)", re.IGNORECASE)
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_OPENERS = {"details": "summary", "fieldset": "legend", "figure": "figcaption"}
_NO_LABELS = frozenset("h1 h2 h3 h4 h5 h6 table pre iframe ul ol nav form select summary legend".split())
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_ID = re.compile(r"[\w.:-]+")
_COUNT = re.compile(r" \((\d{1,9})\)$")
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


def entitle(findings: list[TableFinding], reader: TextReader) -> None:
    """Give the records of a page's tables their titles."""
    accepted = [finding for finding in findings if finding.drafts]
    if not accepted:
        return
    labels = _Labels(accepted[0].grid.element.node.parser, reader)
    plain_lines: list[tuple[TableRecords, str, object]] = []
    for finding in accepted:
        grid, node = finding.grid, finding.grid.element.node
        panel, outside, line, look = labels.panel(node), "", "", ""
        if not grid.caption and not all(records.title for records in finding.drafts):
            outside = labels.declared(grid.element)
            if not outside:
                outside, line, look = labels.above(node)
        for records in finding.drafts:
            if grid.caption and records.title:
                records.notes.insert(0, records.title)
            own = grid.caption or records.title or outside or _summary(grid.element)
            parts = dict.fromkeys(_without_count(undecorated(part), records) for part in (panel, own) if part)
            records.title = LEVEL.join(parts)
            if line and not records.title:
                plain_lines.append((records, line, (look, *(column.header for column in records.columns))))
    # A plain line is a label where each of several like tables has one, and they differ.
    uses = Counter(kind for _, kind in {(line, kind) for _, line, kind in plain_lines})
    for records, line, kind in plain_lines:
        if uses[kind] > 1:
            records.title = _without_count(undecorated(line), records)


def _without_count(label: str, records: TableRecords) -> str:
    count = _COUNT.search(label)
    return label[: count.start()] if count and int(count[1]) == len(records.columns[0].cells) else label


def _summary(table: TableElement) -> str:
    summary = tidy(table.attributes.get("summary") or "")
    return summary if len(summary) <= _LONGEST_SUMMARY and "layout" not in summary.lower() else ""


class _Labels:
    """Finds the labels around the tables of one page."""

    def __init__(self, tree: LexborHTMLParser, reader: TextReader) -> None:
        self._tree, self._reader = tree, reader
        self._panels: dict[int, str | None] = {}

    def declared(self, table: TableElement) -> str:
        return self._line(self._labelled_by(table.node))

    def panel(self, table: LexborNode) -> str:
        """The label of the nearest tab, fold, figure or group of fields around the table."""
        for node in islice(ancestors(table), _MAX_WRAPPERS):
            if node.mem_id not in self._panels:
                self._panels[node.mem_id] = "" if node.tag == "td" else self._line(self._opener(node)) or None
            if (label := self._panels[node.mem_id]) is not None:
                return label
        return ""

    def above(self, table: LexborNode) -> tuple[str, str, str]:
        """A title above the table; or else a plain short line just above it, and how that is written."""
        plain = "", ""
        for distance, (node, text) in enumerate(islice(_before(table), _LINES_LOOKED_AT)):
            if node.text_content is not None:
                line, flags, classes = tidy(text), 0, ""
            elif len(text) > 4 * _LONGEST or node.css_first("table, ul, form") is not None:
                break
            else:
                attributes = node.attributes
                cell = Cell("", self._reader.styles.of(node, node.tag or "", attributes).sets, "", 0, 0)
                CellReader(self._reader, lambda _: ()).fill(cell, node.first_child)
                line, flags, classes = cell.text, cell.flags, attributes.get("class") or ""
            if flags & (HEADING | NESTED | LIST | CONTROL):
                break
            if not any(map(str.isalnum, line)) or len(line) > _LONGEST or is_position(line):
                continue
            is_short = len(line) <= _LONGEST_LINE and "\n" not in line and not flags & ALL_LINK
            is_sentence = line[-1] in ".!" and line[-2:-1].isalpha() and line.count(" ") > 2
            is_marked = flags & (BOLD | LARGE) or node.tag == "dt"
            if TITLE.match(line) or _TITLE_CLASS.search(classes) or (is_marked and is_short and not is_sentence):
                return line.replace("\n", " "), "", ""
            if is_short and not is_sentence and not distance:
                plain = line, f"{node.tag} {classes}"
        return "", *plain

    def _line(self, node: LexborNode | None) -> str:
        text = self._reader.line(node) if node else ""
        return text if len(text) <= _LONGEST else ""

    def _opener(self, node: LexborNode) -> LexborNode | None:
        """What a reader presses to see the element, or what names it."""
        if node.tag in _OPENERS:
            opener = _own_label(node)
        else:
            attributes = node.attributes
            if attributes.get("role") != "tabpanel" and not _PANEL_CLASS.search(attributes.get("class") or ""):
                return None
            opener = (
                self._labelled_by(node) or (node.id and self._controls.get(node.id)) or _tab_at_the_same_place(node)
            )
        # One that holds a heading is the table's heading already.
        return None if opener is None or opener.css_first(_HEADINGS) else opener

    def _labelled_by(self, node: LexborNode) -> LexborNode | None:
        name = _ID.match(node.attributes.get("aria-labelledby") or "")
        return self._by_id.get(name[0]) if name else None

    @cached_property
    def _by_id(self) -> dict[str | None, LexborNode]:
        return {node.id: node for node in reversed(self._tree.css("[id]"))}

    @cached_property
    def _controls(self) -> dict[str, LexborNode]:
        """The first link or button that opens each element, by the element's `id`."""
        controls: dict[str, LexborNode] = {}
        for node in self._tree.css("[aria-controls], [data-bs-target], [data-target], [data-tab], a[href^='#']"):
            attributes = node.attributes
            target = next(filter(None, map(attributes.get, _TARGETS)), "").removeprefix("#")
            if target and node.id != target:
                controls.setdefault(target, node)
        return controls


def _own_label(node: LexborNode) -> LexborNode | None:
    """The summary of a fold, the legend of a group of fields or the caption of a figure."""
    tag = _OPENERS.get(node.tag or "")
    return next((child for child in node.iter() if child.tag == tag), None) if tag else None


def _before(node: LexborNode) -> Iterator[tuple[LexborNode, str]]:
    """What has text before the element, nearest first, back to the last heading, table or menu."""
    for _ in range(_MAX_STEPS):
        if (earlier := node.prev) is None:
            if (parent := node.parent) is None or parent.tag in ("body", "section") or _own_label(parent):
                return
            node = parent
        elif (node := earlier).tag in _NO_LABELS:
            return
        elif node.tag not in ("script", "style", "-comment") and (text := node.text().strip()):
            yield node, text


def _tab_at_the_same_place(panel: LexborNode) -> LexborNode | None:
    """Tabs that name no panel are in the order of the panels, in a list just before those or before their wrapper."""
    if (parent := panel.parent) is None:
        return None
    kind = (panel.attributes.get("class") or "").split()[:1]
    siblings = list(islice(parent.iter(), _MAX_STEPS))
    panels = [node.mem_id for node in siblings if (node.attributes.get("class") or "").split()[:1] == kind]
    wrapper = parent.prev.prev if parent.prev is not None and parent.prev.is_text_node else parent.prev
    for tab_list in (siblings[0], wrapper) if len(panels) > 1 and panel.mem_id in panels else ():
        if tab_list is None or not tab_list.is_element_node or tab_list.mem_id in panels:
            continue
        names = f"{tab_list.attributes.get('role')} {tab_list.attributes.get('class')}"
        tabs = list(tab_list.iter())
        if len(tabs) == len(panels) and (tab_list.tag == "ul" or _TAB_LIST_CLASS.search(names)):
            return tabs[panels.index(panel.mem_id)]
    return None
