"""A page's outline: the links that a walk may follow from it, and what a user should know of those that it cannot."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from zlib import crc32

import msgspec
from msgspec.structs import replace

from tabletrail.config.settings import Settings
from tabletrail.extract.html.document import Document, parse
from tabletrail.extract.media import is_unreadable_file
from tabletrail.extract.model import Page
from tabletrail.extract.reader import PageContent
from tabletrail.extract.urls import without_query
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.offers import main_lists
from tabletrail.graph.links.acting import surely_acts
from tabletrail.graph.links.choices import Chooser, is_given
from tabletrail.graph.links.content import content_links
from tabletrail.graph.links.parameters import without_parameters
from tabletrail.graph.links.records import commands, record_links
from tabletrail.graph.links.remainder import RemainderFinder
from tabletrail.graph.links.scope import SiteScope, compile_patterns, starts_midway
from tabletrail.graph.links.search import search_links
from tabletrail.graph.pagers.finder import find_pagers
from tabletrail.graph.pagers.series import promised_series, series
from tabletrail.graph.requests import is_form_key
from tabletrail.graph.source import Follow, PageOutline

EMPTY_TABLE = "a table has headers and no rows"

_NAMED_PAGER = "named"  # A series of every page: the user has said what continues a list, whatever its heading.


class LinkRules:
    def __init__(self, settings: Settings) -> None:
        self._links, self._scope = settings.links, SiteScope(settings)
        self._skip_patterns = compile_patterns(settings.links.skip.patterns)
        self._backwards, self._routes = starts_midway(settings), settings.render
        self._remainders = RemainderFinder(settings)
        self._ignored = frozenset(settings.scope.ignore_parameters)

    def outline(
        self, content: PageContent, controls: PageControls | None, headers: Mapping[str, str], *, search: bool
    ) -> PageOutline:
        """The page still has its record sets. `search` is whether to list the links to try if it has no table."""
        page = content.page
        document = content.document or parse(b"", page.url)
        remainder = self._remainders.find(content, controls, headers, search=search)
        chooser = Chooser(document, page.tables)
        self._clean_records(document, page)
        outline = PageOutline(
            page, len(page.tables), series=series(page), missing=remainder.missing, total=remainder.total
        )
        rows = list(record_links(page.url, page.tables, routes=self._routes))
        pagers = list(chooser.pick(self._links.pager)) or remainder.next_pages[:1]
        if outline.series and not pagers:
            pagers, outline.notices = find_pagers(document, {link.url for link in rows}, backwards=self._backwards)
            pagers = [url for url in pagers if not surely_acts(url)]
            outline.series += promised_series(page, pagers)
        linked, parts = set(pagers), remainder.parts
        outline.notices += remainder.notices
        if remainder.forms:
            pagers = remainder.forms.next_pages(page, pagers) if main_lists(page) else pagers
            parts = [key for key in parts if key not in remainder.forms.fetched]
            outline.notices += remainder.forms.notices
            outline.missing += remainder.forms.missing
        if is_given(self._links.pager) and page.tables:
            outline.series.append(_NAMED_PAGER)
        _summarise(outline)
        if pagers:
            lists = (each for each in page.tables if each.finder == "list" and each.parent is None)
            outline.list_selectors = [each.selector for each in lists if not each.secondary]

        follow = [Follow(key, "pager") for key in pagers] + [Follow(key, "part") for key in parts]
        follow += [Follow(url, "guess") for url in remainder.next_pages[1:]]
        follow += self._deeper(document, page, chooser, rows, linked.union(pagers))
        if search and not outline.is_tabular:
            follow += [Follow(url, "search") for url in search_links(document)]
        if not (outline.records or outline.missing):
            outline.notices += _why_empty(document, page)
        skipped = chooser.pick(self._links.skip)
        outline.follow = self._within_bounds((link for link in follow if link.url not in skipped), page.url)
        return outline

    def sitemap(self, listed: dict[str, str], url: str) -> PageOutline:
        """`listed` holds each URL's date of last change, if the sitemap gives one."""
        links = (Follow(each, "listed", version=crc32(date.encode())) for each, date in listed.items())
        return PageOutline(Page(url), follow=self._within_bounds(links, url))

    def _deeper(
        self, document: Document, page: Page, chooser: Chooser, rows: list[Follow], pagers: set[str]
    ) -> list[Follow]:
        """The links that lead one depth further."""
        chosen, only = chooser.pick(self._links.follow), chooser.pick(self._links.only)
        if is_given(self._links.only):
            rows = [link for link in rows if link.url in only]
        links = [
            replace(link, kind="chosen") if link.url in chosen or link.url in only else link
            for link in rows
            if link.url not in pagers
        ]
        taken = pagers.union(link.url for link in links)
        links += [Follow(url, "chosen") for url in chosen if url not in taken and not surely_acts(url)]
        if not is_given(self._links.only):
            links += content_links(document, page.tables, taken.union(chosen), routes=self._routes)
        return links

    def _clean_records(self, document: Document, page: Page) -> None:
        """Links that act on the site, and parameters with no meaning, are not data, and may carry a session's token."""
        acting = {url for url in commands(document, page.tables) if self._scope.is_on_site(url, page.url)}
        for table in page.tables if acting or self._ignored else ():
            table.links = [
                replace(link, url=self._meaningful(link.url, page.url))
                for link in table.links
                if link.url not in acting
            ]

    def _meaningful(self, url: str, found_on: str) -> str:
        if self._ignored and "?" in url and self._scope.is_on_site(url, found_on):
            return without_parameters(url, self._ignored)
        return url

    def _within_bounds(self, links: Iterable[Follow], found_on: str) -> list[Follow]:
        if self._ignored:
            links = (replace(link, url=self._meaningful(link.url, found_on)) for link in links)
        distinct: dict[tuple[str, str, str], Follow] = {}
        for link in links:
            distinct.setdefault((link.url, link.kind, link.column), link)
        return [
            link
            for link in distinct.values()
            if link.url != found_on
            and self._scope.holds(link.url, found_on)
            and not is_unreadable_file(link.url)
            and not any(pattern.search(link.url) for pattern in self._skip_patterns)
        ]


def _summarise(outline: PageOutline) -> None:
    """Notes what the walk needs to know of the page's content."""
    page = outline.page
    if main := [table for table in page.tables if not table.secondary]:
        outline.records = sum(len(table.rows) for table in main if table.parent is None) or len(main)
        # Rows may differ in nothing but where their links lead.
        paths = [without_query(link.url) for table in main for link in table.links if not is_form_key(link.url)]
        outline.digest = _digest([paths, [(table.headers, table.rows) for table in main]])
        outline.is_tabular = any(table.finder != "list" for table in main)
        outline.is_index = all(table.finder == "list" and len(table.headers) == 1 for table in main)
    if page.facts or page.tags or page.lines or len(main) < len(page.tables):
        beside = [table.rows for table in page.tables if table.secondary]
        outline.text_digest = _digest([page.facts, page.tags, [line.text for line in page.lines], beside])
        outline.labelled = len(page.facts) + sum(bool(line.lead) for line in page.lines)


def _digest(value: object) -> str:
    return blake2b(msgspec.json.encode(value), digest_size=8).hexdigest()


def _why_empty(document: Document, page: Page) -> list[str]:
    if not page.empty_tables:
        return []
    return [
        f"{EMPTY_TABLE}; if a browser shows some, try --render" if document.tree.css_first("script") else EMPTY_TABLE
    ]
