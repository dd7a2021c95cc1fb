"""Follows pagers and parts, from the first pages of one depth to the ends of their lists."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator

from tabletrail.graph.link_classes import LinkEdge
from tabletrail.graph.model import SitePage
from tabletrail.graph.navigator import Navigator, Steps
from tabletrail.graph.requests import is_form_key
from tabletrail.graph.source import Follow
from tabletrail.graph.url_patterns import NUMBER, blank_numbers


class Continuations:
    """`most` limits the links followed for each list. With `rows`, the rows' own form requests are sent on the way."""

    def __init__(self, navigator: Navigator, firsts: list[SitePage], *, most: int | None, rows: bool) -> None:
        self.gaps: list[str] = []
        """Pages of lists that could not be read. Rows may have moved to them."""
        self._navigator, self._firsts, self._most, self._rows = navigator, firsts, most, rows
        self._identifying = _identifying_numbers(firsts) if any(page.depth and page.pagers for page in firsts) else {}
        self._pending: deque[LinkEdge] = deque()
        self._onward: dict[SitePage, list[SitePage]] = defaultdict(list)
        self._digests = {(page, page.outline.digest) for page in firsts}
        self._asked: set[tuple[SitePage, str]] = set()
        self._counts = Counter[SitePage]()
        self._guesses: dict[SitePage, Iterator[Follow]] = {}

    def run(self) -> Steps[list[SitePage]]:
        """Each first page, followed by the pages that continue it."""
        for first in self._firsts:
            self._go_on_from(first)
        while self._pending:
            referrer, link = edge = self._pending.popleft()
            page = yield from self._navigator.open(link, referrer)
            if self._navigator.is_unread(link.url):
                self.gaps.append(link.url)
            if page and page.depth < 0 and self._continues(edge, page):
                first = referrer.first
                page.link, page.referrer, page.first = link, referrer, first
                page.depth, page.template, page.reached_by = first.depth, first.template, first.reached_by
                self._digests.add((first, page.outline.digest))
                self._go_on_from(page)
            elif link.kind == "pager" and (guess := next(self._guesses.get(referrer, iter(())), None)):
                self._pending.append(LinkEdge(referrer, link := Follow(guess.url, "pager")))
                self._navigator.want(link, referrer, referrer.depth)
            if page and page.depth >= 0 and page.first is referrer.first:
                self._onward[referrer].append(page)
        return [page for first in self._firsts for page in self._in_order(first)]

    def _go_on_from(self, page: SitePage) -> None:
        edges = [LinkEdge(page, link) for link in page.links("pager", "part")]
        edges = [edge for edge in edges if not self._leads_to_sibling(edge) and self._is_within_limit(edge)]
        if guesses := page.links("guess"):
            self._guesses[page] = iter(guesses)
        if edges and page.unread:
            self.gaps.append(page.url)
        # The newest form request goes first, so they are asked for, and waited for, in reverse.
        forms = [edge for edge in reversed(edges) if is_form_key(edge.link.url)]
        plain = [edge for edge in edges if not is_form_key(edge.link.url)]
        self._pending.extend(plain)
        self._pending.extendleft(forms)
        for _, link in (*plain, *forms):
            self._navigator.want(link, page, page.depth)
        for link in reversed(page.links("row")) if self._rows else ():
            if is_form_key(link.url):
                self._navigator.want(link, page, page.depth + 1)

    def _is_within_limit(self, edge: LinkEdge) -> bool:
        first, url = edge.referrer.first, edge.link.url
        if self._most is None or (first, url) in self._asked:
            return True
        if self._counts[first] >= self._most:
            return False
        self._asked.add((first, url))
        self._counts[first] += 1
        return True

    def _continues(self, edge: LinkEdge, page: SitePage) -> bool:
        """Past its end a pager may give the last page again, or wrap round to the first."""
        if edge.link.kind == "part":
            return True
        digest = page.outline.digest
        is_repeat = bool(digest) and (edge.referrer.first, digest) in self._digests
        return not is_repeat and not set(page.outline.series).isdisjoint(edge.referrer.outline.series)

    def _leads_to_sibling(self, edge: LinkEdge) -> bool:
        """Whether a detail page's "Next" leads to another entity (/invoice/6), not to more of this one (?page=2)."""
        first, url = edge.referrer.first, edge.link.url
        places = self._identifying.get(first.template)
        if not places or edge.link.kind == "part" or blank_numbers(first.url) != blank_numbers(url):
            return False
        pairs = enumerate(zip(_numbers(first.url), _numbers(url), strict=True))
        return any(place in places and ours != theirs for place, (ours, theirs) in pairs)

    def _in_order(self, first: SitePage) -> Iterator[SitePage]:
        pending, seen = [first], set()  # Depth first, which puts numbered pages in their natural order.
        while pending:
            if (page := pending.pop()) not in seen:
                seen.add(page)
                pending += reversed(self._onward.get(page, ()))
                yield page


def _numbers(url: str) -> list[str]:
    return NUMBER.findall(url)[::-1]


def _identifying_numbers(details: Iterable[SitePage]) -> dict[str, set[int]]:
    """For each template, which numbers in its URLs, counted from the end, tell one page from another."""
    examples: dict[str, list[str]] = {}
    varying: dict[str, set[int]] = defaultdict(set)
    for page in details:
        numbers = _numbers(page.url)
        pairs = enumerate(zip(examples.setdefault(page.template, numbers), numbers, strict=False))
        varying[page.template].update(place for place, (ours, theirs) in pairs if ours != theirs)
    return varying
