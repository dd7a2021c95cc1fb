import socket
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from tabletrail import migrations
from tabletrail.errors import DatabaseError, UsageError
from tabletrail.store.server import catalogue
from tabletrail.store.server.connection import connect, describe, resolve
from tests.support.postgres import sql

CONNECT = """
import sys
from tabletrail.store.server.connection import connect
with connect(sys.argv[1]):
    print("alembic" in sys.modules)
"""


def imports_alembic(url):
    return subprocess.run(
        [sys.executable, "-c", CONNECT, url], capture_output=True, text=True, check=True
    ).stdout.strip()


def failure(url, kind):
    with pytest.raises(kind) as caught, connect(resolve(url)):
        pass
    return caught.value


def everything_said(error):
    return "".join(traceback.format_exception(error)) + repr(error.__context__)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_the_argument_comes_before_the_environment_and_that_before_the_cluster(cluster, monkeypatch):
    assert resolve(None) == cluster.url()
    monkeypatch.setenv("TABLETRAIL_DB", "postgresql:///from_environment\n")
    assert resolve(None) == "postgresql:///from_environment"
    assert resolve("postgresql+psycopg2:///given") == "postgresql:///given"
    assert resolve("dbname=given") == "dbname=given"


def test_processes_that_start_together_make_one_catalogue(new_db):
    url = new_db("TEMPLATE template0")

    with ThreadPoolExecutor() as pool:
        list(pool.map(imports_alembic, [url] * 3))

    assert sql(url, "SELECT version_num FROM _tabletrail.alembic_version") == [(migrations.revisions()[-1],)]
    assert sql(url, "SELECT count(*) FROM _tabletrail.site") == [(0,)]
    assert imports_alembic(url) == "False"


def test_an_older_catalogue_is_upgraded_with_its_data(new_db):
    url = new_db("TEMPLATE template0")
    sql(url, "CREATE SCHEMA _tabletrail; CREATE TABLE _tabletrail.alembic_version AS SELECT '0001' AS version_num")
    sql(url, (migrations.FOLDER / "sql/0001_sites.sql").read_text())
    sql(url, "INSERT INTO _tabletrail.site (name, settings) VALUES ('fleet', '{}')")

    with connect(url) as connection:
        found = connection.execute("SELECT version_num, name FROM _tabletrail.alembic_version, _tabletrail.site")
        assert found.fetchall() == [(migrations.revisions()[-1], "fleet")]


def test_each_sql_file_has_a_revision_of_its_own():
    numbers = sorted(path.name.partition("_")[0] for path in (migrations.FOLDER / "sql").iterdir())
    assert numbers == migrations.revisions() == sorted(set(numbers))


def test_a_newer_catalogue_is_refused_untouched(db):
    sql(db, "UPDATE _tabletrail.alembic_version SET version_num = '9000'")

    assert "newer tabletrail" in str(failure(db, DatabaseError))
    assert sql(db, "SELECT version_num FROM _tabletrail.alembic_version") == [("9000",)]


def test_a_migration_that_fails_leaves_nothing(new_db):
    url = new_db("TEMPLATE template0")
    sql(url, "CREATE SCHEMA _tabletrail; CREATE TABLE _tabletrail.run ()")

    assert "already exists" in str(failure(url, DatabaseError))
    assert sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = '_tabletrail'") == [("run",)]


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8(new_db, encoding):
    url = new_db(f"TEMPLATE template0 ENCODING '{encoding}' LOCALE 'C'")

    assert f"encoded in {encoding}" in str(failure(url, DatabaseError))
    assert sql(url, "SELECT count(*) FROM pg_namespace WHERE nspname = '_tabletrail'") == [(0,)]


def test_a_server_that_is_too_old(db, monkeypatch):
    monkeypatch.setattr(catalogue, "OLDEST_MAJOR", 99)
    assert "needs 99 or later" in str(failure(db, DatabaseError))


def test_a_role_needs_create_and_no_more(new_db):
    url = new_db("TEMPLATE template0")
    sql(url, "CREATE ROLE clerk LOGIN")
    as_clerk = url.replace("user=tabletrail", "user=clerk")

    message = str(failure(as_clerk, DatabaseError))

    sql(url, message[message.index("GRANT") : message.index(")")])
    with connect(as_clerk) as connection:
        assert connection.execute("SELECT count(*) FROM _tabletrail.site").fetchone() == (0,)


def test_driver_errors_are_wrapped(db):
    with pytest.raises(DatabaseError, match="division by zero"), connect(db) as connection:
        connection.execute("SELECT 1/0")


def test_the_servers_own_habits_do_not_change_values(db):
    with connect(db + "&options=-cDateStyle%3DGerman&client_encoding=LATIN1") as connection:
        moment, text = connection.execute("SELECT timestamptz '2020-01-02 00:00Z', '港'").fetchone()
    assert (moment.isoformat(), text) == ("2020-01-02T00:00:00+00:00", "港")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@[::1/db",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/db",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/db",
        "postgresql://me:x@hunter2/y@127.0.0.1:{port}/db",
        "postgresql://me:12/hunter2@127.0.0.1:{port}/db",
        "postgresql://me:hunter2",
        "postgresql://127.0.0.1?password=hunter2@127.0.0.1",
        "postgresql://me:hunter2%ff@127.0.0.1:{port}/db",
        "postgresql://me:hunter2@127.0.0.1:{port}/db?nonsense=1",
        "mysql://me:hunter2@127.0.0.1/db",
        "me:hunter2@127.0.0.1/db",
        "host=127.0.0.1 password=x hunter2",
        "",
    ],
)
def test_a_malformed_url_is_refused_without_its_password(url, closed_port):
    error = failure(url.format(port=closed_port), UsageError)
    assert "malformed" in str(error)
    assert "hunter2" not in everything_said(error)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgresql://me:hun?ter#2%40hunter2@127.0.0.1:{port}/db",
        "postgresql://127.0.0.1:{port}/db?user=me&password=hunter2@x",
        "host=127.0.0.1 port={port} user=me dbname=db password='hunter2 x'",
    ],
)
def test_an_unreachable_server_is_named_without_its_password(url, closed_port):
    url = url.format(port=closed_port)
    error = failure(url, DatabaseError)

    assert describe(url) == f"me@127.0.0.1:{closed_port}/db"
    assert str(error) == f"cannot connect to PostgreSQL at {describe(url)}: Connection refused"
    assert "hunter2" not in everything_said(error)


def test_a_database_that_does_not_exist(cluster):
    assert str(failure(cluster.url("absent"), DatabaseError)).endswith('database "absent" does not exist')
