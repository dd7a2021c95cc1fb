"""A corpus or dataset in figures."""

from bisect import bisect_right
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import asdict

from tabletrail.corpus.opening import opened
from tabletrail.corpus.profile import NUMERIC
from tabletrail.corpus.progress import Watcher
from tabletrail.corpus.status import SourceStatus, source_statuses
from tabletrail.store.corpus.stats import DatasetCounts, SizeCount, counts, ratio

# Where each band of sizes begins.
_ROW_BANDS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
_COLUMN_BANDS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20)


class Distribution(Struct):
    """Tables by their numbers of rows and of columns, in bands."""

    rows: list[str]
    columns: list[str]
    tables: list[list[int]]
    """A list for each band of rows, with a count for each band of columns."""


class Stats(DatasetCounts):
    name: str
    dataset: str
    sources: list[SourceStatus]
    """Where a corpus is from, and why any of it is missing."""
    tables_per_page: float
    records_per_table: float
    columns_per_table: float
    cells_per_table: float
    characters_per_cell: float
    numeric_column_share: float
    distribution: Distribution


def stats(
    name: str | None = None, db: str | None = None, *, dataset: str = "", progress: Watcher | None = None
) -> Stats:
    with opened(name, db, dataset, progress) as (connection, site, dataset_id):
        (found, sizes), sources = counts(connection, dataset_id), source_statuses(connection, site)
    return Stats(
        **asdict(found),
        name=site.name,
        dataset=dataset,
        sources=sources,
        tables_per_page=ratio(found.tables, found.pages),
        records_per_table=ratio(found.records, found.tables),
        columns_per_table=ratio(found.columns, found.tables),
        cells_per_table=ratio(found.cells, found.tables),
        characters_per_cell=ratio(sum(found.characters.values()), found.cells + found.columns),
        numeric_column_share=ratio(sum(found.types.get(type_, 0) for type_ in NUMERIC), found.columns),
        distribution=_distribution(sizes),
    )


def _distribution(sizes: list[SizeCount]) -> Distribution:
    tables = [[0] * len(_COLUMN_BANDS) for _ in _ROW_BANDS]
    for size in sizes:
        tables[bisect_right(_ROW_BANDS, size.rows) - 1][bisect_right(_COLUMN_BANDS, size.columns) - 1] += size.tables
    return Distribution(_labels(_ROW_BANDS), _labels(_COLUMN_BANDS), tables)


def _labels(bands: tuple[int, ...]) -> list[str]:
    closed = [str(start) if end == start + 1 else f"{start}–{end - 1}" for start, end in pairwise(bands)]
    return [*closed, f"{bands[-1]}+"]
