"""Finds headers with no trained model, by splitting a table's cells in two. Importing this imports numpy."""

from collections.abc import Sequence

import numpy as np

from tabletrail.extract.html.cell import Cell
from tabletrail.extract.tables.structure import traits
from tabletrail.extract.tables.structure.model import Split
from tabletrail.extract.tables.structure.reef import Fitness, Floats, Masks, Reef, two_means
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

# The silhouette is quadratic in cells, and headers are at the top and the left.
_MOST_ROWS, _MOST_CELLS = 8, 7
_DEEPEST_HEADER = 3
_SEED = 0
_TRAITS = [bit for bit in traits.BITS.values() if not bit & traits.LABEL]


def split(table: TraitGrid, *, search: bool = True) -> Split:
    """The headers of a table that has rows of several cells. Without `search`, this is 2-means on every feature."""
    cells = [cell for r in table.full[:_MOST_ROWS] for cell in table.cells[r][:_MOST_CELLS]]
    row_numbers, rows = np.unique([cell.row for cell in cells], return_inverse=True)
    column_numbers, columns = np.unique([cell.column for cell in cells], return_inverse=True)
    plain = _scaled(np.array([_features(table, cell) for cell in cells], np.float32))
    by_row, by_column = _deviations(plain, rows), _deviations(plain, columns)
    points = _scaled(np.hstack([plain, by_row, by_column, np.abs(plain - plain.mean(axis=0))]))
    start = (rows == 0) | (columns == 0)
    if not points.size or start.all():
        members = np.zeros(len(cells), bool)
    elif search:
        members = Reef(Fitness(points, start, *_shapes(rows, columns)), points.shape[1], _SEED).best_split()
    else:
        members = two_means(points, np.ones((1, points.shape[1]), bool), start)[0]
    top, left = _corrected(members, rows, columns)
    vertical = not top and (bool(left) or by_row.sum() < by_column.sum())
    return Split(row_numbers[:top].tolist(), column_numbers[left].tolist(), bool(vertical))


def _features(table: TraitGrid, cell: Cell) -> list[float]:
    """Visual, structural and syntactic features are the cell's traits. Lexical ones count its characters.

    Position is left out: with it, some coral would fit any shape that the prior asks for.
    """
    found, text = table.traits_of(cell), cell.text[:100]
    characters = (sum(map(test, text)) / len(text) for test in (str.isalpha, str.isdigit, str.isupper, str.isspace))
    return [*(bool(found & bit) for bit in _TRAITS), *characters, len(text)]


def _scaled(features: Floats) -> Floats:
    """Each feature from 0 to 1, without those that are constant or repeat another."""
    features = features[:, np.ptp(features, axis=0) > 1e-4]
    scaled: Floats = np.unique(((features - features.min(axis=0)) / np.ptp(features, axis=0)).round(3), axis=1)
    return scaled


def _deviations(features: Floats, lines: np.ndarray) -> Floats:
    """How far each cell is from the mean of its row, or of its column."""
    together = (lines[:, None] == lines).astype(np.float32)
    deviations: Floats = np.abs(features - together @ features / together.sum(axis=1, keepdims=True))
    return deviations


def _shapes(rows: np.ndarray, columns: np.ndarray) -> tuple[Masks, Floats]:
    """Some rows at the top, some columns at the left, both, or every other column; and how much each is worth.

    Columns differ from each other in any wide listing, so there a split by columns says less than one by rows. Two
    columns are as likely to be keys and values, and leave too few cells to tell headers on both sides.
    """
    is_wide = columns.max() > 1
    shapes = [(columns % 2 == 0, 0.7 if is_wide else 1), (columns < 1, 0.7 if is_wide else 1)]
    for top in range(1, _DEEPEST_HEADER + 1):
        shapes += [(rows < top, 1), ((rows < top) | (columns < is_wide), 1)]
    return np.array([shape for shape, _ in shapes]), np.array([worth for _, worth in shapes], np.float32)


def _corrected(members: Masks, rows: np.ndarray, columns: np.ndarray) -> tuple[int, list[int]]:
    """By majority in each line: how many rows at the top are headers, and which columns."""
    top = _leading([_most(members[(rows == r) & (columns > 0)]) for r in range(rows.max() + 1)])
    keyed = [_most(members[(rows >= top) & (columns == c)]) for c in range(columns.max() + 1)]
    return top, [c for c, is_key in enumerate(keyed[:-1]) if is_key] if _leading(keyed) else []


def _most(members: Masks) -> bool:
    return bool(2 * members.sum() > len(members))


def _leading(marks: Sequence[object]) -> int:
    """How many of the first marks hold; none if all do."""
    return next((at for at, holds in enumerate(marks) if not holds), 0)
