"""Datasets: all of a site's tables, under the name '', and the sets that filters have made of them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from tabletrail.errors import UsageError
from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus.records import Place, TableRecord
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import Site

_TABLES_WORTH_STATISTICS, _TABLES_WORTH_WORD_STATISTICS = 1000, 20_000
_COLUMNS = ", ".join(["dataset_id", *Place.__struct_fields__, *TableRecord.__struct_fields__])
# The binary form of json is its text, so bytes that are already encoded go in as they are.
_TYPES = "int4 text int8 text int8 text text int4 text text text int4 int4 text[] text[] int4 jsonb int8[] text bytea"
_TABLES_AT_ONCE = 200
_decode_table = msgspec.json.Decoder(RecordSet).decode


class DatasetSummary(Struct):
    name: str
    created_at: datetime
    filters: dict[str, Any]
    tables: int
    records: int


def whole_dataset(connection: Connection, site: Site) -> int:
    """The id of the set of all the site's tables, which is made if need be."""
    find = "SELECT id FROM _tabletrail.dataset WHERE site_id = %s AND name = ''"
    while not (found := connection.execute(find, [site.id]).fetchone()):
        connection.execute(
            "INSERT INTO _tabletrail.dataset (site_id, name) VALUES (%s, '') ON CONFLICT DO NOTHING", [site.id]
        )
    return int(found[0])


def find_dataset(connection: Connection, site: Site, name: str) -> int:
    listed = "SELECT name, id FROM _tabletrail.dataset WHERE site_id = %s AND name <> '' ORDER BY name"
    ids: dict[str, int] = dict(connection.execute(listed, [site.id]).fetchall())
    if name not in ids:
        hint = f"It has: {', '.join(ids)}." if ids else "Make one with: tabletrail dataset make"
        raise UsageError(f"{site.name} has no dataset {name!r}. {hint}")
    return ids[name]


def add_dataset(connection: Connection, site: Site, name: str, filters: object, *, replace: bool) -> int:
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


def summaries(connection: Connection, site: Site) -> list[DatasetSummary]:
    rows = connection.execute(
        """SELECT name, created_at, filters, t.* FROM _tabletrail.dataset d,
        LATERAL (SELECT count(*), coalesce(sum(rows), 0) FROM _tabletrail.corpus_table WHERE dataset_id = d.id) t
        WHERE site_id = %s AND name <> '' ORDER BY name""",
        [site.id],
    )
    return [DatasetSummary(*row) for row in rows]


def add_tables(connection: Connection, dataset_id: int, tables: Iterable[tuple[Place, TableRecord]]) -> None:
    statement = f"COPY _tabletrail.corpus_table ({_COLUMNS}) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(_TYPES.split())
        for place, table in tables:
            copy.write_row((dataset_id, *astuple(place), *astuple(table)))


def note_growth(connection: Connection, added: int) -> None:
    """Tells the planner of many new tables. Until autovacuum did, it would take their dataset for a tiny one."""
    if added >= _TABLES_WORTH_STATISTICS:
        # Naming the columns leaves out the words, which take most of a second and matter only in a large dataset.
        columns = "" if added >= _TABLES_WORTH_WORD_STATISTICS else "(dataset_id, rows, columns)"
        # If autovacuum is at work on the table, it gives way within a second.
        connection.execute(f"ANALYZE _tabletrail.corpus_table {columns}")


def read_tables(connection: Connection, dataset_id: int, ids: Sequence[str]) -> list[tuple[Place, RecordSet]]:
    """In order of id."""
    rows = connection.execute(
        f"""SELECT {", ".join(Place.__struct_fields__)}, convert_to(content::text, 'UTF8')
        FROM _tabletrail.corpus_table WHERE dataset_id = %s AND id = ANY(%s) ORDER BY id""",
        [dataset_id, list(ids)],
        binary=True,
    )
    return [(Place(*place), _decode_table(content)) for *place, content in rows]


def batches(
    connection: Connection, dataset_id: int, min_rows: int = 0, min_columns: int = 0
) -> Iterator[list[tuple[Place, RecordSet]]]:
    """All the tables, in order of id. Call this in a transaction. The connection is free between batches."""
    with connection.cursor("ids") as portal:
        portal.execute(
            """SELECT id FROM _tabletrail.corpus_table
            WHERE dataset_id = %s AND rows >= %s AND columns >= %s ORDER BY id""",
            [dataset_id, min_rows, min_columns],
        )
        while ids := portal.fetchmany(_TABLES_AT_ONCE):
            yield read_tables(connection, dataset_id, [id_ for (id_,) in ids])


def hold_still(connection: Connection) -> None:
    """Makes the transaction that has just begun see one moment, while loads go on."""
    connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
