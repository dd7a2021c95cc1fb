"""Numbers that a program wrote, as in JSON or a workbook. They have a decimal point in every language."""

import re
from decimal import Decimal

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_EXPONENT = re.compile(r"-?\d+(?:\.\d+)?[eE][-+]?\d{1,2}")


def unambiguous(numbers: list[str]) -> list[str]:
    """The numbers of one column, spelt so that no locale misreads them: on a German page 1.250 would be 1250."""
    plain = [f"{Decimal(text):f}" if _EXPONENT.fullmatch(text) else str(text) for text in numbers]
    return [f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text for text in plain]
