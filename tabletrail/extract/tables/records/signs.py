"""A change whose sign is only a picture of an arrow."""

import re

from msgspec.structs import replace

from tabletrail.extract.html.cell import FALLING, Cell
from tabletrail.extract.tables.records.draft import CellColumn

# Under any other header, an arrow beside a figure shows only where the figure has been heading.
_CHANGE = re.compile(
    r"\b(?:change|chg|diff|difference|delta|growth|trend|move|movement|swing|gain|veränderung|änderung|differenz"
    r"|variation|évolution|écart|variación|cambio|variação|variazione|verschil|zmiana|изменение)\b|\+/?[-−]|[±δ]|涨跌|増減"
)
_UNSIGNED = re.compile(r"[$€£¥]?\d")


def restore_signs(column: CellColumn) -> None:
    if _CHANGE.search(column.header.lower()):
        column.cells = list(map(_signed, column.cells))


def _signed(cell: Cell) -> Cell:
    return replace(cell, text=f"-{cell.text}") if cell.flags & FALLING and _UNSIGNED.match(cell.text) else cell
