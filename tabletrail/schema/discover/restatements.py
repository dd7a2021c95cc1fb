"""Finds the one-record tables that say again, on a row's own page, what the row says."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tabletrail.extract.model import RecordSet
from tabletrail.graph import url_patterns
from tabletrail.graph.source import Source
from tabletrail.schema.discover.forms import is_unnamed
from tabletrail.schema.discover.parts import Part, Row, read_parts
from tabletrail.schema.discover.shapes import Shape, by_part
from tabletrail.schema.discover.targets import Targets

MOSTLY = 0.8
PAIRS_AT_ONCE = 500
CUT_SHORT = re.compile(r"\s*(…|\.\.\.)$")

FullerText = dict[Part, dict[tuple[int, int], str]]
"""Text for cells, by row and column, that a list leaves out or cuts short and the row's own page gives whole."""


@dataclass(frozen=True)
class Restatements:
    rows: dict[Part, Row] = field(default_factory=dict)
    """The row that each one restates."""
    fuller: FullerText = field(default_factory=dict)
    at_odds: list[Part] = field(default_factory=list)
    """Those that should restate their row, as their like do, and say something else."""
    hosts: dict[Shape, Shape] = field(default_factory=dict)
    """The shapes that have nothing but a list's columns, and so are that list's relation."""
    unlisted: list[Part] = field(default_factory=list)
    """Their tables for rows that the list leaves out."""


def find_restatements(shapes: list[Shape], targets: Targets, source: Source) -> Restatements:
    found, shape_of = Restatements(), by_part(shapes)
    for shape in shapes:
        for key in shape.link_keys:
            pairs = [
                pair
                for pair in _candidates(shape, key, targets)
                if found.rows.keys().isdisjoint(pair[0][:1] + pair[1:])
            ]
            if len({table for _, table in pairs}) < MOSTLY * len(pairs):
                continue  # Pages that many rows link to are rows in their own right.
            by_shape = defaultdict(list)
            for (row, table), fuller in zip(pairs, _compare(pairs, source), strict=True):
                by_shape[shape_of[table]].append((row, table, fuller))
            for other, compared in by_shape.items():
                _note(found, shape, other, compared)
    return found


def _candidates(shape: Shape, key: str, targets: Targets) -> Iterator[tuple[Row, Part]]:
    for row, links in shape.links(key):
        for table in targets.parts(targets.find(links[0])):
            if table.size == 1 and table.form.finder != "list" and table.page.depth > row[0].page.depth:
                keys = table.form.keys
                if set(keys) <= set(row[0].form.keys) and not all(map(is_unnamed, keys)):
                    yield row, table


def _note(
    found: Restatements, shape: Shape, other: Shape, compared: list[tuple[Row, Part, dict[int, str] | None]]
) -> None:
    agreeing = {table for _, table, fuller in compared if fuller is not None}
    if len(agreeing) < MOSTLY * len(compared):
        return
    for (part, row), table, fuller in compared:
        found.rows.setdefault(table, (part, row))
        if fuller is None:
            found.at_odds.append(table)
        elif fuller:
            found.fuller.setdefault(part, {}).update({(row, column): text for column, text in fuller.items()})
    if other.headers.keys() <= shape.headers.keys():
        found.hosts.setdefault(other, shape)
        patterns = {url_patterns.pattern(table.page.url) for table in agreeing}
        rest = (part for part in other.rows if part.size == 1 and part.page.depth and part not in found.rows)
        found.unlisted.extend(part for part in rest if url_patterns.pattern(part.page.url) in patterns)


def _compare(pairs: list[tuple[Row, Part]], source: Source) -> Iterator[dict[int, str] | None]:
    for first in range(0, len(pairs), PAIRS_AT_ONCE):
        batch = pairs[first : first + PAIRS_AT_ONCE]
        parts = dict.fromkeys(part for (listing, _), table in batch for part in (listing, table))
        records = dict(read_parts(source, parts))
        for row, table in batch:
            yield _fuller(row, records[row[0]], table, records[table])


def _fuller(listed: Row, ours: RecordSet, table: Part, theirs: RecordSet) -> dict[int, str] | None:
    """The cells that the table gives more fully, or None if it says anything that the row does not."""
    listing, row = listed
    fuller = {}
    for key, text in zip(table.form.keys, theirs.rows[0], strict=True):
        column = listing.form.keys.index(key)
        cell, links = ours.rows[row][column], table.links.get(key, {}).get(0, ())
        if row not in listing.links.get(key, ()) and any(not link.startswith(table.page.url) for link in links):
            return None
        if not text or f" {text} " in f" {cell} ":
            continue
        if cell and not (CUT_SHORT.search(cell) and text.startswith(CUT_SHORT.sub("", cell))):
            return None
        fuller[column] = text
    return fuller
