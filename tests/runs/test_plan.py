import tabletrail
from tests.support.html import link


def outline(plan):
    return [
        (each.name, each.natural_key, [(c.name, c.sql, c.references) for c in each.columns]) for each in plan.relations
    ]


def test_plan_shows_what_the_crawl_then_makes(fleet):
    for n in fleet.ships:  # "Next" leads to the next ship, not to more of this one.
        fleet.overrides[f"/ship/{n}"] = fleet._ship(n) + link(f"/ship/{n + 1}", "Next")
    preview = tabletrail.plan(fleet.url, delay=0, site_file={"links": {"skip": {"columns": ["Shp"]}}})
    assert [(each.header, each.links, each.sampled) for each in preview.links] == [("Ship", 12, 4)]
    assert len(fleet.server.paths) == preview.pages == 7
    assert any("column Shp" in notice for notice in preview.notices)
    assert outline(preview.plan) == outline(fleet.crawl().plan())


def test_a_file_of_urls_is_crawled(fleet, cli, tmp_path):
    (path := tmp_path / "ships.txt").write_text("".join(f"{fleet.server.url(f'/ship/{n}')}\n" for n in fleet.ships))
    report = cli("crawl", path, "--name", "fleet", "--db", fleet.db, "--delay", 0, "--json").json()
    assert sorted(relation["rows"] for relation in report["relations"]) == [12, 24]
    assert len(fleet.server.paths) == 12
