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
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

Method = Callable[[Grid], Structure]

DEFAULT = "default"
_DOUBT = 0.2
"""The layout is in doubt where neither answer has a probability under this."""


def methods(models: Models) -> dict[str, Method]:
    """By name. All take the verdict on whether a table holds data from the default."""

    def method(find: Callable[[TraitGrid, Structure, Models], Structure]) -> Method:
        def run(grid: Grid) -> Structure:
            found = analyse(grid, models)
            table = TraitGrid(grid, models.text_traits)
            return found if found.rejected or not table.full else find(table, found, models)

        return run

    return {
        "CRF alone": method(_crf),
        "k-means alone": method(partial(_clustered, search=False)),
        "reef alone": method(_clustered),
        DEFAULT: partial(analyse, models=models),
        "default, and the reef in doubt": method(_reef_in_doubt),
    }


def _crf(table: TraitGrid, _: Structure, models: Models) -> Structure:
    """Every table is a listing, and its headers are its header rows."""
    found = layouts.listing(table, markup.header_rows(table), models.rows)
    return replace(found, header_cells=tuple(slot for slot in found.header_cells if found.row_labels[slot[0]] == "H"))


def _clustered(table: TraitGrid, _: Structure, models: Models, *, search: bool = True) -> Structure:
    split = clustering.split(table, search=search)
    return layouts.of_split(table, split, models.rows)


def _reef_in_doubt(table: TraitGrid, found: Structure, models: Models) -> Structure:
    headers = markup.header_rows(table)
    if analysis.by_markup(table, headers, models):
        return found
    in_doubt = _DOUBT < models.vertical.probability(table_features.describe(table, headers)) < 1 - _DOUBT
    return _clustered(table, found, models) if in_doubt else found
