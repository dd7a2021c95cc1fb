"""WARC files (ISO 28500)."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from tabletrail.crawler.sources.model import PageBody, SourcePage
from tabletrail.crawler.sources.payload import CUT_SHORT, payload
from tabletrail.crawler.sources.streams import (
    BLOCK_BYTES,
    AlteredArchive,
    ArchiveStream,
    BrokenArchive,
    TruncatedArchive,
    open_streams,
)
from tabletrail.errors import PageError
from tabletrail.extract.html.document import MAX_BYTES
from tabletrail.extract.media import may_be_readable, stated_format
from tabletrail.extract.urls import absolute, without_fragment

PAGE_STATUSES = (200, 203)
_NOT_MODIFIED = 304


@dataclass(slots=True)
class Capture:
    """One HTTP response."""

    url: str
    at: datetime | None
    status: int
    content_type: str
    location: str
    names: list[str]
    """What a revisit record can call it by. A revisit has those of the response that it repeats."""
    is_revisit: bool = False
    body: bytes = b""
    problem: str = ""
    """Why the body cannot be used."""

    @property
    def is_page(self) -> bool:
        """Whether a crawl that asked for it would read it."""
        return self.status in PAGE_STATUSES and may_be_readable(self.content_type)

    @property
    def may_hold_records(self) -> bool:
        """Nobody asked for what a load finds, so it takes only what says that it is a page or a data file."""
        return self.is_page and stated_format(self.url, self.content_type) not in (None, "zip", "gzip")

    @property
    def is_stylesheet(self) -> bool:
        return self.status in PAGE_STATUSES and self.content_type.lower().startswith("text/css")

    def content(self) -> PageBody:
        if self.problem:
            raise PageError(self.problem)
        return PageBody(self.body, self.content_type)

    def entry(self) -> SourcePage:
        version = f"{self.at} {zlib.crc32(self.body):x}"
        return SourcePage(self.url, self.url, version, self.content, captured_at=self.at, held_bytes=len(self.body))


class WarcReader:
    """Reads a set of WARC files. A revisit record has no body, and repeats that of a response in any of them.

    Revisits are set aside, and `revisits` finds their bodies in a second pass. Memory then never holds many bodies.
    """

    def __init__(self) -> None:
        self._waiting: dict[int, Capture] = {}
        self._waiting_for: dict[str, list[int]] = defaultdict(list)

    def responses(self, stream: ArchiveStream) -> Iterator[Capture]:
        """Raises BrokenArchive."""
        for capture in _captures(stream):
            if capture.is_revisit and (capture.is_page or capture.status == _NOT_MODIFIED):
                number = len(self._waiting)
                self._waiting[number] = capture
                for name in capture.names:
                    self._waiting_for[name].append(number)
            else:
                yield capture

    def revisits(self, paths: Iterable[Path]) -> Iterator[Capture]:
        """Call this once `responses` has read all the files."""
        for path in paths if self._waiting else ():
            with suppress(BrokenArchive):  # The first pass has reported it.
                yield from self._revisits_of(path)
        problem = "it repeats a response that is in another WARC file. Load the two together"
        for revisit in self._waiting.values():
            yield replace(revisit, status=200, content_type="text/html", problem=problem)

    def _revisits_of(self, path: Path) -> Iterator[Capture]:
        for stream in open_streams(path):
            for original in _captures(stream):
                if not self._waiting:
                    return
                if original.is_revisit or original.status not in PAGE_STATUSES or original.problem:
                    continue
                for name in original.names:
                    for number in self._waiting_for.pop(name, ()):
                        if revisit := self._waiting.pop(number, None):
                            yield replace(original, url=revisit.url, at=revisit.at)


def _captures(stream: ArchiveStream) -> Iterator[Capture]:
    """Every response and revisit, with the bodies of the responses that are pages."""
    records = WARCIterator(stream, block_size=BLOCK_BYTES)
    try:
        for record in records:
            if record.rec_headers.get_header("Content-Length") is None:
                raise TruncatedArchive
            capture = _capture(record)
            try:
                # This reaches the checksum of a record that is compressed by itself.
                records.read_to_end()
            except BrokenArchive as error:
                if capture and not (record.raw_stream.limit or records.err_count or isinstance(error, AlteredArchive)):
                    yield capture  # The fault is in the next record.
                raise
            if record.raw_stream.limit:
                raise TruncatedArchive
            if records.err_count:
                raise BrokenArchive("is corrupt (a record is not as long as it says)")
            if capture:
                yield capture
    except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):  # The last is for a missing header.
        raise BrokenArchive("is corrupt (a record has no proper header)") from None
    if records.offset < stream.delivered:  # warcio takes an end within a record's headers for the proper one.
        raise TruncatedArchive


def _capture(record: Any) -> Capture | None:
    warc, http = record.rec_headers.get_header, record.http_headers
    url = absolute("", warc("WARC-Target-URI") or "")
    if not url or record.rec_type not in ("response", "resource", "revisit"):
        return None
    is_revisit = record.rec_type == "revisit"
    if http:
        status, header = int(code) if (code := http.get_statuscode()).isdecimal() else 0, http.get_header
    else:
        status, header = _NOT_MODIFIED if is_revisit else 200, warc
    capture = Capture(
        without_fragment(url),
        _moment(warc("WARC-Date") or ""),
        status,
        header("Content-Type") or "",
        header("Location") or "",
        _names(warc, is_revisit),
        is_revisit,
    )
    if is_revisit or not (capture.is_page or capture.is_stylesheet):
        return capture
    try:
        if warc("WARC-Truncated"):
            raise PageError(CUT_SHORT)
        capture.body = payload(record.raw_stream.read(MAX_BYTES + 1), header)
    except PageError as error:
        capture.problem = str(error)
    return capture


def _names(warc: Any, is_revisit: bool) -> list[str]:
    """A revisit points to a response by its payload's digest, its record id, or its address and date."""
    if is_revisit:
        url = warc("WARC-Refers-To-Target-URI") or warc("WARC-Target-URI")
        record_id, date = warc("WARC-Refers-To"), warc("WARC-Refers-To-Date")
    else:
        url, record_id, date = warc("WARC-Target-URI"), warc("WARC-Record-ID"), warc("WARC-Date")
    return list(filter(None, [warc("WARC-Payload-Digest"), record_id, date and f"{url} {date}"]))


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
