"""Raised and lowered text: footnote marks go, and what belongs to a value stays distinct from the digits beside it."""

import re

_RAISED = str.maketrans("0123456789+-−–()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ONLY_EVER_A_MARK = re.compile(r"(?:[\s,]*(?:\[[^\[\]]{1,40}\]|\(?(?:\d{1,3}|[a-zA-Z])\)|[*†‡§¶#※]))+")
_NUMBERS = re.compile(r"\d{1,3}(?:\s?,\s?\d{1,3})*")
_LETTERS = re.compile(r"[a-zA-Z](?:\s?,\s?[a-zA-Z])*")
_WORD = re.compile(r"[^\W\d_]{4}\)?$")
_UNIT = re.compile(r"(?:met(?:er|re)|mile|inch|inche|foot|feet|yard|second)s?$", re.IGNORECASE)
_FRACTIONAL_OR_GROUPED = re.compile(r"\d[.,]\d+$|\d\s?%$")
_POWER_BASE = re.compile(r"(?<![\d.,])(?:2|10)$")
_ORDINAL_LETTERS = "aeo"
_LINKED_MARK = re.compile(r"\[(?:\w{1,4}|\w{1,8}\.? \d{1,3})\]|[*†‡§¶↑↩]{1,3}")


def raised(before: str, text: str, explained: set[str]) -> str:
    """What stands for `text` in a <sup> after `before`. `explained` holds the marks that open a note on the page."""
    mark = text.strip()
    if not before:
        return text.translate(_RAISED) if mark.isdigit() else text
    if _ONLY_EVER_A_MARK.fullmatch(mark):
        return ""
    after_number = before[-1].isdigit() or before[-1] == "%"
    if _NUMBERS.fullmatch(mark):
        if after_number:
            noted = mark in explained and not _POWER_BASE.search(before)
            is_mark = noted or "," in mark or (_FRACTIONAL_OR_GROUPED.search(before) and len(mark) == 1)
        else:
            is_power = mark in ("2", "3") and (_UNIT.search(before) or not _WORD.search(before))
            is_mark = not is_power and (mark in explained or _WORD.search(before))
        return "" if is_mark else text.translate(_RAISED)
    if _LETTERS.fullmatch(mark):
        is_ordinal = mark in _ORDINAL_LETTERS and not _FRACTIONAL_OR_GROUPED.search(before)
        is_power = mark in "nkx" and not _WORD.search(before) and not _FRACTIONAL_OR_GROUPED.search(before)
        if mark in explained or _WORD.search(before) or (after_number and not is_ordinal and not is_power):
            return ""
        return f"^{mark}" if is_power else text
    if re.fullmatch(r"[-+−–]?\d+[-+−]?", mark):
        return text.translate(_RAISED)
    return f"^{mark}" if after_number and re.match(r"[-+−–]?\d", mark) else text


def lowered(before: str, text: str) -> str:
    """What stands for `text` in a <sub>. CO2 reads well as it is, but a base or a denominator would join the number."""
    return text.translate(_LOWERED) if before[-1:].isdigit() or before.endswith("⁄") else text


def is_footnote_link(href: str, text: str) -> bool:
    """Whether a link outside a <sup> is a mark such as [1] or † that points into a page."""
    return "#" in href and _LINKED_MARK.fullmatch(text) is not None
