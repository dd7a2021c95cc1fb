"""What a source of pages yields."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tabletrail.extract.media import format_by_name

HTML = "text/html; charset=utf-8"


class PageBody(NamedTuple):
    body: bytes
    content_type: str = ""


class Redirect(NamedTuple):
    """A wiki's page that is only another name for an article."""

    url: str


@dataclass(slots=True)
class SourcePage:
    """A page as its source lists it. That is enough to tell whether it needs reading."""

    identity: str
    """The same in every reading of the page."""
    url: str
    version: str
    """Differs whenever the page might."""
    read: Callable[[], PageBody | Redirect | None]
    """None if there is no such page, after all. Raises PageError."""
    title: str = ""
    page_id: int | None = None
    language: str = ""
    captured_at: datetime | None = None
    """Given by sources that can hold a page several times."""
    file_name: str = ""
    """A saved page's path within its folder. This decides its chunk, since the folder differs between machines."""
    held_bytes: int = 0
    """How much memory it takes up until it is read."""
    share: float = 0
    """How far through its source it comes, up to 1; 0 if that is unknown."""

    @property
    def wiki(self) -> str:
        """What the addresses of its wiki's articles begin with, after the scheme."""
        return self.identity.rpartition(" ")[0]


class Damage(NamedTuple):
    """A part of a source that gave no page."""

    message: str


class ArchivedPages(NamedTuple):
    """What answers a crawl's requests in place of the live site."""

    path: Path
    """A WARC file, a folder, or `corpus:NAME`."""
    db: str
    """The database in which to look for a corpus."""


def is_data_file(name: str) -> bool:
    """Whether a saved file is loaded beside the HTML pages. XML is not, since a wiki's dump would pass for it."""
    return format_by_name(name.removesuffix(".gz")) in ("csv", "workbook", "json")


def wiki_timestamp(moment: datetime | None) -> str:
    """As MediaWiki writes them, so that they compare as text."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else ""


def wiki_identity(url: str, title: str, page_id: int | None) -> str:
    """A page's id within its wiki, which a change of title leaves alone. One host may serve several wikis."""
    if page_id is None:
        return url
    slashes = title.count("/") - url.upper().count("%2F")
    return f"{url.partition('://')[2].rsplit('/', 1 + max(slashes, 0))[0]} {page_id}"
