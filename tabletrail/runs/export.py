"""Exports. The writers take `Dataset`s and know nothing of where they come from."""

import os
from collections.abc import Sequence
from pathlib import Path

from tabletrail.errors import TabletrailError, UsageError
from tabletrail.output.destination import new_file
from tabletrail.output.files import WRITERS, write_folder
from tabletrail.output.postgres import write_dump
from tabletrail.output.report import Exported
from tabletrail.output.sqlite import write_sqlite
from tabletrail.store.query.describe import Snapshot, query_snapshot, snapshot

FORMATS = ("sqlite", "sql", "xlsx", *WRITERS)
_SUFFIXES = {f".{name}": name for name in FORMATS} | {".db": "sqlite", ".sqlite3": "sqlite", ".ndjson": "jsonl"}


def export_site(
    url: str,
    name: str | None,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    relations: Sequence[str] = (),
    query: str | None = None,
    title: str = "query",
    overwrite: bool = False,
) -> Exported:
    """Write a site, some of its relations and views, or the result of a `query` under a `title`, as of one moment.

    SQLite, SQL and XLSX make one file. So do CSV, JSON Lines and Parquet where `path` has their suffix and there is one
    relation; otherwise `path` is a folder, with a file for each.
    """
    if relations and query is not None:
        raise UsageError("export either relations or a query, not both.")
    target = Path(path)
    format = choose_format(target, format)
    report = Exported(target, format)
    try:
        with snapshot(url, name, relations) if query is None else query_snapshot(url, name, query, title) as site:
            if format in WRITERS and (target.is_dir() or target.suffix.lower() not in _SUFFIXES):
                write_folder(site.datasets, report, overwrite)
            else:
                write_file(site, report, overwrite)
    except OSError as error:
        raise TabletrailError(f"cannot write {target}: {error.strerror or error}.") from error
    return report


def choose_format(path: Path, given: str | None) -> str:
    implied = None if os.path.isdir(path) else _SUFFIXES.get(path.suffix.lower())  # noqa: PTH112 (never raises)
    if given is not None and given not in FORMATS:
        raise UsageError(f"there is no format {given!r}. The formats are: {', '.join(FORMATS)}.")
    if given and implied and given != implied:
        raise UsageError(f"the name {path.name} says {implied}, but the format is {given}.")
    if chosen := given or implied:
        return chosen
    raise UsageError(f"the name {path} does not tell the format. Choose one with --format: {', '.join(FORMATS)}.")


def write_file(site: Snapshot, report: Exported, overwrite: bool = False) -> None:
    if report.format in WRITERS and len(site.datasets) > 1:
        names = ", ".join(dataset.name for dataset in site.datasets)
        raise UsageError(
            f"a {report.format} file holds one relation. Pick one with --relation ({names}), "
            f"or name a folder and add --format {report.format}."
        )
    with new_file(report.path, overwrite) as draft:
        if report.format == "sqlite":
            write_sqlite(draft, site.datasets, report)
        elif report.format == "xlsx":
            from tabletrail.output.xlsx import write_xlsx

            write_xlsx(draft, site.datasets, report)
        elif report.format == "sql":
            write_dump(draft, site.name, site.datasets, site.views, report)
        else:
            WRITERS[report.format](draft, site.datasets[0], report)
