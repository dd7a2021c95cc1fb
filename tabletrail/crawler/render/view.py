"""A page in the browser at one moment, and the run of records that grew or changed since an earlier moment."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import parse
from tabletrail.extract.tables.elements import ancestors
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.fields import text_of
from tabletrail.graph.forms.fragments import record_kind
from tabletrail.graph.pagers.labels import PAGE_WORDS

_PAGE_PHRASE = re.compile(rf"\W*\b(?:{PAGE_WORDS})\W*\d.*|\(.*\)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"$|(loading|processing|no (more )?(data|results|records|items))\b", re.IGNORECASE)
_RECORDS = ":is(tr, [role=row], :is(li, dt, dd, article, section, div, p, a):not([role=row] *))"

RunPlace = tuple[str, ...]
"""The kind of some elements, and the tags above them."""


class PageView:
    def __init__(self, html: str, url: str) -> None:
        self.html = html
        self.controls = PageControls(parse(html.encode(errors="replace"), url, "text/html; charset=utf-8"))
        tree = self.controls.document.tree
        self.heading = _PAGE_PHRASE.sub("", " ".join(map(text_of, tree.css("h1")[:1])))
        self.runs: dict[RunPlace, list[LexborNode]] = defaultdict(list)
        """The elements that may be records."""
        for node in tree.css(_RECORDS):
            self.runs[(*record_kind(node), *(each.tag or "" for each in ancestors(node)))].append(node)

    def texts(self, place: RunPlace) -> list[str]:
        return [text_of(node) for node in self.runs.get(place, ())]

    def rows(self, place: RunPlace) -> list[str]:
        """The texts without those that stand in for records, such as "Loading"."""
        return [text for text in self.texts(place) if not _PLACEHOLDER.match(text)]

    def remove_first(self, place: RunPlace, count: int) -> None:
        """Takes so many of the rows out of the page."""
        for node in [each for each in self.runs[place] if not _PLACEHOLDER.match(text_of(each))][:count]:
            node.remove()

    def changed_place(self, before: "PageView") -> RunPlace | None:
        """The run of records: the outermost of those with about the most new text."""
        gains: dict[RunPlace, int] = {}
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
        return min((place for place, gain in gains.items() if gain >= best * 0.6), key=len, default=None)
