"""From stored pages to drafts of relations: which tables, which joins, which columns. Types come later."""

from dataclasses import dataclass, field

from tabletrail.config.settings import Settings
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source
from tabletrail.schema.discover import fields, naming, rare, shapes
from tabletrail.schema.discover.fields import Field
from tabletrail.schema.discover.joins import Joins, Junction, find_joins
from tabletrail.schema.discover.ownership import find_entities, find_owners, link_columns
from tabletrail.schema.discover.parts import Part, Shape, survey
from tabletrail.schema.discover.repeats import drop_repeats
from tabletrail.schema.discover.site_name import remove_banners
from tabletrail.schema.discover.tags import attach_tags
from tabletrail.schema.discover.targets import Targets
from tabletrail.schema.plan.model import OTHER_ROWS, Plan


@dataclass(eq=False)
class Draft:
    shape: Shape
    fields: list[Field]
    rows: int
    multiple: list[str] = field(default_factory=list)
    """Its link columns that have a junction."""


@dataclass
class Layout:
    source: Source
    trail: SiteGraph
    drafts: list[Draft]
    fuller: dict[Part, dict[tuple[int, int], str]]
    rare_names: set[str]
    notes: list[str]


def lay_out(source: Source, settings: Settings, published: Plan) -> Layout:
    trail = SiteGraph(source, settings)
    parts = survey(source, trail)
    remove_banners(trail.pages, parts)
    tables = shapes.group(parts)
    shapes.recognise(tables, published.relations)
    targets = Targets(trail, tables)
    tables, repeats = drop_repeats(tables, targets, source)

    taken = {relation.given for relation in published.relations}
    promoted = {name for name, choice in settings.relations.items() if choice.keep}
    tables, other, rare_names = rare.set_aside(tables, repeats.at_odds, trail, promoted, taken)

    columns = link_columns(tables, targets)
    notes = attach_tags(columns, settings.taggers)
    find_owners(columns, targets)
    made = find_entities(columns, {part.target for part, _ in repeats.listed_again})
    relations = [shape for shape in shapes.in_order(tables + made) if any(part.kept for part in shape.parts)]
    joins = find_joins(relations, columns, repeats.listed_again, targets)

    taken |= {*rare_names.values(), *(shape.given for shape in relations)}
    _name(relations, joins, published, taken)
    other.given = OTHER_ROWS
    other.published = next((relation for relation in published.relations if relation.kind == "other"), None)

    drafts = []
    for shape in relations:
        multiple = [j.column.key for j in joins.junctions if j.column and j.left is shape]
        drafts.append(Draft(shape, fields.table_fields(shape, joins, columns), _number(shape), multiple))
    drafts += [Draft(j.shape, fields.junction_fields(j), _number(j.shape)) for j in joins.junctions]
    if other.parts:
        drafts.append(Draft(other, fields.other_fields(rare_names, columns), _number(other)))
    return Layout(source, trail, drafts, repeats.fuller, set(rare_names.values()), notes)


def _name(relations: list[Shape], joins: Joins, published: Plan, taken: set[str]) -> None:
    """Gives each relation its published name, or a new one."""
    unclaimed = [relation for relation in published.relations if relation.kind in ("pages", "junction")]

    def give(shape: Shape, name: str) -> None:
        if shape.kind != "table":
            shape.published = next((r for r in unclaimed if r.kind == shape.kind and {*r.marks} == shape.marks), None)
            if shape.published:
                unclaimed.remove(shape.published)
        shape.given = shape.published.given if shape.published else shape.given or name
        taken.add(shape.given)

    # The start page's largest table has the first choice.
    for shape in sorted(relations, key=lambda shape: (shape.parts[0].stop.depth, -_size_at_start(shape))):
        give(shape, naming.name_relation(shape, next(iter(joins.parents[shape]), None), taken))
    for junction in joins.junctions:
        left, right, column = junction.left, junction.right, junction.column
        junction.shape.marks = {f"{left.given} {column.key if column else ''} {right.given}"}
        give(junction.shape, _junction_name(junction, taken))


def _size_at_start(shape: Shape) -> int:
    return sum(part.size for part in shape.parts if not part.stop.depth and not part.target.fragment)


def _junction_name(junction: Junction, taken: set[str]) -> str:
    ours, theirs = naming.noun(junction.left), junction.right.given
    header = naming.stem(junction.column.header) if junction.column else ""
    if header in ours or ours in header:
        header = ""
    return naming.first_free([header and f"{ours}_{header}", f"{ours}_{theirs}", f"{ours}_{header}_{theirs}"], taken)


def _number(shape: Shape) -> int:
    """Numbers a relation's rows in the order of the trail, and counts them."""
    count = 0
    for part in shape.parts:
        kept = part.kept
        part.numbers = range(count + 1, count + 1 + len(kept))
        if part.dropped:
            numbers = dict(zip(kept, part.numbers, strict=True))
            part.numbers = [numbers.get(row, 0) for row in range(part.size)]
        count += len(kept)
    return count
