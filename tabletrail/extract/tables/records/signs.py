"""A change whose sign is only an arrow."""

import re
from functools import lru_cache

from msgspec.structs import replace

from tabletrail.extract.html.cell import FALLING, Cell
from tabletrail.extract.tables.records.draft import CellColumn

# Under any other header, an arrow beside a figure shows only where the figure has been heading.
_CHANGE = re.compile(
    r"\b(?:change|chg|diff|difference|delta|growth|trend|move|movement|swing|gain|veränderung|änderung|differenz"
    r"|variation|évolution|écart|variación|cambio|variação|variazione|verschil|zmiana|изменение)\b|\+/?[-−]|[±δ]|涨跌|増減"
    r"|\b(?:\d+ ?[hdwmy]|ytd|yoy|mom|return|performance)\b"
)
_FIGURE = re.compile(r"[-−+]?[$€£¥]?\d")
_DOWN, _UP = "▼▽▾↓⬇🔻", "▲△▴↑⬆🔺"


def restore_signs(column: CellColumn) -> None:
    if _names_a_change(column.header):
        # Without a down arrow in the column, ▲ may be the minus of Japanese accounts.
        arrows = _DOWN + _UP if any(arrow in cell.text for cell in column.cells for arrow in _DOWN) else ""
        column.cells = [_signed(cell, arrows) for cell in column.cells]


@lru_cache(maxsize=1024)
def _names_a_change(header: str) -> bool:
    return bool(_CHANGE.search(header.lower()))


def _signed(cell: Cell, arrows: str) -> Cell:
    figure = cell.text.strip(f"{arrows} \n")
    if not _FIGURE.match(figure):
        return cell
    falls = cell.flags & FALLING or cell.text[0] in _DOWN or cell.text[-1] in _DOWN
    return replace(cell, text=f"-{figure}" if falls and figure[0] not in "-−+" else figure)
