"""Text that only a linked stylesheet hides is no part of a value."""

import time

import pytest

from tabletrail.crawler.gather import reread
from tests.crawler.support import detail, listing
from tests.support.postgres import sql
from tests.support.site import Response, redirect

HEAD = '<link rel="stylesheet" href="/main.css"><link rel="stylesheet" href="http://localhost:{}/other.css">'


def slow_sheet(request):
    time.sleep(0.1)
    return Response(".key { display: none }", headers={"Content-Type": "text/css"})


@pytest.fixture
def site(serve):
    paths = [f"/ship/{n}" for n in range(4)]
    site = serve({"/": listing(paths), "/main.css": redirect("/v2.css"), "/v2.css": slow_sheet})
    site.pages |= {path: HEAD.format(site.port) + detail(path, cargo="<i class=key>007</i>Salt") for path in paths}
    return site


def cargoes(crawled):
    return {rows[0][1] for path, rows in crawled.rows.items() if path != "/"}


def test_a_sheet_is_fetched_once_and_kept_for_reading_offline(site, stored):
    crawled = stored(site.url())
    crawled.gather()
    assert cargoes(crawled) == {"Salt"}
    assert [path for path in site.paths if "css" in path] == ["/main.css", "/v2.css"]
    assert len(crawled.pages) == 5

    site.requests.clear()
    sql(crawled.db, "UPDATE _tabletrail.snapshot SET fingerprint = ''")
    assert reread(crawled.db, crawled.id, crawled.settings) == 5
    assert (cargoes(crawled), site.requests) == ({"Salt"}, [])


def test_a_sheet_that_fails_stays_and_one_that_changes_counts(site, stored):
    crawled = stored(site.url())
    crawled.gather()
    site.pages["/v2.css"] = Response(status=500)
    crawled.gather(refetch=True)
    assert cargoes(crawled) == {"Salt"}
    site.pages["/v2.css"] = ".key { color: red }"
    crawled.gather(refetch=True)
    assert cargoes(crawled) == {"007\nSalt"}


def test_robots_txt_covers_sheets(site, stored):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /main.css"
    crawled = stored(site.url())
    crawled.gather()
    assert cargoes(crawled) == {"007\nSalt"}
    assert "/main.css" not in site.paths
