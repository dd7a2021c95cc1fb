"""The articles of a live MediaWiki, rendered by the wiki itself."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from html import escape
from typing import Annotated

from msgspec import Meta, Struct, field

from tabletrail.crawler.sources.model import HTML, Damage, PageBody, Redirect, SourcePage, wiki_identity, wiki_timestamp
from tabletrail.crawler.sources.wiki_api import ApiError, WikiApi
from tabletrail.errors import CrawlError, PageError, UsageError

Parameters = dict[str, str | int]

_TITLES_AT_ONCE = 20  # The API takes 50, but as many in a non-Latin script can overflow a URL.
_IDS_AT_ONCE = 50
_NOT_IN_A_TITLE = re.compile("[|\x00-\x1f\ud800-\udfff]")
_GONE = ("missingtitle", "nosuchpageid")
_FAILURES_IN_A_ROW = 25


@dataclass(frozen=True)
class Wiki:
    """Which articles to read, and how to ask for them."""

    api_url: str
    category: str = ""
    titles: Sequence[str] = ()
    contact: str = ""
    """How the wiki's operators can reach you. Default: $TABLETRAIL_CONTACT."""
    delay: float | None = None

    @property
    def is_whole(self) -> bool:
        return not (self.category or self.titles)

    def check(self) -> None:
        if self.category and self.titles:
            raise UsageError("give a category or a list of titles, and not both.")
        if self.delay is not None and not 0 <= self.delay < float("inf"):
            raise UsageError(f"delay must be a number from 0 up, not {self.delay}.")
        if bad := next(filter(_NOT_IN_A_TITLE.search, (self.category, *self.titles)), None):
            raise UsageError(f"{bad!r} cannot be the title of a page.")


class _RevisionId(Struct):
    revid: int


class _CategoryInfo(Struct):
    pages: int = 0


class _WikiPage(Struct):
    title: str = ""
    pageid: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    """0 if it is missing."""
    redirect: bool = False
    fullurl: str = ""
    pagelanguage: str = ""
    lastrevid: int = 0
    touched: str = ""
    """When it, or a template that it uses, last changed."""
    revisions: list[_RevisionId] = []
    categoryinfo: _CategoryInfo = field(default_factory=_CategoryInfo)


class _Statistics(Struct):
    articles: int = 0


class _Namespace(Struct):
    id: int
    content: bool = False
    """Whether the wiki counts its pages as articles."""


class _RedirectPair(Struct, rename={"title": "from"}):
    title: str
    to: str


class _WikiQuery(Struct):
    redirects: list[_RedirectPair] = []
    pages: list[_WikiPage] = []
    namespaces: dict[str, _Namespace] = {}
    statistics: _Statistics | None = None


class _QueryReply(Struct, rename={"more": "continue"}):
    query: _WikiQuery = field(default_factory=_WikiQuery)
    more: Parameters = {}


class _ArticleText(Struct):
    text: str


class _Parsed(Struct):
    parse: _ArticleText


class Articles:
    """Lists articles a batch at a time. Each is fetched only when its entry is read."""

    def __init__(self, api: WikiApi, wiki: Wiki, as_of: datetime | None) -> None:
        self._api, self._wiki = api, wiki
        self._as_of = wiki_timestamp(as_of)
        self._category = ""
        self._namespaces = [0]
        self.listed = self._failures = 0
        try:
            self._expected = self._count()
        except PageError as error:
            hint = "" if isinstance(error, ApiError) else " A wiki's API is usually at /w/api.php or /api.php."
            raise CrawlError(f"Could not use {api.url}: {error}.{hint}") from None

    def __iter__(self) -> Iterator[SourcePage | Damage]:
        for batch, is_last in self._batches():
            yield from self._redirects([page for page in batch if page.redirect])
            pages = [page for page in batch if not page.redirect]
            # The wiki's own count of articles is rough, and the last batch settles it.
            total = self.listed + len(pages) if is_last else self._expected
            is_known = is_last or total > self.listed + len(pages)
            for page in pages:
                self.listed += 1
                if not page.pageid:
                    yield Damage(f"The wiki has no page named {page.title}.")
                else:
                    yield self._entry(page, self.listed / total if is_known else 0)
        if self._category and not self.listed:
            yield Damage(f"{self._category} has pages, but none of them is an article. Name them with --titles.")

    def _count(self) -> int:
        wiki = self._wiki
        about = self._query({"meta": "siteinfo", "siprop": "statistics|namespaces"}).query
        if about.statistics is None:
            raise PageError("the answer is not that of a MediaWiki API")
        self._namespaces = sorted({0, *(each.id for each in about.namespaces.values() if each.content)})
        if not wiki.category:
            return len(wiki.titles) or about.statistics.articles
        # The user may have typed the wiki's own word for Category, or none.
        for title in (wiki.category, f"Category:{wiki.category}"):
            for page in self._query({"prop": "categoryinfo", "titles": title}).query.pages:
                if page.categoryinfo.pages:
                    self._category = page.title
                    return page.categoryinfo.pages
        raise UsageError(f"the wiki has no articles in a category named {wiki.category!r}.")

    def _batches(self) -> Iterator[tuple[list[_WikiPage], bool]]:
        selections = self._selections()
        for selection in selections:
            more: Parameters = {}
            while True:
                try:
                    listing = self._query({"prop": "info", "inprop": "url", **selection, **more})
                except PageError as error:
                    raise CrawlError(f"the wiki's articles could not be listed: {error}") from None
                if listing.more and listing.more == more:
                    raise CrawlError("the wiki's list of articles repeats itself")
                more = listing.more
                yield listing.query.pages, not more and selection is selections[-1]
                if not more:
                    break

    def _selections(self) -> list[Parameters]:
        if titles := self._wiki.titles:
            starts = range(0, len(titles), _TITLES_AT_ONCE)
            return [{"titles": "|".join(titles[at : at + _TITLES_AT_ONCE]), "redirects": 1} for at in starts]
        if self._category:
            members: Parameters = {"generator": "categorymembers", "gcmtitle": self._category, "gcmlimit": 500}
            return [members | {"gcmnamespace": "|".join(map(str, self._namespaces))}]
        everything: Parameters = {"generator": "allpages", "gaplimit": 500}
        return [everything | {"gapnamespace": namespace} for namespace in self._namespaces]

    def _entry(self, page: _WikiPage, share: float) -> SourcePage:
        return SourcePage(
            wiki_identity(page.fullurl, page.title, page.pageid),
            page.fullurl,
            f"as of {self._as_of}" if self._as_of else f"{page.lastrevid} {page.touched}",
            partial(self._read, page),
            title=page.title,
            page_id=page.pageid,
            language=page.pagelanguage,
            share=share,
        )

    def _redirects(self, pages: list[_WikiPage]) -> Iterator[SourcePage]:
        """A crawl over the corpus follows them. One call tells where many lead, and is made only if one has changed."""

        def read(targets: Callable[[], dict[str, str]], title: str) -> Redirect | None:
            return Redirect(url) if (url := targets().get(title)) else None

        for first in range(0, len(pages), _IDS_AT_ONCE):
            group = pages[first : first + _IDS_AT_ONCE]
            targets = cache(partial(self._targets, group))
            for page in group:
                yield replace(self._entry(page, 0), read=partial(read, targets, page.title))

    def _targets(self, redirects: list[_WikiPage]) -> dict[str, str]:
        ids = "|".join(str(page.pageid) for page in redirects)
        found = self._query({"prop": "info", "inprop": "url", "pageids": ids, "redirects": 1}).query
        urls = {page.title: page.fullurl for page in (*redirects, *found.pages)}
        return {pair.title: urls.get(pair.to, "") for pair in found.redirects}

    def _read(self, page: _WikiPage) -> PageBody | None:
        try:
            html = self._render(page.pageid)
        except PageError as error:
            if isinstance(error, ApiError) and error.code in _GONE:
                return None
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise CrawlError(f"{self._failures} pages in a row failed, the last because {error}") from None
            raise
        self._failures = 0
        if html is None or 'class="redirectMsg"' in html[:500]:
            return None
        head = f'<html lang="{escape(page.pagelanguage)}"><title>{escape(page.title)}</title>'
        return PageBody((head + html).encode(), HTML)

    def _render(self, page_id: int) -> str | None:
        which: Parameters = {"pageid": page_id}
        if self._as_of:
            dated: Parameters = {"rvstart": self._as_of, "rvdir": "older", "rvlimit": 1, "rvprop": "ids"}
            pages = self._query({"prop": "revisions", "pageids": page_id, **dated}).query.pages
            if not (pages and pages[0].revisions):
                return None
            which = {"oldid": pages[0].revisions[0].revid}
        bare: Parameters = {"prop": "text", "disableeditsection": 1, "disablelimitreport": 1, "disabletoc": 1}
        return self._api.call(_Parsed, {"action": "parse", **which, **bare}).parse.text

    def _query(self, parameters: Parameters) -> _QueryReply:
        return self._api.call(_QueryReply, {"action": "query", **parameters})
