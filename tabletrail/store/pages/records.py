"""The rows that a crawl keeps for a page. Worker processes use these too, so nothing here imports the driver."""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct, json

from tabletrail.base.zstandard import zstd
from tabletrail.extract.model import RecordSet
from tabletrail.graph.source import PageOutline

State = Literal["queued", "read", "redirect", "gone", "skipped", "failed", "unlinked"]

decode_outline = json.Decoder(PageOutline).decode
decode_table = json.Decoder(RecordSet).decode


class Summary(Struct, array_like=True, gc=False):
    """What a crawl needs to know of a snapshot."""

    digest: bytes
    fingerprint: str
    searched: bool
    reading_digest: bytes
    headers: bytes
    """JSON: a list for each main record set."""
    outline: bytes
    """JSON."""


class Reading(Struct, array_like=True, gc=False):
    """A snapshot, encoded and ready to copy into the catalogue."""

    url: str
    summary: Summary
    content_type: str
    body: bytes
    """Compressed."""
    tables: list[bytes]
    """JSON."""
    rows: int
    reply_headers: dict[str, str] = {}
    """The few that affect how the body is read."""
    lines: bytes = b"[]"
    """JSON."""


class PageRecord(Struct, gc=False, rename={"pass_": "pass"}):
    url: str
    pass_: int = 0
    state: State = "queued"
    depth: int = 0
    searched: bool = False
    reason: str = ""
    redirect: str | None = None
    snapshot_id: int | None = None
    etag: str = ""
    last_modified: str = ""
    run_id: int = 0
    read_at: datetime | None = None
    body_at: datetime | None = None
    version: int | None = None

    @property
    def unread(self) -> bool:
        return self.state in ("queued", "failed") or (self.state == "skipped" and self.leads_somewhere)

    @property
    def leads_somewhere(self) -> bool:
        return self.snapshot_id is not None or self.redirect is not None


class Known(NamedTuple):
    """What is stored for a request."""

    page: PageRecord
    summary: Summary | None = None
    behind: Summary | None = None
    """Of the page that it redirects to."""

    def reads_as(self, reading: Reading) -> bool:
        return self.summary is not None and self.summary.reading_digest == reading.summary.reading_digest


class StoredBody(NamedTuple):
    snapshot_id: int
    url: str
    content_type: str
    searched: bool
    reading_digest: bytes
    body: bytes
    reply_headers: dict[str, str]
    continued: list[str]


def compress(body: bytes) -> bytes:
    return zstd.compress(body, level=1)


def decompress(body: bytes) -> bytes:
    return zstd.decompress(body)
