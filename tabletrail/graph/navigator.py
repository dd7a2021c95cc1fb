"""The meeting point of a walk, which needs pages in a fixed order, and its caller, who gets them in any order."""

from collections.abc import Generator
from typing import TypeVar

from tabletrail.extract.model import Page, Vote
from tabletrail.graph.model import SitePage
from tabletrail.graph.queue import RequestQueue
from tabletrail.graph.requests import Request, is_form_key
from tabletrail.graph.source import Follow, PageOutline, Visit

T = TypeVar("T")
Steps = Generator[str, None, T]
"""A part of the walk. It yields the key of each page that it must wait for."""

_BLANK = PageOutline(Page(""))


class Navigator:
    def __init__(self) -> None:
        self.queue = RequestQueue()
        self.visits: dict[str, Visit] = {}
        self._shared_links: dict[Follow, Follow] = {}
        self._shared_votes: dict[tuple[Vote, ...], list[Vote]] = {}
        self._pages: dict[str, SitePage] = {}

    def want(self, link: Follow, referrer: SitePage | None, depth: int, *, searched: bool = False) -> None:
        """Asks for a link's page ahead of need."""
        route: tuple[str, ...] = ()
        if referrer and is_form_key(link.url):
            route = (*self.queue.asked[referrer.url].route, referrer.url)
        continued = tuple(referrer.outline.list_selectors) if referrer and link.kind == "pager" else ()
        self.queue.add(Request(link.url, route, depth, searched, _version(link, referrer), continued))

    def arrive(self, visit: Visit) -> None:
        if visit.outline:
            self._share_parts(visit.outline)
        self.visits[visit.url] = visit
        self.queue.release(visit.url)
        if visit.redirect and visit.redirect not in self.queue.asked:
            self.queue.put_first(self.queue.asked[visit.url]._replace(key=visit.redirect))

    def _share_parts(self, outline: PageOutline) -> None:
        """Every outline is kept, and none is changed. So what many have in common is kept once."""
        links, page = self._shared_links, outline.page
        outline.follow = [link if link.version else links.setdefault(link, link) for link in outline.follow]
        page.votes = self._shared_votes.setdefault(tuple(page.votes), page.votes)
        for own, blank in ((outline, _BLANK), (page, _BLANK.page)):
            for name in own.__struct_fields__:
                if not getattr(own, name):
                    setattr(own, name, getattr(blank, name))

    def chain(self, key: str) -> list[str]:
        """A key and those that it is known to redirect through, as far as any loop."""
        keys = [key]
        while (visit := self.visits.get(keys[-1])) and visit.redirect and visit.redirect not in keys:
            keys.append(visit.redirect)
        return keys

    def visit(self, link: Follow) -> Steps[Visit]:
        """Waits for what a wanted link leads to, after any redirects."""
        while (end := self.chain(link.url)[-1]) not in self.visits:
            yield end
        return self.visits[end]

    def open(self, link: Follow, referrer: SitePage | None) -> Steps[SitePage | None]:
        """Waits for a wanted link's page, if it has one."""
        visit = yield from self.visit(link)
        if visit.redirect or not visit.outline:
            return None
        if visit.url not in self._pages:
            self._pages[visit.url] = SitePage(
                visit.url, visit.snapshot or 0, visit.outline, visit.unread, link, referrer
            )
        return self._pages[visit.url]

    def is_unread(self, key: str) -> bool:
        """Whether a link that was waited for leads to a page that the latest crawl could not read."""
        return any(self.visits[each].unread for each in self.chain(key))


def _version(link: Follow, referrer: SitePage | None) -> int | None:
    if link.version or link.kind == "listed":
        return link.version
    # A tab or a frame of a detail page is as fresh as that page.
    if link.kind in ("content", "chosen", "part") and referrer and referrer.depth > 0:
        return referrer.first.link.version
    return None
