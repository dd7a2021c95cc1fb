"""The text of a page outside its record sets and its chrome, line by line, each with its place in the page."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.lists.blocks import (
    COLONS,
    HEADINGS,
    INLINE,
    TEXT,
    Block,
    is_headword,
    is_one_text,
    lines,
    opens_with_link,
    siblings_of,
)
from tabletrail.extract.lists.chrome import is_related_box
from tabletrail.extract.lists.finder import FoundLists
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.listings import Listing
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.words import class_words, is_option, meanings
from tabletrail.extract.model import IN_A_ROW, SEPARATOR, Line
from tabletrail.extract.tables.elements import ancestors

_MOST_LINES = 2500
_LONG_LIST = 12
_PATH_STEPS = 4
_LONGEST_LABEL = 50
_LONGEST_WITH_PARTS = 200
_CHROME_TAGS = frozenset(("footer", "button", "figcaption"))
_CHROME_WORDS = frozenset(
    "ads advert advertisement also breadcrumb breadcrumbs comments cookie cookies disqus footer menu modal nav navbar "
    "navbox navigation newsletter pager pagination popular recent recommendations recommended related reviews share "
    "sharing similar social toc trending".split()
)
_DIVIDER = re.compile(r"\s*(?:^|\s)[|•·](?:\s|$)\s*|^[–—-]\s+(?=\D)")
_DASH = re.compile(r" [-–—] ")
_ROW_OF_VALUES = re.compile(r"(?:[^:–—\n]{1,40}? [-–—] ){2,5}[^:–—\n]{1,40}")
"""Three or more short values between dashes. Two are more often a range or a title."""
_TOGGLE = re.compile(r"\W*(?:expand|collapse|show|hide|toggle)(?: all| more| less| details)?\W*", re.IGNORECASE)
_MORE = re.compile(r"(?:(?:see|read|show|view|learn) (?:more|less|all|full)\b.{0,24}|more|less|edit)\W*", re.IGNORECASE)
_NUMBERED = re.compile(r"\d")


def page_lines(document: Document, text: TextReader, lists: FoundLists) -> list[Line]:
    """A short list of anything but teasers stays among the lines. It may be a field's values, or labels with theirs."""
    if (outline := lists.outline) is None:
        return []
    sure = filter(_are_surely_records, lists.listings)
    taken = {block for each in sure for record in each.records for block in siblings_of(record)}
    # Where a page defines several things, what it says of each is not about the page.
    entries = [outline.blocks[block.parent] for block in outline.blocks if block.tag == "dt" and is_headword(block)]
    taken.update(entries if len(entries) > 1 else ())
    collector = _LineCollector(document, text, outline, taken)
    collector.visit(outline.root, (), 0, "")
    return collector.lines


def _are_surely_records(listing: Listing) -> bool:
    if listing.is_main and len(listing.records) >= _LONG_LIST:
        return True
    return not listing.passed_over and listing.fields > 1 and all(map(opens_with_link, listing.records))


class _LineCollector:
    def __init__(self, document: Document, text: TextReader, outline: Outline, taken: Collection[Block]) -> None:
        self.lines: list[Line] = []
        self._document, self._text, self._outline, self._taken = document, text, outline, taken
        self._shared = 0

    def visit(self, block: Block, path: tuple[str, ...], depth: int, href: str) -> None:
        if block.tag in ("dt", "dd") and is_one_text(block, self._outline.ancestors(block)):
            self._add([block], " ".join(path), depth, href)
            return
        if len(block.children) == 1 and (child := block.children[0]).tag == TEXT:
            if child.pieces and child not in self._taken and len(self.lines) < _MOST_LINES:
                self._add([child], " ".join(path), depth, href)
            return
        for run in lines(list(self._content(block))):
            for part in _parted(run) if len(run) > 1 else (run,):
                if len(self.lines) >= _MOST_LINES:
                    return
                if all(child.tag != TEXT or not child.pieces for child in part) and not self._is_one_figure(part):
                    for child in part:
                        if child.tag != TEXT and child.length:
                            self.visit(child, (*path[1 - _PATH_STEPS :], _step(child)), depth + 1, child.href or href)
                            self._shared = min(self._shared, depth)
                else:
                    self._add(part, " ".join(path), depth, href)

    def _content(self, block: Block) -> Iterator[Block]:
        """Its children, without chrome and without what stands under a heading such as "You may also like"."""
        is_about_others = False
        for child in block.children:
            if child.tag in HEADINGS:
                is_about_others = child.tag != "h1" and is_related_box(child.text)
            if not is_about_others and not self._is_left_out(child):
                yield child

    def _is_left_out(self, block: Block) -> bool:
        if block in self._taken:
            return True
        if block.tag == "footer" and _is_in_article(block):
            return False
        if block.tag in _CHROME_TAGS:
            return True
        # A class such as "has-menu" may be on an element around the whole page.
        if not block.attributes or block.tag in INLINE or 2 * block.length >= self._outline.root.length:
            return False
        return _names_chrome(block.classes) or _names_chrome(block.attributes.get("id") or "")

    def _is_one_figure(self, run: list[Block]) -> bool:
        """Whether elements side by side spell one price or date, as a currency, a number and its cents do."""
        if len(run) < 2 or sum(block.length for block in run) > _LONGEST_LABEL:
            return False
        is_wordless = not any(block.text[:1].isalpha() and block.length > 3 for block in run)
        return is_wordless and kind_of(self._read(run).replace("\n", "")) in ("price", "number", "date")

    def _read(self, run: list[Block]) -> str:
        if len(run) == 1 and run[0].tag == TEXT:
            return tidy(run[0].text)
        if len(run) > 2 and run[0].text.endswith(COLONS) and all(block.href and block.pieces for block in run[1:]):
            return f"{tidy(run[0].text)} {SEPARATOR.join(self._read([link]) for link in run[1:])}"
        return self._text.between(run[0].node, run[-1].node).text

    def _add(self, run: list[Block], path: str, depth: int, href: str) -> None:
        while len(run) > 1 and (
            (run[-1].linked and _MORE.fullmatch(run[-1].text)) or (run[-1].tag == TEXT and run[-1].text in "»›→|")
        ):
            run = run[:-1]
        if _TOGGLE.fullmatch(text := self._read(run)):
            return
        first, *others = _DIVIDER.split(text) if _may_be_divided(text) else [text]
        lead = ""
        if len(run) > 1 and run[0].tag != TEXT and not run[0].href and run[0].length <= _LONGEST_LABEL:
            lead = self._read(run[:1])
        parts = self._parts(run) if len(run) > 1 and len(text) <= _LONGEST_WITH_PARTS else []
        link = (
            href.removeprefix("mailto:") if href.startswith("mailto:") else (href and self._document.link(href)) or ""
        )
        # Bars between links, as in "2 h - Crime | Drama - 1995", divide one value of the row and not the row itself.
        is_undivided = not others or sum(bool(block.href) for block in run) > len(others)
        is_a_row = (
            is_undivided and len(text) <= _LONGEST_WITH_PARTS and _ROW_OF_VALUES.fullmatch(text) and "h1" not in path
        )
        for place, piece in enumerate(_DASH.split(text) if is_a_row else filter(None, (first, *others))):
            own = [part for part in parts if part[1] in piece and part[1] not in (piece, lead)]
            self.lines.append(
                Line(
                    f"{path}{IN_A_ROW}{place}" if is_a_row else path,
                    piece,
                    depth,
                    self._shared,
                    len(lead) if piece.startswith(lead) else 0,
                    link,
                    own,
                )
            )
            self._shared = depth

    def _parts(self, run: list[Block]) -> list[tuple[str, str]]:
        parts = {}
        for block in self._outline.blocks[run[0].start : run[-1].end]:
            if block.attributes and block.length and (name := _own_name(block)) and name not in parts:
                parts[name] = self._read([block])
        return list(parts.items())


def _is_in_article(footer: Block) -> bool:
    """An article's own footer holds its date and author, and not the site's small print."""
    node = next((each for each in ancestors(footer.node) if each.tag in ("article", "section")), None)
    return node is not None and node.css_first("h1, h2") is not None and node.css_first("main") is None


def _may_be_divided(text: str) -> bool:
    """Far quicker than a search of a long paragraph."""
    return "|" in text or "•" in text or "·" in text or text.startswith(("–", "—", "-"))


def _own_name(block: Block) -> str:
    """What an element's markup calls its text."""
    if block.tag == "time":
        return "date"
    named = block.attributes.get("itemprop")
    return named or next((" ".join(words[-2:]) for words in meanings(block.classes)), "")


def _parted(run: list[Block]) -> list[list[Block]]:
    """A line is cut before each "Label:" in it, and where a table or a menu that is left out stood."""
    parts = [run[:1]]
    for before, block in pairwise(run):
        is_label = block.tag != TEXT and block.length <= _LONGEST_LABEL and block.text.endswith(COLONS)
        if is_label or not _are_adjacent(before, block):
            parts.append([])
        parts[-1].append(block)
    return parts


def _are_adjacent(before: Block, block: Block) -> bool:
    node = before.node.next
    while node is not None and node.mem_id != block.node.mem_id:
        if node.is_element_node and node.tag not in INLINE:
            return False
        node = node.next
    return True


def _step(block: Block) -> str:
    """An element in a path: its tag and first class, and an `itemprop` or an id that is no page's own number."""
    if not block.attributes:
        return block.tag
    step = block.kind
    if named := block.attributes.get("itemprop"):
        return f"{step}@{''.join(named.split()[:1])}"
    identifier = block.attributes.get("id") or ""
    is_telling = identifier.replace("-", "_").isidentifier()
    is_fixed = not _NUMBERED.search(identifier.rpartition("_")[2]) and block.tag not in HEADINGS
    return f"{step}#{identifier}" if is_telling and is_fixed else step


@lru_cache(maxsize=4096)
def _names_chrome(names: str) -> bool:
    return any(not (_CHROME_WORDS.isdisjoint(words) or is_option(words)) for words in map(class_words, names.split()))
