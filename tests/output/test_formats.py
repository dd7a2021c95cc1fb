import csv
import io
import json
import re
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.errors import TabletrailError
from tabletrail.output import formats
from tabletrail.output.frames import Rows


def written(writer, columns, rows, **options):
    out = io.StringIO(newline="")
    assert writer(out, columns, iter(rows), **options) == len(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    ("value", "field"),
    [
        ("=1+1", "'=1+1"),
        (" \t@SUM(A1)", '"\' \t@SUM(A1)"'),
        ("+44 20 7946", "'+44 20 7946"),
        ("-2+3", "'-2+3"),
        ("＝1", "'＝1"),
        ("'=1", "''=1"),
        ("'tis", "'tis"),
        ("-", "-"),
        ("a;=1", '"a;=1"'),
        ("007", '"007"'),
        ("", '""'),
        (None, ""),
        (-5, "-5"),
        (Decimal("-1E-7"), "-0.0000001"),
        (True, "true"),
        (["a", None], '"[""a"",null]"'),
    ],
)
def test_csv_fields(value, field):
    assert written(formats.write_csv, ["=h", "b"], [[value, 1]]) == f"'=h,b\n{field},1\n"


def test_a_row_of_one_null_is_not_a_blank_line():
    assert written(formats.write_csv, ["a"], [[None]]) == 'a\n""\n'


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("'=+-@ \t\r\n\",;1a\\.é"), min_size=1, max_size=3))
def test_csv_reads_back_once_the_guard_is_removed(row):
    text = written(formats.write_csv, ["c"] * len(row), [row])
    [_, found] = csv.reader(io.StringIO(text, newline=""))
    assert [re.sub(r"^'(?=['\s]*[=+\-@])", "", field) for field in found] == row


def test_json_is_exact_and_keeps_repeated_columns():
    row = [Decimal("0.10000000000000000001"), 2**70, Decimal("NaN"), date(2020, 1, 2), "é\x1b\x9b\u2028"]
    line = (
        '{"a":0.10000000000000000001,"a_3":1180591620717411303424,"a_2":"NaN",'
        '"d":"2020-01-02","t":"é\\u001b\\u009b\\u2028"}'
    )
    columns = ["a", "a", "a_2", "d", "t"]

    assert written(formats.write_jsonl, columns, [row]) == f"{line}\n"
    assert written(formats.write_json, columns, [row, row]) == f"[\n{line},\n{line}\n]\n"
    assert json.loads(written(formats.write_json, columns, [])) == []


def test_a_table_aligns_wide_letters_and_shows_codes_as_text():
    rows = [["港", 5], ["[red]\x1b\n\u202e", 1200], [None, None]]
    assert written(formats.write_table, ["name", "n"], rows).splitlines() == [
        "name                  n",
        "─────────────────  ────",
        "港                    5",
        r"[red]\x1b\n\u202e  1200",
        "",
    ]


def test_a_narrow_table_cuts_text_but_never_numbers():
    table = written(formats.write_table, ["text", "n"], [["x" * 100, 10**20]], width=40)
    assert table.splitlines()[2] == f"{'x' * 16}…  {10**20}"


def test_rows_after_the_sample_are_whole():
    table = written(formats.write_table, ["t"], [["a"]] * 1000 + [["longer than any before"]])
    assert table.endswith("longer than any before\n")


ROWS = Rows(
    ["id", "id", "price", "exact", "afloat", "built", "seen", "cells", "data"],
    ["bigint", "text", "numeric", "numeric", "boolean", "date", "timestamptz", "text[]", "jsonb"],
    [
        (
            *(2**62 + 1, "<b>007", Decimal("19.90"), Decimal("0.10000000000000000001"), True, date(1066, 10, 14)),
            *(datetime(2020, 1, 2, tzinfo=UTC), ["a"], {"k": 1}),
        ),
        (None,) * 9,
    ],
)


def test_pandas_gets_nullable_exact_columns():
    frame = ROWS.to_pandas()

    assert [str(kind) for kind in frame.dtypes[:7]] == [
        *("Int64", "str", "float64", "object", "boolean", "datetime64[ms]", "datetime64[us, UTC]")
    ]
    assert list(frame.iloc[0, :5]) == [2**62 + 1, "<b>007", 19.9, Decimal("0.10000000000000000001"), True]
    assert frame["built"][0].date() == date(1066, 10, 14)
    assert frame.iloc[1].isna().all()


def test_polars_gets_typed_columns_even_without_rows():
    frame = ROWS.to_polars()

    assert frame.dtypes[:5] == [polars.Int64, polars.String, polars.Float64, polars.Decimal(38, 20), polars.Boolean]
    assert frame.row(0) == (*ROWS[0][:2], 19.9, *ROWS[0][3:8], '{"k":1}')
    assert Rows(["d"], ["date"], []).to_polars().dtypes == [polars.Date]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(TabletrailError, match="pip install polars"):
        ROWS.to_polars()


def test_rows_by_column_and_as_dicts():
    assert ROWS.column("id_2") == ["<b>007", None]
    assert ROWS.to_dicts()[0]["id"] == 2**62 + 1
    with pytest.raises(KeyError, match="the columns are id, id_2"):
        ROWS.column("name")


def test_rows_show_their_first_few():
    many = Rows(["n"], ["bigint"], [(n,) for n in range(1500)])

    assert repr(many).splitlines()[-2:] == ["19", "(first 20 of 1,500 rows)"]
    assert "<td>&lt;b&gt;007</td>" in ROWS._repr_html_()
