"""A page in the browser at one moment, and the rows of its list over all such moments."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import parse
from tabletrail.extract.tables.elements import ancestors
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.fields import text_of
from tabletrail.graph.forms.fragments import record_kind
from tabletrail.graph.pagers.labels import PAGE_WORDS

_RECORDS = ":is(tr, [role=row], :is(li, dt, dd, article, section, div, p, a):not([role=row] *))"
_PAGE_PHRASE = re.compile(rf"\W*\b(?:{PAGE_WORDS})\W*\d.*|\(.*\)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(loading|processing|no (more )?(data|results|records|items))( \w+)?\W*$", re.IGNORECASE)
_FEWEST_CARDS, _SHORTEST_CARD = 5, 25
_MARK = "\ue000tabletrail\ue000"

_Place = tuple[str, ...]
"""The kind of some elements, and the tags above them."""


class PageView:
    def __init__(self, html: str, url: str) -> None:
        self.html = html
        self.document = parse(html.encode(errors="replace"), url, "text/html; charset=utf-8")
        self.controls = PageControls(self.document)
        self.heading = _PAGE_PHRASE.sub("", " ".join(map(text_of, self.document.tree.css("h1")[:1])))

    @cached_property
    def runs(self) -> dict[_Place, list[tuple[LexborNode, str]]]:
        """The elements that may be records, each with its text."""
        runs = defaultdict(list)
        for node in self.document.tree.css(_RECORDS):
            # A record may say "Processing" too, but has further cells.
            if (text := text_of(node)) and not (_PLACEHOLDER.match(text) and len(node.css(":is(td, div, p, a)")) < 2):
                runs[(*record_kind(node), *(each.tag or "" for each in ancestors(node)))].append((node, text))
        return runs

    def texts(self, place: _Place) -> list[str]:
        return [text for _, text in self.runs.get(place, ())]

    def has_rows(self) -> bool:
        """Whether it shows a table or a run of cards, other than the layout of a form."""
        if len(self.document.tree.css("tr:has(td + td):not(:has(input, select))")) > 1:
            return True
        runs = (run for place, run in self.runs.items() if place[0] != "p" and "form" not in place)
        return any(sum(len(text) >= _SHORTEST_CARD for _, text in run) >= _FEWEST_CARDS for run in runs)

    def changed_place(self, before: "PageView") -> _Place:
        """The run of records: the outermost of those with about the most new text. Empty if there is none."""
        gains: dict[_Place, int] = {}
        for place in self.runs:
            old, now = before.texts(place), self.texts(place)
            known = set(old)
            new = [text for text in now if text not in known]
            # A list's wrapper has siblings too, but holds most of their text.
            are_records = len(known) > 1 and max(map(len, old)) <= 0.6 * sum(map(len, old))
            # One text that changes in its place is a clock or a slider.
            if are_records and new and (len(new) > 1 or len(now) != len(old)):
                gains[place] = sum(map(len, new))
        best = max(gains.values(), default=0)
        return min((place for place, gain in gains.items() if gain >= best * 0.6), key=len, default=())


class SeenRows:
    """The latest view of a page, and the rows that it has shown before."""

    def __init__(self, view: PageView) -> None:
        self.view = view
        self.place: _Place = ()
        """Where the rows are. Empty until more of them have come."""
        self.is_place_known = False
        self.added: list[str] = []
        """The rows that the latest view brought, below the earlier ones or in their place."""
        self._gone: list[str] = []
        """The HTML of the rows that the page no longer shows."""
        self._texts: set[str] = set()

    def __len__(self) -> int:
        return len(self._gone) + len(self.view.texts(self.place))

    @property
    def characters(self) -> int:
        return len(self.view.html) + sum(map(len, self._gone))

    def are_all(self, view: PageView, place: _Place) -> bool:
        """Whether every row that a view has there was seen."""
        return (self._texts | {*self.view.texts(place)}).issuperset(view.texts(place))

    def take(self, view: PageView, *, overlaps: bool, fewest: int = 1) -> bool:
        """Goes on to the view if it has so many new rows. With another heading, it is about another thing.

        Two pages of a list may each have a row with the same text. In views that overlap, that is one row seen twice.
        """
        if view is self.view or view.heading != self.view.heading:
            return False
        place = self.place if self.is_place_known else view.changed_place(self.view)
        old, now = self.view.texts(place), view.texts(place)
        if len(set(now).difference(self._texts, old)) < fewest:
            return False
        kept = Counter(now)
        if not overlaps and (Counter(old) - kept).total() * 2 > len(old):
            kept.clear()
        for node, text in self.view.runs[place]:
            kept[text] -= 1
            if kept[text] < 0:
                self._gone.append(node.html or "")
        self._texts.update(old)
        self.view, self.place, self.added = view, place, now[len(old) :] if now[: len(old)] == old else now
        self.is_place_known |= bool(self._gone)
        return True

    def keep_only_added(self) -> None:
        run, self._gone = self.view.runs[self.place], []
        for node, _ in run[: -len(self.added)]:
            node.remove()
        del run[: -len(self.added)]

    def html(self) -> str:
        """The latest view, with the earlier rows put back."""
        if self._gone:
            self.view.runs[self.place][0][0].insert_before(_MARK)
        return (self.view.document.tree.html or "").replace(_MARK, "".join(self._gone), 1)
