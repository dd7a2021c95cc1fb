"""Reading a page: its tables, and the links to follow from it."""

import zlib

from tabletrail.config.models import table_models
from tabletrail.config.settings import Settings
from tabletrail.crawler.taggers import Taggers
from tabletrail.errors import PageError
from tabletrail.extract.fields.facts import facts
from tabletrail.extract.html.document import MAX_BYTES, parse
from tabletrail.extract.model import RecordSet
from tabletrail.extract.page import read
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.links.follow import LinkRules
from tabletrail.graph.links.search import is_sitemap
from tabletrail.graph.source import Outline


def read_page(
    body: bytes, url: str, content_type: str, settings: Settings, *, search: bool = True
) -> tuple[Outline, list[RecordSet]]:
    """With `search`, a page without tables lists the links to try for some. Raises PageError past a limit."""
    return PageReader(settings).read(body, without_fragment(absolute("", url) or url), content_type, search=search)


class PageReader:
    """`read_page` for many pages, whose URLs are in normal form."""

    def __init__(self, settings: Settings) -> None:
        self._rules = LinkRules(settings)
        self._taggers = Taggers(settings.taggers)

    def read(self, body: bytes, url: str, content_type: str, *, search: bool) -> tuple[Outline, list[RecordSet]]:
        if url.endswith(".xml.gz") and body.startswith(b"\x1f\x8b"):
            body = _gunzip(body)
        if search and is_sitemap(body):
            return self._rules.sitemap(body, url), []
        document = parse(body, url, content_type)
        page = read(document, table_models())
        page.facts, page.tags = facts(document, page), self._taggers.tags(document)
        outline = self._rules.outline(document, page, search=search)
        tables, page.tables = page.tables, []
        return outline, tables


def _gunzip(body: bytes) -> bytes:
    inflater = zlib.decompressobj(wbits=31)
    try:
        body = inflater.decompress(body, MAX_BYTES)
    except zlib.error:
        raise PageError("the sitemap is corrupt") from None
    if not inflater.eof:
        raise PageError(f"the sitemap is incomplete, or larger than {MAX_BYTES >> 20} MiB")
    return body
