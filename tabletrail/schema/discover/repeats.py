"""Finds the rows that a site shows more than once, so that each is stored once."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from tabletrail.extract.urls import without_query
from tabletrail.graph.source import Source
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.restatements import Restatements, find_restatements
from tabletrail.schema.discover.shapes import Shape, in_order
from tabletrail.schema.discover.targets import Targets

Copies = dict[Row, Row]
"""Rows that repeat another, and that other."""


@dataclass(frozen=True)
class Repeats:
    copies: Copies
    restated: Restatements
    listed_again: list[tuple[Part, Row]]
    """Known rows that a deeper page lists, which may tie them to that page."""

    def original(self, row: Row) -> Row:
        """The kept row that this one is, or repeats."""
        while (first := self.copies.get(row) or self.restated.rows.get(row[0])) is not None:
            row = first
        return row


def without_repeats(shapes: list[Shape], targets: Targets, source: Source) -> tuple[list[Shape], Repeats]:
    overlaps = {copy: first for shape in shapes for copy, first in _overlaps(shape).items()}
    shapes = _without(shapes, overlaps)

    restated = find_restatements(shapes, targets, source)
    shapes = _without(_joined(shapes, restated.hosts), {(part, 0): row for part, row in restated.rows.items()})

    shapes = _without(shapes, _restated_children(shapes, restated))

    shapes = _joined(shapes, _relistings(shapes))
    relisted = {copy: first for shape in shapes for copy, first in _relisted(shape).items()}
    again = [(part, first) for (part, _), first in relisted.items() if not _is_view(part, first[0])]

    copies = overlaps | relisted
    shapes = _without(shapes, relisted | _inside(copies, shapes))
    return shapes, Repeats(copies, restated, again)


def _without(shapes: list[Shape], copies: Mapping[Row, Row]) -> list[Shape]:
    touched = {part for part, _ in copies}

    def rest(shape: Shape) -> Shape:
        fewer = {p: [row for row in shape.rows[p] if (p, row) not in copies] for p in touched.intersection(shape.rows)}
        return shape.with_rows({**shape.rows, **fewer}) if fewer else shape

    return in_order(map(rest, shapes)) if copies else shapes


def _joined(shapes: list[Shape], hosts: Mapping[Shape, Shape]) -> list[Shape]:
    """With the rows of some shapes moved into others."""
    rows = {shape: dict(shape.rows) for shape in shapes}
    for guest, host in hosts.items():
        while host not in rows:
            host = hosts[host]
        if host is not guest:
            rows[host] |= rows.pop(guest)
    return in_order(shape if len(held) == len(shape.rows) else shape.with_rows(held) for shape, held in rows.items())


def _inside(copies: Copies, shapes: list[Shape]) -> Copies:
    """The rows that stand inside copies."""
    gone = {(part.page, part.position, row // part.spread): first for (part, row), first in copies.items()}
    children = [part for shape in shapes for part in shape.rows if part.parent is not None] if gone else []
    inside = {}
    for part in sorted(children, key=lambda part: part.place):
        for row, parent in enumerate(part.parent_rows):
            if first := gone.get((part.page, part.parent, parent)):
                inside[part, row] = gone[part.page, part.position, row // part.spread] = first
    return inside


def _restated_children(shapes: list[Shape], restated: Restatements) -> Copies:
    """The rows inside a record that its own page gives again, as an API does an invoice's lines."""
    records = {(part.page, part.position): row for part, row in restated.rows.items()}
    children = sorted((p for shape in shapes for p in shape.rows if p.parent is not None), key=lambda part: part.place)
    known = {
        (part.page, part.parent, parent, part.hashes[row]): (part, row)
        for part in (children if records else ())
        for row, parent in enumerate(part.parent_rows)
    }
    copies: Copies = {}
    for part in children:
        if listed := records.get((part.page, part.parent)):
            firsts = [known.get((listed[0].page, listed[0].position, listed[1], each)) for each in part.hashes]
            copies |= {(part, row): first for row, first in enumerate(firsts) if first}
    return copies | _inside(copies, shapes)


def _overlaps(shape: Shape) -> Copies:
    """The rows that two pages of one list both show, as when the list moved while it was being read."""
    fresh_first = sorted((part for part in shape.rows if part.parent is None), key=lambda part: part.page.unread)
    lists = {part: _list_of(part) for part in fresh_first}
    if len({part.page for part in fresh_first}) == len(set(lists.values())):
        return {}
    copies = _grown(fresh_first)
    remembered = shape.published.identity.link if shape.published else ""
    for key in shape.link_keys:
        marks = {
            (part, row): (lists[part], links, key == remembered or part.hashes[row])
            for part in fresh_first
            for row, links in part.links.get(key, {}).items()
        }
        overlaps = _later_copies(marks)
        # Without a link that is the row's own, equal rows may be separate facts.
        links = [mark[1] for row, mark in marks.items() if row not in overlaps]
        if key == remembered or (len(set(links)) == len(links) and len(links) > 2):
            copies = overlaps
            break
    if fresh_first[-1].page.unread:
        rows = [(part, row) for part in fresh_first for row in shape.rows[part] if (part, row) not in copies]
        stale = _later_copies({(part, row): (lists[part], part.hashes[row]) for part, row in rows})
        copies |= {row: first for row, first in stale.items() if row[0].page.unread > first[0].page.unread}
    return copies


def _grown(parts: list[Part]) -> Copies:
    """The rows of a page that the next one begins with, as when "load more" gives the whole list again, but longer."""
    copies: Copies = {}
    latest: dict[Hashable, Part] = {}
    for part in parts:
        before = latest.get(key := (part.page.first, part.position))
        if before and 1 < before.size < part.size and part.hashes[: before.size] == before.hashes:
            copies |= {(part, row): copies.get((before, row), (before, row)) for row in range(before.size)}
        latest[key] = part
    return copies


def _list_of(part: Part) -> Hashable:
    """Start pages that differ only in their query and share a heading are views of one list."""
    first = part.page.first
    return first if first.depth else (without_query(first.url), first.page.heading)


def _later_copies(marks: Mapping[Row, Hashable]) -> Copies:
    firsts: dict[Hashable, Row] = {}
    pairs = ((row, firsts.setdefault(mark, row)) for row, mark in marks.items())
    return {row: first for row, first in pairs if first[0].page is not row[0].page}


def _relistings(shapes: list[Shape]) -> dict[Shape, Shape]:
    """A deeper listing that mostly shows another's rows, with the same links, is that shape wherever it is found."""
    by_keys: dict[Hashable, Shape] = {}
    hosts = {}
    for shape in shapes:
        host = by_keys.setdefault(_card(shape.first) or (shape.form.vertical, shape.form.keys), shape)
        if host.first.page.depth < shape.first.page.depth and shape.published is None:
            again = _same_things(host, shape.rows)
            if 2 * len(again) > shape.size:
                hosts[shape] = host
    return hosts


def _relisted(shape: Shape) -> Copies:
    """The rows that a deeper page lists again: a filtered view, or a category's page of known things."""
    top = shape.first.page.depth
    deeper = {part: rows for part, rows in shape.rows.items() if part.page.depth > top and part.parent is None}
    if not deeper:
        return {}
    upper = shape.with_rows({part: rows for part, rows in shape.rows.items() if part.page.depth == top})
    known = {part.hashes[row]: (part, row) for part, rows in upper.rows.items() for row in rows} if not top else {}
    pairs = (((part, row), known.get(part.hashes[row])) for part, rows in deeper.items() for row in rows)
    return _same_things(upper, deeper) | {row: first for row, first in pairs if first and _is_view(row[0], first[0])}


def _same_things(listing: Shape, others: Mapping[Part, Sequence[int]]) -> Copies:
    """The other rows that have the text or card of one of the listing's, and its link in a column of unique links."""
    for key in listing.link_keys:
        linked = list(listing.links(key))
        if len({links for _, links in linked}) == len(linked) and 2 * len(linked) > listing.size:
            known = {(links, _card(part) or part.hashes[row]): (part, row) for (part, row), links in linked}
            return {
                (part, row): first
                for part, rows in others.items()
                for row in rows
                if (first := known.get((part.links.get(key, {}).get(row, ()), _card(part) or part.hashes[row])))
            }
    # Cards that have no link of their own are known by their text.
    cards = {(_card(p), p.hashes[row]): (p, row) for p, rows in listing.rows.items() if _card(p) for row in rows}
    rows = ((part, row) for part, held in others.items() for row in held) if len(cards) == listing.size else ()
    return {(part, row): first for part, row in rows if (first := cards.get((_card(part), part.hashes[row])))}


def _card(part: Part) -> str:
    """The selector of a list with several fields. A thing's card is the same on any page, however it was cut up."""
    return part.form.selector if part.form.finder == "list" and len(part.form.keys) > 2 else ""


def _is_view(part: Part, first: Part) -> bool:
    """Whether a page is a start page again, sorted or filtered by its query."""
    ours, theirs = part.page, first.page
    is_same_path = without_query(ours.url) == without_query(theirs.url)
    return is_same_path and not theirs.depth and ours.page.heading == theirs.page.heading
