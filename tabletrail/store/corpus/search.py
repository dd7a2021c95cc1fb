"""Finding tables in a dataset."""

from collections.abc import Mapping, Sequence

from tabletrail.store.corpus.records import SizeLimits, TableSummary
from tabletrail.store.corpus.stemmers import LANGUAGES
from tabletrail.store.server.connection import Connection, keep_to_indexes

TermGroups = Sequence[Sequence[str]]
"""A table must have one term of each group. A term that ends in * is a prefix. None holds a quote or a backslash."""

_EXACT_SIZES = 16
_SIZE = "rows >= %s AND rows < %s AND columns >= %s AND columns < %s"
_LARGEST_FIRST = "ORDER BY rows DESC, columns DESC, id DESC"


def scope_terms(dataset_id: int, stemmer: str, rows: int, columns: int) -> list[str]:
    """A table's dataset, language and rough size are terms too, so that a search needs one index alone."""
    return [f"@{dataset_id}", f"@{dataset_id}/{stemmer}", f"@r{_band(rows)}", f"@c{_band(columns)}"]


def _band(count: int) -> int:
    """Small sizes, which are the commonest, each have their own. After those, each band is twice as wide."""
    return count if count < _EXACT_SIZES else _EXACT_SIZES + (count // _EXACT_SIZES).bit_length() - 1


def _size_groups(size: SizeLimits) -> TermGroups:
    return [
        [f"@{side}{band}" for band in range(_band(allowed.start), _band(max(allowed.stop - 1, allowed.start)) + 1)]
        for side, allowed, unlimited in zip("rc", size.ranges(), SizeLimits().ranges(), strict=True)
        if allowed != unlimited
    ]


def stemmers_in(connection: Connection, dataset_id: int) -> list[str]:
    rows = connection.execute(
        """SELECT name FROM unnest(%s::text[]) AS name, LATERAL (
            SELECT FROM _tabletrail.table_terms WHERE (stemmer, dataset_id) >= (name, %s)
                AND (stemmer, dataset_id) <= (name, %s) ORDER BY stemmer, dataset_id LIMIT 1
        ) AS found""",
        [["", *sorted(set(LANGUAGES.values()))], dataset_id, dataset_id],
    )
    return [name for (name,) in rows]


def matching(
    connection: Connection,
    dataset_id: int,
    traits: TermGroups,
    by_stemmer: Mapping[str, TermGroups],
    size: SizeLimits,
    most: int,
) -> list[str]:
    """The ids of up to `most` tables, the largest of those first.

    With terms, it stops at the first `most` that it finds, so a common word costs little more than a rare one.
    """
    bounds = [min(bound, 2**31 - 1) for each in size.ranges() for bound in (each.start, each.stop)]
    if not (traits or by_stemmer):
        query = f"SELECT id FROM _tabletrail.corpus_table WHERE dataset_id = %s AND {_SIZE} {_LARGEST_FIRST} LIMIT %s"
        return [id_ for (id_,) in connection.execute(query, [dataset_id, *bounds, most])]
    scopes = {f"@{dataset_id}/{stemmer}": groups for stemmer, groups in by_stemmer.items()} or {f"@{dataset_id}": []}
    wanted = " | ".join(_tsquery([[scope], *traits, *_size_groups(size), *groups]) for scope, groups in scopes.items())
    query = f"""SELECT id FROM (
        SELECT table_id AS id, rows, columns FROM _tabletrail.table_terms
        WHERE terms @@ %s::tsquery AND {_SIZE} LIMIT %s
    ) AS found GROUP BY id, rows, columns {_LARGEST_FIRST}"""
    keep_to_indexes(connection)  # The planner cannot know what unpacking a row's terms costs.
    connection.execute("SET work_mem = '128MB'")  # With less, the index gives whole blocks to be checked.
    return [id_ for (id_,) in connection.execute(query, [wanted, *bounds, most])]


def summaries(connection: Connection, dataset_id: int, ids: Sequence[str]) -> list[TableSummary]:
    """In the order asked."""
    columns = ", ".join(name for name in TableSummary.__struct_fields__ if name != "match")
    rows = connection.execute(
        f"""SELECT t.* FROM unnest(%s::text[]) WITH ORDINALITY AS wanted (id, place), LATERAL (
            SELECT {columns} FROM _tabletrail.corpus_table WHERE dataset_id = %s AND id = wanted.id LIMIT 1
        ) AS t ORDER BY place""",
        [list(ids), dataset_id],
    )
    return [TableSummary(*row) for row in rows]


def _tsquery(groups: TermGroups) -> str:
    def quoted(term: str) -> str:
        return f"'{term[:-1]}':*" if term.endswith("*") else f"'{term}'"

    return " & ".join(f"({' | '.join(map(quoted, group))})" for group in groups)
