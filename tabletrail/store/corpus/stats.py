"""DatasetSums over a dataset."""

from typing import Any

from msgspec import Struct

from tabletrail.store.corpus.datasets import hold_still
from tabletrail.store.corpus.records import TableSummary
from tabletrail.store.corpus.search import summaries
from tabletrail.store.server.connection import Connection

TOP = 10
_OURS = "FROM _tabletrail.corpus_table WHERE dataset_id = %s"


class SizeCount(Struct):
    rows: int
    columns: int
    tables: int


class RichPage(Struct):
    url: str
    title: str
    tables: int


class DatasetSums(Struct):
    pages: int
    pages_with_tables: int
    rejected: int
    shapes: list[SizeCount]
    """Every size that occurs, the commonest first."""
    sparse_columns: int
    kinds: dict[str, int]
    layouts: dict[str, int]
    types: dict[str, int]
    characters: dict[str, int]
    headers: dict[str, int]
    largest: list[TableSummary]
    richest: list[RichPage]


def sums(connection: Connection, dataset_id: int) -> DatasetSums:
    def rows(query: str) -> list[Any]:
        return connection.execute(query, [dataset_id]).fetchall()

    def tally(key: str, source: str = "", amount: str = "count(*)", limit: int | str = "ALL") -> dict[str, int]:
        query = f"""SELECT {key}, {amount} FROM _tabletrail.corpus_table {source}
            WHERE dataset_id = %s AND {key} <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}"""
        return dict(rows(query))

    with connection.transaction():
        hold_still(connection)
        [(pages, rejected)] = rows(
            "SELECT count(*), coalesce(sum(rejected), 0) FROM _tabletrail.corpus_page WHERE dataset_id = %s AND present"
        )
        [(with_tables, sparse)] = rows(f"SELECT count(DISTINCT page_key), coalesce(sum(sparse_columns), 0) {_OURS}")
        shapes = rows(f"SELECT rows, columns, count(*) {_OURS} GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2")
        largest = rows(f"SELECT id {_OURS} ORDER BY rows::bigint * columns DESC, id LIMIT {TOP}")
        richest = rows(f"SELECT url, title, count(*) {_OURS} GROUP BY page_key, 1, 2 ORDER BY 3 DESC, 1 LIMIT {TOP}")
        return DatasetSums(
            pages=pages or with_tables,  # A filtered dataset has only the pages of its tables.
            pages_with_tables=with_tables,
            rejected=rejected,
            shapes=[SizeCount(*row) for row in shapes],
            sparse_columns=sparse,
            kinds=tally("kind"),
            layouts=tally("layout"),
            types=tally("type", ", unnest(types) AS type"),
            characters=tally("key", ", jsonb_each_text(characters)", "sum(value::integer)"),
            headers=tally("header", ", unnest(headers) AS header", limit=TOP),
            largest=summaries(connection, dataset_id, [id_ for (id_,) in largest]),
            richest=[RichPage(*row) for row in richest],
        )
