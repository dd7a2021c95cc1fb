"""Ways of finding a table's layout and header cells, for comparing with the one in use."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from tabletrail.extract.tables.grid import Grid
from tabletrail.extract.tables.structure import (
    Structure,
    analyse,
    analysis,
    clustering,
    layouts,
    markup,
    table_features,
)
from tabletrail.extract.tables.structure.sheet import TraitGrid
from tabletrail.extract.tables.structure.trained import Models

Method = Callable[[Grid], Structure]

DEFAULT = "default"
_DOUBT = 0.2
"""The layout is in doubt where neither answer has a probability under this."""


def methods(models: Models) -> dict[str, Method]:
    """By name. All take the verdict on whether a table holds data from the default."""

    def method(find: Callable[[TraitGrid, Structure, Models], Structure]) -> Method:
        def run(grid: Grid) -> Structure:
            found = analyse(grid, models)
            sheet = TraitGrid(grid, models.text_traits)
            return found if found.rejected or not sheet.full else find(sheet, found, models)

        return run

    return {
        "CRF alone": method(_crf),
        "k-means alone": method(partial(_clustered, search=False)),
        "reef alone": method(_clustered),
        DEFAULT: partial(analyse, models=models),
        "default, and the reef in doubt": method(_reef_in_doubt),
    }


def _crf(sheet: TraitGrid, _: Structure, models: Models) -> Structure:
    """Every table is a listing, and its headers are its header rows."""
    found = layouts.listing(sheet, markup.header_rows(sheet), models.rows)
    return replace(found, header_cells=tuple(slot for slot in found.header_cells if found.row_labels[slot[0]] == "H"))


def _clustered(sheet: TraitGrid, _: Structure, models: Models, *, search: bool = True) -> Structure:
    split = clustering.split(sheet, search=search)
    return layouts.of_split(sheet, split, models.rows)


def _reef_in_doubt(sheet: TraitGrid, found: Structure, models: Models) -> Structure:
    if analysis.by_markup(sheet, markup.header_rows(sheet), models):
        return found
    in_doubt = _DOUBT < models.vertical.probability(table_features.describe(sheet)) < 1 - _DOUBT
    return _clustered(sheet, found, models) if in_doubt else found
