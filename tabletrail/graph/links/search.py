"""Where to look for tables from a page that has none, the likeliest links first."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.media import format_by_name
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.links.acting import may_act, surely_acts
from tabletrail.graph.links.address import address
from tabletrail.graph.links.records import is_view, marked_commands
from tabletrail.graph.url_patterns import path_of

_PROMISING = re.compile(
    r"table|tabell|tabla|list|data|daten|donn[ée]es|datos|index|catalog|katalog|director|regist|statist|result|rank"
    r"|record|browse|overview|übersicht|verzeichnis|report|price|schedule|archiv|sitemap|\ball\b|a-z"
    r"|таблиц|спис|данн|реестр|一覧|列表|数据|목록",
    re.IGNORECASE,
)
_UNPROMISING = re.compile(
    r"log-?in|sign-?(in|up)|account|password|privacy|datenschutz|cookie|terms|legal|imprint|impressum|contact|kontakt"
    r"|about|help|faq|career|cart|basket|feed|share|print",
    re.IGNORECASE,
)
_FRAME = {"nav", "header", "footer", "aside"}


def search_links(document: Document) -> list[str]:
    here, commands = address(document.url), marked_commands(document)
    ranks: dict[str, tuple[int, bool]] = {}
    for node, href in _links(document):
        if not (found := document.link(href)) or found in commands:
            continue
        url, label = without_fragment(found), node.text().strip()[:200]
        there = address(url)
        if url == document.url or format_by_name(url) in ("zip", "json") or there.is_calendar or is_view(here, there):
            continue
        if not (surely_acts(url) or may_act(url, label)):
            rank = _rank(url, label), _in_frame(node)
            ranks[url] = min(rank, ranks.get(url, rank))
    return sorted(ranks, key=ranks.__getitem__)


def _links(document: Document) -> Iterator[tuple[LexborNode, str]]:
    for node in document.tree.css("a[href], area[href], frame[src], iframe[src]"):
        yield node, node.attrs.get("href") or node.attrs.get("src") or ""


def _rank(url: str, label: str) -> int:
    words = f"{path_of(url).removesuffix('index.html').replace('index.php', '')} {label}"
    return bool(_UNPROMISING.search(words)) - bool(_PROMISING.search(words))


def _in_frame(node: LexborNode) -> bool:
    ancestor = node.parent
    while ancestor and ancestor.tag not in _FRAME:
        ancestor = ancestor.parent
    return ancestor is not None
