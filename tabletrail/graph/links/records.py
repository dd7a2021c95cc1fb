"""Which links in a table's records lead to data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tabletrail.extract.html.document import Document
from tabletrail.extract.model import Link, RecordSet
from tabletrail.extract.urls import origin_of
from tabletrail.graph.links.acting import acting
from tabletrail.graph.links.address import Address, address
from tabletrail.graph.requests import key_of

_ASKS_FIRST = "a[data-method], a[data-turbo-method], a[data-confirm], a[data-turbo-confirm], a[onclick*=confirm]"
_DAYS_IN_A_WEEK, _MOST_DAYS = 7, 31


def commands(document: Document, tables: list[RecordSet]) -> set[str]:
    """The URLs in the tables' records that act."""
    columns = defaultdict(list)
    for position, table in enumerate(tables):
        for link in table.links:
            columns[position, link.column].append(link)
    return marked_commands(document).union(*map(acting, columns.values())) if columns else set()


def record_links(document: Document, tables: list[RecordSet], *, routes: bool) -> Iterator[tuple[str, str]]:
    """The key and the header of each link that is no other view of the list, and no calendar."""
    for table in tables:
        if not table.links or _is_month(table):
            continue
        here = address(document.url)
        has_other_pages, uses = _links_to_other_paths(table, document.url), Counter(link.url for link in table.links)
        for link in table.links:
            url, header = key_of(link.url, routes=routes), table.headers[link.column]
            if url == document.url or (there := address(url)).is_calendar:
                continue
            # On a site with one script, ?show=12 or ?ship=Ada may be a record's only address.
            is_same_list = is_view(here, there) and (
                "order" in here.changes(there) or has_other_pages or uses[link.url] > 1
            )
            if not (is_same_list or (has_other_pages and _narrows(here, there, link, header))):
                yield url, header


def marked_commands(document: Document) -> set[str]:
    """Links whose markup says that they send another method, or need confirming."""
    anchors = (anchor.attributes for anchor in document.tree.css(_ASKS_FIRST))
    hrefs = (each.get("href") or "" for each in anchors if (each.get("data-method") or "").lower() != "get")
    return {url for href in hrefs if (url := document.link(href))}


def is_view(here: Address, there: Address) -> bool:
    """Whether `there` is this same list, sorted, filtered or sized otherwise."""
    if here.path != there.path:
        return False
    changes = here.changes(there)
    if changes & {"", "date"} or not changes - {"position"}:
        return False
    # A filter that is replaced, not added, as ?tag=a by ?tag=b, leads to other rows.
    return not any(there.parameters.get(name, value) != value for name, value in here.named("filter").items())


def _narrows(here: Address, there: Address, link: Link, header: str) -> bool:
    """Whether the link is this list with the cell's own column and value added as a filter."""
    added = there.parameters.items() - here.parameters.items()
    if here.path != there.path or len(added) != 1:
        return False
    ((name, value),) = added
    return bool(_letters(name)) and _letters(name) in _letters(header) and _letters(value) == _letters(link.text)


def _links_to_other_paths(table: RecordSet, url: str) -> bool:
    path, origin = url.partition("?")[0], origin_of(url) + "/"
    return any(link.url.startswith(origin) and link.url.partition("?")[0] != path for link in table.links)


def _is_month(table: RecordSet) -> bool:
    if len(table.headers) != _DAYS_IN_A_WEEK or len(table.rows) > 6:
        return False
    days = [cell for row in table.rows for cell in row if cell]
    if len(days) < 28 or not all(day.isdecimal() and len(day) <= 2 for day in days):
        return False
    return all(int(after) in (int(day) + 1, 1) and int(day) <= _MOST_DAYS for day, after in pairwise(days))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
