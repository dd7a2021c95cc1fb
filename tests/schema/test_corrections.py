"""A site file's split, merge, unpivot, parent and promote, through real crawls and builds."""

import pytest

import tabletrail
from tabletrail.config.corrections import to_settings
from tabletrail.errors import DatabaseError, UsageError
from tests.support.html import details, link, listing, page
from tests.support.postgres import sql

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin Auk Shag Eider Diver Grebe Heron".split()


class Served:
    """A site that is crawled once, and then corrected."""

    def __init__(self, server, db):
        self.pages, self.db = server.pages, db
        self.site = tabletrail.crawl(server.url(), name="s", db=db, delay=0)

    def correct(self, **relations):
        self.site = self.site.build(site_file={"relations": relations})
        assert self.site.report.complete
        return self.site.report.notes

    def recrawl(self, pages):
        self.pages.update(pages)
        report = tabletrail.crawl(name="s", db=self.db).report
        assert report.complete
        return {r.name: (r.added, r.changed, r.removed) for r in report.relations if r.added or r.changed or r.removed}

    def sql(self, query):
        return sql(self.db, query)

    def columns(self, relation):
        return [column.name for column in self.site.plan().relation(relation).columns]

    def earlier(self, relation, column):
        query = f"SELECT DISTINCT _id, cells ->> '{column}' FROM s._history WHERE relation = '{relation}'"
        return set(self.sql(query))


@pytest.fixture
def crawled(serve, db):
    return lambda pages: Served(serve(pages), db)


def fleet(first_tonnage=100):
    rows = [
        [link(f"/ship/{n}", name), ["Tanker", "Ferry"][n % 2], 100 + n if n else first_tonnage]
        for n, name in enumerate(NAMES)
    ]
    ships = {
        f"/ship/{n}": page(
            name,
            f"<dl><dt>Crew</dt><dd>{5 + n}</dd></dl>",
            listing(["Port", "Cargo"], [["Alby", 10 + n], ["Bray", 30 + n]], "Voyages"),
        )
        for n, name in enumerate(NAMES)
    }
    return {"/": page("Ships", listing(["Ship", "Kind", "Tonnage"], rows)), **ships}


def test_a_split_keeps_ids_history_columns_and_children_and_can_be_undone(crawled):
    site = crawled(fleet(90))
    site.recrawl(fleet(100))
    ships, voyages = (site.sql(f"SELECT * FROM s.{name} ORDER BY _id") for name in ("ships", "voyages"))

    notes = site.correct(ships={"split": "Kind", "columns": {"tonnage": {"name": "tons"}}})
    assert "Moved 6 rows from ships to ships_ferry, with the same _ids and their history." in notes
    assert sorted(site.site.relations) == ["ships_ferry", "ships_tanker", "voyages"]
    assert site.sql("SELECT _id, ship, tons, crew FROM s.ships_ferry ORDER BY 1 LIMIT 2") == [
        (2, "Fulmar", 101, 6),
        (4, "Skua", 103, 8),
    ]
    assert (1, "90") in site.earlier("ships_tanker", "tons")
    assert site.sql("SELECT _id, cargo FROM s.voyages WHERE ships_ferry_id = 2 ORDER BY 1") == [(3, 11), (4, 31)]
    assert site.recrawl(fleet(95)) == {"ships_tanker": (0, 1, 0)}
    assert site.recrawl(fleet(100)) == {"ships_tanker": (0, 1, 0)}

    site.correct()
    assert sorted(site.site.relations) == ["ships", "voyages"]
    assert site.sql("SELECT * FROM s.ships ORDER BY _id") == ships
    assert site.sql("SELECT _id, ship_id, port, cargo, _url FROM s.voyages ORDER BY _id") == voyages
    assert {(1, "90"), (1, "95")} <= site.earlier("ships", "tonnage")


def standings(points=50):
    drivers = listing(["Driver", "Points"], [[name, 90 - n] for n, name in enumerate(NAMES[:2])], "Drivers")
    rows = [[f"{name} Racing", points - n] for n, name in enumerate(NAMES)]
    return {"/": page("Standings", drivers, listing(["Team", "Points"], rows, "Teams"))}


def test_a_merge_keeps_the_hosts_ids_and_the_guests_history_and_can_be_undone(crawled):
    site = crawled(standings(40))
    site.recrawl(standings(50))
    teams = site.sql("SELECT * FROM s.teams ORDER BY _id")

    site.correct(drivers={"merge": ["teams"]})
    assert site.site.relations == ["drivers"]
    assert site.sql("SELECT _id, caption, driver, team, points FROM s.drivers ORDER BY 1 LIMIT 3") == [
        (1, "Drivers", "Petrel", None, 90),
        (2, "Drivers", "Fulmar", None, 89),
        (3, "Teams", None, "Gannet Racing", 48),
    ]
    assert site.sql("SELECT _id FROM s.drivers WHERE team = 'Petrel Racing'") == [(13,)]
    assert {(3, "38"), (13, "40")} <= site.earlier("drivers", "points")
    assert site.recrawl(standings(60)) == {"drivers": (0, 12, 0)}
    site.recrawl(standings(50))

    site.correct()
    assert site.sql("SELECT * FROM s.teams ORDER BY _id") == teams
    assert site.sql("SELECT _id, driver FROM s.drivers ORDER BY 1") == [(1, "Petrel"), (2, "Fulmar")]
    assert site.columns("drivers") == ["driver", "points"]


def catches(cod=7):
    rows = [[f"Port {name}", "North", 10 + n if n else cod, 40 + n, 70 + n] for n, name in enumerate(NAMES)]
    return {"/": page("Catches", listing(["Port", "Coast", "Cod", "Hake", "Sea bass"], rows))}


def test_an_unpivot_makes_typed_rows_with_a_key_and_can_be_undone(crawled):
    site = crawled(catches())
    wide = site.sql("SELECT _id, port, cod, hake, sea_bass FROM s.catches ORDER BY _id")

    site.correct(catches={"unpivot": ["cod", "hake", "Sea bass"]})
    assert site.columns("catches") == ["port", "coast", "measure", "value"]
    assert site.sql("SELECT measure, value FROM s.catches WHERE port = 'Port Petrel' ORDER BY _id") == [
        ("Cod", 7),
        ("Hake", 40),
        ("Sea bass", 70),
    ]
    assert site.site.plan().relation("catches").natural_key == ["port", "measure"]
    assert (1, "40") in site.earlier("catches", "hake")
    assert site.recrawl(catches(8)) == {"catches": (0, 1, 0)}
    site.recrawl(catches())

    site.correct()
    assert site.columns("catches") == ["port", "coast", "cod", "hake", "sea_bass"]
    assert site.sql("SELECT _id, port, cod, hake, sea_bass FROM s.catches ORDER BY _id") == wide


def yards():
    rows = [[link(f"/yard/{n}", f"{name} Yard"), 1900 + n] for n, name in enumerate(NAMES[:3])]
    pages = {"/": page("Yards", listing(["Yard", "Founded"], rows))}
    for n in range(3):
        hulls = [[link(f"/hull/{2 * n + k}", NAMES[2 * n + k]), 50 + n + k] for k in (0, 1)]
        pages[f"/yard/{n}"] = page(f"{NAMES[n]} Yard", listing(["Hull", "Length"], hulls, "Hulls"))
    for n in range(6):
        pages[f"/hull/{n}"] = page(NAMES[n], listing(["Job", "Cost"], [["Paint", n], ["Keel", 9 + n]], "Repairs"))
    return pages


def test_a_chosen_parent_replaces_the_key_and_can_be_undone(crawled):
    site = crawled(yards())
    before = site.sql("SELECT _id, hull_id, cost FROM s.repairs ORDER BY 1")

    site.correct(repairs={"parent": "yards"})
    assert site.columns("repairs") == ["job", "cost", "yard_id"]
    assert site.sql("SELECT _id, cost FROM s.repairs WHERE yard_id = 2 ORDER BY 1") == [
        (5, 2),
        (6, 11),
        (7, 3),
        (8, 12),
    ]
    assert site.recrawl({}) == {}

    site.correct()
    assert site.columns("repairs") == ["job", "cost", "hull_id"]
    assert site.sql("SELECT _id, hull_id, cost FROM s.repairs ORDER BY 1") == before


def gadgets():
    rows = [[link(f"/gadget/{n}", name), n] for n, name in enumerate(NAMES)]
    pages = {
        f"/gadget/{n}": page(name, details({"Maker": f"M{n}", "Weight": n, "Height": n, f"{name} rating": 3 + n}))
        for n, name in enumerate(NAMES)
    }
    return {"/": page("Gadgets", listing(["Gadget", "Stock"], rows)), **pages}


def test_a_field_is_promoted_out_of_more(crawled):
    site = crawled(gadgets())
    query = "SELECT more FROM s.gadget_details WHERE _id < 3 ORDER BY _id"
    assert site.sql(query) == [({"Petrel rating": "3"},), ({"Fulmar rating": "4"},)]

    site.correct(gadget_details={"promote": ["Fulmar rating"]})
    assert site.sql(query) == [({"Petrel rating": "3"},), ({},)]
    assert site.sql("SELECT _id, fulmar_rating FROM s.gadget_details WHERE fulmar_rating > 0") == [(2, 4)]
    with pytest.raises(UsageError, match=r"no field tern_ratnig\. Did you mean tern_rating"):
        site.correct(gadget_details={"promote": ["Tern ratnig"]})


def choices(**relations):
    return to_settings({"relations": relations}).relations


def test_a_split_may_use_a_column_that_a_merge_or_an_unpivot_makes(build):
    site = build(catches(), relations=choices(catches={"unpivot": ["cod", "hake"], "split": "measure"}))
    assert {name: rows[0]["value"] for name, rows in site.items()} == {"catches_cod": "7", "catches_hake": "40"}
    site = build(standings(), relations=choices(drivers={"merge": ["teams"], "split": "caption", "name": "table_of"}))
    assert {name: len(rows) for name, rows in site.items()} == {"table_of_drivers": 2, "table_of_teams": 12}


def test_the_pages_of_unpivoted_rows_keep_their_children(build):
    site = build(fleet(), relations=choices(ships={"unpivot": ["kind", "tonnage"]}))
    [key] = site.keys_of("voyages")
    assert site.joined("voyages", key, "title")[:3] == ["Petrel", "Petrel", "Fulmar"]
    assert site.keys_of("ships") == site.keys_of("voyages")


def test_a_split_that_was_there_from_the_first_crawl_can_be_undone(serve, db):
    split = {"relations": {"ships": {"split": "kind"}}}
    site = tabletrail.crawl(serve(fleet()).url(), name="s", db=db, delay=0, site_file=split)
    assert site.build(site_file={"relations": {}}).report.complete
    query = "SELECT count(DISTINCT s._id), count(*) FROM s.ships s JOIN s.voyages v ON v.ship_id = s._id"
    assert sql(db, f"{query} WHERE v.cargo % 20 = (s.tonnage - 90) % 20") == [(12, 24)]

    sql(db, "CREATE VIEW public.mine AS SELECT ship FROM s.ships")
    with pytest.raises(DatabaseError, match="Nothing was changed"):
        site.build(site_file=split)


@pytest.mark.parametrize(
    ("relations", "message"),
    [
        ({"shps": {"split": "kind"}}, "relations.shps: the site has no table or list shps. Did you mean ships?"),
        ({"ships": {"split": "knd"}}, "relations.ships.split: the site has no column knd. Did you mean kind?"),
        ({"ships": {"split": "crew"}}, "relations.ships.split: crew is not a column of the table or list itself"),
        ({"ships": {"unpivot": ["tonage"]}}, "relations.ships.unpivot: .* Did you mean tonnage?"),
        ({"ships": {"merge": ["voyage"]}}, "relations.ships.merge: .* Did you mean voyages?"),
        ({"ships": {"merge": ["ships"]}}, "relations.ships.merge: ships cannot be merged"),
        ({"ships": {"split": "kind", "columns": {"tonage": {"type": "text"}}}}, "Did you mean tonnage?"),
        ({"ships": {"split": "kind"}, "ships_ferry": {"split": "ship"}}, "a piece of a split cannot be"),
        ({"voyages": {"parent": "ship"}}, "relations.voyages.parent: .* Did you mean ships?"),
        ({"ships": {"parent": "voyages"}}, "no row of voyages leads to the pages of ships"),
    ],
)
def test_a_mistake_is_named(build, relations, message):
    with pytest.raises(UsageError, match=message):
        build(fleet(), relations=choices(**relations))
