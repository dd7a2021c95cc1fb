"""Which of the things in a page's metadata the page is about, and that thing's values by name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tabletrail.extract.fields.metadata import Item, Value
from tabletrail.extract.html.document import Document
from tabletrail.extract.urls import without_fragment

_FURNITURE = re.compile(r"Breadcrumb(List)?|(Item)?List(Item)?|WebSite|SiteNavigationElement|WP[A-Z]\w+|\w+Action")
_PAGES = re.compile(r"\w*Page")
_BESIDE_THE_POINT = re.compile(
    r"\w*Organization|Corporation|\w*Business|Person|(Image|Video)Object|Review|Comment|\w*Rating"
)
"""Sites put these on every page, or beside its subject. One is the subject only if the page is named after it."""
_NOT_FACTS = frozenset(
    "articleBody breadcrumb comment hasPart isPartOf itemListElement logo mainEntity mainEntityOfPage potentialAction "
    "review reviews text".split()
)
_TITLE_PARTS = re.compile(r"\s[-|–—·:»]\s")
_MAX_NESTING = 2
_MAX_VALUES = 50


def main_items(items: list[Item], document: Document, heading: str, title: str) -> list[Item]:
    """Several if the page describes its subject in several syntaxes; none if it is a list of equals."""
    declared = [value for item in items for value in item.properties.get("mainEntity", ()) if isinstance(value, Item)]
    things = [item for item in dict.fromkeys([*declared, *items]) if item.properties and not _is_a(_FURNITURE, item)]
    # A title often ends with the site's name, which is also its publisher's.
    names = {name.casefold() for name in (heading, title, _TITLE_PARTS.split(title)[0]) if name}
    kinds = Counter(tuple(item.types) for item in things)

    def rank(item: Item) -> int:
        is_named = not names.isdisjoint(name.casefold() for name in item.texts("name", "headline"))
        is_here = any(_is_page(url, document) for url in (item.identifier, *item.texts("url", "mainEntityOfPage")))
        is_alone = kinds[tuple(item.types)] == 1
        if declared == [item]:
            return 6
        if _is_a(_PAGES, item):
            return 1
        if _is_a(_BESIDE_THE_POINT, item):
            return 2 * (is_named or (is_here and is_alone))
        return 5 if is_named else 4 if is_here and is_alone else 3 if is_alone else 0

    ranks = {item: rank(item) for item in things}
    best = max(things, key=ranks.__getitem__, default=None)
    if best is None or not ranks[best]:
        return []
    name = best.texts("name", "headline")[:1]
    twins = [item for item in things if name and item.types == best.types and name[0] in item.texts("name", "headline")]
    return list(dict.fromkeys([best, *twins]))


def flattened(items: Sequence[Item]) -> dict[str, list[Value]]:
    """A nested thing's name stands for it, and its other values have names such as `offers price`."""
    values: dict[str, list[Value]] = {}
    for item in items:
        own: dict[str, list[Value]] = {}
        for name, value in _values(item, "", 0):
            own.setdefault(name, []).append(value)
        values = own | values
    return values


def _values(item: Item, prefix: str, depth: int) -> Iterator[tuple[str, Value]]:
    for name, values in item.properties.items():
        for value in values[:_MAX_VALUES] if name not in _NOT_FACTS else ():
            if isinstance(value, Value):
                yield f"{prefix}{name}", value
            elif title := _title_of(value):
                yield _name_of(value, f"{prefix}{name}", title)
                if len(values) == 1 and depth < _MAX_NESTING:
                    yield from (
                        pair for pair in _values(value, f"{prefix}{name} ", depth + 1) if _is_detail(value, pair)
                    )
            elif depth < _MAX_NESTING and not _is_a(_FURNITURE, value):
                yield from _values(value, f"{prefix}{name} ", depth + 1)


def _title_of(item: Item) -> Value | None:
    """The one value that represents an item: its name, or a picture's address."""
    names = ("contentUrl", "url") if "ImageObject" in item.types else ("name",)
    return next((value for name in names for value in item.properties.get(name, ()) if isinstance(value, Value)), None)


def _name_of(item: Item, name: str, title: Value) -> tuple[str, Value]:
    """A PropertyValue is a fact that brings its own name."""
    value = item.properties.get("value", [None])[0]
    return (title.text, value) if "PropertyValue" in item.types and isinstance(value, Value) else (name, title)


def _is_detail(item: Item, pair: tuple[str, Value]) -> bool:
    """Of a named thing, what a reader wants beside the name is a place's address or an offer's price."""
    is_described = not {"ImageObject", "Organization", "Person", "PropertyValue"}.isdisjoint(item.types)
    return not is_described and not pair[0].endswith((" name", " url", " image", " sameAs", " description"))


def _is_a(kinds: re.Pattern[str], item: Item) -> bool:
    return any(map(kinds.fullmatch, item.types))


def _is_page(url: str, document: Document) -> bool:
    # An identifier such as "#organization" is local to every page.
    target = url and not url.startswith("#") and document.link(url)
    return bool(target) and without_fragment(target or "") == document.url
