from datetime import UTC, datetime, timedelta

import pytest

from tabletrail.config.settings import LinkChoice
from tabletrail.crawler.gather import reread
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.store.pages.stored import StoredPages, prune_snapshots
from tabletrail.store.server.connection import connect
from tests.crawler.support import detail, fleet, link, listing, page, table
from tests.support.postgres import sql
from tests.support.site import Response, redirect


def validated(html, name, value, asked_with):
    return lambda request: (
        Response(status=304) if request.headers.get(asked_with) == value else Response(html, headers={name: value})
    )


def snapshots(ours):
    return sql(ours.db, "SELECT count(*) FROM _tabletrail.snapshot")[0][0]


def test_an_unchanged_site_changes_nothing(serve, stored):
    pages = fleet(4)
    monday = "Mon, 01 Jan 2024 00:00:00 GMT"
    site = serve(pages)
    pages["/ships/1"] = validated(pages["/ships/1"], "ETag", '"a"', "If-None-Match")
    pages["/ship/0"] = validated(pages["/ship/0"], "Last-Modified", monday, "If-Modified-Since")
    pages["/ship/1"] = lambda request: detail("Ship 1", f"<!-- Visitor {len(site.requests)} -->")
    ours = stored(site.url("/ships/1"))
    ours.gather()
    assert ours.gather().changed, "it has not been published yet"
    ours.publish()
    before = ours.visits

    again = ours.gather()
    assert (again.fetched, again.unchanged, again.rows, again.changed) == (5, 5, 0, False)
    assert (ours.visits, snapshots(ours)) == (before, 5)
    last = {request.path: request.headers for request in site.requests}
    assert (last["/ships/1"]["If-None-Match"], last["/ship/0"]["If-Modified-Since"]) == ('"a"', monday)

    pages["/ship/2"] = detail("Ship 2", cargo="Tea")
    again = ours.gather()
    assert (again.unchanged, again.changed, ours.rows["/ship/2"][0][1]) == (4, True, "Tea")


def test_a_bad_answer_loses_nothing(serve, stored):
    def hang_up(request):
        raise ConnectionError

    site = serve(fleet(20))
    ours = stored(site.url("/ships/1"))
    ours.gather()
    ours.publish()
    before = ours.rows
    login = page("Sign in", "<form><table><tr><th>User</th><td><input></td></tr></table></form>")
    bad = {
        "/ships/1": Response("", 500),
        "/ships/2": page("Back soon"),
        "/ship/1": Response("", 401),
        "/ship/2": Response("", 403),
        "/ship/3": hang_up,
        "/ship/4": redirect("/gate"),
        "/ship/5": redirect("http://127.0.0.2:1/sso"),
        "/ship/6": Response("Back soon", headers={"Content-Type": "text/plain"}),
        "/ship/7": login,
        "/ship/8": redirect("/ship/9"),
        "/ship/9": redirect("/ship/8"),
        "/ship/10": redirect("/ship/4"),
        "/ship/11": "",
    }
    site.pages |= bad | {"/gate": redirect("/login"), "/login": login}
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /ship/19"

    gathered = ours.gather()
    assert {path: rows for path, rows in ours.rows.items() if rows} == before
    assert {path for path, visit in ours.visits.items() if visit.unread} == {*bad, "/ship/19"}
    assert (gathered.failed, gathered.skipped, gathered.unchanged, gathered.changed) == (len(bad), 1, 8, True)

    site.pages |= fleet(20)
    site.requests.clear()
    assert ours.gather(retry_failed=True).failed == 0
    assert sorted(site.paths) == sorted(bad)


def test_a_url_that_redirected_to_tables_loses_nothing_either(serve, stored):
    hops = {f"/go/{n}": redirect(f"/via/{n}") for n in range(3)} | {
        f"/via/{n}": redirect(f"/ship/{n}") for n in range(3)
    }
    site = serve(fleet(3) | hops | {"/": redirect("/list"), "/list": listing(["/go/0", "/go/1", "/go/2"])})
    ours = stored(site.url())
    ours.gather()
    before = ours.visits
    site.pages |= {"/": redirect("/soon"), "/go/0": redirect("/soon"), "/go/1": page("Soon"), "/soon": page("Soon")}

    assert ours.gather().failed == 3
    after = ours.visits
    assert all(
        (after[path].redirect, after[path].snapshot) == (old.redirect, old.snapshot) for path, old in before.items()
    )


def test_real_removals_and_moves_are_taken(serve, stored):
    def wants_cookie(request):
        return detail("Ship 6") if request.headers.get("Cookie") else redirect("/cookie")

    site = serve(fleet(8))
    ours = stored(site.url("/ships/1"))
    ours.gather()
    site.pages |= {
        "/ships/1": listing([f"/ship/{n}" for n in range(7)]),
        "/ship/0": Response("", 404),
        "/ship/1": Response("", 410),
        "/ship/2": page("Ship 2", table(["Date", "Cargo", "Crates"], [])),
        "/ship/3": redirect("/vessel/3"),
        "/vessel/3": detail("Ship 3"),
        "/ship/4": page(
            "Ship 4", table(["Day", "Goods", "Boxes"], [["2020-01-02", "Tea", 1], ["2020-01-03", "Tar", 2]])
        ),
        "/ship/5": page("Sold"),
        "/ship/6": wants_cookie,
        "/cookie": Response(status=302, headers={"Location": "/ship/6", "Set-Cookie": "seen=1"}),
    }
    failed = [url for each in ours.gather().problems if each.state == "failed" for url in each.examples]
    assert sorted(failed) == [site.url(f"/ship/{n}") for n in (0, 1, 5)]
    assert ours.gather(accept_removals=True).failed == 0
    assert {path for path, rows in ours.rows.items() if rows} == {"/ships/1", "/vessel/3", "/ship/4", "/ship/6"}
    assert not any(visit.unread for visit in ours.visits.values())
    assert ours.pages["/ship/7"].state == "unlinked"

    def prune(before):
        with connect(ours.db) as connection:
            return prune_snapshots(connection, ours.id, before)

    kept, now = ours.rows, datetime.now(UTC)
    assert prune(now - timedelta(days=1)) == 0
    assert prune(now) == 9
    assert (ours.rows, snapshots(ours)) == (kept, len(kept))


def test_an_interrupted_recrawl_shows_what_it_did_not_reach_as_unread(serve, stored):
    site = serve(fleet(20))
    ours = stored(site.url("/ships/1"))
    ours.gather()
    site.pages["/ships/1"] = listing(["/ship/0", "/ship/1"], link("/ships/1?after=1", "Next"))
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.7"

    def stop(progress):
        if progress.fetched:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ours.gather(progress=stop)
    visits = ours.visits
    with connect(ours.db) as connection:
        assert site.url("/ships/1?after=1") in SiteGraph(StoredPages(connection, ours.id), ours.settings).gaps
    assert [path for path, visit in visits.items() if not visit.unread] == ["/ships/1"]


def test_stored_pages_are_read_again_when_the_settings_change(serve, stored):
    site = serve(fleet(3))
    ours = stored(site.url("/ships/1"))
    ours.gather()
    before, requests = ours.visits, len(site.requests)
    assert reread(ours.db, ours.id, ours.settings) == 0

    ours.settings.links.skip = LinkChoice(patterns=["/ship/1$"])
    assert [reread(ours.db, ours.id, ours.settings) for _ in range(2)] == [4, 0]
    after = ours.visits
    assert [each.url for each in after["/ships/1"].outline.follow] == [site.url("/ship/0"), site.url("/ship/2")]
    assert after["/ship/0"] == before["/ship/0"]
    assert len(site.requests) == requests


def test_a_mistyped_start_url_spoils_nothing(serve, stored):
    site = serve(fleet(3) | {"/shops": page("Shops")})
    ours = stored(site.url("/ships/1"))
    ours.gather()
    before = ours.visits
    ours.settings.start = [site.url("/shops"), site.url("/shins")]
    assert ours.gather().pages_with_tables == 0
    assert {path: visit for path, visit in ours.visits.items() if path in before} == before

    ours.settings.start = [site.url("/ships/1")]
    assert ours.gather().unchanged == 4
    assert ours.visits == before


@pytest.mark.parametrize("outage", [page("Down for maintenance"), redirect("/login")])
def test_a_page_of_facts_keeps_its_reading_through_an_outage(serve, stored, outage):
    terms = page("Ada", "<dl><dt>Crew</dt><dd>4</dd></dl>")
    site = serve({"/": listing(["/ship/1", "/ship/2"]), "/ship/1": terms, "/ship/2": terms, "/login": page("Log in")})
    ours = stored(site.url("/"))
    ours.gather()
    site.pages.update({"/ship/1": outage, "/ship/2": terms.replace("4", "5")})
    assert ours.gather().failed == 1
    assert [ours.visits[f"/ship/{n}"].outline.page.facts for n in (1, 2)] == [{"Crew": "4"}, {"Crew": "5"}]
    assert ours.gather(accept_removals=True).failed == 0


def test_a_walk_that_may_fetch_nothing_still_reads_outdated_pages_again(serve, stored):
    site = serve(fleet(3))
    ours = stored(site.url("/ships/1"))
    ours.gather()
    requests = len(site.paths)
    ours.settings.max_pages, ours.settings.links.skip = 0, LinkChoice(patterns=["/ship/1$"])
    ours.gather()
    assert len(ours.visits["/ships/1"].outline.follow) == 2
    assert len(site.paths) == requests


def test_a_last_page_with_one_card_is_read_as_part_of_its_list(serve, stored):
    def cards(numbers, *after):
        card = '<article class="job"><h2>{}</h2><span class="town">Saltby</span> <time>2024-01-{:02}</time></article>'
        return page("Jobs", *(card.format(link(f"/job/{n}", f"Net mender {n}"), n) for n in numbers), *after)

    site = serve({"/": cards(range(1, 7), link("/?page=2", "Next")), "/?page=2": cards([7])})
    ours = stored(site.url(), depth=0)
    ours.gather()
    ours.settings.links.skip = LinkChoice(patterns=["/other"])
    assert reread(ours.db, ours.id, ours.settings) == 2
    assert [row[0] for row in ours.rows["/?page=2"]] == ["Net mender 7"]
