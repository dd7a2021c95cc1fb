"""Search, statistics, datasets, relations and exports, on one small corpus."""

import csv
import json
from datetime import date
from decimal import Decimal
from xml.etree import ElementTree

import pyarrow.parquet
import pytest

from tabletrail import corpus
from tabletrail.corpus import Filters, Query
from tabletrail.errors import UsageError
from tests.corpus.support import load_pages, ships, table
from tests.support.postgres import sql

VOYAGES = table(
    ["Ship", "Sailed", "Dues", "Harbour", "Remark"],
    ['<a href="ada.html">Ada</a>', "3 March 2024", "$1,200.50", "Kiel (old)", ""],
    ['<a href="bea.html">Bea</a>', "14 April 2024", "$80.00", "Emden", ""],
    ['<a href="cox.html">Cox</a>', "15 May 2024", "$7.25", "=1+1 \\ 100%", ""],
    ['<a href="dot.html">Dot</a>', "", "", "", ""],
    ['<a href="eve.html">Eve</a>', "16 May 2024", "$9.00", "Ostley", "late"],
)
CITIES = table(["Город", "Код", "Жители"], ["Москва", "MOW", 130], ["Казань", "KZN", 13], ["Самара", "KUF", 11])
FACTS = "<table><tr><th>Owner<td>Harbour Trust<tr><th>Builder<td>Ostley Yard<tr><th>Crew<td>12</table>"
PAGES = {"Harbour guide": ships(12), "Voyages": VOYAGES + FACTS, "Города": CITIES, "Prose": "<p>No table.</p>"}


@pytest.fixture(scope="module")
def db(cluster, tmp_path_factory):
    sql(cluster.start(), "CREATE DATABASE corpus_using TEMPLATE migrated")
    url = cluster.url("corpus_using")
    load_pages(url, tmp_path_factory.mktemp("pages"), PAGES)
    load_pages(url, tmp_path_factory.mktemp("other"), {"Harbour": ships()}, name="other")
    yield url
    sql(cluster.start(), "DROP DATABASE corpus_using WITH (FORCE)")


def found(db, dataset="", **query):
    return corpus.search(Query(**query), "c", db, dataset=dataset).hits


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ({"words": "HARBOUR"}, [12, 5, 1]),
        ({"words": "harbour", "within": "title"}, [12]),
        ({"words": "harbour", "within": "headers"}, [5]),
        ({"words": "harbour", "within": "cells"}, [1]),
        ({"words": "voyages emden"}, [5]),
        ({"words": "emden saltby"}, []),
        ({"words": "москва"}, [3]),
        ({"words": "'; DROP TABLE x; -- {kiel}"}, []),
        ({}, [12, 5, 3, 1]),
        ({"min_rows": 3, "max_rows": 5, "max_columns": 3}, [3]),
        ({"words": "harbour", "min_columns": 4, "max_rows": 10**12}, [5]),
        ({"words": "harbour", "min_rows": 5, "max_rows": 12}, [12, 5]),
        ({"words": "harbour", "min_rows": 5, "max_rows": 2}, []),
        ({"layout": "vertical"}, [1]),
        ({"types": ["date", "numeric"]}, [5]),
    ],
)
def test_search(db, query, rows):
    assert [hit.rows for hit in found(db, **query)] == rows


def test_search_pages_and_counts(db, monkeypatch):
    page = corpus.search(Query(words="harbour"), "c", db, limit=1, offset=1)
    assert ([hit.rows for hit in page.hits], page.total, page.capped) == ([5], 3, False)
    monkeypatch.setattr("tabletrail.corpus.finding._COUNTED", 2)
    page = corpus.search(Query(words="harbour"), "c", db, limit=1)
    assert ([hit.rows for hit in page.hits], page.total, page.capped) == ([12], 2, True)
    with pytest.raises(UsageError, match="no letters or digits"):
        found(db, words="%")


def test_stats(db, cli, tmp_path):
    stats = cli("stats", "--name", "c", "--db", db, "--json", "--plot", tmp_path / "sizes.svg").json()
    counts = [stats[key] for key in ("pages", "pages_with_tables", "tables", "records", "columns", "cells")]
    assert counts == [4, 3, 4, 21, 14, 73]
    assert (stats["numeric_column_share"], stats["mostly_empty_column_share"]) == (round(4 / 14, 4), round(1 / 14, 4))
    assert (stats["records_per_table"], stats["characters"]["Cyrillic"]) == (5.25, 32)
    assert next(iter(stats["commonest_headers"].items())) == ("Ship", 2)
    assert [stats["largest_tables"][0]["title"], stats["richest_pages"][0]["title"]] == ["Harbour guide", "Voyages"]
    spread = stats["distribution"]
    assert spread["tables"][spread["rows"].index("10–19")][spread["columns"].index("3")] == 1
    assert ElementTree.parse(tmp_path / "sizes.svg").findtext("{*}title") == "4 tables by size"
    assert "Table-richest pages" in cli("stats", "--name", "c", "--db", db).stdout


@pytest.mark.parametrize(
    ("filters", "sizes"),
    [
        ({"min_rows": 3, "max_rows": 5}, [(5, 5), (3, 3)]),
        ({"min_script_share": {"cyrillic": 0.75}}, [(3, 3)]),
        ({"min_script_share": {"Cyrillic": 0.8}}, []),
        ({"allow_titles": ["voyage"], "allow_headers": ["sail*"]}, [(5, 5)]),
        ({"allow_titles": ['"guide harbour"']}, []),
        (
            {"min_script_share": {"Cyrillic": 1}, "drop_numeric_columns": True, "drop_script_columns": ["Latin"]},
            [(3, 1)],
        ),
        ({"allow_headers": ["dues"], "drop_link_columns": True}, [(5, 4)]),
        ({"allow_headers": ["dues"], "drop_empty_rows": True, "drop_empty_columns": True}, [(4, 4)]),
        ({"allow_headers": ["dues"], "drop_empty_rows": True, "min_rows": 5}, []),
        ({"allow_titles": ["voyages", "города"], "deny_headers": ["Crew"]}, [(5, 5), (3, 3)]),
        ({"deny_titles": ["guide harbour", "voyages guide"]}, [(5, 5), (3, 3), (1, 3)]),
    ],
)
def test_filters(db, filters, sizes):
    made = corpus.make_dataset("d", Filters(**filters), "c", db, overwrite=True)
    assert [(hit.rows, hit.columns) for hit in found(db, "d")] == sizes
    assert made.tables == corpus.stats("c", db, dataset="d").tables == len(sizes)


def test_cleaning_retypes_a_copy_and_leaves_the_corpus(db, cli):
    common = ["--name", "c", "--db", db]
    assert cli("dataset", "make", "clean", "--clean", r"\(.*?\)", "--clean", "MOW|KZN|KUF", *common).status == 0
    [hit] = found(db, "clean", words="kiel")
    assert corpus.read_table(hit.id, "c", db, dataset="clean").column("harbour")[0] == "Kiel"
    assert corpus.read_table(hit.id, "c", db).column("harbour")[0] == "Kiel (old)"
    assert found(db, "clean", words="mow") == []
    with pytest.raises(UsageError, match="already has a dataset clean"):
        corpus.make_dataset("clean", Filters(), "c", db)
    assert "clean" in [each["dataset"] for each in cli("dataset", "list", *common, "--format", "json").json()]
    corpus.drop_dataset("clean", "c", db)
    with pytest.raises(UsageError, match="has no dataset 'clean'"):
        found(db, "clean")


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"clean": ["("]}, "not a regular expression"),
        ({"drop_script_columns": ["Russian"]}, "no script named 'Russian'"),
        ({"min_script_share": {"Latin": 70}}, "from 0 to 1"),
        ({"min_rows": 5, "max_rows": 2}, "no table can be"),
        ({"clean": ["\udcff"]}, "not UTF-8"),
        ({"deny_titles": [" "]}, "no letters"),
    ],
)
def test_wrong_filters_are_refused(db, filters, message):
    with pytest.raises(UsageError, match=message):
        corpus.make_dataset("wrong", Filters(**filters), "c", db)


def test_a_found_table_becomes_a_typed_relation(db, cli):
    [hit] = cli("search", "emden", "--name", "c", "--db", db, "--format", "json").json()
    assert cli("promote", hit["id"], "--name", "c", "--db", db).stdout == "voyages\n"
    rows = sql(db, "SELECT _id, ship, sailed, dues, harbour FROM c.voyages ORDER BY _id")
    assert rows[2:4] == [(3, "Cox", date(2024, 5, 15), Decimal("7.25"), "=1+1 \\ 100%"), (4, "Dot", None, None, None)]
    assert corpus.promote(hit["id"], "c", db) == "voyages_2"
    with pytest.raises(UsageError, match="already has tables"):
        corpus.promote(hit["id"], "c", db, relation="tables")
    with pytest.raises(UsageError, match="has no table"):
        corpus.promote(hit["id"], "other", db)


def test_csv_has_a_file_and_metadata_for_each_table(db, tmp_path, cli):
    assert cli("export-tables", tmp_path, "--name", "c", "--db", db).status == 0
    [hit] = found(db, words="emden")
    path = tmp_path / hit.id[:2] / f"{hit.id}.csv"
    rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert rows[3] == ["Cox", "2024-05-15", "7.25", "'=1+1 \\ 100%", ""]
    assert json.loads(path.with_suffix(".json").read_text())["columns"][2]["unit"] == "$"
    assert len(list(tmp_path.rglob("*.*"))) == 8
    with pytest.raises(UsageError, match="--overwrite"):
        corpus.export_tables(tmp_path, "csv", "c", db)


def test_an_empty_dataset_exports_an_empty_folder(db, tmp_path):
    corpus.make_dataset("none", Filters(min_rows=999), "c", db)
    assert corpus.export_tables(tmp_path / "out", "csv", "c", db, dataset="none") == 0
    assert list((tmp_path / "out").iterdir()) == []


def test_json_lines_and_parquet_have_a_row_for_each_table(db, tmp_path):
    assert [corpus.export_tables(tmp_path, format, "c", db) for format in ("jsonl", "parquet")] == [4, 4]
    lines = [json.loads(line) for line in (tmp_path / "c.jsonl").read_text(encoding="utf-8").splitlines()]
    assert ["Ada", "2024-03-03", 1200.5, "Kiel (old)", None] in [line["records"][0] for line in lines]
    rows = pyarrow.parquet.read_table(tmp_path / "c.parquet").to_pylist()
    assert [row | {key: json.loads(row[key]) for key in ("columns", "totals", "records")} for row in rows] == lines
