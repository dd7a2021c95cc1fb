"""Signs that a list goes on, for a page on which no way to the rest was found."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from tabletrail.extract.model import RecordSet
from tabletrail.graph.forms import paging, selection, words
from tabletrail.graph.forms.controls import PageControls, label_of, plain_href
from tabletrail.graph.forms.fields import kind_of, shown_text, text_of, text_with_places
from tabletrail.graph.links.address import address
from tabletrail.graph.pagers.totals import is_page_size, says_more_follows, stated_total

_NEAR, _NEXT_TO = 250, 20
"""The most characters between a list and its pager, or a button that says nothing of itself."""
_PAGERS = "[class*=pager i], [class*=pagin i], [id*=pager i], [id*=pagin i]"
_PAGE_COUNT = re.compile(rb"""data-(?:total|max|max-num|last)[-_]?pages?=["']?(?:[2-9]|\d\d)""", re.IGNORECASE)
_ASKS_SERVER = re.compile(r"server_?side\W+true", re.IGNORECASE)
_LOADS_ON_SCROLL = [
    re.compile(sign, re.IGNORECASE)
    for sign in (r"scroll|IntersectionObserver", r"fetch\(|ajax|\$\.(get|post)|XMLHttp|axios", r"page|offset|cursor")
]
_LONGEST_SCRIPT = 3_000


class Onward:
    """`is_explored` is for a start page or a form's result, where a list is expected and weaker signs count."""

    def __init__(self, controls: PageControls, lists: list[RecordSet], key: str, *, is_explored: bool) -> None:
        self._controls, self._document, self._lists = controls, controls.document, lists
        self._number, self._rows = selection.position(key)[1], max(len(each.rows) for each in lists)
        self._is_explored = is_explored
        self._may_be_cut = is_explored and _is_full(self._rows, 5) and not address(key).named("position")
        # Most pages are details with a short table, and reading their text again would slow a crawl.
        self._is_worth_reading = is_explored or (_is_full(self._rows, 10) and self._document.mentions(b"<script"))

    def has_control(self) -> bool:
        """Whether something beside the list offers more of it. Sliders and menus have such controls too."""
        found = [*paging.onward_controls(self._controls, self._number), *self._pagers_without_links()]
        if found and self._is_beside(found):
            return True
        if not self._may_be_cut:
            return False
        more = (node.mem_id for node in paging.candidates(self._controls.scripted, self._number))
        if not {node.mem_id for node in self._buttons_under_list}.isdisjoint(more):
            return True
        scripts = (text for node in self._document.tree.tags("script") if len(text := node.text()) < _LONGEST_SCRIPT)
        loads_more = any(
            _ASKS_SERVER.search(text) or all(sign.search(text) for sign in _LOADS_ON_SCROLL) for text in scripts
        )
        is_marked = self._document.tree.css_first("body [class*=infinite-scroll], [data-infinite-scroll]") is not None
        return loads_more or is_marked or bool(_PAGE_COUNT.search(self._document.tree.raw_html))

    def is_stated(self) -> bool:
        """By words beside the list, such as "page 1 of 7"."""
        if not self._is_worth_reading:
            return False
        text = shown_text(self._document)
        if self._is_explored and self._number == 1 and stated_total(text, self._rows):
            return False  # The walk reports that, with the figures.
        spans = filter(None, (_span(text, each) for each in self._lists if len(each.rows) == self._rows))
        beside = " … ".join(
            f"{text[max(0, start - _NEAR) : start]} … {text[end : end + _NEAR]}" for start, end in spans
        )
        if self._controls.scripted:  # Beside controls, "1 / 7" needs no words.
            beside = re.sub(rf"(?<!\S)(?={self._number} / \d+(?!\S| /))", "page ", beside)
        return says_more_follows(beside, self._rows)

    def has_unknown_button(self) -> bool:
        """One right under a full page of rows may say "more" in a language that no word list has."""
        return len(self._buttons_under_list) == 1

    @cached_property
    def _buttons_under_list(self) -> list[LexborNode]:
        """Without those that are known to do something else."""
        buttons = [
            node
            for node in (self._controls.scripted if self._may_be_cut else ())
            if any(map(str.isalpha, label_of(node))) and kind_of(node) != "image" and not node.css_first("td")
        ]
        unknown = [node for node in buttons if not any(words.says(each, label_of(node)) for each in words.NOT_MORE)]
        text, places = text_with_places(self._document, unknown) if unknown else ("", [])
        ends = [span[1] for each in self._lists if (span := _span(text, each))]
        return [
            node for node, at in zip(unknown, places, strict=False) if any(0 <= at - end < _NEXT_TO for end in ends)
        ]

    def _pagers_without_links(self) -> list[LexborNode]:
        following = re.compile(rf"(?<!\d){self._number}\W+{self._number + 1}(?!\d)")
        return [
            node
            for node in (self._document.tree.css(_PAGERS) if self._is_worth_reading and _is_full(self._rows, 5) else ())
            if not node.css_first("td, select") and not any(map(plain_href, node.css("a")))
            if len(text := text_of(node)) < _NEAR and following.search(text) and "/" not in text
        ]

    def _is_beside(self, nodes: list[LexborNode]) -> bool:
        text, places = text_with_places(self._document, nodes)
        spans = [_span(text, each) for each in self._lists]
        return any(
            not span or span[0] - _NEAR < at < span[0] or span[1] <= at < span[1] + _NEAR
            for span in spans
            for at in places
        )


def _is_full(rows: int, fewest: int) -> bool:
    return rows >= fewest and is_page_size(rows)


def _span(text: str, records: RecordSet) -> tuple[int, int] | None:
    """About where in the page's text the rows begin and end, going by the longest cell of the first and last."""
    first, last = ([" ".join(cell.split()) for cell in row] for row in (records.rows[0], records.rows[-1]))
    longest = max(last, key=len)
    start, end = text.find(max(first, key=len)[:40]), text.rfind(longest[:40])
    if min(start, end) < 0:
        return None
    for cell in last[last.index(longest) :]:
        if (at := text.find(cell, end, end + len(cell) + _NEXT_TO)) >= 0:
            end = at + len(cell)
    return start, end
