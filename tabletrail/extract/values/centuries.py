"""Finds the century of two-digit years from the full years that their page shows."""

from collections.abc import Collection

from tabletrail.extract.values import headers
from tabletrail.extract.values.model import Context, Forms

_YEARS_BEFORE, _YEARS_AFTER = 30, 10


def last_year(dates: Forms, context: Context) -> int:
    """The end of the hundred years in which a column's two-digit years lie, or 0 if the page does not show it.

    The page must show one of the years in full, give or take one, and the others must lie near it.
    """
    short = [(form.short_date, count) for form, count in dates.items() if form.short_date]
    years = {last for (_, last), _ in short}
    shown = [year for year in context.years if _is_near(year % 100, years)]
    if not shown or max(shown) - min(shown) > 2 * _YEARS_BEFORE or headers.names_birth(context.header):
        return 0
    # In 23/06/30 the year may come first.
    endings = {year % 100 for year in shown}
    if sum(count * (_is_near(first, endings) - _is_near(last, endings)) for (first, last), count in short) > 0:
        return 0
    end = max(shown) + _YEARS_AFTER
    full = {in_full(year, end) for year in years}
    # Dates were checked against this century's calendar, and 1900 had no leap day.
    return end if min(full) >= min(shown) - _YEARS_BEFORE and full.isdisjoint((1700, 1800, 1900, 2100)) else 0


def in_full(year: int, end: int) -> int:
    return end - (end - year) % 100


def _is_near(year: int, others: Collection[int]) -> bool:
    return any((year + step) % 100 in others for step in (-1, 0, 1))
