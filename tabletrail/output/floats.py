"""Decimals for the formats that have only floating-point numbers: SQLite and spreadsheets."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from tabletrail.extract.names import suffixed, unique
from tabletrail.output.datasets import Dataset, Digits, ExportColumn
from tabletrail.output.formats import Row, to_text
from tabletrail.output.report import Exported


def is_in_range(digits: Digits) -> bool:
    """Whether a float can come near every number of a column."""
    return max(digits.whole, digits.fraction) < -sys.float_info.min_10_exp


def _is_rounded(digits: Digits, integer_digits: int) -> bool:
    is_integer = not digits.fraction and digits.whole <= integer_digits
    return is_in_range(digits) and digits.significant > sys.float_info.dig and not is_integer


def with_exact_text(dataset: Dataset, report: Exported, integer_digits: int) -> Dataset:
    """Each column that a float would round stays a number, and is followed by its exact text.

    The format holds whole numbers of up to `integer_digits` digits exactly.
    """
    exact: dict[str, str] = {}
    columns: list[ExportColumn] = []
    for column in dataset.columns:
        columns.append(column)
        if column.digits and _is_rounded(column.digits, integer_digits):
            name = exact[column.name] = unique(suffixed(column.name, "exact"), {*dataset.column_names})
            columns.append(ExportColumn(name, "text", column.required, f"Every digit of {column.name}"))
            report.notes.append(f"{dataset.name}.{column.name} is rounded to about 15 digits; {name} has them all.")
    if not exact:
        return dataset

    def rows() -> Iterator[Row]:
        for row in dataset.rows():
            values = []
            for column, value in zip(dataset.columns, row, strict=True):
                values.append(value)
                if column.name in exact:
                    values.append(None if value is None else to_text(value))
            yield values

    keys = [[exact.get(name, name) for name in key] for key in dataset.unique]
    return replace(dataset, columns=columns, rows=rows, unique=keys)
