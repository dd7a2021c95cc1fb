import io
import json
import re
import sqlite3
import zipfile
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from tests.service.support import SHIPS, fleet, profiles
from tests.support.postgres import sql

pytestmark = pytest.mark.usefixtures("crawled")
VOYAGES = "/api/sites/fleet/relations/voyages/rows"


def column(page, name):
    return [row[page["columns"].index(name)] for row in page["rows"]]


def test_the_document_is_valid_and_the_manual_lists_its_paths(service):
    document = service.get("/openapi.json").json()
    validate(document)
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    paths = manual.partition("| Paths |")[2].partition("##")[0].replace("…", "/api/sites/{name}")
    assert set(re.findall(r"`(/\S+)`", paths)) == set(document["paths"]) - {"/openapi.json"}


def test_a_site_with_its_schema_and_runs(service, crawled):
    site = service.get("/api/sites/fleet").json()
    assert site["start"] == [crawled.url("/")]
    assert {relation["name"]: relation["rows"] for relation in site["relations"]} == {"ships": 6, "voyages": 18}
    assert "FOREIGN KEY (ship_id)" in service.get("/api/sites/fleet/schema").json()["ddl"]
    [run] = service.get("/api/sites/fleet/runs").json()
    assert (run["status"], run["report"]["pages"]["fetched"]) == ("complete", 7)
    changes = service.get(f"/api/sites/fleet/runs/{run['id']}/changes", relation="ships", limit=1).json()
    assert (changes["changes"][0]["change"], changes["changes"][0]["new"], changes["more"]) == (
        "added",
        "Albatross",
        True,
    )


def test_rows_are_filtered_sorted_and_paged(service):
    page = service.get(VOYAGES, where=["cargo~ROP", "days>=40"], sort="-days", limit=3).json()
    assert (column(page, "days"), page["total"], page["more"]) == ([53, 52, 43], 4, True)
    assert [page["labels"]["ship_id"][str(key)] for key in column(page, "ship_id")] == ["Fulmar", "Fulmar", "Egret"]
    page = service.get(VOYAGES, where=["cargo~rop", "days>=40"], sort="-days", offset=3).json()
    assert (column(page, "days"), page["more"]) == ([42], False)
    assert column(service.get(VOYAGES, where="ship_id~curlew", sort="days").json(), "days") == [21, 22, 23]


@pytest.mark.parametrize("where", ["cargo=", "cargo=' OR true --", "cargo~%", "cargo~\\"])
def test_a_filter_is_only_text(service, where):
    assert service.get(VOYAGES, where=where).json()["rows"] == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "/api/nothing", None, 404, "Nothing matches"),
        ("PATCH", "/api/sites", None, 405, "method"),
        ("GET", "/api/sites/flet", None, 404, "no site named 'flet'"),
        ("GET", "/api/sites/a%00b", None, 400, "NUL"),
        ("GET", "/api/jobs/99999999999999999999", None, 404, "Nothing matches"),
        ("GET", "/api/sites/fleet/runs/999", None, 404, "no run 999"),
        ("GET", "/api/sites/fleet/relations/pg_roles/rows", None, 404, "no relation"),
        ("GET", f"{VOYAGES}?sort=dayz", None, 400, "no column 'dayz'"),
        ("GET", f"{VOYAGES}?where=days>many", None, 400, "does not fit"),
        ("GET", f"{VOYAGES}?where=days", None, 400, "not a filter"),
        ("GET", f"{VOYAGES}?limit=0", None, 400, "limit"),
        ("GET", f"{VOYAGES}?limt=5", None, 400, "limt"),
        ("GET", "/api/sites/fleet/export?format=xls", None, 400, "xls"),
        ("POST", "/api/sites", "{", 400, "not valid"),
        ("POST", "/api/sites", {}, 400, "Give the start URLs"),
        ("POST", "/api/sites", {"start": ["ships"]}, 400, "not a web address"),
        ("POST", "/api/sites", {"name": "a\0"}, 400, "NUL"),
        ("POST", "/api/sites", {"name": "flet"}, 422, "Did you mean fleet?"),
        ("POST", "/api/sites/fleet/runs", {"depth": -1}, 400, "depth"),
        ("POST", "/api/sites/fleet/runs", {"locale": "klingon"}, 400, "klingon"),
        ("PUT", "/api/sites/fleet/schedule", {"every": "often"}, 400, "not an interval"),
        pytest.param("POST", "/api/sites", " " * (2**20 + 1), 413, "size", id="large"),
    ],
)
def test_every_error_has_one_shape(service, method, path, body, status, words):
    assert words in service.send(method, path, body).error(status)


@pytest.mark.parametrize(
    ("corrections", "words"),
    [
        ({"request": {"headers": {"A": "${HOME}"}}}, "never stored"),
        ({"taggers": [{"column": "Ship", "model": "ship.model"}]}, "files elsewhere"),
        ({"start": ["https://example.org/"]}, "starts from other addresses"),
        ({"dept": 1}, "Did you mean depth?"),
    ],
)
def test_corrections_are_checked_before_a_job_is_made(service, corrections, words):
    assert words in service.post("/api/sites/fleet/trials", corrections=corrections).error(400)
    assert words in service.send("PUT", "/api/sites/fleet/corrections", corrections).error(400)


def test_exports(service, tmp_path):
    (tmp_path / "fleet.db").write_bytes(service.get("/api/sites/fleet/export", format="sqlite").body)
    assert sqlite3.connect(tmp_path / "fleet.db").execute("SELECT count(*) FROM voyages").fetchall() == [(18,)]
    folder = zipfile.ZipFile(io.BytesIO(service.get("/api/sites/fleet/export", format="csv").body))
    assert {"ships.csv", "voyages.csv"} <= set(folder.namelist())
    one = service.get("/api/sites/fleet/export", format="jsonl", relation="ships")
    assert [json.loads(line)["ship"] for line in one.text.splitlines()] == SHIPS
    assert one.headers["Content-Disposition"].endswith("ships.jsonl")


def test_the_inspector_reads_the_stored_page(service, crawled):
    asked = len(crawled.requests)
    [table] = service.get("/api/sites/fleet/inspect", url=crawled.url("/ship/1")).json()
    assert "".join(row["label"] for row in table["rows"]) == "HDDD"
    assert all(cell["is_header"] for cell in table["rows"][0]["cells"])
    assert [each["type"] for each in table["columns"]] == ["date", "text", "bigint"]
    [table] = service.get("/api/sites/fleet/inspect", url=crawled.url("/"), offset=4, limit=1).json()
    assert [(row["cells"][2]["text"], row["published"]) for row in table["rows"][1:]] == [("2,000", ["ships", 5])]
    assert "no stored copy" in service.get("/api/sites/fleet/inspect", url=crawled.url("/other")).error(404)
    assert len(crawled.requests) == asked


def test_archives_load_in_chunks_and_are_searched_and_filtered(service, archives):
    (archives / "saved").mkdir()
    for number, html in enumerate(fleet().values()):
        (archives / "saved" / f"{number}.html").write_text(html)
    reply = service.post("/api/archives", name="saved", paths=["saved"], chunks=2)
    loaded = service.result(reply)
    assert (loaded["read"], loaded["tables"], loaded["records"]) == (7, 7, 24)
    assert len(service.get(f"/api/jobs/{reply.json()['id']}/parts").json()) == 2
    [hit] = service.get("/api/sites/saved/tables", words="tonnes", within="headers").json()["hits"]
    made = service.post(f"/api/sites/saved/tables/{hit['id']}/promote", relation="ships").json()["relation"]
    assert column(service.get(f"/api/sites/saved/relations/{made}/rows").json(), "ship") == SHIPS
    assert service.sql("saved", "SELECT count(*) FROM tables, ships").json()["rows"] == [[42]]
    service.result(service.post("/api/sites/saved/datasets", name="small", filters={"max_rows": 3}))
    assert service.get("/api/sites/saved/stats", dataset="small").json()["tables"] == 6
    exported = service.get("/api/sites/saved/export-tables", format="csv", dataset="small").body
    assert sum(name.endswith(".csv") for name in zipfile.ZipFile(io.BytesIO(exported)).namelist()) == 6
    for path in ("stats", "stats?dataset=small", "tables", f"tables/{hit['id']}", "sql", "relations/ships/1"):
        assert service.send("GET", f"/sites/saved/{path}").status == 200
    assert "is a corpus" in service.post("/api/sites/saved/runs").error(400)
    assert service.send("DELETE", "/api/sites/saved").status == 204
    assert sql(service.db, "SELECT to_regnamespace('saved')") == [(None,)]


def test_a_tagger_is_learnt_and_applied(service, serve):
    site = serve(profiles(6))
    examples = {site.url(f"/keeper/{n}"): {"post": [f"Light {n}"]} for n in range(4)}
    learnt = service.result(service.post("/api/taggers", name="keepers", examples=examples))
    assert (learnt["fields"][0]["pages"], learnt["missing"]) == (4, [])
    [tagged] = service.result(service.post("/api/taggers/keepers/apply", urls=[site.url("/keeper/5")]))
    assert tagged["fields"] == {"post": ["Light 5"]}
    assert [each["name"] for each in service.get("/api/taggers").json()] == ["keepers"]
    assert service.send("DELETE", "/api/taggers/keepers").status == 204
    service.get("/api/taggers/keepers").error(404)
