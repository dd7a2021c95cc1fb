"""Seeded properties: round trips through CLDR's formats, independence of order, and PostgreSQL's acceptance."""

import random
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import get_args

import msgspec
import psycopg
import pytest
from babel.dates import format_date, format_datetime
from babel.numbers import format_currency, format_decimal, format_percent

from tabletrail.extract.values import ColumnType, Evidence, convert, decide, to_python
from tabletrail.extract.values.model import SqlType
from tests.extract.values.support import typed

# Not de_CH or it_CH, whose paired apostrophes Babel takes for quotes and drops.
LOCALES = """
    en_US en_GB en_IN en_AU de de_AT fr fr_CA es es_MX it pt pt_PT nl sv da nb fi pl cs sk hu ro hr sl bg ru
    uk el tr he ar_EG hi id ja zh ko lt lv et ca vi
""".split()
SAMPLES = """
    12|0|-7|007|1,234|1.234|1,234.50|1.234,50|16,3|3.9|3.10|1 234|100 200|$5|($5.00)|(3)|45%|5 kg|80 m2|1.2m|
    $1.2 million|
    1.5e3|1.2×10⁻³|9,999,999,999,999,999,999|999999999999999|9.9e+999|
    ١٢|2024-02-29|2023-02-29|
    1402-01-01|0001-01-01|
    01/02/2024|27/02/2024|02/27/2024|5 March 2024|5 listopada 2024|2024-03-05 14:30:00|2024-03-05T14:30:00Z|
    2024-03-05 14:30 +14:00|March 2024|01/02/24|14:30|8.30|2:30 PM|1:02:03|-0:59.5|1h 30m|45 min|PT5M|7.8/10|12.40-|
    /Date(1700000000000)/|29/02/00|Yes|N|NaN|Infinity|n/a|-||none|Saltby
"""
CELLS = [cell.strip() for cell in SAMPLES.split("|")]


def python_values(cells, **context):
    column, converted = typed(cells, **context)
    return to_python(column.sql, converted.values)


@pytest.mark.parametrize("locale", LOCALES)
def test_numbers_round_trip(locale):
    rng = random.Random(locale)
    native = {"locale": locale, "numbering_system": "default"}
    for _ in range(20):
        places, digits = rng.choice([0, 1, 2, 3]), rng.randint(1, 10)
        numbers = [Decimal(rng.randint(-(10**digits), 10**digits)).scaleb(-places) for _ in range(rng.randint(1, 8))]
        for cells in (
            [format_decimal(number, **native) for number in numbers],
            [format_currency(number, "EUR", decimal_quantization=False, **native) for number in numbers],
            [format_percent(number / 100, decimal_quantization=False, **native) for number in numbers],
        ):
            assert python_values(cells, locale=locale) == numbers, cells
            # Told less, it may leave the column as text, but may not read it wrongly.
            assert python_values(cells, language=locale) in (numbers, cells), cells


@pytest.mark.parametrize("locale", LOCALES)
def test_dates_round_trip(locale):
    rng = random.Random(locale)
    days = [date(1900, 1, 1) + timedelta(rng.randrange(50_000)) for _ in range(60)]
    for style in ("medium", "long", "full"):
        cells = [format_date(day, style, locale) for day in days]
        assert python_values(cells, language=locale) == days, cells[:3]
    for style in ("short", "medium"):
        for day in days:
            cell = format_date(day, style, locale)
            assert python_values([cell], language=locale) in ([day], [cell])


@pytest.mark.parametrize("locale", LOCALES)
def test_timestamps_are_right_or_text(locale):
    rng = random.Random(locale)
    moments = [datetime(1990, 1, 1) + timedelta(seconds=rng.randrange(10**9)) for _ in range(40)]
    cells = [format_datetime(moment, "medium", locale=locale) for moment in moments]
    assert python_values(cells, language=locale) in (moments, cells)


def damaged(rng, cell):
    at = rng.randint(0, len(cell))
    return cell[:at] + rng.choice([*"0019.,-+()e :/T\n\t\0\xa0\u200f٣²", ""]) + cell[at + rng.randint(0, 1) :]


def columns(count):
    rng = random.Random(count)
    for _ in range(count):
        at = rng.randrange(len(CELLS))
        kinds = rng.choice([CELLS[at : at + 2], CELLS[at : at + 4], rng.sample(CELLS, 3)])
        cells = [
            damaged(rng, cell) if rng.random() < 0.2 else cell for cell in rng.choices(kinds, k=rng.randint(1, 20))
        ]
        context = {"language": rng.choice(["", "en", "de", "pl"]), "wanted": rng.choice([None, *get_args(SqlType)])}
        context |= {"header": rng.choice(["", "", "Departs", "Length"]), "years": rng.choice([[], [2001], [2024]])}
        yield rng, cells, context | rng.choice([{}, {"wanted": None}])


def test_neither_order_nor_batching_matters():
    for rng, cells, context in columns(3000):
        column, whole = typed(cells, **context)
        shuffled, merged = rng.sample(cells, len(cells)), Evidence()
        while shuffled:
            part, size = Evidence(), rng.randint(0, 3)
            part.add(shuffled[:size])
            merged.merge(part)
            del shuffled[:size]
        assert decide(merged, **context) == column, cells
        assert [convert(column, [cell]).values[0] for cell in cells] == whole.values, cells


def test_no_cell_with_a_digit_is_lost():
    for _, cells, context in columns(2000):
        _, converted = typed(cells, **context)
        for cell, value, misfit in zip(cells, converted.values, converted.misfits or [None] * len(cells), strict=True):
            assert value or misfit or not any(map(str.isdigit, cell)), cell


def test_copy_accepts_every_value_and_agrees_with_python(db):
    values = {sql: set() for sql in get_args(SqlType)}
    for _, cells, context in columns(5000):
        column, converted = typed(cells, **context)
        values[column.sql].update(filter(None, converted.values))
        values["text"].update(filter(None, converted.misfits or []))
    with psycopg.connect(db) as connection:
        for sql, texts in values.items():
            connection.execute(f"CREATE TABLE of_{sql} (n serial, value {sql})")
            with connection.cursor().copy(f"COPY of_{sql} (value) FROM STDIN") as copy:
                for text in texts:
                    copy.write_row([text])
            stored = [value for (value,) in connection.execute(f"SELECT value FROM of_{sql} ORDER BY n")]
            assert stored
            assert stored == to_python(sql, list(texts))


def test_evidence_stays_small():
    rng, evidence = random.Random(1), Evidence()
    for _ in range(20):
        evidence.add([f"{rng.randrange(10**6)} {''.join(rng.choices('abcdefgh', k=6))}" for _ in range(1000)])
        evidence.add([f"{rng.random() * 10 ** rng.randrange(9):,.2f}" for _ in range(1000)])
    assert len(evidence.forms) < 50


@pytest.mark.parametrize("piece", ["9", "0", "1,", "1 ", " ", "(", "\n", "1 ×", "2024-01-01", "٣"])
def test_a_huge_cell_is_text(piece):
    cell = piece * 300_000 + "x"
    assert python_values([cell, cell], header=cell) == [cell, cell]


def test_an_empty_batch_converts_to_nothing():
    assert convert(ColumnType("bigint"), []).values == []


def test_a_column_type_survives_json():
    column, _ = typed(["1.234,5 €"] * 9 + ["x y"])
    assert msgspec.json.decode(msgspec.json.encode(column), type=ColumnType) == column


def test_typing_does_not_need_babel():
    script = """
import sys
from tests.extract.values.support import read
for cells in "1,234", "5. März 2024", "03/05/2024", "12 High Street", "Album 1999":
    read(cells, language="de-CH")
assert "babel" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_stopping_at_a_tenth_of_text_changes_no_type():
    rng = random.Random(2)
    for _ in range(500):
        kinds = rng.sample(["Oak", "Dock 9", "12", "", "n/a", "TBA", "yes", "May 5, 2024"], 3)
        cells = sorted(rng.choices(kinds, k=rng.randint(1, 40)), key=kinds.index)
        early, whole = decide(Evidence.enough_of(cells)), typed(cells)[0]
        assert early == whole or (early.sql == whole.sql == "text" and not whole.ambiguous), cells
