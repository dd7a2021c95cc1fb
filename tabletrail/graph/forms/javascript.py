"""Splits small scripts into statements. The simple ones that forms use are also valid Python, so `ast` parses them."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`]*`|//[^\n]*|/\*.*?\*/|[\w$]+|.""", re.DOTALL)
_FUNCTION = re.compile(
    r"\bfunction\s+([\w$]+)\s*\(([^()]{0,200})\)\s*\{"
    r"|(?<![\w$])([\w$]+)\s*=\s*(?:function\s*)?\(([^()]{0,200})\)\s*(?:=>\s*)?\{"
)
_BLOCK_HEADS = ("if", "with", "while", "for", "switch", "catch")
_NOISE = ("var", "let", "const", "new", "return", "void", "else", "await")
_LONGEST_SCRIPT = 4_000


class ScriptFunction(NamedTuple):
    parameters: list[str]
    body: str


def functions_in(source: str) -> dict[str, ScriptFunction]:
    """A body runs on past the function's end, where `statements` stops."""
    return {
        found[1] or found[3]: ScriptFunction(
            [python_name(name) for name in re.findall(r"[\w$]+", found[2] or found[4] or "")],
            source[found.end() : found.end() + _LONGEST_SCRIPT],
        )
        for found in _FUNCTION.finditer(source)
    }


def python_name(name: str) -> str:
    return name.replace("$", "jQuery")


@lru_cache(maxsize=256)
def statements(source: str) -> tuple[ast.stmt, ...]:
    """Those that can be parsed, in order. Conditions and loops are dropped, and their blocks kept."""
    parsed: list[ast.stmt] = []
    for text in _split(source[:_LONGEST_SCRIPT]):
        try:
            with warnings.catch_warnings(action="ignore"):  # Python warns of escapes such as \/.
                parsed += ast.parse(text.strip()).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return tuple(parsed)


def _split(source: str) -> Iterator[str]:
    tokens: list[str] = []
    brackets = blocks = 0
    for token in _TOKEN.findall(source):
        if token.startswith(("//", "/*")) or token in _NOISE or (token.isspace() and not tokens):
            continue
        brackets += (token in ("(", "[")) - (token in (")", "]"))
        if not brackets and token in ("{", "}", ";", "\n"):
            yield "".join(tokens)
            tokens = []
            if (blocks := blocks + (token == "{") - (token == "}")) < 0:
                return
        elif not brackets and token == ")" and tokens and tokens[0] in _BLOCK_HEADS:
            tokens = []
        elif token[0] == "`":
            tokens.append("f" + repr(token[1:-1].replace("${", "{")))
        else:
            tokens.append(token if token[0] in "'\"" else python_name(token))
    yield "".join(tokens)
