"""Named datasets: filtered copies of a site's tables, which later loads leave as they are."""

from msgspec.structs import replace

from tabletrail.config.checks import SITE_NAME
from tabletrail.corpus.filters import Filters, TableFilter
from tabletrail.corpus.opening import opened
from tabletrail.corpus.profile import profiled
from tabletrail.corpus.progress import LoadProgress, Watcher
from tabletrail.errors import UsageError
from tabletrail.store.corpus import datasets as stored
from tabletrail.store.corpus.datasets import DatasetSummary
from tabletrail.store.corpus.stemmers import Stemmers
from tabletrail.store.corpus.tables import TableWriter
from tabletrail.store.server.connection import Connection, connect, resolve
from tabletrail.store.sites import find_site

_LONGEST_NAME = 63


def check_dataset(connection: Connection, dataset: str, filters: Filters) -> None:
    """Finds the mistakes that show before any table is read."""
    _check_name(dataset)
    TableFilter(filters, Stemmers(connection), "")


def _check_name(dataset: str) -> None:
    if not SITE_NAME.fullmatch(dataset) or len(dataset.encode()) > _LONGEST_NAME:
        raise UsageError(f"{dataset!r} cannot name a dataset. Use letters, digits and underscores, at most 63 bytes.")


def make_dataset(
    dataset: str,
    filters: Filters,
    name: str | None = None,
    db: str | None = None,
    *,
    overwrite: bool = False,
    progress: Watcher | None = None,
) -> DatasetSummary:
    """Its tables keep their ids."""
    _check_name(dataset)
    with opened(name, db, "", progress) as whole, whole.connection.transaction():
        connection, site, _ = whole
        stored.hold_still(connection)
        locale = site.settings.locale
        table_filter = TableFilter(filters, Stemmers(connection), locale)
        dataset_id = stored.add_dataset(connection, site, dataset, filters, replace=overwrite)
        writer, count = TableWriter(connection, dataset_id), 0
        for batch in whole.batches(filters.min_rows or 0, filters.min_columns or 0):
            kept = [(origin, part) for origin, table in batch if (part := table_filter.apply(origin, table))]
            tables = [(replace(origin, snapshot_id=None), *profiled(table, origin, locale)) for origin, table in kept]
            writer.add(tables, [table for _, table in kept])
            count += len(kept)
            if progress:
                progress(LoadProgress(tables=count))
        made = next(summary for summary in stored.dataset_summaries(connection, site) if summary.name == dataset)
        stored.note_growth(connection, made.tables)
        return made


def list_datasets(name: str | None = None, db: str | None = None) -> list[DatasetSummary]:
    with connect(resolve(db)) as connection:
        return stored.dataset_summaries(connection, find_site(connection, name))


def drop_dataset(dataset: str, name: str | None = None, db: str | None = None) -> None:
    with connect(resolve(db)) as connection:
        stored.remove_dataset(connection, stored.find_dataset(connection, find_site(connection, name), dataset))
