"""Parses the shape of a number, and writes the cells of that shape as PostgreSQL reads them.

A number's convention is its decimal sign. `1,234` can be read under both, `1.5` under one, and `12` under ANY.
"""

import re
from decimal import Decimal

from msgspec import Struct

from tabletrail.extract.values import units
from tabletrail.extract.values.model import ANY, CellForm

_PARTS = re.compile(
    r"""(?P<head>[^09]{0,10}?)
        (?P<digits>(?:(?<![\w/.])\.)?[09](?:[09.,'\ ٫·]*[09])?)
        (?:[eE](?P<exponent>[-+]?[09]{1,3}))?
        (?P<stop>[.,][-—]{1,2}|\.$)?
        (?P<tail>[^09]{0,24})""",
    re.VERBOSE,
)
_HEAD = re.compile(r"(\(?) ?([-+△▲]?) ?([^-+( ]*) ?(\(?) ?([-+]?) ?")
_SCALE = re.compile(r" ?([万萬億亿]|[^\W\d]+\.?)(.*)")
# In threes, or in the Indian way: twos and a last three.
_WHOLE = re.compile(r"[09]*|9[09]{0,2}([.,' ])[09]{3}(?:\1[09]{3})*|9[09]?(?:,[09]{2})+,[09]{3}")
_LIKE_MONEY = re.compile(r"[., ][09]{2,3}$")
_TRAILING_MINUS = re.compile(r" ?-( ?[^-]+)?|( ?[^-]+)-")
_DECADE = re.compile(r"[09]{1,3}0")
_DOTTED = re.compile(r"[09]{1,4}\.[09]{1,4}")
_NOT_DIGITS = re.compile(r"\D")
_DIGIT_CODE = re.compile(r"-?0[09]+(?:[.,][09]+)?|[09]{16,}|\+[09]{8,}|\+[09]{1,3}(?: [09]{3}){3}")
# Eighteen digits always fit a bigint.
_BIGINT_DIGITS = 18


class Number(Struct, frozen=True, gc=False):
    """Where the parts of a number are in its shape."""

    form: CellForm
    start: int
    stop: int
    points: dict[str, int]
    """For each convention, where the whole part ends."""
    negative: bool
    scale: int
    exponent: tuple[int, int] | None

    def write(self, cell: str, convention: str) -> str:
        point = self.points[convention]
        text = _NOT_DIGITS.sub("", cell[self.start : point]) or "0"
        if point < self.stop:
            text = f"{text}.{cell[point + 1 : self.stop]}"
        if self.scale or self.exponent:
            power = self.scale + (int(cell[slice(*self.exponent)]) if self.exponent else 0)
            text = format(Decimal(f"{text}e{power}"), "f")
        return f"-{text}" if self.negative else text


class _Affixes(Struct, frozen=True, gc=False):
    sign: str = ""
    bracketed: bool = False
    unit: str = ""
    money: bool = False
    scale: int = 0


def is_digit_code(shape: str) -> bool:
    """Whether digits name a thing and count nothing: a leading zero, a telephone's plus, or a card number's length."""
    return bool(_DIGIT_CODE.fullmatch(shape))


def parse(shape: str) -> Number | None:
    match = _PARTS.fullmatch(shape)
    if not match or is_digit_code(shape):
        return None
    digits, exponent = match["digits"], match["exponent"]
    points = _points(digits)
    affixes = _affixes(match["head"].replace("\t", " "), digits, match["tail"].replace("\t", " "))
    if not points or not affixes:
        return None
    if exponent and digits.isdigit() and (exponent.isdigit() or len(digits) > 1):
        return None  # 1E5 and 12E-3 are as likely codes.
    if match["stop"] and (exponent or len(digits) not in points.values()):
        return None
    if match["stop"] or exponent:
        # Before the dash of "1.200,-" stands a whole amount, and a mantissa is never grouped.
        wanted = {sign: at for sign, at in points.items() if (at == len(digits)) == bool(match["stop"])}
        points = wanted or points
    too_long = sum(map(str.isdigit, digits)) + affixes.scale > _BIGINT_DIGITS
    fractional = [sign for sign, at in points.items() if at < len(digits) or exponent or affixes.scale or too_long]
    traits = _traits(shape, digits, points, affixes)
    places = len(digits[min(points.values()) + 1 :].rstrip("0"))
    if fractional and len(points) == 1 and places <= affixes.scale and not (exponent or too_long):
        traits |= {"whole amount"}  # 380.00, or 1.2 million
    start, stop = match.span("digits")
    return Number(
        CellForm("number", frozenset(points), traits, affixes.unit, frozenset(fractional)),
        start,
        stop,
        {sign: start + at for sign, at in points.items()},
        affixes.sign not in ("", "+") or affixes.bracketed,
        affixes.scale,
        match.span("exponent") if exponent else None,
    )


def _points(digits: str) -> dict[str, int]:
    """Where the whole part ends, under each convention that can read `digits`."""
    points = {}
    for sign in ".,":
        whole, point, fraction = digits.replace("٫", sign).replace("·", sign).partition(sign)
        padded = whole.startswith("0") and len(whole) > 1
        if _WHOLE.fullmatch(whole) and not padded and (fraction.isdigit() or not point):
            points[sign] = len(whole)
    return {ANY: points["."]} if len(points) == 2 and points["."] == points[","] else points


def _affixes(head: str, digits: str, tail: str) -> _Affixes | None:
    """What stands before and after the digits, if it is all understood."""
    match = _HEAD.fullmatch(head.replace(" $", "$"))  # US $5
    if not match:
        return None
    opened, sign, before = match[1] + match[4], match[2] + match[5], match[3]
    # Ledgers put the minus last. After a whole number, a dash opens a range.
    if (trailing := _TRAILING_MINUS.fullmatch(tail)) and _LIKE_MONEY.search(digits):
        sign, tail = f"{sign}-", trailing[1] or trailing[2] or ""
    if len(opened + sign) > 1 or len(opened) != tail.count(")"):
        return None
    if before.isalpha() and before.isupper() and " " not in head and digits.isdigit():
        return None  # CAD101 is a course.
    tail, per = units.without_rate(tail.replace(")", "").rstrip())
    scale, tail = _scale(tail, money=_is_currency(before, digits + ".00"))
    after = tail.strip()
    # A scale word makes any amount look like money: R 5 million.
    amount = digits + ".00" if scale else digits
    if before and after:
        unit = after if before == "$" and after.isupper() and _is_currency(after, amount) else None
    elif before:
        unit = before if before == "%" or _is_currency(before, amount) else None
    elif after:
        unit = after if _is_currency(after, amount) else units.unit_after(after, spaced=tail[0] == " ")
    else:
        unit = ""
    if unit is None or (unit == "s" and tail[0] != " " and _DECADE.fullmatch(digits) and len(digits) == 4):
        return None
    return _Affixes(sign, bool(opened), (unit + per).strip(), _is_currency(unit, amount), scale)


def _scale(tail: str, *, money: bool) -> tuple[int, str]:
    """The power of ten that `tail` begins with, and the rest of it."""
    if match := _SCALE.fullmatch(tail):
        word, rest = match.groups()
        if word in units.SCALES:
            return units.SCALES[word], rest
        if word in units.MONEY_SCALES and (money or rest.strip() in units.CURRENCIES):
            return units.MONEY_SCALES[word], rest
        if tail in units.SHORT_SCALES:
            return units.SHORT_SCALES[tail], ""
    return 0, tail


def _is_currency(text: str, digits: str) -> bool:
    return text in units.CURRENCIES or (text in units.FAINT_CURRENCIES and bool(_LIKE_MONEY.search(digits)))


def _traits(shape: str, digits: str, points: dict[str, int], affixes: _Affixes) -> frozenset[str]:
    """The features from which `number_rules` tells how a column is written."""
    # Of a cell that reads both ways, this is the decimal reading.
    point = min(points.values())
    whole, fraction = digits[:point], digits[point + 1 :]
    grouped = bool(whole) and not whole.isdigit()
    traits = {
        "plain": shape.isdigit(),
        "long": sum(map(str.isdigit, digits)) >= 7,
        "zero": not digits.strip("0.,"),
        "hundreds": digits.isdigit() and len(digits) == 3,
        "year": digits.isdigit() and len(digits) == 4,
        "ungrouped": whole.isdigit() and len(whole) > 4,
        "grouped": grouped and " " not in whole,
        "spaced": " " in whole,
        # Two numbers on two lines of a cell look the same.
        "two triples": shape == digits and len(digits) == 7 and digits[3] == " " and digits[4] != "0",
        "like an address": shape == digits and len(digits) > 12 and digits.count(".") == 3 and not fraction,
        # 16,3 may be a pair or a list; 0,3 and 16,05 and -16,3 and 16,3 % may not.
        "like a pair": shape == digits and bool(fraction) and not grouped and whole != "0" and not _padded(fraction),
        "like a version": shape == digits and 0 < len(whole) <= 2 and 0 < len(fraction) <= 2,
        "dotted": bool(_DOTTED.fullmatch(shape)),
        "decade": shape == f"{digits}s" and bool(_DECADE.fullmatch(digits)),
        "short scale": shape.removeprefix("-").removeprefix("+").removeprefix(digits) in units.SHORT_SCALES,
        "out of": affixes.unit in units.OUT_OF.values(),
        "three places": len(fraction) == 3,
        "large price": affixes.money and len(whole) > 1 and affixes.unit not in units.THREE_PLACE_CURRENCIES,
        "ends in zero": fraction.endswith("0"),
        f"separator {digits[point : point + 1]}": len(points) == 2,
        "minus": affixes.sign == "-",
        affixes.sign: affixes.sign in ("△", "▲"),
        "scaled": bool(affixes.scale),
        "bracketed": affixes.bracketed,
        "money": affixes.money,
        "m for million": affixes.unit == "m" and " " not in shape,
        "billion": "illion" in shape and affixes.scale > 6,
    }
    return frozenset(trait for trait, holds in traits.items() if holds)


def _padded(fraction: str) -> bool:
    return len(fraction) > 1 and fraction[0] == "0"
