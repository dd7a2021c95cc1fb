"""A table's cell, and the flags that describe it. Flags are plain integers because they are tested for every cell."""

from msgspec import Struct

TH = 1 << 0
SCOPE_ROW = 1 << 1
SCOPE_COLUMN = 1 << 2
THEAD = 1 << 3
TFOOT = 1 << 4

# These hold for all of the cell's text, and come from its markup or styles: a <th> is not BOLD by default.
BOLD = 1 << 5
ITALIC = 1 << 6
LARGE = 1 << 7
SMALL = 1 << 8
COLOURED = 1 << 9
CENTRED = 1 << 10
RIGHT = 1 << 11
BACKGROUND = 1 << 12
ALL_LINK = 1 << 13
OF_ALL_TEXT = BOLD | ITALIC | LARGE | SMALL | COLOURED | CENTRED | RIGHT | BACKGROUND | ALL_LINK

INDENTED = 1 << 14
LINK = 1 << 15
IMAGE = 1 << 16
CONTROL = 1 << 17
NESTED = 1 << 18
BLOCK = 1 << 19
HEADING = 1 << 20
LIST = 1 << 21
ALT_TEXT = 1 << 22
"""The text stands for an image, an icon or a form control."""
HIDDEN_ROW = 1 << 23
"""The whole row is hidden, as in a collapsed section or a list that a script pages."""
ABSENT = 1 << 24
"""No cell covers this slot."""
FALLING = 1 << 25
"""An image or an icon beside the text points down."""


class Cell(Struct, gc=False):
    """One object fills every slot that the cell spans."""

    text: str
    """What a reader sees, with a newline between lines."""
    flags: int
    look: str
    """The classes and colours of the cell and its row, for comparing cells with each other."""
    row: int
    column: int
    rowspan: int = 1
    colspan: int = 1
    indent: int = 0
    """In pixels, from padding and leading spaces."""
    links: tuple[tuple[str, str], ...] = ()
    """Each link's `href`, as written, and its text."""
    images: int = 0
    controls: int = 0
    pieces: int = 1
    """How many runs of text, each in its own element, it is made of."""
