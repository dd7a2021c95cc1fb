"""Datasets: all of a site's tables, under the name '', and the sets that filters have made of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from tabletrail.errors import UsageError
from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus.records import TableOrigin
from tabletrail.store.pages.records import decode_table
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import LOCK_SPACE, StoredSite

_INDEXING = LOCK_SPACE + 0x103
_TABLES_WORTH_STATISTICS = 1000
_TABLES_AT_ONCE = 200


class DatasetSummary(Struct):
    name: str
    created_at: datetime
    filters: dict[str, Any]
    tables: int
    records: int


def whole_dataset(connection: Connection, site: StoredSite) -> int:
    """The id of the set of all the site's tables, which is made if need be."""
    find = "SELECT id FROM _tabletrail.dataset WHERE site_id = %s AND name = ''"
    while not (found := connection.execute(find, [site.id]).fetchone()):
        connection.execute(
            "INSERT INTO _tabletrail.dataset (site_id, name) VALUES (%s, '') ON CONFLICT DO NOTHING", [site.id]
        )
    return int(found[0])


def find_dataset(connection: Connection, site: StoredSite, name: str) -> int:
    listed = "SELECT name, id FROM _tabletrail.dataset WHERE site_id = %s AND name <> '' ORDER BY name"
    ids: dict[str, int] = dict(connection.execute(listed, [site.id]).fetchall())
    if name not in ids:
        hint = f"It has: {', '.join(ids)}." if ids else "Make one with: tabletrail dataset make"
        raise UsageError(f"{site.name} has no dataset {name!r}. {hint}")
    return ids[name]


def add_dataset(connection: Connection, site: StoredSite, name: str, filters: object, *, replace: bool) -> int:
    """Call this in the transaction that fills it."""
    if replace:
        connection.execute("DELETE FROM _tabletrail.dataset WHERE site_id = %s AND name = %s", [site.id, name])
    added = connection.execute(
        """INSERT INTO _tabletrail.dataset (site_id, name, filters) VALUES (%s, %s, %s)
        ON CONFLICT DO NOTHING RETURNING id""",
        [site.id, name, msgspec.json.encode(filters).decode()],
    ).fetchone()
    if not added:
        raise UsageError(f"{site.name} already has a dataset {name}. Choose another name, or add --overwrite.")
    return int(added[0])


def remove_dataset(connection: Connection, dataset_id: int) -> None:
    connection.execute("DELETE FROM _tabletrail.dataset WHERE id = %s", [dataset_id])


def dataset_summaries(connection: Connection, site: StoredSite) -> list[DatasetSummary]:
    rows = connection.execute(
        """SELECT name, created_at, filters, t.* FROM _tabletrail.dataset d,
        LATERAL (SELECT count(*), coalesce(sum(rows), 0) FROM _tabletrail.corpus_table WHERE dataset_id = d.id) t
        WHERE site_id = %s AND name <> '' ORDER BY name""",
        [site.id],
    )
    return [DatasetSummary(*row) for row in rows]


def is_indexed(connection: Connection, dataset_id: int) -> bool:
    query = "SELECT FROM _tabletrail.dataset WHERE id = %s AND is_indexed"
    return bool(connection.execute(query, [dataset_id]).rowcount)


def mark_indexed(connection: Connection, dataset_id: int) -> None:
    connection.execute("UPDATE _tabletrail.dataset SET is_indexed = true WHERE id = %s", [dataset_id])


@contextmanager
def indexing(connection: Connection, dataset_id: int) -> Iterator[None]:
    """Others who would index the dataset wait until the block ends."""
    connection.execute("SELECT pg_advisory_lock(%s, %s)", [_INDEXING, dataset_id])
    try:
        yield
    finally:
        if not connection.closed:
            connection.execute("SELECT pg_advisory_unlock(%s, %s)", [_INDEXING, dataset_id])


def note_growth(connection: Connection, added: int) -> None:
    """Tells the planner of many new tables. Until autovacuum did, it would take their dataset for a tiny one."""
    if added >= _TABLES_WORTH_STATISTICS:
        # If autovacuum is at work on the table, it gives way within a second.
        connection.execute(
            """ANALYZE _tabletrail.corpus_table (dataset_id, rows, columns),
                _tabletrail.table_terms (dataset_id, stemmer), _tabletrail.column_values (dataset_id)"""
        )


def read_tables(connection: Connection, dataset_id: int, ids: Sequence[str]) -> list[tuple[TableOrigin, RecordSet]]:
    """In order of id."""
    rows = connection.execute(
        f"""SELECT {", ".join(TableOrigin.__struct_fields__)}, convert_to(content::text, 'UTF8')
        FROM _tabletrail.corpus_content WHERE dataset_id = %s AND id = ANY(%s) ORDER BY id""",
        [dataset_id, list(ids)],
        binary=True,
    )
    return [(TableOrigin(*origin), decode_table(content)) for *origin, content in rows if content]


def batches(
    connection: Connection, dataset_id: int, min_rows: int = 0, min_columns: int = 0, *, only_unindexed: bool = False
) -> Iterator[list[tuple[TableOrigin, RecordSet]]]:
    """All the tables, in order of id. The connection is free between batches."""
    query = "SELECT id FROM _tabletrail.corpus_table AS t WHERE dataset_id = %s AND id > %s"
    if only_unindexed:
        query += (
            " AND NOT EXISTS (SELECT FROM _tabletrail.table_terms WHERE (table_id, dataset_id) = (t.id, t.dataset_id))"
        )
    query += f" AND rows >= %s AND columns >= %s ORDER BY id LIMIT {_TABLES_AT_ONCE}"
    ids = [""]
    while ids := [id_ for (id_,) in connection.execute(query, [dataset_id, ids[-1], min_rows, min_columns])]:
        yield read_tables(connection, dataset_id, ids)


def hold_still(connection: Connection) -> None:
    """Makes the transaction that has just begun see one moment, while loads go on."""
    connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
