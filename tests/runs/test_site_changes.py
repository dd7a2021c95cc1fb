from datetime import date
from decimal import Decimal

import pytest

import tabletrail
from tabletrail.errors import UsageError


def types(fleet, relation):
    query = (
        "SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = 'fleet' AND table_name = %s"
    )
    return dict(fleet.sql(query, [relation]))


def test_columns_come_go_and_widen_while_the_users_objects_stay(fleet):
    fleet.crawl()
    fleet.sql("CREATE VIEW public.mine AS SELECT ship FROM fleet.ships")
    fleet.sql("CREATE INDEX mine_idx ON fleet.ships (tonnage)")
    fleet.sql("GRANT SELECT ON fleet.ships, fleet.voyages_with_ship TO PUBLIC")
    for ship in fleet.ships.values():
        ship["list"] = {"Flag": "Malta", **ship["list"]}
        ship["details"] = {"Builder": ship["details"]["Builder"], "Masts": 2}
    fleet.ships[0]["list"]["Tonnage"] = 100.5
    assert fleet.crawl().report.notes == [
        "ships.tonnage changed from bigint to numeric.",
        "New column ships.flag.",
        "The site no longer has ship_details.crew. It is emptied, and its values are in the history.",
        "New column ship_details.masts.",
    ]
    assert fleet.sql("SELECT tonnage, flag FROM fleet.ships WHERE _id = 1") == [(Decimal("100.5"), "Malta")]
    assert fleet.sql("SELECT _id, crew, masts FROM fleet.ship_details WHERE ship_id = 1") == [(1, None, 2)]
    assert fleet.sql("SELECT count(*), to_regclass('fleet.mine_idx')::text FROM mine") == [(12, "fleet.mine_idx")]
    assert fleet.sql("SELECT ship_flag FROM fleet.voyages_with_ship LIMIT 1") == [("Malta",)]
    for name in ("ships", "voyages_with_ship"):
        assert fleet.sql("SELECT has_table_privilege('public', %s, 'SELECT')", [f"fleet.{name}"]) == [(True,)]


@pytest.mark.parametrize("view", ["SELECT tonnage FROM fleet.ships", "SELECT port FROM fleet.voyages_with_ship"])
def test_a_view_that_blocks_a_widening_sends_misfits_to_the_companion(fleet, view):
    fleet.crawl()
    fleet.sql(f"CREATE VIEW public.mine AS {view}")
    fleet.ships[0]["list"]["Tonnage"] = 100.5
    assert (
        "ships.tonnage stays bigint, not numeric, because your view mine depends on it." in fleet.crawl().report.notes
    )
    assert fleet.sql("SELECT tonnage, tonnage_text FROM fleet.ships WHERE _id < 3 ORDER BY _id") == [
        (None, "100.5"),
        (101, None),
    ]
    fleet.sql("DROP VIEW mine")
    tabletrail.open_site("fleet", db=fleet.db).build()
    assert fleet.sql("SELECT tonnage, tonnage_text FROM fleet.ships WHERE _id = 1") == [(Decimal("100.5"), None)]


def test_a_new_relation_is_added_and_a_dropped_one_restored(fleet):
    fleet.crawl()
    before = fleet.dump()
    fleet.sql("DROP TABLE fleet.voyages CASCADE")
    assert "New relation voyages." in fleet.crawl().report.notes
    assert fleet.dump() == before
    assert len(fleet.sql("SELECT * FROM fleet.voyages_with_ship")) == 24


def test_a_day_first_column_stays_day_first(fleet):
    for n, ship in fleet.ships.items():
        ship["list"]["Seen"] = f"{n + 2:02}/01/2024"
    fleet.crawl()
    fleet.ships[11]["list"]["Seen"] = "02/03/2024"
    fleet.crawl()
    assert fleet.sql("SELECT seen FROM fleet.ships WHERE _id IN (1, 12) ORDER BY _id") == [
        (date(2024, 1, 2),),
        (date(2024, 3, 2),),
    ]


def test_a_column_that_changes_its_unit_says_so_for_each_value(fleet):
    for unit in ("kg", "lb"):
        for ship in fleet.ships.values():
            ship["list"]["Anchor"] = f"500 {unit}"
        site = fleet.crawl()
    assert fleet.sql("SELECT DISTINCT anchor, anchor_unit FROM fleet.ships") == [(500, "lb")]
    assert {row[-3:] for row in site.changes()} == {("anchor_unit", "kg", "lb")}
    earlier = "SELECT DISTINCT anchor, anchor_unit FROM fleet.ships_as_of((SELECT min(valid_from) FROM fleet._history))"
    assert fleet.sql(earlier) == [(500, "kg")]


def test_an_optional_field_that_no_page_has_any_longer_is_emptied(fleet):
    fleet.ships[1]["details"]["Detained"] = "In Alby"
    fleet.crawl()
    del fleet.ships[1]["details"]["Detained"]
    site = fleet.crawl()
    assert fleet.sql("SELECT count(detained) FROM fleet.ship_details") == [(0,)]
    assert [row[-4:] for row in site.changes()] == [("changed", "detained", "In Alby", None)]


def test_rows_keep_their_ids_when_the_site_changes_its_urls(fleet):
    fleet.crawl()
    joined = """
        SELECT s._id, d._id, v._id, ship, crew, cargo
        FROM fleet.ships s JOIN fleet.ship_details d ON d.ship_id = s._id JOIN fleet.voyages v ON v.ship_id = s._id"""
    before = set(fleet.sql(joined))
    fleet.ships = dict(reversed(fleet.ships.items()))
    fleet.ships[3]["voyages"].append(["Cove", 99])
    fleet.overrides = {path: html.replace("/ship/", "/vessels/") for path, html in fleet._lists().items()}
    fleet.overrides |= {f"/vessels/{n}": fleet._ship(n) for n in fleet.ships}
    report = fleet.crawl().report
    assert [(r.added, r.changed, r.removed) for r in report.relations] == [(0, 12, 0), (0, 0, 0), (1, 0, 0)]
    assert set(fleet.sql(joined)) == before | {(4, 4, 25, "Skua", 8, 99)}
    assert not fleet.crawl().report.changed


def test_a_site_file_is_told_of_a_key_that_repeats_and_a_link_column_that_is_not_there(fleet, tmp_path):
    for ship in fleet.ships.values():
        ship["list"]["Flag"] = "Malta"
    (tmp_path / "site.toml").write_text('[links.skip]\ncolumns = "Shp"\n[relations.ships]\nkey = "flag"')
    assert fleet.crawl(site_file=tmp_path / "site.toml").report.notes == [
        "The key of ships is not unique: rows share a value of flag.",
        "site file, links.skip.columns: no table has a column Shp. Did you mean ship?",
    ]


def test_a_site_file_corrects_a_published_site_with_no_network(fleet, tmp_path):
    for n, ship in fleet.ships.items():
        ship["list"]["Seen"] = f"{n + 1:02}/01/2024"
    site = fleet.crawl()
    assert any("ships.seen is ambiguous" in note for note in site.report.notes)
    [(before,)] = fleet.sql("SELECT clock_timestamp()")
    fleet.server.close()
    file = tmp_path / "site.toml"
    file.write_text("""
        [relations.ships]
        name = "voyages"
        key = ["ship"]
        columns.ship.name = "name"
        columns.seen.locale = "en_GB"
        columns.tonnage.type = "text"
        [relations.voyages]
        name = "ships"
        [relations.ship_details]
        keep = false
    """)
    site = site.build(site_file=file)
    assert site.relations == ["voyages", "ships"]
    assert fleet.sql("SELECT _id, name, tonnage, seen FROM fleet.voyages WHERE _id = 2") == [
        (2, "Fulmar", "101", date(2024, 1, 2))
    ]
    assert fleet.sql("SELECT voyage_name FROM fleet.ships_with_voyage WHERE _id = 3") == [("Fulmar",)]
    assert fleet.sql("SELECT name FROM fleet.voyages_as_of(%s) WHERE _id = 2", [before]) == [("Fulmar",)]
    assert "voyage_id" in types(fleet, "ships")
    assert not site.changes()
    assert not site.build().report.changed


def test_a_mistaken_name_in_a_site_file_changes_nothing(fleet, tmp_path):
    site = fleet.crawl()
    before = fleet.dump()
    (tmp_path / "site.toml").write_text('[relations.ships.columns.tonage]\nname = "tonnes"')
    with pytest.raises(UsageError, match=r"relations.ships.columns.tonage.*Did you mean tonnage"):
        site.build(site_file=tmp_path / "site.toml")
    assert fleet.dump() == before


def test_a_frozen_schema_takes_no_new_column_or_type(fleet, tmp_path):
    (tmp_path / "site.toml").write_text("freeze = true")
    fleet.crawl(site_file=tmp_path / "site.toml")
    fleet.ships[0]["list"] = {"Tonnage": 100.5, "Flag": "Malta"}
    notes = fleet.crawl().report.notes
    assert "The schema is frozen, so the new column ships.flag is not loaded." in notes
    assert types(fleet, "ships")["tonnage"] == "bigint" and "flag" not in types(fleet, "ships")
    assert fleet.sql("SELECT tonnage_text FROM fleet.ships WHERE _id = 1") == [("100.5",)]


def test_a_site_file_leaves_a_column_out(fleet, tmp_path):
    site = fleet.crawl()
    (tmp_path / "site.toml").write_text("[relations.ships.columns.tonnage]\nkeep = false")
    assert site.build(site_file=tmp_path / "site.toml").report.notes == [
        "Dropped ships.tonnage, as the site file asks."
    ]
    assert not site.build().report.changed
    assert "tonnage" not in types(fleet, "ships") and "ship_tonnage" not in types(fleet, "voyages_with_ship")


def test_renaming_the_link_column_keeps_ids_joins_and_the_url(fleet):
    fleet.crawl()
    before = fleet.sql("SELECT _id, url FROM fleet.ships ORDER BY 1"), fleet.dump()["voyages"]
    fleet.overrides = {path: html.replace(">Ship<", ">Vessel<") for path, html in fleet._lists().items()}
    fleet.crawl()
    assert (fleet.sql("SELECT _id, url FROM fleet.ships ORDER BY 1"), fleet.dump()["voyages"]) == before
    assert set(types(fleet, "ships")) == {"_id", "ship", "url", "tonnage", "_url"}
