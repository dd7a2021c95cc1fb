"""The index of columns by their values, and the SQL that joins two columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tabletrail.schema.sql.ddl import quote
from tabletrail.store.corpus.terms import IGNORED_IN_JOINS
from tabletrail.store.server.connection import Connection, keep_to_indexes
from tabletrail.store.sites import StoredSite

_PUBLISHED_RUN = "(SELECT max(id) FROM _tabletrail.run WHERE site_id = d.site_id AND published_at IS NOT NULL)"
_OVERLAPPING = """
WITH counted AS MATERIALIZED (
    SELECT dataset_id, table_id, relation, name, cardinality(hashes) AS size,
        (SELECT count(*) FROM unnest(hashes) AS hash WHERE hash = ANY(%s::integer[])) AS shared
    FROM _tabletrail.column_values WHERE {conditions}
), best AS (
    SELECT * FROM counted
    WHERE shared >= %s AND (dataset_id, coalesce(table_id, ''), coalesce(relation, '')) <> (%s, %s, %s)
    ORDER BY shared DESC, size, relation, table_id, name LIMIT %s
)
SELECT s.name, d.id, coalesce(table_id, ''), coalesce(relation, ''), best.name, coalesce(relation, (
    SELECT concat_ws(': ', nullif(title, ''), coalesce(nullif(caption, ''), nullif(heading, '')))
    FROM _tabletrail.corpus_table WHERE dataset_id = d.id AND id = table_id
)), shared, size
FROM best JOIN _tabletrail.dataset AS d ON d.id = dataset_id JOIN _tabletrail.site AS s ON s.id = d.site_id
ORDER BY shared DESC, size, relation, table_id, best.name
"""


@dataclass
class JoinSide:
    """A column of a table or of a relation."""

    site: str
    dataset_id: int
    table_id: str
    relation: str
    column: str
    is_in_view: bool = True
    """Whether the site's schema shows the table, as a corpus's does."""
    columns: list[str] = field(default_factory=list)


def overlapping(
    connection: Connection, given: JoinSide, hashes: list[int], samples: Sequence[list[int]], least: int, limit: int
) -> list[tuple[JoinSide, str, int, int]]:
    """Other tables' columns that hold a value of each sample, and at least `least` of all the values.

    Each comes with its table's title, the number of values in common, and the number of its own.
    """
    query = _OVERLAPPING.format(conditions=" AND ".join(["hashes && %s::integer[]"] * len(samples)))
    parameters = [hashes, *samples, least, given.dataset_id, given.table_id, given.relation, limit]
    keep_to_indexes(connection)
    rows = connection.execute(query, parameters).fetchall()
    return [(JoinSide(*side), title, shared, size) for *side, title, shared, size in rows]


def distinct_values(connection: Connection, site: StoredSite, relation: str, column: str) -> list[str]:
    query = f"SELECT DISTINCT {quote(column)}::text FROM {quote(site.name, relation)} WHERE {quote(column)} IS NOT NULL"
    return [value for (value,) in connection.execute(query.encode())]


def is_behind(connection: Connection, dataset_id: int) -> bool:
    """Whether a crawled site has been published since its relations were indexed."""
    query = f"SELECT FROM _tabletrail.dataset AS d WHERE id = %s AND joinable_run IS DISTINCT FROM {_PUBLISHED_RUN}"
    return bool(connection.execute(query, [dataset_id]).rowcount)


def replace_relations(connection: Connection, dataset_id: int, columns: Iterable[tuple[str, str, list[int]]]) -> None:
    """Each column is a relation's name, its own, and the hashes of its values."""
    with connection.transaction():
        connection.execute(
            f"UPDATE _tabletrail.dataset AS d SET joinable_run = {_PUBLISHED_RUN} WHERE id = %s", [dataset_id]
        )
        connection.execute("DELETE FROM _tabletrail.column_values WHERE dataset_id = %s", [dataset_id])
        for column in columns:
            connection.execute(
                "INSERT INTO _tabletrail.column_values (dataset_id, relation, name, hashes) VALUES (%s, %s, %s, %s)",
                [dataset_id, *column],
            )


def join_sql(given: JoinSide, other: JoinSide, *, has_icu: bool) -> str:
    """It compares values as `value_hashes` does. Without ICU, the database's locale decides which letters have case."""

    def folded(column: str) -> str:
        collation = ' COLLATE "und-x-icu"' if has_icu else ""
        return f"lower(regexp_replace(normalize({column}::text, NFD), '{IGNORED_IN_JOINS}', '', 'g'){collation})"

    left, right = folded(f"a.{quote(given.column)}"), folded(f"b.{quote(other.column)}")
    return f"SELECT *\nFROM {_rows(given)} AS a\nJOIN {_rows(other)} AS b\n  ON {left}\n   = {right}"


def has_icu(connection: Connection) -> bool:
    return bool(connection.execute("SELECT FROM pg_collation WHERE collname = 'und-x-icu'").rowcount)


def _rows(side: JoinSide) -> str:
    if side.relation:
        return quote(side.site, side.relation)
    columns = ", ".join(f"nullif(cell ->> {at}, '') AS {quote(name)}" for at, name in enumerate(side.columns))
    if side.is_in_view:
        rows = f"{quote(side.site, 'tables')}, json_array_elements(cells) AS cell WHERE"
    else:
        rows = "_tabletrail.corpus_content, json_array_elements(content -> 'rows') AS cell"
        rows += f" WHERE dataset_id = {side.dataset_id} AND"
    return f"(\n  SELECT {columns}\n  FROM {rows} id = '{side.table_id}'\n)"
