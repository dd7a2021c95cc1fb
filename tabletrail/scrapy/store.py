"""A downloader middleware that stores a spider's responses as a tabletrail site."""

import io
import logging
import tempfile
from collections import Counter
from pathlib import Path
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from warcio import StatusAndHeaders, WARCWriter

from tabletrail.config.settings import Settings
from tabletrail.crawler.reading import read_page
from tabletrail.errors import PageError, TabletrailError
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.runs.crawl import crawl
from tabletrail.runs.options import RunOptions

logger = logging.getLogger(__name__)

_DEPTH = 20  # The spider has already chosen how far to go.
_UNANSWERED = 504


class StoreResponses:
    """Writes the responses to a temporary web archive, and crawls that when the spider has finished.

    A page with records is a start page, unless the records or the pager of an earlier page link to it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        self._file = tempfile.NamedTemporaryFile(suffix=".warc.gz")  # noqa: SIM115
        self._archive = WARCWriter(self._file)
        self._start: list[str] = []
        self._without_records: list[str] = []
        self._linked: set[str] = set()
        self._posts = Counter[str]()
        crawler.signals.connect(self._finish, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.url.endswith("/robots.txt"):
            return response
        url, content_type = self._address(request), (response.headers.get("Content-Type") or b"").decode("latin-1")
        earlier = [_normal(each) for each in request.meta.get("redirect_urls", ())]
        is_linked = not self._linked.isdisjoint([url, *earlier])
        for each in self._linked.intersection(earlier) - {url}:
            self._write(each, 302, [("Location", url)], b"")
        self._write(url, response.status, [("Content-Type", content_type)], response.body)
        if response.status == 200:
            self._note_links(url, content_type, response.body, is_linked=is_linked)
        elif response.status >= 500 and not is_linked:
            self._start.append(url)  # The run is then incomplete, and the page's earlier rows stay.
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, IgnoreRequest):
            self.process_response(request, Response(request.url, status=_UNANSWERED))

    def _address(self, request: Request) -> str:
        """What was posted may be a password, so such responses are only numbered."""
        url = _normal(request.url)
        if request.method == "GET":
            return url
        self._posts[url] += 1
        return f"{url}{'&' if '?' in url else '?'}tabletrail-post={self._posts[url]}"

    def _write(self, url: str, status: int, headers: list[tuple[str, str]], body: bytes) -> None:
        head = StatusAndHeaders(f"{status} -", headers, protocol="HTTP/1.1")
        record = self._archive.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=head)
        self._archive.write_record(record)

    def _note_links(self, url: str, content_type: str, body: bytes, *, is_linked: bool) -> None:
        try:
            outline, _ = read_page(body, url, content_type, Settings(start=[url]), search=False)
        except PageError:
            return
        if not is_linked:
            (self._start if outline.records else self._without_records).append(url)
        if is_linked or outline.records:
            kinds = ("row", "pager", "part", "content") if is_linked else ("row", "pager", "part")
            self._linked.update(link.url for link in outline.follow if link.kind in kinds)

    def _finish(self, spider: Spider, reason: str) -> None:
        with self._file:
            self._file.flush()
            if reason == "shutdown" or not (start := self._start or self._without_records):
                logger.warning("tabletrail changed nothing, as the spider was stopped or fetched no page.")
                return
            name, site_file = self._settings.get("TABLETRAIL_SITE", spider.name), self._settings["TABLETRAIL_SITE_FILE"]
            options = RunOptions(start, name, site_file, _DEPTH, max_pages=1 << 30, archive=Path(self._file.name))
            try:
                report = crawl(options, self._settings["TABLETRAIL_DB"])
            except TabletrailError as error:
                logger.error("tabletrail: %s", error)
                return
        relations = ", ".join(f"{each.name} ({each.rows:,} rows)" for each in report.relations)
        logger.info("tabletrail stored the site %s: %s", report.name, relations)
        for shortcoming in report.incomplete:
            logger.warning("tabletrail: %s", shortcoming)


def _normal(url: str) -> str:
    return without_fragment(absolute("", url) or url)
