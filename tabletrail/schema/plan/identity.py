"""Finds natural keys, chooses what identifies a row, and computes each row's key."""

import re
from collections.abc import Hashable, Sequence
from hashlib import blake2b
from itertools import pairwise

from tabletrail.graph.requests import is_form_key
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.drafts import Draft, Segment
from tabletrail.schema.discover.parts import Row
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.plan.batches import Batch
from tabletrail.schema.plan.model import Identity
from tabletrail.schema.plan.sources import CAPTION, HEADING, LEFT, OUTER_HEADING, RIGHT, ColumnSource, cell

NEARLY_FULL = 0.9
LONGEST_KEY = 200
LEADING_COLUMNS = 3
ID_LIKE = re.compile(r"(?:^|_)(?:id|code|key|ref|reference|sku|isbn|issn|doi|uuid|slug|symbol|ticker)$")
PICTURE = re.compile(r"(?:^|_)(?:image|photo|picture|thumbnail)(?:_\d+)?$")
CONTEXT = (OUTER_HEADING, HEADING, CAPTION, cell("<group>"))
MEASURE = cell("<measure>")


class KeyFinder:
    """Watches a relation's rows go by, and rules out candidate keys."""

    def __init__(self, draft: Draft) -> None:
        shape = self._shape = draft.shape
        self._draft = draft
        self._names = {field.source: field.name for field in draft.fields if not field.sql}
        self._by_page = shape.published.identity.page if shape.published else draft.one_a_target
        cells = [source for source in self._names if source.role == "cell" and source not in CONTEXT]
        self._cells = cells
        context = tuple(source for source in CONTEXT if source in self._names)
        leading = cells[:LEADING_COLUMNS]
        singles: list[tuple[ColumnSource, ...]] = [(source,) for source in [*filter(self._is_id, cells[:10]), *leading]]
        if self._by_page:
            candidates = [key for key in singles if self._is_id(key[0])]
        else:
            pairs = [*pairwise(leading)]
            candidates = [*singles, *(context + key for key in singles), *pairs, *(context + key for key in pairs)]
        self._coordinates = [] if self._by_page else _coordinates(cells, context) or _measures(shape, cells, context)
        candidates = [*self._coordinates, *candidates]
        self._candidates = set(candidates)
        if shape.published and set(shape.published.identity.sources) <= self._names.keys():
            candidates.insert(0, tuple(shape.published.identity.sources))
        self._seen: dict[tuple[ColumnSource, ...], set[Hashable]] = {key: set() for key in candidates if key}
        self._within: Hashable = None
        self._counters: set[ColumnSource] | None = None

    def add(self, batch: Batch) -> None:
        if self._counters is None:
            _, start, stop = batch.spans[0]
            self._counters = {s for s in self._cells[:LEADING_COLUMNS] if _counts_up(batch.columns[s][start:stop])}
        for key in list(self._seen):
            columns = [batch.columns[source] for source in key]
            usable = all(columns[-1]) and all(max(map(len, column)) <= LONGEST_KEY for column in columns)
            if not (usable and self._stays_unique(key, batch, columns)):
                del self._seen[key]
        self._within = self._scope(batch.spans[-1][0])

    def forget(self, sources: set[ColumnSource]) -> None:
        self._names = {source: name for source, name in self._names.items() if source not in sources}
        self._seen = {key: seen for key, seen in self._seen.items() if sources.isdisjoint(key)}

    def _scope(self, segment: Segment) -> Hashable:
        return None if self._by_page else segment.scope

    def _stays_unique(self, key: tuple[ColumnSource, ...], batch: Batch, columns: list[list[str]]) -> bool:
        values = list(map(hash, zip(*columns, strict=True)))
        seen, within = self._seen[key], self._within
        for segment, start, stop in batch.spans:
            if within != (within := self._scope(segment)):
                seen.clear()
            expected = len(seen) + stop - start
            seen.update(values[start:stop])
            if len(seen) != expected:
                return False
        return True

    def identity(self, types: dict[ColumnSource, str], chosen: list[ColumnSource]) -> Identity:
        """`chosen` is the key that the site file names, if any. Otherwise a published choice stands."""
        if chosen:
            return Identity(sources=chosen, natural=True)
        published = self._shape.published
        old = published.identity if published else None
        matrix = next((key for key in self._coordinates if key in self._seen), None)
        if old and set(old.sources) <= self._names.keys() and old.link in ("", *self._shape.headers):
            key = tuple(old.sources)
            # A key that some run's rows broke is a natural key again as soon as they keep to it.
            is_natural = key in self._seen and (old.natural or self._is_natural(key, types))
            if is_natural or not matrix:
                return Identity(old.page, old.link, old.sources, is_natural)
        if matrix:
            return Identity(sources=list(matrix), natural=True)
        linked = sum(1 for _ in self._shape.links(self._draft.own_link))
        link = self._draft.own_link if linked >= NEARLY_FULL * self._shape.size else ""
        page = self._by_page and not link and (self._shape.one_a_page or bool(self._shape.first.page.depth))
        natural = next((key for key in self._seen if all(self._can_identify(s, types[s]) for s in key)), None)
        if natural and link and any(is_form_key(urls[0]) for _, urls in self._shape.links(link)):
            link = ""  # Such a key is made from the row's text, so it changes when the row does.
        content = [source for source in (*CONTEXT, *self._cells) if source in self._names and not self._is_rank(source)]
        return Identity(page, link, list(natural or ([] if page else content)), natural is not None)

    def _is_natural(self, key: tuple[ColumnSource, ...], types: dict[ColumnSource, str]) -> bool:
        return key in self._candidates and all(self._can_identify(source, types[source]) for source in key)

    def _is_id(self, source: ColumnSource) -> bool:
        name = self._names[source]
        return bool(ID_LIKE.search(name)) or name == f"{self._shape.given}id"

    def _is_rank(self, source: ColumnSource) -> bool:
        """A position in the list changes when the list is sorted, so it says nothing of which row this is."""
        return source in (self._counters or ()) and not self._is_id(source)

    def _can_identify(self, source: ColumnSource, sql: str) -> bool:
        """A measure or a picture may be unique today, but it changes while the thing stays the same."""
        if PICTURE.search(self._names[source]):
            return False
        if sql == "bigint":
            return (self._is_id(source) or source in (*CONTEXT, *self._cells[:1])) and not self._is_rank(source)
        return sql not in ("numeric", "boolean", "interval") and not self._is_rank(source)


def _coordinates(cells: list[ColumnSource], context: tuple[ColumnSource, ...]) -> list[tuple[ColumnSource, ...]]:
    """The candidate keys of a matrix in long form: its row labels and column labels, which come before its values."""
    end = max((place + 1 for place, source in enumerate(cells) if source.key.startswith("<column>")), default=0)
    return [tuple(cells[:end]), context + tuple(cells[:end])] if end else []


def _measures(
    shape: Shape, cells: list[ColumnSource], context: tuple[ColumnSource, ...]
) -> list[tuple[ColumnSource, ...]]:
    """The candidate keys where several columns were turned into rows: what a row was about, and the measure."""
    if MEASURE not in cells or all(part.spread == 1 for part in shape.rows):
        return []
    fixed = cells[: cells.index(MEASURE)]
    labels = [source for source in fixed if source.key not in shape.form.figures] or fixed[:1]
    return [(*labels[:1], MEASURE), (*context, *labels[:1], MEASURE), (*context, *labels, MEASURE)]


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether these number their rows from 0 or 1, allowing for ties."""
    numbers = [int(digits) for cell in cells if (digits := cell.strip("#.=)")).isdecimal() and len(digits) < 10]
    return len(numbers) == len(cells) and numbers[0] <= 1 and all(0 <= b - a <= 3 for a, b in pairwise(numbers))


class RowKeys:
    """Computes a 128-bit key for each row. Rows that are alike in all that identifies them are told apart by order."""

    def __init__(self, graph: SiteGraph, paired: set[Row]) -> None:
        self._graph = graph
        self._paired = dict.fromkeys(paired, "")
        self._paired_parts = {part for part, _ in paired}
        self._by_link: dict[Draft, dict[str, int]] = {}
        self._by_text: dict[Draft, tuple[Hashable, dict[str, int]]] = {}

    def of(self, batch: Batch, identity: Identity) -> list[str]:
        texts = self._texts(batch, identity)
        links = self._by_link.setdefault(batch.draft, {})
        keys: list[str] = []
        for segment, start, stop in batch.spans:
            part = segment.part
            names = self._occurrences(batch.draft, segment, texts[start:stop])
            if identity.page or identity.link:
                for at, row in enumerate(segment.rows):
                    if link := self._link(segment, row, identity):
                        [names[at]] = _counted([link], links)
            keys += [blake2b(name.encode(), digest_size=16).hexdigest() for name in names]
            if part in self._paired_parts:
                self._paired.update(zip([(part, row) for row in segment.rows], keys[start:], strict=True))
        return keys

    def _texts(self, batch: Batch, identity: Identity) -> list[str]:
        if batch.draft.shape.kind == "junction":
            pairs = zip(batch.columns[LEFT], batch.columns[RIGHT], strict=True)
            return [self._paired[left] + self._paired[right] for left, right in pairs]
        columns = [batch.columns[source] for source in identity.sources]
        return list(map("\0".join, zip(*columns, strict=True))) if columns else [""] * batch.spans[-1][2]

    def _occurrences(self, draft: Draft, segment: Segment, texts: list[str]) -> list[str]:
        within = "" if draft.shape.kind == "junction" else segment.scope
        page = segment.part.page
        document = page.first if within and page.depth else None
        earlier, counts = self._by_text.get(draft, (None, {}))
        if earlier is not document:
            counts = {}
        self._by_text[draft] = document, counts
        return _counted([f"{within}\0{text}" for text in texts], counts)

    def _link(self, segment: Segment, row: int, identity: Identity) -> str:
        if identity.page or segment.is_page:
            return segment.label
        part = segment.part
        links = part.links.get(identity.link, {}).get(row)
        if not links:
            return ""
        # A link within the row's own page names the page of the list too, which the row may leave.
        url, _, fragment = links[0].partition("#")
        return f"#{fragment}" if url == part.page.url and not part.page.depth else self._graph.local(links[0])


def _counted(names: list[str], counts: dict[str, int]) -> list[str]:
    """The names, with its occurrence number on each one that has come before."""
    firsts = dict.fromkeys(names, 1)
    if len(firsts) == len(names) and firsts.keys().isdisjoint(counts.keys()):
        counts |= firsts
        return names
    numbered = []
    for name in names:
        counts[name] = count = counts.get(name, 0) + 1
        numbered.append(name if count == 1 else f"{name}\0\0{count}")
    return numbered
