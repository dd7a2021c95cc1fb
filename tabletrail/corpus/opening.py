"""Opens a site's tables for reading, with their index up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from tabletrail.corpus.indexing import update_index
from tabletrail.corpus.progress import Watcher
from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus import datasets
from tabletrail.store.corpus.crawled import stored_body
from tabletrail.store.corpus.records import TableOrigin
from tabletrail.store.server.connection import Connection, connect, resolve
from tabletrail.store.sites import StoredSite, find_site


class OpenDataset(NamedTuple):
    connection: Connection
    site: StoredSite
    id: int

    def table(self, table_id: str) -> tuple[TableOrigin, RecordSet] | None:
        found = datasets.read_tables(self.connection, self.id, [table_id])
        return self._with_surroundings(*found[0]) if found else None

    def batches(self, min_rows: int = 0, min_columns: int = 0) -> Iterator[list[tuple[TableOrigin, RecordSet]]]:
        for batch in datasets.batches(self.connection, self.id, min_rows, min_columns):
            yield [self._with_surroundings(origin, table) for origin, table in batch]

    def _with_surroundings(self, origin: TableOrigin, table: RecordSet) -> tuple[TableOrigin, RecordSet]:
        """A crawl does not stop for the words around a table, so they are read when the table is asked for."""
        if self.site.kind != "crawl" or table.index is None or origin.snapshot_id is None:
            return origin, table
        from tabletrail.config.models import table_models
        from tabletrail.extract.reader import Reader

        if stored := stored_body(self.connection, origin.snapshot_id):
            body, content_type = stored
            page = Reader(table_models(), frozenset(), surroundings=True).read(body, origin.url, content_type).page
            if same := next((each for each in page.tables if each.index == table.index), None):
                return origin, replace(table, before=same.before, after=same.after)
        return origin, table


@contextmanager
def opened(name: str | None, db: str | None, dataset: str, progress: Watcher | None) -> Iterator[OpenDataset]:
    with connect(resolve(db)) as connection:
        site = find_site(connection, name)
        id_ = datasets.find_dataset(connection, site, dataset) if dataset else datasets.whole_dataset(connection, site)
        update_index(connection, site, id_, progress, is_whole=not dataset)
        yield OpenDataset(connection, site, id_)
