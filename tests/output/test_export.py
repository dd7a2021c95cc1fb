import csv
import json
import os
import sqlite3
import subprocess
import threading
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import psycopg
import pyarrow.parquet
import pytest

from tabletrail.errors import DatabaseError, TabletrailError, UsageError
from tabletrail.runs.export import FORMATS, export_site
from tabletrail.store.query.describe import snapshot
from tabletrail.store.server import binaries
from tests.support.postgres import register_site, sql

AWKWARD = "=1+1\ttab\n\\.\n\\! echo hi\r'q' \"d\" \\N :name Ærø 港"
HUGE = Decimal("12345678901234567890123456789012345678901.5")
RELATIONS = ["ports", "ships", "sqlite_notes", "_other_rows"]
SCHEMA = """
CREATE SCHEMA fleet; SET search_path = fleet;
CREATE TABLE ports (_id bigint PRIMARY KEY, name text UNIQUE, flagship_id bigint, dues numeric);
CREATE TABLE ships (
    _id bigint PRIMARY KEY, port_id bigint NOT NULL REFERENCES ports, sister_id bigint REFERENCES ships, name text,
    price numeric, hull numeric, huge numeric, afloat boolean, built date, left_at timestamp, seen timestamptz,
    _cells text[]);
ALTER TABLE ports ADD FOREIGN KEY (flagship_id) REFERENCES ships;
CREATE TABLE sqlite_notes (_id bigint PRIMARY KEY, ship_id bigint REFERENCES ships);
CREATE TABLE _other_rows (_id bigint PRIMARY KEY, cells jsonb);
CREATE TABLE _history (_id bigint);
CREATE VIEW ships_joined AS SELECT s.name, p.name AS port FROM ships s JOIN ports p ON p._id = s.port_id;
CREATE VIEW past AS SELECT * FROM _history;
COMMENT ON TABLE ships IS 'The fleet''s ships';
COMMENT ON COLUMN ships.price IS E'Price\\n\\\\! (€) */ '');';
INSERT INTO ports VALUES (1, 'Saltby', NULL, 12), (2, '007', NULL, NULL);
INSERT INTO _other_rows VALUES (1, '{"a": 0.1234567890123456789012, "b": "\\"\\\\"}');
"""


@pytest.fixture
def fleet(db):
    register_site(db, "fleet")
    sql(db, SCHEMA)
    sql(
        db,
        """INSERT INTO fleet.ships VALUES
        (2, 2, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (1, 1, 2, %s, 19.90, 0.12345678901234567, %s, true, '1999-12-31', '2020-01-02 03:04:05.5',
         '2020-01-02 03:04:05+02', %s)""",
        [AWKWARD, HUGE, [AWKWARD, None, "NULL", "{}"]],
    )
    sql(db, "UPDATE fleet.ports SET flagship_id = 1 WHERE _id = 1")
    return db


def test_sqlite_keeps_values_and_keys(fleet, tmp_path):
    report = export_site(fleet, None, tmp_path / "fleet.db")

    assert report.rows == {"ports": 2, "ships": 2, "sqlite_notes": 0, "_other_rows": 1}
    with closing(sqlite3.connect(tmp_path / "fleet.db")) as database:
        first, second = database.execute("SELECT * FROM ships")
        assert first[:7] == (1, 1, 2, AWKWARD, 19.9, 0.12345678901234567, "0.12345678901234567")
        assert first[7:10] == (float(HUGE), str(HUGE), 1)
        assert first[10:13] == ("1999-12-31", "2020-01-02 03:04:05.500000", "2020-01-02 01:04:05+00:00")
        assert json.loads(first[13]) == [AWKWARD, None, "NULL", "{}"]
        assert second == (2, 2, None, "", *[None] * 10)
        assert database.execute("SELECT name, dues FROM ports").fetchall() == [("Saltby", 12), ("007", None)]
        links = database.execute("""SELECT "from", "table" FROM pragma_foreign_key_list('ships')""")
        assert set(links) == {("port_id", "ports"), ("sister_id", "ships")}
        assert database.execute("SELECT count(*) FROM pragma_index_list('ships')").fetchone() == (2,)
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        for duplicate in ("(1, 'Ostley', NULL, NULL)", "(3, 'Saltby', NULL, NULL)"):
            with pytest.raises(sqlite3.IntegrityError):
                database.execute(f"INSERT INTO ports VALUES {duplicate}")
    assert [note.split()[0] for note in report.notes] == ["ships.hull", "ships.huge", "sqlite_notes"]


def load(cluster, url, dump):
    programs = next(folder for _, folder in binaries.installed(cluster.home))
    return subprocess.run([programs / "psql", "-Xq", url, "-f", dump], capture_output=True, text=True)


def test_psql_loads_the_dump_into_the_same_site(fleet, new_db, cluster, tmp_path):
    export_site(fleet, None, tmp_path / "fleet.sql")
    copy = new_db("TEMPLATE template0")

    loaded = load(cluster, copy, tmp_path / "fleet.sql")

    assert (loaded.returncode, loaded.stdout, loaded.stderr) == (0, "", "")
    checks = [f"SELECT t::text FROM fleet.{name} t ORDER BY 1" for name in (*RELATIONS, "ships_joined")] + [
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'fleet'::regnamespace ORDER BY 1",
        "SELECT description FROM pg_description WHERE objoid = 'fleet.ships'::regclass ORDER BY objsubid",
    ]
    for check in checks:
        assert sql(copy, check) == sql(fleet, check)


def test_a_dump_loaded_over_its_site_stops_before_the_rows(fleet, cluster, tmp_path):
    export_site(fleet, None, tmp_path / "fleet.sql")

    loaded = load(cluster, fleet, tmp_path / "fleet.sql")

    assert loaded.returncode != 0
    assert loaded.stderr.count("ERROR") == 1
    assert sql(fleet, "SELECT count(*) FROM fleet.ships") == [(2,)]


def test_parquet_is_typed_and_exact(fleet, tmp_path):
    report = export_site(fleet, None, tmp_path / "out", "parquet")

    ships = pyarrow.parquet.read_table(tmp_path / "out/ships.parquet")
    assert list(ships.to_pylist()[0].values()) == [
        *(1, 1, 2, AWKWARD, Decimal("19.90"), Decimal("0.12345678901234567"), str(HUGE), True, date(1999, 12, 31)),
        *(datetime(2020, 1, 2, 3, 4, 5, 500000), datetime(2020, 1, 2, 1, 4, 5, tzinfo=UTC)),
        [AWKWARD, None, "NULL", "{}"],
    ]
    assert ships.schema.metadata[b"comment"] == b"The fleet's ships"
    assert pyarrow.parquet.read_table(tmp_path / "out/sqlite_notes.parquet").column_names == ["_id", "ship_id"]
    assert [note.split()[0] for note in report.notes] == ["ships.huge"]


def test_csv_and_json_lines_share_a_folder_with_their_manifests(fleet, tmp_path):
    export_site(fleet, None, tmp_path, "csv")
    export_site(fleet, None, tmp_path, "jsonl")

    assert (tmp_path / "ports.csv").read_bytes() == b'\xef\xbb\xbf_id,name,flagship_id,dues\n1,Saltby,1,12\n2,"007",,\n'
    with (tmp_path / "ships.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["name"] == f"'{AWKWARD}"
    first = json.loads((tmp_path / "ships.jsonl").read_bytes().split(b"\n")[0], parse_float=Decimal)
    assert (first["name"], first["huge"], first["built"]) == (AWKWARD, HUGE, "1999-12-31")
    assert "0.1234567890123456789012" in (tmp_path / "_other_rows.jsonl").read_text()
    ports = json.loads((tmp_path / "tabletrail-csv.json").read_bytes())["relations"][0]
    assert ports["foreign_keys"] == [{"columns": ["flagship_id"], "target": "ships", "target_columns": ["_id"]}]
    assert ports["unique"] == [["name"]]


@pytest.mark.parametrize("format", FORMATS)
def test_more_rows_than_a_batch_and_a_users_own_column_types(fleet, tmp_path, format):
    sql(fleet, """CREATE TABLE fleet."a/b %s" AS SELECT n, interval '1 month' AS "x""y", 'NaN'::numeric AS z
                  FROM generate_series(1, 4500) n""")  # fmt: skip

    report = export_site(fleet, None, tmp_path / "out", format, relations=["a/b %s"])

    assert report.rows == {"a/b %s": 4500}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_snapshot_does_not_see_later_changes(fleet):
    with snapshot(fleet, None) as site:
        sql(fleet, "INSERT INTO fleet.ports VALUES (3, 'Ostley')")
        assert [row[1] for row in site.datasets[0].rows()] == ["Saltby", "007"]


def test_a_snapshot_waits_for_a_table_that_is_being_rewritten(fleet):
    with psycopg.connect(fleet) as publisher:
        publisher.execute("ALTER TABLE fleet.ports ALTER dues TYPE text")
        threading.Timer(0.2, publisher.commit).start()
        with snapshot(fleet, None) as site:
            assert [row[3] for row in site.datasets[0].rows()] == ["12", None]


@pytest.mark.parametrize(("target", "file", "format"), [("a.db", "a.db", None), (".", "ships.csv", "csv")])
def test_nothing_is_replaced_unasked(fleet, tmp_path, target, file, format):
    (tmp_path / file).write_text("mine")
    (tmp_path / file).chmod(0o600)

    with pytest.raises(UsageError, match="--overwrite"):
        export_site(fleet, None, tmp_path / target, format)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {file: "mine"}

    export_site(fleet, None, tmp_path / target, format, overwrite=True)
    assert b"Saltby" in (tmp_path / file.replace("ships", "ports")).read_bytes()
    assert (tmp_path / file).stat().st_mode & 0o777 == 0o600


def test_files_of_an_earlier_export_are_pointed_out(fleet, tmp_path):
    export_site(fleet, None, tmp_path, "csv", relations=["ports"])
    report = export_site(fleet, None, tmp_path, "csv", relations=["ships"], overwrite=True)
    assert report.notes == ["ports.csv is from an earlier export, and was left as it is."]


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_half_way_leaves_nothing(fleet, tmp_path, format):
    sql(fleet, "UPDATE fleet.ships SET built = 'infinity'")

    with pytest.raises(DatabaseError, match="infinity"):
        export_site(fleet, None, tmp_path / "out", format)
    assert list(tmp_path.iterdir()) == []


def test_only_ordinary_closed_files_are_replaced(fleet, tmp_path):
    os.mkfifo(tmp_path / "pipe.sql")
    (tmp_path / "open.db").touch()
    (tmp_path / "open.db-wal").touch()

    with pytest.raises(UsageError, match="not an ordinary file"):
        export_site(fleet, None, tmp_path / "pipe.sql", overwrite=True)
    with pytest.raises(UsageError, match="open in another program"):
        export_site(fleet, None, tmp_path / "open.db", overwrite=True)
    with pytest.raises(TabletrailError, match="cannot write"):
        export_site(fleet, None, tmp_path / "open.db/below.db")


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("out", {}, "does not tell the format"),
        ("out.csv", {"format": "sql"}, "says csv"),
        ("out", {"format": "docx"}, "no format"),
        ("out.csv", {}, "holds one relation"),
        ("out.csv", {"relations": ["boats"]}, "It has: ports, ships"),
    ],
)
def test_wrong_requests(fleet, tmp_path, path, options, message):
    with pytest.raises(UsageError, match=message):
        export_site(fleet, None, tmp_path / path, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_site_that_was_never_built(db, tmp_path):
    register_site(db, "fleet")
    with pytest.raises(TabletrailError, match="no relations yet"):
        export_site(db, None, tmp_path / "out.db")


def test_the_command(fleet, cli, tmp_path):
    result = cli("export", "ports.csv", "--relation", "ports", "--db", fleet, cwd=tmp_path)

    assert result == (0, "", "Wrote ports.csv with the rows of ports (2).\n")
    assert "Saltby" in (tmp_path / "ports.csv").read_text(encoding="utf-8")


def test_a_crawled_site_keeps_its_joins_and_views(cli, db, new_db, cluster, tmp_path):
    assert cli("demo", "--db", db).status == 0
    copy = new_db("TEMPLATE template0")
    export_site(db, None, tmp_path / "demo.sqlite")
    export_site(db, None, tmp_path / "demo.sql")

    assert load(cluster, copy, tmp_path / "demo.sql").returncode == 0
    views = "SELECT viewname, definition FROM pg_views WHERE schemaname = 'demo' AND viewname !~ '^_' ORDER BY 1"
    assert sql(copy, views) == sql(db, views) != []
    with closing(sqlite3.connect(tmp_path / "demo.sqlite")) as database:
        dearest = "SELECT title, max(cost) FROM repairs JOIN lighthouses l ON l._id = lighthouse_id"
        assert database.execute(dearest).fetchall() == [("Old Grumble", 41900.0)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_view_and_a_query_are_exported_like_relations(cli, db, tmp_path):
    assert cli("demo", "--db", db).status == 0
    [(view,), *_] = sql(db, "SELECT viewname FROM pg_views WHERE schemaname = 'demo' AND viewname !~ '^_'")
    assert [(export_site(db, None, tmp_path / "view.sql", relations=[view]).rows[view],)] == sql(
        db, f"SELECT count(*) FROM demo.{view}"
    )
    query = "SELECT cost, cost / 8.0::float AS cost, '5%' AS share FROM repairs ORDER BY 1 DESC NULLS LAST LIMIT 1; "
    assert cli("export", tmp_path / "dearest.parquet", "--query", query, "--db", db).status == 0
    [row] = pyarrow.parquet.read_table(tmp_path / "dearest.parquet").to_pylist()
    assert list(row.values()) == [41900, Decimal("5237.5"), "5%"]
    refused = cli("export", tmp_path / "none.csv", "--query", "DELETE FROM repairs RETURNING *", "--db", db)
    assert (refused.status, sql(db, "SELECT count(*) > 0 FROM demo.repairs")) == (2, [(True,)])
