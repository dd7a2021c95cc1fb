"""Presses "next" and "load more", and scrolls, until no new rows come. The rows seen on the way make one page."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from html import escape

from scrapy.http import Response
from selectolax.lexbor import LexborNode

from tabletrail.crawler.download.messages import DownloadSetup
from tabletrail.crawler.download.responses import as_reply
from tabletrail.crawler.render.tab import BRIEFLY_QUIET_MS, QUIET_MS, Tab
from tabletrail.errors import PageError
from tabletrail.extract.data.finder import candidates, texts
from tabletrail.extract.data.json_text import parse_json
from tabletrail.extract.html.document import parse
from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.forms import paging
from tabletrail.graph.forms.controls import PageControls, label_of
from tabletrail.graph.forms.fields import attribute, shown_text, text_of
from tabletrail.graph.forms.fragments import record_kind
from tabletrail.graph.pagers.api import api_page
from tabletrail.graph.pagers.labels import PAGE_WORDS

_NUMBER_OF_CONTROL = "data-tabletrail"
_MARK = "\ue000"
_PAGE_PHRASE = re.compile(rf"\W*\b(?:{PAGE_WORDS})\W*\d.*|\(.*\)", re.IGNORECASE)

_Place = tuple[str, ...]


class _View:
    """The page at one moment."""

    def __init__(self, html: str, url: str) -> None:
        self.html = html
        self.controls = PageControls(parse(html.encode(errors="replace"), url, "text/html; charset=utf-8"))
        tree = self.controls.document.tree
        self.heading = _PAGE_PHRASE.sub("", " ".join(map(text_of, tree.css("h1")[:1])))
        self.runs: dict[_Place, list[LexborNode]] = defaultdict(list)
        """Elements that may be records, by their kind and the tags above them."""
        for node in tree.css(":is(tr, li, dt, dd, article, section, div, p, a, [role=row])"):
            self.runs[(*record_kind(node), *(each.tag or "" for each in ancestors(node)))].append(node)

    def texts(self, place: _Place) -> list[str]:
        return [text_of(node) for node in self.runs.get(place, ())]


class WholeList:
    def __init__(self, tab: Tab, setup: DownloadSetup) -> None:
        self._tab, self._limits = tab, setup.limits
        self._is_start = without_fragment(tab.url) in setup.start and not tab.is_form_reply
        self._place: _Place | None = None
        self._gone: list[str] = []
        """The HTML of the records that the page no longer shows."""
        self._seen: set[str] = set()

    async def html(self) -> str:
        tab = self._tab
        html = await tab.snapshot()
        if not tab.has_scripts or tab.leaves_for:
            return _without_numbers(html)
        view, size = _View(html, without_fragment(tab.url)), len(html)
        posted = paging.next_page(view.controls, 1)
        if posted and posted.submission.posted is not None and not posted.submission.headers:
            return _without_numbers(html)  # A form that posts the page back is followed without the browser.
        number, first_data = 1, tab.fetched_data
        while tab.actions < self._limits.actions and size < self._limits.page_bytes // 2 and not tab.failure:
            control, refusals = paging.control_to_press(view.controls, number), len(tab.refusals)
            if following := await self._scrolled(view):
                self._keep_gone(view, following, overlaps=True)
            elif control and (following := await self._pressed(view, control)):
                self._keep_gone(view, following, overlaps=False)
                number += 1
            else:
                if self._is_start and self._place is None:
                    tab.source = _longer_source(first_data, view)
                # A "Next" that does nothing may be at the end, but a page with a number is known to exist.
                is_blocked = len(tab.refusals) > refusals or (control is not None and label_of(control).isdecimal())
                return self._finished(view, goes_on=is_blocked and not tab.leaves_for)
            view, size = following, len(following.html) + sum(map(len, self._gone))
        return self._finished(view, goes_on=True)

    async def _scrolled(self, view: _View) -> _View | None:
        if not await self._tab.scroll():
            return None
        await self._tab.settle(BRIEFLY_QUIET_MS * 2)
        return await self._with_new_rows(view)

    async def _pressed(self, view: _View, control: LexborNode) -> _View | None:
        if not (number := attribute(control, _NUMBER_OF_CONTROL)).isdecimal():
            return None
        await self._tab.press(int(number))
        for quiet_ms in (BRIEFLY_QUIET_MS, QUIET_MS):
            await self._tab.settle(quiet_ms)
            if following := await self._with_new_rows(view):
                return following
        return None

    async def _with_new_rows(self, before: _View) -> _View | None:
        """None also if the heading has changed: then "Next" led to another thing, and not to more of this one."""
        if (html := await self._tab.snapshot()) == before.html:
            return None
        view = _View(html, before.controls.document.url)
        place = self._place if self._gone else _changed_place(before, view)
        if place is None or view.heading != before.heading:
            return None
        self._seen.update(before.texts(place))
        if all(text in self._seen or _is_placeholder(text) for text in view.texts(place)):
            return None
        self._place = place
        return view

    def _keep_gone(self, before: _View, view: _View, *, overlaps: bool) -> None:
        """Two pages of a list may each have a row with the same text. After scrolling, that is one row seen twice."""
        assert self._place
        old, kept = before.texts(self._place), Counter(view.texts(self._place))
        if not overlaps and (Counter(old) - kept).total() * 2 > len(old):
            kept = Counter()
        for node, text in zip(before.runs[self._place], old, strict=True):
            kept[text] -= 1
            if kept[text] < 0:
                self._gone.append(node.html or "")

    def _finished(self, view: _View, *, goes_on: bool) -> str:
        """With the earlier records put back. Its controls tell whoever reads it whether the list goes on."""
        tab, tree = self._tab, view.controls.document.tree
        if not goes_on:
            paging.switch_off(view.controls)
        if self._place:
            view.runs[self._place][0].insert_before(_MARK)
        before = '<button class="load-more"></button>' if goes_on else ""
        after = f'<a rel="next" href="{escape(tab.leaves_for)}"></a>' if tab.leaves_for else ""
        tab.leaves_for = ""  # A control that opens another address is a pager's link, and no redirect.
        return _without_numbers((tree.html or "").replace(_MARK, before + "".join(self._gone), 1)) + after


def _changed_place(before: _View, view: _View) -> _Place | None:
    """The run of records: the outermost of those with about the most new text."""
    gains: dict[_Place, int] = {}
    for place in view.runs:
        old, now = before.texts(place), view.texts(place)
        known = set(old)
        new = [text for text in now if text not in known]
        # A list's wrapper has siblings too, but holds most of their text.
        are_records = len(known) > 1 and max(map(len, old)) <= 0.6 * sum(map(len, old))
        # One text that changes in its place is a clock or a slider.
        if are_records and new and (len(new) > 1 or len(now) != len(old)):
            gains[place] = sum(map(len, new))
    best = max(gains.values(), default=0)
    return min((place for place, gain in gains.items() if gain >= best * 0.6), key=len, default=None)


def _longer_source(responses: list[Response], view: _View) -> str:
    """The URL of the JSON that most of the page's text came from, if that has further pages."""
    shown = shown_text(view.controls.document)
    for response in responses:
        with suppress(PageError):
            data, url = parse_json(response.body.decode(errors="replace")), absolute("", response.url) or ""
            paged = api_page(data, url, as_reply(url, response).headers)
            records = candidates(data)[0].records if paged.next_url else []
            size = sum(len(text) for text in set(texts(list(records))) if text in shown)
            if paged.total > len(records) and size * 3 > len(shown) > 0:
                return url
    return ""


def _is_placeholder(text: str) -> bool:
    return not text or bool(re.match(r"(?i)(loading|processing|no (more )?(data|results|records|items))\b", text))


def _without_numbers(html: str) -> str:
    return re.sub(rf' {_NUMBER_OF_CONTROL}="\d+"', "", html)
