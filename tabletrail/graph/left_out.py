"""What a finished walk left out, for the user to know: links not followed, rows not reached, tables not taken."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from tabletrail.base.wording import counted
from tabletrail.graph import url_patterns
from tabletrail.graph.link_classes import LinkClass, LinkEdge, Reason
from tabletrail.graph.links.scope import site_of
from tabletrail.graph.model import SitePage
from tabletrail.graph.walk import Walk

SAME_PAGE = "every link of a pager gives the first page again; if scripts turn its pages, use --render"

_MOST_GROUPS = 5
_LEAST_LINKS = 5  # Fewer stray links than this are not worth a line.
_LEAST_REJECTING = 3
_WHY: dict[Reason, str] = {
    "depth": "past the depth limit",
    "prose": "in running text",
    "rare": "in tables that few pages have",
    "content": "outside the records",
    "nothing new": "since a sample of them gave nothing new",
}


class LeftLinks(Struct):
    """Links of one URL pattern that were not followed."""

    pattern: str
    links: int
    pages: int
    """How many pages have them."""
    why: str
    remedy: str
    """The site file's line that would follow them."""
    regex: str = ""
    depth: int = 0
    """The pattern and the depth that the remedy sets, if it does."""

    def __str__(self) -> str:
        subject = f"{counted(self.pages, 'page')} {'links' if self.pages == 1 else 'link'}"
        return f"{subject} to {self.links:,} like {self.pattern}, {self.why}. To follow them: {self.remedy}"


def left_links(walk: Walk) -> list[LeftLinks]:
    """The largest groups first."""
    groups: dict[tuple[Reason, int, str], list[LinkEdge]] = defaultdict(list)
    for links, edges in _unfollowed(walk):
        for edge in edges:
            groups[links.left, links.depth, url_patterns.section(edge.link.url)].append(edge)
    for (reason, depth, _), edges in [(key, groups.pop(key)) for key in list(groups) if _is_small(groups[key])]:
        if reason == "depth":
            groups[reason, depth, ""] += edges
    left = [_described(edges, reason, depth, walk.depth_limit) for (reason, depth, _), edges in groups.items()]
    return sorted(left, key=lambda each: (-each.links, each.pattern))[:_MOST_GROUPS]


def _unfollowed(walk: Walk) -> Iterator[tuple[LinkClass, list[LinkEdge]]]:
    """Each URL counts in one class. The links of menus, which most pages of a template have, do not count."""
    seen = _reached(walk)
    sizes = Counter(page.template for page in walk.pages)
    for links in sorted((links for links in walk.classes if links.left), key=lambda links: links.left != "depth"):
        edges = [edge for edge in links.edges if edge.link.url not in seen]
        seen.update(edge.link.url for edge in edges)
        if edges and links.left == "content":
            uses, most = Counter(edge.link.url for edge in edges), max(1, sizes[edges[0].referrer.template] / 2)
            edges = [edge for edge in edges if uses[edge.link.url] <= most]
        yield links, edges


def _is_small(edges: list[LinkEdge]) -> bool:
    return len({edge.link.url for edge in edges}) < _LEAST_LINKS


def _described(edges: list[LinkEdge], reason: Reason, depth: int, depth_limit: int) -> LeftLinks:
    urls = {edge.link.url for edge in edges}
    family = url_patterns.family(urls)
    regex, needed = "" if reason == "depth" else family.regex(), depth if depth > depth_limit else 0
    lines = [f"links.follow.patterns = [{_toml_string(regex)}]"] if regex else []
    if needed:
        lines.append(f"depth = {depth}")
    pattern = str(family) if len(urls) > 1 else family.prefix
    pages = len({edge.referrer for edge in edges})
    return LeftLinks(pattern, len(urls), pages, _WHY[reason], " and ".join(lines), regex, needed)


def too_deep(walk: Walk) -> int:
    urls = {edge.link.url for links in walk.classes if links.left == "depth" for edge in links.edges}
    return len(urls - _reached(walk)) if urls else 0


def _reached(walk: Walk) -> set[str]:
    keys = {key for page in walk.pages for key in (page.url, page.link.url)}
    return keys.union(edge.link.url for links in walk.classes if not links.left for edge in links.edges)


def missing_rows(walk: Walk) -> dict[str, list[str]]:
    """Why rows that the site shows are known to be missing, with the pages that show it."""
    reasons = defaultdict(list)
    rows, totals = Counter[SitePage](), Counter[SitePage]()
    starts: dict[SitePage, SitePage] = {}  # Each option of a form, and each frame, begins a list with its own total.
    unfinished = set()
    gaps = set(walk.gaps)
    for page in walk.pages:
        for reason in page.outline.missing:
            reasons[reason].append(page.url)
        start = page
        while start.link.kind == "pager" and start.referrer and start not in starts:
            start = start.referrer
        start = starts[page] = starts.get(start, start)
        rows[start] += page.outline.records
        totals[start] = min(filter(None, (totals[start], page.outline.total)), default=0)
        if page.outline.missing or (gaps and not gaps.isdisjoint(page.pagers)) or (walk.sample and page.pagers):
            unfinished.add(start)  # That is already said, or is meant.
    for start in (each for each in rows if each not in unfinished and _only_repeats(each, walk)):
        reasons[SAME_PAGE].append(start.url)
    short = [start for start, total in totals.items() if rows[start] < total and start not in unfinished]
    if short:
        stated, read = sum(totals[start] for start in short), sum(rows[start] for start in short)
        # An answer that only says that it goes on counts for one row more.
        figure = "that there are more rows" if stated == read + len(short) else counted(stated, "row")
        reasons[f"the site states {figure}, and {read:,} were read"] = [page.url for page in short]
    return reasons


def _only_repeats(page: SitePage, walk: Walk) -> bool:
    """Whether its pager has several links, and each gave the page's own rows again."""
    visits = (walk.navigator.visits.get(walk.navigator.chain(url)[-1]) for url in page.pagers)
    repeats = (visit and visit.outline and visit.outline.digest == page.outline.digest for visit in visits)
    return len(page.pagers) > 2 and all(repeats)


def notices(walk: Walk, start: list[str]) -> Iterator[str]:
    for url in start:
        end = walk.navigator.chain(url)[-1]
        outline = walk.navigator.visits[end].outline
        if outline and not outline.records and _place(end) != _place(url):
            yield f"{url} redirects to {end}, which has no list; it may ask for consent or a login first"
    yield from _search_notices(walk)
    templates = defaultdict(list)
    for page in walk.pages:
        if page.depth and page.first is page:
            templates[page.template].append(page)
    # The tables that even pages with records have rejected are the site's layout.
    layout = min((page.page.rejected for page in walk.pages if page.outline.records), default=0)
    for pages in templates.values():
        rejecting = [page.url for page in pages if page.page.rejected > layout and not page.outline.records]
        if len(rejecting) >= _LEAST_REJECTING and 2 * len(rejecting) > len(pages):
            yield (
                f"{len(rejecting):,} of {len(pages):,} pages like {url_patterns.family(rejecting)} have tables, and "
                f"none was taken for data. To see why: tabletrail extract --explain {rejecting[0]}"
            )


def _place(url: str) -> tuple[str, str]:
    return site_of(url), url_patterns.path_of(url).rstrip("/")


def _search_notices(walk: Walk) -> Iterator[str]:
    search = walk.search
    if not search.tried:
        return
    found = [page.url for page in walk.pages if page.link.kind == "search"]
    tried = f"{counted(search.tried, 'page')} that it leads to {'was' if search.tried == 1 else 'were'} searched"
    untried = f", and {counted(search.untried, 'link')} left untried" if search.untried else ""
    if not found:
        yield f"the start page has no list of its own; {tried}{untried}"
        return
    where = found[0] if len(found) == 1 else f"{len(found):,} of them, such as {found[0]}"
    yield f"the data did not come from the start page: {tried}{untried}. It came from {where}"


def _toml_string(text: str) -> str:
    """A URL in normal form has no double quote or control character."""
    return f"'{text}'" if "'" not in text else '"' + text.replace("\\", "\\\\") + '"'
