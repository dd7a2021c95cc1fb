import pytest

import tabletrail
from tabletrail.errors import BusyError, CrawlError
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import locked
from tests.support.html import listing, page
from tests.support.site import Response

LOGIN = page("Sign in", '<form><input name="user"><input type="password"></form>')


@pytest.mark.parametrize("answer", [Response("No", 403), LOGIN])
@pytest.mark.parametrize("path", ["/ship/2", "/ships?page=2"])
def test_an_unreadable_page_loses_nothing(fleet, path, answer):
    fleet.crawl()
    before = fleet.dump()
    fleet.overrides[path] = answer
    assert not fleet.crawl().report.complete
    assert fleet.dump() == before


@pytest.mark.parametrize(("answer", "may_be_real"), [(Response("No", 403), False), (page("Withdrawn"), True)])
def test_a_failure_names_its_remedy(fleet, answer, may_be_real):
    fleet.crawl()
    fleet.overrides["/ship/2"] = answer
    [reason] = fleet.crawl().report.incomplete
    assert reason.startswith("1 page failed.") and ("--accept-removals" in reason) == may_be_real


def test_an_emptied_list_says_how_to_accept_it(fleet):
    fleet.crawl()
    fleet.overrides["/ships"] = page("Ships", listing(["Ship", "Tonnage"], []))
    with pytest.raises(CrawlError, match=r"earlier rows stay.*--accept-removals"):
        fleet.crawl()
    assert fleet.sql("SELECT count(*) FROM fleet.ships") == [(12,)]
    fleet.crawl(accept_removals=True)
    assert fleet.sql("SELECT count(*) FROM fleet.ships") == [(0,)]


def test_a_row_that_may_have_moved_to_an_unread_page_stays_once(fleet):
    fleet.crawl()
    fleet.ships = {n: fleet.ships[n] for n in (5, 0, 1, 2, 3, 4, *range(6, 12))}
    fleet.ships[5]["list"]["Tonnage"] = 777
    fleet.overrides["/ships?page=2"] = Response("No", 403)
    report = fleet.crawl().report
    assert any("missing rows, which may be on the pages that were not read" in reason for reason in report.incomplete)
    assert fleet.sql("SELECT count(*), count(DISTINCT ship), max(tonnage) FROM fleet.ships") == [(12, 12, 777)]
    fleet.overrides.clear()
    report = fleet.crawl().report
    assert report.complete and not report.changed


def test_a_broken_or_mistyped_start_page_changes_nothing(fleet):
    site = fleet.crawl()
    before = fleet.dump()
    fleet.overrides["/ships"] = LOGIN
    with pytest.raises(CrawlError, match="Nothing was changed"):
        fleet.crawl()
    with pytest.raises(CrawlError, match="404"):
        tabletrail.crawl(fleet.url + "s", name="fleet", db=fleet.db, delay=0)
    assert not site.build().report.changed
    assert fleet.dump() == before


def test_losing_most_rows_needs_consent(fleet):
    fleet.crawl()
    before = fleet.dump()
    fleet.ships = {n: fleet.ships[n] for n in (0, 1)}
    for _ in range(2):
        [reason] = fleet.crawl().report.incomplete
        assert "ships would go from 12 rows to 2" in reason and "--accept-removals" in reason
        assert fleet.dump() == before
    assert fleet.crawl(accept_removals=True).report.complete
    assert {name: len(rows) for name, rows in fleet.dump().items()} == {"ships": 2, "ship_details": 2, "voyages": 4}


def test_a_page_limit_removes_nothing_and_the_next_run_goes_on(fleet):
    assert not fleet.crawl(max_pages=6).report.complete
    assert fleet.crawl().report.complete
    assert sorted(fleet.server.paths) == sorted(set(fleet.server.paths))
    assert fleet.sql("SELECT count(*), count(DISTINCT ship_id) FROM fleet.voyages") == [(24, 12)]
    before = fleet.dump()
    assert not fleet.crawl(max_pages=2).report.complete
    assert fleet.dump() == before


def test_two_crawls_of_one_site_do_not_overlap(fleet, monkeypatch):
    monkeypatch.setattr("tabletrail.store.sites.LOCK_WAIT", "10ms")
    with connect(fleet.db) as connection, locked(connection, "fleet"), pytest.raises(BusyError):
        fleet.crawl()
    assert fleet.server.requests == []


def test_a_failure_while_publishing_leaves_the_old_state(fleet):
    fleet.crawl()
    before = fleet.dump()
    fleet.sql("ALTER TABLE fleet.voyages ADD CONSTRAINT light CHECK (cargo < 1000)")
    fleet.ships[0]["list"] = {"Tonnage": 1.5, "Flag": "Malta"}
    fleet.ships[0]["voyages"][0][1] = 5000
    with pytest.raises(tabletrail.TabletrailError, match="light"):
        fleet.crawl()
    assert fleet.dump() == before
    fleet.sql("ALTER TABLE fleet.voyages DROP CONSTRAINT light")
    assert fleet.crawl().report.changed
