"""Finds the rows that a site shows more than once, so that each is stored once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from tabletrail.extract.model import RecordSet
from tabletrail.graph import url_patterns
from tabletrail.graph.source import Source
from tabletrail.schema.discover.parts import Form, Part, Row, Shape, is_unnamed, read_tables
from tabletrail.schema.discover.shapes import in_order
from tabletrail.schema.discover.targets import Targets

MOSTLY = 0.8
PAIRS_AT_ONCE = 500
CUT_SHORT = re.compile(r"\s*(…|\.\.\.)$")


@dataclass
class Repeats:
    fuller: dict[Part, dict[tuple[int, int], str]] = field(default_factory=lambda: defaultdict(dict))
    """Text for cells, by row and column, that a list leaves out or cuts short and the row's own page gives whole."""
    at_odds: list[Part] = field(default_factory=list)
    """Tables that should repeat their row, as their like do, and say something else."""
    listed_again: list[tuple[Part, Row]] = field(default_factory=list)
    """Known rows that a deeper page lists, which may tie them to that page."""


def drop_repeats(shapes: list[Shape], targets: Targets, source: Source) -> tuple[list[Shape], Repeats]:
    repeats = Repeats()
    for shape in shapes:
        _drop_overlaps(shape)
        for key in shape.link_keys():
            _drop_echoes(shape, key, targets, source, repeats)
    shapes = _join_relistings(in_order(shapes))
    for shape in shapes:
        _drop_relisted(shape, repeats)
    return shapes, repeats


def _drop_echoes(shape: Shape, key: str, targets: Targets, source: Source, repeats: Repeats) -> None:
    """Drops the one-record tables that say again, on a row's own page, what the row says."""
    pairs = [
        (row, echo)
        for row, links in shape.links(key)
        for echo in targets.find(links[0]).parts
        if echo.size == 1 and not echo.dropped and echo.stop.depth > row[0].stop.depth and _within(echo, row[0])
    ]
    if len({echo for _, echo in pairs}) < MOSTLY * len(pairs):
        return  # Pages that many rows link to are rows in their own right.
    by_shape = defaultdict(list)
    for (row, echo), fuller in zip(pairs, _compare(pairs, source), strict=True):
        by_shape[echo.shape].append((row, echo, fuller))
    for echo_shape, found in by_shape.items():
        echoes = {echo for _, echo, fuller in found if fuller is not None}
        if len(echoes) < MOSTLY * len(found):
            continue
        for row, echo, fuller in found:
            echo.dropped.setdefault(0, row)
            if fuller is None:
                repeats.at_odds.append(echo)
            else:
                repeats.fuller[row[0]].update({(row[1], column): text for column, text in fuller.items()})
        if echo_shape.headers().keys() <= shape.headers().keys():
            _adopt(shape, echo_shape, {url_patterns.pattern(echo.stop.url) for echo in echoes})


def _adopt(shape: Shape, echo_shape: Shape, patterns: set[str]) -> None:
    """A page like the echoes, for a row that the list leaves out, is one more row of the list's relation."""
    for part in echo_shape.parts:
        if part.size == 1 and not part.dropped and part.stop.depth and url_patterns.pattern(part.stop.url) in patterns:
            part.target.entity = part, 0
    if echo_shape is not shape:
        shape.parts += echo_shape.parts
        echo_shape.parts = []
        in_order([shape])


def _within(echo: Part, parent: Part) -> bool:
    return set(echo.form.keys) <= set(parent.form.keys) and not all(map(is_unnamed, echo.form.keys))


def _compare(pairs: list[tuple[Row, Part]], source: Source) -> Iterator[dict[int, str] | None]:
    for first in range(0, len(pairs), PAIRS_AT_ONCE):
        batch = pairs[first : first + PAIRS_AT_ONCE]
        stops = list({part.stop: None for (parent, _), echo in batch for part in (parent, echo)})
        tables = dict(read_tables(source, stops))
        for (parent, row), echo in batch:
            yield _fuller(parent, row, _table(tables[parent.stop], parent), echo, _table(tables[echo.stop], echo))


def _table(tables: list[RecordSet], part: Part) -> RecordSet:
    assert part.position is not None
    return tables[part.position]


def _fuller(parent: Part, row: int, ours: RecordSet, echo: Part, theirs: RecordSet) -> dict[int, str] | None:
    """The cells that the echo gives more fully, or None if it says anything that the row does not."""
    fuller = {}
    for key, text in zip(echo.form.keys, theirs.rows[0], strict=True):
        column = parent.form.keys.index(key)
        cell, linked = ours.rows[row][column], row in parent.links.get(key, ())
        if not linked and any(not link.startswith(echo.stop.url) for link in echo.links.get(key, {}).get(0, ())):
            return None
        # A list may add a label to a linked value: "AC/DC 1" for "1".
        if text == cell or not text or (linked and text in cell.split()):
            continue
        if cell and not (CUT_SHORT.search(cell) and text.startswith(CUT_SHORT.sub("", cell))):
            return None
        fuller[column] = text
    return fuller


def _drop_overlaps(shape: Shape) -> None:
    """Drops rows that two pages of one list both show, as when the list moved while it was being read."""
    if len({part.stop for part in shape.parts}) < 2:
        return
    fresh_first = sorted(shape.parts, key=lambda part: part.stop.unread)
    remembered = shape.published.identity.link if shape.published else ""
    for key in shape.link_keys():
        marks = {
            (part, row): (_list_of(part), links, key == remembered or part.hashes[row])
            for part in fresh_first
            for row, links in part.links.get(key, {}).items()
            if row not in part.dropped
        }
        overlaps = _later_copies(marks)
        # Without a link that is the row's own, equal rows may be separate facts.
        links = [mark[1] for row, mark in marks.items() if row not in overlaps]
        if key == remembered or (len(set(links)) == len(links) and len(links) > 2):
            _drop(overlaps)
            break
    if fresh_first[-1].stop.unread:
        texts = {(part, row): (_list_of(part), part.hashes[row]) for part in fresh_first for row in part.kept}
        _drop({row: first for row, first in _later_copies(texts).items() if row[0].stop.unread > first[0].stop.unread})


def _list_of(part: Part) -> Hashable:
    """Start pages that differ only in their query and share a heading are views of one list."""
    head = part.stop.first
    return head if head.depth else (url_patterns.without_query(head.url), head.page.heading)


def _later_copies(marks: Mapping[Row, Hashable]) -> dict[Row, Row]:
    firsts: dict[Hashable, Row] = {}
    pairs = ((row, firsts.setdefault(mark, row)) for row, mark in marks.items())
    return {row: first for row, first in pairs if first[0].stop is not row[0].stop}


def _drop(copies: dict[Row, Row]) -> None:
    for (part, row), first in copies.items():
        part.dropped[row] = first


def _join_relistings(shapes: list[Shape]) -> list[Shape]:
    """A deeper listing that mostly shows another's rows, with the same links, is that shape wherever it is found."""
    by_form: dict[Form, Shape] = {}
    for shape in shapes:
        first = by_form.setdefault(shape.parts[0].form, shape)
        if first.parts[0].stop.depth < shape.parts[0].stop.depth and shape.published is None:
            known = {part.hashes[row]: (part, row) for part in first.parts for row in part.kept}
            rows = [(part, row) for part in shape.parts for row in part.kept]
            again = sum(_same_link(known[mark], row) for row in rows if (mark := row[0].hashes[row[1]]) in known)
            if 2 * again > len(rows):
                first.parts += shape.parts
                shape.parts = []
    return in_order(shapes)


def _drop_relisted(shape: Shape, repeats: Repeats) -> None:
    """Drops rows that a deeper page lists again: a filtered view, or a category's page of known things."""
    if len({part.stop.depth for part in shape.parts if part.kept}) < 2:
        return
    known: dict[int, Row] = {}
    for part in shape.parts:
        for row in part.kept:
            first = known.setdefault(part.hashes[row], (part, row))
            if first[0].stop.depth >= part.stop.depth:
                continue
            is_view = url_patterns.without_query(first[0].stop.url) == url_patterns.without_query(part.stop.url)
            if is_view and first[0].stop.depth == 0 and part.stop.page.heading == first[0].stop.page.heading:
                part.dropped[row] = first
            elif _same_link(first, (part, row)):
                part.dropped[row] = first
                repeats.listed_again.append((part, first))


def _same_link(ours: Row, theirs: Row) -> bool:
    return any(
        ours[1] in column and column[ours[1]] == theirs[0].links.get(key, {}).get(theirs[1])
        for key, column in ours[0].links.items()
    )
