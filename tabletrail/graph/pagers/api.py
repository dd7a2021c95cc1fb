"""The next page of a JSON answer: by a link, a `Link` header, a cursor, a page number or an offset."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote_plus

from tabletrail.extract.data.tree import Value
from tabletrail.extract.names import PAGE_KEY
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.graph.url_patterns import squeezed

# Keys and parameters are compared in lower case and without punctuation, so that nextPage is next_page.
_NEXT = re.compile(
    r"(?:odata|hydra)?next\w*|(?:cursor|page|link|url)next|suivante?|siguiente|proxim[ao]|volgende|weiter|naechste\w*"
)
_NEXT_CURSOR = re.compile(r"continuation\w*|endcursor|after|(?:page)?cursor|scrollid|(?:page|resumption)token|bookmark")
_CONTINUE = re.compile("continue")
_PAGE = re.compile(
    rf"(?:cur|current|pagination|aktuelle|huidige|num|numero|nr)?(?:{PAGE_KEY})"
    r"(?:no|nr|num|number|nummer|index|actual|atual|courante|corrente)?|number|p|current"
)
_OFFSET = re.compile(r"(?:result|page)?offset|skip|start(?:at|index|row)?|from|first(?:result)?")
_END = re.compile(r"(?:end|stop|last)(?:at|index|row|record|result)?|to")
_SIZE = re.compile(r"(?:page)?(?:limit|size)|\w*perpage|rows|top|take|length|max(?:results)?|resultrecordcount")
_PAGE_COUNT = re.compile(r"(?:total|num|nb|numberof|n)?(?:pages|paginas)|(?:total)?pagecount|(?:last|total|max)page")
_TOTAL = re.compile(
    r"(?:odata|hydra)?total(?:count|items|elements|results|records|rows|entries|hits|size)?|(?:odata)?count"
    r"|numfound|nb?hits|recordsfiltered|(?:result|record|item)s?count|numbermatched|gesamt\w*|totaal|totalregistros"
)
_HAS_MORE = re.compile(
    r"(?:has|is)?more(?:results|pages|items)?|hasnext(?:page)?|exceededtransferlimit|(?:is)?truncated"
)
_LINK_HEADER = re.compile(r"""<([^>]*)>[^<]*?\brel *= *(?:"[^"]*\bnext\b|next\b)""", re.IGNORECASE)
_POSITION_FOR_SIZE = {"_limit": "_start", "$limit": "$offset", "$top": "$skip", "rows": "start", "take": "skip"}
_USUAL_OFFSETS = ("offset", "start", "skip", "from")
_USUAL_PAGES = ("page", "page[number]", "pageNumber", "pageNo")
_USUAL_CAPS = (20, 25, 30, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10000)
_USUAL_SIZES = (10, 15, *_USUAL_CAPS)
_SOCRATA = re.compile(r"/resource/\w{4}-\w{4}\.(?:geo)?json$")
_LARGE_PAGE = 100
_DEEPEST = 3


class ApiPage(NamedTuple):
    next_urls: list[str]
    """Several, the likeliest first, where nothing names the parameter for the position."""
    stated: int = 0
    """The total that this answer states."""
    total: int = 0
    """How many records the list has at least, by what this answer says."""
    may_be_cut: bool = False
    """Whether it is as long as a page often is, and says nothing of the rest."""


class _Entry(NamedTuple):
    word: str
    key: str
    value: Value
    around: str
    """The key of the object that holds it."""


def api_page(root: Value, count: int, last_id: Value, url: str, headers: Mapping[str, str]) -> ApiPage:
    """`count` is how many records the answer has, and `last_id` is the `id` of the last, if it has one."""
    if not count:
        return ApiPage([])
    answer = _Answer(root, url, count, last_id, headers.get("X-Total-Count", ""))
    link = next_link(headers.get("Link", ""))
    is_last = not link and bool(re.search(r'rel *= *"?(?:prev|first|last)', headers.get("Link", "")))
    hrefs = [link] if link else [] if is_last else answer.next_hrefs()
    urls = [without_fragment(absolute(url, href) or url) for href in hrefs]
    if url.startswith("https:"):  # An API behind a proxy often does not know its own scheme.
        urls = [re.sub("^http:", "https:", each) for each in urls]
    urls = [each for each in dict.fromkeys(urls) if each != url]
    return ApiPage(urls, answer.total or 0, answer.least_total(), not (urls or is_last) and answer.may_be_cut())


def next_link(link_header: str) -> str:
    found = _LINK_HEADER.search(link_header)
    return found[1] if found else ""


def larger_page(parameters: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """The parameter that asks for more records at once. Only a list that is paged by an offset stays in step."""
    if not all(_OFFSET.fullmatch(squeezed(name)) for name in changes):
        return {}
    sizes = (name for name, value in parameters.items() if _SIZE.fullmatch(squeezed(name)) and _number(value))
    return {name: str(_LARGE_PAGE) for name in sizes if int(parameters[name]) < _LARGE_PAGE}


class _Answer:
    def __init__(self, root: Value, url: str, count: int, last_id: Value, total_header: str) -> None:
        self._url, self._count, self._last_id = url, count, last_id
        self._entries = list(_envelope(root, "", 0))
        pairs = (pair.partition("=") for pair in url.partition("?")[2].split("&") if pair)
        self._parameters = {unquote_plus(name): unquote_plus(value) for name, _, value in pairs}
        if _SOCRATA.search(url.partition("?")[0]):  # Its answers are cut at this length, and do not say so.
            self._parameters.setdefault("$limit", "1000")
        counts = (_number(each.value) for each in self._matching(_PAGE_COUNT))
        self._pages = next((each for each in counts if each is not None), None)
        stated = [each.value for each in self._matching(_TOTAL)]
        totals = map(
            _number, [total_header, *(each.get("value") if isinstance(each, dict) else each for each in stated)]
        )
        self.total = max((each for each in totals if each is not None), default=None)
        self._has_more = next((each.value for each in self._matching(_HAS_MORE) if isinstance(each.value, bool)), None)

    def least_total(self) -> int:
        """Only a first page can tell, since a walk that starts later never sees the records before."""
        positions = [
            value for name, value in self._parameters.items() if _is_position(name) or "cursor" in name.lower()
        ]
        if any(value not in ("0", "1", "*", "") for value in positions):
            return 0
        has_more = self._has_more or any(_is_token(each.value) for each in self._matching(_NEXT))
        # A book has `pages` too.
        is_first = not positions and (self._position(_PAGE)[1] in (0, 1) or self._count in _USUAL_SIZES)
        is_first_of_several = is_first and (self._pages or 0) > 1
        return max(self.total or 0, self._count + 1 if has_more or is_first_of_several else 0)

    def may_be_cut(self) -> bool:
        is_file = re.search(r"\.\w*json\w*$", self._url)
        says_nothing = (self.total, self._pages, self._has_more, self._declared()) == (None, None, None, None)
        return self._count in _USUAL_SIZES and says_nothing and not (is_file or self._position_name() or self._size())

    def next_hrefs(self) -> list[str]:
        offset = self._position(_OFFSET)[1]
        # Some servers give a link to the next page on the last one too.
        is_past_total = offset and (self.total or 0) > self._count and not self._by_offset()
        if self._has_more is False or is_past_total:
            return []
        if (declared := self._declared()) is not None:
            return declared
        return self._by_page() or list(filter(None, [self._by_offset() or self._by_last_record()])) or self._by_size()

    def _declared(self) -> list[str] | None:
        """By a link, a number or a cursor. Empty if the answer says that there is none, and None if it is silent."""
        declared = self._matching(_NEXT)
        for each in declared:
            link = each.value.get("href") or each.value.get("url") if isinstance(each.value, dict) else each.value
            if isinstance(link, str) and re.match(r"https?://|/.*[/?]|[\w./-]*\?\S", link):
                return [link]
        for each in declared:
            if (number := _number(each.value)) is not None and not re.search("cursor|token|id$", each.word):
                return self._by_declared_number(each, number)
        for each in (*declared, *self._matching(_NEXT_CURSOR), *self._matching(re.compile("offset"))):
            is_cursor = _is_token(each.value) and (each.word != "offset" or _number(each.value) is None)
            if is_cursor and each.value not in self._parameters.values():
                return [self._with(name, str(each.value)) for name in self._cursor_names(each)]
        for each in self._matching(_CONTINUE):
            if isinstance(each.value, dict):  # The parameters to send back.
                return [self._with_all({name: value for name, value in each.value.items() if isinstance(value, str)})]
        return [] if any(not each.value for each in declared) and not self._has_more else None

    def _by_declared_number(self, entry: _Entry, number: int) -> list[str]:
        name = self._position_name() or _without_next(entry.key) or entry.around.removesuffix("s")
        if not _is_position(name) and not _without_next(entry.key):
            name = "page" if number <= 2 else "offset"
        return [self._with(name, str(number))] if number > 0 else []

    def _cursor_names(self, entry: _Entry) -> list[str]:
        own = {"endcursor": "after", "next": "cursor"}.get(entry.word) or _without_next(entry.key).lstrip("_")
        usual = re.compile("cursor|(page|next)token|continu|^after$").search
        given = [name for name in self._parameters if name == own or usual(squeezed(name))]
        return given[:1] or [own, entry.key, "cursor", "after"]

    def _by_page(self) -> list[str]:
        name, current = self._position(_PAGE)
        if current is None:
            if not self._matching(_PAGE_COUNT) or self._position(_OFFSET)[1] is not None:
                return []
            name, current = "page", 1
        names = [name]
        if name not in self._parameters:
            names = ["page", name] if re.match("(?i)cur|number$", name) else [name, "page"]
            names += re.findall(PAGE_KEY, name.lower())
            names += [f"{each.around}[{name}]" for each in self._matching(_PAGE) if each.around]
            names += _USUAL_PAGES if (self._pages or 0) > 1 or (self.total or 0) > self._count else ()
        pages, size = self._pages, self._size()
        is_last = any(each.word in ("last", "islast") and each.value is True for each in self._entries)
        shown = (max(current, 1) - 1) * size + self._count
        if pages is not None:
            is_last |= max(current, 1) >= pages
        elif self.total is not None and self.total > self._count:
            is_last |= shown >= self.total or (current > 1 and self._count < size)
        elif not self._has_more:
            is_last |= self._count < size
        return [] if is_last else [self._with_all(self._moved() | {each: str(current + 1)}) for each in names]

    def _by_offset(self) -> str:
        name, current = self._position(_OFFSET)
        if current is None:
            if any(each.word == "exceededtransferlimit" and each.value for each in self._entries):
                return self._with("resultOffset", str(self._count))
            return ""
        following = current + self._count
        if self.total is not None and self.total > self._count:
            has_more = following < self.total + (current % max(self._size(), 2) == 1)  # Some count from 1.
        else:
            has_more = bool(self._has_more) or self._count >= self._size()
        return self._with_all(self._moved() | {name: str(following)}) if has_more else ""

    def _moved(self) -> dict[str, str]:
        """An offset and what goes with it, as in `skip=10&page=2` or `_start=10&_end=20`, moved on by a page."""
        offsets, ends, pages = map(self._given, (_OFFSET, _END, _PAGE))
        for name, start in offsets.items():
            moved = {key: end + self._count for key, end in ends.items() if self._count - (end - start) in (0, 1)}
            moved |= {key: page + 1 for key, page in pages.items() if page - start / self._count in (0, 1)}
            if moved:
                return {key: str(value) for key, value in ({name: start + self._count} | moved).items()}
        return {}

    def _given(self, pattern: re.Pattern[str]) -> dict[str, int]:
        numbers = ((name, _number(value)) for name, value in self._parameters.items())
        return {name: number for name, number in numbers if number is not None and pattern.fullmatch(squeezed(name))}

    def _by_last_record(self) -> str:
        is_stripe_like = any(each.key == "object" and each.value == "list" for each in self._entries)
        name = next(
            (each for each in self._parameters if re.fullmatch("(starting)?after(id)?|sinceid", squeezed(each))), ""
        )
        goes_on = self._has_more or (name and self._count >= self._size())
        name = name or ("starting_after" if is_stripe_like else "")
        return self._with(name, str(self._last_id)) if goes_on and self._last_id and name else ""

    def _by_size(self) -> list[str]:
        """For a first page that names no position: it is as long as was asked, or shorter than the stated total."""
        if any(map(_is_position, self._parameters)):
            return []
        sizes = [name for name in self._parameters if _SIZE.fullmatch(squeezed(name))]
        sizes += [each.key for each in self._matching(_SIZE)]
        is_full = bool(sizes) and self._count == self._size() and self.total is None
        if not (is_full or self._has_more or (self.total or 0) > self._count):
            return []
        usual = _POSITION_FOR_SIZE.get(sizes[0], "offset") if sizes else "start"
        offsets = [self._with(name, str(self._count)) for name in (usual, *_USUAL_OFFSETS)]
        # Search engines, whose answers have facets, count records and not pages.
        by_pages = re.search("page|size", sizes[0].lower()) if sizes else not self._matching(re.compile("facets"))
        page, *rarer = (self._with(name, "2") for name in _USUAL_PAGES)
        guesses = [page, *offsets, *rarer] if by_pages else [*offsets, page, *rarer]
        return guesses[:1] if is_full and not self._has_more else guesses

    def _position(self, pattern: re.Pattern[str]) -> tuple[str, int | None]:
        """The parameter that the URL has, or else the figure that the answer states."""
        if (name := self._position_name()) and not pattern.fullmatch(squeezed(name)):
            return "", None
        stated = [(each.key, each.value) for each in self._matching(pattern) if each.word != "from" or not each.value]
        for key, value in [(name, self._parameters[name])] if name else stated:
            if (number := _number(value)) is not None:
                return key, number
        return "", None

    def _position_name(self) -> str:
        """A `start` or a `from` that is a year filters the list."""
        named = (name for name, value in self._parameters.items() if _is_position(name) and value.isdecimal())
        is_year = re.compile(r"(?:start|from)=(?:19|20)\d[1-9]").fullmatch
        return next((name for name in named if not is_year(f"{name}={self._parameters[name]}")), "")

    def _size(self) -> int:
        """A server may give fewer records than were asked for, so what it says comes first. 0 if unknown."""
        asked = (value for name, value in self._parameters.items() if _SIZE.fullmatch(squeezed(name)))
        stated = (*(each.value for each in self._matching(_SIZE)), *asked)
        size = next(filter(None, map(_number, stated)), 0)
        is_capped = (self.total or 0) > self._count and self._count % 5 == 0
        is_capped |= self.total is None and self._count in _USUAL_CAPS and not self._matching(_SIZE)
        return min(size, self._count) if is_capped else size

    def _matching(self, pattern: re.Pattern[str]) -> list[_Entry]:
        return [each for each in self._entries if pattern.fullmatch(each.word)]

    def _with(self, name: str, value: str) -> str:
        return self._with_all({name: value})

    def _with_all(self, values: dict[str, str]) -> str:
        address, _, query = self._url.partition("?")
        pairs = [pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) not in values]
        pairs += [f"{quote(name, safe='$')}={quote(value, safe='')}" for name, value in values.items()]
        return f"{address}?{'&'.join(pairs)}"


def _envelope(value: Value, around: str, depth: int) -> Iterator[_Entry]:
    """What an answer says outside its records, the outermost first."""
    if isinstance(value, list):
        links = [each for each in value[:8] if isinstance(each, dict) and isinstance(each.get("rel"), str)]
        yield from (_Entry(squeezed(str(each["rel"])), str(each["rel"]), each, around) for each in links)
        if depth == 0 and len(value) == 2 and isinstance(value[1], list):  # The description, and then the records.
            yield from _envelope(value[0], around, depth + 1)
    elif isinstance(value, dict) and depth <= _DEEPEST:
        yield from (_Entry(squeezed(key), key, inner, around) for key, inner in value.items())
        for key, inner in value.items():
            if not re.match("(?i)facet|aggreg|prev", key):
                yield from _envelope(inner, key, depth + 1)


def _without_next(key: str) -> str:
    name = re.sub(r"(?i)^next[_-]?|[_-]?next$", "", key)
    return name if key[0].isupper() else name[:1].lower() + name[1:]


def _is_position(name: str) -> bool:
    return bool(_PAGE.fullmatch(squeezed(name)) or _OFFSET.fullmatch(squeezed(name))) and name != "number"


def _is_token(value: Value) -> bool:
    return isinstance(value, str) and value not in ("", "0", "-1", "null")


def _number(value: Value) -> int | None:
    return int(value) if isinstance(value, str) and re.fullmatch("[0-9]{1,12}", value) else None
