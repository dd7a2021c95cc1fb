"""The parts of a page that its markup calls menus, side bars, footers and the like."""

import re
from functools import lru_cache

from tabletrail.extract.lists.blocks import Block
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.words import class_words, is_option

_NAMES = frozenset(
    "ad ads advert advertisement aside banner blogroll cloud complementary consent contentinfo "
    "cookie cookies crumbs dropdown facet facets filter filters flyout foot header masthead modal "
    "newsletter pager pagination paging popular popup recommendations recommended related respond "
    "share sharing similar social sponsored suggestions tagcloud tags toc toolbar topbar trending".split()
)
_COMPOUND = re.compile(r"menu|nav(?!al|y|aj|id|arr|ail)|sidebar|footer|breadcrumb|mostpopular|mostread|^side$")
_SIDE_BAR = re.compile(r"(?:(?:left|right)[-_]?)?side[-_]?bar(?:[-_]?(?:left|right|\d))?", re.IGNORECASE)
_NOTES = re.compile(r"references|reference-list|reflist|footnotes|bibliography")
_GENERATED = re.compile(r"\d[a-f]*\d")
_LAYOUT = frozenset("category has layout no tag template with without".split())
"""A class such as `has-sidebar` or `tag-social` does not say what its element is."""


_RELATED = re.compile(
    r"\b(?:related|similar|nearby|recommended for|also (?:like|bought|viewed|read)|more (?:from|like|by)"
    r"|most (?:read|viewed)|ähnliche|meistgelesen|auch interess\w+|similaires|lire aussi|relacionad[oa]s|correlati"
    r"|похожие)\b",
    re.IGNORECASE,
)


def is_related_box(heading: str) -> bool:
    """Whether a heading offers other pages than the one that it is on."""
    return len(heading) < 60 and _RELATED.search(heading) is not None


def is_side_bar(block: Block) -> bool:
    names = f"{block.classes} {block.attributes.get('id') or ''}".split()
    return (
        block.tag == "aside" or block.attributes.get("role") == "complementary" or any(map(_SIDE_BAR.fullmatch, names))
    )


class Chrome:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._most = 0.6 * _size(outline.root)
        self._known: dict[int, str] = {-1: ""}

    def around(self, records: list[Block]) -> str:
        """What the records, or the part of the page that they are all in, are called, if that is chrome."""
        first, last = records[0], records[-1]
        is_small = sum(map(_size, records)) < self._most
        if is_small and (name := _name(first.kind.replace(".", " "))) and first.kind == last.kind:
            return name
        return self.within(first.parent) and self.within(last.parent)

    def notes(self, records: list[Block]) -> str:
        """What the records are called, if they are an article's notes or sources."""
        found = _NOTES.search(self._outline.blocks[records[0].parent].classes)
        return found[0] if found else ""

    def within(self, at: int) -> str:
        """The same for the block at this place in the outline."""
        path = []
        name = ""
        while at not in self._known and not name:
            block = self._outline.blocks[at]
            if block.tag == "main" or self._holds_content(block):
                break
            get = block.attributes.get
            name = _name(block.tag) or _name(get("role") or "") or _name(block.classes) or _name(get("id") or "")
            path.append(at)
            at = block.parent
        else:
            name = name or self._known[at]
        self._known.update(dict.fromkeys(path, name))
        return name

    def _holds_content(self, block: Block) -> bool:
        """What holds most of a page is not its chrome, whatever it is called, unless it is links above the title."""
        title = self._outline.only_h1
        is_menu = title is not None and block.end <= title.start and block.linked > 0.8 * block.length
        return _size(block) > self._most and block.tag != "footer" and not is_menu


def _size(block: Block) -> float:
    """Links count for less, since a large menu has many."""
    return block.length - 0.7 * block.linked


@lru_cache(maxsize=4096)
def _name(classes: str) -> str:
    for name in classes.split():
        words = class_words(name)
        is_chrome = not _NAMES.isdisjoint(words) or _COMPOUND.search(name.lower())
        is_layout = not _LAYOUT.isdisjoint(words[:1]) and "cloud" not in words
        if (
            is_chrome
            and not is_layout
            and not is_option(words)
            and "result" not in name
            and not _GENERATED.search(name)
        ):
            return name
    return ""
