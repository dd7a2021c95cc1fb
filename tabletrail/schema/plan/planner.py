"""Plans a site: stored pages, the user's choices and the published plan in; a plan and the means to fill it out."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from tabletrail import __version__
from tabletrail.config.settings import RelationChoice, Settings
from tabletrail.extract.names import unique
from tabletrail.extract.values import ColumnType, Evidence
from tabletrail.extract.values.separators import proven_sign
from tabletrail.graph.source import Source
from tabletrail.schema.discover.corrections import is_split_off, reshaping
from tabletrail.schema.discover.drafts import Draft, SiteLayout
from tabletrail.schema.discover.layout import lay_out
from tabletrail.schema.discover.redundant import RedundancyFinder
from tabletrail.schema.plan.batches import batches
from tabletrail.schema.plan.cell_parts import PartFinder
from tabletrail.schema.plan.choices import check_choices, key_sources, unknown_link_columns, without_unwanted
from tabletrail.schema.plan.columns import ColumnPlanner
from tabletrail.schema.plan.existing import Existing
from tabletrail.schema.plan.identity import KeyFinder
from tabletrail.schema.plan.model import Identity, Plan, Relation
from tabletrail.schema.plan.published_values import languages_of, reconcile
from tabletrail.schema.plan.sources import CELLS, LEFT, RIGHT, ColumnSource
from tabletrail.schema.sql.views import plan_views


@dataclass
class Planned:
    plan: Plan
    layout: SiteLayout
    published: Plan
    """The published plan, with the sources of renamed columns brought up to date."""
    names: dict[str, tuple[str, str]]
    """By given name: the name that each relation has had, and the one that it is to have."""
    relations: dict[Draft, Relation] = field(default_factory=dict)
    types: dict[Draft, dict[ColumnSource, ColumnType]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    decimal_sign: str = ""
    """The one that the site's values prove, if they do."""

    @property
    def has_old_readings(self) -> bool:
        """Whether some page could not be read, so that an earlier reading of it is used."""
        return any(page.unread for page in self.layout.graph.pages)


def plan_site(source: Source, settings: Settings, existing: Existing) -> Planned:
    layout = lay_out(source, settings, existing.plan)
    settings = replace(settings, relations={**settings.relations, **layout.piece_choices})
    # A column that a site file's reshaping replaces has not been renamed by the site.
    steady = [draft for draft in _continuing(layout.drafts, existing.plan) if not _is_reshaped(draft, settings)]
    published = reconcile(dataclasses.replace(layout, drafts=steady), existing.plan, existing.values)
    drafts = _continuing(layout.drafts, published)
    headers = {header for draft in drafts for form in draft.shape.forms for header in form.headers}
    notes = [*layout.notes, *unknown_link_columns(settings, headers)]
    left_out = {given for given, choice in settings.relations.items() if choice.keep is False}
    # A relation that was split, or merged into another, is not kept as one that the site no longer has.
    left_out |= _replaced(layout, published)
    known = {*layout.rare_names, *left_out}
    if settings.freeze and published.relations:
        known |= {draft.shape.given for draft in drafts}
        drafts, held_back = _frozen(drafts)
        notes += held_back
    surveys = _read(layout, _without(drafts, left_out), frozen=settings.freeze)

    names = _names(surveys, settings, existing)
    layout = dataclasses.replace(layout, drafts=list(surveys))
    plan = Plan([], program=__version__, corrected=list(layout.corrected))
    planned = Planned(plan, layout, published, names, notes=notes)
    planned.decimal_sign = proven_sign(
        (source.key, each.forms) for evidence, _ in surveys.values() for source, each in evidence.items()
    )
    for draft, (evidence, finder) in surveys.items():
        _plan_relation(planned, draft, evidence, finder, settings, existing)
    plan.relations = _with_vanished(list(planned.relations.values()), published, left_out)
    check_choices(settings, plan, known)
    plan.views = plan_views(plan, published, existing.names)
    return planned


def _continuing(drafts: list[Draft], published: Plan) -> list[Draft]:
    relations = {relation.given: relation for relation in published.relations}
    shapes = (dataclasses.replace(draft.shape, published=relations.get(draft.shape.given)) for draft in drafts)
    return [dataclasses.replace(draft, shape=shape) for draft, shape in zip(drafts, shapes, strict=True)]


def _is_reshaped(draft: Draft, settings: Settings) -> bool:
    old = draft.shape.published
    return old is not None and old.reshaping != reshaping(settings.relations.get(old.given, RelationChoice()))


def _replaced(layout: SiteLayout, published: Plan) -> set[str]:
    pieces = (relation.given for relation in published.relations if is_split_off(relation.marks))
    return {*(relation.given for relation in layout.corrected), *pieces} - {d.shape.given for d in layout.drafts}


def _frozen(drafts: list[Draft]) -> tuple[list[Draft], list[str]]:
    """The drafts without what is new, and a note on each such thing."""
    new = {draft.shape.given for draft in drafts if draft.shape.published is None}
    notes = [f"The schema is frozen, so the new relation {given} is not loaded." for given in sorted(new)]
    kept = []
    for draft in _without(drafts, new):
        assert draft.shape.published is not None
        sources, name = draft.shape.published_sources, draft.shape.published.name
        extras = (wanted.name for wanted in draft.fields if wanted.source not in sources)
        notes += [f"The schema is frozen, so the new column {name}.{extra} is not loaded." for extra in extras]
        kept.append(dataclasses.replace(draft, fields=[each for each in draft.fields if each.source in sources]))
    return kept, notes


def _without(drafts: list[Draft], names: set[str]) -> list[Draft]:
    """Without some relations, and the foreign keys and junctions that lead to them."""
    kept = []
    for draft in drafts:
        fields = [field for field in draft.fields if field.to not in names]
        if draft.shape.given not in names and (draft.shape.kind != "junction" or fields == draft.fields):
            kept.append(dataclasses.replace(draft, fields=fields))
    return kept


def _names(drafts: Iterable[Draft], settings: Settings, existing: Existing) -> dict[str, tuple[str, str]]:
    taken = {*existing.names, *(relation.name for relation in existing.plan.relations)}
    names = {}
    for shape in (draft.shape for draft in drafts):
        before = shape.published.name if shape.published else shape.given
        chosen = settings.relations.get(shape.given, RelationChoice()).name
        names[shape.given] = before, chosen or (before if shape.published else unique(before, taken))
    return names


def _read(
    layout: SiteLayout, drafts: list[Draft], *, frozen: bool
) -> dict[Draft, tuple[dict[ColumnSource, Evidence], KeyFinder | None]]:
    """One pass over every cell, for the evidence on types and keys. Redundant fields are dropped, and parts added."""
    wanted = {
        draft: [field for field in draft.fields if not field.sql]
        for draft in drafts
        if draft.shape.kind in ("table", "pages")
    }
    evidence: dict[Draft, dict[ColumnSource, Evidence]] = defaultdict(lambda: defaultdict(Evidence))
    finders = {draft: KeyFinder(draft) for draft in wanted}
    redundancies = {draft: RedundancyFinder(draft) for draft in wanted}
    parts = {draft: PartFinder(wanted[draft], draft.shape.published, frozen=frozen) for draft in wanted}
    for batch in batches(layout, wanted):
        redundancies[batch.draft].add(batch.columns)
        finders[batch.draft].add(batch)
        for source, cells in batch.columns.items():
            evidence[batch.draft][source].add(cells)
            for part, pieces in parts[batch.draft].split(source, cells):
                evidence[batch.draft][part].add(pieces)
    found = {}
    for draft in drafts:
        fields = draft.fields
        if draft in wanted:
            finders[draft].forget(redundancies[draft].redundant())
            fields = parts[draft].with_parts(redundancies[draft].needed(fields))
        found[dataclasses.replace(draft, fields=fields)] = evidence[draft], finders.get(draft)
    return found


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
    _, name = planned.names[shape.given]
    published = old.columns if old else []
    readers = {c.source: existing.pinned.get((old.name, c.name)) for c in published if old}
    pinned = {source: f"your {reader} depends on it" for source, reader in readers.items() if reader}
    if settings.freeze:
        pinned = dict.fromkeys(readers, "the schema is frozen")
    # Pages in several languages leave it to the cells themselves to show how they are written.
    languages = languages_of(draft)
    language = languages[0] if len(languages) == 1 else ""
    years = {year for part in shape.rows for year in part.page.page.years}
    planner = ColumnPlanner(
        published, choice.columns, language, settings.locale, pinned, planned.names, years, planned.decimal_sign
    )
    for wanted in draft.fields:
        planner.add(wanted, evidence.get(wanted.source))
    columns = planner.columns()
    if old and _is_reshaped(draft, settings):
        columns = [column for column in columns if not column.vanished or old.column(column.source).vanished]
    planned.notes += [f"{name}.{note}" for note in planner.blocked]

    identity = Identity(sources=[CELLS] if shape.kind == "other" else [])
    if finder:
        types = {column.source: column.sql for column in columns}
        identity = finder.identity(types, key_sources(choice.key, columns, shape.given))
    columns = without_unwanted(columns, choice, shape.given)
    relation = Relation(name, shape.given, shape.kind, columns, identity, sorted(shape.marks), draft.own_link)
    relation.multiple, relation.rows, relation.unique = [*draft.multiple], shape.size, _unique_keys(draft, relation)
    relation.languages, relation.reshaping = languages, reshaping(choice)
    relation.note = f"From pages such as {shape.first.page.url}"
    planned.relations[draft], planned.types[draft] = relation, planner.types


def _unique_keys(draft: Draft, relation: Relation) -> list[list[ColumnSource]]:
    """The sources of each unique constraint. The store declares one only while the rows bear it out."""
    if relation.kind == "junction":
        return [[LEFT, RIGHT]]
    parents = [field.source for field in draft.fields if field.source.role == "parent"]
    one_each = draft.one_a_target and (relation.identity.page or draft.shape.one_a_page)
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
