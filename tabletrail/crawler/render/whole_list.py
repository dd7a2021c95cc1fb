"""Presses "next" and "load more", and scrolls, until no new rows come. The rows seen on the way make one page.

Once a press has shown which JSON the rows come from, that is paged instead, a batch for each stored page.
"""

from html import escape
from itertools import chain, islice

from selectolax.lexbor import LexborNode

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import DownloadLimits
from tabletrail.crawler.render import choosing
from tabletrail.crawler.render.paged_json import JsonAnswer, PagedJson
from tabletrail.crawler.render.tab import BRIEFLY_QUIET_MS, QUIET_MS, Tab
from tabletrail.crawler.render.view import PageView, SeenRows
from tabletrail.extract.urls import absolute
from tabletrail.graph.forms import paging, rendered
from tabletrail.graph.forms.controls import label_of
from tabletrail.graph.forms.fields import attribute, shown_text
from tabletrail.graph.pagers.markup import pager_links
from tabletrail.graph.pagers.totals import says_more_follows

_MOST_TRIED = 3


class BatchNotDrawn(Exception):
    """The list's JSON could not be paged after all, so the page has to be loaded again and pressed."""


class WholeList:
    def __init__(self, tab: Tab, limits: DownloadLimits, *, is_start: bool, tries_json: bool) -> None:
        self._tab, self._limits, self._is_start, self._tries_json = tab, limits, is_start, tries_json
        self._rows: SeenRows
        self._loaded: list[JsonAnswer] = []
        """The JSON that the page got before anything was pressed."""
        self._drawn: JsonAnswer | None = None
        """The JSON that the latest rows came from."""
        self._stated = 0
        """The total that the JSON of its rows states."""
        self.source = ""
        """The JSON to read in place of the page, which shows its start and has no way to the rest."""

    async def html(self, choices: dict[str, str], position: str) -> str:
        """`choices` are options to pick first. With a `position` in the JSON, only the batch from there is kept."""
        tab = self._tab
        if not tab.has_scripts or tab.leaves_for or tab.is_later_page:
            return await tab.snapshot()
        if _is_paged_by_form(view := await tab.view()):
            return view.html
        rows = self._rows = SeenRows(await choosing.with_results(tab, view, choices) if self._is_start else view)
        self._loaded = [JsonAnswer(*each) for each in tab.json_answers]
        rest = await (self._later_batch(position) if position else self._first_pages())
        if tab.has_posted_form and not rows.place:  # Its pager turned out to be a form too.
            return rows.view.html
        # A control that opens another address is a pager's link, and no redirect.
        link = f'<a rel="next" href="{escape(tab.leaves_for)}"></a>' if tab.leaves_for else ""
        tab.batch = None
        if self._is_start and not self.source:
            await choosing.mark_dividing(tab, rows)
        tab.leaves_for = ""
        for node in pager_links(rows.view.document) if rows.place else ():
            if rows.view.document.link(attribute(node, "href")) in tab.fetched:  # A script has brought its rows.
                del node.attrs["href"]
        return rows.html() + link + rendered.note_of_rest(rest)

    async def _first_pages(self) -> str:
        """Returns where the rest of the list is. A first batch has to show that the script draws all of it."""
        rest = await self._go_on()
        if not ((batch := self._tab.batch) and batch.is_asked_for):
            return rest
        if len(self._rows.added) != batch.records or batch.failure or rest == rendered.UNREACHED:
            raise BatchNotDrawn
        return rest

    async def _later_batch(self, position: str) -> str:
        batch = self._tab.batch = PagedJson(position, self._loaded, self._limits)
        rest = await self._go_on()
        if batch.failure or not (batch.records and self._rows.added):
            raise batch.failure or Refused("it no longer shows the later records of its list")
        self._rows.keep_only_added()
        return rest

    async def _go_on(self) -> str:
        """Until no new rows come, or a batch has."""
        tab, rows, limits = self._tab, self._rows, self._limits
        number = 1
        while tab.actions < limits.actions and rows.characters < limits.page_bytes // 2 and not tab.failure:
            # Until one has brought rows, the likeliest control may be that of something else.
            controls = list(
                islice(paging.controls_to_press(rows.view.controls, number), 1 if rows.place else _MOST_TRIED)
            )
            refusals, rows.added = len(tab.refusals), []
            if not await self._scroll(is_last_hope=not controls):
                number += await self._press(controls)
            if tab.batch and tab.batch.is_asked_for:
                return tab.batch.rest
            if rows.added:
                self._look_for_json()
                continue
            # A "Next" that does nothing may be at the end, but a page with a number is known to exist.
            is_blocked = len(tab.refusals) > refusals or any(label_of(each).isdecimal() for each in controls)
            if tab.leaves_for or not (is_blocked or self._shows_only_a_part()):
                return rendered.ENDED if rows.place else rendered.UNCHANGED
            break
        return rendered.UNREACHED

    async def _scroll(self, *, is_last_hope: bool) -> bool:
        """Returns whether that brought rows, or asked for the batch."""
        tab = self._tab
        waits = [BRIEFLY_QUIET_MS * 2] if await tab.scroll() else []
        if is_last_hope and (self._is_start or self._rows.place or tab.batch):
            waits.append(QUIET_MS)  # A script may wait before it loads more.
        for quiet_ms in waits:
            await tab.settle(quiet_ms)
            if self._rows.take(await tab.view(self._rows.view), overlaps=True):
                return True
        return bool(tab.batch and tab.batch.is_asked_for)

    async def _press(self, controls: list[LexborNode]) -> bool:
        """Each in turn, until one brings rows. A single row may only say that the others are on their way."""
        tab = self._tab
        for control in controls:
            waits = ((BRIEFLY_QUIET_MS, 2), (QUIET_MS, 1)) if await tab.press(control) else ()
            for quiet_ms, fewest in waits:
                await tab.settle(quiet_ms)
                if self._rows.take(view := await tab.view(self._rows.view), overlaps=False, fewest=fewest):
                    return True
            if tab.leaves_for or (waits and view is not self._rows.view):  # The other controls may have moved.
                break
        return False

    def _look_for_json(self) -> None:
        """A script may ask for several pages at one scroll, so the last rows tell which answer was the last."""
        tab, rows = self._tab, self._rows
        answers = (JsonAnswer(*each) for each in reversed(tab.json_answers) if not tab.batch)
        for answer in answers:
            if answer.records and answer.is_drawn_as(rows.added[-len(answer.records) :]):
                self._stated, rows.is_place_known = answer.paging.stated, True
                before = chain(answers, filter(None, [self._drawn]), reversed(self._loaded))
                earlier = next((each for each in before if each.records and each.path == answer.path), None)
                self._drawn = answer
                if self._tries_json and (not earlier or answer.goes_on_as_from(earlier)):
                    tab.batch = PagedJson.after(answer, len(rows), self._loaded, self._limits)
                return

    def _shows_only_a_part(self) -> bool:
        """By its own words, by the JSON that its rows came from, or by the JSON that a start page was loaded with."""
        shown = shown_text(self._rows.view.document)
        if self._rows.place:
            return len(self._rows) < self._stated or says_more_follows(shown, len(self._rows))
        for answer in self._loaded if self._is_start else ():
            if answer.paging.total > len(answer.records) and answer.is_most_of(shown):
                if answer.request.method == "GET" and answer.paging.next_urls:
                    self.source = absolute("", answer.response.url) or ""
                return True
        return False


def _is_paged_by_form(view: PageView) -> bool:
    """A form that posts the page back is followed without the browser."""
    found = paging.next_page(view.controls, 1)
    return bool(found and found.submission.posted is not None and not (found.submission.headers or found.is_guess))
