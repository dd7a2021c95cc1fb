"""The links in a page's main content, outside its records. The walk follows those that recur across a template."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.media import format_by_name
from tabletrail.extract.model import RecordSet
from tabletrail.graph.links.acting import may_act, surely_acts
from tabletrail.graph.links.address import address
from tabletrail.graph.links.records import PROSE_WORDS, is_view, marked_commands
from tabletrail.graph.requests import key_of
from tabletrail.graph.source import Follow
from tabletrail.graph.url_patterns import NUMBER, path_of

_MOST_ANCHORS, _LONGEST_LABEL = 300, 60
_MAIN = "main, [role=main]"
_ANCHORS = "a[href]:not([hreflang], [rel~=nofollow], [rel~=tag], [rel~=author], [href^='#'])"
_BESIDE_MAIN = "aside a, footer a, [role=complementary] a, [role=contentinfo] a, [class*=breadcrumb] a"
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
    here, own_words, seen = address(document.url), _words(document.url), {document.url, *taken}
    seen.update(marked_commands(document))
    has_records = any(not table.secondary for table in tables)
    for link in links:
        if link.url in seen:
            continue
        seen.add(link.url)
        kind, there = format_by_name(link.url), address(link.url)
        # Beside a page's records, a data file is a copy of them.
        is_copy = kind in ("json", "xml") or (has_records and kind not in (None, "html"))
        is_other_form = _PAGE_TOOL.search(link.url) or any(map(_OTHER_FORM.fullmatch, _words(link.url) - own_words))
        acts = surely_acts(link.url) or may_act(link.url, link.column)
        if not (is_copy or is_other_form or acts or there.is_calendar or is_view(here, there)):
            yield link


def _in_secondary_lists(tables: list[RecordSet], routes: bool) -> Iterator[Follow]:
    for table in tables:
        for link in table.links if table.secondary else ():
            place = f"{table.selector} {table.headers[link.column]}"
            yield Follow(key_of(link.url, routes=routes), "content", _label(link.text), place)


def _outside_records(document: Document, taken: Collection[str], routes: bool) -> Iterator[Follow]:
    main = document.tree.css_first(_MAIN)
    root = main or document.tree.body
    found = [
        (anchor, key)
        for anchor in (root.css(_ANCHORS) if root else ())
        if (url := document.link(anchor.attrs.get("href") or "")) and (key := key_of(url, routes=routes)) not in taken
    ]
    if not (root and found):
        return
    chrome = {anchor.mem_id for anchor in root.css(_BESIDE_MAIN if main else _AROUND_MAIN)}
    places: dict[int, str | None] = {}
    for anchor, key in [each for each in found if each[0].mem_id not in chrome][:_MOST_ANCHORS]:
        block = _block_around(anchor)
        if block.mem_id not in places:
            places[block.mem_id] = None if len(block.text(deep=False).split()) >= PROSE_WORDS else _place(block)
        if (place := places[block.mem_id]) is not None:
            yield Follow(key, "content", _label(anchor.text() or anchor.attrs.get("title") or ""), place)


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


def _words(url: str) -> set[str]:
    return set(_WORD.findall(unquote(path_of(url)).lower()))
