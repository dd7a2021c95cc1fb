"""What a crawl tells its caller, as it goes and at the end."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from tabletrail.store.records import State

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


def group_problems(troubles: Iterable[tuple[str, State, str]]) -> list[Problem]:
    """Groups URLs by their state and reason."""
    groups = defaultdict(list)
    for url, state, reason in troubles:
        groups[state, reason].append(url)
    problems = [Problem(state, reason, len(urls), sorted(urls)[:_EXAMPLES]) for (state, reason), urls in groups.items()]
    return sorted(problems, key=lambda each: (each.state != "failed", -each.count, each.reason))


class Notices:
    """Remarks on pages, each made once, with an example."""

    def __init__(self) -> None:
        self._pages: dict[str, set[str]] = defaultdict(set)

    def add(self, notice: str, url: str = "") -> None:
        self._pages[notice].update([url] if url else [])

    def lines(self) -> list[str]:
        return [f"{notice}{_where(urls)}" for notice, urls in sorted(self._pages.items())]


def _where(urls: set[str]) -> str:
    if len(urls) > 1:
        return f" ({min(urls)} and {len(urls) - 1:,} more)"
    return f" ({min(urls)})" if urls else ""
