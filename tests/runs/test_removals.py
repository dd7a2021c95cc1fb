"""A row is removed only on evidence that the site has removed it."""

import pytest

import tabletrail
from tests.runs.conftest import NAMES
from tests.support.html import details, listing, page
from tests.support.site import Response, redirect

RATES = listing(["Currency", "Buy", "Sell"], [["EUR", 1.15, 1.17], ["USD", 1.25, 1.27], ["NOK", 13.1, 13.4]])
FAULTS = {
    "not found": lambda lists: {"/ships?page=3": Response("Not found", 404)},
    "error beside the sidebar": lambda lists: {"/ships?page=3": page("Ships", "<p>Database error</p>", RATES)},
    "redirect to page 1": lambda lists: {"/ships?page=3": redirect("/ships")},
    "page 1 again": lambda lists: {"/ships?page=3": lists["/ships"]},
    "empty table": lambda lists: {"/ships?page=3": page("Ships", listing(["Ship", "Tonnage"], []))},
    "lost link": lambda lists: {
        "/ships?page=2": lists["/ships?page=2"].replace('<a href="/ships?page=3">Next</a>', "")
    },
}


def removed(report):
    return {relation.name: relation.removed for relation in report.relations if relation.removed}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_list_keeps_its_rows_until_a_later_crawl_agrees(fleet, fault):
    if "sidebar" in fault:
        fleet.overrides = {path: html + RATES for path, html in fleet._lists().items()}
    site, before = fleet.crawl(), fleet.dump()
    fleet.overrides |= FAULTS[fault](fleet._lists())
    assert "--accept-removals" in fleet.crawl().report.incomplete[0]
    assert not site.build().report.changed
    assert fleet.dump() == before
    report = fleet.crawl().report
    assert report.complete and (removed(report)["ships"], removed(report)["voyages"]) == (2, 4)


def test_a_hold_is_forgotten_once_the_page_is_back_and_can_be_overruled(fleet):
    site = fleet.crawl()
    for overrides in (FAULTS["empty table"]({}), {}, FAULTS["empty table"]({})):
        fleet.overrides = overrides
        report = fleet.crawl().report
        assert report.complete == (not overrides) and not report.changed
    assert not site.build().report.complete
    assert removed(site.build(accept_removals=True).report)["ships"] == 2


def test_a_plain_deletion_goes_at_once_even_while_another_removal_is_held(fleet):
    fleet.crawl()
    del fleet.ships[1], fleet.ships[2]  # The last page goes too.
    fleet.overrides["/ship/5"] = page(NAMES[5], details(fleet.ships[5]["details"]), "<p>Try later.</p>")
    report = fleet.crawl().report
    [reason] = report.incomplete
    assert reason.startswith(f"Kept 2 missing rows of voyages, because {fleet.server.url('/ship/5')} no longer shows")
    assert (removed(report)["ships"], removed(report)["voyages"]) == (2, 4)
    report = fleet.crawl().report
    assert report.complete and removed(report) == {"voyages": 2}


def test_a_dead_page_takes_its_own_rows_the_second_time(fleet):
    fleet.crawl()
    fleet.overrides["/ship/2"] = Response("Not found", 404)
    report = fleet.crawl().report
    assert not report.complete and not report.changed
    report = fleet.crawl().report
    assert report.complete and removed(report)["voyages"] == 2 and "ships" not in removed(report)


def test_a_build_keeps_what_a_crawl_that_was_cut_short_kept(fleet):
    site = fleet.crawl()
    del fleet.ships[0]
    assert not fleet.crawl(max_pages=5).report.complete
    assert not site.build().report.changed
    assert removed(fleet.crawl().report)["ships"] == 1


def test_what_a_site_file_leaves_out_needs_no_evidence(fleet):
    site = fleet.crawl()
    report = site.build(site_file={"links": {"skip": {"patterns": "/ship/3$"}}}).report
    assert report.complete and removed(report)["voyages"] == 2


@pytest.mark.parametrize("action", ["", "ON DELETE CASCADE"])
def test_a_row_that_the_users_table_refers_to_stays_and_the_rest_goes_on(fleet, action):
    fleet.crawl()
    fleet.sql(f"CREATE TABLE notes (ship bigint REFERENCES fleet.ships {action}); INSERT INTO notes VALUES (1)")
    del fleet.ships[0], fleet.ships[1]
    report = fleet.crawl().report
    [reason] = report.incomplete
    assert "your table notes refers to them" in reason and "notes_ship_fkey" in reason
    assert removed(report)["ships"] == 1 and fleet.sql("SELECT * FROM notes") == [(1,)]
    report = tabletrail.open_site("fleet", db=fleet.db).build(accept_removals=True).report
    assert report.complete == bool(action) == any("ON DELETE CASCADE ran there" in note for note in report.notes)
    assert len(fleet.sql("SELECT * FROM notes")) == (0 if action else 1)


@pytest.mark.parametrize("answer", [page("Error", "<p>Try later.</p>", RATES), Response("Not found", 404)])
def test_a_broken_page_empties_no_fields_until_a_later_crawl_agrees(fleet, answer):
    for n, name in enumerate(NAMES):
        fields = f"<dl><dt>Builder<dd>{name} Yard<dt>Crew<dd>{5 + n}</dl>"
        fleet.overrides[f"/ship/{n}"] = page(name, fields, RATES)
    site, before = fleet.crawl(), fleet.dump()["ships"]
    fleet.overrides["/ship/2"] = answer
    assert not fleet.crawl().report.complete
    site.build()
    assert fleet.dump()["ships"] == before
    assert fleet.crawl().report.complete
    assert fleet.sql("SELECT builder, crew FROM fleet.ships WHERE _id = 3") == [(None, None)]
