"""Decides a column's type from its evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from msgspec.structs import replace

from tabletrail.extract.values import date_rules, dotted, headers, locales, number_rules, time_rules
from tabletrail.extract.values.evidence import Evidence
from tabletrail.extract.values.forms import READINGS, TEXT
from tabletrail.extract.values.model import REFUSALS, CellForm, ColumnType, Context, Forms, Kind, SqlType, having

_DATES: tuple[Kind, ...] = ("date", "timestamp", "timestamptz")
_NOUNS: dict[SqlType, str] = {
    "bigint": "whole numbers",
    "numeric": "decimal numbers",
    "boolean": "yes or no",
    "date": "dates",
    "timestamp": "dates with times",
    "timestamptz": "dates with times and zones",
    "time": "times of day",
    "interval": "durations",
}
_MONTHS = "months without a day are not dates; read them in SQL with to_date() if the first day will do"
_TEXT_COLUMN = ColumnType(reason="text")


def decide(
    evidence: Evidence,
    *,
    header: str = "",
    language: str = "",
    locale: str = "",
    wanted: SqlType | None = None,
    habits: Sequence[str] = (),
    years: Collection[int] = (),
) -> ColumnType:
    """The type of a column, from its values, then the user's `locale`, its `habits`, the page's `language`, its header.

    `habits` are the `conventions` last decided for it, so that what yesterday's cells proved still holds today.
    `years` are those that its pages show in full, and give the century of two-digit years.
    `wanted` forces a type: cells that do not fit it, or could be read in two ways, become misfits.
    """
    if locale:
        locales.check_locale(locale)
    if not wanted and 2 * evidence.forms.get(TEXT, 0) > evidence.forms.total():
        return _TEXT_COLUMN
    context = Context(header, language, locale, tuple(habits), frozenset(years))
    forms, no_decimals = evidence.forms, ""
    if (cells := evidence.dotted) and wanted in (None, "time"):
        if wanted or dotted.are_times(cells, header):
            column = _decide(frozenset(_with_colons(forms, cells).items()), "", context, wanted)
            return replace(column, conventions=(*column.conventions, ".")) if column.sql == "time" else _as_text(column)
        numbers = sum(_of(forms, "number", "digit_code").values())
        no_decimals = dotted.why_no_decimals(cells, header, alone=cells.total() == numbers)
    return _decide(frozenset(forms.items()), no_decimals, context, wanted)


def _with_colons(forms: Counter[CellForm], cells: Counter[str]) -> Counter[CellForm]:
    """The forms that the column would have if 8.30 were written 8:30."""
    forms = forms.copy()
    for cell, count in cells.items():
        forms[READINGS[cell].form] -= count
        forms[READINGS[cell.replace(".", ":")].form] += count
    return +forms


def _as_text(column: ColumnType) -> ColumnType:
    return column if column.sql == "text" else ColumnType(reason="some cells are times, such as 8.30")


@lru_cache(maxsize=2048)
def _decide(
    counts: frozenset[tuple[CellForm, int]], no_decimals: str, context: Context, wanted: SqlType | None
) -> ColumnType:
    forms = {form: count for form, count in counts if form.kind not in ("blank", "missing")}
    if wanted:
        return _forced(forms, context, wanted)
    return _inferred(forms, no_decimals, context) if forms else ColumnType(reason="no values")


def _forced(forms: Forms, context: Context, wanted: SqlType) -> ColumnType:
    if wanted == "text":
        return ColumnType(reason="text, as asked")
    if wanted == "boolean":
        column = ColumnType()
    elif wanted == "time":
        column = replace(time_rules.time_of_day(_of(forms, "time"), context), refused=())
    elif wanted == "interval":
        column = time_rules.duration(_of(forms, "time"), context)
    elif wanted in _DATES:
        column = date_rules.propose(_of(forms, *_DATES), context)
    else:
        column = number_rules.propose(_of(forms, "number"), context)
    return _finished(replace(column, sql=wanted), forms, f"{_NOUNS[wanted]}, as asked")


def _inferred(forms: Forms, no_decimals: str, context: Context) -> ColumnType:
    by_kind: dict[Kind, dict[CellForm, int]] = defaultdict(dict)
    for form, count in forms.items():
        by_kind[form.kind][form] = count
    dashes = having(by_kind["placeholder"], "dash")
    total = sum(forms.values()) - dashes
    placeholders = sum(by_kind["placeholder"].values()) - dashes

    def enough(fitting: Forms) -> bool:
        """One remark among four values, or one in ten, does not make a column text."""
        count = sum(fitting.values())
        odd = total - count - min(placeholders, count)
        return count > 0 and odd <= max(total // 10, count >= 4)

    times = by_kind["time"]
    spans = {form: count for form, count in forms.items() if "duration" in form.traits} if times else {}
    if times and enough(times | spans) and (proposed := time_rules.propose(times, context)):
        column = proposed
    elif enough(numbers := by_kind["number"]):
        if reason := number_rules.why_codes(forms, numbers, no_decimals, context.header):
            return ColumnType(reason=reason)
        column = number_rules.propose(numbers, context)
    elif enough(dates := _of(forms, *_DATES)):
        if headers.names_version(context.header) and not headers.names_date(context.header):
            return ColumnType(reason="the header names a version")
        column = date_rules.propose(dates, context)
    elif enough(booleans := by_kind["boolean"]) and _are_answers(booleans, total, context.header):
        column = ColumnType("boolean")
    elif by_kind["month"] and enough(_of(forms, "month", *_DATES)):
        return ColumnType(reason=_MONTHS, ambiguous=True)
    else:
        return ColumnType(reason=_why_text(forms))
    if column.ambiguous:
        return ColumnType(reason=column.reason, ambiguous=True)
    if enough({form: count for form, count in forms.items() if column.convention(form) is not None}):
        return _finished(column, forms, _NOUNS[column.sql])
    if column.refused:
        return ColumnType(reason=f"{REFUSALS[column.refused[0]]}; convert the column in SQL", ambiguous=True)
    return ColumnType(reason=f"too many cells are not written as the other {_NOUNS[column.sql]} are")


def _of(forms: Forms, *kinds: Kind) -> dict[CellForm, int]:
    return {form: count for form, count in forms.items() if form.kind in kinds}


def _are_answers(booleans: Forms, total: int, header: str) -> bool:
    """Y and N are answers where both occur and nothing else does. N alone may be north, and NO Norway.

    T and F stand for so much else that the header must ask a question too.
    """
    count = sum(booleans.values())
    if having(booleans, "faint") < count:
        return True
    if having(booleans, "initial") and not headers.asks(header):
        return False
    return count == total and 0 < having(booleans, "true") < count


def _why_text(forms: Forms) -> str:
    total = sum(forms.values())
    if _of(forms, "digit_code") and sum(_of(forms, "digit_code", "number").values()) == total:
        return "codes: some have a leading zero or too many digits for an amount"
    for noun, count in ("numbers", sum(_of(forms, "number").values())), ("dates", sum(_of(forms, *_DATES).values())):
        if 2 * count >= total:
            return f"only {count:,} of {total:,} values are {noun}"
    return "text"


def _finished(column: ColumnType, forms: Forms, summary: str) -> ColumnType:
    """Adds the unit, the count of misfits and the whole reason."""
    if column.sql != "interval":
        column = number_rules.with_units(column, _of(forms, "number"))
    misfits = sum(count for form, count in forms.items() if column.convention(form) is None)
    parts = [
        summary + (" in several units" if column.mixed_units else f" ({column.unit})" if column.unit else ""),
        column.reason,
        f"{misfits:,} of {sum(forms.values()):,} values kept as text" if misfits else "",
    ]
    return replace(column, misfits=misfits, reason="; ".join(filter(None, parts)))
