"""Presses "next" and "load more", and scrolls, until no new rows come. The rows seen on the way make one page.

Once a press has shown which JSON the rows come from, that is paged instead, a batch for each stored page.
"""

from collections import Counter
from html import escape

from selectolax.lexbor import LexborNode

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import DownloadLimits
from tabletrail.crawler.render import choosing
from tabletrail.crawler.render.paged_json import JsonAnswer, PagedJson
from tabletrail.crawler.render.resources import Exchange
from tabletrail.crawler.render.tab import BRIEFLY_QUIET_MS, QUIET_MS, Tab, without_numbers
from tabletrail.crawler.render.view import PageView, RunPlace
from tabletrail.extract.data.finder import texts
from tabletrail.extract.urls import absolute
from tabletrail.graph.forms import paging, rendered
from tabletrail.graph.forms.controls import label_of
from tabletrail.graph.forms.fields import attribute, shown_text
from tabletrail.graph.pagers.markup import pager_links
from tabletrail.graph.pagers.totals import says_more_follows

_MARK = "\ue000"


class BatchNotDrawn(Exception):
    """The list's JSON could not be paged after all, so the page has to be loaded again and pressed."""


class WholeList:
    def __init__(self, tab: Tab, limits: DownloadLimits, *, is_start: bool, tries_json: bool) -> None:
        self._tab, self._limits, self._is_start, self._tries_json = tab, limits, is_start, tries_json
        self._place: RunPlace | None = None
        self._gone: list[str] = []
        """The HTML of the records that the page no longer shows."""
        self._seen: set[str] = set()
        self._stated = 0
        """The total that the JSON of its rows states."""
        self.source = ""
        """The JSON to read in place of the page, which shows its start and has no way to the rest."""

    async def html(self, choices: dict[str, str], position: str) -> str:
        """`choices` are options to pick first. With a `position` in the JSON, only the batch from there is kept."""
        tab = self._tab
        if not tab.has_scripts or tab.leaves_for or tab.is_later_page:
            return without_numbers(await tab.snapshot())
        view = await tab.view()
        posted = paging.next_page(view.controls, 1)
        if posted and posted.submission.posted is not None and not (posted.submission.headers or posted.is_guess):
            return without_numbers(view.html)  # A form that posts the page back is followed without the browser.
        if self._is_start or choices:
            view = await choosing.with_results(tab, view, choices)
        tab.batch = PagedJson(position, self._limits) if position else None
        view, rest = await self._to_the_end(view, is_later_batch=bool(position))
        if tab.has_posted_form and not self._place:
            return without_numbers(view.html)
        if position and not (tab.batch and tab.batch.records):
            raise Refused("it no longer asks for the JSON of its list")
        tab.batch, link = None, f'<a rel="next" href="{escape(tab.leaves_for)}"></a>' if tab.leaves_for else ""
        if (self._is_start or choices) and not position and not self.source:
            await choosing.mark_dividing(tab, view, self._seen)
        tab.leaves_for = ""  # A control that opens another address is a pager's link, and no redirect.
        for node in pager_links(document := view.controls.document) if self._place else ():
            if document.link(attribute(node, "href")) in tab.fetched:  # Scrolling has brought that page's rows.
                del node.attrs["href"]
        if self._place:
            view.runs[self._place][0].insert_before(_MARK)
        html = (view.controls.document.tree.html or "").replace(_MARK, "".join(self._gone), 1)
        return without_numbers(html) + link + rendered.note_of_rest(rest)

    async def _to_the_end(self, view: PageView, *, is_later_batch: bool) -> tuple[PageView, str]:
        """The last view, and where the rest of the list is."""
        tab, number, loaded = self._tab, 1, self._tab.json_answers
        while tab.actions < self._limits.actions and not tab.failure:
            if len(view.html) + sum(map(len, self._gone)) > self._limits.page_bytes // 2:
                break
            control, refusals, batch = paging.control_to_press(view.controls, number), len(tab.refusals), tab.batch
            following = await self._scrolled(view)
            is_scrolled = following is not None
            if control and not following and not (batch and batch.is_asked_for):
                following, number = await self._pressed(view, control), number + 1
            if not (following or control) and (self._is_start or self._place):
                await tab.settle(QUIET_MS)  # A script may wait before it loads more.
                following, is_scrolled = await self._with_new_rows(view), True
            if batch and batch.is_asked_for:
                return self._with_batch(view, following, batch, is_later=is_later_batch), batch.rest
            if not following:
                # A "Next" that does nothing may be at the end, but a page with a number is known to exist.
                is_blocked = len(tab.refusals) > refusals or (control is not None and label_of(control).isdecimal())
                if (is_blocked or self._shows_only_a_part(view, loaded)) and not tab.leaves_for:
                    break
                return view, rendered.ENDED if self._place else rendered.UNCHANGED
            self._keep_gone(view, following, overlaps=is_scrolled)
            if not batch and (answer := self._json_behind(self._added(view, following))):
                self._stated = answer.paging.stated
                tab.batch = PagedJson.after(answer, self._count(following), self._limits) if self._tries_json else None
            view = following
        return view, rendered.UNREACHED

    async def _scrolled(self, view: PageView) -> PageView | None:
        if not await self._tab.scroll():
            return None
        await self._tab.settle(BRIEFLY_QUIET_MS * 2)
        return await self._with_new_rows(view)

    async def _pressed(self, view: PageView, control: LexborNode) -> PageView | None:
        """A single new row may only say that the others are on their way, so that has the longer wait too."""
        if not await self._tab.press(control):
            return None
        await self._tab.settle(BRIEFLY_QUIET_MS)
        if following := await self._with_new_rows(view, fewest=2):
            return following
        await self._tab.settle(QUIET_MS)
        return await self._with_new_rows(view)

    async def _with_new_rows(self, before: PageView, fewest: int = 1) -> PageView | None:
        """None also if the heading has changed: then "Next" led to another thing, and not to more of this one."""
        if (view := await self._tab.view(before)) is before:
            return None
        is_settled = self._place and (self._gone or self._stated or self._tab.batch)
        place = self._place if is_settled else view.changed_place(before)
        if place is None or view.heading != before.heading:
            return None
        self._seen.update(before.texts(place))
        if len(set(view.rows(place)) - self._seen) < fewest:
            return None
        self._place = place
        return view

    def _keep_gone(self, before: PageView, view: PageView, *, overlaps: bool) -> None:
        """Two pages of a list may each have a row with the same text. After scrolling, that is one row seen twice."""
        assert self._place
        old, kept = before.texts(self._place), Counter(view.texts(self._place))
        if not overlaps and (Counter(old) - kept).total() * 2 > len(old):
            kept = Counter()
        for node, text in zip(before.runs[self._place], old, strict=True):
            kept[text] -= 1
            if kept[text] < 0:
                self._gone.append(node.html or "")

    def _added(self, before: PageView, view: PageView) -> list[str]:
        """The rows that came below the earlier ones, or in their place."""
        assert self._place
        old, now = before.rows(self._place), view.rows(self._place)
        return now[len(old) :] if now[: len(old)] == old else now

    def _json_behind(self, rows: list[str]) -> JsonAnswer | None:
        """A script may ask for several pages at one scroll, so the last rows tell which answer was the last."""
        answers = (JsonAnswer(*each) for each in reversed(self._tab.json_answers))
        return next((each for each in answers if each.records and each.is_drawn_as(rows[-len(each.records) :])), None)

    def _count(self, view: PageView) -> int:
        return len(self._gone) + len(view.rows(self._place or ()))

    def _with_batch(self, before: PageView, view: PageView | None, batch: PagedJson, *, is_later: bool) -> PageView:
        """The first batch has to show that the script draws all the records that it is given."""
        if not is_later:
            if not view or len(self._added(before, view)) != batch.records or batch.rest == rendered.UNREACHED:
                raise BatchNotDrawn
            self._keep_gone(before, view, overlaps=False)
            return view
        if not (view and self._place):
            raise batch.failure or Refused("it does not show the later records of its list")
        earlier = len(view.rows(self._place)) - len(self._added(before, view))
        view.remove_first(self._place, earlier)
        self._place, self._gone = None, []
        return view

    def _shows_only_a_part(self, view: PageView, loaded: list[Exchange]) -> bool:
        """By its own words, or by the JSON that most of a start page's text came from."""
        shown = shown_text(view.controls.document)
        for answer in (JsonAnswer(*each) for each in loaded if self._is_start and not self._place):
            size = sum(len(text) for text in set(texts(list(answer.records))) if text in shown)
            if answer.paging.total > len(answer.records) and size * 3 > len(shown) > 0:
                if answer.request.method == "GET" and answer.paging.next_urls:
                    self.source = absolute("", answer.response.url) or ""
                return True
        return bool(self._place) and (self._count(view) < self._stated or says_more_follows(shown, self._count(view)))
