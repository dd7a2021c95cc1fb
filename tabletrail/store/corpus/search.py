"""Finding tables in a dataset."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from tabletrail.store.corpus.records import SizeLimits, TableSummary
from tabletrail.store.corpus.stemmers import LANGUAGES
from tabletrail.store.server.connection import Connection

TermGroups = Sequence[Sequence[str]]
"""A table must have one term of each group. A term that ends in * is a prefix. None holds a quote or a backslash."""

_SIZE = "rows >= %s AND rows < %s AND columns >= %s AND columns < %s"
_LARGEST_FIRST = "ORDER BY rows DESC, columns DESC, id DESC"


def scope_terms(dataset_id: int, stemmer: str) -> tuple[str, str]:
    """A table's dataset and language are terms too, so that a search needs one index alone."""
    return f"@{dataset_id}", f"@{dataset_id}/{stemmer}"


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
    wanted = " | ".join(
        _tsquery([[scope_terms(dataset_id, stemmer)[1]], *traits, *groups]) for stemmer, groups in by_stemmer.items()
    )
    query = f"""SELECT id FROM (
        SELECT table_id AS id, rows, columns FROM _tabletrail.table_terms
        WHERE terms @@ %s::tsquery AND {_SIZE} LIMIT %s
    ) AS found GROUP BY id, rows, columns {_LARGEST_FIRST}"""
    with by_inverted_index(connection):
        rows = connection.execute(
            query, [wanted or _tsquery([[scope_terms(dataset_id, "")[0]], *traits]), *bounds, most]
        )
        return [id_ for (id_,) in rows]


@contextmanager
def by_inverted_index(connection: Connection) -> Iterator[None]:
    """The planner cannot know what unpacking a row's terms or values costs, and must be kept to their index."""
    with connection.transaction():
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL work_mem = '128MB'")
        yield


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
