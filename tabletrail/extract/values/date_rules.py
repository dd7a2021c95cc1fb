"""Types a column of dates: whether they have times and zones, and whether the day or the month comes first."""

from msgspec.structs import replace

from tabletrail.extract.values import centuries, headers, locales
from tabletrail.extract.values.model import ANY, ColumnType, Context, Forms, SqlType, having, only_under

_ORDERS = {"dmy": "day first", "mdy": "month first"}
# Three days in five show the order. So few as one in twenty may be slips.
_SLIPS = 19
_YEAR_FIRST = ("ja", "zh", "ko", "hu", "lt", "sv", "mn", "fa")
_SETTLE = "set a locale, such as en-GB or en-US, to settle it"


def propose(dates: Forms, context: Context) -> ColumnType:
    """The type that reads the most of these dates without a guess."""
    order, reason = _order(dates, context)
    language = locales.base_language(context.locale or context.language)
    named = [form.conventions for form in dates if form.conventions.isdisjoint([ANY, *_ORDERS])]
    if any(language not in languages for languages in named):
        order, reason = None, "a month's name differs in meaning between languages; set a locale to settle it"
    conventions = (ANY, *([order] if order else []), *([language] if named and language not in _ORDERS else []))
    column = ColumnType(_sql(dates), reason=reason, ambiguous=order is None, conventions=conventions)
    if not having(dates, "short year"):
        return column
    is_doubtful = language in _YEAR_FIRST or (having(dates, "dashed") and not headers.names_date(context.header))
    if is_doubtful or not (end := centuries.last_year(dates, context)):
        return replace(column, refused=("short year",))
    century = f"two-digit years are from {end - 99} to {end}, as the page shows"
    return replace(column, last_year=end, reason="; ".join(filter(None, (reason, century))))


def _sql(dates: Forms) -> SqlType:
    zoned = sum(count for form, count in dates.items() if form.kind == "timestamptz")
    if 2 * zoned > sum(dates.values()):
        return "timestamptz"
    return "timestamp" if any(form.kind == "timestamp" for form in dates) else "date"


def _by_values(order: str, showing: int, open_ones: int, context: Context) -> tuple[str | None, str]:
    """One mistyped date must not turn round all those that read both ways, against what is otherwise known."""
    if open_ones >= _SLIPS * showing:
        known = (locales.date_order(context.locale) if context.locale else "") or context.habit(_ORDERS)
        if known and known != order:
            return known, f"{_ORDERS[known]}, as " + ("in the locale" if context.locale else "before")
        hinted = headers.date_order(context.header) or locales.date_order(context.language)
        if not known and hinted not in ("", order):
            return None, f"a few dates have the {_ORDERS[order]}, but the page suggests otherwise; {_SETTLE}"
    return order, f"{_ORDERS[order]}, as its values show"


def _order(dates: Forms, context: Context) -> tuple[str | None, str]:
    """`dmy` or `mdy` (ANY if it makes no difference, None if it is in doubt), and why."""
    shown = [order for order in _ORDERS if only_under(dates, order)]
    either = {form: count for form, count in dates.items() if form.conventions == _ORDERS.keys()}
    if len(shown) == 1:
        return _by_values(shown[0], sum(only_under(dates, shown[0]).values()), sum(either.values()), context)
    if not shown and not either:
        return context.habit(_ORDERS), ""
    if context.locale and (order := locales.date_order(context.locale)):
        return order, f"{_ORDERS[order]}, as in the locale"
    if shown:
        return None, f"some dates have the day first and some the month; {_SETTLE}"
    if order := context.habit(_ORDERS):
        return order, f"{_ORDERS[order]}, as before"
    if order := headers.date_order(context.header):
        return order, f"{_ORDERS[order]}, as the header says"
    order = locales.date_order(context.language) if context.language else ""
    dotted = having(either, "dotted") == sum(either.values())
    if dotted and order != "mdy":
        return "dmy", "day first, as always with points"
    if order and not dotted:
        return order, f"{_ORDERS[order]}, as in the page's language"
    return None, f"a date such as 01/02/2024 may have the day or the month first; {_SETTLE}"
