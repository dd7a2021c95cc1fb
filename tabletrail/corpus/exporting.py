"""Writing a corpus or dataset to a folder. Those of different chunks share no file, so they combine by copying."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from tabletrail.corpus.opening import OpenDataset, opened
from tabletrail.corpus.progress import Watcher
from tabletrail.corpus.tables import CorpusTable, typed_table
from tabletrail.errors import TabletrailError, UsageError
from tabletrail.output.datasets import Dataset, ExportColumn
from tabletrail.output.destination import new_files
from tabletrail.output.files import WRITERS
from tabletrail.output.formats import Row, to_json
from tabletrail.output.report import Exported
from tabletrail.store.corpus.datasets import hold_still
from tabletrail.store.corpus.loads import latest_loads

_FIELDS = {
    "id": "text",
    "url": "text",
    "page_id": "bigint",
    "title": "text",
    "language": "text",
    "position": "bigint",
    **dict.fromkeys(("caption", "heading", "before", "after", "layout", "row_labels"), "text"),
    "rows": "bigint",
    "columns": "jsonb",
    "totals": "jsonb",
    "notes": "text[]",
    "kind": "text",
}
_MOST_CHUNKS_NAMED = 8


def export_tables(
    folder: str | os.PathLike[str],
    format: str,
    name: str | None = None,
    db: str | None = None,
    *,
    dataset: str = "",
    overwrite: bool = False,
    progress: Watcher | None = None,
) -> int:
    """Returns how many tables it wrote.

    CSV is a file for each table, with its metadata in JSON beside it. JSON Lines and Parquet are one file, with a row
    for each table.
    """
    if format not in WRITERS:
        raise UsageError(f"tables cannot be written as {format!r}. The formats are: {', '.join(WRITERS)}.")
    report = Exported(Path(folder), format)
    try:
        with opened(name, db, dataset, progress) as source, source.connection.transaction():
            hold_still(source.connection)
            if format == "csv":
                report.path.mkdir(parents=True, exist_ok=True)  # Even if there is no table to put in it.
                return sum(_write_each(batch, report, overwrite) for batch in _typed_batches(source))
            return _write_together(source, _stem(source, dataset), report, overwrite)
    except OSError as error:
        raise TabletrailError(f"cannot write {folder}: {error.strerror or error}.") from error


def write_table(table: CorpusTable, path: Path, report: Exported) -> None:
    """Its typed rows, in the report's format."""
    columns = list(map(ExportColumn, table.columns, table.types))
    WRITERS[report.format](path, Dataset("table", columns, table.rows.__iter__), report)


def _typed_batches(source: OpenDataset) -> Iterator[list[CorpusTable]]:
    for batch in source.batches():
        yield [typed_table(origin, table, source.site.settings.locale) for origin, table in batch]


def _write_each(tables: list[CorpusTable], report: Exported, overwrite: bool) -> int:
    """Files are spread over 256 folders by the start of their id, since a corpus can have millions."""
    for start, group in groupby(tables, lambda table: table.metadata["id"][:2]):
        by_id = {table.metadata["id"]: table for table in group}
        names = [f"{id_}.{suffix}" for id_ in by_id for suffix in ("csv", "json")]
        with new_files(report.path / start, names, overwrite) as draft:
            for id_, table in by_id.items():
                write_table(table, draft / f"{id_}.csv", report)
                (draft / f"{id_}.json").write_text(to_json(table.metadata) + "\n", encoding="utf-8")
    return len(tables)


def _write_together(source: OpenDataset, stem: str, report: Exported, overwrite: bool) -> int:
    def rows() -> Iterable[Row]:
        for batch in _typed_batches(source):
            yield from ([*map(table.metadata.__getitem__, _FIELDS), table.rows] for table in batch)

    columns = [*map(ExportColumn, _FIELDS, _FIELDS.values()), ExportColumn("records", "jsonb")]
    file = f"{stem}.{report.format}"
    with new_files(report.path, [file], overwrite) as draft:
        WRITERS[report.format](draft / file, Dataset(stem, columns, rows), report)
    return report.rows[stem]


def _stem(source: OpenDataset, dataset: str) -> str:
    """Such as `wiki`, `wiki.wide` or `wiki.2of3`."""
    loads = latest_loads(source.connection, source.site)
    chunks = {tuple(map(int, report["chunk"].split("/"))) for *_, report in loads}
    is_whole = any(sum(of == total for _, of in chunks) == total for _, total in chunks)
    named = [] if is_whole else [f"{number}of{of}" for number, of in sorted(chunks)[:_MOST_CHUNKS_NAMED]]
    return ".".join(filter(None, [source.site.name, dataset, "+".join(named)]))
