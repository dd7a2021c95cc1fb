"""WARC files (ISO 28500)."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from tabletrail.crawler.sources.model import Content, Entry
from tabletrail.crawler.sources.streams import BLOCK_BYTES, Altered, Broken, Stream, Truncated
from tabletrail.errors import PageError
from tabletrail.extract.html.document import MAX_BYTES
from tabletrail.extract.urls import absolute, without_fragment

PAGE_STATUSES = (200, 203)
_PAGE_TYPES = ("text/html", "application/xhtml+xml")


@dataclass(slots=True)
class Capture:
    """One HTTP answer."""

    url: str
    at: datetime | None
    status: int
    content_type: str
    location: str
    body: bytes = b""
    problem: str = ""
    """Why the body cannot be used."""

    @property
    def is_page(self) -> bool:
        return self.status in PAGE_STATUSES and self.content_type.lower().startswith(_PAGE_TYPES)

    def content(self) -> Content:
        if self.problem:
            raise PageError(self.problem)
        return Content(self.body, self.content_type)


def entries(stream: Stream) -> Iterator[Entry]:
    for each in captures(stream):
        if each.is_page:
            version = f"{each.at} {zlib.crc32(each.body):x}"
            yield Entry(each.url, each.url, version, each.content, captured_at=each.at, held_bytes=len(each.body))


def captures(stream: Stream) -> Iterator[Capture]:
    """Every answer, with the bodies of those that are pages. Raises Broken."""
    records = WARCIterator(stream, block_size=BLOCK_BYTES)
    try:
        for record in records:
            if record.rec_headers.get_header("Content-Length") is None:
                raise Truncated
            capture = _capture(record)
            try:
                # This reaches the checksum of a record that is compressed by itself.
                records.read_to_end()
            except Broken as error:
                if capture and not (record.raw_stream.limit or records.err_count or isinstance(error, Altered)):
                    yield capture  # The fault is in the next record.
                raise
            if record.raw_stream.limit:
                raise Truncated
            if records.err_count:
                raise Broken("is corrupt (a record is not as long as it says)")
            if capture:
                yield capture
    except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):  # The last is for a missing header.
        raise Broken("is corrupt (a record has no proper header)") from None
    if records.offset < stream.delivered:  # warcio takes an end within a record's headers for the proper one.
        raise Truncated


def _capture(record: Any) -> Capture | None:
    warc, http = record.rec_headers.get_header, record.http_headers
    if record.rec_type not in ("response", "resource") or not (url := absolute("", warc("WARC-Target-URI") or "")):
        return None
    status, header = (http.get_statuscode(), http.get_header) if http else ("200", warc)
    capture = Capture(
        without_fragment(url),
        _moment(warc("WARC-Date") or ""),
        int(status) if status.isdecimal() else 0,
        header("Content-Type") or "",
        header("Location") or "",
    )
    if not capture.is_page:
        return capture
    encoding = (header("Content-Encoding") or "").lower().removeprefix("x-")
    if warc("WARC-Truncated"):
        capture.problem = "the archive holds only the start of it"
    elif encoding in ("br", "zstd") and encoding not in BufferedReader.get_supported_decompressors():
        capture.problem = f"it is encoded as {encoding}, which cannot be read from a WARC file"
    else:
        capture.body = record.content_stream().read(MAX_BYTES + 1)
    return capture


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
