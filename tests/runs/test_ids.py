"""An `_id` stays with its thing, and the history with the `_id`."""

import pytest

import tabletrail
from tests.runs.conftest import NAMES
from tests.support.html import details, link, listing, page
from tests.support.postgres import sql
from tests.support.site import Response

PORTS = ["Alby", "Bray", "Cove"]


@pytest.fixture
def crawl(serve, db):
    """`crawl(pages)` puts those pages on the site, and crawls it from /ships."""
    server = serve({})

    def run(pages, **options):
        server.pages = pages
        return tabletrail.crawl(server.url("/ships"), name="fleet", db=db, delay=0, **options)

    return run


def by_place(ships, tonnes=100):
    """Links name a row's place in the list."""
    rows = [[link(f"/ship?row={k}", NAMES[n]), PORTS[n % 3], tonnes + n] for k, n in enumerate(ships)]
    return {"/ships": page("Ships", listing(["Ship", "Port", "Tonnes"], rows))} | {
        f"/ship?row={k}": page(
            NAMES[n],
            details({"Builder": f"{NAMES[n]} Yard", "Crew": tonnes - n}),
            listing(["Port", "Cargo"], [["Alby", 10 + n], ["Bray", 20]], "Voyages"),
        )
        for k, n in enumerate(ships)
    }


def test_links_that_name_a_place_pass_no_id_on(crawl):
    query = "SELECT ship_id, ship, _id, port FROM voyages_with_ship WHERE ship <> 'Fulmar'"
    before = set(crawl(by_place(range(8))).query(query))
    site = crawl(by_place([9, 0, *range(2, 8)][::-1], tonnes=500))
    assert site.report.complete and before < set(site.query(query))
    assert list(site.query("SELECT _id FROM ships WHERE ship = 'Diver'")) == [(9,)]

    crawl(by_place(range(2, 8)))
    crawl(by_place(range(2, 7)))
    site = crawl(by_place([*range(2, 7), 11]))
    assert list(site.query("SELECT _id FROM ships WHERE ship = 'Heron'")) == [(10,)]


def test_an_old_reading_is_not_joined_to_the_row_that_took_its_place(crawl):
    crawl(by_place(range(8)))
    report = crawl(by_place([9, *range(8)]) | {"/ship?row=3": Response("No", 403)}).report
    assert not report.changed and "now lead to other rows" in report.incomplete[-1]


def test_a_namesake_gets_an_id_of_its_own_and_the_key_comes_back(crawl, db):
    def ships(*first, tonnes=100):
        rows = [[name, PORTS[n % 3], 1900 + n, tonnes + n] for n, name in enumerate(NAMES)]
        return {"/ships": page("Ships", listing(["Ship", "Port", "Built", "Tonnes"], [*first, *rows]))}

    unique = "SELECT count(*) FROM pg_constraint WHERE conrelid = 'fleet.ships'::regclass AND contype = 'u'"
    crawl(ships())
    site = crawl(ships(["Tern", "Oslo", 2026, 9], tonnes=200))
    assert list(site.query("SELECT _id, built FROM ships WHERE ship = 'Tern' ORDER BY 1")) == [(5, 1904), (13, 2026)]
    assert sql(db, unique) == [(0,)]
    site = crawl(ships())
    assert list(site.query("SELECT _id, built FROM ships WHERE ship = 'Tern'")) == [(5, 1904)]
    assert sql(db, unique) == [(1,)]


def test_an_edit_in_a_matrix_is_a_change(crawl):
    def catches(first):
        rows = [[port, *(100 * n + year for year in range(4))] for n, port in enumerate(PORTS, 1)]
        rows[0][1] = first
        return {"/ships": page("Catches", listing(["Port", 2021, 2022, 2023, 2024], rows))}

    crawl(catches(100))
    assert [(row[1], row[3], *row[-2:]) for row in crawl(catches(777)).changes()] == [(1, "changed", "100", "777")]


def test_rows_that_a_new_relation_takes_over_keep_their_ids_and_history(crawl, db):
    def standings(team_header, wins):
        drivers = listing(["Name", "Wins", "Points"], [[name, n, 9 * n] for n, name in enumerate(NAMES[:4])], "Drivers")
        more = team_header[3:]
        rows = [[name, wins + n, 7 * n, *(f"{header} {n}" for header in more)] for n, name in enumerate(NAMES[4:])]
        return {"/ships": page("Standings", drivers, listing(team_header, rows, "Teams"))}

    plain = ["Name", "Wins", "Points"]
    site = crawl(standings(plain, 0))
    [(first,)] = sql(db, "SELECT clock_timestamp()")
    assert len(site.relations) == 1
    crawl(standings(plain, 1))
    site = crawl(standings([*plain, "Base", "Engine", "Chief", "Tyres"], 1))
    old, new = site.relations
    assert site.report.complete
    assert f"Moved 8 rows from {old} to {new}, with the same _ids and their history." in site.report.notes
    assert site.table(new).column("_id") == list(range(5, 13))
    assert list(site.query(f"SELECT name, wins FROM {new}_as_of(%s) WHERE _id = 5", [first])) == [("Tern", 0)]
    assert len(site.query(f"SELECT * FROM {old}_as_of(%s)", [first])) == 12


def test_a_row_that_moves_to_a_published_relation_keeps_its_id_if_that_is_free(crawl):
    def standings(*retired):
        rows = {name: [name, n, 9 * n] for n, name in enumerate(NAMES)}
        active = [row for name, row in rows.items() if name not in retired]
        past = [[*rows[name], f"{name} Bay", f"{name} V8", f"Mr {name}", f"{name} Rubber"] for name in retired]
        wide = ["Name", "Wins", "Points", "Base", "Engine", "Chief", "Tyres"]
        return {"/ships": page("Standings", listing(wide[:3], active, "Active"), listing(wide, past, "Retired"))}

    crawl(standings(*NAMES[-3:]))
    site = crawl(standings(*NAMES[-3:], "Petrel", "Shag"))
    ids = dict(site.query("SELECT name, _id FROM retired"))
    assert ids == {"Diver": 1, "Grebe": 2, "Heron": 3, "Shag": 8, "Petrel": 9}
    assert "Moved 1 row from active to retired, with the same _ids and their history." in site.report.notes
