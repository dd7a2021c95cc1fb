"""Compares a relation's cells with its published values, to follow a renamed column or a change of language."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from tabletrail.extract.values import Evidence, convert, decide, to_python
from tabletrail.schema.discover.drafts import Draft, Field, SiteLayout
from tabletrail.schema.plan.batches import batches
from tabletrail.schema.plan.columns import TYPES
from tabletrail.schema.plan.existing import SAMPLE_ROWS, ValueReader
from tabletrail.schema.plan.model import Column, Output, Plan, Relation
from tabletrail.schema.plan.sources import SITE_TEXT, ColumnSource

MOSTLY = 0.8

Renames = dict[ColumnSource, ColumnSource]

_BRACKETED = re.compile(r"[(\[].*?[)\]]")
_FROM_LINKS = ("url", "urls", "link")


def reconcile(layout: SiteLayout, published: Plan, read: ValueReader) -> Plan:
    """The published plan as this run should go on from it.

    Renamed columns have their new sources. Where the pages' language has changed, a column keeps its habits only if
    they still give its published values.
    """
    renames: dict[str, Renames] = {}
    relations = {relation.given: relation for relation in published.relations}
    for draft in layout.drafts:
        if (old := draft.shape.published) and old.kind in ("table", "pages"):
            comparison = _Comparison(layout, draft, old, read)
            renames[old.given] = comparison.renames()
            outdated = comparison.outdated_habits(renames[old.given])
            columns = [replace(column, habits=[]) if column.source in outdated else column for column in old.columns]
            relations[old.given] = replace(old, columns=columns)
    plan = replace(published, relations=list(relations.values()))
    return _with_renames(plan, renames) if any(renames.values()) else plan


def languages_of(draft: Draft) -> list[str]:
    return sorted({part.page.page.language for part in draft.shape.rows} - {""})


class _Comparison:
    """A sample of a draft's cells beside its published rows. Neither is read until a question needs it."""

    def __init__(self, layout: SiteLayout, draft: Draft, published: Relation, read: ValueReader) -> None:
        self._layout, self._draft, self._published, self._read = layout, draft, published, read
        self._fields = [field for field in draft.fields if not field.sql and field.source.role in SITE_TEXT]

    def renames(self) -> Renames:
        """Each vanished column that clearly goes on under another header: with the same values, or with the same
        header but for punctuation or a remark in brackets. One with two such heirs has none.
        """
        present, known = {field.source for field in self._draft.fields}, {c.source for c in self._published.columns}
        lost = [c for c in self._columns if c.source not in present]
        new = [field for field in self._fields if field.source not in known]
        pairs = [(old.source, field.source) for old in lost for field in new if self._continues(old, field)]
        counts = Counter(source for pair in pairs for source in pair)
        return {was: now for was, now in pairs if counts[was] == counts[now] == 1}

    def _continues(self, old: Column, field: Field) -> bool:
        if (old.role, old.source.via) != (field.source.role, field.source.via):
            return False
        if _same_header(old.header, field.header):
            return True
        is_telling = len(set(self._values[old.source]) - {None}) > 1
        return is_telling and self._agreement(old, field.source) >= MOSTLY

    def outdated_habits(self, renames: Renames) -> set[ColumnSource]:
        languages = languages_of(self._draft)
        if not languages or self._published.languages in (None, languages):
            return set()
        # Where only some pages have changed their language, only a few values would be misread.
        enough = MOSTLY if len(languages) == 1 else 1
        outdated = set()
        for old in (column for column in self._published.columns if any(column.habits)):
            source = _renamed(old.source, renames)
            if source not in self._cells or self._agreement(old, source) < enough:
                outdated.add(old.source)
        return outdated

    def _agreement(self, old: Column, source: ColumnSource) -> float:
        """The share of filled rows in which the cells, read as `old` was, give the value that it has."""
        published, values = self._values[old.source], self._read_as(old, source)
        pairs = [(published[was], values[now]) for was, now in self._rows]
        filled = [was == now for was, now in pairs if was is not None or now is not None]
        return sum(filled) / len(filled) if filled else 0

    @cached_property
    def _columns(self) -> list[Column]:
        return [column for column in self._published.columns if column.role in SITE_TEXT and not column.vanished]

    @cached_property
    def _values(self) -> dict[ColumnSource, Sequence[object]]:
        return self._read(self._published)

    @cached_property
    def _cells(self) -> dict[ColumnSource, list[str]]:
        fields = [field for field in self._draft.fields if not field.sql]
        batch = next(batches(self._layout, {self._draft: fields}))
        return {source: cells[:SAMPLE_ROWS] for source, cells in batch.columns.items()}

    @cached_property
    def _rows(self) -> list[tuple[int, int]]:
        """Published and new rows, paired through the column that pairs the most, or else by their order."""
        candidates = []
        for column in (column for column in self._columns if column.source in self._cells and column.sql == "text"):
            old, new = _places(self._values[column.source]), _places(self._cells[column.source])
            candidates.append([(place, new[value]) for value, place in old.items() if value in new])
        size = min(len(next(iter(columns.values()), ())) for columns in (self._values, self._cells))
        best = max(candidates, key=len, default=[])
        return best if 2 * len(best) >= size else [(row, row) for row in range(size)]

    def _read_as(self, old: Column, source: ColumnSource) -> list[object]:
        evidence, cells = Evidence(), self._cells[source]
        evidence.add(cells)
        kind = decide(evidence, header=old.header, wanted=TYPES[old.sql], habits=old.habits)
        return to_python(kind.sql, convert(kind, cells).values)


def _places(values: Sequence[object]) -> dict[object, int]:
    """The row of each value that occurs once."""
    counts = Counter(values)
    return {value: row for row, value in enumerate(values) if value and counts[value] == 1}


def _same_header(one: str, other: str) -> bool:
    """Price goes on as Price (USD), but Price (USD) not as Price (EUR)."""

    def words(header: str) -> list[str]:
        return re.findall(r"[\w%$€£#]+", header.casefold())

    bare = words(_BRACKETED.sub("", one)), words(_BRACKETED.sub("", other))
    return bool(bare[0]) and (words(one) in (words(other), bare[1]) or words(other) == bare[0])


def _with_renames(plan: Plan, renames: dict[str, Renames]) -> Plan:
    """The published plan as if it had always had the new headers. `renames` are by the relation's given name."""
    givens = {relation.name: relation.given for relation in plan.relations}
    views = []
    for view in plan.views:
        own, relation = renames.get(view.relation, {}), plan.given(view.relation)
        joined = {key: renames.get(givens.get(relation.column(key).references, ""), {}) for key in view.keys}
        outputs = [
            Output(each.name, _renamed(each.via, own), _renamed(each.column, joined[each.via]))
            if each.via
            else Output(each.name, None, _renamed(each.column, own))
            for each in view.outputs
        ]
        views.append(replace(view, keys=[_renamed(key, own) for key in view.keys], outputs=outputs))
    relations = [_relation_with(relation, renames.get(relation.given, {})) for relation in plan.relations]
    return replace(plan, relations=relations, views=views)


def _relation_with(relation: Relation, renames: Renames) -> Relation:
    def each(sources: list[ColumnSource]) -> list[ColumnSource]:
        return [_renamed(source, renames) for source in sources]

    keys, identity = _header_keys(renames), relation.identity
    return replace(
        relation,
        columns=[replace(column, source=_renamed(column.source, renames)) for column in relation.columns],
        identity=replace(identity, link=keys.get(identity.link, identity.link), sources=each(identity.sources)),
        unique=list(map(each, relation.unique)),
    )


def _renamed(source: ColumnSource, renames: Renames) -> ColumnSource:
    """A renamed header takes along what comes from its cells: their links, their pages' facts, and companions."""
    if source.of:
        return replace(source, of=_renamed(source.of, renames))
    keys, source = _header_keys(renames), renames.get(source, source)
    key = keys.get(source.key, source.key) if source.role in _FROM_LINKS else source.key
    return replace(source, key=key, via=keys.get(source.via, source.via))


def _header_keys(renames: Renames) -> dict[str, str]:
    return {was.key: now.key for was, now in renames.items() if was.role == "cell"}
