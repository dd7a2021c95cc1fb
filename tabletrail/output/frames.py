"""Rows in memory, as the Python API returns them."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib import import_module
from typing import Any

from tabletrail.base.wording import counted
from tabletrail.errors import TabletrailError
from tabletrail.output.formats import Row, distinct, to_text, write_table

_SHOWN_ROWS = 20
_SHOWN_WIDTH = 120


@dataclass(repr=False)
class Rows:
    """A table of Python values. Iterating or indexing gives rows, and `column` gives one column."""

    columns: list[str]
    types: list[str]
    """PostgreSQL's names, such as `text`, `bigint`, `numeric` and `timestamptz`."""
    rows: Sequence[Row]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def column(self, name: str) -> list[Any]:
        names = distinct(self.columns)
        if name not in names:
            raise KeyError(f"no column is named {name!r}; the columns are {', '.join(names)}")
        index = names.index(name)
        return [row[index] for row in self.rows]

    def to_dicts(self) -> list[dict[str, Any]]:
        names = distinct(self.columns)
        return [dict(zip(names, row, strict=True)) for row in self.rows]

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`. A `numeric` column is float64 if that loses no digit, and otherwise a decimal."""
        import pyarrow as pa

        from tabletrail.output.arrow import frame_column

        arrays = [frame_column([row[index] for row in self.rows], kind) for index, kind in enumerate(self.types)]
        return pa.table(arrays, names=distinct(self.columns))

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Integers and booleans take the dtypes that allow missing values."""
        pandas = _library("pandas")
        nullable = {f"int{bits}": pandas.Int64Dtype() for bits in (16, 32, 64)} | {"bool": pandas.BooleanDtype()}
        return self.to_arrow().to_pandas(types_mapper=lambda kind: nullable.get(str(kind)), date_as_object=False)

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return _library("polars").DataFrame(self.to_arrow())

    def __repr__(self) -> str:
        out = io.StringIO()
        write_table(out, self.columns, self.rows[:_SHOWN_ROWS], _SHOWN_WIDTH)
        return f"{out.getvalue()}({self._size()})"

    def _repr_html_(self) -> str:
        head = "".join(
            f"<th>{escape(name)}<br><small>{escape(kind)}</small></th>"
            for name, kind in zip(self.columns, self.types, strict=True)
        )
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(to_text(value))}</td>" for value in row) + "</tr>"
            for row in self.rows[:_SHOWN_ROWS]
        )
        # Without these classes, a notebook typesets whatever stands between two prices in dollars.
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{table}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{self._size()}</p>"

    def _size(self) -> str:
        shown = f"first {_SHOWN_ROWS} of " if len(self) > _SHOWN_ROWS else ""
        return shown + counted(len(self), "row")


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise TabletrailError(f"to_{name}() needs {name}. Install it with: pip install {name}") from error
