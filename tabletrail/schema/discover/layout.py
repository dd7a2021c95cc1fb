"""From stored pages to drafts of relations: which rows, which joins, which columns. Types come later.

Each step returns a new value, and changes none that it is given.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from msgspec import structs

from tabletrail.config.settings import Settings
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source
from tabletrail.schema.discover import corrections
from tabletrail.schema.discover.chrome import without_chrome
from tabletrail.schema.discover.descriptions import Description, describe, site_names
from tabletrail.schema.discover.downloads import without_downloads
from tabletrail.schema.discover.drafts import Draft, Segment, SiteLayout
from tabletrail.schema.discover.fact_sheets import with_fact_sheets_joined
from tabletrail.schema.discover.facts import find_facts
from tabletrail.schema.discover.field_blocks import without_field_blocks
from tabletrail.schema.discover.fields import FieldMaker
from tabletrail.schema.discover.grouping import group
from tabletrail.schema.discover.joins import Junction, join, relisting_junctions
from tabletrail.schema.discover.links import link_columns
from tabletrail.schema.discover.nesting import enclosing_records
from tabletrail.schema.discover.other_rows import other_fields
from tabletrail.schema.discover.page_rows import PageRows, give_rows_to_pages
from tabletrail.schema.discover.parents import find_parents
from tabletrail.schema.discover.parts import survey
from tabletrail.schema.discover.rare import rare_shapes
from tabletrail.schema.discover.recognition import recognise
from tabletrail.schema.discover.relation_names import name_junction, name_rare_shape, name_relations
from tabletrail.schema.discover.repeats import without_repeats
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.subjects import with_subjects_as_values
from tabletrail.schema.discover.targets import Targets
from tabletrail.schema.plan.model import OTHER_ROWS, Plan, Relation


@dataclass(frozen=True)
class _Inputs:
    source: Source
    graph: SiteGraph
    descriptions: Mapping[SitePage, Description]
    settings: Settings
    published: Plan


def lay_out(source: Source, settings: Settings, published: Plan) -> SiteLayout:
    published = corrections.reopened(published, settings.relations)
    graph = SiteGraph(source, settings)
    names_of_site = site_names(graph)
    inputs = _Inputs(source, graph, describe(source, graph, names_of_site), settings, published)

    parts = survey(source, graph, names_of_site)
    parts = with_subjects_as_values(parts, source, published)
    shapes = group(parts, graph)
    known = corrections.as_discovered(published)
    shapes = recognise(shapes, known, published)
    shapes = without_chrome(shapes, graph)
    shapes = without_field_blocks(shapes, inputs.descriptions, source)
    shapes = without_downloads(shapes, source)
    shapes = with_fact_sheets_joined(shapes, graph, known, published)
    layout = _relate(inputs, shapes, known, {})
    if not corrections.are_given(settings):
        return layout

    # A site file refers to relations by the names that they have just been given.
    corrected = corrections.apply(shapes, layout, settings.relations, published)
    choices = {**settings.relations, **corrected.piece_choices}
    inputs = replace(inputs, settings=structs.replace(settings, relations=choices))
    layout = _relate(inputs, corrected.shapes, corrected.known, corrected.parents)
    corrections.check_parents(layout, corrected.parents)
    return replace(layout, corrected=corrected.originals, piece_choices=corrected.piece_choices)


def _relate(inputs: _Inputs, shapes: list[Shape], known: list[Relation], chosen: Mapping[str, str]) -> SiteLayout:
    """`chosen` has the parents that a site file names."""
    graph, settings = inputs.graph, inputs.settings
    targets = Targets(graph, shapes)
    shapes, repeats = without_repeats(shapes, targets, inputs.source)
    taken = {relation.given for relation in (*inputs.published.relations, *known)} | {each.given for each in shapes}
    shapes, rare = _set_aside(inputs, shapes, taken)
    taken |= set(rare.values())

    columns = link_columns(shapes, targets)
    facts = find_facts(inputs.descriptions, columns, settings.taggers)
    pages = give_rows_to_pages(shapes, columns, targets, repeats, facts, known)
    parents = find_parents(pages, enclosing_records(shapes, targets, repeats, chosen), chosen)
    joins = {column: join(column, pages) for column in columns}
    junctions = [junction for each in joins.values() for junction in each.junctions]
    junctions += relisting_junctions(repeats, columns, pages)
    names = name_relations(pages, parents, inputs.descriptions, taken, {rule.name for rule in settings.lists})

    maker = FieldMaker(pages, parents, joins, facts, names, settings.relations)
    published = {relation.given: relation for relation in inputs.published.relations}
    drafts = [*_relation_drafts(maker, published)]
    drafts += _junction_drafts(junctions, maker, inputs.published, taken | set(names.given.values()))
    other = Shape("other", {}, given=OTHER_ROWS, published=published.get(OTHER_ROWS))
    other = other.with_rows({part: rows for shape in rare for part, rows in shape.rows.items()})
    if (other := other.with_parts(repeats.restated.at_odds)).rows:
        rare_names = {part: name for shape, name in rare.items() for part in shape.rows}
        drafts.append(Draft(other, other_fields(rare_names, columns, pages)))
    segments = {segment.part: segment for draft in drafts for segment in _segments(draft.shape, pages)}
    return SiteLayout(inputs.source, graph, drafts, segments, repeats.restated.fuller, set(rare.values()), facts.notes)


def _set_aside(inputs: _Inputs, shapes: list[Shape], taken: set[str]) -> tuple[list[Shape], dict[Shape, str]]:
    """The shapes that become relations, and the rare ones with the name that promotes each."""
    names, taken = {}, set(taken)
    for shape in rare_shapes(shapes, inputs.graph):
        names[shape] = name_rare_shape(shape, inputs.descriptions, taken)
        taken.add(names[shape])
    promoted = {name for name, choice in inputs.settings.relations.items() if choice.keep}
    rare = {shape: name for shape, name in names.items() if name not in promoted}
    kept = (shape for shape in shapes if shape not in rare)
    return [replace(shape, given=names[shape]) if shape in names else shape for shape in kept], rare


def _relation_drafts(maker: FieldMaker, published: Mapping[str, Relation]) -> Iterator[Draft]:
    pages = maker.pages
    columns = defaultdict(list)
    for column in maker.joins:
        columns[column.shape].append(column)
    for shape in pages.shapes:
        given = maker.names.given[shape]
        whole = replace(shape.with_parts(pages.added_to(shape)), given=given, published=published.get(given))
        yield Draft(
            whole,
            maker.of_relation(shape, columns[shape]),
            own_link=pages.own_links[shape].key if shape in pages.own_links else "",
            multiple=[column.key for column in columns[shape] for _ in maker.joins[column].junctions],
            one_a_target=whole.is_one_a_target(pages.target_of),
        )


def _junction_drafts(junctions: list[Junction], maker: FieldMaker, published: Plan, taken: set[str]) -> Iterator[Draft]:
    names = maker.names
    by_mark = {relation.marks[0]: relation for relation in published.relations if relation.kind == "junction"}
    for junction in junctions:
        key = junction.column.key if junction.column else ""
        mark = f"{names.given[junction.left]} {key} {names.given[junction.right]}"
        old = by_mark.pop(mark, None)
        given = old.given if old else name_junction(junction, names, taken)
        taken = taken | {given}
        shape = Shape("junction", {}, frozenset([mark]), given, old).with_parts(junction.pairs)
        yield Draft(shape, maker.of_junction(junction))


def _segments(shape: Shape, pages: PageRows) -> Iterator[Segment]:
    start = 1
    for part, rows in shape.rows.items():
        target = pages.target_of(part)
        label = pages.label(target)
        scope = label if part.page.depth or target.fragment else ""
        is_page = part.size == 1 and pages.entities.get(target) == (part, 0)
        yield Segment(part, rows, shape.given, start, label, scope, is_page)
        start += len(rows)
