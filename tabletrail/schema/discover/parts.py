"""The planner's picture of a site: each table summarised as a part, parts grouped into shapes, links as targets."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from tabletrail.extract.model import RecordSet
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source
from tabletrail.schema.plan.model import Kind, Relation
from tabletrail.schema.plan.sources import cell

Row = tuple["Part", int]
UNNAMED = "#"
SHORT_TEXT = 8
"""How much text may stand beside a link, such as a year or a separator, without making the cell prose."""
FEW_TABLES, MANY_FORMS = 2, 8


@dataclass(frozen=True, slots=True, eq=False)
class Form:
    """A table's headers, and the keys by which its columns are matched with other tables'. Equal ones are shared."""

    vertical: bool = False
    headers: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()


NO_FORM = Form()


@dataclass(slots=True, eq=False)
class Target:
    """What a link leads to: a page with its continuations, or the part of it that a fragment selects."""

    url: str
    fragment: str
    stop: SitePage | None
    parts: list["Part"] = field(default_factory=list)
    owner: Row | None = None
    """The one row that it describes."""
    entity: Row | None = None
    """Its own row, where many rows link to it."""
    label: str = ""
    """Its identity from run to run."""
    tags: dict[str, list[str]] = field(default_factory=dict)
    """What the taggers of the columns that link to it found."""


@dataclass(slots=True, eq=False)
class Shape:
    """The parts that make one relation."""

    kind: Kind
    parts: list["Part"] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    published: Relation | None = None
    own_link: str = ""
    """The key of the column whose link is the row's own."""
    called: str = ""
    """The header of the link column that leads to its rows, if they stand for pages."""
    given: str = ""
    name: str = ""

    @property
    def one_a_page(self) -> bool:
        """Whether each of its tables is one record, as a key/value table is."""
        return all(part.size == 1 for part in self.parts) and (len(self.parts) > 1 or self.parts[0].form.vertical)

    @property
    def one_a_target(self) -> bool:
        """Whether no page, or fragment of one, holds more than one of its rows."""
        return all(part.size == 1 for part in self.parts) and len({p.target for p in self.parts}) == len(self.parts)

    def headers(self) -> dict[str, str]:
        """The commonest spelling of each column's header, by key, in the order of the commonest form."""
        headers: dict[str, str] = {}
        parts = [part for part in self.parts if len(part.dropped) < part.size] or self.parts
        for form, _ in Counter(part.form for part in parts).most_common():
            for key, header in zip(form.keys, form.headers, strict=True):
                headers.setdefault(key, header)
        return headers

    def links(self, key: str) -> Iterator[tuple[Row, tuple[str, ...]]]:
        """Each kept row that has links in a column, with them."""
        for part in self.parts:
            for row, links in part.links.get(key, {}).items():
                if row not in part.dropped:
                    yield (part, row), links

    def link_keys(self) -> list[str]:
        linked = {key for part in self.parts for key in part.links}
        linked -= self.odd_keys() if linked else set()
        return [key for key in self.headers() if key in linked]

    def odd_keys(self) -> set[str]:
        """Headers that only a table or two have, where most headers are such, and so must be data."""
        forms = Counter(part.form for part in self.parts)
        use: Counter[str] = Counter()
        for form, tables in forms.items():
            use.update(dict.fromkeys(form.keys, tables))
        published = {column.source for column in self.published.columns} if self.published else set()
        odd = {key for key, tables in use.items() if tables <= FEW_TABLES and cell(key) not in published}
        return odd if 3 * len(odd) > 2 * len(use) and len(forms) >= MANY_FORMS else set()


@dataclass(slots=True, eq=False)
class Part:
    """One table on one page, without its cells. A part with no position stands for rows that no table holds."""

    stop: SitePage
    size: int
    form: Form = NO_FORM
    position: int | None = None
    caption: str = ""
    heading: str = ""
    anchors: Sequence[str] = ()
    row_anchors: dict[str, int] | None = None
    hashes: Sequence[int] = ()
    """Of each row's text. They hold within one process only."""
    links: dict[str, dict[int, tuple[str, ...]]] = field(default_factory=dict)
    prose: Sequence[str] = ()
    """The keys of columns whose links are a few words within longer text."""
    dropped: dict[int, Row] = field(default_factory=dict)
    """Rows that repeat another, and that other."""
    shape: Shape = field(init=False)
    target: Target = field(init=False)
    numbers: Sequence[int] = ()
    """Each row's number within its relation, from 1."""

    @property
    def kept(self) -> Sequence[int]:
        return [row for row in range(self.size) if row not in self.dropped] if self.dropped else range(self.size)


def original(row: Row) -> Row:
    """The kept row that this one is, or repeats."""
    while row[1] in row[0].dropped:
        row = row[0].dropped[row[1]]
    return row


def read_tables(source: Source, stops: Sequence[SitePage]) -> Iterator[tuple[SitePage, list[RecordSet]]]:
    return zip(stops, source.tables([stop.snapshot for stop in stops]), strict=True)


def survey(source: Source, trail: SiteGraph) -> list[Part]:
    """A part for each table on the trail. A table that a list repeats on several of its pages counts once."""
    parts = []
    head = None
    form_of = cache(_form)
    seen: dict[tuple[Form, bytes], SitePage] = {}
    for stop, tables in read_tables(source, [stop for stop in trail.pages if stop.tables]):
        if stop.first is not head:
            head, seen = stop.first, {}
        for position, table in enumerate(tables):
            hashes = array("q", map(hash, map(tuple, table.rows)))
            form = form_of(table.layout == "vertical", tuple(table.headers), tuple(table.made_columns.items()))
            part = _summarise(stop, position, table, form, hashes)
            if table.rows and seen.setdefault((part.form, hashes.tobytes()), stop) is stop:
                parts.append(part)
    return parts


def _summarise(stop: SitePage, position: int, table: RecordSet, form: Form, hashes: Sequence[int]) -> Part:
    part = Part(stop, len(table.rows), form, position, sys.intern(table.caption), sys.intern(table.heading))
    part.anchors, part.row_anchors, part.hashes = tuple(table.anchors), table.row_anchors or None, hashes
    for link in table.links:
        column = part.links.setdefault(form.keys[link.column], {})
        earlier = column.get(link.row, ())
        if link.url not in earlier:
            column[link.row] = (*earlier, sys.intern(link.url))
    if table.links:
        part.prose = tuple(form.keys[column] for column in _prose_columns(table))
    return part


def _prose_columns(table: RecordSet) -> list[int]:
    linked: Counter[int] = Counter()
    for link in table.links:
        linked[link.column] += len(link.text) + SHORT_TEXT
    whole: Counter[int] = Counter()
    for row, column in {(link.row, link.column) for link in table.links}:
        whole[column] += len(table.rows[row][column])
    return [column for column in linked if 2 * linked[column] < whole[column]]


def header_key(header: str) -> str:
    return " ".join(header.casefold().split()).rstrip(":： ")


def _form(vertical: bool, headers: tuple[str, ...], made: tuple[tuple[int, str], ...]) -> Form:
    roles = dict(made)
    counts: Counter[str] = Counter()
    keys = []
    for column, header in enumerate(headers):
        key = f"<{roles[column]}>" if column in roles else header_key(header)
        counts[key] += 1
        keys.append(key if key and counts[key] == 1 else f"{key}{UNNAMED}{counts[key]}")
    return Form(vertical, tuple(header or roles.get(column, "") for column, header in enumerate(headers)), tuple(keys))


def is_unnamed(key: str) -> bool:
    return key.startswith(UNNAMED) and key[1:].isdigit()
