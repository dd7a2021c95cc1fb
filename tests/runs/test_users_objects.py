"""A crawl gets on with whatever users have built in its schema, and with their queries."""

from datetime import UTC, datetime, timedelta

import psycopg
import pytest

import tabletrail
from tabletrail.errors import BusyError
from tabletrail.store.publish import waiting


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("CREATE INDEX heavy ON fleet.ships (ship) WHERE tonnage > 105", "index fleet.heavy"),
        ("CREATE INDEX doubled ON fleet.ships ((tonnage * 2))", "index fleet.doubled"),
        ("CREATE FUNCTION total() RETURNS numeric RETURN (SELECT sum(tonnage) FROM fleet.ships)", "function total()"),
        ("ALTER TABLE fleet.ships ADD CONSTRAINT afloat CHECK (tonnage > 0)", "constraint afloat on table fleet.ships"),
    ],
)
def test_a_column_that_the_user_has_built_on_keeps_its_type(fleet, statement, named):
    fleet.crawl()
    fleet.sql(statement)
    for ship in fleet.ships.values():
        ship["list"]["Tonnage"] = "Class A"
    notes = fleet.crawl().report.notes
    assert f"ships.tonnage stays bigint, not text, because your {named} depends on it." in notes
    assert fleet.sql("SELECT DISTINCT tonnage, tonnage_text FROM fleet.ships") == [(None, "Class A")]


def test_a_crawl_that_waits_says_so_and_lets_readers_pass(fleet, monkeypatch, caplog):
    monkeypatch.setattr(waiting, "LOCK_TIMEOUT", "20ms")
    site = fleet.crawl()
    for ship in fleet.ships.values():
        ship["list"]["Flag"] = "Malta"
    with psycopg.connect(fleet.db) as reader:
        reader.execute("SELECT FROM fleet.ships")
        with monkeypatch.context() as patch, pytest.raises(BusyError, match="tabletrail build --name fleet"):
            patch.setattr(waiting, "PATIENCE_SECONDS", 0)
            fleet.crawl()
        assert f"PostgreSQL process {reader.info.backend_pid}" in caplog.text

        def pause(seconds):
            assert fleet.sql("SET lock_timeout = '1s'; SELECT FROM fleet.ships") is None
            reader.commit()

        monkeypatch.setattr(waiting, "sleep", pause)
        assert "New column ships.flag." in site.build().report.notes


def test_moments_at_the_ends_of_the_calendar_can_be_read(fleet):
    fleet.crawl()
    [(last, first)] = tabletrail.query(
        "SELECT '9999-12-31T23:59:59-05:00'::timestamptz, '0001-01-01T00:00:00+01:00'::timestamptz", db=fleet.db
    )
    assert last - datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC) == timedelta(hours=5)
    assert datetime(1, 1, 1, tzinfo=UTC) - first == timedelta(hours=1)
