"""A worker process: pages in, and their tables out, ready to copy into the catalogue."""

from functools import partial

from msgspec.structs import replace

from tabletrail.config.models import table_models
from tabletrail.corpus.jobs import PageJob, PageReading
from tabletrail.corpus.profile import profile
from tabletrail.crawler.pool import serve_jobs
from tabletrail.crawler.processes import Parent
from tabletrail.crawler.sources.model import HTML, WIKITEXT
from tabletrail.extract.model import Page
from tabletrail.extract.reader import Reader

# Links resolve only against a web address. A page that has none, such as a saved file, borrows this one.
_STAND_IN = "http://nowhere.invalid"


def serve(parent: Parent) -> None:
    serve_jobs(parent, PageJob, partial(read_job, locale=parent.receive(str)))


def read_job(job: PageJob, locale: str) -> PageReading:
    page = _page(job) if job.url.startswith(("http://", "https://")) else _page_without_address(job)
    title, language = job.title or page.title or page.heading, job.language or page.language
    tables = [profile(table, title, language, locale) for table in page.tables]
    return PageReading(title, language, tables, "; ".join(page.refused))


def _page(job: PageJob) -> Page:
    body, content_type = job.body, job.content_type
    if content_type == WIKITEXT:
        from tabletrail.crawler.sources.wikitext import to_html

        body, content_type = to_html(body.decode(), job.url, job.title).encode(), HTML
    return Reader(table_models(), surroundings=True).read(body, job.url, content_type).page


def _page_without_address(job: PageJob) -> Page:
    scheme, _, path = job.url.partition("://")
    page = _page(replace(job, url=_STAND_IN + path))
    for table in page.tables:
        table.links = [replace(link, url=link.url.replace(_STAND_IN, f"{scheme}://", 1)) for link in table.links]
    return page
