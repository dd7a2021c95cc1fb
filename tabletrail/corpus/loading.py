"""Loading a wiki or some archives into a corpus."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from tabletrail.config.checks import check_name
from tabletrail.config.settings import Settings
from tabletrail.corpus.loader import Chunk, Loader
from tabletrail.corpus.profile import hashed
from tabletrail.corpus.progress import Loaded, Watcher
from tabletrail.crawler.sources.wiki import Articles, Wiki
from tabletrail.crawler.sources.wiki_api import Api
from tabletrail.errors import CrawlError, TabletrailError, UsageError
from tabletrail.extract.values.locales import check_locale
from tabletrail.store.corpus.datasets import whole_dataset
from tabletrail.store.corpus.loads import claimed, start_load
from tabletrail.store.corpus.writer import Shelf
from tabletrail.store.runs import finish_run
from tabletrail.store.server.connection import connect, resolve
from tabletrail.store.sites import save_settings

_FIRST_YEAR = 1970


@dataclass(frozen=True)
class Load:
    """Which corpus to fill, and with which share of the source."""

    name: str
    chunk: Chunk = field(default_factory=Chunk)
    as_of: datetime | None = None
    """Read each article as it was then. Without a time zone, it is UTC."""
    locale: str = ""
    """How numbers and dates are written, if the pages do not say. The corpus goes on using it until given another."""
    again: bool = False
    """Read even the pages that are loaded and have not changed."""

    @property
    def moment(self) -> datetime | None:
        return self.as_of.replace(tzinfo=self.as_of.tzinfo or UTC) if self.as_of else None

    def check(self) -> None:
        check_name(self.name)
        self.chunk.check()
        if self.locale:
            check_locale(self.locale)
        if self.as_of and self.as_of.year < _FIRST_YEAR:
            raise UsageError(f"no wiki goes back to the year {self.as_of.year}.")
        if self.moment and self.moment > datetime.now(UTC):
            raise UsageError(
                f"{self.moment:%Y-%m-%d %H:%M %Z} is in the future. Leave out --as-of to read it as it is."
            )


def load_wiki(
    wiki: Wiki, load: Load, db: str | None = None, *, allow_private: bool = True, progress: Watcher = lambda _: None
) -> Loaded:
    """Loads the articles that are new or changed, so a second call goes on from the first or brings it up to date."""
    load.check()
    wiki.check()
    loaders: list[Loader] = []

    def tick() -> None:
        for loader in loaders:
            loader.tick()

    with closing(Api(wiki.api_url, wiki.contact, wiki.delay, tick, allow_private=allow_private)) as api:
        articles = Articles(api, wiki, load.moment)
        part = wiki.category or (f"titles {hashed(list(wiki.titles)):x}" if wiki.titles else "")
        source = api.url if wiki.is_whole else ""
        with _running(load, db, f"{api.url} {part}".strip(), source, progress) as (loader, shelf, report):
            loaders.append(loader)
            try:
                loader.load(articles, shelf)
            except CrawlError as error:
                report.incomplete.append(f"It stopped early: {error}. Run the same command again to go on.")
            else:
                if wiki.is_whole and articles.listed:
                    report.removed = shelf.sweep(load.chunk.number - 1, load.chunk.of)
    return report


def load_archives(
    paths: Sequence[str | os.PathLike[str]],
    load: Load,
    db: str | None = None,
    *,
    base_url: str = "",
    progress: Watcher = lambda _: None,
) -> Loaded:
    """Loads WARC files, Wikimedia Enterprise dumps, MediaWiki XML dumps, and HTML files or folders of them.

    `base_url` is where the pages of a folder, or the articles of an XML dump, are on the web.
    """
    from tabletrail.crawler.sources.archives import Archives

    load.check()
    if not paths:
        raise UsageError("name at least one archive or folder.")
    files = [Path(path) for path in paths]
    archives = Archives(files, load.moment, base_url)
    job = f"archives {hashed([os.fsencode(file.absolute()) for file in files]):x}"
    with _running(load, db, job, "", progress) as (loader, shelf, report):
        loader.load(archives, shelf)
    return report


@contextmanager
def _running(
    load: Load, db: str | None, job: str, source: str, progress: Watcher
) -> Iterator[tuple[Loader, Shelf, Loaded]]:
    report = Loaded(name=load.name, job=f"{job} {load.chunk}", chunk=str(load.chunk))
    with connect(resolve(db)) as connection, claimed(connection, Settings(name=load.name), report.job) as site:
        if load.locale:
            save_settings(connection, site, replace(site.settings, locale=load.locale), None)
        loader = Loader(report, progress, load.locale or site.settings.locale, load.chunk, again=load.again)
        run_id = start_load(connection, site, report.job, report)
        try:
            yield loader, Shelf(connection, whole_dataset(connection, site), source), report
        except BaseException as error:
            with suppress(Exception):  # The first error is the one to report.
                report.incomplete.append(str(error) or "Interrupted.")
                finish_run(
                    connection, run_id, "failed" if isinstance(error, TabletrailError) else "interrupted", report
                )
            raise
        finish_run(connection, run_id, "incomplete" if report.incomplete else "complete", report)
