"""What a crawl tells its caller, as it goes and at the end."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, replace

from tabletrail.graph import left_out
from tabletrail.graph.left_out import LeftLinks
from tabletrail.graph.model import SitePage
from tabletrail.graph.walk import Walk
from tabletrail.store.pages.records import PageRecord, Reading, State

_EXAMPLES = 3


class Progress(Struct, kw_only=True):
    """Counts for this run so far."""

    fetched: int = 0
    """Pages that answered with a body or with 304."""
    unchanged: int = 0
    """Of those, the ones that read as they did before."""
    tables: int = 0
    rows: int = 0
    """Tables and rows on the new and changed pages."""
    failed: int = 0
    skipped: int = 0
    """Dead links, files and robots exclusions."""
    queued: int = 0
    """Pages found and not yet dealt with."""
    url: str = ""
    """The latest page."""


class Problem(Struct):
    state: State
    """`failed`, `gone` or `skipped`. Only `failed` makes a crawl incomplete."""
    reason: str
    count: int
    examples: list[str]


class Gathered(Progress, kw_only=True):
    """`failed`, `skipped` and the fields below cover the whole pass, with its earlier runs."""

    pages_with_tables: int
    """Those that the pass reached, including ones whose last good reading stands in."""
    problems: list[Problem]
    """Failures first, then the commonest."""
    notices: list[str]
    start_failures: dict[str, str]
    """Why each start URL that gave no page gave none, after any redirects."""
    resumed: bool = False
    cut_short: bool
    """Whether `max_pages` left pages in the queue."""
    too_deep: int
    """Links that were not followed because of the depth limit."""
    changed: bool = True
    """Whether any page, link or failure may differ from what was last published."""
    left: list[LeftLinks] = []
    """The largest groups of links that were not followed."""
    missing: list[str] = []
    """Why rows that the site shows are known to be missing. Each makes the run incomplete."""
    outdated: int = 0
    """Pages that an earlier run of the pass read, and that the page limit kept this one from reading again."""
    spared: int = 0
    """Pages that were not asked for, being younger than `max_age`."""
    oldest: datetime | None = None
    """When the oldest of those was read."""


class Tally:
    def __init__(self) -> None:
        self._counts = Progress()
        self._fetched: set[str] = set()
        self._troubles: dict[str, tuple[State, str]] = {}
        self._spared: dict[str, datetime] = {}
        self._host_notices: set[str] = set()

    def heard(self, url: str, notice: str) -> None:
        self._counts.url = url
        if notice:
            self._host_notices.add(notice)

    def fetched(self, url: str, *, unchanged: bool, new: Reading | None = None) -> None:
        """A second look at a page, as when its list may have moved, is not counted."""
        if url in self._fetched:
            return
        self._fetched.add(url)
        self._counts.fetched += 1
        self._counts.unchanged += unchanged
        if new:
            self._counts.tables += len(new.tables)
            self._counts.rows += new.rows

    def settled(self, page: PageRecord, *, is_spared: bool = False) -> None:
        """A page can be settled again, as when a retry succeeds, and then only its last state counts."""
        if page.reason:
            self._troubles[page.url] = page.state, page.reason
        else:
            self._troubles.pop(page.url, None)
        if is_spared and page.read_at:
            self._spared[page.url] = page.read_at

    def forget_pages(self) -> None:
        """For a walk that starts over, and may reach other pages."""
        self._troubles.clear()

    def progress(self, queued: int) -> Progress:
        failed = sum(state == "failed" for state, _ in self._troubles.values())
        return replace(self._counts, failed=failed, skipped=len(self._troubles) - failed, queued=queued)

    def report(self, counts: Progress, walk: Walk, start: list[str], *, cut_short: bool, outdated: int) -> Gathered:
        chains = map(walk.navigator.chain, start)
        missing = {} if cut_short else left_out.missing_rows(walk)
        return Gathered(
            **asdict(counts),
            pages_with_tables=sum(_has_data(page, len(start)) for page in walk.pages),
            problems=self._problems(),
            notices=[*sorted(self._host_notices), *_page_notices(walk), *left_out.notices(walk, start)],
            start_failures={chain[0]: reason for chain in chains if (reason := self._first_reason(chain))},
            cut_short=cut_short,
            too_deep=left_out.too_deep(walk),
            left=left_out.left_links(walk),
            missing=[f"{reason}{_where(urls)}" for reason, urls in missing.items()],
            outdated=outdated,
            spared=len(self._spared),
            oldest=min(self._spared.values(), default=None),
        )

    def _first_reason(self, urls: Iterable[str]) -> str:
        return next((self._troubles[url][1] for url in urls if url in self._troubles), "")

    def _problems(self) -> list[Problem]:
        groups = defaultdict(list)
        for url, trouble in self._troubles.items():
            groups[trouble].append(url)
        problems = [Problem(*trouble, len(urls), sorted(urls)[:_EXAMPLES]) for trouble, urls in groups.items()]
        return sorted(problems, key=lambda each: (each.state != "failed", -each.count, each.reason))


def _has_data(page: SitePage, starts: int) -> bool:
    """A page's fields count where it is one of many that the user listed."""
    is_listed = page.link.kind == "listed" or (page.link.kind == "start" and starts > 1)
    return bool(page.outline.records or (is_listed and page.outline.labelled))


def _page_notices(walk: Walk) -> list[str]:
    """Each is made once, with an example."""
    pages = defaultdict(list)
    for page in walk.pages:
        for notice in (*page.outline.notices, *page.page.refused):
            pages[notice].append(page.url)
    return [f"{notice}{_where(urls)}" for notice, urls in sorted(pages.items())]


def _where(urls: list[str]) -> str:
    if len(urls) > 1:
        return f" ({min(urls)} and {len(urls) - 1:,} more)"
    return f" ({min(urls)})" if urls else ""
