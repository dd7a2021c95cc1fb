"""Reading a page: its tables, and the links to follow from it."""

from tabletrail.config.models import table_models
from tabletrail.config.settings import Settings
from tabletrail.crawler.taggers import Taggers
from tabletrail.extract.data.packed import gunzip
from tabletrail.extract.media import format_of
from tabletrail.extract.model import RecordSet
from tabletrail.extract.reader import Reader
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.links.follow import LinkRules
from tabletrail.graph.links.sitemaps import is_sitemap, sitemap_entries
from tabletrail.graph.source import Outline


def read_page(
    body: bytes, url: str, content_type: str, settings: Settings, *, search: bool = True
) -> tuple[Outline, list[RecordSet]]:
    """With `search`, a page without tables lists the links to try for some. Raises PageError past a limit."""
    return PageReader(settings).read(body, without_fragment(absolute("", url) or url), content_type, search=search)


class PageReader:
    """`read_page` for many pages, whose URLs are in normal form."""

    def __init__(self, settings: Settings, *, surroundings: bool = False) -> None:
        self._reader = Reader(table_models(), surroundings=surroundings)
        self._rules = LinkRules(settings)
        self._taggers = Taggers(settings.taggers)

    def read(self, body: bytes, url: str, content_type: str, *, search: bool) -> tuple[Outline, list[RecordSet]]:
        if url.endswith((".xml.gz", ".txt.gz")) and format_of(body, url, content_type) == "gzip":
            body = gunzip(body)
        if search and is_sitemap(body):
            return self._rules.sitemap(sitemap_entries(body, url), url), []
        content = self._reader.read(body, url, content_type)
        page = content.page
        if content.document:
            page.tags = self._taggers.tags(content.document)
        outline = self._rules.outline(content, search=search)
        tables, page.tables = page.tables, []
        return outline, tables
