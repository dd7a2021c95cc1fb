"""Loading a wiki or some archives into a corpus."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from tabletrail.config.checks import check_name
from tabletrail.config.settings import Settings
from tabletrail.corpus.indexing import update_index
from tabletrail.corpus.loader import Chunk, Loader
from tabletrail.corpus.profile import hashed, storable
from tabletrail.corpus.progress import CorpusSource, LoadReport, Watcher
from tabletrail.crawler.sources.model import Damage, SourcePage
from tabletrail.crawler.sources.wiki import Articles, Wiki
from tabletrail.crawler.sources.wiki_api import WikiApi
from tabletrail.errors import CrawlError, TabletrailError, UsageError
from tabletrail.extract.values.locales import check_locale
from tabletrail.store.corpus.datasets import note_growth, whole_dataset
from tabletrail.store.corpus.loads import claim_corpus, other_wiki, start_load
from tabletrail.store.corpus.writer import PageWriter
from tabletrail.store.runs import finish_run
from tabletrail.store.server.connection import connect, resolve
from tabletrail.store.sites import locked, save_settings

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
    merge: bool = False
    """Add a wiki to a corpus that holds another."""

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
) -> LoadReport:
    """Loads the articles that are new or changed, so a second call goes on from the first or brings it up to date."""
    load.check()
    wiki.check()
    with closing(WikiApi(wiki.api_url, wiki.contact, wiki.delay, allow_private=allow_private)) as api:
        articles = Articles(api, wiki, load.moment)
        part = wiki.category or (f"titles {hashed(list(wiki.titles)):x}" if wiki.titles else "")
        source = CorpusSource(
            api_url=api.url, category=wiki.category, has_titles=bool(wiki.titles), contact=wiki.contact
        )
        first, pages = _with_first_page(articles)
        listed_by = api.url if wiki.is_whole else ""
        report = _new_report(load, f"{api.url} {part}".strip(), source)
        with _running(load, db, report, first, listed_by, progress) as (loader, writer):
            api.tick = loader.tick
            try:
                loader.load(pages)
            except CrawlError as error:
                report.incomplete.append(f"It stopped early: {error}. Run the same command again to go on.")
            else:
                if wiki.is_whole and articles.listed:
                    report.removed = writer.sweep(load.chunk.number - 1, load.chunk.of)
    return report


def load_archives(
    paths: Sequence[str | os.PathLike[str]],
    load: Load,
    db: str | None = None,
    *,
    base_url: str = "",
    progress: Watcher = lambda _: None,
) -> LoadReport:
    """Loads WARC and WACZ files, Wikimedia Enterprise dumps, MediaWiki XML dumps, and saved pages or folders of them.

    `base_url` is where the pages of a folder, or the articles of an XML dump, are on the web.
    """
    from tabletrail.crawler.sources.archives import Archives

    load.check()
    if not paths:
        raise UsageError("name at least one archive or folder.")
    files = [Path(path) for path in paths]
    first, pages = _with_first_page(Archives(files, load.moment, base_url))
    job = f"archives {hashed([os.fsencode(file.absolute()) for file in files]):x}"
    source = CorpusSource(paths=[storable(str(file.absolute())) for file in files], base_url=base_url)
    with _running(load, db, report := _new_report(load, job, source), first, "", progress) as (loader, _):
        loader.load(pages)
    return report


def _new_report(load: Load, job: str, source: CorpusSource) -> LoadReport:
    source = replace(source, as_of=load.moment)
    return LoadReport(name=load.name, source=source, job=f"{job} {load.chunk}", chunk=str(load.chunk))


def _with_first_page(
    source: Iterable[SourcePage | Damage],
) -> tuple[SourcePage | None, Iterator[SourcePage | Damage]]:
    """The first page, and the whole source with that page still in it."""
    rest, begun = iter(source), []
    for found in rest:
        begun.append(found)
        if isinstance(found, SourcePage):
            return found, chain(begun, rest)
    return None, iter(begun)


@contextmanager
def _running(
    load: Load, db: str | None, report: LoadReport, first: SourcePage | None, listed_by: str, progress: Watcher
) -> Iterator[tuple[Loader, PageWriter]]:
    """`listed_by` names the wiki if all its articles are loaded, so that those which it no longer lists can go."""
    with connect(resolve(db)) as connection, locked(connection, load.name, report.job):
        site = claim_corpus(connection, Settings(name=load.name))
        wiki = storable(first.wiki) if first and first.page_id is not None else None
        if wiki is not None and not load.merge and (other := other_wiki(connection, site, wiki)):
            raise UsageError(
                f"{site.name} holds another wiki, with pages such as {other}. Choose another --name, or add --merge."
            )
        if load.locale:
            save_settings(connection, site, replace(site.settings, locale=load.locale), None)
        dataset_id = whole_dataset(connection, site)
        update_index(connection, site, dataset_id, progress)
        writer = PageWriter(connection, site, dataset_id, listed_by)
        loader = Loader(report, progress, writer, load.locale or site.settings.locale, load.chunk, again=load.again)
        run_id = start_load(connection, site, report.job, report)
        try:
            yield loader, writer
            note_growth(connection, report.tables)
        except BaseException as error:
            with suppress(Exception):  # The first error is the one to report.
                report.incomplete.append(str(error) or "Interrupted.")
                finish_run(
                    connection, run_id, "failed" if isinstance(error, TabletrailError) else "interrupted", report
                )
            raise
        finish_run(connection, run_id, "incomplete" if report.incomplete else "complete", report)
