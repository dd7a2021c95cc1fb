"""Summarises each record set of a site as a part: all that discovery needs of it, without its cells."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from tabletrail.extract.model import RecordSet
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source
from tabletrail.schema.discover.forms import NO_FORM, Form, Forms, with_common_headers
from tabletrail.schema.discover.unpivot import Unpivot, unpivoted

SHORT_TEXT = 8
"""How much text may stand beside a link, such as a year or a separator, without making the cell prose."""


class Part(Struct, frozen=True, eq=False):
    """One record set on one page. A part with no position stands for rows that no record set holds."""

    page: SitePage
    size: int
    form: Form = NO_FORM
    position: int | None = None
    caption: str = ""
    heading: str = ""
    outer_heading: str = ""
    hashes: Sequence[int] = ()
    """Of each row's text. They hold within one process only."""
    links: Mapping[str, Mapping[int, tuple[str, ...]]] = {}
    """By column key and row."""
    prose: Sequence[str] = ()
    """The keys of columns whose links are a few words within longer text."""
    anchors: Sequence[str] = ()
    row_anchors: Mapping[str, int] | None = None
    secondary: bool = False
    parent: int | None = None
    parent_rows: Sequence[int] = ()
    beside: tuple[int, ...] = ()
    """The positions of the key/value tables whose cells continue its one row."""
    unpivots: tuple[Unpivot, ...] = ()
    """What was done to the stored record set to get these rows."""

    @property
    def spread(self) -> int:
        """How many of its rows each stored row gave."""
        return prod(len(unpivot.groups) for unpivot in self.unpivots)

    @property
    def place(self) -> tuple[int, int]:
        return self.page.order, -1 if self.position is None else self.position

    def records(self, stored: list[RecordSet]) -> RecordSet:
        """Its cells, given its page's record sets."""
        assert self.position is not None
        records = stored[self.position]
        if self.beside:
            records = reduce(_continued, (stored[position] for position in self.beside), records)
            records = replace(records, headers=list(self.form.headers))
        return reduce(unpivoted, self.unpivots, records)

    def subject_links(self) -> list[str]:
        """The first link of each row, from the column that says what the row is, or else the first with links."""
        column = self.links.get(self.form.subject) or next(iter(self.links.values()), {})
        return [links[0] for links in column.values()]


Row = tuple[Part, int]


def _continued(records: RecordSet, more: RecordSet) -> RecordSet:
    row = records.rows[0]
    links = [replace(link, column=len(row) + link.column) for link in more.links]
    return replace(records, rows=[row + more.rows[0]], links=records.links + links)


def read_pages(source: Source, pages: Iterable[SitePage]) -> Iterator[tuple[SitePage, list[RecordSet]]]:
    wanted = list(dict.fromkeys(pages))
    return zip(wanted, source.tables([page.snapshot for page in wanted]), strict=True)


def read_parts(source: Source, parts: Iterable[Part]) -> Iterator[tuple[Part, RecordSet]]:
    """Each with its cells. A page is read once."""
    by_page: dict[SitePage, list[Part]] = {}
    for part in parts:
        by_page.setdefault(part.page, []).append(part)
    return ((part, part.records(stored)) for page, stored in read_pages(source, by_page) for part in by_page[page])


def survey(source: Source, graph: SiteGraph, names_of_site: set[str]) -> list[Part]:
    """A part for each record set, in the order of the walk. One that a list repeats on its pages counts once."""
    parts, forms = [], Forms()
    first = None
    seen: dict[tuple[Form, bytes], SitePage] = {}
    for page, record_sets in read_pages(source, (page for page in graph.pages if page.tables)):
        if page.first is not first:
            first, seen = page.first, {}
        repeated = set()
        for position, records in enumerate(record_sets):
            if not records.rows:
                continue
            heading = "" if records.heading in names_of_site else records.heading
            part = _summarise(page, position, records, forms.of(records), heading)
            if records.parent is None:
                is_repeat = seen.setdefault((part.form, array("q", part.hashes).tobytes()), page) is not page
            else:
                is_repeat = records.parent in repeated
            if is_repeat:
                repeated.add(position)
            else:
                parts.append(part)
    rows: Counter[Form] = Counter()
    for part in parts:
        rows[part.form] += part.size
    changed = with_common_headers(rows)
    return [_in_form(part, changed[part.form]) if part.form in changed else part for part in parts]


def _in_form(part: Part, form: Form) -> Part:
    keys = dict(zip(part.form.keys, form.keys, strict=True))
    links = {keys[key]: column for key, column in part.links.items()}
    return replace(part, form=form, links=links, prose=tuple(keys[key] for key in part.prose))


def unpivot_parts(source: Source, unpivots: Mapping[Part, Unpivot]) -> dict[Part, Part]:
    """The part that each of these becomes."""
    changed, forms = {}, Forms()
    for part, stored in read_parts(source, unpivots):
        records = unpivoted(replace(stored, headers=list(part.form.headers)), unpivots[part])
        new = _summarise(part.page, part.position, records, forms.of(records), part.heading)
        changed[part] = replace(new, beside=part.beside, unpivots=(*part.unpivots, unpivots[part]))
    return changed


def _summarise(page: SitePage, position: int | None, records: RecordSet, form: Form, heading: str) -> Part:
    links: dict[str, dict[int, tuple[str, ...]]] = {}
    for link in records.links:
        column = links.setdefault(form.keys[link.column], {})
        earlier = column.get(link.row, ())
        if link.url not in earlier:
            column[link.row] = (*earlier, sys.intern(link.url))
    return Part(
        page,
        len(records.rows),
        form,
        position,
        caption=sys.intern(records.caption),
        heading=sys.intern(heading),
        outer_heading=sys.intern(records.outer_heading),
        hashes=array("q", map(hash, map(tuple, records.rows))),
        links=links,
        prose=tuple(form.keys[column] for column in _prose_columns(records)) if links else (),
        anchors=tuple(records.anchors),
        row_anchors=records.row_anchors or None,
        secondary=records.secondary,
        parent=records.parent,
        parent_rows=tuple(records.parent_rows),
    )


def _prose_columns(records: RecordSet) -> list[int]:
    linked: Counter[int] = Counter()
    for link in records.links:
        linked[link.column] += len(link.text) + SHORT_TEXT
    whole: Counter[int] = Counter()
    for row, column in {(link.row, link.column) for link in records.links}:
        whole[column] += len(records.rows[row][column])
    return [column for column in linked if 2 * linked[column] < whole[column]]
