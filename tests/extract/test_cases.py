"""Small awkward pages, each beside the records that a careful analyst expects."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from tabletrail.runs.extract import read_tables

CASES = sorted(Path(__file__).with_name("cases").glob("*.html"))


def holds(record, wanted):
    """Whether each wanted value has a cell of its own, "~text" being any that holds the text.

    Names and the order of columns are free.
    """
    cells = [value.isoformat() if isinstance(value, date) else value for value in record]
    for value in wanted:
        if isinstance(value, str) and value.startswith("~"):
            matches = [cell for cell in cells if value[1:] in str(cell)]
        else:
            matches = [cell for cell in cells if cell == value]
        if not matches:
            return False
        cells.remove(matches[0])
    return True


@pytest.mark.parametrize("page", CASES, ids=lambda page: page.stem)
def test_case(page):
    want = json.loads(page.with_suffix(".json").read_bytes(), parse_float=Decimal)
    tables = read_tables(page)

    assert len(tables) == want["tables"], want["why"]
    for table in tables[:1]:
        assert len(table) == want.get("records", len(table))
        for values in want["contains"]:
            assert any(holds(record, values) for record in table), f"{values} is not in {table}"
        for word in want.get("headers", []):
            assert word.lower() in "\n".join(table.headers).lower()
        for word in want.get("absent_headers", []):
            assert word.lower() not in "\n".join(table.headers).lower()
        for text in want.get("absent", []):
            assert not any(text in str(value) for record in table for value in record)
