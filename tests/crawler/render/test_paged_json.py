"""Lists whose rows come from JSON that can be paged, in real Chromium."""

import json
from urllib.parse import parse_qsl

import pytest

import tabletrail
from tabletrail.config.settings import Settings
from tabletrail.crawler.fetch import fetch
from tests.support.browser import needs_chromium
from tests.support.html import details, page
from tests.support.site import Response

pytestmark = needs_chromium

SHIPS = [
    {"id": 500 + n * 7, "name": f"{'Petrel Fulmar Gannet Skua Tern'.split()[n % 5]} {'ABCDEFGHIJ'[n // 5]}", "t": n * n}
    for n in range(42)
]
TABLE = "<table><thead><tr><th>Ship<th>Tonnes<tbody id=rows></table>"
DRAW = """const html = (ships) =>
    ships.map((ship) =>
        `<tr style="height:250px"><td><a href="/ships/${ship.id}">${ship.name}</a><td>${ship.t} t`).join("");
    let at = 0;"""


def as_json(value):
    return Response(json.dumps(value), headers={"Content-Type": "application/json"})


def app(markup, script):
    return page("Fleet", TABLE, markup, f"<script>{DRAW}{script}</script>")


def by_page(request):
    start = (int(dict(parse_qsl(request.path.partition("?")[2]))["page"]) - 1) * 5
    return as_json({"ships": SHIPS[start : start + 5], "total": len(SHIPS)})


def numbered(draw="html(ships)", most=9):
    """Its "Next" goes no further than page `most`."""
    return app(
        "<button id=on>Next</button>",
        f"""const show = async () => {{
            const {{ships}} = await (await fetch(`/api?page=${{++at}}&_=${{Date.now()}}`)).json();
            rows.innerHTML = {draw}; on.disabled = at == {most} }};
        on.onclick = show; show();""",
    )


def by_offset(request):
    sent = dict(parse_qsl(request.body.decode()))
    if request.headers["X-Token"] != "t0ken":
        return Response("", 403)
    return as_json({"recordsFiltered": len(SHIPS), "data": SHIPS[int(sent["start"]) :][: min(int(sent["length"]), 12)]})


def by_cursor(request):
    start = int((json.loads(request.body)["variables"]["after"] or "c0")[1:])
    following = {"hasNextPage": start + 5 < len(SHIPS), "endCursor": f"c{start + 5}"}
    return as_json({"data": {"ships": {"nodes": SHIPS[start : start + 5], "pageInfo": following}}})


SITES = {
    "pages": {"/": numbered(), "/api": by_page},
    "a posted offset": {
        "/": app(
            "<button id=on>Load more</button>",
            """on.onclick = async () => {
                const body = new URLSearchParams({start: at, length: 5});
                const reply = await fetch("/api", {method: "POST", body, headers: {"X-Token": "t0ken"}});
                const {data} = await reply.json();
                at += data.length; rows.insertAdjacentHTML("beforeend", html(data)) }; on.click();""",
        ),
        "/api": by_offset,
    },
    "a cursor, on scrolling": {
        "/": app(
            "<div id=end></div>",
            """let after = null; new IntersectionObserver(async ([seen]) => {
                if (!seen.isIntersecting) return;
                const body = JSON.stringify({query: "{ships}", variables: {after}});
                const {ships} = (await (await fetch("/api", {method: "POST", body})).json()).data;
                after = ships.pageInfo.endCursor;
                rows.insertAdjacentHTML("beforeend", html(ships.nodes)) }).observe(end);""",
        ),
        "/api": by_cursor,
    },
}


def crawl(server, db, path="/", **options):
    return tabletrail.crawl(server.url(path), name="fleet", db=db, delay=0, render=True, **{"depth": 0} | options)


def ships_in(site, columns="ship, tonnes, url"):
    [name] = [name for name in site.relations if "tonnes" in site.table(name).columns]
    return [tuple(row) for row in site.query(f"SELECT {columns} FROM {name} ORDER BY tonnes")]


def as_shown(server):
    return [(ship["name"], ship["t"], server.url(f"/ships/{ship['id']}")) for ship in SHIPS]


@pytest.mark.parametrize("name", SITES)
def test_the_json_is_paged_past_the_limit_on_presses_and_keeps_the_pages_columns_and_links(serve, db, limits, name):
    limits(actions=6, batch_records=15)
    server = serve(dict(SITES[name]))
    site = crawl(server, db)
    assert site.report.complete and ships_in(site) == as_shown(server)
    assert len(set(ships_in(site, "_url"))) > 1


def test_each_batch_searches_first_and_has_the_chosen_option(serve, db, limits):
    def api(request):
        sent = dict(parse_qsl(request.path.partition("?")[2]))
        found = SHIPS[:36] if sent["year"] == "2023" else SHIPS[36:]
        return as_json({"ships": found[int(sent["page"]) * 5 - 5 :][:5], "total": len(found)})

    limits(batch_records=15)
    controls = """<label>Year <select id=year><option>2023<option>2024</select></label>
        <button onclick="at = 0; show()">Search</button><button id=on hidden onclick="show()">Next</button>"""
    script = """const show = async () => {
        const {ships, total} = await (await fetch(`/api?year=${year.value}&page=${++at}`)).json();
        rows.innerHTML = html(ships); on.hidden = at * 5 >= total }"""
    site = crawl(serve({"/": app(controls, script), "/api": api}), db)
    assert site.report.complete and ships_in(site, "year") == [(2023,)] * 36 + [(2024,)] * 6


def test_a_server_that_begins_again_after_the_last_page_adds_no_rows(serve):
    def api(request):
        start = (int(dict(parse_qsl(request.path.partition("?")[2]))["page"]) - 1) * 5
        return as_json({"ships": SHIPS[start : start + 5] or SHIPS[:5]})

    [fetched] = fetch([serve({"/": numbered(), "/api": api}).url()], Settings(render=True, delay=0))
    assert fetched.body.count(b'href="/ships/') == len(SHIPS)


@pytest.mark.parametrize(
    ("query", "ends"),
    [
        ("startRow=${at * 5}&endRow=${at * 5 + 5}", lambda sent: (sent["startRow"], sent["endRow"])),
        ("start=${at * 5}&hasta=${at * 5 + 5}", lambda sent: (sent["start"], sent["hasta"])),
        ("skip=${at * 5}&page=${at + 1}", lambda sent: (sent["page"] * 5 - 5, sent["page"] * 5)),
        ("page=${at * 5}", lambda sent: (sent["page"], sent["page"] + 5)),
        ("start=${at}", lambda sent: (sent["start"] * 5, sent["start"] * 5 + 5)),
    ],
)
def test_the_json_is_paged_only_as_the_script_would(serve, query, ends):
    def api(request):
        sent = {name: int(value) for name, value in parse_qsl(request.path.partition("?")[2])}
        return as_json(SHIPS[slice(*ends(sent))])

    script = f"""(on.onclick = async () => {{
        rows.innerHTML = html(await (await fetch(`/api?{query}`)).json()); on.disabled = ++at == 9 }})()"""
    server = serve({"/": app("<button id=on>Next</button>", script), "/api": api})
    [fetched] = fetch([server.url()], Settings(render=True, delay=0))
    assert fetched.body.count(b'href="/ships/') == len(SHIPS)


def test_an_offset_is_paged_in_fewer_requests(serve):
    server = serve(dict(SITES["a posted offset"]))
    [fetched] = fetch([server.url()], Settings(render=True, delay=0))
    assert fetched.body.count(b'href="/ships/') == len(SHIPS) and server.paths.count("/api") == 5


def test_a_list_that_was_pressed_keeps_its_rows_and_is_resumed_and_built_offline(serve, db, limits):
    def ship(request):
        return page("Ship", details({"Owner": f"Owner {request.path[7:]}", "Crew": request.path[-2:], "Flag": "Malta"}))

    server = serve({"/": numbered().replace("page=", "x="), "*": ship})
    server.pages["/api"] = lambda request: by_page(type(request)("GET", request.path.replace("x=", "page="), {}))
    before = ships_in(crawl(server, db, "/#/ships", depth=1), "_id, ship, url")
    assert len(before) == len(SHIPS)

    limits(batch_records=15)
    server.pages["/"] = numbered(most=3)
    assert not crawl(server, db, "/#/ships", depth=1, max_pages=2).report.complete
    server.requests.clear()
    site = crawl(server, db, "/#/ships", depth=1, max_pages=100)
    assert site.report.complete and not site.report.changed and not any("page=4" in path for path in server.paths)
    server.close()
    assert ships_in(site.build(), "_id, ship, url") == before


@pytest.mark.parametrize(
    "draw",
    ["html(ships.slice(0, 5))", "html(ships.map((ship, n) => ({...ship, name: `${at * 5 - 4 + n}. ${ship.name}`})))"],
)
def test_a_script_that_cuts_or_numbers_what_it_is_given_is_pressed(serve, db, limits, draw):
    limits(batch_records=15)
    site = crawl(serve({"/": numbered(draw), "/api": by_page}), db)
    names = [f"{n + 1}. {ship['name']}" if "name" in draw else ship["name"] for n, ship in enumerate(SHIPS)]
    assert site.report.complete and [name for (name,) in ships_in(site, "ship")] == names


def test_a_later_batch_that_fails_removes_nothing(serve, db, limits):
    limits(batch_records=15)
    server = serve(dict(SITES["pages"]))
    crawl(server, db)
    server.pages["/api"] = lambda request: as_json({"ships": []}) if "page=8" in request.path else by_page(request)
    site = crawl(server, db)
    assert not site.report.complete and ships_in(site) == as_shown(server)
