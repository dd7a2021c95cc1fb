"""JSON and JSON Lines as nested data."""

import json
import re

from tabletrail.errors import PageError
from tabletrail.extract.data.tree import JsonNumber, Value

DECODER = json.JSONDecoder(parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(text: str) -> Value:
    """Several values, one after another, are an array. Raises PageError unless all of the text is JSON."""
    values: list[Value] = []
    position = 0
    try:
        while (position := _skip_space(text, position)) < len(text):
            value, position = value_at(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise PageError(f"the JSON is not valid: {error.msg} at line {error.lineno}, column {error.colno}") from None
    return _inner(values[0]) if len(values) == 1 else values


def value_at(text: str, position: int) -> tuple[Value, int]:
    """The value that starts at a position, and where it ends. Raises JSONDecodeError."""
    value, end = DECODER.raw_decode(text, position)
    if _SURROGATE.search(text, position, end):
        value = _encodable(value)
    return value, end


def _skip_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def _inner(value: Value) -> Value:
    """Some services, such as ASP.NET's, answer with JSON inside a JSON string."""
    wrapped = next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
    if isinstance(wrapped, str) and wrapped.startswith(("[{", '{"')):
        return parse_json(wrapped)
    return value


def _encodable(value: Value) -> Value:
    """JSON can spell half of a surrogate pair, which no text file or database can hold."""
    if isinstance(value, dict):
        return {str(_encodable(key)): _encodable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_encodable(inner) for inner in value]
    return value.encode(errors="replace").decode() if type(value) is str else value
