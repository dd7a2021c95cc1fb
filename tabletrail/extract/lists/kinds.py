"""What kind of value a text looks like. That names a column, and keeps unlabelled fields apart; it types nothing."""

import re

_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_MONTH = r"[^\W\d]{3,12}\.?"
_DATE = (
    rf"(?<![\w./-])(?:{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}|{_MONTH} {_DAY},? {_YEAR}"
    rf"|\d\d?/\d\d?/(?:{_YEAR}|\d\d)|\d\d?[.-] ?\d\d?[.-] ?{_YEAR}|{_YEAR}[./年-]\d\d?[./月-]\d\d?日?)(?!\d)"
)
_DATES = re.compile(_DATE)
_MONEY = r"(?:[A-Z]{0,2}[$€£¥₹₽]|EUR|USD|GBP|CHF|kr\.?|zł|Kč|руб\.?|円)"
_KINDS = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "date": rf"\D{{0,24}}{_DATE}.{{0,24}}|\w+ \w+ ago",
            "time": r"\d\d?:\d\d(?: ?[ap]\.?m\.?)?(?: ?[-–] ?\d\d?:\d\d(?: ?[ap]\.?m\.?)?)?",
            "price": rf"(?-i:{_MONEY} ?\d[\d., ]*|\d[\d., ]* ?{_MONEY})",
            "email": r"[\w.+-]+@[\w-]+\.[\w.-]+",
            "year": _YEAR,
            "number": r"[-+]?\d[\d.,]*",
            "phone": r"\+?\(?\d{2,4}\)?[ .-]\d{2,4}[ .-][\d .-]{3,9}",
            "code": r"(?=\S*\d)(?-i:[A-Z\d#][A-Z\d./-]+)",
        }.items()
    ),
    re.IGNORECASE,
)
# Most texts are only words, which these show far more quickly.
_SIGN_OF_A_KIND = re.compile(r"[\d@]|\s[Aa][Gg][Oo]").search
_SIGN_OF_A_DATE = re.compile(r"\d(?:\d\d\d|/\d)").search
_WEEKDAY = re.compile(r"\W*(?:[^\W\d]{2,12}\W*)?")
_LONGEST = 70


def kind_of(text: str) -> str:
    """`date`, `time`, `price`, `email`, `year`, `number`, `phone`, `code`, or nothing."""
    found = _KINDS.fullmatch(" ".join(text.split())) if len(text) <= _LONGEST and _SIGN_OF_A_KIND(text) else None
    return found.lastgroup or "" if found else ""


def is_only_a_date(text: str) -> bool:
    """A weekday may stand before it."""
    date = date_in(text)
    return date != "" and _WEEKDAY.fullmatch(" ".join(text.split()).replace(date, "")) is not None


def date_in(text: str) -> str:
    """The date that a text states among other words, if it states just one."""
    dates = _DATES.findall(" ".join(text.split())) if _SIGN_OF_A_DATE(text) else []
    return dates[0] if len(dates) == 1 else ""
