"""What can be asked for. The catalogue keeps each request as JSON, so field names are part of its format."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

from tabletrail.corpus import Filters
from tabletrail.runs.options import RunOptions

LONGEST_CONTACT = 200


class JobRequest(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    @property
    def kind(self) -> str:
        return type(self).__name__.removesuffix("Request").lower()


class CrawlChoices(JobRequest, kw_only=True):
    """Those that are left out are as in the site's last run, or as for `tabletrail crawl`."""

    depth: Annotated[int, Meta(ge=0, le=1000)] | None = None
    delay: Annotated[float, Meta(ge=0, le=3600)] | None = None
    locale: str | None = None


class PreviewRequest(CrawlChoices, kw_only=True):
    """Plan a site from a sample of its pages, and store nothing."""

    start: Annotated[list[str], Meta(min_length=1, max_length=1000)]
    name: str | None = None
    corrections: dict[str, Any] = {}

    def run_options(self) -> RunOptions:
        return RunOptions(
            self.start, self.name, depth=self.depth, delay=self.delay, locale=self.locale, corrections=self.corrections
        )


class CopyRequest(PreviewRequest, kw_only=True):
    """Fetch the first start page of a site that is being planned, so that a list can be picked on it."""


class RecrawlRequest(CrawlChoices, kw_only=True):
    max_pages: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    accept_removals: bool = False
    retry_failed: bool = False
    max_age: str | None = None
    refetch: bool = False


class CrawlRequest(RecrawlRequest, kw_only=True):
    """Crawl a new site from its start URLs, or a known one by its name."""

    start: Annotated[list[str], Meta(max_length=1000)] = []
    name: str | None = None
    corrections: dict[str, Any] = {}
    """In the structure of a site file. The site keeps them."""

    def run_options(self) -> RunOptions:
        return RunOptions(
            self.start,
            self.name,
            depth=self.depth,
            max_pages=self.max_pages,
            delay=self.delay,
            locale=self.locale,
            max_age=self.max_age,
            corrections=self.corrections,
        )


class ScheduledRequest(CrawlRequest, kw_only=True):
    """A recrawl that is tried again if it fails."""


class TrialRequest(JobRequest, kw_only=True):
    """Plan a site from its stored pages under these corrections, in place of its own, and change nothing.

    With `examples`, the value of each field on some stored pages, a tagger is learnt for the link `column`'s pages.
    """

    corrections: dict[str, Any] = {}
    column: str = ""
    examples: Annotated[dict[str, dict[str, str]], Meta(max_length=50)] = {}


class BuildRequest(JobRequest, kw_only=True):
    """Build a site again from its stored pages."""

    accept_removals: bool = False


class ShareRequest(JobRequest, kw_only=True):
    """One host's part of a crawl."""

    crawl: CrawlRequest
    run: int
    host: str
    max_pages: int


class WebhookRequest(JobRequest, kw_only=True):
    """Tell the site's webhook of a run. Its URL is often a secret, so only the schedule holds it."""

    message: dict[str, Any]


class LoadRequest(JobRequest, kw_only=True):
    name: str
    chunks: Annotated[int, Meta(ge=1, le=256)] = 1
    as_of: datetime | None = None
    locale: str = ""
    merge: bool = False


class WikiRequest(LoadRequest, kw_only=True):
    """Load a MediaWiki's articles into a corpus. `contact` tells the wiki's operators how to reach you."""

    api_url: str
    contact: Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_CONTACT)]
    category: str = ""
    titles: list[str] = []
    delay: Annotated[float, Meta(ge=0, le=3600)] | None = None


class ArchiveRequest(LoadRequest, kw_only=True):
    """Load archives into a corpus. Each path is within the folder that the workers were given as --archives."""

    paths: Annotated[list[str], Meta(min_length=1)]
    base_url: str = ""


class ChunkRequest(JobRequest, kw_only=True):
    """One part of a load."""

    number: int
    wiki: WikiRequest | None = None
    archive: ArchiveRequest | None = None


class DatasetRequest(JobRequest, kw_only=True):
    """Make a named, filtered copy of a site's tables."""

    name: str
    filters: Filters
    overwrite: bool = False


class LearnRequest(JobRequest, kw_only=True):
    """Learn a tagger from the values of some fields on a few pages. It replaces any of the same name."""

    name: Annotated[str, Meta(pattern=r"^[\w-]+$", max_length=63)]
    examples: Annotated[dict[str, dict[str, list[str]]], Meta(min_length=1)]


class TagRequest(JobRequest, kw_only=True):
    tagger: str
    urls: list[str]
