"""What the cell model sees of a cell: itself, its neighbours, its row and its column."""

from functools import lru_cache

from tabletrail.extract.html import cell as flags
from tabletrail.extract.tables.structure import traits
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

_PROFILE = "kind label emphasis colon digits background centred link wide tall key_class".split()
_NEIGHBOURS = ("own", "left", "right", "above", "below", "second_left", "second_right", "usual", "usual_right", "top")
_PLACE = """
    vertical header_rows rows width row rows_below column place cells_after cells lone_span left_gap length
    right_length numbers_before numbers_after labels_in_row column_distinct column_labels column_filled first_of_numbers
""".split()
NAMES = [*_PLACE, *(f"{neighbour}_{name}" for neighbour in _NEIGHBOURS for name in _PROFILE)]
_FAR = 6


@lru_cache(maxsize=4096)
def profile(found: int) -> tuple[int, ...]:
    """A value for each of _PROFILE."""
    style = (flags.BACKGROUND, flags.CENTRED, flags.LINK, traits.WIDE, traits.TALL, traits.KEY_CLASS)
    marks = (traits.EMPHASIS, traits.COLON, traits.DIGITS, *style)
    return (traits.rank(found), traits.label_level(found), *(bool(found & mark) for mark in marks))


class Describer:
    def __init__(self, table: TraitGrid, headers: list[int], body: list[int], vertical: bool) -> None:
        """`headers` are the header rows at the top, and `body` the rows under them."""
        self._table = table
        self._shape = (vertical, len(headers), min(len(body), 2 * _FAR), min(table.width, 2 * _FAR))
        self._body = body
        self._top = table.grid.rows[headers[-1] if headers else body[0]]
        sample = body[: 2 * _FAR]
        columns: dict[int, list[tuple[str, int]]] = {}
        for r in sample:
            for cell, found in zip(table.cells[r], table.traits(r), strict=True):
                columns.setdefault(cell.column, []).append((cell.text, traits.label_level(found)))
        self._columns = {
            column: (
                len(set(cells)) / len(cells),
                sum(level for _, level in cells) / len(cells),
                len(cells) / len(sample),
            )
            for column, cells in columns.items()
        }
        self._first_numeric = min(
            (c for c, found in table.usual.items() if found & traits.FIGURES), default=table.width + _FAR
        )

    def describe(self, at: int, place: int) -> list[float]:
        """A value for each of NAMES, for the cell at `place` in the row `body[at]`."""
        table, body = self._table, self._body
        r = body[at]
        cells, row = table.cells[r], table.traits(r)
        cell = cells[place]
        before, after = row[max(place - _FAR, 0) : place], row[place + 1 : place + 1 + _FAR]
        slots = table.grid.rows
        values: list[float] = [
            *self._shape,
            min(at, _FAR),
            min(len(body) - 1 - at, _FAR),
            cell.column,
            place,
            len(after),
            min(len(cells), 2 * _FAR),
            cell.colspan / table.width,
            cell.column - place,
            min(len(cell.text), 100),
            min(len(cells[place + 1].text), 100) if after else 0,
            sum(bool(found & traits.NUMERIC) for found in before),
            sum(bool(found & (traits.FIGURES | traits.MARK)) for found in after) / max(len(after), 1),
            sum(map(traits.label_level, before + after)) / max(len(before + after), 1),
            *self._columns.get(cell.column, (0, 0, 0)),
            self._first_numeric - cell.column,
        ]
        for found in (
            row[place],
            before[-1] if before else table.traits_of(slots[r][cell.column - 1]) if cell.column else 0,
            after[0] if after else 0,
            table.traits_of(slots[body[at - 1]][cell.column]) if at else 0,
            table.traits_of(slots[r + cell.rowspan][cell.column]) if r + cell.rowspan < len(slots) else 0,
            before[-2] if len(before) > 1 else 0,
            after[1] if len(after) > 1 else 0,
            table.usual.get(cell.column, 0),
            table.usual.get(cell.column + cell.colspan, 0),
            table.traits_of(self._top[cell.column]),
        ):
            values += profile(found)
        return values
