"""A filter as people type it, such as `>= 1,900`, `<> Greenway` or `2020..2022-06`, as a condition in SQL."""

import re
from datetime import date, timedelta

from tabletrail.errors import UsageError
from tabletrail.schema.sql.ddl import literal

SIGN = r"!=|<>|==|<=|>=|=<|=>|[=<>~≠≤≥]"

_SPELLINGS = {"==": "=", "!=": "<>", "≠": "<>", "=<": "<=", "≤": "<=", "=>": ">=", "≥": ">="}
_NUMBER = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([, \u00a0\u202f]\d{3})+|(?=\.\d))(\.\d+)?", re.ASCII)
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d.*")
_QUOTED = re.compile(r"""'(.*)'|["“„](.*)["”“]""", re.DOTALL)
_DOTTED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_NUMBERS, _DATES = ("bigint", "numeric"), ("date", "timestamp", "timestamptz")
_ORDERED = (*_NUMBERS, *_DATES, "time", "interval")


def condition(column: str, kind: str, sign: str, typed: str) -> str:
    """`column` is SQL, of the type `kind`. As in SQL, an empty cell passes no comparison with a value."""
    sign = _SPELLINGS.get(sign, sign)
    if not typed and sign in ("=", "<>"):
        return f"{column} IS NULL" if sign == "=" else f"{column} IS NOT NULL"
    value = quoted[1] or quoted[2] or "" if (quoted := _QUOTED.fullmatch(typed)) else " ".join(typed.split())
    if sign == "~":
        return f"strpos({_folded(f'{column}::text')}, {_folded(literal(value))}) > 0"
    first, is_range, last = (part.strip() for part in value.partition(".."))
    if is_range and (first or last) and kind in _ORDERED and sign in ("=", "<>"):
        ends = [_comparison(column, kind, each, end) for each, end in ((">=", first), ("<=", last)) if end]
        return _all(ends, negated=sign == "<>")
    return _comparison(column, kind, sign, value)


def _folded(text: str) -> str:
    """SQL for the text in lower case, and with the apostrophe that keyboards have."""
    return f"replace(lower({text}), '’', '''')"


def _comparison(column: str, kind: str, sign: str, value: str) -> str:
    if kind == "bigint" and _DOTTED_THOUSANDS.fullmatch(value):
        raise UsageError(f"{value!r} has a decimal point, and these numbers are whole. Write {value.replace('.', '')}")
    if kind in _NUMBERS:
        return f"{column} {sign} {_number(value)}"
    if kind in _DATES and not _MOMENT.fullmatch(value):
        start, end = _period(value)
        tests = {">=": f">= '{start}'", "<": f"< '{start}'", "<=": f"< '{end}'", ">": f">= '{end}'"}
        if sign in tests:
            return f"{column} {tests[sign]}"
        return _all([f"{column} {tests['>=']}", f"{column} {tests['<=']}"], negated=sign == "<>")
    return f"{column} {sign} {literal(value)}"


def _all(conditions: list[str], *, negated: bool) -> str:
    both = f"({' AND '.join(conditions)})"
    return f"NOT {both}" if negated else both


def _number(typed: str) -> str:
    if not _NUMBER.fullmatch(text := typed.replace("−", "-")):
        raise UsageError(f"{typed!r} is not a number. Write one as 1500, 1,500 or 1500.25, and a range as 10..20")
    return re.sub(r"[,\s]", "", text)


def _period(typed: str) -> tuple[str, str]:
    """The first day of a year, a month or a day, and the day after its last."""
    problem = UsageError(
        f"{typed!r} is not a date. Write one as 2020, 2020-03 or 2020-03-31, and a range as 2020..2022"
    )
    if not (found := _PERIOD.fullmatch(typed)):
        raise problem
    year, month, day = found.groups()
    try:
        start = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise problem from None
    try:
        after = start + timedelta(days=1 if day else 31 if month else 366)
    except OverflowError:
        return str(start), "infinity"
    return str(start), str(after if day else after.replace(day=1))
