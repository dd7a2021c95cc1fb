"""A process that reads a corpus's pages, and works out all that is stored of them but the stems of their words."""

from dataclasses import replace
from functools import partial

from msgspec import Struct
from msgspec.json import encode

from tabletrail.base.steps import Steps
from tabletrail.config.models import table_models
from tabletrail.corpus.profile import page_update, storable
from tabletrail.crawler.pool import serve_jobs
from tabletrail.crawler.processes import ParentProcess
from tabletrail.crawler.sources.model import HTML
from tabletrail.extract.html.document import Document, parse
from tabletrail.extract.reader import PageContent, Reader
from tabletrail.store.corpus.records import CorpusPage, PageUpdate
from tabletrail.store.pages.records import Reading, Summary, compress

_ARTICLE_CHARACTERS, _ARTICLE_SHARE = 5000, 0.4
# Only a crawl compares one reading of a page with another, or walks on from it.
_NO_SUMMARY = Summary(b"", "", False, b"", b"[]", b"{}")


class LoadTask(Struct, array_like=True, gc=False):
    page: CorpusPage
    url: str
    """The address that its links start from."""
    body: bytes
    content_type: str


def serve(parent: ParentProcess) -> None:
    locale = parent.receive(str)
    reader = Reader(table_models(), frozenset(("lists", "embedded")), surroundings=True, secondary_lists=False)
    serve_jobs(parent, LoadTask, partial(_update, reader, locale))


def _read(task: LoadTask, reader: Reader) -> Steps[PageContent]:
    if task.page.page_id is None or task.content_type != HTML:
        return (yield from reader.steps(task.body, task.url, task.content_type))
    if _is_mostly_prose(article := parse(task.body, task.url, HTML)):
        reader = replace(reader, finders=reader.finders - {"lists"})
    return (yield from reader.html_steps(article))


def _is_mostly_prose(article: Document) -> bool:
    """Whether a wiki's article has so much prose that no list in it would be taken for its main content.

    Looking for lists is half the work of reading one. This holds only in a wiki, since elsewhere the paragraphs may be
    the records.
    """
    prose = sum(len(paragraph.text()) for paragraph in article.tree.css(":is(body, section, .mw-parser-output) > p"))
    body = article.tree.body
    return body is not None and prose > _ARTICLE_CHARACTERS and prose > _ARTICLE_SHARE * len(body.text())


def _update(reader: Reader, locale: str, task: LoadTask) -> Steps[PageUpdate]:
    read = (yield from _read(task, reader)).page
    yield
    task.page.problem = storable("; ".join(read.refused))
    update = page_update(task.page, read, locale, joinable=True)
    tables, rows = list(map(encode, read.tables)), sum(len(table.rows) for table in read.tables)
    update.reading = Reading(task.url, _NO_SUMMARY, task.content_type, compress(task.body), tables, rows)
    return update
