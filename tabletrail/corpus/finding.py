"""Finding tables by their words, size, layout and types."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from tabletrail.corpus.matching import best_cell, requirements
from tabletrail.corpus.opening import OpenDataset, opened
from tabletrail.corpus.profile import stemmer_of
from tabletrail.corpus.progress import Watcher
from tabletrail.errors import UsageError
from tabletrail.extract.model import Finder, Layout
from tabletrail.extract.values.model import SqlType
from tabletrail.store.corpus.datasets import read_tables
from tabletrail.store.corpus.records import SizeLimits, TablePart, TableSummary
from tabletrail.store.corpus.search import matching, stemmers_in, summaries
from tabletrail.store.corpus.stemmers import Stemmers
from tabletrail.store.corpus.terms import CELL, HEADER, TITLE, TRAIT

Within = Literal["any", "title", "headers", "cells"]

_COUNTED = 1000
_MOST_HITS = 10**9
# Where a word may be, in each rank of results. Each rank takes in those before it.
_RANKS: dict[Within, list[tuple[str, ...]]] = {
    "any": [(TITLE,), (TITLE, HEADER), (TITLE, HEADER, CELL)],
    "title": [(TITLE,)],
    "headers": [(HEADER,)],
    "cells": [(CELL,)],
}
_PARTS: dict[Within, list[TablePart]] = {
    "any": ["header", "cell", "total", "note"],
    "title": [],
    "headers": ["header"],
    "cells": ["cell", "total", "note"],
}


class Query(SizeLimits, Struct, kw_only=True):
    words: str = ""
    """A table must have all of them, in any of their forms. `popul*` is a prefix, and `"New York"` a phrase."""
    within: Within = "any"
    """A table's title is its page's title, its section's heading and its caption. Totals and notes count as cells."""
    layout: Layout | None = None
    kind: Finder | None = None
    types: list[SqlType] = []
    """It must have a column of each."""


class Found(Struct):
    hits: list[TableSummary]
    total: int
    capped: bool
    """Whether there are more than `total`. Counting stops at 1,000, or at the last hit asked for."""


def search(
    query: Query,
    name: str | None = None,
    db: str | None = None,
    *,
    dataset: str = "",
    limit: int = 20,
    offset: int = 0,
    progress: Watcher | None = None,
) -> Found:
    """Tables with the words in their title come first, then those with them in their headers, then the rest."""
    if limit < 0 or offset < 0:
        raise UsageError("limit and offset cannot be negative.")
    _check_choices("within", [query.within], Within)
    _check_choices("layout", [query.layout] if query.layout else [], Layout)
    _check_choices("kind", [query.kind] if query.kind else [], Finder)
    _check_choices("type", query.types, SqlType)
    most = min(max(_COUNTED, offset + limit), _MOST_HITS)
    with opened(name, db, dataset, progress) as source:
        stemmers = Stemmers(source.connection)
        ids = _ranked(source, query, stemmers, most + 1)
        hits = summaries(source.connection, source.id, ids[offset : offset + limit])
        if query.words.strip() and _PARTS[query.within]:
            _add_matches(source, query, stemmers, {hit.id: hit for hit in hits})
    return Found(hits, min(len(ids), most), len(ids) > most)


def _ranked(source: OpenDataset, query: Query, stemmers: Stemmers, most: int) -> list[str]:
    traits = [[TRAIT + trait] for trait in (*query.types, query.layout, query.kind) if trait]
    if not query.words.strip():
        return matching(source.connection, source.id, traits, {}, query, most)
    # A word has another stem in each language, and that stem counts only in the tables of that language.
    names = stemmers_in(source.connection, source.id) or [""]
    wanted = {name: requirements(query.words, stemmers.named(name)) for name in names}
    ids: dict[str, None] = {}
    for places in _RANKS[query.within]:
        if len(ids) < most:
            groups = {
                stemmer: [[place + term for place in places for term in each.terms] for each in required]
                for stemmer, required in wanted.items()
            }
            ids |= dict.fromkeys(matching(source.connection, source.id, traits, groups, query, most))
    return list(ids)


def _add_matches(source: OpenDataset, query: Query, stemmers: Stemmers, hits: dict[str, TableSummary]) -> None:
    for origin, table in read_tables(source.connection, source.id, list(hits)):
        stems = stemmers.named(stemmer_of(table, origin, source.site.settings.locale))
        hits[origin.id].match = best_cell(requirements(query.words, stems), table, _PARTS[query.within], stems)


def _check_choices(option: str, given: Sequence[str], choices: object) -> None:
    if unknown := set(given) - set(get_args(choices)):
        raise UsageError(f"{option} cannot be {min(unknown)!r}. Choose from: {', '.join(get_args(choices))}.")
