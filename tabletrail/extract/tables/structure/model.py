"""What `analyse` decides about a grid."""

from msgspec import Struct

from tabletrail.extract.model import Layout

Slot = tuple[int, int]
"""A row and a column of the grid, with spans expanded."""


class Structure(Struct, frozen=True):
    """A grid's verdict, layout and roles. Rows and columns are the grid's."""

    rejected: str = ""
    """Why the table holds no data; empty if it does."""
    layout: Layout = "horizontal"
    row_labels: str = ""
    """T, H, G, D, A or N for each row. Only D rows hold values. Empty if the table was rejected on sight."""
    header_cells: tuple[Slot, ...] = ()
    """Each slot that labels values, in reading order: column headers, row headers and keys."""
    key_columns: int = 0
    """How many leading columns hold row headers (horizontal, matrix) or keys (vertical)."""
    transposed: bool = False
    """Whether a vertical table has a record in each column after its keys.

    Otherwise it is one record: in each D row, a run of `header_cells` is the key of the cells up to the next run.
    """
    continuations: tuple[int, ...] = ()
    """The D rows of a listing that carry on the record above them."""
    simple: bool = True
    """Whether it is at most a title and one header row over plain records."""
    reasons: tuple[str, ...] = ()
    """The evidence, a sentence for each decision."""


class Split(Struct, frozen=True):
    """Where clustering finds a table's headers."""

    header_rows: list[int]
    key_columns: list[int]
    vertical: bool
