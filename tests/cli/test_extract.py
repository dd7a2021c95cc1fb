import csv
import json
from datetime import date
from decimal import Decimal

import pytest

from tabletrail.errors import PageError
from tabletrail.runs.extract import read_tables

PORTS = """<!doctype html><html lang="en"><meta charset="utf-8"><h1>Ports</h1>
<table><tr><td><a href="/">Home</a></table>
<table><tr><th>Port<th>Dues<th>Opened<th>Depth
<tr><td><a href="saltby">Saltby</a><td>$12,345,678,901,234,567.89<td>5 May 1904<td>12 m
<tr><td>=cmd()[bold]\x1b[2J<td>$0.10<td>1 June 1911<td>30 ft
<tr><td>Ostley<td>n/a<td>9 July 1890<td>7 m
<tr><td>Fenwick<td>$3.00<td>2 March 1921<td>9 m</table>"""
SHIPS = "<table><tr><th>Ship<th>Tonnes<tr><td>Petrel<td>1.200<tr><td>Fulmar<td>3.450<tr><td>Gannet<td>2.125</table>"


@pytest.fixture
def save(tmp_path):
    def save(html, name="page.html"):
        path = tmp_path / name
        path.write_bytes(html if isinstance(html, bytes) else html.encode())
        return str(path)

    return save


def pages(result):
    return [json.loads(line, parse_float=Decimal) for line in result.stdout.splitlines()]


def test_json(cli, save):
    result = cli("extract", path := save(PORTS), "--json")
    [page] = pages(result)
    [table] = page["tables"]
    assert (result.status, page["source"]) == (0, path)
    assert (table["index"], table["layout"], table["row_labels"]) == (1, "horizontal", "HDDDD")
    assert table["simple"] and table["linked"]
    assert [column["name"] for column in table["columns"]] == ["port", "dues", "opened", "depth", "depth_unit"]
    assert table["columns"][1] == {"name": "dues", "header": "Dues", "type": "numeric", "unit": "$"}
    assert table["records"][0] == ["Saltby", Decimal("12345678901234567.89"), "1904-05-05", 12, "m"]
    assert table["records"][2][1] is None


def test_the_preview_shows_text_as_text(cli, save):
    shown = cli("extract", save(PORTS)).stdout
    assert "1 data table, 1 rejected" in shown
    assert "12345678901234567.89" in shown
    assert "=cmd()[bold][2J" in shown
    assert "\x1b" not in shown


def test_explain(cli, save):
    shown = cli("extract", path := save(PORTS), "--explain").stdout
    assert all(text in shown for text in ("header", "[Dues]", "opened is date", "Rejected <table> 0"))
    [rejected] = pages(cli("extract", path, "--explain", "--json"))[0]["rejected"]
    assert rejected["index"] == 0 and rejected["reason"]


def test_csv_is_safe_in_a_spreadsheet(cli, save):
    rows = list(csv.reader(cli("extract", save(PORTS), "--csv").stdout.splitlines()))
    assert rows[0][:2] == ["port", "dues"]
    assert rows[2][:2] == ["'=cmd()[bold][2J", "0.10"]


def test_csv_of_several_tables(cli, save, tmp_path):
    path = save(PORTS + SHIPS)
    refused = cli("extract", path, "--csv")
    assert (refused.status, refused.stdout) == (1, "")
    assert "--table" in refused.stderr
    assert cli("extract", path, "--csv", "--table", "2").stdout.startswith("ship,tonnes\n")
    cli("extract", path, path, "--csv-dir", str(tmp_path / "out"))
    assert {file.stem for file in (tmp_path / "out").iterdir()} == {"page-1", "page-2", "page_2-1", "page_2-2"}


def test_a_table_in_a_side_bar_is_given_like_any_other(cli, save, tmp_path):
    path = save(f"{PORTS}<aside>{SHIPS}</aside>")
    assert [table.columns[0] for table in read_tables(path, lists=True)] == ["port", "ship"]
    cli("extract", path, "--csv-dir", str(tmp_path / "out"))
    assert len(list((tmp_path / "out").iterdir())) == 2
    assert "beside the main content" in cli("extract", path).stdout


def test_locale(cli, save):
    [page] = pages(cli("extract", path := save(SHIPS), "--json", "--locale", "de"))
    assert page["tables"][0]["records"][0] == ["Petrel", 1200]
    assert cli("extract", path, "--locale", "nonsense").status == 2


def test_the_reef_can_be_forced(cli, save):
    [page] = pages(cli("extract", save(PORTS), "--json", "--explain", "--reef"))
    assert page["tables"][0]["header_cells"][:2] == [[0, 0], [0, 1]]
    assert "reef" in " ".join(page["tables"][0]["reasons"])


def test_pages_that_fail(cli, save, tmp_path):
    bad = [str(tmp_path / "none.html"), str(tmp_path), save(b"%PDF-1.7", "a.pdf"), "www.site.test/ports"]
    some = cli("extract", *bad, save(PORTS), "--json")
    errors = [page.get("error", "") for page in pages(some)]
    assert some.status == 3
    assert all(cause in error for cause, error in zip(["no such", "directory", "PDF", "http", ""], errors, strict=True))
    assert cli("extract", *bad).status == 1


def test_many_pages_keep_their_order(cli, save):
    paths = [save(SHIPS.replace("Petrel", f"Ship {n}"), f"{n}.html") for n in range(100)]
    found = pages(cli("extract", *paths, "--json"))
    assert [page["tables"][0]["records"][0][0] for page in found] == [f"Ship {n}" for n in range(100)]


def test_one_bad_page_among_many_fails_alone(cli, save, tmp_path):
    paths = [save(SHIPS, f"{n}.html") for n in range(30)]
    paths[5], paths[7] = tmp_path / "gone.html", save("<p>No tables", "plain.html")
    found = pages(cli("extract", *paths, "--json", "--table", "1"))
    errors = {n: page["error"] for n, page in enumerate(found) if not page["tables"]}
    assert errors == {5: "no such file", 7: "there is no data table 1; the page has 0"}


def test_urls_and_standard_input(cli, serve):
    site = serve({"/ports": PORTS})
    result = cli("extract", site.url("/gone"), "-", site.url("/ports"), "--json", input=SHIPS)
    gone, piped, ports = pages(result)
    assert result.status == 3
    assert "404" in gone["error"]
    assert [page["tables"][0]["records"][0][0] for page in (piped, ports)] == ["Petrel", "Saltby"]


def test_read_tables(save, serve):
    [table] = read_tables(save(PORTS))
    assert (table.heading, table.headers[:2], table.units[1]) == ("Ports", ["Port", "Dues"], "$")
    assert table[0][2] == date(1904, 5, 5)
    assert table.to_pandas()["depth"].sum() == table.to_polars()["depth"].sum() == 58
    assert read_tables(serve({"/": PORTS}).url("/")) == [table]
    with pytest.raises(PageError, match=r"none\.html: no such file"):
        read_tables("none.html")


def test_a_page_that_needs_scripts_says_so(cli, tmp_path):
    (page := tmp_path / "app.html").write_text('<div id="root"></div><script src="/main.js"></script>')
    assert "Add --render" in cli("extract", page).stdout
