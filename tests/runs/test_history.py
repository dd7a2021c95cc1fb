from datetime import UTC, datetime

import pytest

import tabletrail


def now(fleet):
    return fleet.sql("SELECT clock_timestamp()")[0][0]


def test_a_second_run_rewrites_no_row(fleet):
    fleet.crawl()
    versions = "SELECT xmin::text FROM fleet.ships UNION ALL SELECT xmin::text FROM fleet.voyages"
    before = fleet.dump(), fleet.sql(versions)
    site = fleet.crawl()
    assert site.report.complete and not site.report.changed
    assert not site.build().report.changed
    assert (fleet.dump(), fleet.sql(versions)) == before


def test_added_changed_removed_and_returned_rows(fleet):
    start = now(fleet)
    fleet.crawl()
    first, original = now(fleet), fleet.dump()
    gone = fleet.ships.pop(3)
    fleet.ships[0]["list"]["Tonnage"] = 999
    fleet.ships[1]["voyages"].append(["Cove", 7])
    site = fleet.crawl()
    second = now(fleet)
    changes = {row[:1] + row[2:] for row in site.changes()}
    assert {change for change in changes if change[2] == "changed"} == {
        ("ships", "Petrel", "changed", "tonnage", "100", "999")
    }
    assert ("ships", "Skua", "removed", "tonnage", "103", None) in changes
    assert ("voyages", "Cove", "added", "cargo", None, "7") in changes

    fleet.ships[3] = gone
    site = fleet.crawl()
    assert {row[3] for row in site.changes()} == {"returned"}
    assert fleet.sql("SELECT _id FROM fleet.ships WHERE ship = 'Skua'") == [(4,)]
    assert fleet.sql("SELECT _id FROM fleet.voyages WHERE ship_id = 4 ORDER BY 1") == [(7,), (8,)]

    def as_of(relation, moment):
        return fleet.sql(f"SELECT * FROM fleet.{relation}_as_of(%s) ORDER BY _id", [moment])

    assert as_of("ships", start) == []
    assert [row[:-1] for row in as_of("ships", first)] == [row[:-1] for row in original["ships"]]
    assert as_of("voyages", first) == original["voyages"]
    assert len(as_of("ships", second)) == 11
    assert as_of("voyages", now(fleet)) == fleet.dump()["voyages"]


def test_sorting_and_moving_between_pages_is_no_change(fleet):
    fleet.crawl()
    before = fleet.sql("SELECT _id, ship FROM fleet.ships ORDER BY 1"), fleet.dump()["voyages"]
    fleet.ships = dict(reversed(fleet.ships.items()))
    fleet.ships[0]["voyages"].reverse()
    site = fleet.crawl()
    assert not site.report.changed and not site.changes()
    assert (fleet.sql("SELECT _id, ship FROM fleet.ships ORDER BY 1"), fleet.dump()["voyages"]) == before
    assert fleet.sql("SELECT _url FROM fleet.ships WHERE ship = 'Petrel'") == [(fleet.url + "?page=3",)]
    raw = fleet.sql("SELECT url, cells FROM fleet._cells WHERE relation = 'ships' AND _id = 1")
    assert raw == [(fleet.url + "?page=3", ["Petrel", "100"])]


def test_a_site_that_moves_keeps_its_ids(fleet, serve):
    fleet.crawl()
    before = fleet.sql("SELECT _id, ship_id, port FROM fleet.voyages ORDER BY 1")
    fleet.server = serve({"*": fleet.answer})
    fleet.crawl()
    assert fleet.sql("SELECT _id, ship_id, port FROM fleet.voyages ORDER BY 1") == before


def test_pruning_forgets_only_the_past(fleet):
    fleet.crawl()
    fleet.ships[0]["details"]["Crew"] = 50
    site = fleet.crawl()
    before = fleet.dump()
    assert site.prune(datetime(2001, 1, 1, tzinfo=UTC)) == (0, 0)
    assert site.prune("90d") == (0, 0)
    with pytest.raises(tabletrail.TabletrailError, match="neither a date"):
        site.prune("01/02/2026")
    assert site.prune(now(fleet)) == (1, 1)
    assert not site.build().report.changed
    assert fleet.dump() == before
    assert fleet.sql("SELECT count(*) FROM fleet._cells") == [(48,)]


def test_after_pruning_a_changed_row_is_not_called_added(fleet):
    fleet.crawl()
    fleet.ships[0]["list"]["Tonnage"] = 999
    fleet.ships[1]["voyages"].append(["Cove", 7])
    site = fleet.crawl()
    site.prune(now(fleet))
    assert {row[:4] for row in site.changes()} == {("voyages", 25, "Cove", "added")}
