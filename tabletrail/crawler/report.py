"""What a crawl tells its caller, as it goes and at the end."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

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
    resumed: bool
    cut_short: bool
    """Whether `max_pages` left pages in the queue."""
    too_deep: int
    """Links that were not followed because of the depth limit."""
    changed: bool
    """Whether any page, link or failure may differ from what was last published."""


class Tally:
    def __init__(self) -> None:
        self._counts = Progress()
        self._troubles: dict[str, tuple[State, str]] = {}
        self._noticed: dict[str, set[str]] = defaultdict(set)

    def heard(self, url: str, notice: str) -> None:
        self._counts.url = url
        if notice:
            self._noticed.setdefault(notice, set())

    def fetched(self, *, unchanged: bool, new: Reading | None = None) -> None:
        self._counts.fetched += 1
        self._counts.unchanged += unchanged
        if new:
            self._counts.tables += len(new.tables)
            self._counts.rows += new.rows

    def settled(self, page: PageRecord) -> None:
        """A page can be settled again, as when a retry succeeds, and then only its last state counts."""
        if page.reason:
            self._troubles[page.url] = page.state, page.reason
        else:
            self._troubles.pop(page.url, None)

    def notice(self, notice: str, url: str) -> None:
        self._noticed[notice].add(url)

    def progress(self, queued: int) -> Progress:
        failed = sum(state == "failed" for state, _ in self._troubles.values())
        return replace(self._counts, failed=failed, skipped=len(self._troubles) - failed, queued=queued)

    def first_reason(self, urls: Iterable[str]) -> str:
        return next((self._troubles[url][1] for url in urls if url in self._troubles), "")

    def problems(self) -> list[Problem]:
        groups = defaultdict(list)
        for url, trouble in self._troubles.items():
            groups[trouble].append(url)
        problems = [Problem(*trouble, len(urls), sorted(urls)[:_EXAMPLES]) for trouble, urls in groups.items()]
        return sorted(problems, key=lambda each: (each.state != "failed", -each.count, each.reason))

    def notices(self) -> list[str]:
        """Each is made once, with an example."""
        return [f"{notice}{_where(urls)}" for notice, urls in sorted(self._noticed.items())]


def _where(urls: set[str]) -> str:
    if len(urls) > 1:
        return f" ({min(urls)} and {len(urls) - 1:,} more)"
    return f" ({min(urls)})" if urls else ""
