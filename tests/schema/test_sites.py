"""Made-up sites in `sites/`, each with one shape that real sites have."""

from decimal import Decimal
from pathlib import Path

import pytest


@pytest.fixture
def site(build):
    def run(name):
        folder = Path(__file__).parent / "sites" / name
        pages = {f"/{file.relative_to(folder).as_posix()}": file.read_text("utf-8") for file in folder.rglob("*.html")}
        return build(pages, start=["/index.html"])

    return run


def total(site, relation, column):
    return sum(map(Decimal, site.column(relation, column)))


def sizes(site):
    return {name: len(rows) for name, rows in site.items()}


def test_cards_are_rows_with_the_fields_of_their_pages(site):
    built = site("cards")
    assert sizes(built) == {"schools": 4}
    assert built.types("schools") == {
        "title": "text",
        "url": "text",
        "date": "date",
        "pupils": "bigint",
        "town": "text",
    }
    assert built.rows("schools", "title", "date", "pupils", "town")[1] == (
        "Birch School",
        "2024-03-02",
        "341",
        "Gorseton",
    )


def test_the_pages_of_an_index_have_rows_that_their_tables_join(site):
    built = site("index-of-links")
    assert sizes(built) == {"caves": 3, "overview": 3, "creatures": 9}
    assert built.joined("creatures", "cave_id", "title")[6:] == ["Cedar Cave"] * 3
    assert built.joined("overview", "cave_id", "title") == ["Alder Cave", "Birch Cave", "Cedar Cave"]
    assert total(built, "creatures", "level") == 63


def test_rankings_that_name_their_measure_in_a_header_are_one_relation(site):
    built = site("measure-in-header")
    assert sizes(built) == {"rankings": 20, "ranking_results": 80}
    assert built.joined("ranking_results", "ranking_id", "title") == built.column("ranking_results", "measure")
    assert ("Airports", "Alderland", "9008") in built.rows("ranking_results", "measure", "country", "value")
    assert total(built, "ranking_results", "value") == 588_760


def test_teams_in_headers_are_values(site):
    built = site("teams-in-headers")
    assert sizes(built) == {"weeks": 3, "week_results": 36}
    assert built.rows("week_results", "subject", "pos", "player", "score")[:2] == [
        ("Alder", "QB", "Elmson", "10.5"),
        ("Birch", "QB", "Firson", "8.1"),
    ]
    assert built.joined("week_results", "week_id", "week").count("Week 1") == 12
    assert total(built, "week_results", "score") == Decimal("442.8")


def test_tables_that_follow_a_record_are_its_children(site):
    built = site("tables-after-records")
    drivers, samples, certificates = built
    assert sizes(built) == {"drivers": 3, samples: 6, certificates: 12}
    assert built.keys_of(samples) == {"driver_id": drivers}
    [key] = built.keys_of(certificates)
    assert built.joined(certificates, key, "filename")[:4] == ["Alder0.sys"] * 2 + ["Alder1.sys"] * 2
    assert built.rows(certificates, "caption", "serial")[3] == ("Certificate 011", "x011")


def test_a_price_for_a_period_is_a_number(site):
    assert site("price-per-period").column("cuotas", "cuota_anual") == ["25.15", "68.16", "143.88"]


def test_a_repeated_block_of_fields_is_a_child_and_no_columns(site):
    built = site("repeated-fields")
    assert sizes(built) == {"teams": 3, "team_entries": 12}
    assert built.names("teams") == ["team", "url", "score"]
    assert built.rows("team_entries", "title", "seen", "tries")[-1] == ("Task Four", "2021-06-06", "8")
    assert built.joined("team_entries", "team_id", "team")[8:] == ["Cedar"] * 4


def test_results_one_link_away_join_their_edition(site):
    built = site("results-one-link-away")
    assert sizes(built) == {"editions": 4, "results": 16}
    assert built.joined("results", "edition_id", "year")[4:8] == ["2021"] * 4
    assert total(built, "results", "points") == 704
    [gold] = [name for name in built.names("editions") if "gold" in name]
    assert total(built, "editions", gold) == 18


def test_tables_with_the_same_figures_for_different_things_stay_apart(site):
    built = site("drivers-and-constructors")
    assert sizes(built) == {"seasons": 3, "driver_standings": 12, "constructor_standings": 6}
    for relation in ("driver_standings", "constructor_standings"):
        assert built.keys_of(relation) == {"season_id": "seasons"}
        assert total(built, relation, "wins") == 18


def test_the_texts_of_two_images_are_not_one_number(site):
    built = site("two-images")
    assert built.types("classes")["missed"] == "text"
    assert built.column("classes", "missed") == ["17", "4\n318", "52"]


def test_pages_that_two_lists_link_to_are_one_relation_that_all_children_join(site):
    built = site("two-lists")
    assert sizes(built) == {"scores": 4, "teams": 6, "visits": 18, "tasks": 3}
    assert built.keys_of("visits") == {"team_id": "teams", "task_id": "tasks"}
    assert built.names("teams") == ["score_id", "title", "town", "founded"]
    assert built.names("tasks") == ["title", "points", "solves"]
    assert sorted(built.joined("visits", "team_id", "title")) == sorted(built.column("teams", "title") * 3)
