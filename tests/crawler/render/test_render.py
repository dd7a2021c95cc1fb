"""In real Chromium. Every host here is a server of the test's own, on loopback."""

import json
import select
import socket

import pytest
from msgspec.structs import replace

from tabletrail.config.settings import Credentials, Scope, Settings
from tabletrail.crawler import fetch as fetching
from tabletrail.crawler.download import client
from tabletrail.crawler.reading import read_page
from tabletrail.runs import crawl
from tabletrail.runs.options import RunOptions
from tests.support.browser import needs_chromium
from tests.support.html import details, page
from tests.support.postgres import sql
from tests.support.site import Response, redirect

pytestmark = needs_chromium

SHIPS = [["Tern", 1200], ["Skua", 800], ["Petrel", 950]]
FILL = """const fill = (ships) => document.querySelector("tbody").innerHTML =
  ships.map(([name, tonnes]) => `<tr><td><a href="/ships/${name}">${name}</a><td>${tonnes}`).join("");"""


def scripted(script, *more):
    table = "<table><caption>Ships</caption><thead><tr><th>Ship<th>Tonnes<tbody></table>"
    return page("Fleet", table, *more, f"<script>{FILL}{script}</script>")


def loading(url, options="{}"):
    return scripted(f"fetch('{url}', {options}).then((reply) => reply.json()).then(fill)")


def data(value=SHIPS):
    return Response(json.dumps(value), headers={"Content-Type": "application/json"})


def render(site, *paths, **settings):
    return list(fetching.fetch(list(map(site.url, paths)), Settings(render=True, delay=0, **settings)))


def rows(fetched):
    assert not fetched.error
    _, tables = read_page(fetched.body, fetched.url, fetched.content_type, Settings())
    return [row for table in tables for row in table.rows]


def test_a_crawl_reads_a_table_that_a_script_builds_and_trusts_no_304(db, serve, monkeypatch):
    def shell(request):
        html = scripted("") + '<script src="/app.js"></script>'
        return Response(status=304) if request.headers["If-None-Match"] else Response(html, headers={"ETag": '"1"'})

    def ship(request):
        table = details({"Builder": f"{request.path[7:]} Yard", "Crew": len(request.path), "Flag": "Malta"})
        return page("Ship", f'<script src="/lib.js"></script><script>document.write({json.dumps(table)})</script>')

    app = "fetch('/ships.json').then((reply) => reply.json()).then(fill)"
    site = serve({"/": shell, "/app.js": app, "/lib.js": "", "/ships.json": data(), "/robots.txt": "", "*": ship})
    assert crawl.crawl(RunOptions([site.url()], name="fleet", delay=0, render=True), db).complete
    [details_of] = {name for (name,) in sql(db, "SELECT tablename FROM pg_tables WHERE schemaname = 'fleet'")
                    if name != "ships" and name[0] != "_"}  # fmt: skip
    query = f"SELECT tonnes, builder FROM fleet.ships s JOIN fleet.{details_of} d ON d.ship_id = s._id ORDER BY 2"
    assert sql(db, query) == [(950, "Petrel Yard"), (800, "Skua Yard"), (1200, "Tern Yard")]
    assert site.paths.count("/lib.js") == 1

    site.pages["/ships.json"] = data([["Tern", 1300], *SHIPS[1:]])
    assert crawl.crawl(RunOptions(name="fleet"), db).pages.unchanged == 3
    assert sql(db, query)[2] == (1300, "Tern Yard")

    monkeypatch.setenv("TABLETRAIL_BROWSER", "no-such-browser")
    assert crawl.build(RunOptions(name="fleet"), db).complete
    assert len(sql(db, query)) == 3


def test_the_ways_that_scripts_build_tables(serve):
    ships = json.dumps(SHIPS)
    shadow = f"document.body.attachShadow({{mode: 'open'}}).append((fill({ships}), document.querySelector('table')))"
    pages = {
        "/late": scripted(f"setTimeout(() => {{ throw 1 }}, 10); setTimeout(() => fill({ships}), 2500)"),
        "/polls": scripted("setInterval(() => fetch('/ships').then((reply) => reply.json()).then(fill), 2000)"),
        "/redirected": loading("/old"),
        "/posts": loading("/search", "{method: 'POST', body: 'all'}"),
        "/asks": scripted(f"alert('Hello'); window.open('/popup'); fill({ships})"),
        "/shadow": scripted(shadow),
        "/moves": "<script>location.replace('/redirected')</script>",
    }
    site = serve(pages | {"/ships": data(), "/old": redirect("/ships")})
    site.pages["/search"] = lambda request: data(SHIPS if request.body == b"all" else [])
    expected = [[name, str(tonnes)] for name, tonnes in SHIPS]
    assert dict(zip(pages, map(rows, render(site, *pages)), strict=True)) == dict.fromkeys(pages, expected)
    assert "/popup" not in site.paths


def test_computed_styles_reach_the_cells(serve):
    css = "table tr:first-child > * { font-weight: 700; background: #ddd } td > i:first-child { display: none }"
    cells = "".join(f"<tr><td>{name}é<td><i>000</i>{tonnes}" for name, tonnes in SHIPS)
    html = f'<link rel="stylesheet" href="/site.css"><table><tr><td>Ship<td>Tonnes{cells}</table>'.encode()
    site = serve({"/": html, "/site.css": Response(css, headers={"Content-Type": "text/css"})})
    [fetched] = render(site, "/")
    assert rows(fetched) == [[f"{name}é", str(tonnes)] for name, tonnes in SHIPS]
    assert b'<td style="font-weight:bold;background-color:rgb(221, 221, 221)">Ship' in fetched.body


def test_no_data_is_loaded_from_outside_the_scope_or_against_robots(serve):
    other = serve({"*": "x"}, host="127.0.0.2")
    with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.create_server(("127.0.0.1", 0)) as tcp:
        udp.bind(("127.0.0.1", 0))
        datagrams, streams = (f"127.0.0.1:{each.getsockname()[1]}" for each in (udp, tcp))
        script = f"""
            for (const url of ['{other.url()}', '/away', '/private/a', '/to-private', '/denied']) fetch(url);
            fetch('/thing', {{method: 'DELETE'}}); navigator.sendBeacon('/beacon'); new EventSource('/events');
            new WebSocket('ws://{streams}/'); new WebSocket('ws://' + location.host + '/socket');
            new Worker(URL.createObjectURL(new Blob(["fetch('{other.url()}'); new WebSocket('ws://{streams}/')"])));
            navigator.serviceWorker?.register('/worker.js');
            const call = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{datagrams}'}},
                {{urls: 'turn:{streams}?transport=tcp', username: 'a', credential: 'b'}}]}});
            call.createDataChannel(''); call.setLocalDescription(); fill({json.dumps(SHIPS)});"""
        tags = f"""<link rel=preconnect href="http://{streams}"><link rel=prefetch href="{other.url()}">
            <img src="{other.url()}"><iframe src="{other.url()}"></iframe>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["/ahead"]}}]}}</script>"""
        site = serve(
            {"/": scripted(script, tags), "/away": redirect(other.url()), "/to-private": redirect("/private/b")}
        )
        site.pages["/robots.txt"] = "User-agent: *\nDisallow: /private"
        [fetched] = render(site, "/", scope=Scope(deny=["denied"]))
        assert select.select([udp, tcp], [], [], 0)[0] == []
    assert (len(rows(fetched)), other.requests, sorted(site.paths)) == (3, [], ["/", "/away", "/to-private"])
    assert f"127.0.0.2:{other.port} is outside the scope" in fetched.notice and "robots.txt" in fetched.notice


def test_the_address_guard_holds_for_what_a_page_loads(serve):
    other = serve({"/ships": data()}, host="127.0.0.2")
    site = serve(
        {"/direct": loading(other.url("/ships")), "/hop": loading("/on"), "/on": redirect(other.url("/ships"))}
    )
    # With a start host that is not private, the guard is on. This one's name is too long to be looked up at all.
    start = [site.url(), f"http://{'a' * 64}.invalid/"]
    pages = render(site, "/direct", "/hop", start=start, scope=Scope(hosts=[f"127.0.0.2:{other.port}"]))
    assert all("127.0.0.2 is a private address" in each.notice for each in pages) and not other.requests


def test_credentials_go_only_to_the_site_and_serve_only_its_pages(serve):
    site, other = serve({"/ships": data()}), serve({"/ships": data()}, host="127.0.0.2")
    site.pages |= {"/": loading("/hop", "{headers: {'X-Key': 'page'}}"), "/hop": redirect(other.url("/ships"))}
    other.pages["/"] = loading(site.url("/ships"))
    settings = Settings(start=[site.url()], render=True, delay=0, scope=Scope(hosts=[f"127.0.0.2:{other.port}"]))
    settings = replace(settings, request=Credentials(headers={"X-Token": "secret"}))
    own, foreign = fetching.fetch([site.url(), other.url()], settings)
    assert (len(rows(own)), rows(foreign), sorted(site.paths)) == (3, [], ["/", "/hop"])
    assert {request.headers["X-Token"] for request in site.requests} == {"secret"}
    assert {(request.headers["X-Token"], request.headers["X-Key"]) for request in other.requests} == {(None, None)}
    assert b"secret" not in own.body


def test_a_page_fails_when_its_data_does_or_its_script_never_ends(serve, monkeypatch):
    monkeypatch.setattr(client, "LIMITS", replace(client.LIMITS, script_seconds=6, retry_seconds=()))
    pages = {"/a": loading("/down"), "/b": scripted("for (;;);"), "/c": scripted("fetch('/absent'); fill([['A', 1]])")}
    down, endless, fine = render(serve(pages | {"/down": Response("", 503)}), *pages)
    assert down.error == "a script, stylesheet or data that it loads failed: HTTP 503"
    assert (endless.error, rows(fine)) == ("its scripts ran for over 6 s", [["A", "1"]])


def test_extract_says_which_host_it_lacks_and_takes_it(cli, serve):
    other = serve({"/ships": data()}, host="127.0.0.2")
    site = serve({"/": loading(other.url("/ships"))})
    refused = cli("extract", site.url(), "--render", "--json")
    assert refused.status == 3 and "--host" in refused.stderr
    allowed = cli("extract", site.url(), "--render", "--json", "--host", f"127.0.0.2:{other.port}")
    assert allowed.json()["tables"][0]["records"] == SHIPS


@pytest.mark.parametrize(
    ("browser", "message"), [("no-such-browser", "Rendering needs a browser"), ("false", "did not start")]
)
def test_a_missing_or_broken_browser_is_one_message(cli, serve, browser, message):
    result = cli("plan", serve({"/": scripted("")}).url(), "--render", env={"TABLETRAIL_BROWSER": browser})
    assert result.status == 1 and message in result.stderr and result.stderr.count("\n") == 1
