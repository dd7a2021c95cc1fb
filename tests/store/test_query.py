import os
import pty
import subprocess
from datetime import date
from decimal import Decimal

import pytest

from tabletrail.errors import DatabaseError, TabletrailError, UsageError
from tabletrail.store.query.execute import query, stream
from tests.support.command import COMMAND
from tests.support.postgres import register_site, sql


@pytest.fixture
def fleet(db):
    register_site(db, "fleet")
    sql(db, "CREATE SCHEMA fleet; CREATE TABLE fleet.ships (_id bigint, name text, price numeric, built date)")
    sql(db, r"INSERT INTO fleet.ships VALUES (1, 'Ærø', 19.90, '1999-12-31'), (2, E'=A1\x1b[2J', NULL, NULL)")
    return db


def streamed(url, statement):
    with stream(url, statement) as result:
        return result.columns, list(result.rows)


def test_rows_have_names_types_and_python_values(fleet):
    rows = query(fleet, "SELECT *, ARRAY[name] AS names FROM ships WHERE _id = %s", parameters=[1])

    assert rows.columns == ["_id", "name", "price", "built", "names"]
    assert rows.types == ["bigint", "text", "numeric", "date", "text[]"]
    assert list(rows) == [(1, "Ærø", Decimal("19.90"), date(1999, 12, 31), ["Ærø"])]


@pytest.mark.parametrize(
    ("statement", "columns", "rows"),
    [
        ("SELECT _id FROM ships WHERE name LIKE 'Æ%' ; -- one", ["_id"], [(1,)]),
        ("SELECT name FROM ships WHERE false", ["name"], []),
        ("SELECT 1 AS a; SELECT '{}' AS b", ["b"], [("{}",)]),
        ("WITH gone AS (DELETE FROM ships RETURNING _id) SELECT count(*) FROM gone", ["count"], [(2,)]),
        ("SHOW search_path", ["search_path"], [("fleet, public",)]),
        ("SELECT interval '1 month' AS i, 'Infinity'::float8 AS f", ["i", "f"], [("1 mon", Decimal("Infinity"))]),
        ("SELECT '[0.10000000000000000001]'::jsonb AS j", ["j"], [([Decimal("0.10000000000000000001")],)]),
        ("VACUUM ships", None, []),
    ],
)
def test_statements_of_every_kind_stream(fleet, statement, columns, rows):
    assert streamed(fleet, statement) == (columns, rows)


def test_a_change_is_made_once_and_kept(fleet):
    streamed(fleet, "INSERT INTO ships (_id) VALUES (3)")
    streamed(fleet, "SELECT * INTO copied FROM ships")
    assert sql(fleet, "SELECT count(*) FROM fleet.copied") == [(3,)]


def test_an_error_marks_its_place_and_says_what_exists(fleet):
    with pytest.raises(DatabaseError) as caught:
        streamed(fleet, "SELECT *\nFROM boats")
    assert str(caught.value).splitlines() == [
        'relation "boats" does not exist',
        "LINE 2: FROM boats",
        "             ^",
        "The site fleet has: ships.",
    ]


def test_page_text_in_an_error_stays_text(fleet):
    with pytest.raises(DatabaseError, match=r'"=A1\\x1b\[2J"'):
        query(fleet, "SELECT name::int FROM ships WHERE _id = 2")


def test_several_sites_need_a_name_or_a_schema(fleet):
    register_site(fleet, "ports")

    assert query(fleet, "SELECT count(*) FROM ships", "fleet")[0] == (2,)
    assert query(fleet, "SELECT count(*) FROM fleet.ships")[0] == (2,)
    with pytest.raises(DatabaseError, match="--name: fleet, ports"):
        query(fleet, "SELECT count(*) FROM ships")
    with pytest.raises(TabletrailError, match="Did you mean fleet"):
        query(fleet, "SELECT 1", "fleat")


@pytest.mark.parametrize("statement", [" ", "DELETE FROM ships\0 WHERE false", "SELECT '\udce9'"])
def test_sql_that_cannot_be_sent(fleet, statement):
    with pytest.raises(UsageError):
        query(fleet, statement)


def test_the_command_in_each_format(fleet, cli):
    def run(*arguments, **options):
        return cli("query", *arguments, "--db", fleet, env={"PYTHONIOENCODING": "ascii"}, **options)

    select = "-- all = both\nSELECT name, price FROM ships"
    table = "name        price\n──────────  ─────\nÆrø         19.90\n=A1\\x1b[2J\n"
    assert run(select) == (0, table, "(2 rows)\n")
    assert run(select, "--format", "csv").stdout == "name,price\nÆrø,19.90\n'=A1\x1b[2J,\n"
    assert run("-", "--format", "json", input=f"\ufeff{select}").json()[0] == {"name": "Ærø", "price": 19.9}
    assert run("CREATE VIEW cheap AS SELECT 1") == (0, "", "CREATE VIEW\n")
    assert run("SELECT 1/0", "--format", "csv") == (1, "", "tabletrail: division by zero\n")
    assert run("--typo").status == 2


def test_csv_on_a_terminal_sends_it_no_escape_code(fleet):
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "query", "TABLE ships", "--db", fleet, "--format", "csv"], stdout=terminal, check=True)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert b"'=A1\\x1b[2J" in shown.read(1000)


def test_an_endless_result_streams_and_a_closed_pipe_ends_it_quietly(db):
    command = [*COMMAND, "query", "SELECT generate_series(1, 1e15::bigint) AS n", "--db", db, "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert [process.stdout.readline() for _ in range(2)] == [b"n\n", b"1\n"]
        process.stdout.close()
        assert process.stderr.read() == b""
