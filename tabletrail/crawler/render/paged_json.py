"""Pages the JSON that a list's rows come from, and hands the page's script many pages as one answer.

The script still draws the rows, so they have the columns and links that a visitor sees. Each request is the script's
own, with its headers and tokens, and only the position is changed.
"""

import json
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote_plus, unquote_plus, urlencode, urlsplit

from scrapy.http import Response

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.messages import DownloadLimits
from tabletrail.crawler.download.responses import as_reply, status_in_words
from tabletrail.crawler.render.resources import BrowserRequest
from tabletrail.errors import PageError
from tabletrail.extract.data.finder import candidates, texts
from tabletrail.extract.data.json_text import parse_json
from tabletrail.extract.data.strings import read_string
from tabletrail.extract.data.tree import Value
from tabletrail.graph.forms.controls import is_position
from tabletrail.graph.forms.rendered import ENDED, UNREACHED
from tabletrail.graph.pagers.api import api_page, larger_page

_IN_FORM = re.compile(r"(?P<name>[^=&]+)=(?P<value>[^&]*)")
_IN_JSON = re.compile(r'"(?P<name>[^"\\]+)"\s*:\s*(?P<value>"(?:[^"\\]|\\.)*"|\d+)')
_COUNT = re.compile("[0-9]{1,9}")
_NOTHING_THERE = (204, 404)

Fetch = Callable[[BrowserRequest], Awaitable[Response]]


class JsonAnswer:
    """A script's request, and the records that it brought."""

    def __init__(self, request: BrowserRequest, response: Response) -> None:
        self.request, self.response = request, response
        self.path, self.parameters = urlsplit(request.url).path, _parameters(request)
        # The rules for paging know only URLs, so the values in a POST are shown to them as a query.
        self._url = f"{request.url.partition('?')[0]}?{urlencode(self.parameters)}"
        data = _parsed(response)
        self.is_json = data is not None
        self.records = next((each.records for each in candidates(data)), [])
        last_id = self.records[-1].get("id") if self.records else None
        self.paging = api_page(data, len(self.records), last_id, self._url, as_reply(request.url, response).headers)

    def following(self) -> dict[str, str]:
        """The request's parameters that have to change for the next page. Nothing if there is no such way."""
        following = urlsplit(next(iter(self.paging.next_urls), ""))
        changed = parse_qsl(following.query) if following.path == self.path else []
        return {name: value for name, value in changed if self.parameters.get(name, value) != value}

    def goes_on_as_from(self, earlier: "JsonAnswer") -> bool:
        """Whether the way to the following page is the way that the script took from the earlier one to this."""
        taken, ours = _growth(earlier.parameters, self.parameters), _growth(self.parameters, self.following())
        for name, step in taken.items():
            # What else grows by one counts the requests.
            if step == 1 and (name in ours or is_position(name)) and ours.get(name) != 1:
                return False
            if step == len(earlier.records) > 1 and ours.get(name) != len(self.records):
                return False
        return True

    def is_drawn_as(self, rows: list[str]) -> bool:
        """Whether these are the texts of its records, in order, and no more than the records say."""
        if len(rows) != len(self.records):
            return False
        values = [{read_string(text, lambda _: None)[0] for text in texts(record)} for record in self.records]
        uses = Counter(value for own in values for value in own)
        shown = sum(
            any(len(value) > 2 and uses[value] == 1 and value in row for value in own)
            for own, row in zip(values, rows, strict=True)
        )
        return shown * 2 > len(rows) and not _are_numbered(rows, values)

    def is_most_of(self, shown: str) -> bool:
        """Whether its records hold much of a page's text."""
        return sum(len(text) for text in set(texts(list(self.records))) if text in shown) * 3 > len(shown) > 0


class PagedJson:
    """One batch of pages.

    A `position`, such as `/api/ships?page=5#40`, is the request's path, the parameters that select the batch's first
    page, and how many records come before it. Past its end, a server may answer as it did when the page was `loaded`.
    """

    def __init__(self, position: str, loaded: list[JsonAnswer], limits: DownloadLimits) -> None:
        _, _, self._path, query, before = urlsplit(position)
        self._changes, self._before = dict(parse_qsl(query)), int(before) if before.isdecimal() else 0
        self._loaded, self._limits = loaded, limits
        self._larger: dict[str, str] = {}
        self.is_asked_for = False
        self.records = 0
        self.rest = ENDED
        """Or UNREACHED, or the position of the next batch."""
        self.failure: Refused | None = None

    @classmethod
    def after(
        cls, answer: JsonAnswer, before: int, loaded: list[JsonAnswer], limits: DownloadLimits
    ) -> "PagedJson | None":
        if not (changes := answer.following()) or before >= answer.paging.stated > len(answer.records):
            return None
        batch = cls(f"{answer.path}?{urlencode(changes)}#{before}", loaded, limits)
        if answer.paging.stated > before:  # Only a total tells a page that the server has cut short from the last one.
            batch._larger = larger_page(answer.parameters, changes)
        return batch

    def answers(self, request: BrowserRequest) -> bool:
        return urlsplit(request.url).path == self._path and self._changes.keys() <= _parameters(request).keys()

    async def answer(self, request: BrowserRequest, fetch: Fetch) -> Response:
        """The batch, in the form of one page. Raises Refused, and keeps that as `failure`."""
        try:
            pages = await self._pages(request, fetch)
        except Refused as refusal:
            self.failure = refusal
            raise
        merged = json.loads(pages[0].response.body)
        for page in pages[1:]:
            merged = _merged(merged, json.loads(page.response.body))
        return pages[0].response.replace(body=json.dumps(merged).encode())

    async def _pages(self, request: BrowserRequest, fetch: Fetch) -> list[JsonAnswer]:
        """Looks one page further than it takes, so that the next batch is known to have records."""
        pages: list[JsonAnswer] = []
        page = await self._first_page(request, fetch)
        while page.records and all(page.records != each.records for each in self._loaded + pages[-1:]):
            size = sum(len(each.response.body) for each in pages)
            if self.records >= self._limits.batch_records or size > self._limits.page_bytes // 8:
                self.rest = f"{self._path}?{urlencode(self._changes)}#{self._before + self.records}"
                return pages
            pages.append(page)
            self.records += len(page.records)
            if self._before + self.records >= page.paging.stated > len(page.records):
                return pages
            if not (changes := page.following()):
                break
            self._changes |= changes
            page = await self._page(request, fetch)
        if not pages:
            raise Refused("the JSON of its list has no further records")
        is_stuck = page is pages[-1] and bool(page.paging.next_urls)
        if is_stuck or self._before + self.records < pages[-1].paging.stated:
            self.rest = UNREACHED
        return pages

    async def _first_page(self, request: BrowserRequest, fetch: Fetch) -> JsonAnswer:
        if self._larger:
            with suppress(Refused):  # The server may allow only its own page size.
                if (page := await self._page(_changed(request, self._larger), fetch)).records:
                    self._changes |= self._larger
                    return page
        return await self._page(request, fetch)

    async def _page(self, request: BrowserRequest, fetch: Fetch) -> JsonAnswer:
        request = _changed(request, self._changes)
        page = JsonAnswer(request, await fetch(request))
        if not page.is_json and page.response.status not in _NOTHING_THERE:
            raise Refused(f"the JSON of its list could not be read ({status_in_words(page.response.status)})")
        return page


def _parsed(response: Response) -> Value:
    try:
        json.loads(response.body)  # `parse_json` takes more than a script would.
        return parse_json(response.body.decode()) if response.status == 200 else None
    except (PageError, ValueError, RecursionError):
        return None


def _parameters(request: BrowserRequest) -> dict[str, str]:
    """The values in its query and its body, by name. A name that it uses twice is left out."""
    body = request.body.decode(errors="replace")
    pairs = parse_qsl(request.url.partition("?")[2], keep_blank_values=True)
    if _is_json(body):
        pairs += [(name, value.strip('"')) for name, value in _IN_JSON.findall(body)]
    else:
        pairs += parse_qsl(body, keep_blank_values=True)
    uses = Counter(name for name, _ in pairs)
    return {name: value for name, value in pairs if uses[name] == 1}


def _growth(before: dict[str, str], after: dict[str, str]) -> dict[str, int]:
    numbers = (name for name in after if _COUNT.fullmatch(after[name]) and _COUNT.fullmatch(before.get(name, "")))
    return {name: int(after[name]) - int(before[name]) for name in numbers}


def _changed(request: BrowserRequest, changes: dict[str, str]) -> BrowserRequest:
    """All else stays as the script wrote it."""

    def in_form(found: re.Match[str]) -> str:
        name = unquote_plus(found["name"])
        return f"{found['name']}={quote_plus(changes[name])}" if name in changes else found[0]

    def in_json(found: re.Match[str]) -> str:
        if (value := changes.get(found["name"])) is None:
            return found[0]
        return f'"{found["name"]}":{value if value.isdecimal() and found["value"].isdecimal() else json.dumps(value)}'

    address, mark, query = request.url.partition("?")
    body = request.body.decode(errors="surrogateescape")
    body = _IN_JSON.sub(in_json, body) if _is_json(body) else _IN_FORM.sub(in_form, body)
    return request._replace(
        url=address + mark + _IN_FORM.sub(in_form, query), body=body.encode(errors="surrogateescape")
    )


def _is_json(body: str) -> bool:
    return body.lstrip().startswith(("{", "["))


def _merged(first: Any, second: Any) -> Any:
    """Arrays are joined, except those that each page repeats, such as the names of columns."""
    if isinstance(first, dict) and isinstance(second, dict):
        return second | {key: _merged(value, second.get(key)) for key, value in first.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) and first != second else first


def _are_numbered(rows: list[str], values: list[set[str]]) -> bool:
    """Whether the script counts the rows itself. It would count a later batch from the wrong start."""
    added = [
        {int(each) for each in re.findall(r"\b\d{1,9}\b", row) if each not in own}
        for row, own in zip(rows, values, strict=True)
    ]
    return any(
        all(first + step * at in numbers for at, numbers in enumerate(added)) for first in added[0] for step in (1, -1)
    )
