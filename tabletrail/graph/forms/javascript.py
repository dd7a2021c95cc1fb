"""Splits small scripts into statements. The simple ones that forms use are also valid Python, so `ast` parses them."""

import ast
import re
import warnings
from collections import deque
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`]*`|//[^\n]*|/\*.*?\*/|[\w$]+|.""", re.DOTALL)
_FUNCTION = re.compile(
    r"\bfunction\s+([\w$]+)\s*\(([^()]{0,200})\)\s*\{"
    r"|(?<![\w$])([\w$]++)\s*+=\s*(?:function\s*)?\(([^()]{0,200})\)\s*(?:=>\s*)?\{"
)
_BLOCK_HEADS = ("if", "with", "while", "for", "switch", "catch")
_NOISE = ("var", "let", "const", "new", "return", "void", "await")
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
    """Those that can be parsed, up to the end of the block. An `if` is kept, and a loop runs its body once."""
    found = _TOKEN.findall(source[:_LONGEST_SCRIPT])
    try:
        return tuple(_block(deque(each for each in found if each not in _NOISE and not each.startswith(("//", "/*")))))
    except RecursionError:
        return ()


def _block(tokens: deque[str]) -> list[ast.stmt]:
    parsed: list[ast.stmt] = []
    while _next_token(tokens) not in ("", "}"):
        parsed += _statement(tokens)
    if tokens:
        tokens.popleft()
    return parsed


def _statement(tokens: deque[str]) -> list[ast.stmt]:
    first = _next_token(tokens)
    if first not in ("{", *_BLOCK_HEADS):
        return _parsed(_take(tokens, until=("{", "}", ";", "\n")))
    tokens.popleft()
    if first == "{":
        return _block(tokens)
    condition = _parsed(_take(tokens, until=()).replace("===", "==").replace("!==", "!="))
    body, otherwise = _statement(tokens), []
    if first != "if":
        return body
    if _next_token(tokens) == "else":
        tokens.popleft()
        otherwise = _statement(tokens)
    test = condition[0].value if condition and isinstance(condition[0], ast.Expr) else ast.Name("unknown")
    return [ast.If(test, body, otherwise)]


def _next_token(tokens: deque[str]) -> str:
    while tokens and (tokens[0].isspace() or tokens[0] == ";"):
        tokens.popleft()
    return tokens[0] if tokens else ""


def _take(tokens: deque[str], until: tuple[str, ...]) -> str:
    """As Python, the tokens up to one of these outside brackets; with none given, to the end of the first brackets."""
    taken, depth = [], 0
    while tokens and (depth > 0 or tokens[0] not in until):
        token = tokens.popleft()
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token[0] == "`":
            taken.append("f" + repr(token[1:-1].replace("${", "{")))
        else:
            taken.append(token if token[0] in "'\"" else python_name(token))
        if not until and token == ")" and depth <= 0:
            break
    return "".join(taken)


def _parsed(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of escapes such as \/.
            return ast.parse(text.strip()).body
    except (SyntaxError, ValueError, MemoryError):
        return []
