"""What fills each column of each relation."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from tabletrail.base.wording import singular
from tabletrail.config.settings import RelationChoice
from tabletrail.extract.names import column_key, identifier, suffixed
from tabletrail.schema.discover.column_names import column_names, is_vague
from tabletrail.schema.discover.drafts import CellsByKey, Field, ReadField, each_part, each_row
from tabletrail.schema.discover.facts import Facts
from tabletrail.schema.discover.forms import is_unnamed
from tabletrail.schema.discover.joins import Join, Junction
from tabletrail.schema.discover.links import ColumnOfLinks
from tabletrail.schema.discover.page_columns import page_columns
from tabletrail.schema.discover.page_rows import PageRows
from tabletrail.schema.discover.parents import ParentRows
from tabletrail.schema.discover.parts import Part
from tabletrail.schema.discover.relation_names import Names
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.words import stem, telling
from tabletrail.schema.plan.choices import require
from tabletrail.schema.plan.sources import (
    CAPTION,
    HEADING,
    LABELS,
    LEFT,
    MORE,
    OUTER_HEADING,
    PLACE,
    RIGHT,
    SECTION,
    ColumnSource,
    cell,
)

MOST_FIELDS = 250
"""PostgreSQL allows 1,600 columns, but a row must also fit a page: at worst 340 values."""


@dataclass(frozen=True)
class FieldMaker:
    pages: PageRows
    parents: Mapping[Shape, Mapping[Shape, ParentRows]]
    joins: Mapping[ColumnOfLinks, Join]
    facts: Facts
    names: Names
    choices: Mapping[str, RelationChoice]

    def of_relation(self, shape: Shape, columns: list[ColumnOfLinks]) -> list[Field]:
        fields = [self._parent_key(shape, parent, rows) for parent, rows in self.parents[shape].items()]
        fields += self._section(shape) + _outer_heading(shape)
        fields += self._label(shape, HEADING) + self._label(shape, CAPTION)
        links = {column.key: column for column in columns}
        for key, name in column_names(shape).items():
            is_own = key in links and links[key] is self.pages.own_links.get(shape)
            header = "" if is_unnamed(key) else shape.headers[key]
            if key in links and not is_own and is_vague(shape, key) and len(self.joins[links[key]].keys) == 1:
                name = identifier(self.names.nouns[next(iter(self.joins[links[key]].keys))], name)
            text = Field(cell(key), name, _cells(key), header, is_label=is_own)
            if key not in links:
                fields.append(text)
                continue
            keys = self._link_keys(links[key], name, is_own=is_own)
            urls = _urls(links[key], name, self.joins[links[key]], is_own=is_own)
            if urls and _holds_urls(shape, key) and urls[0].source.role == "url":
                fields += [replace(urls[0], name=name), *keys, *urls[1:]]
            else:
                fields += [text, *keys, *urls]
        fields += page_columns(shape, columns, self.pages, self.facts)
        if shape in self.pages.kinds:  # Its rows are pages, so their titles name them.
            fields.sort(key=lambda field: (field.source.role != "parent", field.source != ColumnSource("title")))
        given = self.names.given[shape]
        return _within_limit(shape, _named_apart(fields), self.choices.get(given, RelationChoice()).promote, given)

    def of_junction(self, junction: Junction) -> list[Field]:
        def side(which: int) -> ReadField:
            return lambda part, _: [pair[which] for pair in junction.pairs[part]]

        left, right = junction.left, junction.right
        ours = self.names.nouns[left]
        theirs = (junction.column and singular(telling(stem(junction.column.header)))) or self.names.nouns[right]
        theirs = f"other_{theirs}" if theirs == ours else theirs
        return [
            self._key(LEFT, ours, right, left, side(0), "The row that links."),
            self._key(RIGHT, theirs, left, right, side(1), "The row that it links to."),
            Field(PLACE, "place", lambda part, cells: list(map(str, side(2)(part, cells))), "", "bigint", "From 1."),
        ]

    def _key(self, source: ColumnSource, thing: str, shape: Shape, to: Shape, read: ReadField, note: str) -> Field:
        """`thing_id`, unless the site has a column of that name: joining that to an `_id` would give wrong rows."""
        avoid = {identifier(header, "") for each in (shape, to) for header in each.headers.values()}
        name = suffixed(thing, "ref" if suffixed(thing, "id") in avoid else "id")
        return Field(source, name, read, sql="bigint", note=note, to=self.names.given[to])

    def _parent_key(self, shape: Shape, parent: Shape, rows: ParentRows) -> Field:
        return self._key(
            ColumnSource("parent", to=self.names.given[parent]),
            "parent" if parent is shape else self.names.nouns[parent],
            shape,
            parent,
            lambda part, _: rows.get(part) or [None] * part.size,
            "The row that this row belongs to.",
        )

    def _link_keys(self, column: ColumnOfLinks, name: str, *, is_own: bool) -> list[Field]:
        keys = self.joins[column].keys
        # A list's headers are made up, and so say less than the name of the relation.
        is_named = len(keys) == 1 and not is_own and column.shape.form.finder != "list"
        header = telling(stem(column.header)) if is_named else ""
        rivals = (
            join.keys for other, join in self.joins.items() if other.shape is column.shape and other is not column
        )
        if not header and not is_own and any(keys.keys() & theirs.keys() for theirs in rivals):
            header = name.rstrip("_")  # "Home" says little, but it is all that tells this team from the other.
        return [
            self._key(
                ColumnSource("link", column.key, to=self.names.given[to]),
                header or self.names.nouns[to],
                column.shape,
                to,
                each_row(rows),
                f"The row that {name} links to.",
            )
            for to, rows in keys.items()
        ]

    def _section(self, shape: Shape) -> list[Field]:
        """A column that tells a row's pages apart, where both its "Men" and its "Women" lead to these tables."""
        owners = {part: owner for part in shape.rows if (owner := self.pages.owners.get(self.pages.target_of(part)))}
        ways = set(owners.values())
        if len(ways) == len({row for row, _ in ways}) and SECTION not in shape.published_sources:
            return []
        read = each_part(lambda part: owners[part][1].header if part in owners else "")
        return [Field(SECTION, "section", read, note="The header over the link to this row's page.")]

    def _label(self, shape: Shape, source: ColumnSource) -> list[Field]:
        """A column for the tables' heading or caption, if it tells them apart and the page's own row does not."""
        text = attrgetter(source.role)
        by_page, across = defaultdict(set), set()
        for part in shape.rows:
            titles = self.facts.descriptions[part.page].title, part.page.page.heading
            names_page = (part.page.depth or shape in self.pages.kinds) and text(part) in titles
            repeats_heading = source == CAPTION and part.caption == part.heading
            if part.position is not None and not names_page and not repeats_heading:
                by_page[part.page].add(text(part))
                if text(part) and part.page.first is part.page:
                    own = text(part).replace(titles[0], "") if part.page.depth else text(part)
                    across.add(_without_count(own, part.size))
        if len(across) > 1 or any(len(texts) > 1 for texts in by_page.values()) or source in shape.published_sources:
            note = f"The {source.role} of the table that this row is from."
            return [Field(source, source.role, each_part(text), note=note)]
        return []


def _outer_heading(shape: Shape) -> list[Field]:
    """A column for the wider sections, if most of its tables are in one and some page has them in several."""
    within = [part for part in shape.rows if part.outer_heading]
    sections = {(part.page, part.outer_heading) for part in within}
    is_divided = len(sections) > len({page for page, _ in sections}) and 2 * len(within) > len(shape.rows)
    if not is_divided and OUTER_HEADING not in shape.published_sources:
        return []
    note = "The heading of the section that this row's table is in."
    return [Field(OUTER_HEADING, "outer_heading", each_part(attrgetter("outer_heading")), note=note)]


def _without_count(label: str, rows: int) -> str:
    """The same for "1 review", "3 reviews" and "Reviews (3)"."""
    bare = label.removeprefix(f"{rows} ").removesuffix(f" ({rows})")
    return label if bare == label else bare.replace("s", "")


def _cells(key: str) -> ReadField:
    return lambda part, cells: cells.get(key) or [""] * part.size


def _holds_urls(shape: Shape, key: str) -> bool:
    """Whether a column of JSON or of a feed is its links and nothing else, so that one column will do for both."""
    if shape.form.finder not in ("json", "feed") or key not in shape.form.keys or cell(key) in shape.published_sources:
        return False
    texts = shape.form.examples[shape.form.keys.index(key)]
    return all(text.startswith("http") for text in texts) and sum(1 for _ in shape.links(key)) == shape.size


def _urls(column: ColumnOfLinks, name: str, join: Join, *, is_own: bool) -> list[Field]:
    """Columns for the links that no foreign key holds."""
    shape, key, thing = column.shape, column.key, name.rstrip("_")
    links = dict(shape.links(key))
    several = any(len(found) > 1 for found in column.cells.values())
    fields = []
    if is_own or not (join.is_resolved or several) or ColumnSource("url", key) in shape.published_sources:
        is_plain = is_own and "url" not in map(column_key, shape.headers.values())
        # A row's own link outlives its column's header.
        source = ColumnSource("url", "" if is_own else key)
        read, note = each_row({row: found[0] for row, found in links.items()}), f"Where {name} links to."
        fields.append(Field(source, "url" if is_plain else suffixed(thing, "url"), read, sql="text", note=note))
    if (several and not join.is_resolved) or ColumnSource("urls", key) in shape.published_sources:
        read, note = each_row({row: _array(found) for row, found in links.items()}), f"Every link in {name}."
        fields.append(Field(ColumnSource("urls", key), suffixed(thing, "urls"), read, sql="text[]", note=note))
    return fields


def _array(items: Sequence[str]) -> str:
    return "{" + ",".join('"' + item.replace("\\", "\\\\").replace('"', '\\"') + '"' for item in items) + "}"


_PREFIXES: dict[str, str] = {
    **dict.fromkeys(("title", "fact", "section"), "page"),
    **dict.fromkeys(map(str, LABELS), "table"),
    "tag": "tagged",
    "link": "linked",
}


def _named_apart(fields: list[Field]) -> list[Field]:
    """A column that tabletrail adds gives way to one of the site's with the same name."""
    taken = {field.name for field in fields if field.source.role in ("cell", "parent")}
    named = []
    for field in fields:
        prefix = _PREFIXES.get(field.source.role)
        named.append(
            replace(field, name=identifier(f"{prefix}_{field.name}", "")) if prefix and field.name in taken else field
        )
        taken.add(named[-1].name)
    return named


def _within_limit(shape: Shape, fields: list[Field], promote: Collection[str], given: str) -> list[Field]:
    """Folds odd columns, and the least used ones of a very wide table, into one JSON column."""
    published, promoted = shape.published_sources, set(map(column_key, promote))
    new = [f for f in fields if f.source not in published and not f.to and column_key(f.header) not in promoted]
    for name in sorted(promoted):
        require(name, {column_key(f.header) for f in fields if f.header}, f"relations.{given}.promote", "field")
    room = max(0, MOST_FIELDS - len(published | {field.source for field in fields} - {f.source for f in new}))
    odd = set(map(cell, shape.odd_keys))
    use = Counter({cell(key): 0 for key in shape.headers})
    for form, tables in shape.forms.items():
        use.update(dict.fromkeys(map(cell, form.keys), tables))
    folded = {*sorted(new, key=lambda field: -use[field.source])[room:], *(f for f in new if f.source in odd)}
    if not folded:
        return fields
    labels: dict[str, Field] = {}
    for field in filter(folded.__contains__, fields):
        labels[field.header if field.header and field.header not in labels else field.name] = field

    def read(part: Part, cells: CellsByKey) -> list[str]:
        return [as_json(labels, row) for row in zip(*(f.read(part, cells) for f in labels.values()), strict=True)]

    note = f"The text of {len(folded)} more columns, by header: too rare or too many to be columns."
    return [*(field for field in fields if field not in folded), Field(MORE, "more", read, sql="jsonb", note=note)]


def as_json(keys: Iterable[str], values: Sequence[str | None]) -> str:
    return json.dumps({key: value for key, value in zip(keys, values, strict=True) if value}, ensure_ascii=False)
