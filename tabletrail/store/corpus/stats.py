"""Counts over a dataset, from its tables' profiles."""

from typing import Any

from msgspec import Struct

from tabletrail.store.corpus.datasets import hold_still
from tabletrail.store.corpus.records import TableSummary
from tabletrail.store.corpus.search import summaries
from tabletrail.store.server.connection import Connection

_TOP = 10
_OURS = "FROM _tabletrail.corpus_table WHERE dataset_id = %s"


class SizeCount(Struct):
    rows: int
    columns: int
    tables: int


class RichPage(Struct):
    url: str
    title: str
    tables: int


class DatasetCounts(Struct):
    pages: int
    pages_with_tables: int
    tables: int
    rejected_tables: int
    """HTML tables that hold no data, such as those for layout and navigation."""
    records: int
    """Rows of data. A key/value table is one record, and headers, totals and notes are none."""
    columns: int
    cells: int
    mostly_empty_column_share: float
    characters: dict[str, int]
    """Those of headers and cells, by script."""
    kinds: dict[str, int]
    layouts: dict[str, int]
    types: dict[str, int]
    commonest_sizes: list[SizeCount]
    commonest_headers: dict[str, int]
    largest_tables: list[TableSummary]
    richest_pages: list[RichPage]


def counts(connection: Connection, dataset_id: int) -> tuple[DatasetCounts, list[SizeCount]]:
    """With every size that occurs."""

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
        by_size = rows(f"SELECT rows, columns, count(*) {_OURS} GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2")
        sizes = [SizeCount(*row) for row in by_size]
        columns = sum(size.tables * size.columns for size in sizes)
        largest = rows(f"SELECT id {_OURS} ORDER BY rows::bigint * columns DESC, id LIMIT {_TOP}")
        richest = rows(f"SELECT url, title, count(*) {_OURS} GROUP BY page_key, 1, 2 ORDER BY 3 DESC, 1 LIMIT {_TOP}")
        found = DatasetCounts(
            pages=pages or with_tables,  # A filtered dataset has only the pages of its tables.
            pages_with_tables=with_tables,
            tables=sum(size.tables for size in sizes),
            rejected_tables=rejected,
            records=sum(size.tables * size.rows for size in sizes),
            columns=columns,
            cells=sum(size.tables * size.rows * size.columns for size in sizes),
            mostly_empty_column_share=ratio(sparse, columns),
            kinds=tally("kind"),
            layouts=tally("layout"),
            types=tally("type", ", unnest(types) AS type"),
            characters=tally("key", ", jsonb_each_text(characters)", "sum(value::integer)"),
            commonest_sizes=sizes[:_TOP],
            commonest_headers=tally("header", ", unnest(headers) AS header", limit=_TOP),
            largest_tables=summaries(connection, dataset_id, [id_ for (id_,) in largest]),
            richest_pages=[RichPage(*row) for row in richest],
        )
    return found, sizes


def ratio(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0
