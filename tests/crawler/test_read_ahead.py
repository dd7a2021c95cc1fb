"""A long list's next page is asked for before this one is read, and never one that the walk would not ask for."""

import json
from urllib.parse import parse_qsl

import pytest

from tabletrail.config.settings import LinkChoice, Links, Scope
from tabletrail.crawler.crawl import Crawl
from tests.crawler.support import link, page, table
from tests.support.site import Response

PAGES, SIZE = 24, 8
KINDS = ("link", "form", "json")


def ships(number):
    return [[f"Ship {n}", f"Yard {n % 5}", str(1000 + 7 * n)] for n in range((number - 1) * SIZE, number * SIZE)]


def number_in(request):
    return int(dict(parse_qsl(request.body.decode() or request.path.partition("?")[2])).get("page", 1))


def paged(kind, past_the_end=None, rows_of=ships):
    """With `past_the_end`, which gives the rows of such a page, "Next" is always there."""

    def answer(request):
        number = number_in(request)
        rows = rows_of(number) if number <= PAGES else past_the_end()
        following = f"/ships?page={number + 1}" if past_the_end or number < PAGES else None
        if kind == "json":
            records = [dict(zip(("ship", "yard", "tonnes"), row, strict=True)) for row in rows]
            body = json.dumps({"next": following, "results": records})
            return Response(body, headers={"Content-Type": "application/json"})
        button = f'<form method="post"><button name="page" value="{number + 1}">Next</button></form>'
        more = "" if not following else button if kind == "form" else link(following, "Next")
        return page("Ships", table(["Ship", "Yard", "Tonnes"], rows), f"<p>Page {number}</p>", more)

    return {"/ships": answer}


def asked(site):
    return [number_in(request) for request in site.requests if request.path != "/robots.txt"]


@pytest.fixture
def early(monkeypatch):
    """The keys of the pages that were asked for ahead of the walk."""
    keys, may_ask = [], Crawl._may_ask_early

    def noting(crawl, key, ahead):
        if allowed := may_ask(crawl, key, ahead):
            keys.append(key)
        return allowed

    monkeypatch.setattr(Crawl, "_may_ask_early", noting)
    return keys


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "past_the_end", [None, list, lambda: ships(PAGES), lambda: ships(1)], ids=["stops", "empty", "last", "first"]
)
def test_the_requests_and_rows_are_those_of_a_crawl_that_waits(serve, stored, early, kind, past_the_end):
    site = serve(paged(kind, past_the_end))
    waiting = stored(site.url("/ships"), delay=0.001)
    waiting.gather()
    expected = asked(site)
    assert not early

    site.requests.clear()
    ahead = stored(site.url("/ships"))
    ahead.gather()
    assert len(early) > PAGES // 2
    assert asked(site) == expected
    assert ahead.rows == waiting.rows
    assert {row[0] for rows in ahead.rows.values() for row in rows} >= {f"Ship {n}" for n in range(PAGES * SIZE)}


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_limit_holds(serve, stored, kind):
    site = serve(paged(kind))
    assert stored(site.url("/ships"), max_pages=12).gather().cut_short
    assert max(asked(site)) == 12


@pytest.mark.parametrize("kind", ["link", "json"])
@pytest.mark.parametrize(
    "bound", [{"scope": Scope(deny=["page=13"])}, {"links": Links(skip=LinkChoice(patterns=["page=13"]))}]
)
def test_a_page_that_the_user_left_out_is_not_asked_for(serve, stored, kind, bound):
    site = serve(paged(kind))
    stored(site.url("/ships"), **bound).gather()
    assert max(asked(site)) == 12


def test_rows_are_opened_before_the_session_leaves_their_page(serve, stored, early):
    def with_buttons(number):
        button = '<form method="post"><button name="open" value="{}">Details</button></form>'
        return [[*row[:2], button.format(row[0]) if number == 12 else row[2]] for row in ships(number)]

    pages = paged("form", rows_of=with_buttons)
    opened = page("Ship", table(["Date", "Cargo"], [["2020-01-02", "Salt"], ["2020-03-04", "Rope"]]))
    site = serve({"/ships": lambda request: opened if b"open" in request.body else pages["/ships"](request)})
    stored(site.url("/ships")).gather()

    sent = [request.body.decode() for request in site.requests if request.body]
    assert early
    assert len(sent) == len(set(sent))
    assert [each[:4] for each in sent[sent.index("page=12") + 1 : sent.index("page=13")]] == ["open"] * SIZE


def test_a_page_that_fails_ends_the_list_there(serve, stored):
    pages = paged("link")
    site = serve({"/ships?page=15": Response("Gone", 403)} | pages)
    gathered = stored(site.url("/ships")).gather()
    assert (gathered.failed, gathered.rows, asked(site)) == (1, 14 * SIZE, list(range(1, 16)))
