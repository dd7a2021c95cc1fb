"""A corpus or dataset in figures."""

from bisect import bisect_right
from itertools import pairwise

from msgspec import Struct

from tabletrail.corpus.opening import opened
from tabletrail.corpus.profile import NUMERIC
from tabletrail.corpus.progress import Watcher
from tabletrail.corpus.status import SourceStatus, source_statuses
from tabletrail.store.corpus.records import TableSummary
from tabletrail.store.corpus.stats import TOP, RichPage, SizeCount, sums

# Where each band of sizes begins.
_ROW_BANDS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
_COLUMN_BANDS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20)


class Distribution(Struct):
    """Tables by their numbers of rows and of columns, in bands."""

    rows: list[str]
    columns: list[str]
    tables: list[list[int]]
    """A list for each band of rows, with a count for each band of columns."""


class Stats(Struct):
    name: str
    dataset: str
    sources: list[SourceStatus]
    """Where a corpus is from, and why any of it is missing."""
    pages: int
    pages_with_tables: int
    tables: int
    rejected_tables: int
    """HTML tables that hold no data, such as those for layout and navigation."""
    records: int
    """Rows of data. A key/value table is one record, and headers, totals and notes are none."""
    columns: int
    cells: int
    tables_per_page: float
    records_per_table: float
    columns_per_table: float
    cells_per_table: float
    characters_per_cell: float
    numeric_column_share: float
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
    distribution: Distribution


def stats(
    name: str | None = None, db: str | None = None, *, dataset: str = "", progress: Watcher | None = None
) -> Stats:
    with opened(name, db, dataset, progress) as (connection, site, dataset_id):
        found, sources = sums(connection, dataset_id), source_statuses(connection, site)
    tables = sum(shape.tables for shape in found.shapes)
    records = sum(shape.tables * shape.rows for shape in found.shapes)
    columns = sum(shape.tables * shape.columns for shape in found.shapes)
    cells = sum(shape.tables * shape.rows * shape.columns for shape in found.shapes)
    return Stats(
        name=site.name,
        dataset=dataset,
        sources=sources,
        pages=found.pages,
        pages_with_tables=found.pages_with_tables,
        tables=tables,
        rejected_tables=found.rejected,
        records=records,
        columns=columns,
        cells=cells,
        tables_per_page=_ratio(tables, found.pages),
        records_per_table=_ratio(records, tables),
        columns_per_table=_ratio(columns, tables),
        cells_per_table=_ratio(cells, tables),
        characters_per_cell=_ratio(sum(found.characters.values()), cells + columns),
        numeric_column_share=_ratio(sum(found.types.get(type_, 0) for type_ in NUMERIC), columns),
        mostly_empty_column_share=_ratio(found.sparse_columns, columns),
        characters=found.characters,
        kinds=found.kinds,
        layouts=found.layouts,
        types=found.types,
        commonest_sizes=found.shapes[:TOP],
        commonest_headers=found.headers,
        largest_tables=found.largest,
        richest_pages=found.richest,
        distribution=_distribution(found.shapes),
    )


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0


def _distribution(shapes: list[SizeCount]) -> Distribution:
    counts = [[0] * len(_COLUMN_BANDS) for _ in _ROW_BANDS]
    for shape in shapes:
        counts[bisect_right(_ROW_BANDS, shape.rows) - 1][bisect_right(_COLUMN_BANDS, shape.columns) - 1] += shape.tables
    return Distribution(_labels(_ROW_BANDS), _labels(_COLUMN_BANDS), counts)


def _labels(bands: tuple[int, ...]) -> list[str]:
    closed = [str(start) if end == start + 1 else f"{start}–{end - 1}" for start, end in pairwise(bands)]
    return [*closed, f"{bands[-1]}+"]
