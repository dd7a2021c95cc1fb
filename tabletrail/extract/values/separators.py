"""Chooses a column's decimal sign: from its values, then the language, then its header."""

from tabletrail.extract.values import headers, locales
from tabletrail.extract.values.model import Context, Forms, having, only_under

_OTHER = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}
_SETTLE = "set a locale, such as en or de, to settle it"
# One sign must outnumber the other this many times for the other's cells to be slips, not a second convention.
_SLIPS = 9


def choose(numbers: Forms, context: Context) -> tuple[str | None, str]:
    """The decimal sign (ANY if it makes no difference, None if it is in doubt), and why."""
    sure = {sign: sum(only_under(numbers, sign).values()) for sign in _OTHER}
    either = {form: count for form, count in numbers.items() if len(form.conventions) == 2}
    if sure["."] and sure[","]:
        return _among_both(sure, either, context)
    if sure["."]:
        return ".", ""
    if sure[","]:
        return _comma(numbers, either, context)
    return _by_context(numbers, either, context) if either else (context.habit(_OTHER), "")


def language_separators(context: Context) -> tuple[str, str]:
    # CLDR gives en-DE and en-ZA a decimal comma, which pages in English seldom follow.
    language = "en" if locales.base_language(context.language) == "en" else context.language
    tag = context.locale or language
    return locales.separators(tag) if tag else ("", "")


def _among_both(sure: dict[str, int], either: Forms, context: Context) -> tuple[str | None, str]:
    if context.locale:
        return language_separators(context)[0], "the decimal sign is the locale's"
    for sign, other in _OTHER.items():
        if sure[sign] + having(either, f"separator {other}") >= _SLIPS * sure[other] and sure[sign] > sure[other]:
            return sign, ""
    return None, f"some cells have a decimal point and some a decimal comma; {_SETTLE}"


def _comma(numbers: Forms, either: Forms, context: Context) -> tuple[str | None, str]:
    """Some cells need a decimal comma to be numbers at all. But 16,3 may also be two numbers."""
    sure = only_under(numbers, ",")
    count = sum(sure.values())
    expected = language_separators(context)[0]
    known = context.locale or context.habit(_OTHER) or headers.names_count(context.header)
    if having(sure, "like an address") == count and not either and not known:
        return None, f"these may be IP addresses or numbers grouped with points; {_SETTLE}"
    if expected != "," and having(either, "separator ,") >= _SLIPS * count:
        return _by_context(numbers, either, context)  # A slip among many cells such as 1,234.
    if not context.locale and context.habit(_OTHER):
        expected = context.habit(_OTHER)
    if expected == "," or having(sure, "like a pair") < count or (not expected and having(numbers, "spaced")):
        return ",", "its values show a decimal comma"
    if context.locale:
        return expected, "the decimal sign is the locale's"
    if not expected and 2 * count > sum(numbers.values()) and not having(either, "separator ,"):
        return ",", "its values show a decimal comma"
    return None, f"a cell such as 16,3 may be a decimal or a pair of numbers; {_SETTLE}"


def _by_context(numbers: Forms, either: Forms, context: Context) -> tuple[str | None, str]:
    """Every separator has three digits after it, so the values prove nothing."""
    used = [sign for sign in _OTHER if having(either, f"separator {sign}")]
    decimal, group = language_separators(context)
    if context.locale:
        return decimal, "the decimal sign is the locale's"
    if habit := context.habit(_OTHER):
        return habit, "the decimal sign is as before"
    sign = used[0]
    doubt = None, f"the {_NAMES[sign]} in a cell such as 1{sign}234 may mark thousands or decimals; {_SETTLE}"
    if len(used) == 2:
        return (decimal, "the decimal sign is the language's") if decimal else doubt
    # Whoever pads 14.3 to 14.300 pads 720 as well, so beside a bare 720 the separator groups.
    unpadded = having(numbers, "hundreds") and (having(either, "ends in zero") or sum(either.values()) >= 3)
    dollars = sign == "," and any(form.unit in ("$", "£", "¥", "₹", "US$") for form in either)
    counted = headers.names_count(context.header)
    grouping = _OTHER[sign], f"the {_NAMES[sign]} marks thousands"
    if sign == group:
        return _OTHER[sign], "the decimal sign is the language's"
    if sign == decimal:
        # Half of the Spanish-speaking world groups with commas.
        split = context.language.lower() == "es" and (dollars or counted)
        if unpadded and counted:
            return grouping
        return doubt if unpadded or split else (sign, "the decimal sign is the language's")
    if unpadded or dollars or counted:
        return grouping
    if not decimal and headers.writes_decimal_point(context.header) and sign == ",":
        return grouping
    if sign == "." and (headers.names_fraction(context.header) or all(form.unit == "%" for form in either)):
        return ".", "the point marks decimals"
    return doubt
