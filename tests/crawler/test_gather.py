import asyncio
import gzip
import subprocess
import sys
from collections import Counter

import pytest

from tabletrail.errors import UsageError
from tabletrail.graph.search import MOST_PAGES
from tests.crawler.support import detail, fleet, link, listing, page
from tests.support.postgres import sql
from tests.support.site import Response, redirect


def test_a_site_is_stored_with_each_page_fetched_once(serve, stored):
    site = serve(fleet(35))
    ours, reports = stored(site.url("/ships/1")), []
    gathered = ours.gather(progress=reports.append)

    assert sorted(site.paths) == sorted(site.pages)
    assert (gathered.fetched, gathered.rows, gathered.pages_with_tables, gathered.queued) == (39, 105, 39, 0)
    assert (gathered.problems, gathered.notices, gathered.cut_short, gathered.changed) == ([], [], False, True)
    assert reports[-1].fetched == 39
    assert ours.rows["/ship/7"][1] == ["2020-03-04", "Rope for Ship 7", "7"]
    assert (ours.pages["/ships/4"].depth, ours.pages["/ship/34"].depth) == (0, 1)
    assert not any(visit.unread for visit in ours.visits.values())
    assert all(request.headers["User-Agent"].startswith("tabletrail/") for request in site.requests)
    cell = "SELECT content -> 'rows' -> 0 ->> 0 FROM _tabletrail.page_table WHERE snapshot_id = %s AND position = 0"
    assert sql(ours.db, cell, [ours.visits["/ships/2"].snapshot]) == [("Ship 10",)]

    sql(ours.db, "DELETE FROM _tabletrail.site")
    assert sql(ours.db, "SELECT 1 FROM _tabletrail.page UNION SELECT 1 FROM _tabletrail.page_table") == []


def test_what_is_not_read_is_reported_by_reason(serve, stored, cli):
    other = serve({}, host="127.0.0.2")
    paths = ["/ok", "/dead", "/dead2", "/broken", "/private/x", "/photo", "/away", "/loop", "/a.pdf", other.url("/x")]
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private/",
            "/": listing(paths),
            "/ok": listing(["/deep1", "/deep2"], heading="Fleet"),
            "/broken": Response("", 500),
            "/photo": Response(iter(lambda: b"x" * 9999, None), headers={"Content-Type": "image/png"}),
            "/away": redirect(other.url("/y")),
            "/loop": redirect("/pool"),
            "/pool": redirect("/loop"),
        }
    )
    ours = stored(site.url(), depth=1)
    gathered = ours.gather()

    assert {(each.state, each.reason, each.count) for each in gathered.problems} == {
        ("failed", "HTTP 500 Internal Server Error", 1),
        ("failed", "redirects in a loop", 1),
        ("gone", "HTTP 404 Not Found", 2),
        ("skipped", "forbidden by robots.txt", 1),
        ("skipped", "not a web page (image/png)", 1),
        ("skipped", "redirects off the site", 1),
    }
    assert (gathered.failed, gathered.skipped, gathered.too_deep) == (2, 5, 2)
    assert not other.requests
    assert not {"/a.pdf", "/private/x", "/deep1"} & set(site.paths)
    assert len(cli("pages", "--db", ours.db, "--format", "json").json()) == 7
    failed = cli("pages", "--db", ours.db, "--state", "failed").stdout
    assert "/broken" in failed and "HTTP 500" in failed and "/dead" not in failed


def test_a_redirect_is_a_page_of_its_own_and_a_start_redirect_widens_the_scope(serve, stored):
    def wants_cookie(request):
        return detail("Shy") if "seen=1" in request.headers.get("Cookie", "") else redirect("/cookie")

    home = serve(
        {
            "/list": listing(["/old", "/older", "/new", "/meta", "/shy", "/spelt"]),
            "/old": redirect("/new#top", 301),
            "/older": redirect("/old"),
            "/meta": '<meta http-equiv="refresh" content="0; url=/new">',
            "/new": detail("New"),
            "/shy": wants_cookie,
            "/cookie": Response(status=302, headers={"Location": "/shy", "Set-Cookie": "seen=1"}),
            "/spelt": redirect("/spelt;jsessionid=1"),
            "/spelt;jsessionid=1": detail("Spelt"),
        },
        host="127.0.0.2",
    )
    ours = stored(serve({"/": redirect(home.url("/list"))}).url(), depth=1)

    assert ours.gather().problems == []
    assert Counter(home.paths)["/new"] == 1
    assert set(ours.rows) == {"/list", "/new", "/shy", "/spelt"}
    assert [ours.visits[path].redirect for path in ("/old", "/meta")] == [home.url("/new")] * 2


def test_an_endless_chain_of_redirects_ends(serve, stored):
    site = serve({"*": lambda request: redirect(request.path + "x")})
    assert stored(site.url()).gather().start_failures == {site.url(): "redirects in a loop"}


def test_next_links_do_not_wander(serve, stored):
    def invoice(request):
        number = int(request.path.rpartition("/")[2])
        return detail("Invoice", link(f"/invoice/{number + 1}", "Next"), cargo=f"Lot {number}")

    def endless(request):
        number = int(request.path.partition("=")[2] or 1)
        paths = ["/invoice/1", "/invoice/2"] if number == 1 else ["/chapter/ropes", "/invoice/2"]
        return listing(paths, link(f"/?page={number + 1}", "Next"))

    chapters = {f"/chapter/{a}": detail(a, link(b, "Next")) for a, b in [("ropes", "sails"), ("sails", "masts")]}
    site = serve({"/": endless, "/robots.txt": "", "*": invoice} | chapters)
    stored(site.url()).gather()
    assert sorted(site.paths) == [
        "/",
        "/?page=2",
        "/?page=3",
        "/chapter/ropes",
        "/chapter/sails",
        "/invoice/1",
        "/invoice/2",
    ]


def test_a_limit_cuts_each_run_short_and_the_next_goes_on(serve, stored):
    site = serve(fleet(20) | {"/ship/0": Response("", 403)})
    ours = stored(site.url("/ships/1"), max_pages=9)
    first = ours.gather()
    assert (first.cut_short, first.resumed, len(site.paths)) == (True, False, 9)
    assert sum(visit.unread for visit in ours.visits.values()) == first.queued + first.failed

    runs = [ours.gather(), ours.gather()]
    assert [(each.resumed, each.cut_short) for each in runs] == [(True, True), (True, False)]
    assert [path for path, count in Counter(site.paths).items() if count > 1] == ["/ship/0"]
    assert len(ours.rows) == 21
    assert not ours.gather().resumed


def test_a_failing_or_changed_start_leaves_no_pass_stuck(serve, stored):
    site = serve(fleet(4) | {"/down": Response("", 503)})
    ours = stored(site.url("/down"))
    assert ours.gather().start_failures == {site.url("/down"): "HTTP 503 Service Unavailable"}

    ours.settings.start, ours.settings.max_pages = [site.url("/ships/1")], 2
    assert ours.gather().cut_short
    ours.settings.start, ours.settings.max_pages = [site.url("/down"), site.url("/ships/1")], 1
    assert ours.gather().failed == 1
    assert ours.gather().fetched == 1
    ours.settings.start = [site.url("/ship/3")]
    assert not ours.gather().cut_short
    assert not ours.gather().resumed
    assert set(ours.visits) == {"/ship/3"}


def test_the_search_from_a_home_page_is_bounded(serve, stored):
    def maze(request):
        return page("Essay", *(link(f"{request.path}-{n}", "An essay") for n in range(30)))

    home = page("Home", *(link(f"/essay{n}", "An essay") for n in range(300)), link("/open-data", "Data"))
    site = serve(fleet(12) | {"/": home, "/open-data": page("Data", link("/ships/1", "Our ships")), "*": maze})
    ours = stored(site.url(), depth=1)
    gathered = ours.gather()

    assert gathered.pages_with_tables == 14
    assert len(site.paths) == 1 + MOST_PAGES + 13
    assert gathered.notices == [
        "the data did not come from the start page: 100 pages that it leads to were searched, and 3,142 links left "
        f"untried. It came from {site.url('/ships/1')}"
    ]


def test_a_sitemap_is_followed_for_as_long_as_it_leads_to_tables(serve, stored):
    site = serve({f"/ship/{n}": detail(f"Ship {n}") for n in range(150)})
    urls = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in site.pages)
    index = f"<sitemapindex><sitemap><loc>{site.url('/ships.xml.gz')}</loc></sitemap></sitemapindex>"
    site.pages["/ships.xml.gz"] = Response(
        gzip.compress(f"<urlset>{urls}</urlset>".encode()), headers={"Content-Type": "application/gzip"}
    )
    site.pages["/sitemap.xml"] = Response(index, headers={"Content-Type": "application/xml"})
    assert stored(site.url("/sitemap.xml")).gather().pages_with_tables == 150


def test_a_malformed_start_url_is_refused_without_its_password(stored):
    with pytest.raises(UsageError, match="not a web address") as error:
        stored("http://ann:hunter2@exa mple.org/").gather()
    assert "hunter2" not in str(error.value)


def test_it_runs_in_async_code_in_threads_and_in_a_script_without_a_guard(serve, stored, tmp_path):
    site = serve(fleet(2))

    async def both():
        in_thread = asyncio.create_task(asyncio.to_thread(stored(site.url("/ships/1")).gather))
        await asyncio.sleep(0)
        return stored(site.url("/ships/1")).gather(), await in_thread

    assert [each.fetched for each in asyncio.run(both())] == [3, 3]
    script = tmp_path / "script.py"
    script.write_text(
        "from tabletrail.crawler.fetch import fetch\nfrom tabletrail.config.settings import Settings\n"
        f"print([page.status for page in fetch([{site.url('/ship/1')!r}], Settings(delay=0))])"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "[200]\n"
