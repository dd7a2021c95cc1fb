"""Decides what a grid is: rules where its markup is plain, and models where it is not."""

from msgspec.structs import replace

from tabletrail.extract.tables.grid import Grid
from tabletrail.extract.tables.structure import (
    contents,
    continuations,
    layouts,
    markup,
    roles,
    screen,
    table_features,
)
from tabletrail.extract.tables.structure.model import Structure
from tabletrail.extract.tables.structure.sheet import TraitGrid
from tabletrail.extract.tables.structure.trained import Models

# Training sees more data tables than pages have. Cross-validation on whole pages gives this threshold.
_LEAST_PROBABILITY_OF_DATA = 0.6
_SURE = 0.95
_PAST_SURE = 3.5
"""The log-odds at which the layout's trees may stop. Their usual limit falls short of _SURE."""


def analyse(grid: Grid, models: Models, *, force_reef: bool = False) -> Structure:
    """With `force_reef`, the coral reef finds the headers and layout of a data table."""
    if reason := grid.refused or screen.rules_out(grid.element):
        return Structure(reason)
    sheet = TraitGrid(grid, models.text_traits)
    if reason := screen.rejection(sheet):
        return Structure(reason)
    headers = markup.header_rows(sheet)
    found = by_markup(sheet, headers, models) or _by_classifiers(sheet, headers, models)
    if force_reef and not found.rejected and sheet.full:
        from tabletrail.extract.tables.structure import clustering

        clustered = layouts.of_split(sheet, clustering.split(sheet), models.rows)
        return _because(found if clustered.rejected else clustered, "the coral reef looked for its headers")
    return found


def by_markup(sheet: TraitGrid, headers: list[int], models: Models) -> Structure | None:
    """The verdict, if the markup or the values settle it. `headers` are the rows that it marks as column headers."""
    if headers and markup.heads_pairs(sheet, headers) and sheet.full[-1] > headers[-1]:
        cells = (cell for r in sheet.filled if r > headers[-1] for cell in sheet.cells[r])
        keys = [cell for cell in cells if cell.column % 2 == 0 and cell.colspan == 1]
        return _because(layouts.vertical(sheet, keys, headers), "its headers say that it holds keys and values")
    if markup.heads_records(sheet, headers):
        if markup.titles_pairs(sheet, headers):
            return _because(
                layouts.vertical(sheet, roles.keys_under_titles(sheet)), "its only header is a title, over keys"
            )
        found = layouts.listing(sheet, headers, models.rows)
        if found.layout == "matrix" or markup.is_listing(sheet, headers):
            return _because(found, "its markup gives it column headers")
        if keys := contents.measures_down_the_side(sheet, headers):
            return _because(layouts.vertical(sheet, keys), "its corner is blank, and each row has a unit of its own")
    if reason := screen.furniture(sheet):
        return Structure(reason)
    if headers and not sheet.full and markup.is_plain_column(sheet):
        return _because(layouts.listing(sheet, headers, models.rows), "its markup gives its one column a header")
    if not headers and markup.has_keys(sheet):
        return _because(layouts.vertical(sheet, roles.marked_keys(sheet)), "its markup gives each row a key")
    if not headers and (keys := markup.alternating_keys(sheet)):
        return _because(layouts.vertical(sheet, keys), "keys and values take turns along its rows")
    if not headers and (keys := markup.keys_after_remarks(sheet)):
        return _because(layouts.vertical(sheet, keys), "its markup gives each row a key, after a remark")
    if not headers and contents.is_register(sheet):
        found = layouts.listing(sheet, headers, models.rows, models.cells)
        return _because(found, "each row is a text with its date or its address")
    return None


def _by_classifiers(sheet: TraitGrid, headers: list[int], models: Models) -> Structure:
    is_data = markup.heads_records(sheet, headers)
    if not is_data and (reason := screen.formless(sheet)):
        return Structure(reason)
    features = table_features.describe(sheet)
    data = 1.0 if is_data else models.data.probability(features)
    if data < _LEAST_PROBABILITY_OF_DATA:
        return Structure(f"it looks like layout or navigation (the classifier gives data {data:.0%})")
    vertical = models.vertical.probability(features, _PAST_SURE) if sheet.full else 0.0
    is_vertical = markup.is_keyed(sheet) or (
        vertical > 0.5 and not markup.opens_with_figures(sheet) and not continuations.details(sheet, headers)
    )
    keys = roles.likely_keys(sheet, models.cells) if is_vertical else []
    found = layouts.vertical(sheet, keys) if keys else None
    if not found or found.transposed:
        listing = layouts.listing(sheet, headers, models.rows, models.cells)
        # A listing read as transposed would have its values for column names, so that needs evidence of its own.
        is_proven = found and (vertical > _SURE or table_features.favours_transposing(features))
        if not found or listing.layout == "matrix" or not (is_proven or listing.rejected):
            found = listing
    return _because(found, f"the classifiers give data {data:.0%}, and headers down the side {vertical:.0%}")


def _because(found: Structure, reason: str) -> Structure:
    return replace(found, reasons=(reason, *found.reasons))
