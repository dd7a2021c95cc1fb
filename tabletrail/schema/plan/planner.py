"""Plans a site: stored pages, the user's choices and the published plan in; a plan and the means to fill it out."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from tabletrail import __version__
from tabletrail.config.settings import RelationChoice, Settings
from tabletrail.extract.names import unique
from tabletrail.extract.values import ColumnType, Evidence
from tabletrail.graph.source import Source
from tabletrail.schema.discover.layout import Draft, Layout, lay_out
from tabletrail.schema.discover.redundant import IdleFinder
from tabletrail.schema.plan.batches import batches
from tabletrail.schema.plan.cell_parts import PartFinder
from tabletrail.schema.plan.choices import check_choices, key_sources, unknown_link_columns, without_unwanted
from tabletrail.schema.plan.columns import ColumnPlanner
from tabletrail.schema.plan.identity import KeyFinder
from tabletrail.schema.plan.model import Identity, Plan, Relation
from tabletrail.schema.plan.published_values import ValueReader, languages_of, reconcile
from tabletrail.schema.plan.sources import CELLS, LEFT, RIGHT, ColumnSource
from tabletrail.schema.sql.views import plan_views


@dataclass
class Existing:
    """What the database already holds."""

    plan: Plan = field(default_factory=lambda: Plan([]))
    names: set[str] = field(default_factory=set)
    """Of the user's own tables and views in the site's schema."""
    pinned: dict[tuple[str, str], str] = field(default_factory=dict)
    """The relation and column names whose type something of the user's depends on, and that thing."""
    values: ValueReader = lambda _: {}


@dataclass
class Planned:
    plan: Plan
    layout: Layout
    published: Plan
    """The published plan, with the sources of renamed columns brought up to date."""
    relations: dict[Draft, Relation] = field(default_factory=dict)
    types: dict[Draft, dict[ColumnSource, ColumnType]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def has_old_readings(self) -> bool:
        """Whether some page could not be read, so that an earlier reading of it is used."""
        return any(stop.unread for stop in self.layout.trail.pages)


def plan_site(source: Source, settings: Settings, existing: Existing) -> Planned:
    layout = lay_out(source, settings, existing.plan)
    published = reconcile(layout, existing.plan, existing.values)
    planned = Planned(Plan([], program=__version__), layout, published, notes=[*layout.notes])
    forms = {part.form for draft in layout.drafts for part in draft.shape.parts}
    planned.notes += unknown_link_columns(settings, {header for form in forms for header in form.headers})
    left_out = {given for given, choice in settings.relations.items() if choice.keep is False}
    known = {*layout.rare_names, *left_out}
    if settings.freeze and existing.plan.relations:
        known |= {draft.shape.given for draft in layout.drafts}
        _freeze(planned)
    _leave_out(layout, left_out)

    taken = {*existing.names, *(relation.name for relation in existing.plan.relations)}
    for shape in (draft.shape for draft in layout.drafts):
        name = shape.published.name if shape.published else unique(shape.given, taken)
        shape.name = settings.relations.get(shape.given, RelationChoice()).name or name
    evidence, finders = _read(layout, frozen=settings.freeze)
    for draft in layout.drafts:
        _plan_relation(planned, draft, evidence[draft], finders.get(draft), settings, existing)

    plan = planned.plan
    plan.relations = _with_vanished(list(planned.relations.values()), published, left_out)
    check_choices(settings, plan, known)
    plan.views = plan_views(plan, published, existing.names)
    return planned


def _freeze(planned: Planned) -> None:
    layout = planned.layout
    new = {draft.shape.given for draft in layout.drafts if draft.shape.published is None}
    planned.notes += [f"The schema is frozen, so the new relation {given} is not loaded." for given in sorted(new)]
    _leave_out(layout, new)
    for draft in layout.drafts:
        assert draft.shape.published is not None
        sources = {column.source for column in draft.shape.published.columns}
        for extra in (wanted for wanted in draft.fields if wanted.source not in sources):
            name = f"{draft.shape.published.name}.{extra.name}"
            planned.notes.append(f"The schema is frozen, so the new column {name} is not loaded.")
        draft.fields = [wanted for wanted in draft.fields if wanted.source in sources]


def _leave_out(layout: Layout, names: set[str]) -> None:
    """Removes relations, with the foreign keys and junctions that lead to them."""
    drafts = []
    for draft in layout.drafts:
        fields = [field for field in draft.fields if not (field.to and field.to.given in names)]
        if draft.shape.given not in names and (draft.shape.kind != "junction" or fields == draft.fields):
            draft.fields = fields
            drafts.append(draft)
    layout.drafts = drafts


def _read(layout: Layout, *, frozen: bool) -> tuple[dict[Draft, dict[ColumnSource, Evidence]], dict[Draft, KeyFinder]]:
    """One pass over every cell, for the evidence on types and keys. Idle fields are dropped, and parts added."""
    wanted = {
        draft: [field for field in draft.fields if not field.sql]
        for draft in layout.drafts
        if draft.shape.kind in ("table", "pages")
    }
    evidence: dict[Draft, dict[ColumnSource, Evidence]] = defaultdict(lambda: defaultdict(Evidence))
    finders = {draft: KeyFinder(draft) for draft in wanted}
    idlers = {draft: IdleFinder(draft) for draft in wanted}
    parts = {draft: PartFinder(wanted[draft], draft.shape.published, frozen=frozen) for draft in wanted}
    for batch in batches(layout, wanted):
        idlers[batch.draft].add(batch)
        finders[batch.draft].add(batch)
        for source, cells in batch.columns.items():
            evidence[batch.draft][source].add(cells)
            for part, pieces in parts[batch.draft].split(source, cells):
                evidence[batch.draft][part].add(pieces)
    for draft in wanted:
        idle = idlers[draft].idle()
        draft.fields = parts[draft].with_parts([kept for kept in draft.fields if kept.source not in idle])
        finders[draft].forget(idle)
    return evidence, finders


def _plan_relation(
    planned: Planned,
    draft: Draft,
    evidence: dict[ColumnSource, Evidence],
    finder: KeyFinder | None,
    settings: Settings,
    existing: Existing,
) -> None:
    shape, old = draft.shape, draft.shape.published
    choice = settings.relations.get(shape.given, RelationChoice())
    published = old.columns if old else []
    readers = {c.source: existing.pinned.get((old.name, c.name)) for c in published if old}
    pinned = {source: f"your {reader} depends on it" for source, reader in readers.items() if reader}
    if settings.freeze:
        pinned = dict.fromkeys(readers, "the schema is frozen")
    # Pages in several languages leave it to the cells themselves to show how they are written.
    languages = languages_of(draft)
    language = languages[0] if len(languages) == 1 else ""
    years = {year for part in shape.parts for year in part.stop.page.years}
    planner = ColumnPlanner(published, choice.columns, language, settings.locale, pinned, years)
    for wanted in draft.fields:
        planner.add(wanted, evidence.get(wanted.source))
    columns = planner.columns()
    planned.notes += [f"{shape.name}.{note}" for note in planner.blocked]

    identity = Identity(sources=[CELLS] if shape.kind == "other" else [])
    if finder:
        types = {column.source: column.sql for column in columns}
        identity = finder.identity(types, key_sources(choice.key, columns, shape.given))
    columns = without_unwanted(columns, choice, shape.given)
    relation = Relation(shape.name, shape.given, shape.kind, columns, identity, sorted(shape.marks), shape.own_link)
    relation.multiple, relation.rows, relation.unique = draft.multiple, draft.rows, _unique_keys(draft, relation)
    relation.languages = languages
    relation.note = f"From pages such as {shape.parts[0].stop.url}"
    planned.relations[draft], planned.types[draft] = relation, planner.types


def _unique_keys(draft: Draft, relation: Relation) -> list[list[ColumnSource]]:
    """The sources of each unique constraint. The store declares one only while the rows bear it out."""
    if relation.kind == "junction":
        return [[LEFT, RIGHT]]
    parents = [field.source for field in draft.fields if field.source.role == "parent"]
    one_each = draft.shape.one_a_target and (relation.identity.page or draft.shape.one_a_page)
    natural = relation.identity.natural and (relation.identity.page or not parents)
    keys = [[source] for source in parents if one_each]
    return [*keys, relation.identity.sources] if natural else keys


def _with_vanished(current: list[Relation], published: Plan, left_out: set[str]) -> list[Relation]:
    """Published relations keep their place, even those that the site no longer has."""
    by_given = {relation.given: relation for relation in current}
    relations = {
        old.given: by_given.get(old.given) or replace(old, vanished=True, rows=0)
        for old in published.relations
        if old.given not in left_out
    } | by_given
    renamed = {old.name: relations[old.given].name for old in published.relations if old.given in relations}
    for relation in relations.values():
        relation.columns = [
            replace(column, references=renamed[column.references]) if stale else column
            for column in relation.columns
            if not (stale := column.references and (column.vanished or relation.vanished))
            or column.references in renamed
        ]
        sources = {column.source for column in relation.columns}
        relation.unique = [key for key in relation.unique if sources.issuperset(key)]
    return list(relations.values())
