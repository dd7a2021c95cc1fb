"""A MathML formula on one line, with its powers, indices and fractions kept distinct."""

import re

from selectolax.lexbor import LexborNode

from tabletrail.extract.html import marks

_ANNOTATIONS = frozenset(("annotation", "annotation-xml", "mphantom", "mprescripts", "-comment"))
_TOKENS = frozenset(("mi", "mn", "mo", "ms", "mtext", "-text"))
_ROWS = frozenset(("mtable", "mtr"))
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_SIMPLE = re.compile(r"[-+−]?[\w.]*")
_INTEGER = re.compile(r"[-+−]?\d+")
_MAX_DEPTH = 50


def formula(node: LexborNode, depth: int = 0) -> str:
    tag = node.tag
    if tag in _TOKENS or depth > _MAX_DEPTH:
        return node.text(separator=" ").strip().translate(_INVISIBLE_OPERATORS)
    parts = [formula(child, depth + 1) for child in node.iter() if child.tag not in _ANNOTATIONS]
    match tag, parts:
        case "msup", [base, power]:
            return base + _raised(power)
        case "msub", [base, index]:
            return base + _lowered(index)
        case "msubsup", [base, index, power]:
            return base + _lowered(index) + _raised(power)
        case "mfrac", [numerator, denominator]:
            return f"{_bracketed(numerator)}/{_bracketed(denominator)}"
        case "mroot", [base, degree]:
            return f"{_bracketed(base)}^(1/{degree})"
        case "msqrt", _:
            return "√" + _bracketed(_in_a_row(parts))
        case "mfenced", _:
            return f"({', '.join(parts)})"
    return "; ".join(parts) if tag in _ROWS else _in_a_row(parts) or node.text(deep=False).strip()


def is_drawing(node: LexborNode) -> bool:
    """Whether an element that is hidden from screen readers draws a formula that a neighbour holds as MathML."""
    return any(each is not None and each.is_element_node and holds_formula(each) for each in (node.prev, node.next))


def holds_formula(node: LexborNode) -> bool:
    child = node.first_child
    return node.tag == "math" or (child is not None and child.tag == "math")


def _in_a_row(parts: list[str]) -> str:
    text = ""
    for part in parts:
        text += f"; {part}" if text[-1:].isdecimal() and part.isdecimal() else _after(text, part)
    return text


def _after(text: str, part: str) -> str:
    """A fraction after a whole number is a mixed number, and must not take its digits."""
    return f" {part}" if text[-1:].isdecimal() and part[:1].isdecimal() else part


def _raised(power: str) -> str:
    return marks.superscript(power) if _INTEGER.fullmatch(power) else f"^{_bracketed(power)}"


def _lowered(index: str) -> str:
    return marks.subscript(index) if index.isdecimal() else f"_{_bracketed(index)}"


def _bracketed(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"
