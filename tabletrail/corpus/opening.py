"""Opens a site's tables for reading. A crawled site is indexed on first use, and again after each run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

from tabletrail.corpus.loader import Chunk, Loader
from tabletrail.corpus.progress import Loaded, Watcher
from tabletrail.crawler.sources.model import Content, Entry
from tabletrail.store.corpus.crawled import CrawledPage, crawled_pages, indexing, stored_body
from tabletrail.store.corpus.datasets import find_dataset, whole_dataset
from tabletrail.store.corpus.writer import Shelf
from tabletrail.store.server.connection import Connection, connect, resolve
from tabletrail.store.sites import Site, find_site


class Opened(NamedTuple):
    connection: Connection
    site: Site
    dataset_id: int


@contextmanager
def opened(name: str | None, db: str | None, dataset: str, progress: Watcher | None) -> Iterator[Opened]:
    with connect(resolve(db)) as connection:
        site = find_site(connection, name)
        dataset_id = find_dataset(connection, site, dataset) if dataset else whole_dataset(connection, site)
        if site.kind == "crawl" and not dataset:
            with indexing(connection, site, dataset_id) as is_behind:
                if is_behind:
                    _index(connection, site, dataset_id, progress or (lambda _: None))
        yield Opened(connection, site, dataset_id)


def _index(connection: Connection, site: Site, dataset_id: int, progress: Watcher) -> None:
    """The stored pages are read anew, since a crawl does not stop for the words around a table."""

    def read(page: CrawledPage) -> Content | None:
        stored = stored_body(connection, page.snapshot_id) if page.has_tables else (b"", "")
        return Content(*stored) if stored else None

    pages = crawled_pages(connection, site)
    entries = (
        Entry(page.url, page.url, str(page.snapshot_id), partial(read, page), share=number / len(pages))
        for number, page in enumerate(pages, 1)
    )
    with closing(Shelf(connection, dataset_id, "crawl")) as shelf:
        Loader(Loaded(name=site.name), progress, site.settings.locale, Chunk()).load(entries, shelf)
        shelf.sweep(0, 1)
