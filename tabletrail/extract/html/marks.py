"""Raised and lowered text: footnote marks go, and what belongs to a value stays distinct from the digits beside it."""

import re
from itertools import count, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ONLY_EVER_A_MARK = re.compile(r"(?:[\s,]*(?:\[[^\[\]]{1,40}\]|\(?(?:\d{1,3}|[a-zA-Z])\)|[*†‡§¶#※]))+")
_NUMBERS = re.compile(r"\d{1,3}(?:\s?,\s?\d{1,3})*")
_LETTERS = re.compile(r"[a-zA-Z](?:\s?,\s?[a-zA-Z])*")
_WORD = re.compile(r"[^\W\d_]{4}\)?$")
_UNIT = re.compile(r"(?:met(?:er|re)|mile|inch|inche|foot|feet|yard|second)s?$", re.IGNORECASE)
_FRACTIONAL_OR_GROUPED = re.compile(r"\d[.,]\d+$|\d\s?%$")
_POWER_BASE = re.compile(r"(?<![\d.,])(?:\d|10)$")
_INTEGER = re.compile(r"[-+−–]?\d+[-+−]?")
_ORDINAL_LETTERS = ("a", "e", "o")
_TIME_UNITS = ("h", "m", "s")
_EXPONENT_LETTERS = ("k", "n", "x")
_LINKED_MARK = re.compile(r"\[(?:\w{1,4}|\w{1,8}\.? \d{1,3})\]|[*†‡§¶↑↩]{1,3}")


def explained(tree: LexborHTMLParser) -> set[str]:
    """The raised marks that a page shows to be footnotes: they open a line, or count up from 1."""
    found = [(sup.text(deep=False).strip(), sup) for sup in tree.tags("sup") if not is_numerator(sup)]
    used = {mark for mark, _ in found}
    return {*takewhile(used.__contains__, map(str, count(1))), *(mark for mark, sup in found if _opens_line(sup))}


def raised(before: str, text: str, footnotes: set[str]) -> str:
    """What stands for `text` in a <sup> after `before`."""
    mark = text.strip()
    if before and _is_footnote(before, mark, mark in footnotes):
        return ""
    if _INTEGER.fullmatch(mark):
        return superscript(text)
    is_exponent = before and (mark in _EXPONENT_LETTERS or (before[-1].isdigit() and _INTEGER.match(mark)))
    return f"^{mark}" if is_exponent else text


def superscript(text: str) -> str:
    return text.translate(_RAISED)


def subscript(text: str) -> str:
    return text.translate(_LOWERED)


def _is_footnote(before: str, mark: str, known: bool) -> bool:
    # Even as a power, 1 changes nothing.
    if _ONLY_EVER_A_MARK.fullmatch(mark) or (mark == "1" and before[-1].isdigit()):
        return True
    after_word, after_measure = bool(_WORD.search(before)), bool(_FRACTIONAL_OR_GROUPED.search(before))
    if _LETTERS.fullmatch(mark):
        if mark in _TIME_UNITS and before[-1].isdigit():
            return known
        after_integer = before[-1].isdigit() and mark not in _ORDINAL_LETTERS and mark not in _EXPONENT_LETTERS
        return known or after_word or after_measure or after_integer
    if not _NUMBERS.fullmatch(mark) or _POWER_BASE.search(before):
        return False
    if before[-1].isdigit() or after_measure:
        # Two raised digits after an amount are its cents.
        return known or "," in mark or (after_measure and len(mark) == 1)
    is_unit_power = mark in ("2", "3") and (not after_word or bool(_UNIT.search(before)))
    return not is_unit_power and (known or after_word or "," in mark)


def lowered(before: str, text: str) -> str:
    """What stands for `text` in a <sub>. CO2 reads well as it is, but a base or a denominator would join the number."""
    return subscript(text) if before[-1:].isdigit() or before.endswith(("⁄", "/")) else text


def is_footnote_link(before: str, href: str, text: str) -> bool:
    """Whether a link to a fragment is a mark such as [1] or †, or a number that touches the word before it."""
    touches = href[0] == "#" and before[-1:].isalnum() and len(text) <= 2 and text.isdigit()
    return touches or _LINKED_MARK.fullmatch(text) is not None


def is_badge(text: str) -> bool:
    """Whether raised text is a word of its own, such as NEW, and no ending or exponent."""
    return len(text) > 2 and text.isalpha() and text[0].isupper()


def is_lone_mark(child: LexborNode | None) -> bool:
    """Whether a link's first child is a <sup>, and all that it holds."""
    return child is not None and child.tag == "sup" and child.next is None


def wraps_a_footnote_link(node: LexborNode) -> bool:
    """The commonest footnote mark, which can be told without reading its text."""
    link = node.first_child
    return link is not None and link.next is None and (link.attributes.get("href") or "").startswith("#")


def is_numerator(node: LexborNode) -> bool:
    after = node.next
    if after is None or after.text_content not in ("/", "⁄"):
        return False
    return after.next is not None and after.next.tag == "sub"


def _opens_line(node: LexborNode) -> bool:
    before = node.prev
    if before is not None and before.is_empty_text_node:
        before = before.prev
    return node.next is not None and (before is None or before.tag == "br")
