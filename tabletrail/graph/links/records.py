"""Which links in a table's records lead to data."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from zlib import crc32

from tabletrail.extract.html.document import Document
from tabletrail.extract.model import Link, RecordSet
from tabletrail.extract.urls import origin_of, without_query
from tabletrail.graph.links.acting import acting
from tabletrail.graph.links.address import Address, address
from tabletrail.graph.requests import key_of
from tabletrail.graph.source import Follow
from tabletrail.graph.url_patterns import squeezed

PROSE_WORDS = 8
"""So many words around a link make it part of running text."""

_ASKS_FIRST = "a[data-method], a[data-turbo-method], a[data-confirm], a[data-turbo-confirm], a[onclick*=confirm]"
_DAYS_IN_A_WEEK, _MOST_DAYS = 7, 31


def commands(document: Document, tables: list[RecordSet]) -> set[str]:
    """The URLs in the tables' records that act."""
    columns = defaultdict(list)
    for position, table in enumerate(tables):
        for link in table.links:
            columns[position, link.column].append(link)
    return marked_commands(document).union(*map(acting, columns.values())) if columns else set()


def record_links(url: str, tables: list[RecordSet], *, routes: bool) -> Iterator[Follow]:
    """The links in a page's main record sets, except those to a calendar or to another view of the list."""
    for table in tables:
        if not table.links or table.secondary or _is_month(table):
            continue
        here, prose = address(url), _prose_columns(table)
        has_other_pages, uses = _links_to_other_paths(table, url), Counter(link.url for link in table.links)
        versions = {row: crc32("\0".join(table.rows[row]).encode()) for row in {link.row for link in table.links}}
        for link in table.links:
            key, header = key_of(link.url, routes=routes), table.headers[link.column]
            if key == url or (there := address(key)).is_calendar:
                continue
            # On a site with one script, ?show=12 or ?ship=Ada may be a record's only address.
            is_same_list = is_view(here, there) and (
                "order" in here.changes(there) or has_other_pages or uses[link.url] > 1
            )
            if not (is_same_list or (has_other_pages and _narrows(here, there, link, header))):
                yield Follow(key, "prose" if link.column in prose else "row", header, version=versions[link.row])


def _prose_columns(table: RecordSet) -> set[int]:
    """The columns whose links are mostly a few words in the middle of a sentence. A row's only link is its own."""
    if len(table.links) == len({link.row for link in table.links}):
        return set()
    cells = defaultdict(list)
    for link in table.links:
        cells[link.row, link.column].append(link.text)
    balance = Counter[int]()
    for (row, column), labels in cells.items():
        text = table.rows[row][column]
        is_within = not text.startswith(labels[0]) and (len(labels) > 1 or not text.rstrip(" .)]").endswith(labels[0]))
        words = text.count(" ") + 1 - sum(label.count(" ") + 1 for label in labels) if is_within else 0
        balance[column] += 1 if words >= max(PROSE_WORDS, 2 * len(labels)) else -1
    return {column for column, count in balance.items() if count > 0}


def marked_commands(document: Document) -> set[str]:
    """Links whose markup says that they send another method, or need confirming."""
    if not document.mentions(b"-method", b"confirm"):
        return set()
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
    return bool(squeezed(name)) and squeezed(name) in squeezed(header) and squeezed(value) == squeezed(link.text)


def _links_to_other_paths(table: RecordSet, url: str) -> bool:
    path, origin = without_query(url), origin_of(url) + "/"
    return any(link.url.startswith(origin) and without_query(link.url) != path for link in table.links)


def _is_month(table: RecordSet) -> bool:
    if len(table.headers) != _DAYS_IN_A_WEEK or len(table.rows) > 6:
        return False
    days = [cell for row in table.rows for cell in row if cell]
    if len(days) < 28 or not all(day.isdecimal() and len(day) <= 2 for day in days):
        return False
    return all(int(after) in (int(day) + 1, 1) and int(day) <= _MOST_DAYS for day, after in pairwise(days))
