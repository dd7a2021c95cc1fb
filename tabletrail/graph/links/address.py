"""What the parts of a URL say about the page: which page of a list it is, and how that list is sorted or filtered."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from tabletrail.graph.url_patterns import path_of, squeezed

_POSITION = re.compile(
    r"(cur(rent)?|result|list|goto|show)?(page?|pg|paged|pagina|seite|strona|sayfa|sida|stranica)"
    r"(no|nr|num|number|id?x|index|token)?|pagen\d+|pn|offset|start(row|index|at|num)?|limitstart|skip|(page)?from"
    r"|(next|prev)(token|cursor|page)?|cursor|after|before|(page)?until|continue|continuation|marker|(starting)?after"
    r"|letter|initial|alpha"
)
_PATH_POSITION = re.compile(
    r"[/_-](?:page|pg|pagina|seite|strona|offset|start)[/_=-]?(\d+)(?=/?$|\.\w+$)", re.IGNORECASE
)
_OFFSET = re.compile(r"offset|start|skip", re.IGNORECASE)
_ORDER = re.compile(
    r"(table|tbl|grid|list)?sort(by|dir|order|field|key|col|column|desc|asc)?|order(by|ing|dir)?|dir(ection)?|asc|desc"
)
_SIZE = re.compile(r"\w*(perpage|pagesize|pagelen(gth)?)|limit|size|rows|count|num|max(results)?|show|length|[ir]?pp")
_FILTER = re.compile(r"filter\w*|facet\w*|fq|q|query|search\w*|keywords?|tags?|where|\w+(exact|contains|isnull)")
_DATE = re.compile(r"(cal|event|tribebar|start)?(date|day|week|month|year)|cal(endar)?|ym|jahr|monat|datum|mois|annee")
# /2024/10 is left out: it is as likely the tenth page of a year's list.
_PATH_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d[/-](?:0[1-9]|[01]?\d[/-][0-3]?\d)(?=/?$|\.\w+$)")
_MONTH = re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])")
_CALENDAR = re.compile(r"calend[ae]r|kalend[ae]r|calendrier", re.IGNORECASE)
_INDEX_FILE = re.compile(r"/(index\.\w+)?$")
_DIRECTIONS = {"asc", "desc", "up", "down", "a", "d", "0", "1", "-1", "prev", "next"}
_APACHE_ORDERS = {*(("C", column) for column in "NMSD"), ("O", "A"), ("O", "D")}
_LAST_NUMBER = re.compile(r"(\d+)\D*$")


class Address(NamedTuple):
    path: str
    parameters: dict[str, str]

    def named(self, kind: str) -> dict[str, str]:
        return {name: value for name, value in self.parameters.items() if role(name, value) == kind}

    def changes(self, other: "Address") -> set[str]:
        """The roles of the parameters that `other` adds, drops or sets otherwise."""
        return {role(name, value) for name, value in self.parameters.items() ^ other.parameters.items()}

    @property
    def stem(self) -> str:
        """The same for every page of a list, if its pages are told apart in one of the usual ways."""
        kept = sorted(pair for pair in self.parameters.items() if role(*pair) not in ("position", "order", "size"))
        return f"{_INDEX_FILE.sub('', _PATH_POSITION.sub('', self.path))}?{kept}"

    @property
    def is_later_page(self) -> bool:
        if position := self.named("position"):
            return any(value.lower() not in ("", "0", "1", "a") for value in position.values())
        number = _LAST_NUMBER.search(f"{self.path}?{'&'.join(self.parameters.values())}")
        return bool(number and number[1].lstrip("0") not in ("", "1"))

    def precedes(self, other: "Address") -> bool:
        """Whether `other` is this list's next page by its URL alone: the following number, or a greater offset."""
        if self.stem != other.stem:
            return False
        ours = self._numbered_positions()
        return any(
            number > ours.get(name, 1) if _OFFSET.search(name) else number == ours.get(name, 1) + 1
            for name, number in other._numbered_positions().items()
        )

    def _numbered_positions(self) -> dict[str, int]:
        found = self.named("position")
        if in_path := _PATH_POSITION.search(self.path):
            found[in_path[0].rstrip("0123456789")] = in_path[1]
        return {name: int(value[:12]) for name, value in found.items() if value.isdecimal()}

    @property
    def is_calendar(self) -> bool:
        return bool(
            _CALENDAR.search(self.path) and (self.named("date") or re.search(r"\b\d{4}[/-]\d\d?\b[\d/-]*$", self.path))
        )

    def moves_in_time(self, other: "Address") -> bool:
        """Whether `other` is for another day, month or year, of which there is no end, and not for another page."""
        if self.stem == other.stem or other.named("position") or _PATH_POSITION.search(other.path):
            return False
        if self.path == other.path:
            return self.changes(other) - {"order", "size"} == {"date"}
        dates = [value for _, value in other.named("date").items() - self.parameters.items()]
        return bool(_PATH_DATE.search(other.path)) or len(dates) > 1 or any(map(_MONTH.fullmatch, dates))


def address(url: str) -> Address:
    """`url` is a request's key. What a form selects counts as parameters."""
    path, _, query = path_of(url).replace("#~", "&" if "?" in url else "?").partition("?")
    pairs = (pair.partition("=") for pair in re.split("[&;]", query)) if query else ()
    return Address(path, {unquote_plus(name): unquote_plus(value) for name, _, value in pairs})


@lru_cache(maxsize=1024)
def role(name: str, value: str) -> str:
    """`position`, `order`, `size`, `filter`, `date`, or nothing for a parameter that may say which page is meant."""
    word = squeezed(name.rpartition("[")[2] if "page" in name.lower()[-6:] else name)
    if _POSITION.fullmatch(word):
        # index.php?page=about names a page, and ?page=2 or ?page=B numbers one.
        names_a_page = word in ("page", "pg", "pagina", "seite", "strona") and len(value) > 1 and not value.isdigit()
        return "" if names_a_page else "position"
    if _ORDER.fullmatch(word) or (name, value) in _APACHE_ORDERS:
        # order=A1042, dir=photos and direction=north name a record, a folder and a route.
        is_direction = value.lower() in _DIRECTIONS
        is_record = bool(re.search(r"\d", value)) if word == "order" else word.startswith("dir") and not is_direction
        return "" if is_record else "order"
    if _SIZE.fullmatch(word) and (value.lstrip("-").isdigit() or value.lower() in ("all", "max")):
        return "size"
    if _DATE.fullmatch(word) or _MONTH.fullmatch(value):
        return "date"
    return "filter" if _FILTER.fullmatch(word) and "/" not in value else ""
