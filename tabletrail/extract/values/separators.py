"""Chooses a column's decimal sign: from its values, then the language, then its header."""

from collections import Counter
from collections.abc import Iterable

from tabletrail.extract.values import headers, locales
from tabletrail.extract.values.model import ANY, Context, Forms, having, only_under

_OTHER = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}
_POINT_MONEY = ("$", "US$", "£", "¥", "₹", "₩", "円", "元", "원", "千円", "百万円")
_SETTLE = "set a locale, such as en or de, to settle it"
# One sign must outnumber the other this many times for the other's cells to be slips, not a second convention.
_SLIPS = 9
# Of decimals with three places and no padding, one in ten is shorter. So 12,34 is a slip only among far more 1,234.
_SLIPS_AMONG_TRIPLES = 50
_PROOF = 10
"""So many cells of a column show its decimal sign beyond a slip."""

Choice = tuple[str | None, str]
"""The decimal sign (ANY if it makes no difference, None if it is in doubt), and why."""


def choose(numbers: Forms, context: Context) -> Choice:
    if all(ANY in form.conventions for form in numbers):
        return context.habit(_OTHER), ""
    sure = {sign: sum(only_under(numbers, sign).values()) for sign in _OTHER}
    either = {form: count for form, count in numbers.items() if len(form.conventions) == 2}
    if sure["."] and sure[","]:
        return _among_both(sure, either, context)
    if sure["."] or sure[","]:
        return _by_values("." if sure["."] else ",", numbers, either, context)
    return _by_context(numbers, either, context) if either else (context.habit(_OTHER), "")


def proven_sign(columns: Iterable[tuple[str, Forms]]) -> str:
    """The decimal sign that the values of a site's columns prove, if several do and all agree. Each has its header.

    Coordinates prove nothing, since programs write them with a point on sites that use a comma.
    """
    proofs = Counter(
        sign
        for header, forms in columns
        for sign in _OTHER
        if not headers.names_coordinate(header)
        and sum(count for form, count in only_under(forms, sign).items() if form.kind == "number") >= _PROOF
    )
    return next(iter(proofs)) if len(proofs) == 1 and proofs.total() > 1 else ""


def language_separators(context: Context) -> tuple[str, str]:
    # CLDR gives en-DE and en-ZA a decimal comma, which pages in English seldom follow.
    language = "en" if locales.base_language(context.language) == "en" else context.language
    tag = context.locale or language
    return locales.separators(tag) if tag else ("", "")


def _expected(context: Context) -> str:
    return (not context.locale and context.habit(_OTHER)) or language_separators(context)[0]


def _doubt(sign: str) -> Choice:
    return None, f"the {_NAMES[sign]} in a cell such as 1{sign}234 may mark thousands or decimals; {_SETTLE}"


def _among_both(sure: dict[str, int], either: Forms, context: Context) -> Choice:
    if context.locale:
        return _expected(context), "the decimal sign is the locale's"
    for sign, other in _OTHER.items():
        if sure[sign] + having(either, f"separator {other}") >= _SLIPS * sure[other] and sure[sign] > sure[other]:
            return sign, ""
    return None, f"some cells have a decimal point and some a decimal comma; {_SETTLE}"


def _by_values(sign: str, numbers: Forms, either: Forms, context: Context) -> Choice:
    """Some cells are numbers only with this decimal sign, and none only with the other."""
    sure = only_under(numbers, sign)
    count, triples = sum(sure.values()), having(either, f"separator {sign}")
    # A few cells such as 2,5 do not speak for many such as 1,234 where commas usually group.
    if triples > count and not having(sure, "three places") and (_expected(context) or ".") != sign:
        settled = context.locale or triples >= _SLIPS_AMONG_TRIPLES * count
        return _by_context(numbers, either, context) if settled else _doubt(sign)
    return (".", "") if sign == "." else _comma(numbers, either, context)


def _comma(numbers: Forms, either: Forms, context: Context) -> Choice:
    """Some cells need a decimal comma to be numbers at all. But 16,3 may also be two numbers."""
    sure = only_under(numbers, ",")
    count, expected = sum(sure.values()), _expected(context)
    known = context.locale or context.habit(_OTHER) or headers.names_count(context.header)
    if having(sure, "like an address") == count and not either and not known:
        return None, f"these may be IP addresses or numbers grouped with points; {_SETTLE}"
    usual = count > 1 and 2 * count > sum(numbers.values()) and not headers.writes_decimal_point(context.header)
    if (
        expected == ","
        or having(sure, "like a pair") < count
        or (not expected and (usual or having(numbers, "spaced")))
    ):
        return ",", "its values show a decimal comma"
    if context.locale:
        return expected, "the decimal sign is the locale's"
    return None, f"a cell such as 16,3 may be a decimal or a pair of numbers; {_SETTLE}"


def _by_context(numbers: Forms, either: Forms, context: Context) -> Choice:
    """Every separator has three digits after it, so the values prove nothing."""
    if context.locale or context.habit(_OTHER):
        return _expected(context), "the decimal sign is " + ("the locale's" if context.locale else "as before")
    sign, *others = [sign for sign in _OTHER if having(either, f"separator {sign}")]
    if others:
        return _doubt(sign)
    if headers.names_coordinate(context.header) and all(form.unit in ("", "°") for form in numbers):
        return sign, f"the {_NAMES[sign]} marks the decimals of a coordinate"
    decimal, group = language_separators(context)
    grouping = _OTHER[sign], f"the {_NAMES[sign]} marks thousands"
    if sign == group:
        # Thousands of per cent are rarer than a program's decimal point on a page in another language.
        is_share = sign == "." and all(form.unit == "%" for form in either) and not having(numbers, "hundreds")
        return _doubt(sign) if is_share else grouping
    # Whoever pads 14.3 to 14.300 pads 720 as well, so beside a bare 720 the separator groups.
    unpadded = having(numbers, "hundreds") and (having(either, "ends in zero") or sum(either.values()) >= 3)
    counted = headers.names_count(context.header) and not any(form.unit for form in either)
    priced = having(either, "large price") or (sign == "," and any(form.unit in _POINT_MONEY for form in either))
    # Forum and shop software often groups with commas in any language.
    among_whole = sign == "," and having(numbers, "plain") > having(numbers, "zero")
    if sign == decimal and not ((unpadded or among_whole) and counted):
        doubtful = unpadded or among_whole or counted or priced
        return _doubt(sign) if doubtful else (sign, "the decimal sign is the language's")
    # Three places after a comma are rare enough that, with no language to go by, less will do.
    likely = having(numbers, "hundreds") or headers.writes_decimal_point(context.header)
    if unpadded or counted or priced or (sign == "," and not decimal and likely):
        return grouping
    if sign == "." and (headers.names_fraction(context.header) or all(form.unit == "%" for form in either)):
        return ".", "the point marks decimals"
    return _doubt(sign)
