import itertools

import pytest

from tabletrail.store.server.connection import connect
from tests.support import command
from tests.support.postgres import sql, temporary_cluster
from tests.support.site import Site

_numbers = itertools.count(1)


@pytest.fixture(scope="session", autouse=True)
def _away_from_real_data():
    """A test that names no database gets a private cluster of the test run's, never the user's."""
    with temporary_cluster() as cluster, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TABLETRAIL_HOME", str(cluster.home))
        patch.delenv("TABLETRAIL_DB", raising=False)
        yield cluster


@pytest.fixture(scope="session")
def cluster(_away_from_real_data):
    """The test run's cluster, running."""
    url = _away_from_real_data.start()
    for setting in ("fsync", "full_page_writes"):
        sql(url, f"ALTER SYSTEM SET {setting} = off")
    sql(url, "SELECT pg_reload_conf()")
    sql(url, "CREATE DATABASE migrated")
    with connect(_away_from_real_data.url("migrated")):
        pass
    return _away_from_real_data


@pytest.fixture
def new_db(cluster):
    """Makes databases for one test: `new_db()` with an empty catalogue, `new_db("TEMPLATE template0")` with none."""
    names = []

    def make(options="TEMPLATE migrated"):
        names.append(f"test_{next(_numbers)}")
        sql(cluster.start(), f"CREATE DATABASE {names[-1]} {options}")
        return cluster.url(names[-1])

    yield make
    for name in names:
        sql(cluster.start(), f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def db(new_db):
    """The URL of a new database with no sites."""
    return new_db()


@pytest.fixture
def serve():
    """`serve(pages)` starts a `Site`. Another loopback address, such as 127.0.0.2, gives a second host."""
    sites = []

    def start(pages, host="127.0.0.1"):
        sites.append(Site(pages, host))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture(scope="session")
def cli():
    """`cli("query", "SELECT 1", "--db", db)` runs the real command, and fails the test on a traceback."""
    return command.run
