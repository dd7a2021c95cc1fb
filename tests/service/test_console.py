import pytest

from tabletrail.errors import DatabaseError
from tabletrail.store.query import console
from tabletrail.store.server.connection import connect
from tests.support.postgres import sql

pytestmark = pytest.mark.usefixtures("crawled")


def rows(service, statement, **options):
    return service.sql("fleet", statement, **options).json()["rows"]


def test_relations_views_cells_and_history_are_in_reach(service):
    join = "SELECT ship, sum(days) FROM ships s JOIN voyages ON ship_id = s._id GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    assert rows(service, join) == [["Fulmar", 156]]
    assert rows(service, "SELECT count(*) FROM voyages_with_ship") == [[18]]
    assert rows(service, "SELECT cells ->> 2 FROM _cells WHERE relation = 'ships' ORDER BY 1 LIMIT 1") == [["1,000"]]
    as_of = "SELECT (SELECT count(*) FROM ships_as_of(now())), (SELECT count(*) FROM ships_as_of('2000-01-01'))"
    assert rows(service, as_of) == [[6, 0]]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SELECT 'é;' LIKE '%;';", [[True]]),
        ("-- Why not?\r\nSELECT 'é; --'; -- the end\n", [["é; --"]]),
        ("SELECT 1 AS a, 2 AS a -- twice", [[1, 2]]),
        ("VALUES (NULL), ('x') ORDER BY 1 DESC", [[None], ["x"]]),
        ("SELECT interval '1 month', ARRAY[1, 2], date '2024-02-29'", [["1 mon", [1, 2], "2024-02-29"]]),
    ],
)
def test_sql_as_people_type_it(service, statement, expected):
    assert rows(service, statement) == expected


def test_numbers_keep_every_digit(service):
    assert "[[12345678901234567890.10]]" in service.sql("fleet", "SELECT 12345678901234567890.10").text


def test_a_mistake_is_pointed_at(service):
    lines = service.sql("fleet", "SELECT ship,\n  tonnez FROM ships").error(400).splitlines()
    assert lines[:3] == ['column "tonnez" does not exist', "  tonnez FROM ships", "  ^"]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM voyages",
        "COMMIT; DELETE FROM voyages",
        "SELECT 1; COMMIT; RESET ROLE; DELETE FROM voyages",
        "WITH gone AS (DELETE FROM voyages RETURNING 1) SELECT * FROM gone",
        "SELECT * FROM voyages FOR UPDATE",
        "CREATE TEMP TABLE mine (a int)",
        "SELECT 1 INTO TEMP mine",
        "SELECT 1) AS given) AS q (c0)) AS measured --",
        "SELECT set_config('role', 'tabletrail', false)",
        "SELECT * FROM _tabletrail.console",
        "SELECT * FROM _tabletrail.schedule",
    ],
)
def test_nothing_is_changed_and_the_catalogue_is_closed(service, statement):
    service.sql("fleet", statement).error(400)
    assert sql(service.db, "SELECT count(*) FROM fleet.voyages") == [(18,)]


def test_users_own_tables_and_files_are_closed(service, tmp_path):
    sql(service.db, "CREATE TABLE fleet.wages AS SELECT 1; CREATE TABLE public.diary AS SELECT 1")
    (tmp_path / "note").write_text("private")
    for source in ("wages", "public.diary", f"pg_read_file('{tmp_path}/note')"):
        assert "permission denied" in service.sql("fleet", f"SELECT * FROM {source}").error(400)
    sql(service.db, "DROP TABLE fleet.wages, public.diary")


def test_the_time_limit_cannot_be_lifted(service):
    endless = "SELECT set_config('statement_timeout', '0', false), pg_sleep(1000)"
    assert "stopped after 0.3 seconds" in service.sql("fleet", endless, seconds=0.3).error(400)
    assert sql(service.db, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == []


def test_rows_and_size_are_limited(service):
    many = service.sql("fleet", "SELECT generate_series(1, 1000000000)", limit=3).json()
    assert (many["rows"], many["truncated"]) == ([[1], [2], [3]], True)
    large = service.sql("fleet", "SELECT repeat('x', n) FROM (VALUES (1), (40000000)) AS sizes (n)").json()
    assert (large["rows"], large["truncated"]) == ([["x"]], True)


def test_a_download_is_whole_and_holds_no_formula(service):
    assert service.sql("fleet", "SELECT '=1+1' AS a", format="csv").text == "\ufeffa\n'=1+1\n"
    assert "incomplete" in service.sql("fleet", "SELECT * FROM ships", format="csv", limit=5).error(400)


def test_an_owner_that_is_no_superuser_needs_createrole(new_db, cluster):
    sql(cluster.url(), "CREATE ROLE console_owner LOGIN")
    url = new_db("TEMPLATE template0 OWNER console_owner").replace("user=tabletrail", "user=console_owner")
    with connect(url) as connection:
        with pytest.raises(DatabaseError, match="CREATEROLE"):
            console.reader_url(connection, url, [])
        sql(cluster.url(), "ALTER ROLE console_owner CREATEROLE")
        reader = console.reader_url(connection, url, [])
    [(role,)] = console.select(reader, "public", "SELECT current_user", console.Limits(10, 1, 1000)).rows
    assert role.startswith("tabletrail_console_")
