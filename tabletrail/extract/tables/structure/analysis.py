"""Decides what a grid is: by its markup where that is plain, and by the models where it is not."""

from msgspec.structs import replace

from tabletrail.extract.model import Verdict
from tabletrail.extract.tables.grid import Grid
from tabletrail.extract.tables.structure import continuations, layouts, markup, roles, screen, table_features
from tabletrail.extract.tables.structure.model import Structure
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.extract.tables.structure.trait_grid import TraitGrid

# Both from cross-validation by site. Marked headers or keys count for more than the classifier allows them.
_LEAST_PROBABILITY_OF_DATA = 0.6
_LEAST_IF_MARKED = 0.1


def analyse(grid: Grid, models: Models, *, force_reef: bool = False) -> Structure:
    """With `force_reef`, the coral reef finds the headers and layout of a data table."""
    if reason := grid.refused or screen.rules_out(grid.element):
        return Structure(reason)
    table = TraitGrid(grid, models.text_traits)
    if reason := screen.rejection(table):
        return Structure(reason)
    found = _judged(table, markup.header_rows(table), models)
    if force_reef and not found.rejected and table.full:
        from tabletrail.extract.tables.structure import clustering

        clustered = layouts.of_split(table, clustering.split(table), models.rows)
        return _because(found if clustered.rejected else clustered, "the coral reef looked for its headers")
    return found


def as_decided(grid: Grid, verdict: Verdict, models: Models) -> Structure:
    """The structure of a table whose template has a verdict."""
    if verdict == "none":
        return Structure("the tables that the site writes in this way hold no data")
    table = TraitGrid(grid, models.text_traits)
    if not table.full:
        return Structure("it has no records")
    headers = markup.header_rows(table)
    if verdict in ("pairs", "transposed"):
        keys = roles.likely_keys(table, models.cells) or [table.cells[r][0] for r in table.full]
        found = layouts.vertical(table, keys, transposed=verdict == "transposed")
    elif verdict == "headerless":
        found = layouts.listing(table, [], models.rows, is_matrix=False, is_headed=False)
    else:
        found = layouts.listing(table, headers or table.full[:1], models.rows, is_matrix=verdict == "matrix")
    return _because(found, "most tables that the site writes in this way are read so")


def _judged(table: TraitGrid, headers: list[int], models: Models) -> Structure:
    marked = by_markup(table, headers, models)
    # One row gives the classifier too little to overrule its markup with.
    if marked and (marked.rejected or markup.is_plain(table, headers) or len(table.cells) == 1):
        return marked
    is_marked = marked is not None or markup.heads_records(table, headers)
    if not is_marked and (reason := screen.formless(table)):
        return Structure(reason)
    features = table_features.describe(table, headers)
    data = models.data.probability(features)
    if data < (_LEAST_IF_MARKED if is_marked else _LEAST_PROBABILITY_OF_DATA):
        return Structure(f"it looks like layout, navigation or a form (the classifier gives data {data:.0%})")
    if marked:
        return marked
    vertical = models.vertical.probability(features) if table.full else 0.0
    is_vertical = markup.is_keyed(table) or (
        vertical > 0.5 and not markup.opens_with_figures(table) and not continuations.details(table, headers)
    )
    keys = roles.likely_keys(table, models.cells) if is_vertical else []
    found = layouts.vertical(table, keys) if keys else None
    if not found or found.transposed:
        listing = layouts.listing(table, headers, models.rows, models.cells)
        # A listing read as transposed would have its values for column names, so that needs evidence of its own.
        is_proven = found and (table_features.favours_transposing(features) or models.vertical.is_sure(features))
        if not found or listing.layout == "matrix" or markup.is_timetable(table) or not (is_proven or listing.rejected):
            found = listing
    return _because(found, f"the classifiers give data {data:.0%}, and headers down the side {vertical:.0%}")


def by_markup(table: TraitGrid, headers: list[int], models: Models) -> Structure | None:
    """The verdict, if the markup gives one. `headers` are the rows that it marks as column headers."""
    if headers and markup.heads_pairs(table, headers) and table.full[-1] > headers[-1]:
        cells = (cell for r in table.filled if r > headers[-1] for cell in table.cells[r])
        keys = [cell for cell in cells if cell.column % 2 == 0 and cell.colspan == 1]
        return _because(layouts.vertical(table, keys, headers), "its headers say that it holds keys and values")
    if markup.heads_records(table, headers):
        if markup.titles_pairs(table, headers):
            return _because(
                layouts.vertical(table, roles.keys_under_titles(table)), "its only header is a title, over keys"
            )
        found = layouts.listing(table, headers, models.rows)
        if found.layout == "matrix" or markup.is_listing(table, headers):
            return _because(found, "its markup gives it column headers")
    if headers and not table.full and markup.is_plain_column(table):
        return _because(layouts.listing(table, headers, models.rows), "its markup gives its one column a header")
    if not headers and (keys := markup.keys_beside_title(table)):
        return _because(layouts.vertical(table, keys), "its title runs down the side of its keys")
    if not headers and markup.has_keys(table):
        return _because(layouts.vertical(table, roles.marked_keys(table)), "its markup gives each row a key")
    if not headers and (keys := markup.alternating_keys(table)):
        return _because(layouts.vertical(table, keys), "keys and values take turns along its rows")
    return None


def _because(found: Structure, reason: str) -> Structure:
    return replace(found, reasons=(reason, *found.reasons))
