"""What fills each column of each relation."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from tabletrail.extract.model import SEPARATOR
from tabletrail.extract.names import identifier, suffixed
from tabletrail.schema.discover import naming
from tabletrail.schema.discover.joins import Joins, Junction, rows_for
from tabletrail.schema.discover.ownership import LinkColumn, stated_facts
from tabletrail.schema.discover.parts import Part, Row, Shape, Target, is_unnamed, original
from tabletrail.schema.plan.sources import (
    CAPTION,
    CELLS,
    HEADING,
    LEFT,
    MORE,
    PARENT_ID,
    PARENT_RELATION,
    PLACE,
    RIGHT,
    ColumnSource,
    cell,
)

Cells = Mapping[str, Sequence[str]]
"""One table's columns, by key."""
Reader = Callable[[Part, Cells], Sequence[Any]]
"""Gives a value for each row of a part."""

MOST_FIELDS = 250
"""PostgreSQL allows 1,600 columns, but a row must also fit a page: at worst 340 values."""


@dataclass(eq=False)
class Field:
    source: ColumnSource
    name: str
    read: Reader
    header: str = ""
    sql: str = ""
    """Empty for the site's own text, whose type is inferred."""
    note: str = ""
    is_label: bool = False
    """It is the text of each row's own link."""
    to: Shape | None = None
    """For a foreign key, the relation of the rows that `read` gives."""


def table_fields(shape: Shape, joins: Joins, columns: list[LinkColumn]) -> list[Field]:
    links = {column.key: column for column in columns if column.shape is shape}
    fields = [_parent_key(shape, parent, rows) for parent, rows in joins.parents[shape].items()]
    fields += _varying(shape, HEADING) + _varying(shape, CAPTION)
    headers = shape.headers()
    spelt = {naming.words(header) for header in headers.values()}
    for place, (key, header) in enumerate(headers.items(), 1):
        name = identifier(header, f"column_{place}")
        if header == "#" and name in spelt:  # It gives way to a header that reads "Number".
            name = f"row_{name}"
        shown = "" if is_unnamed(key) else header
        fields.append(Field(cell(key), name, _cell(key), shown, is_label=key == shape.own_link))
        if key in links:
            fields += _link_fields(links[key], name, joins)
    entities = {(part, 0): part.target for part in shape.parts if part.target.entity == (part, 0) and part.size == 1}
    fields += _facts(shape, entities, "", None)
    described: set[Target] = set()
    for column in sorted(links.values(), key=lambda column: column.key != shape.own_link):
        owned = {
            row: first for row, (first, *_) in column.cells.items() if first.owner == row and first not in described
        }
        described.update(owned.values())
        fields += _facts(shape, owned, "" if column.key == shape.own_link else column.key, column)
    return _within_limit(shape, _without_twins(fields))


def _cell(key: str) -> Reader:
    return lambda part, cells: cells.get(key) or [""] * part.size


def _each_row(values: Mapping[Row, Any], missing: str | None = None) -> Reader:
    return lambda part, _: [values.get((part, row), missing) for row in range(part.size)]


def _site_names(*shapes: Shape) -> set[str]:
    return {identifier(header, "") for shape in shapes for header in shape.headers().values()}


def _parent_key(shape: Shape, parent: Shape, rows: dict[Part, Row]) -> Field:
    name = naming.key_name("parent" if parent is shape else naming.noun(parent), _site_names(shape, parent))
    note = "The row whose linked page this row is from."
    return Field(
        ColumnSource("parent", to=parent.given),
        name,
        lambda part, _: [rows.get(part)] * part.size,
        "",
        "bigint",
        note,
        to=parent,
    )


def _varying(shape: Shape, source: ColumnSource) -> list[Field]:
    """A column for the tables' heading or caption, if it tells them apart and the page's own row does not."""
    label = source.role
    text = attrgetter(label)
    by_page = defaultdict(set)
    for part in shape.parts:
        names_page = part.stop.depth and text(part) == part.stop.page.heading
        repeats_heading = label == "caption" and part.caption == part.heading
        if part.kept and part.position is not None and not names_page and not repeats_heading:
            by_page[part.stop].add(text(part))
    across = {found for stop, texts in by_page.items() if stop.first is stop for found in texts if found}
    if len(across) > 1 or any(len(texts) > 1 for texts in by_page.values()) or _is_published(shape, source):
        note = f"The {label} of the table that this row is from."
        return [Field(source, label, lambda part, _: [text(part)] * part.size, note=note)]
    return []


def _is_published(shape: Shape, source: ColumnSource) -> bool:
    return shape.published is not None and any(column.source == source for column in shape.published.columns)


def _link_fields(column: LinkColumn, name: str, joins: Joins) -> list[Field]:
    shape, key = column.shape, column.key
    references = joins.references.get(column, {})
    fields = []
    for to, rows in references.items():
        by_header = len(references) == 1 and key != shape.own_link and naming.stem(column.header)
        key_name = naming.key_name(by_header or naming.noun(to), _site_names(shape, to))
        note = f"The row that {name} links to."
        fields.append(
            Field(ColumnSource("link", key, to=to.given), key_name, _each_row(rows), "", "bigint", note, to=to)
        )
    links = dict(shape.links(key))
    thing = name.rstrip("_")
    several = any(len(found) > 1 for found in column.cells.values())
    if (
        key == shape.own_link
        or (column in joins.unresolved and not several)
        or _is_published(shape, ColumnSource("url", key))
    ):
        url = "url" if key == shape.own_link and "url" not in _site_names(shape) else suffixed(thing, "url")
        firsts = {row: found[0] for row, found in links.items()}
        source = ColumnSource("url", "" if key == shape.own_link else key)
        fields.append(Field(source, url, _each_row(firsts), sql="text", note=f"Where {name} links to."))
    if (column in joins.unresolved and several) or _is_published(shape, ColumnSource("urls", key)):
        arrays = {row: _array(found) for row, found in links.items()}
        note = f"Every link in {name}."
        fields.append(
            Field(ColumnSource("urls", key), suffixed(thing, "urls"), _each_row(arrays), sql="text[]", note=note)
        )
    return fields


def _array(items: Sequence[str]) -> str:
    return "{" + ",".join('"' + item.replace("\\", "\\\\").replace('"', '\\"') + '"' for item in items) + "}"


def _facts(shape: Shape, described: dict[Row, Target], key: str, column: LinkColumn | None) -> list[Field]:
    """Columns for what the pages that describe these rows state outside their tables."""
    pages = {row: target.stop.page for row, target in described.items() if target.stop and not target.fragment}
    prefix = f"{naming.stem(column.header)} " if column and key else ""
    remembered = (
        [c.source for c in shape.published.columns if c.role == "fact" and not c.source.via]
        if shape.published and not key
        else []
    )
    fields = []
    titles = {row: page.heading for row, page in pages.items()}
    if any(titles.values()):
        note = "The title of the row's own page."
        fields.append(
            Field(
                ColumnSource("title", via=key), identifier(prefix + "title", "title"), _each_row(titles, ""), note=note
            )
        )
    for source in dict.fromkeys([*stated_facts(described.values()), *remembered]):
        role, name = source.role, source.key
        values = {
            row: page.facts.get(name, "") if role == "fact" else SEPARATOR.join(described[row].tags.get(name, ()))
            for row, page in pages.items()
        }
        if any(values.values()):
            note = "Stated on the row's own page." if role == "fact" else "Found by a tagger on the row's own page."
            given = identifier(prefix + name, role)
            fields.append(Field(ColumnSource(role, name, key), given, _each_row(values, ""), name, note=note))
    return fields


def _without_twins(fields: list[Field]) -> list[Field]:
    """Merges fields of one source: a relation's listed rows and its unlisted ones each bring their pages' facts."""
    merged: dict[ColumnSource, Field] = {}
    for field in fields:
        first = merged.setdefault(field.source, field)
        if first is not field:
            first.read = _either(first.read, field.read)
    return list(merged.values())


def _either(first: Reader, second: Reader) -> Reader:
    return lambda part, cells: [a or b for a, b in zip(first(part, cells), second(part, cells), strict=True)]


def _within_limit(shape: Shape, fields: list[Field]) -> list[Field]:
    """Folds odd columns, and the least used ones of a very wide table, into one JSON column."""
    published = {column.source for column in shape.published.columns} if shape.published else set()
    new = [field for field in fields if field.source not in published and field.to is None]
    room = max(0, MOST_FIELDS - len(published) - sum(field.to is not None for field in fields))
    odd = {cell(key) for key in shape.odd_keys()}
    if len(new) <= room and not odd:
        return fields
    use = Counter(cell(key) for part in shape.parts for key in part.form.keys)
    folded = {*sorted(new, key=lambda field: -use[field.source])[room:], *(f for f in new if f.source in odd)}
    labels: dict[str, Field] = {}
    for field in filter(folded.__contains__, fields):
        labels[
            field.header if field.header and field.header not in labels else f"{field.source.role}:{field.source.key}"
        ] = field

    def read(part: Part, cells: Cells) -> list[str]:
        return [_json(labels, row) for row in zip(*(field.read(part, cells) for field in labels.values()), strict=True)]

    note = f"The text of {len(folded)} more columns, by header: too rare or too many to be columns."
    return [*(field for field in fields if field not in folded), Field(MORE, "more", read, sql="jsonb", note=note)]


def _json(keys: Sequence[str] | Mapping[str, Any], values: Sequence[str | None]) -> str:
    return json.dumps({key: value for key, value in zip(keys, values, strict=True) if value}, ensure_ascii=False)


def junction_fields(junction: Junction) -> list[Field]:
    def side(which: int) -> Reader:
        return lambda part, _: [pair[which] for pair in junction.pairs[part]]

    left, right = junction.left, junction.right
    avoid = _site_names(left, right)
    ours = naming.noun(left)
    theirs = (junction.column and naming.stem(junction.column.header)) or naming.noun(right)
    theirs = f"other_{theirs}" if theirs == ours else theirs
    return [
        Field(LEFT, naming.key_name(ours, avoid), side(0), "", "bigint", "The row that links.", to=left),
        Field(RIGHT, naming.key_name(theirs, avoid), side(1), "", "bigint", "The row that it links to.", to=right),
        Field(PLACE, "place", lambda part, cells: [str(n) for n in side(2)(part, cells)], "", "bigint", "From 1."),
    ]


def other_fields(names: dict[Part, str], columns: list[LinkColumn]) -> list[Field]:
    """The columns of `_other_rows`. A table's parent is the row that its page stands for, else one that links there."""
    linkers: dict[Target, Row] = {}
    for column in columns:
        for links in (column.cells, column.pages):
            for row, found in links.items():
                for target in found:
                    linkers.setdefault(target, row)

    def parent(part: Part) -> Row | None:
        row = next(iter(rows_for(part.target)), None) or linkers.get(part.target)
        return row and original(row)

    def cells(part: Part, columns: Cells) -> list[str]:
        form = part.form
        labels = [h if h and form.headers.count(h) == 1 else k for h, k in zip(form.headers, form.keys, strict=True)]
        return [_json(labels, row) for row in zip(*columns.values(), strict=True)]

    def each_part(value: Callable[[Part], Any]) -> Reader:
        return lambda part, _: [value(part)] * part.size

    relation = each_part(lambda part: (row := parent(part)) and row[0].shape.name)
    return [
        Field(PARENT_RELATION, "parent_relation", relation, sql="text", note="The relation of the parent row."),
        Field(PARENT_ID, "parent_id", each_part(parent), sql="bigint", note="The _id of the parent row."),
        Field(
            ColumnSource("shape"),
            "shape",
            each_part(names.get),
            sql="text",
            note="The name by which a site file promotes it.",
        ),
        Field(HEADING, "heading", each_part(lambda part: part.caption or part.heading or None), sql="text"),
        Field(CELLS, "cells", cells, sql="jsonb", note="The row's text, by header."),
    ]
