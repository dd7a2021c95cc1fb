"""Applies what a site file says of the relations' structure: split, merge, unpivot and parent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from msgspec import structs

from tabletrail.config.settings import RelationChoice, Settings
from tabletrail.errors import UsageError
from tabletrail.extract.names import column_key, identifier, unique
from tabletrail.schema.discover.drafts import Draft, SiteLayout
from tabletrail.schema.discover.parts import Part, read_parts, unpivot_parts
from tabletrail.schema.discover.shapes import Shape, in_order
from tabletrail.schema.discover.unpivot import Unpivot
from tabletrail.schema.plan.choices import require
from tabletrail.schema.plan.model import Column, Identity, Plan, Relation
from tabletrail.schema.plan.sources import CAPTION, HEADING, LABELS, ColumnSource, cell

SPLIT = "split from"
"""Begins the mark of a relation that a split made."""
MOST_PIECES = 50
MEASURE = "measure"
NO_CHOICE = RelationChoice()


@dataclass(frozen=True)
class Corrected:
    shapes: list[Shape]
    known: list[Relation]
    """The relations of pages, so that they keep the names that the site file calls them by."""
    parents: dict[str, str]
    originals: list[Relation]
    """The relations that were changed, as they were discovered."""
    piece_choices: dict[str, RelationChoice]


def are_given(settings: Settings) -> bool:
    return any(choice.split or reshaping(choice) for choice in settings.relations.values())


def reshaping(choice: RelationChoice) -> str:
    """What a site file changes of a relation that stays one relation."""
    wishes = {"merge": ", ".join(choice.merge), "unpivot": ", ".join(choice.unpivot), "parent": choice.parent}
    return "; ".join(f"{verb} {names}" for verb, names in wishes.items() if names)


def is_split_off(marks: Iterable[str]) -> bool:
    return any(mark.startswith(SPLIT) for mark in marks)


def reopened(published: Plan, choices: Mapping[str, RelationChoice]) -> Plan:
    """Where a relation's reshaping has changed, its parents and label columns are chosen afresh."""

    def reopen(relation: Relation) -> Relation:
        if is_split_off(relation.marks) or relation.reshaping == reshaping(choices.get(relation.given, NO_CHOICE)):
            return relation
        columns = [column for column in relation.columns if column.role not in ("parent", *LABELS)]
        return structs.replace(relation, columns=columns)

    return structs.replace(published, relations=list(map(reopen, published.relations)))


def as_discovered(published: Plan) -> list[Relation]:
    """The published relations, with those that were corrected as they were before. Shapes are recognised by these."""
    changed = {relation.given for relation in published.corrected}
    relations = (each for each in published.relations if not is_split_off(each.marks))
    return [*published.corrected, *(relation for relation in relations if relation.given not in changed)]


def apply(shapes: list[Shape], layout: SiteLayout, choices: Mapping[str, RelationChoice], published: Plan) -> Corrected:
    """Merges come first, then unpivots, then splits."""
    drafts = {draft.shape.given: draft for draft in layout.drafts if draft.shape.kind == "table"}
    named, unnamed = _by_name(shapes, layout, drafts)
    wishes = {given: choice for given, choice in choices.items() if choice.merge or choice.unpivot or choice.split}
    _check_names(wishes, named)
    originals = [_summary(named[name]) for given, choice in wishes.items() for name in (given, *choice.merge)]
    taken = {*(draft.shape.given for draft in layout.drafts), *(relation.given for relation in published.relations)}
    piece_choices = {}
    for given, choice in wishes.items():
        shape, within = named.pop(given), [drafts[name] for name in (given, *choice.merge)]
        for guest in map(named.pop, choice.merge):
            shape = replace(shape.with_rows({**shape.rows, **guest.rows}), marks=shape.marks | guest.marks)
        if choice.unpivot:
            columns = [_source(name, within, choice, f"relations.{given}.unpivot") for name in choice.unpivot]
            shape = _unpivoted(shape, columns, layout)
        if not choice.split:
            named[given] = shape
            continue
        source = _source(choice.split, within, choice, f"relations.{given}.split")
        for piece in _split(shape, source, layout, published, taken | named.keys()):
            named[piece.given] = piece
            piece_choices[piece.given] = _inherited(piece, choices.get(piece.given, NO_CHOICE), given, choice, within)
    known = [_summary(draft.shape) for draft in layout.drafts if draft.shape.kind == "pages"]
    known = [next((each for each in published.relations if each.given == new.given), new) for new in known]
    parents = {given: choice.parent for given, choice in {**choices, **piece_choices}.items() if not choice.split}
    parents = {given: parent for given, parent in parents.items() if parent}
    return Corrected(in_order([*named.values(), *unnamed]), known, parents, originals, piece_choices)


def _by_name(shapes: list[Shape], layout: SiteLayout, drafts: dict[str, Draft]) -> tuple[dict[str, Shape], list[Shape]]:
    """The shapes that became relations, by name, and the others."""
    named: dict[str, Shape] = {}
    unnamed = []
    for shape in shapes:
        relations = (layout.segments[part].relation for part in shape.rows if part in layout.segments)
        given = next((name for name in relations if name in drafts), "")
        if given in named:
            named[given] = named[given].with_rows({**named[given].rows, **shape.rows})
        elif given:
            named[given] = replace(shape, given=given, published=drafts[given].shape.published)
        else:
            unnamed.append(shape)
    return named, unnamed


def _check_names(wishes: Mapping[str, RelationChoice], named: Mapping[str, Shape]) -> None:
    in_use = set(wishes)
    for given, choice in wishes.items():
        if given not in named and any(each.split and given.startswith(f"{name}_") for name, each in wishes.items()):
            raise UsageError(f"site file, relations.{given}: a piece of a split cannot be merged, unpivoted or split.")
        require(given, named, f"relations.{given}", "table or list")
        for guest in choice.merge:
            require(guest, named, f"relations.{given}.merge", "table or list")
            if guest in in_use:
                raise UsageError(
                    f"site file, relations.{given}.merge: {guest} cannot be merged here, since it has a merge, split "
                    "or unpivot of its own, or is merged already. Name each relation in one merge only."
                )
            in_use.add(guest)


def _inherited(
    piece: Shape, own: RelationChoice, given: str, whole: RelationChoice, drafts: list[Draft]
) -> RelationChoice:
    """What a site file says of a relation holds for each of its pieces, as far as the piece has the column."""
    cells = (field for draft in drafts for field in draft.fields if field.source.role == "cell")
    absent = {field.name for field in cells if field.source.key not in piece.headers}
    return RelationChoice(
        name=own.name or (whole.name and identifier(whole.name + piece.given.removeprefix(given), "")),
        keep=whole.keep if own.keep is None else own.keep,
        key=own.key or whole.key,
        columns={name: wish for name, wish in whole.columns.items() if name not in absent} | own.columns,
        merge=whole.merge,
        unpivot=whole.unpivot,
        parent=own.parent or whole.parent,
        promote=own.promote or [name for name in whole.promote if column_key(name) not in absent],
    )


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


def _source(name: str, drafts: list[Draft], choice: RelationChoice, where: str) -> ColumnSource:
    """The column of the site's own records that a site file means, by its name or its header."""
    # The relation has these only once the merge or the unpivot is done.
    sources = {"heading": HEADING, "caption": CAPTION} if choice.merge else {}
    sources |= {MEASURE: cell(f"<{MEASURE}>")} if choice.unpivot else {}
    for draft in drafts:
        fields = [field for field in draft.fields if field.source.role in ("cell", *LABELS)]
        published = draft.shape.published.columns if draft.shape.published else []
        sources |= {column_key(field.header): field.source for field in fields if field.header}
        sources |= {field.name: field.source for field in fields}
        sources |= {column.given: column.source for column in published if column.source in sources.values()}
    sources |= {wish.name: sources[old] for old, wish in choice.columns.items() if wish.name and old in sources}
    if column_key(name) in {field.name for draft in drafts for field in draft.fields} - sources.keys():
        raise UsageError(
            f"site file, {where}: {name} is not a column of the table or list itself. "
            f"Choose among: {', '.join(sorted(sources))}."
        )
    require(column_key(name), sources, where, "column")
    return sources[column_key(name)]


def _unpivoted(shape: Shape, sources: list[ColumnSource], layout: SiteLayout) -> Shape:
    if any(source.role != "cell" for source in sources):
        raise UsageError(f"site file, relations.{shape.given}.unpivot: a heading or caption cannot be unpivoted.")
    unpivots = {}
    for part in shape.rows:
        columns = [column for column, key in enumerate(part.form.keys) if cell(key) in sources]
        if columns:
            labels: dict[str, int] = {}
            for column in columns:
                labels[unique(part.form.headers[column], labels)] = column
            unpivots[part] = Unpivot(MEASURE, {label: {"": column} for label, column in labels.items()})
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
    for value, held_rows in pieces.items():
        mark = f"{SPLIT} {shape.given} {value}"
        old = earlier.get(mark)
        given = old.given if old else unique(identifier(f"{shape.given} {value or 'blank'}", ""), taken)
        taken = taken | {given}
        yield Shape("table", {}, frozenset([mark]), given, old).with_rows(held_rows)


def _values(shape: Shape, source: ColumnSource, layout: SiteLayout) -> Iterator[tuple[Part, list[str]]]:
    for part, records in read_parts(layout.source, shape.rows):
        if source.key in part.form.keys:
            column = part.form.keys.index(source.key)
            yield part, [row[column] for row in records.rows]
        else:
            yield part, [getattr(part, source.role) if source.role in LABELS else ""] * part.size
