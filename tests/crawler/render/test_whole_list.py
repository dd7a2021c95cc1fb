"""Lists that scripts page, grow and route, in real Chromium."""

import json
from urllib.parse import parse_qsl

import pytest

import tabletrail
from tabletrail.config.settings import Credentials, Settings
from tabletrail.crawler.fetch import fetch
from tabletrail.crawler.reading import read_page
from tests.support.browser import needs_chromium
from tests.support.html import page
from tests.support.site import Response

pytestmark = needs_chromium

SHIPS = [[f"Ship {'ABCDEFGHIJ'[n % 10]}{'xyz'[n // 10]}", str(700 + n * 13)] for n in range(30)]
TABLE = "<table><thead><tr><th>Ship<th>Tonnes<tbody id=rows></table>"
HELPERS = f"""const ships = {json.dumps(SHIPS)};
    const html = (some) =>
        some.map(([name, tonnes]) => `<tr role=row style="height:150px"><td>${{name}}<td>${{tonnes}}`).join("");
    let at = 0;"""


def app(markup, script):
    return page("Fleet", markup, f"<script>{HELPERS}{script}</script>")


def api(request):
    start = int(dict(parse_qsl(request.path.partition("?")[2])).get("offset", 0))
    if request.method == "POST" and f"csrf={request.headers['X-Csrf']}" not in request.headers["Cookie"]:
        return Response("[]", 403)
    ships = [{"ship": name, "tonnes": tonnes} for name, tonnes in SHIPS[start : start + 10]]
    return Response(json.dumps(ships), headers={"Content-Type": "application/json", "X-Total-Count": "30"})


PAGES = {
    "/next": app(
        f"<div class=cell><p>Ships</div><div class=cell id=info></div><div class=cell>{TABLE}</div>"
        '<div class=cell><span style="cursor:pointer" id=on>Siguiente</span></div>'
        '<div class=cell><button onclick="fetch(`/damage`)">Delete</button></div>',
        """const show = () => { rows.innerHTML = html(ships.slice(at, at + 10)); info.textContent = `From ${at}` };
        on.addEventListener("click", () => { at = (at + 10) % 30; show() }); show();""",
    ),
    "/more": Response(
        app(
            f"{TABLE}<button id=more>Mehr laden</button>",
            """more.onclick = async () => {
                const token = document.cookie.match(/csrf=(\\w+)/)[1];
                const reply = await fetch(`/api?offset=${at}`, {method: "POST", headers: {"X-Csrf": token}});
                rows.insertAdjacentHTML("beforeend", html((await reply.json()).map(Object.values)));
                more.hidden = !((at += 10) < reply.headers.get("X-Total-Count"));
            }; more.click();""",
        ),
        headers={"Set-Cookie": "csrf=t0ken"},
    ),
    "/named": app(
        f"{TABLE}<div class=theme_loadmore id=on>Altri articoli</div>",
        "(on.onclick = () => { rows.innerHTML += html(ships.slice(at, at += 10)); on.hidden = at == 30 })()",
    ),
    "/grows": app(
        f"{TABLE}<div id=end></div>",
        """const add = () => rows.insertAdjacentHTML("beforeend", html(ships.slice(at, at += 10))); add();
        new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(add, 300)).observe(end);""",
    ),
    "/waits": app(
        f"{TABLE}<button id=on><i class=icons>chevron_right</i></button>",
        """on.onclick = () => { on.disabled = true; rows.innerHTML = "<tr><td colspan=2>Cargando";
            setTimeout(() => { rows.innerHTML = html(ships.slice(at, at += 10)); on.disabled = at == 30 }, 1500) };
        on.click();""",
    ),
    "/striped": app(
        """<div role=grid><div role=row><div role=columnheader>Ship</div><div role=columnheader>Tonnes</div></div>
        <div role=rowgroup id=rows></div></div><button id=on>Afficher les 10 suivants</button>""",
        """const row = (ship, n) => `<div role=row class="row-${n % 2 ? "odd" : "even"}">` +
            ship.map((text) => `<div role=gridcell class=cell>${text}</div>`).join("") + "</div>";
        on.onclick = () => { rows.innerHTML = ships.slice(at, at += 10).map(row).join(""); on.hidden = at == 30 };
        on.click();""",
    ),
    "/option": app(
        f"<aside><button>More</button></aside>{TABLE}"
        "<label>Page <select id=turn><option>1<option>2<option>3</select></label>",
        "(turn.onchange = () => rows.innerHTML = html(ships.slice(at = turn.selectedIndex * 10, at + 10)))()",
    ),
    "/virtual": app(
        f'<div id=box style="height:600px;overflow:auto"><div id=all style="height:4600px">{TABLE}</div></div>',
        """(box.onscroll = () => {
            at = Math.min(24, Math.floor(box.scrollTop / 150));
            rows.parentNode.style.transform = `translateY(${at * 150}px)`;
            rows.innerHTML = html(ships.slice(at, at + 6));
        })();""",
    ),
}


def read(fetched):
    assert not fetched.error
    outline, tables = read_page(fetched.body, fetched.url, fetched.content_type, Settings(render=True))
    return [row for table in tables for row in table.rows], outline


def render(site, *paths, **settings):
    return list(fetch(list(map(site.url, paths)), Settings(render=True, delay=0, **settings)))


def test_pressing_and_scrolling_reach_every_row_once(serve):
    site = serve(PAGES | {"/api": api})
    for path, (rows, outline) in zip(PAGES, map(read, render(site, *PAGES)), strict=True):
        assert (rows, outline.tables, outline.missing, outline.follow) == (SHIPS, 1, [], []), path
    assert "/damage" not in site.paths


def test_a_next_that_shows_another_thing_adds_no_rows(serve):
    script = """rows.innerHTML = html(ships.slice(0, 3));
        on.onclick = () => { document.querySelector("h1").textContent = "Navy";
            rows.innerHTML = html(ships.slice(3, 6)) }"""
    [fetched] = render(serve({"/": app(f"{TABLE}<button id=on>Next</button>", script)}), "/")
    assert read(fetched)[0] == SHIPS[:3]


def test_a_list_that_is_not_read_to_its_end_says_so(serve, limits):
    limits(actions=2)
    stuck = app(f"{TABLE}<p><b>1</b> <button>2</button></p>", "rows.innerHTML = html(ships.slice(0, 3))")
    silent = app(f"{TABLE}<p>Seite 1 von 6</p>", "rows.innerHTML = html(ships.slice(0, 5))")
    pages = {"/long": PAGES["/grows"], "/stuck": stuck, "/silent": silent}
    for rows, outline in map(read, render(serve(pages), *pages)):
        assert rows == SHIPS[: len(rows)] and outline.missing


def test_a_script_from_another_host_loads_without_credentials(serve):
    library = serve({"/lib.js": "rows.innerHTML = html(ships)", "/ad.js": Response("", 500)}, host="127.0.0.2")
    tags = "".join(f'<script src="{library.url(path)}"></script>' for path in library.pages)
    site = serve({"/": app(TABLE, "") + tags})
    [fetched] = render(site, "/", request=Credentials(cookies={"key": "secret"}, username="ann"))
    assert read(fetched)[0] == SHIPS
    assert {(each.headers["Cookie"], each.headers["Authorization"]) for each in library.requests} == {(None, None)}


def test_routes_are_pages(serve, db):
    script = """const n = location.hash.split("/")[2];
        rows.innerHTML = html(n ? ships.slice(n * 3 + 3, n * 3 + 6) : location.hash == "#/ships" ?
            ships.slice(0, 3).map(([name, tonnes], n) => [`<a href="#/ships/${n}">${name}</a>`, tonnes]) : []);
        if (n) document.querySelector("thead").innerHTML = "<tr><th>Tender<th>Price";"""
    site = tabletrail.crawl(serve({"/": app(TABLE, script)}).url("/#/ships"), db=db, delay=0, render=True)
    assert sorted(each.rows for each in site.report.relations) == [3, 9]
    assert "REFERENCES" in site.ddl()


def test_the_json_behind_a_list_is_paged_where_nothing_can_be_pressed(serve, db):
    script = (
        "fetch('/api?offset=0').then((r) => r.json()).then((some) => rows.innerHTML = html(some.map(Object.values)))"
    )
    site = tabletrail.crawl(serve({"/": app(TABLE, script), "/api": api}).url(), db=db, delay=0, render=True)
    assert site.report.complete and [each.rows for each in site.report.relations] == [30]


@pytest.mark.parametrize("script", ["inline", "in another file"])
def test_a_posted_pager_is_followed_under_the_browser_too(serve, db, script):
    go = "function go(n) { document.f.page.value = n; document.f.submit() }"

    def ships(request):
        number = int(dict(parse_qsl(request.body.decode())).get("page", 1))
        pager = " ".join(str(n) if n == number else f'<a href="javascript:go({n})">{n}</a>' for n in (1, 2, 3))
        form = f"<p>{pager}</p><p>List {number}</p><form name=f method=post><input type=hidden name=page></form>"
        form += f"<script>{go}</script>" if script == "inline" else "<script src=/go.js></script>"
        return app(TABLE + form, f"rows.innerHTML = html(ships.slice({number * 10 - 10}, {number * 10}))")

    site = tabletrail.crawl(serve({"/": ships, "/go.js": go}).url(), db=db, delay=0, render=True)
    assert site.report.complete and [each.rows for each in site.report.relations] == [30]


def test_no_editing_control_is_pressed_on_a_page_full_of_them(serve):
    labels = ["Delete", "Edit", "Buy more", "Sign out", "Save and next", "Löschen", "Ajouter plus", "削除", "Ezabatu"]
    buttons = "".join(f'<button onclick="damage()">{label}</button>' for label in labels)
    buttons += (
        '<button id=deleteNext onclick="damage()">›</button><button onclick="confirm(1) || damage()">Next</button>'
    )
    forms = '<form method=post action=/damage><textarea></textarea><button onclick="damage()">Next</button></form>'
    script = """const damage = () => fetch("/damage", {method: "POST"});
        rows.innerHTML = html(ships.slice(0, 10).map(([name, tonnes]) =>
            [name, `${tonnes}<td><button onclick="damage()">More</button>`]))"""
    site = serve({"/": app(TABLE + buttons + forms, script)})
    assert len(read(*render(site, "/"))[0]) == 10 and site.paths == ["/"]
