"""A shape: the rows that make one relation."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.forms import NO_FORM, Form
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.plan.model import Kind, Relation
from tabletrail.schema.plan.sources import ColumnSource, cell

FEW_TABLES, MANY_FORMS = 2, 8


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Kind
    rows: Mapping[Part, Sequence[int]]
    """Which rows of each part it holds, in the order of the walk."""
    marks: frozenset[str] = frozenset()
    """Where on the site it is found."""
    given: str = ""
    """Its name, once that is settled."""
    published: Relation | None = None
    """The relation that it continues."""

    def with_rows(self, rows: Mapping[Part, Sequence[int]]) -> "Shape":
        return replace(self, rows={part: rows[part] for part in sorted(rows, key=lambda p: p.place) if rows[part]})

    def with_parts(self, parts: Iterable[Part]) -> "Shape":
        """With all the rows of these as well."""
        return self.with_rows({**self.rows, **{part: range(part.size) for part in parts}})

    @property
    def first(self) -> Part:
        return next(iter(self.rows))

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))

    @cached_property
    def pages(self) -> set[SitePage]:
        """The pages that it is on, with each paginated list as its first page."""
        return {part.page.first for part in self.rows}

    @cached_property
    def one_a_page(self) -> bool:
        """Whether each of its record sets is one record, as a key/value table is."""
        return all(part.size == 1 for part in self.rows) and (len(self.rows) > 1 or self.first.form.vertical)

    def is_one_a_target(self, target_of: Callable[[Part], Hashable]) -> bool:
        """Whether no page, or section of one, holds more than one of its rows."""
        return all(part.size == 1 for part in self.rows) and len(set(map(target_of, self.rows))) == len(self.rows)

    @cached_property
    def forms(self) -> Counter[Form]:
        return Counter(part.form for part in self.rows if part.position is not None) or Counter([NO_FORM])

    @cached_property
    def form(self) -> Form:
        """Its commonest form."""
        return self.forms.most_common(1)[0][0]

    @cached_property
    def headers(self) -> dict[str, str]:
        """The commonest spelling of each column's header, by key, in the order of the commonest form."""
        headers: dict[str, str] = {}
        for form, _ in self.forms.most_common():
            for key, header in zip(form.keys, form.headers, strict=True):
                headers.setdefault(key, header)
        return headers

    @cached_property
    def published_sources(self) -> set[ColumnSource]:
        return {column.source for column in self.published.columns} if self.published else set()

    @cached_property
    def odd_keys(self) -> set[str]:
        """Headers that only a table or two have, where most headers are such, and so must be data."""
        use: Counter[str] = Counter()
        for form, tables in self.forms.items():
            use.update(dict.fromkeys(form.keys, tables))
        rare = {key for key, tables in use.items() if tables <= FEW_TABLES}
        # Published columns count too, so that promoting one of them leaves the others where they are.
        if 3 * len(rare) > 2 * len(use) and len(self.forms) >= MANY_FORMS:
            return {key for key in rare if cell(key) not in self.published_sources}
        return set()

    @cached_property
    def link_keys(self) -> list[str]:
        linked = {key for part in self.rows for key in part.links}
        return [key for key in self.headers if key in linked and key not in self.odd_keys]

    def links(self, key: str) -> Iterator[tuple[Row, tuple[str, ...]]]:
        """Each row that has links in a column, with them."""
        for part, rows in self.rows.items():
            if column := part.links.get(key):
                for row in column if len(rows) == part.size else filter(column.__contains__, rows):
                    yield (part, row), column[row]


def in_order(shapes: Iterable[Shape]) -> list[Shape]:
    """Those that have rows, in the order of the walk."""
    return sorted((shape for shape in shapes if shape.rows), key=lambda shape: shape.first.place)


def by_part(shapes: Iterable[Shape]) -> dict[Part, Shape]:
    return {part: shape for shape in shapes for part in shape.rows}


def without_parts(shapes: list[Shape], parts: Iterable[Part]) -> list[Shape]:
    """Also without the record sets that stand inside these."""
    if not (gone := {(part.page, part.position) for part in parts}):
        return shapes
    for part in sorted((part for part in by_part(shapes) if part.parent is not None), key=lambda part: part.place):
        if (part.page, part.parent) in gone:
            gone.add((part.page, part.position))
    kept = ({p: rows for p, rows in shape.rows.items() if (p.page, p.position) not in gone} for shape in shapes)
    pairs = zip(shapes, kept, strict=True)
    return in_order(shape if len(rows) == len(shape.rows) else shape.with_rows(rows) for shape, rows in pairs)


def template_sizes(graph: SiteGraph) -> Counter[str]:
    """How many pages each template has. A paginated list counts once."""
    return Counter(page.template for page in graph.pages if page.first is page)
