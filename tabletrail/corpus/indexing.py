"""Brings a dataset's index up to date. A crawled site is indexed from its stored tables, with no page read again."""

from tabletrail.corpus.profile import hashed, page_update, profiled
from tabletrail.corpus.progress import LoadProgress, Watcher
from tabletrail.store.corpus import crawled, datasets
from tabletrail.store.corpus.records import CorpusPage
from tabletrail.store.corpus.tables import TableWriter
from tabletrail.store.corpus.writer import PageWriter
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_PAGES_AT_ONCE = 200


def update_index(
    connection: Connection, site: StoredSite, dataset_id: int, progress: Watcher | None, *, is_whole: bool = True
) -> None:
    """A second caller waits for the first. A crawl waits for neither."""
    is_crawl = is_whole and site.kind == "crawl"
    if datasets.is_indexed(connection, dataset_id) and not (is_crawl and crawled.run_to_index(connection, dataset_id)):
        return
    watch = progress or (lambda _: None)
    with datasets.indexing(connection, dataset_id):
        if not datasets.is_indexed(connection, dataset_id):
            _index_older_tables(connection, site, dataset_id, watch, joinable=is_whole and not is_crawl)
        if is_crawl and (run := crawled.run_to_index(connection, dataset_id)):
            _index_crawl(connection, site, dataset_id, watch)
            crawled.mark_indexed(connection, dataset_id, run)


def _index_older_tables(
    connection: Connection, site: StoredSite, dataset_id: int, watch: Watcher, *, joinable: bool
) -> None:
    """Those that were stored before the index had its present form. If this is cut off, the next call goes on."""
    writer, locale, count = TableWriter(connection, dataset_id), site.settings.locale, 0
    for batch in datasets.batches(connection, dataset_id, only_unindexed=True):
        with connection.transaction():
            writer.index([(origin, *profiled(table, origin, locale, joinable=joinable)) for origin, table in batch])
        count += len(batch)
        watch(LoadProgress(tables=count))
    datasets.mark_indexed(connection, dataset_id)
    datasets.note_growth(connection, count)


def _index_crawl(connection: Connection, site: StoredSite, dataset_id: int, watch: Watcher) -> None:
    pages, count = crawled.current_pages(connection, site), 0
    writer = PageWriter(connection, site, dataset_id, "crawl")
    for first in range(0, len(pages), _PAGES_AT_ONCE):
        batch = {
            snapshot_id: CorpusPage(hashed(url), f"{snapshot_id} {site.settings.locale}", url)
            for url, snapshot_id in pages[first : first + _PAGES_AT_ONCE]
        }
        known = writer.look_up([page.key for page in batch.values()])
        changed = [i for i, page in batch.items() if page.key not in known or known[page.key].version != page.version]
        updates = []
        for snapshot_id, stored in crawled.stored_pages(connection, changed).items():
            updates.append(update := page_update(batch[snapshot_id], stored, site.settings.locale))
            update.snapshot_id = snapshot_id
            count += len(update.tables)
        writer.save(updates)
        watch(LoadProgress(read=first + len(batch), tables=count, left=len(pages) - first - len(batch)))
    writer.sweep()
    datasets.note_growth(connection, count)
