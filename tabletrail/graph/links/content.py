"""The links in a page's main content, outside its records. The walk follows those that recur across a template."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.media import format_by_name
from tabletrail.extract.model import RecordSet
from tabletrail.graph.links.acting import may_act, surely_acts
from tabletrail.graph.links.address import Address, address
from tabletrail.graph.links.records import PROSE_WORDS, is_view, marked_commands
from tabletrail.graph.requests import key_of
from tabletrail.graph.source import MOST_TABS, Follow
from tabletrail.graph.url_patterns import NUMBER, path_of

_MOST_ANCHORS, _LONGEST_LABEL = 1000, 60
_REMEMBERED = 2048  # Most of these links are on every page of a site.
_MAIN = "main, [role=main]"
_ANCHORS = "a[href]:not([hreflang], [rel~=nofollow], [rel~=tag], [rel~=author], [href^='#'])"
_BESIDE_MAIN = "aside a, footer a, [role=complementary] a, [role=contentinfo] a, [class*=crumb] a"
_AROUND_MAIN = f"{_BESIDE_MAIN}, body > header a, [role=banner] a"
_INLINE = frozenset(("b", "strong", "i", "em", "span", "code", "cite", "u", "font", "small"))
_WORD = re.compile(r"[^\W\d_]+:?")
# Words in a URL that ask for the same page in another form or language, or for a page about the page.
_OTHER_FORM = re.compile(
    r"print\w*|druck\w*|imprimir|pdf|amp|raw|embed|share|export|feed|rss|permalink|oldid|diff|cite|login|signin"
    r"|lang|language|locale|hl|en|de|fr|es|it|pt|nl|pl|ru|ja|zh|ko|\w+:"
)
_PAGE_TOOL = re.compile(r"[?&;]action=(?:history|info)\b")


def content_links(
    document: Document, tables: list[RecordSet], taken: Collection[str], *, routes: bool
) -> Iterator[Follow]:
    """`taken` are the keys that are already followed for another reason."""
    links = [*_in_secondary_lists(tables, routes), *_outside_records(document, taken, routes)]
    if not links:
        return
    here, own_marks, seen = address(document.url), _form_marks(document.url), {document.url, *taken}
    seen.update(marked_commands(document))
    has_records = any(not table.secondary for table in tables)
    for link in links:
        if link.url not in seen:
            seen.add(link.url)
            is_other_view = not _form_marks(link.url) <= own_marks or ("?" in link.url and _is_query(here, link.url))
            if not is_other_view and _may_hold_data(link.url, link.column, has_records):
                yield link


def _is_query(here: Address, url: str) -> bool:
    """Whether a link sorts or filters this page, or filters some other list, as /jobs?company=7 does from /company/7.

    On a site whose pages are told apart by their queries, a tab has one too.
    """
    there = address(url)
    return is_view(here, there) or not (here.parameters or there.path.startswith(here.path))


@lru_cache(maxsize=_REMEMBERED)
def _may_hold_data(url: str, label: str, has_records: bool) -> bool:
    # Beside a page's records, a data file is a copy of them.
    kind = format_by_name(url)
    is_copy = kind in ("json", "xml") or (has_records and kind not in (None, "html"))
    return not (
        is_copy or _PAGE_TOOL.search(url) or surely_acts(url) or may_act(url, label) or address(url).is_calendar
    )


@lru_cache(maxsize=_REMEMBERED)
def _form_marks(url: str) -> frozenset[str]:
    return frozenset(filter(_OTHER_FORM.fullmatch, _WORD.findall(unquote(path_of(url)).lower())))


def _in_secondary_lists(tables: list[RecordSet], routes: bool) -> Iterator[Follow]:
    for table in tables:
        for link in table.links if table.secondary else ():
            place = f"{table.selector} {table.headers[link.column]}"
            yield Follow(key_of(link.url, routes=routes), "content", _label(link.text), place)


def _outside_records(document: Document, taken: Collection[str], routes: bool) -> Iterator[Follow]:
    main = document.tree.css_first(_MAIN)
    root = main or document.tree.body
    if not root or not (anchors := _outside_menus(root.css(_ANCHORS))):
        return
    chrome = {anchor.mem_id for anchor in root.css(_BESIDE_MAIN if main else _AROUND_MAIN)}
    places: dict[int, str | None] = {}
    for anchor in [anchor for anchor in anchors if anchor.mem_id not in chrome][:_MOST_ANCHORS]:
        url = document.link(anchor.attrs.get("href") or "")
        if not url or (key := key_of(url, routes=routes)) in taken:
            continue
        block = _block_around(anchor)
        if block.mem_id not in places:
            places[block.mem_id] = None if len(block.text(deep=False).split()) >= PROSE_WORDS else _place(block)
        if (place := places[block.mem_id]) is not None:
            yield Follow(key, "content", _label(anchor.text() or anchor.attrs.get("title") or ""), place)


def _outside_menus(anchors: list[LexborNode]) -> list[LexborNode]:
    """A bullet list of more links than a page has tabs is a menu, unless it was found as a record set."""
    if len(anchors) <= MOST_TABS:
        return anchors
    items = (anchor.parent for anchor in anchors)
    lists = [item.parent.mem_id if item and item.tag == "li" and item.parent else 0 for item in items]
    sizes = Counter(lists)
    return [anchor for anchor, id_ in zip(anchors, lists, strict=True) if not id_ or sizes[id_] <= MOST_TABS]


def _block_around(anchor: LexborNode) -> LexborNode:
    node = anchor.parent or anchor
    while node.tag in _INLINE and node.parent:
        node = node.parent
    return node


def _place(block: LexborNode) -> str:
    """The tags and first classes of the element and its parent."""
    nodes = (node for node in (block.parent, block) if node and node.is_element_node)
    return " ".join(".".join([node.tag or "", *(node.attrs.get("class") or "").split()[:1]]) for node in nodes)


def _label(text: str) -> str:
    """Without its numbers, so that "Reviews (12)" recurs as "Reviews (7)"."""
    return " ".join(NUMBER.sub("", text).replace("()", "").split())[:_LONGEST_LABEL]
