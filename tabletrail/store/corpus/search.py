"""Finding tables in a dataset."""

from collections.abc import Sequence

from tabletrail.store.corpus.records import Hit, Size
from tabletrail.store.server.connection import Connection

_WORDS = "(string_to_array(words, ' ') || ('@' || dataset_id::text))"  # As the index corpus_words has it.
_SIZE = "rows >= %s AND rows < %s AND columns >= %s AND columns < %s"
_LARGEST_FIRST = "ORDER BY rows DESC, columns DESC, id DESC"


def matching(
    connection: Connection, dataset_id: int, wanted: Sequence[Sequence[str]], size: Size, most: int
) -> list[str]:
    """The ids of up to `most` tables that have a word from each group, the largest of those first.

    With words, it stops at the first `most` that it finds, so a common word costs no more than a rare one.
    """
    bounds = [min(bound, 2**31 - 1) for each in size.ranges() for bound in (each.start, each.stop)]
    if wanted:
        groups = [[f"@{dataset_id}"], *map(list, wanted)]
        conditions = " AND ".join([f"{_WORDS} && %s::text[]"] * len(groups))
        first = f"SELECT id, rows, columns FROM _tabletrail.corpus_table WHERE {conditions} AND {_SIZE} LIMIT %s"
        query, parameters = f"SELECT id FROM ({first}) found {_LARGEST_FIRST}", [*groups, *bounds, most]
    else:
        query = f"SELECT id FROM _tabletrail.corpus_table WHERE dataset_id = %s AND {_SIZE} {_LARGEST_FIRST} LIMIT %s"
        parameters = [dataset_id, *bounds, most]
    with connection.transaction():
        # The planner cannot know what unpacking a table's words costs, and must be kept to the index that has them.
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL work_mem = '128MB'")
        if wanted:
            connection.execute("SET LOCAL enable_indexscan = off")
        return [id_ for (id_,) in connection.execute(query, parameters)]


def hits(connection: Connection, dataset_id: int, ids: Sequence[str]) -> list[Hit]:
    """In the order asked."""
    rows = connection.execute(
        f"""SELECT t.* FROM unnest(%s::text[]) WITH ORDINALITY AS wanted (id, place), LATERAL (
            SELECT {", ".join(Hit.__struct_fields__)} FROM _tabletrail.corpus_table
            WHERE dataset_id = %s AND id = wanted.id LIMIT 1
        ) AS t ORDER BY place""",
        [list(ids), dataset_id],
    )
    return [Hit(*row) for row in rows]
