"""Filters, value counts and downloads of what they pass."""

import io
from datetime import timedelta

import openpyxl
import pytest

from tests.support.html import listing, page


@pytest.mark.parametrize(
    ("where", "initials"),
    [
        ("kind<> Greenway", "BC"),
        ("kind != 'Greenway'", "BC"),
        ("kind== ok", "C"),
        ("kind= “Greenway”", "AE"),
        ("phone~7946\u00a0 0002", "B"),
        ("latitude>9.125", "AB"),
        ("area!= 0", "ABE"),
        ("area> 900,000", "A"),
        ("area=>14.5", "ABE"),
        ("area=15..900 000", "BE"),
        ("area!=1..", "C"),
        ("area=", "D"),
        ("opened=2020", "BCE"),
        ("opened!=2020", "AD"),
        ("opened>2020", "D"),
        ("opened<=2020-02", "ABE"),
        ("opened=2019..2020-01-01", "AB"),
        ("opened<=9999", "ABCDE"),
    ],
)
def test_a_filter_passes_the_rows_that_sql_would(service, parks, where, initials):
    found = service.get("/api/sites/parks/relations/parks/rows", where=where).json()
    assert ("".join(row[1][0] for row in found["rows"]), found["total"]) == (initials, len(initials))


@pytest.mark.parametrize(
    ("where", "hint"),
    [("area>1,5", "not a number"), ("area>900.000", "Write 900000"), ("opened=03/04/2020", "2020-03-31")],
)
def test_an_unclear_value_is_refused_with_an_example(service, parks, where, hint):
    assert hint in service.get("/api/sites/parks/relations/parks/rows", where=where).error(400)


def test_either_apostrophe_finds_both(service, serve):
    rows = [["Abbott’s Grill", 1], ["Berg's Bakery", 2], ["Costas", 3]]
    service.crawl("inns", serve({"/": page("Inns", listing(["Inn", "Stars"], rows, "Inns"))}).url("/"))
    for where in ("inn~'s ", "inn~’S"):
        assert service.get("/api/sites/inns/relations/inns/rows", where=where).json()["total"] == 2


def test_values_are_counted_among_the_rows_that_pass(service, parks):
    counts = service.get("/api/sites/parks/relations/parks/counts/kind", where="park!=Birch").json()
    assert counts == {"distinct": 3, "values": [["Greenway", 2], ["ok", 1], [None, 1]]}


def test_a_key_is_filtered_and_sorted_by_the_names_that_it_shows(service, crawled):
    query = {"where": ["ship_id.ship>=Egret", "cargo=Salt"], "sort": "-ship_id.ship"}
    found = service.get("/api/sites/fleet/relations/voyages/rows", **query).json()
    assert [found["labels"]["ship_id"][str(row[1])] for row in found["rows"]] == ["Fulmar", "Egret"]


def sheet(reply):
    assert reply.status == 200, reply.text
    return list(openpyxl.load_workbook(io.BytesIO(reply.body)).active.values)


def test_filtered_rows_views_and_queries_download_as_typed_workbooks(service, parks, crawled):
    rows = sheet(service.get("/api/sites/parks/export", format="xlsx", relation="parks", where="area>0", sort="area"))
    assert [(row[1], row[3], row[4].year) for row in rows[1:3]] == [("Elm", 15, 2020), ("Birch", 900000, 2020)]
    assert len(rows) == 4
    [view] = service.get("/api/sites/fleet/schema").json()["plan"]["views"]
    assert len(sheet(service.get("/api/sites/fleet/export", format="xlsx", relation=view["name"]))) == 19
    query = "SELECT 1 AS n, 0.5::float AS n, '+44 20', time '10:30', interval '26:00:05', interval '1 month'"
    typed = (1, 0.5, "+44 20", timedelta(hours=10.5), timedelta(hours=26, seconds=5), "1 mon")
    assert sheet(service.sql("parks", query, format="xlsx"))[1] == typed
    assert service.sql("parks", "SELECT 'é' AS e", format="csv").body == "e\né\n".encode("utf-8-sig")
