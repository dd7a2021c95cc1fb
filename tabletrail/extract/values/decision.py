"""Decides a column's type from its evidence."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from tabletrail.extract.values import date_rules, headers, locales, number_rules
from tabletrail.extract.values.evidence import Evidence
from tabletrail.extract.values.forms import TEXT
from tabletrail.extract.values.model import ColumnType, Context, Form, Forms, Kind, SqlType, having

_DATES: tuple[Kind, ...] = ("date", "timestamp", "timestamptz")
_NOUNS: dict[SqlType, str] = {
    "bigint": "whole numbers",
    "numeric": "decimal numbers",
    "boolean": "yes or no",
    "date": "dates",
    "timestamp": "dates with times",
    "timestamptz": "dates with times and zones",
}
_PARTIAL_DATES: dict[Kind, str] = {
    "short_year": "two-digit years do not say their century; read them in SQL with to_date() and their format",
    "month": "months without a day are not dates; read them in SQL with to_date() if the first day will do",
}
_TEXT_COLUMN = ColumnType(reason="text")
_REFUSALS = {
    "bracketed": "brackets may mean a negative number or a remark",
    "two triples": "a cell such as 100 200 may hold one number or two",
    "billion": "a billion is not the same in all languages",
    "scaled": "a word such as million may hold for the cells without it too",
    "△": "a triangle may mean a rise or a negative number",
    "▲": "a triangle may mean a rise or a negative number",
    "m for million": "m may mean metres or millions",
}


def decide(
    evidence: Evidence,
    *,
    header: str = "",
    language: str = "",
    locale: str = "",
    wanted: SqlType | None = None,
    habits: Sequence[str] = (),
) -> ColumnType:
    """The type of a column, from its values, then the user's `locale`, its `habits`, the page's `language`, its header.

    `habits` are the `conventions` last decided for it, so that what yesterday's cells proved still holds today.
    `wanted` forces a type: cells that do not fit it, or could be read in two ways, become misfits.
    """
    if locale:
        locales.check_locale(locale)
    if not wanted and 2 * evidence.forms.get(TEXT, 0) > evidence.forms.total():
        return _TEXT_COLUMN
    context = Context(header, language, locale, tuple(habits))
    return _decide(frozenset(evidence.forms.items()), evidence.tenth_versions, context, wanted)


@lru_cache(maxsize=2048)
def _decide(
    counts: frozenset[tuple[Form, int]], tenth_versions: int, context: Context, wanted: SqlType | None
) -> ColumnType:
    forms = {form: count for form, count in counts if form.kind not in ("blank", "missing")}
    if wanted:
        return _forced(forms, context, wanted)
    return _inferred(forms, tenth_versions, context) if forms else ColumnType(reason="no values")


def _forced(forms: Forms, context: Context, wanted: SqlType) -> ColumnType:
    if wanted == "text":
        return ColumnType(reason="text, as asked")
    if wanted == "boolean":
        column = ColumnType()
    elif wanted in _DATES:
        column = date_rules.propose(_of(forms, *_DATES), context)
    else:
        column = number_rules.propose(_of(forms, "number"), context)
    return _finished(replace(column, sql=wanted), forms, f"{_NOUNS[wanted]}, as asked")


def _inferred(forms: Forms, tenth_versions: int, context: Context) -> ColumnType:
    total = sum(forms.values())
    placeholders = sum(_of(forms, "placeholder").values())

    def enough(fitting: Forms) -> bool:
        """One remark among four values, or one in ten, does not make a column text."""
        count = sum(fitting.values())
        odd = total - count - min(placeholders, count)
        return count > 0 and odd <= max(total // 10, count >= 4)

    if enough(numbers := _of(forms, "number")):
        if reason := number_rules.why_codes(forms, numbers, tenth_versions, context.header):
            return ColumnType(reason=reason)
        column = number_rules.propose(numbers, context)
    elif enough(dates := _of(forms, *_DATES)):
        if headers.names_version(context.header) and not headers.names_date(context.header):
            return ColumnType(reason="the header names a version")
        column = date_rules.propose(dates, context)
    elif enough(booleans := _of(forms, "boolean")) and _are_answers(booleans, total):
        column = ColumnType("boolean")
    else:
        for kind, reason in _PARTIAL_DATES.items():
            if _of(forms, kind) and enough(_of(forms, kind, *_DATES)):
                return ColumnType(reason=reason, ambiguous=True)
        return ColumnType(reason=_why_text(forms))
    if column.ambiguous:
        return ColumnType(reason=column.reason, ambiguous=True)
    if enough({form: count for form, count in forms.items() if column.convention(form) is not None}):
        return _finished(column, forms, _NOUNS[column.sql])
    if column.refused:
        return ColumnType(reason=f"{_REFUSALS[column.refused[0]]}; convert the column in SQL", ambiguous=True)
    return ColumnType(reason=f"too many cells are not written as the other {_NOUNS[column.sql]} are")


def _of(forms: Forms, *kinds: Kind) -> dict[Form, int]:
    return {form: count for form, count in forms.items() if form.kind in kinds}


def _are_answers(booleans: Forms, total: int) -> bool:
    """Y and N are answers where both occur and nothing else does. N alone may be north, and NO Norway."""
    count = sum(booleans.values())
    if having(booleans, "faint") < count:
        return True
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
    column = number_rules.with_units(column, _of(forms, "number"))
    misfits = sum(count for form, count in forms.items() if column.convention(form) is None)
    parts = [
        summary + (" in several units" if column.mixed_units else f" ({column.unit})" if column.unit else ""),
        column.reason,
        f"{misfits:,} of {sum(forms.values()):,} values kept as text" if misfits else "",
    ]
    return replace(column, misfits=misfits, reason="; ".join(filter(None, parts)))
