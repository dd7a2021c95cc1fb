"""Finding tables by their words, size, layout and types."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from tabletrail.corpus import words as fields
from tabletrail.corpus.opening import opened
from tabletrail.corpus.progress import Watcher
from tabletrail.corpus.words import words
from tabletrail.errors import UsageError
from tabletrail.extract.model import Layout
from tabletrail.extract.values.model import SqlType
from tabletrail.store.corpus.records import Hit, Size
from tabletrail.store.corpus.search import hits, matching

Within = Literal["any", "title", "headers", "cells"]

_COUNTED = 1000
_MOST_WORDS = 100
_MOST_HITS = 10**9
# Where a word may be, in each rank of results. Each rank takes in those before it.
_RANKS: dict[Within, list[tuple[str, ...]]] = {
    "any": [(fields.TITLE,), (fields.TITLE, fields.HEADER), (fields.TITLE, fields.HEADER, fields.CELL)],
    "title": [(fields.TITLE,)],
    "headers": [(fields.HEADER,)],
    "cells": [(fields.CELL,)],
}


class Query(Size, Struct, kw_only=True):
    words: str = ""
    """A table must have all of them."""
    within: Within = "any"
    """A table's title is its page's title, its section's heading and its caption."""
    layout: Layout | None = None
    types: list[SqlType] = []
    """It must have a column of each."""


class Found(Struct):
    hits: list[Hit]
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
    ranks, most = _ranks(query), min(max(_COUNTED, offset + limit), _MOST_HITS)
    ids: dict[str, None] = {}
    with opened(name, db, dataset, progress) as (connection, _, dataset_id):
        for wanted in ranks:
            if len(ids) <= most:
                ids |= dict.fromkeys(matching(connection, dataset_id, wanted, query, most + 1))
        shown = hits(connection, dataset_id, list(ids)[offset : offset + limit])
    return Found(shown, min(len(ids), most), len(ids) > most)


def _ranks(query: Query) -> list[list[list[str]]]:
    """For each rank, the groups of stored words of which a table must have one."""
    _check_choices("within", [query.within], Within)
    _check_choices("layout", [query.layout] if query.layout else [], Layout)
    _check_choices("type", query.types, SqlType)
    typed = sorted(words(query.words))
    if query.words.strip() and not typed:
        raise UsageError(f"{query.words[:40]!r} has no letters or digits to search for.")
    if len(typed) > _MOST_WORDS:
        raise UsageError(f"a search can have at most {_MOST_WORDS} words.")
    traits = [[fields.TYPE + type_] for type_ in query.types]
    traits += [[fields.LAYOUT + query.layout]] if query.layout else []
    ranks = _RANKS[query.within] if typed else [()]
    return [[*traits, *([field + word for field in rank] for word in typed)] for rank in ranks]


def _check_choices(option: str, given: Sequence[str], choices: object) -> None:
    if unknown := set(given) - set(get_args(choices)):
        raise UsageError(f"{option} cannot be {min(unknown)!r}. Choose from: {', '.join(get_args(choices))}.")
