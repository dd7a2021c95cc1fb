import asyncio
import json
import re
import socket

import pytest

import tabletrail
from tabletrail.errors import UsageError
from tests.support.html import page
from tests.support.postgres import sql


def test_crawl_reports_and_its_query_runs(fleet, cli):
    environment = {"TABLETRAIL_DB": fleet.db}
    done = cli("crawl", fleet.url, "--delay", 0, env=environment)
    assert done.status == 0
    assert "ships: 3 relations, 48 rows, from 15 pages" in done.stdout and "ship_id → ships" in done.stdout
    pasted = done.stdout.partition("--name ships ")[2].strip().strip("'")
    assert len(cli("query", pasted, "--format", "json", env=environment).json()) == 10
    again = json.loads(cli("crawl", "--name", "ships", "--json", env=environment).stdout)
    assert again["pages"]["unchanged"] == 15
    assert [site["rows"] for site in cli("sites", "--format", "json", env=environment).json()] == [48]
    assert [run["added"] for run in cli("runs", "--format", "json", env=environment).json()] == [0, 48]
    assert cli("changes", "--format", "json", env=environment).json() == []
    unchanged = cli("changes", env=environment)
    assert (unchanged.stdout, unchanged.stderr.splitlines()[-1]) == ("", "No value changed.")
    published = re.findall(r"[\d-]+ [\d:]{8}\+[\d:]+", cli("runs", env=environment).stdout)[-1]
    assert fleet.sql(f"SELECT count(*) FROM ships.ships_as_of('{published}')") == [(12,)]
    assert cli("drop", "--name", "ships", env=environment, input="n\n").status == 1
    assert cli("drop", "--name", "ships", "--yes", env=environment).status == 0
    assert fleet.sql("SELECT to_regnamespace('ships'), (SELECT count(*) FROM _tabletrail.snapshot)") == [(None, 0)]


def test_the_printed_schema_runs_and_its_keys_are_indexed(fleet, cli, new_db):
    fleet.crawl()
    other = new_db()
    sql(other, cli("schema", "--db", fleet.db).stdout)
    indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'fleet' AND tablename !~ '^_' ORDER BY 1"
    assert sql(other, indexes) == fleet.sql(indexes)
    assert sum("(ship_id)" in index for (index,) in fleet.sql(indexes)) == 2
    assert '"ships" |o--o{ "voyages"' in cli("schema", "--mermaid", "--db", fleet.db).stdout


def test_plan_stores_nothing_and_writes_a_site_file_that_works(fleet, cli, tmp_path):
    file = tmp_path / "fleet.toml"
    done = cli("plan", fleet.url, "--name", "fleet", "--delay", 0, "--write", file, env={"TABLETRAIL_DB": fleet.db})
    assert done.status == 0 and "→ ships" in done.stdout and "bigint" in done.stdout
    assert len(fleet.server.paths) <= 7
    assert [request.path for request in fleet.server.requests].count("/robots.txt") == 1
    assert fleet.sql("SELECT count(*) FROM _tabletrail.site") == [(0,)]
    head, _, rest = file.read_text().partition("# [relations")
    file.write_text(head + "[relations" + rest.replace("\n# ", "\n").replace('name = "cargo"', 'name = "tonnes"'))
    assert cli("crawl", "--site", file, "--db", fleet.db).status == 0
    assert fleet.sql("SELECT count(tonnes) FROM fleet.voyages") == [(24,)]


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["htp:/nonsense"], 2, "htp:/nonsense"),
        (["http://127.0.0.1:{closed}/"], 1, "Could not read"),
        (["{site}/missing"], 1, "404"),
        (["{site}/prose"], 1, "no data table"),
        (["{site}/prose", "--name", "public"], 1, "tabletrail did not make it"),
        (["{site}/prose", "--name", "a b"], 2, "cannot name a site"),
        (["{site}/prose", "--delay", "nan"], 2, "delay"),
        (["{site}/prose", "--db", "postgresql://me:secret@127.0.0.1:{closed}/x"], 1, "cannot connect"),
        ([], 2, "Give a URL"),
        (["urls.txt"], 2, "not a web address or a file"),
        (["site.toml"], 2, "--site"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(fleet, cli, arguments, status, says):
    fleet.overrides["/prose"] = page("Prose", "<p>No table here.</p>")
    filled = [argument.format(site=fleet.server.origin, closed=closed_port()) for argument in arguments]
    done = cli("crawl", "--db", fleet.db, "--delay", 0, *filled)
    assert (done.status, done.stdout) == (status, "")
    assert says in done.stderr and "secret" not in done.stderr
    assert fleet.sql("SELECT count(*) FROM _tabletrail.site") == [(0,)]


def test_credentials_in_a_url_are_never_stored_or_shown(fleet, cli):
    done = cli("crawl", fleet.url.replace("//", "//ann:secret@"), "--db", fleet.db, "--delay", 0)
    assert done.status == 0 and "secret" not in done.stdout + done.stderr
    for table in ("site", "run", "page"):
        assert fleet.sql(f"SELECT count(*) FROM _tabletrail.{table} t WHERE t::text LIKE '%secret%'") == [(0,)]


@pytest.mark.parametrize(
    "given",
    [
        {"depth": "2"},
        {"max_pages": 1.5},
        {"delay": "0"},
        {"name": 7},
        {"render": "no"},
        {"site_file": 3},
        {"start": [1]},
    ],
)
def test_python_names_an_argument_of_the_wrong_type(fleet, given):
    with pytest.raises(UsageError, match=f"{next(iter(given))} must be"):
        tabletrail.crawl(**{"start": fleet.url, "db": fleet.db, **given})
    assert not fleet.server.requests


def test_python_from_async_code_and_twice_in_a_process(fleet):
    async def main():
        blocking = tabletrail.crawl(fleet.url, name="one", db=fleet.db, delay=0)  # As in a notebook.
        return blocking, await tabletrail.crawl_async(fleet.url, name="two", db=fleet.db, delay=0)

    one, two = asyncio.run(main())
    assert one.table("voyages").rows == two.table("voyages").rows
    frame = two.query("SELECT ship, cargo FROM voyages_with_ship WHERE port = %s", ["Alby"]).to_pandas()
    assert frame["cargo"].sum() == sum(range(10, 22))
    assert [site.name for site in tabletrail.sites(db=fleet.db)] == ["one", "two"]
