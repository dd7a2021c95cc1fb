"""Reading a page: its tables, and the links to follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from tabletrail.base.steps import Steps, finished
from tabletrail.config.models import table_models
from tabletrail.config.settings import Settings
from tabletrail.crawler.menus import with_thin_menus
from tabletrail.crawler.taggers import Taggers
from tabletrail.extract.data.packed import gunzip
from tabletrail.extract.media import format_of
from tabletrail.extract.model import RecordSet
from tabletrail.extract.reader import PageContent, Reader
from tabletrail.extract.tables.templates import Verdicts
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.offers import main_lists
from tabletrail.graph.forms.row_links import DOUBTFUL_ROWS, RowLinks
from tabletrail.graph.links.choices import is_given
from tabletrail.graph.links.follow import LinkRules
from tabletrail.graph.links.sitemaps import is_sitemap, sitemap_entries
from tabletrail.graph.requests import is_form_key
from tabletrail.graph.source import PageOutline


def read_page(
    body: bytes, url: str, content_type: str, settings: Settings, *, search: bool = True
) -> tuple[PageOutline, list[RecordSet]]:
    """With `search`, a page without tables lists the links to try for some. Raises PageError past a limit."""
    key = without_fragment(absolute("", url) or url)
    return finished(PageReader(settings).steps(body, key, content_type, search=search))


class PageReader:
    """`read_page` for many pages, whose URLs are in normal form."""

    def __init__(self, settings: Settings, *, verdicts: Verdicts | None = None) -> None:
        self._reader = Reader(
            table_models(),
            settings.finders.wanted(),
            force_reef=settings.reef,
            list_rules=settings.lists,
            verdicts=verdicts,
        )
        self._rules = LinkRules(settings)
        self._taggers = Taggers(settings.taggers)
        links = settings.links
        is_chosen = any(map(is_given, (links.only, links.follow, links.skip, links.pager)))
        self._needs_menus = is_chosen or bool(settings.taggers or settings.lists)

    def steps(
        self,
        body: bytes,
        key: str,
        content_type: str,
        *,
        search: bool,
        headers: Mapping[str, str] | None = None,
        stylesheets: dict[str, str] | None = None,
        continued: Sequence[str] = (),
    ) -> Steps[tuple[PageOutline, list[RecordSet]]]:
        """`headers` are the reply's. A form's reply says in them which URL its links start from."""
        headers = headers or {}
        url = headers.get("Content-Location", key)
        if url.endswith((".xml.gz", ".txt.gz")) and format_of(body, url, content_type) == "gzip":
            body = gunzip(body)
        if search and is_sitemap(body):
            return self._rules.sitemap(sitemap_entries(body, url), url), []
        read = partial(
            self._reader.steps, url=url, content_type=content_type, stylesheets=stylesheets, continued=continued
        )
        keeps_menus = search or self._needs_menus or is_form_key(key) or "html" not in content_type
        if not keeps_menus and len(shorter := with_thin_menus(body)) < len(body):
            outline, tables = yield from self._outlined(read(shorter), key, headers, continued, search)
            if not outline.missing:  # That is judged partly by how much text the whole page has.
                return outline, tables
        return (yield from self._outlined(read(body), key, headers, continued, search))

    def _outlined(
        self, reading: Steps[PageContent], key: str, headers: Mapping[str, str], continued: Sequence[str], search: bool
    ) -> Steps[tuple[PageOutline, list[RecordSet]]]:
        content = yield from reading
        yield
        controls = PageControls(content.document) if content.document else None
        row_links = RowLinks(controls, key) if controls and main_lists(content.page) else None
        if row_links:
            marked = finished(self._reader.html_steps(row_links.marked(), continued))
            content = replace(marked, document=content.document)
            row_links.resolve(content.page)
        page = content.page
        page.url = key
        if content.document:
            page.tags = self._taggers.tags(content.document, headers.get("Content-Location", key))
        outline = self._rules.outline(content, controls, headers, search=search)
        outline.continued = list(continued)
        if row_links is not None and row_links.has_doubtful:
            outline.notices.append(DOUBTFUL_ROWS)
        tables, page.tables = page.tables, []
        return outline, tables
