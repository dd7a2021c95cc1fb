"""Applies what a site file says of the relations' structure: split, merge, unpivot and parent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from msgspec import structs

from tabletrail.config.settings import RelationChoice, Settings
from tabletrail.errors import UsageError
from tabletrail.extract.names import column_key, identifier, unique
from tabletrail.schema.discover.drafts import Draft, SiteLayout
from tabletrail.schema.discover.parts import Part, read_pages, unpivot_parts
from tabletrail.schema.discover.shapes import Shape, in_order
from tabletrail.schema.discover.unpivot import Unpivot
from tabletrail.schema.plan.choices import require
from tabletrail.schema.plan.model import Column, Identity, Plan, Relation
from tabletrail.schema.plan.sources import ColumnSource, cell

SPLIT = "split from"
"""Begins the mark of a relation that a split made."""
MOST_PIECES = 50


@dataclass(frozen=True)
class Corrected:
    shapes: list[Shape]
    known: list[Relation]
    """The relations of pages, so that they keep the names that the site file calls them by."""
    parents: dict[str, str]
    originals: list[Relation]
    """The relations that were changed, as they were discovered."""


def are_given(settings: Settings) -> bool:
    return any(each.split or each.merge or each.unpivot or each.parent for each in settings.relations.values())


def is_split_off(relation: Relation) -> bool:
    return any(mark.startswith(SPLIT) for mark in relation.marks)


def as_discovered(published: Plan) -> list[Relation]:
    """The published relations, with those that were corrected as they were before. Shapes are recognised by these."""
    changed = {relation.given for relation in published.corrected}
    relations = (each for each in published.relations if not is_split_off(each))
    return [*published.corrected, *(relation for relation in relations if relation.given not in changed)]


def apply(shapes: list[Shape], layout: SiteLayout, choices: Mapping[str, RelationChoice], published: Plan) -> Corrected:
    """Merges come first, then unpivots, then splits."""
    drafts = {draft.shape.given: draft for draft in layout.drafts if draft.shape.kind == "table"}
    named: dict[str, Shape] = {}
    rest = []
    for shape in shapes:
        given = next(
            (s.relation for part in shape.rows if (s := layout.segments.get(part)) and s.relation in drafts), ""
        )
        if given in named:
            named[given] = named[given].with_rows({**named[given].rows, **shape.rows})
        elif given:
            named[given] = replace(shape, given=given, published=drafts[given].shape.published)
        else:
            rest.append(shape)

    wishes = {given: choice for given, choice in choices.items() if choice.merge or choice.unpivot or choice.split}
    originals = []
    for given, choice in wishes.items():
        require(given, named, f"relations.{given}", "relation of records")
        originals.append(_summary(named[given]))
        for other in choice.merge:
            require(other, named.keys() - wishes.keys(), f"relations.{given}.merge", "other relation")
            originals.append(_summary(guest := named.pop(other)))
            merged = named[given].with_rows({**named[given].rows, **guest.rows})
            named[given] = replace(merged, marks=merged.marks | guest.marks)
        within = [drafts[name] for name in (given, *choice.merge)]
        if choice.unpivot:
            keys = [_source(name, within, f"relations.{given}.unpivot").key for name in choice.unpivot]
            named[given] = _unpivoted(named[given], keys, layout)
        if choice.split:
            source = _source(choice.split, within, f"relations.{given}.split")
            taken = {draft.shape.given for draft in layout.drafts}
            named |= {piece.given: piece for piece in _split(named.pop(given), source, layout, published, taken)}
    known = [_summary(draft.shape) for draft in layout.drafts if draft.shape.kind == "pages"]
    known = [next((each for each in published.relations if each.given == new.given), new) for new in known]
    parents = {given: choice.parent for given, choice in choices.items() if choice.parent}
    return Corrected(in_order([*named.values(), *rest]), known, parents, originals)


def check_parents(layout: SiteLayout, parents: Mapping[str, str]) -> None:
    drafts = {draft.shape.given: draft for draft in layout.drafts}
    for given, parent in parents.items():
        where = f"relations.{given}.parent"
        require(given, drafts, f"relations.{given}", "relation")
        require(parent, drafts, where, "relation")
        if not any(field.source == ColumnSource("parent", to=parent) for field in drafts[given].fields):
            problem = f"no row of {parent} leads to the pages of {given}, or stands alone above its tables"
            raise UsageError(f"site file, {where}: {problem}.")


def _summary(shape: Shape) -> Relation:
    columns = [Column(key, cell(key), "text") for key in shape.headers]
    return Relation(shape.given, shape.given, shape.kind, columns, Identity(), sorted(shape.marks), rows=shape.size)


def _source(name: str, drafts: list[Draft], where: str) -> ColumnSource:
    """The column of the site's own records that a site file means, by its name or its header."""
    sources: dict[str, ColumnSource] = {}
    for draft in drafts:
        fields = [field for field in draft.fields if field.source.role in ("cell", "heading", "caption")]
        published = draft.shape.published.columns if draft.shape.published else []
        sources |= {column_key(field.header): field.source for field in fields if field.header}
        sources |= {field.name: field.source for field in fields}
        sources |= {column.given: column.source for column in published if column.source in sources.values()}
    require(column_key(name), sources, where, "column")
    return sources[column_key(name)]


def _unpivoted(shape: Shape, keys: list[str], layout: SiteLayout) -> Shape:
    unpivots = {}
    for part in shape.rows:
        columns = [column for column, key in enumerate(part.form.keys) if key in keys]
        if columns:
            labels: dict[str, int] = {}
            for column in columns:
                labels[unique(part.form.headers[column], labels)] = column
            unpivots[part] = Unpivot("measure", {label: {"": column} for label, column in labels.items()})
    changed = unpivot_parts(layout.source, unpivots)
    return shape.with_rows({}).with_parts(changed.get(part, part) for part in shape.rows)


def _split(shape: Shape, source: ColumnSource, layout: SiteLayout, published: Plan, taken: set[str]) -> Iterator[Shape]:
    pieces: dict[str, dict[Part, list[int]]] = defaultdict(dict)
    for part, values in _values(shape, source, layout):
        rows = defaultdict(list)
        for row in shape.rows[part]:
            rows[values[row]].append(row)
        for value, held in rows.items():
            pieces[value][structs.replace(part)] = held
    if len(pieces) > MOST_PIECES:
        where = f"site file, relations.{shape.given}.split"
        raise UsageError(f"{where}: the column has {len(pieces):,} values, and a split makes at most {MOST_PIECES}.")
    earlier = {mark: each for each in published.relations for mark in each.marks if mark.startswith(SPLIT)}
    taken = taken | {relation.given for relation in published.relations}
    for value, held_rows in pieces.items():
        mark = f"{SPLIT} {shape.given} {value}"
        old = earlier.get(mark)
        given = old.given if old else unique(identifier(f"{shape.given} {value or 'blank'}", ""), taken)
        taken.add(given)
        yield Shape("table", {}, frozenset([mark]), given, old).with_rows(held_rows)


def _values(shape: Shape, source: ColumnSource, layout: SiteLayout) -> Iterator[tuple[Part, list[str]]]:
    by_page = defaultdict(list)
    for part in shape.rows:
        by_page[part.page].append(part)
    for page, stored in read_pages(layout.source, by_page):
        for part in by_page[page]:
            if source.key in part.form.keys:
                column = part.form.keys.index(source.key)
                yield part, [row[column] for row in part.records(stored).rows]
            else:
                yield part, [{"heading": part.heading, "caption": part.caption}.get(source.role, "")] * part.size
