"""The links to follow from one page, and what a user should know of those that cannot be."""

import re
from collections.abc import Iterable

from tabletrail.config.settings import Settings
from tabletrail.extract.html.document import Document
from tabletrail.extract.model import Page
from tabletrail.graph.links.acting import surely_acts
from tabletrail.graph.links.choices import Chooser, is_given
from tabletrail.graph.links.records import commands, record_links
from tabletrail.graph.links.scope import Scope, compile_patterns, is_file, starts_midway
from tabletrail.graph.links.search import search_links, sitemap_links
from tabletrail.graph.pagers.finder import find_pagers
from tabletrail.graph.pagers.series import series
from tabletrail.graph.source import Follow, Outline

NEEDS_SCRIPTS = "a page seems to need scripts to show its content; --render runs them"
POSTED_ROWS = "rows lead to their pages through a form, not a link, so those pages were not read"

_NAMED_PAGER = "named"  # A series of every page: the user has said what continues a list, whatever its heading.
_APP_SHELL = "div#root:empty, div#app:empty, div#__next:empty, app-root:empty, table[id]:empty, [data-ajax]"
_POSTS_ROW = 'td a[href*="__doPostBack"][href*="Select$"], tr[onclick*="Select$"]'  # ASP.NET's grids
_TABLE_SCRIPT = re.compile(r"\.(?:insertRow|[dD]ataTable)\(|createElement\(.t[rd].\)|<t[rd][ >]|new Tabulator|agGrid")
_MOST_SEARCH_LINKS = 50_000  # All that one sitemap may hold.


class LinkRules:
    def __init__(self, settings: Settings) -> None:
        self._links, self._scope = settings.links, Scope(settings)
        self._skip_patterns = compile_patterns(settings.links.skip.patterns)
        self._backwards, self._routes = starts_midway(settings), settings.render

    def outline(self, document: Document, page: Page, *, search: bool) -> Outline:
        """`page` still has its tables. `search` is whether to look for more if it has none.

        Links that act on the site are taken out of the tables: they are not data, and may carry a session's token.
        """
        self._drop_commands(document, page)
        chooser, marks = Chooser(document, page.tables), series(page)
        rows = [Follow(url, "row", header) for url, header in record_links(document, page.tables, routes=self._routes)]
        pagers, notices = list(chooser.pick(self._links.pager)), list[str]()
        if marks and not pagers:
            pagers, notices = find_pagers(document, {link.url for link in rows}, backwards=self._backwards)
            pagers = [url for url in pagers if not surely_acts(url)]
        if marks and not rows and document.tree.css_first(_POSTS_ROW):
            notices.append(POSTED_ROWS)
        if is_given(self._links.pager) and page.tables:
            marks.append(_NAMED_PAGER)
        if is_given(self._links.only):
            only = chooser.pick(self._links.only)
            rows = [link for link in rows if link.url in only]
        continued = set(pagers)
        follow = [Follow(url, "pager") for url in pagers] + [link for link in rows if link.url not in continued]
        taken = {link.url for link in follow}
        follow += [
            Follow(url, "chosen")
            for url in chooser.pick(self._links.follow)
            if url not in taken and not surely_acts(url)
        ]
        if not page.tables:
            follow += [Follow(url, "search") for url in (search_links(document) if search else ())]
            notices += [NEEDS_SCRIPTS] if _needs_scripts(document, page) else []
        skipped = chooser.pick(self._links.skip)
        follow = self._within_bounds((link for link in follow if link.url not in skipped), page.url)
        return Outline(page, len(page.tables), follow, marks, notices)

    def sitemap(self, body: bytes, url: str) -> Outline:
        links = (Follow(each, "search") for each in sitemap_links(body, url)[:_MOST_SEARCH_LINKS])
        return Outline(Page(url), follow=self._within_bounds(links, url))

    def _drop_commands(self, document: Document, page: Page) -> None:
        if urls := {url for url in commands(document, page.tables) if self._scope.is_on_site(url, page.url)}:
            for table in page.tables:
                table.links = [link for link in table.links if link.url not in urls]

    def _within_bounds(self, links: Iterable[Follow], found_on: str) -> list[Follow]:
        return [
            link
            for link in dict.fromkeys(links)
            if link.url != found_on
            and self._scope.holds(link.url, found_on)
            and (not is_file(link.url) or (link.kind == "search" and link.url.endswith(".xml.gz")))
            and not any(pattern.search(link.url) for pattern in self._skip_patterns)
        ]


def _needs_scripts(document: Document, page: Page) -> bool:
    scripts = document.tree.tags("script")
    if not scripts:
        return False
    if page.empty_tables or document.tree.css_first(_APP_SHELL):
        return True
    return any(_TABLE_SCRIPT.search(script.text()) for script in scripts)
