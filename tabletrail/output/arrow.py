"""SQL values as Arrow arrays, the common ground of Parquet, pandas and Polars."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from tabletrail.output.datasets import Digits
from tabletrail.output.formats import to_json, to_text

_TYPES = {
    "boolean": pa.bool_(),
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float64(),
    "double precision": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "interval": pa.duration("us"),
    "bytea": pa.binary(),
    "text[]": pa.list_(pa.string()),
    "integer[]": pa.list_(pa.int32()),
    "bigint[]": pa.list_(pa.int64()),
}
# Wider decimals exist, but Polars, Spark and DuckDB cannot read them exactly.
_MOST_DIGITS = 38


def arrow_type(sql_type: str, digits: Digits | None = None) -> Any:
    """Whatever Arrow has no exact type for is text."""
    if sql_type == "numeric" and digits and digits.whole + digits.fraction <= _MOST_DIGITS:
        return pa.decimal128(_MOST_DIGITS, digits.fraction)
    return _TYPES.get(sql_type, pa.string())


def to_array(values: Sequence[Any], sql_type: str, kind: Any) -> Any:
    if kind == pa.string() and sql_type != "text":
        spell = to_json if sql_type in ("json", "jsonb") else to_text
        values = [None if value is None else spell(value) for value in values]
    return pa.array(values, kind)


def frame_column(values: Sequence[Any], sql_type: str) -> Any:
    """A column for a data frame. Decimals become floats, which every tool takes, if each reads back the same."""
    if sql_type != "numeric":
        return to_array(values, sql_type, arrow_type(sql_type))
    numbers = [Decimal(value) for value in values if value is not None]
    if all(number.is_nan() or Decimal(repr(float(number))) == number for number in numbers):
        return pa.array([None if value is None else float(value) for value in values], pa.float64())
    return to_array(values, sql_type, arrow_type(sql_type, _digits(numbers)))


def _digits(numbers: Sequence[Decimal]) -> Digits | None:
    if not all(number.is_finite() for number in numbers):
        return None
    return Digits(
        whole=max(max(number.adjusted() + 1, 0) for number in numbers),
        fraction=max(max(-int(number.as_tuple().exponent), 0) for number in numbers),
        significant=max(len(number.as_tuple().digits) for number in numbers),
    )
