"""A request, and the key that names its page from one crawl to the next.

The key of a plain GET is its URL. A page that only a form leads to has the URL of the form's page, then `#~` and what
selects the content: `/albums.aspx#~year=2021&page=2`. A key never holds state, such as a view state or a token, which
the downloader takes from the live page. A route of a script application, `/app#/ships/5`, is a key too.
"""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from tabletrail.extract.urls import without_fragment

_FORM = "#~"


class Request(NamedTuple):
    key: str
    route: tuple[str, ...] = ()
    """For a form request, the keys of the pages that lead to its form, from the nearest plain URL down."""
    depth: int = 0
    searched: bool = False
    """Whether a search for data may go on from the page, which is then read for more links."""
    version: int | None = None
    """For a detail page, that of the link to it. A page that has none is a list, and is read in every crawl."""
    continued: tuple[str, ...] = ()
    """The selectors of the lists whose pager led here."""


def form_key(page: str, selection: Mapping[str, str]) -> str:
    """The key of the page that a form on `page` leads to. `selection` is all that tells it from that URL's others."""
    return f"{without_fragment(page)}{_FORM}{urlencode(selection)}"


def is_form_key(key: str) -> bool:
    return _FORM in key


def selection_of(key: str) -> dict[str, str]:
    """What `form_key` was given; nothing for a plain URL."""
    return dict(parse_qsl(key.partition(_FORM)[2], keep_blank_values=True))


def key_of(link: str, *, routes: bool = False) -> str:
    """The key of the page that a link leads to. With `routes`, as in a browser, `#/` and `#!` name pages too."""
    url, _, fragment = link.partition("#")
    is_route = routes and fragment.startswith(("/", "!")) and bool(fragment.strip("/!"))
    return link if is_route or fragment.startswith("~") else url
