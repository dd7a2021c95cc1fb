"""Trying corrections: what a site would become under them, and those that are made by pointing. Nothing is changed."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec

from tabletrail.config.corrections import Document, to_settings
from tabletrail.crawler.crawl import CrawlOptions
from tabletrail.crawler.gather import reread_on, run_crawl
from tabletrail.crawler.report import Progress
from tabletrail.errors import CrawlError, UsageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.tagger.report import Example
from tabletrail.runs.options import RunOptions, public
from tabletrail.runs.plan import Samples, sample_rows
from tabletrail.runs.report import doubts
from tabletrail.schema.plan.existing import Existing
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.planner import plan_site
from tabletrail.store.pages.memory import PagesInMemory
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.publish.existing import existing
from tabletrail.store.query.origins import copy_body, published_copy
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite, locked


class Trial(NamedTuple):
    plan: Plan
    samples: Samples
    notices: list[str]


class StartPage(msgspec.Struct):
    url: str
    body: bytes
    content_type: str


def start_page(options: RunOptions, allow_private: bool, progress: Callable[[Progress], None]) -> StartPage:
    """The first of a new site, fetched as its crawl would fetch it."""
    given, pages = options.settings(), PagesInMemory()
    settings = msgspec.structs.replace(given, start=given.start[:1], depth=0, max_pages=1)
    failures = run_crawl(settings, pages, CrawlOptions(), None, allow_private, progress).report().start_failures
    if not (read := pages.outdated(fingerprint="")):
        raise CrawlError(f"Could not read {given.start[0]}: {', '.join(failures.values())}.")
    return StartPage(read[0].url, read[0].body, read[0].content_type)


def try_out(connection: Connection, site: StoredSite, corrections: Document, tick: Callable[[], None]) -> Trial:
    """`tick` is called now and then, and may raise to give up."""
    settings = public(to_settings({**corrections, "name": site.name}))
    with locked(connection, site.name), connection.transaction(force_rollback=True):
        reread_on(connection, site.id, settings, tick)
        published = existing(connection, site) if site.plan and not site.plan.provisional else Existing()
        planned = plan_site(StoredPages(connection, site.id, tick), settings, published)
        return Trial(planned.plan, sample_rows(planned), [*planned.notes, *doubts(planned.plan)])


def with_tagger(
    connection: Connection,
    site: StoredSite,
    corrections: Document,
    column: str,
    examples: Mapping[str, Mapping[str, str]],
) -> Document:
    """With one more tagger, learnt from the value of each field on some stored pages.

    It reads the pages behind the link `column`, or with none, those in the first example's folder.
    """
    from tabletrail.extract.tagger.learn.lesson import ExamplePage, learn_from

    pages = []
    for url, fields in examples.items():
        if (copy := published_copy(connection, site.id, url, None)) is None:
            raise UsageError(f"{site.name} has no stored copy of {url}")
        body, content_type = copy_body(connection, copy.snapshot)
        values = {name: [Example(text)] for name, text in fields.items()}
        pages.append(ExamplePage(url, parse(body, url, content_type), values))
    folder = next(iter(examples)).rstrip("/").rpartition("/")[0]
    learnt = {"column": column} if column else {"pattern": "^" + re.escape(f"{folder}/")}
    learnt["content"] = msgspec.json.encode(learn_from(pages).tagger, order="deterministic").decode()
    return corrections | {"taggers": [*corrections.get("taggers", []), learnt]}
