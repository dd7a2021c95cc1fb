"""A column's header, worded the same on every page of a site."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from tabletrail.extract.html.cell import ALT_TEXT, CONTROL, Cell

LEVEL = " / "
_ARROWS = "▲▼△▽▴▾▵▿↑↓↕⇅⇵⇧⇩⬆⬇⬍⏶⏷🔼🔽\ufe0e\ufe0f\ue000-\uf8ff"
# Sort arrows, icon-font glyphs, permalink and footnote marks, edit links (a wiki's "v t e"), and what ends a key.
_LEADING = re.compile(rf"^(?:v t e )?[{_ARROWS}•·▸► ]*")
_TRAILING = re.compile(
    rf"(?:[{_ARROWS}¶🔗:： ]|(?<=[\w) ]{{2}})[*†‡]{{1,3}}|\[ ?(?:edit|hide|show)[^\[\]]{{0,20}}\]| v t e|\.{{4,}})$",
    re.IGNORECASE,
)
_STACKED = re.compile(r"(?:[^\W\d]\.?\n)+\w\.?")
_MAX_DECORATIONS = 12


@lru_cache(maxsize=4096)
def undecorated(text: str) -> str:
    """A header or a heading on one line, without the marks that belong to the page's controls."""
    # A narrow column's header may be written downwards, a letter to a line.
    line = text.replace("\n", "" if _STACKED.fullmatch(text) else " ")
    bare = _LEADING.sub("", line)
    for _ in range(_MAX_DECORATIONS):
        if not (mark := _TRAILING.search(bare, max(0, len(bare) - 30))):
            break
        bare = bare[: mark.start()]
    return bare or line


def labels(cells: Sequence[Cell]) -> list[Cell]:
    """The cells of a stack of headers that say something new. A filter box says nothing."""
    written = list({id(cell): cell for cell in cells if cell.text}.values()) if len(cells) > 2 else []
    if len(written) > 2 and all(len(cell.text) == 1 for cell in written):
        return [replace(written[-1], text="".join(cell.text for cell in written))]
    said: dict[str, Cell] = {}
    for cell in cells:
        if cell.text and cell.flags & (CONTROL | ALT_TEXT) != CONTROL | ALT_TEXT:
            said.setdefault(cell.text, cell)
    return list(said.values())


def header(cells: Sequence[Cell]) -> str:
    """Stacked headers as one. Cells of equal width are the lines of one label, and a wider one is a level above."""
    if len(cells) < 2:
        return undecorated(cells[0].text) if cells else ""
    text = undecorated(cells[0].text)
    for above, cell in pairwise(cells):
        text += (LEVEL if above.colspan > cell.colspan else " ") + undecorated(cell.text)
    return text
