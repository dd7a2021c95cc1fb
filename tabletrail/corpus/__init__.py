"""Table corpora: a whole wiki or web archive, filtered, searched, counted and exported."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tabletrail.corpus.counting import Stats, stats
    from tabletrail.corpus.datasets import drop_dataset, list_datasets, make_dataset
    from tabletrail.corpus.exporting import export_tables
    from tabletrail.corpus.filters import Filters
    from tabletrail.corpus.finding import Found, Query, search
    from tabletrail.corpus.joins import JoinableColumn, find_joins
    from tabletrail.corpus.loader import Chunk
    from tabletrail.corpus.loading import Load, load_archives, load_wiki
    from tabletrail.corpus.progress import LoadProgress, LoadReport
    from tabletrail.corpus.tables import CorpusTable, promote, read_table
    from tabletrail.crawler.sources.wiki import Wiki

__all__ = [
    "Chunk",
    "CorpusTable",
    "Filters",
    "Found",
    "JoinableColumn",
    "Load",
    "LoadProgress",
    "LoadReport",
    "Query",
    "Stats",
    "Wiki",
    "drop_dataset",
    "export_tables",
    "find_joins",
    "list_datasets",
    "load_archives",
    "load_wiki",
    "make_dataset",
    "promote",
    "read_table",
    "search",
    "stats",
]

_HOMES = {
    "counting": "Stats stats",
    "datasets": "drop_dataset list_datasets make_dataset",
    "exporting": "export_tables",
    "filters": "Filters",
    "finding": "Found Query search",
    "joins": "JoinableColumn find_joins",
    "loader": "Chunk",
    "loading": "Load Wiki load_archives load_wiki",
    "progress": "LoadProgress LoadReport",
    "tables": "CorpusTable promote read_table",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, which keeps the command line and the worker processes quick to start."""
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
