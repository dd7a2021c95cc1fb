"""Tells the form of a shape."""

import re
from functools import cache

from msgspec.structs import replace

from tabletrail.extract.values import dates, numbers, times
from tabletrail.extract.values.model import CellForm, CellReading
from tabletrail.extract.values.shapes import Memo, mask
from tabletrail.extract.values.words import WORDS

TEXT = CellForm("text")
UNTOLD = CellForm("date", frozenset())
"""Stands for a form that only the digits can tell: 13/01/2024 and 01/13/2024 have one shape."""

_LETTER_CODE = re.compile(r"(?=.*[A-Z])[A-Z09][A-Z09 -]{1,11}")
_VERSION = re.compile(r"[vV]?[09]+(?:\.[09]+){2,3}(?:-?[a-z]+[09]*)?|[vV][09]+(?:\.[09]+)?|[09]+\.(?:[09]+\.)?x")
_YEAR_OR_TWO_NUMBERS = re.compile(r"9(?:999|[^9]+99)")
_NUMBER_LIST = re.compile(r"[09]{1,4}[A-Z]?(?:, ?[09]{1,4}[A-Z]?)+")


def _form(shape: str) -> CellForm:
    if "9" not in shape and "0" not in shape:
        return WORDS.get(shape, TEXT)
    if number := NUMBERS[shape]:
        is_duration = number.form.unit and times.is_worded(shape)
        return _shared(replace(number.form, traits=number.form.traits | {"duration"}) if is_duration else number.form)
    if numbers.is_digit_code(shape):
        return _shared(CellForm("digit_code"))
    if times.may_be(shape) or dates.is_epoch(shape):
        return UNTOLD
    if date := _DATES[shape]:
        return UNTOLD if date.fields else _shared(CellForm(date.kind))
    if _NUMBER_LIST.fullmatch(shape):
        return _shared(CellForm("number_list"))
    if _VERSION.fullmatch(shape):
        return _shared(CellForm("version"))
    return _shared(CellForm("letter_code")) if _LETTER_CODE.fullmatch(shape) else TEXT


@cache
def _shared(form: CellForm) -> CellForm:
    """One object for equal forms, which lets counting compare them by identity."""
    return form


def _date(shape: str) -> dates.Date | None:
    if "0" in shape:
        return _DATES[shape.replace("0", "9")]
    return dates.parse(shape) if _YEAR_OR_TWO_NUMBERS.search(shape) else None


def _reading(cell: str) -> CellReading:
    shape = mask(cell)
    if (form := FORMS[shape]) is not UNTOLD:
        return CellReading(form)
    if date := _DATES[shape]:
        return date.read(cell)
    return dates.read_epoch(cell) if dates.is_epoch(cell) else times.read(cell)


NUMBERS = Memo(numbers.parse, None)
_DATES = Memo(_date, None)
FORMS = Memo(_form, TEXT)
READINGS = Memo(_reading, CellReading(TEXT))
"""By cell, not by shape. A column of any length has only so many different days."""
