"""What a worker process is given, and what it answers."""

from msgspec import Struct

from tabletrail.store.corpus.records import TableRecord


class PageJob(Struct, array_like=True, gc=False):
    url: str
    content_type: str
    body: bytes
    title: str
    language: str
    """These two are the source's, and outrank what the page says of itself."""


class PageReading(Struct, array_like=True, gc=False):
    title: str
    language: str
    tables: list[TableRecord]
    refused: str = ""
    """Why some of its tables were not read."""
