"""Whole crawls of sites that keep their state in a session, a view state or a script."""

import json
import subprocess
import threading
import uuid
from urllib.parse import parse_qsl

import pytest

import tabletrail
from tests.support.command import COMMAND
from tests.support.html import details, listing, page
from tests.support.postgres import sql
from tests.support.site import Response, redirect

SHIPS = [
    (100 + n * 3, f"{'Petrel Fulmar Gannet Skua'.split()[n % 4]} {'ABCDEF'[n // 4]}", 2023 + n % 2) for n in range(24)
]


def fields(request):
    return dict(parse_qsl(request.body.decode() or request.path.partition("?")[2]))


def crawl(site, db, path="/", **options):
    return tabletrail.crawl(site.url(path), name="fleet", db=db, delay=0, **options)


def rows_with(site, *columns):
    """The values of these columns in the one relation that has them all."""
    [name] = [name for name in site.relations if set(columns) <= set(site.table(name).columns)]
    return sorted(map(tuple, site.query(f"SELECT {', '.join(columns)} FROM {name}")))


def ship_rows(ships):
    return [[number, name, f"Yard {number % 7}"] for number, name, _ in ships]


class Register:
    """The year, the page and the one valid token are in the session, and each row has controls that do damage."""

    def __init__(self):
        self.sessions, self.damage, self.posts = {}, [], 0
        self.on_post = lambda: None

    def pages(self):
        return {"/": self.search, "/list": self.results}

    def session(self, request):
        return self.sessions.get((request.headers["Cookie"] or "").removeprefix("sid="))

    def search(self, request):
        if request.method == "POST" and (session := self.session(request)) is not None:
            session.update(year=int(fields(request)["jahr"]), page=0)
            return redirect("/list")
        self.sessions[sid := uuid.uuid4().hex] = {}
        years = '<label>Jahr <select name="jahr"><option>2023<option>2024</select></label>'
        form = f'<form method="post">{years}<input name="name"><button>Suchen</button></form>'
        return Response(page("Register", form), headers={"Set-Cookie": f"sid={sid}"})

    def results(self, request):
        if request.method == "POST":
            self.posts += 1
            self.on_post()
        session, sent = self.session(request), fields(request)
        if not session:
            return redirect("/")
        self.damage += [name for name in sent if name not in ("token", "open", "move")]
        if sent and sent["token"] != session["token"]:
            return Response("Forbidden", 403)
        session["page"] += "move" in sent
        found = [ship for ship in SHIPS if ship[2] == session["year"]]
        shown = found[session["page"] * 4 :][:4]
        if "open" in sent:
            number, name, _ = shown[int(sent["open"])]
            return page(name, details({"Owner": f"Owner of {number}", "Crew": number % 9, "Flag": "Malta"}))
        session["token"] = uuid.uuid4().hex
        rows = [
            [
                *row,
                f'<button name="open" value="{at}">Details</button>',
                f'<button name="e" value="{at}">Bearbeiten</button> <input type="image" name="x{at}" src="/x.png">',
            ]
            for at, row in enumerate(ship_rows(shown))
        ]
        more = '<button name="move" value="1">Weiter</button>' if shown[-1] != found[-1] else ""
        commands = '<button name="all">Alle löschen</button><button name="out">Abmelden</button>'
        token = f'<input type="hidden" name="token" value="{session["token"]}">'
        table = listing(["Number", "Ship", "Yard", "", ""], rows)
        return page("Ships", f'<form method="post">{token}{table}{more}{commands}</form>')


def owners(site):
    """Each ship's number and owner, whether the owner is in the ship's own row or in one that is joined to it."""
    ships, details = (
        next(name for name in site.relations if column in site.table(name).columns) for column in ("number", "owner")
    )
    keys = [column for column in site.table(details).columns if column.endswith("_id") and column != "_id"]
    join = "" if ships == details else f"JOIN {details} d ON d.{keys[0]} = s._id"
    return sorted(map(tuple, site.query(f"SELECT number, owner FROM {ships} s {join}")))


def check_register(site):
    assert rows_with(site, "number", "jahr") == [(number, year) for number, _, year in SHIPS]
    assert owners(site) == [(number, f"Owner of {number}") for number, _, _ in SHIPS]


def test_a_register_behind_a_form_is_read_whole_and_nothing_is_edited(serve, db):
    register = Register()
    server = serve(register.pages())
    site = crawl(server, db)
    assert site.report.complete and register.damage == []
    check_register(site)
    assert register.posts == len(SHIPS) + 4  # Each row and each later page once: nothing was replayed.

    again = crawl(server, db)
    assert again.report.complete and not again.report.changed
    server.close()
    check_register(site.build())


def test_a_session_that_expires_is_replayed(serve, db):
    register = Register()
    register.on_post = lambda: register.posts in (5, 13, 22) and register.sessions.clear()
    site = crawl(serve(register.pages()), db)
    assert site.report.complete and register.damage == []
    check_register(site)


def test_a_killed_crawl_resumes_to_the_same_rows(serve, db):
    register, reached, killed = Register(), threading.Event(), threading.Event()
    register.on_post = lambda: register.posts == 12 and (reached.set(), killed.wait(60))
    server = serve(register.pages())
    process = subprocess.Popen([*COMMAND, "crawl", server.url(), "--name", "fleet", "--db", db, "--delay", "0"])
    assert reached.wait(60)
    while sql(db, "SELECT count(*) FROM _tabletrail.snapshot")[0][0] < 10:  # Left to the test's time limit.
        killed.wait(0.05)
    process.kill()
    process.wait()
    killed.set()
    site = crawl(server, db)
    assert site.report.complete and site.report.pages.resumed and register.damage == []
    check_register(site)


def test_a_chain_that_breaks_removes_nothing(serve, db):
    register = Register()
    server = serve(register.pages())
    crawl(server, db, depth=0)
    server.pages["/list"] = lambda request: Response("", 500) if request.body else register.results(request)
    site = crawl(server, db)
    assert not site.report.complete and len(rows_with(site, "number")) == len(SHIPS)


def test_a_row_that_opens_below_its_list_does_not_bring_the_list_again(serve, db):
    def postback(label, argument):
        return f"""<a href="javascript:__doPostBack('g','{argument}')">{label}</a>"""

    def grid(request):
        command, _, argument = fields(request).get("__EVENTARGUMENT", "").partition("$")
        number = int(argument if command == "Page" else fields(request).get("state", 1))
        shown = ship_rows(SHIPS[number * 4 - 4 : number * 4])
        table = listing(
            ["", "Number", "Ship", "Yard"], [[postback("Select", f"Select${n}"), *row] for n, row in enumerate(shown)]
        )
        pager = f"<p>1 {postback(2, 'Page$2')}</p>" if number == 1 else ""
        chosen = shown[int(argument)][0] if command == "Select" else None
        below = details({"Owner": f"Owner of {chosen}", "Crew": chosen % 9, "Flag": "Malta"}) if chosen else ""
        return page(
            "Ships",
            f'<form method="post"><input type="hidden" name="state" value="{number}">{table}{pager}{below}</form>',
        )

    server = serve({"/": grid})
    site = crawl(server, db)
    assert site.report.complete and len(server.paths) == 2 + 1 + 8
    assert owners(site) == [(number, f"Owner of {number}") for number, _, _ in SHIPS[:8]]


def test_a_row_that_a_control_opens_keeps_its_id_when_it_is_edited(serve, db):
    ships = [[name, f"Yard {number % 7}", number] for number, name, _ in SHIPS[:5]]

    def grid(request):
        if sent := fields(request):
            return page("Ship", details({"Owner": f"Owner {sent['row']}", "Crew": sent["row"], "Flag": "Malta"}))
        rows = [[*row, f'<button name="row" value="{n}">View</button>'] for n, row in enumerate(ships)]
        return page("Ships", f'<form method="post">{listing(["Ship", "Yard", "Tonnes", ""], rows)}</form>')

    server = serve({"/": grid})
    before = rows_with(crawl(server, db), "_id", "ship", "yard")
    ships.reverse()
    ships[1][2] += 1
    assert rows_with(crawl(server, db), "_id", "ship", "yard") == before


def test_a_numbered_page_that_the_site_does_not_give_is_a_failure(serve, db):
    pager = '<form method="post"><p>1 <button name="p" value="2">2</button></p></form>'
    assert not crawl(serve({"/": first_page(pager)}), db).report.complete


def as_json(value):
    return Response(json.dumps(value), headers={"Content-Type": "application/json"})


def table_rows(start):
    return "".join("<tr><td>{}<td>{}<td>{}</tr>".format(*row) for row in ship_rows(SHIPS[start : start + 5]))


def first_page(*after):
    return page("Ships", f"<table><tr><th>Number<th>Ship<th>Yard</tr>{table_rows(0)}</table>", *after)


def sentinel(start):
    return f'<tr hx-get="/more?start={start}" hx-trigger="revealed"><td></td></tr>' if start < len(SHIPS) else ""


def primefaces(request):
    if request.method == "GET":
        script = 'PrimeFaces.cw("DataTable","w",{id:"f:t",paginator:{id:["p"],rows:5,rowCount:24,page:0}})'
        state = '<input type="hidden" name="javax.faces.ViewState" value="0">'
        pager = '<div class="ui-paginator"><a href="#" aria-label="Next Page">N</a></div>'
        grid = f'<div id="f:t">{first_page()}{pager}</div>'
        return f'<form method="post">{grid}{state}</form><script>{script}</script>'
    start = int(fields(request)["f:t_first"])
    assert fields(request)["javax.faces.ViewState"] == str(start - 5)
    updates = {"f:t": table_rows(start), "j_id1:javax.faces.ViewState:0": start}
    changes = "".join(f'<update id="{name}"><![CDATA[{text}]]></update>' for name, text in updates.items())
    return Response(
        f"<partial-response><changes>{changes}</changes></partial-response>", headers={"Content-Type": "text/xml"}
    )


def start_of(request):
    return int(fields(request)["start"])


def by_cursor(request):
    start = int(fields(request).get("cursor", 0))
    ships = [{"number": number, "ship": name} for number, name, _ in SHIPS[start : start + 5]]
    return as_json({"data": ships, "next_cursor": str(start + 5) if start < 20 else None})


def by_unnamed_offset(request):
    start = int(fields(request).get("skip", 0))
    ships = [{"number": number, "ship": name} for number, name, _ in SHIPS[start : start + 5]]
    return Response(json.dumps(ships), headers={"Content-Type": "application/json", "X-Api-Total": "24"})


def rows_by_cursor(request):
    start = int(fields(request)["cursor"][1:])
    return as_json({"html": table_rows(start), "next_cursor": f"k{start + 5}" if start < 20 else None})


def growing(request):
    shown = int(fields(request).get("limit", 5))
    more = f'<a href="?limit={shown + 5}">Load more</a>' if shown < len(SHIPS) else ""
    return page("Ships", listing(["Number", "Ship", "Yard"], ship_rows(SHIPS[:shown])), more)


def posting_button(start):
    form = f'<form method="post" action="/more?start={start}"><button>Load more</button></form>'
    return f'<div id="more">{form if start < len(SHIPS) else ""}</div>'


def with_next_link(request):
    start = int(fields(request)["c"][1:])
    return Response(table_rows(start), headers={"Link": f'</more?c=x{start + 5}>; rel="next"'} if start < 20 else {})


def later_pages(request):
    start = int(fields(request)["page"]) * 5 - 5
    return listing(["Number", "Ship", "Yard"], ship_rows(SHIPS[start : start + 5]))


def json_pages(name, envelope):
    def answer(request):
        number = int(fields(request).get(name, 1))
        ships = [{"number": each[0], "ship": each[1]} for each in SHIPS[number * 5 - 5 : number * 5]]
        return as_json({"ships": ships} | envelope(number))

    return answer


def by_page_list(request):
    number = int(fields(request).get("pg", 1))
    options = "".join(f"<option {'selected' * (n == number)}>{n}" for n in range(1, 6))
    pager = f'<form method="post"><select name="pg" onchange="this.form.submit()">{options}</select></form>'
    return page("Ships", listing(["Number", "Ship", "Yard"], ship_rows(SHIPS[number * 5 - 5 : number * 5])), pager)


def streamed(request):
    start = int(fields(request)["start"])
    return f"<turbo-stream><template>{table_rows(start)}</template></turbo-stream>{form_for(start + 5)}"


def form_for(start):
    inside = f'<button>Visa fler</button><input type="hidden" name="start" value="{start}">'
    return f'<form id="more" method="post" action="/more">{inside}</form>' if start < len(SHIPS) else ""


SITES = {
    "JSON with page[number]": {"/": json_pages("page[number]", lambda n: {"meta": {"current-page": n, "pages": 5}})},
    "JSON with paginaActual": {"/": json_pages("pagina", lambda n: {"paginaActual": n, "totalPaginas": 5})},
    "JSON with only a total": {"/": json_pages("pageNumber", lambda n: {"totalCount": 24})},
    "a drop-down list of the pages": {"/": by_page_list},
    "rows that a form with hidden fields brings": {"/": first_page(form_for(5)), "/more": streamed},
    "JSON that does not name its offset": {"/": by_unnamed_offset},
    "a list that is given again, but longer": {"/": growing},
    "rows that a form brings": {
        "/": first_page(posting_button(5)),
        "/more": lambda request: table_rows(start_of(request)) + posting_button(start_of(request) + 5),
    },
    "rows with a Link header": {
        "/": first_page('<button data-url="/more?c=x5">Voir plus</button>'),
        "/more": with_next_link,
    },
    "rows with the page in their path": {
        "/": first_page('<button data-url="/more/2">Pokaż więcej</button>'),
        "*": lambda request: table_rows(int(request.path[6:]) * 5 - 5) if "/more/" in request.path else "",
    },
    "rows that need a header": {
        "/": first_page(f"""<table hx-headers='{{"X-Token": "t"}}'>{sentinel(5)}</table>"""),
        "/more": lambda request: "".join(map(table_rows, (5, 10, 15, 20))) if request.headers["X-Token"] else "",
    },
    "pages without the heading": {
        "/": first_page(*(f'<a href="/part?page={n}">{n}</a> ' for n in range(2, 6))),
        "/part": later_pages,
    },
    "rows that a script counts on to": {
        "/": first_page('<button data-url="/more?start=5">Mehr laden</button>'),
        "/more": lambda request: table_rows(start_of(request)),
    },
    "rows in JSON": {
        "/": first_page('<button data-url="/more?start=5">Cargar más</button>'),
        "/more": lambda request: as_json({"html": table_rows(start_of(request)), "has_more": start_of(request) < 20}),
    },
    "rows in JSON with a cursor": {
        "/": first_page('<button data-url="/more?cursor=k5">Meer</button>'),
        "/more": rows_by_cursor,
    },
    "rows that load when seen": {
        "/": first_page().replace("</table>", f"{sentinel(5)}</table>"),
        "/more": lambda request: table_rows(start_of(request)) + sentinel(start_of(request) + 5),
    },
    "PrimeFaces": {"/": primefaces},
    "a cursor": {"/": by_cursor},
    "frames": {
        "/": '<frameset cols="20%,80%"><frame src="/menu"><frame src="/main"></frameset>',
        "/menu": page("Menu", "<p>Welcome</p>"),
        "/main": page("Ships", listing(["Number", "Ship", "Yard"], ship_rows(SHIPS))),
    },
}


@pytest.mark.parametrize("name", SITES)
def test_lists_that_come_in_pieces(serve, db, name):
    site = crawl(serve(SITES[name]), db)
    assert site.report.complete and len(site.relations) == 1
    assert rows_with(site, "number", "ship") == [ship[:2] for ship in SHIPS]


def test_json_whose_envelope_is_in_another_language_is_paged(serve, db):
    site = crawl(serve({"/": json_pages("strona", lambda n: {"strona": n, "stron": 5, "wynikow": 24})}), db)
    assert site.report.complete and rows_with(site, "number", "ship") == [ship[:2] for ship in SHIPS]


@pytest.mark.parametrize(
    ("path", "size", "offset"), [("/resource/ab12-cd34.json", 1000, "$offset"), ("/ships?limit=900", 50, "offset")]
)
def test_json_that_is_cut_without_a_word_is_paged(serve, db, path, size, offset):
    ships = [{"number": n, "ship": f"Ship {n}"} for n in range(size + 7)]
    server = serve({"*": lambda request: as_json(ships[int(fields(request).get(offset, 0)) :][:size])})
    assert len(rows_with(crawl(server, db, path), "number", "ship")) == len(ships)


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (json_pages("x", lambda n: {"page": n, "pages": 5}), 3, "there are more rows, and 5 were read"),
        (as_json([{"number": each[0], "ship": each[1]} for each in SHIPS[:20]]), 0, "says nothing of more"),
    ],
)
def test_json_whose_next_page_is_not_found_is_reported(serve, db, cli, answer, status, words):
    result = cli("crawl", serve({"/": answer}).url(), "--db", db, "--delay", "0", "--json")
    assert result.status == status and words in result.stdout


def test_a_second_look_at_a_page_is_not_counted(serve, stored):
    server = serve({"/": json_pages("page", lambda n: {"page": n, "total": 24})})
    gathered = stored(server.url()).gather()
    assert len(server.paths) > gathered.fetched == len(set(server.paths)) and gathered.unchanged == 0


def test_frames_that_each_load_the_next_are_fetched_once(serve, db):
    def framed(request):
        number = int(fields(request).get("page", 1))
        more = f'<turbo-frame id="p{number + 1}" src="/?page={number + 1}"></turbo-frame>' * (number < 5)
        return page("Ships", listing(["Number", "Ship", "Yard"], ship_rows(SHIPS[number * 5 - 5 : number * 5])), more)

    server = serve({"/": framed})
    assert rows_with(crawl(server, db), "number", "ship") == [ship[:2] for ship in SHIPS]
    assert server.paths.count("/?page=5") == 1


@pytest.mark.parametrize("shown", ["<b>{}</b>", '<button name="y" value="{0}" class="active">{0}</button>'])
def test_buttons_for_years_divide_a_list(serve, db, shown):
    def by_year(request):
        year = int(fields(request).get("y", 2024))
        buttons = (
            shown.format(n) if n == year else f'<button name="y" value="{n}">{n}</button>' for n in (2024, 2023, 2022)
        )
        rows = ship_rows(SHIPS[2024 - year :: 3])
        return page(
            "Ships", f'<form method="post">{"".join(buttons)}</form>', listing(["Number", "Ship", "Yard"], rows)
        )

    site = crawl(serve({"/": by_year}), db)
    assert rows_with(site, "number", "year") == [(ship[0], 2024 - n % 3) for n, ship in enumerate(SHIPS)]


@pytest.mark.parametrize(
    ("end", "reason"),
    [
        ('<a href="#" onclick="grid.next()">Next</a>', "cannot be followed"),
        ("<p>Showing 1 to 5 of 24 ships</p>", "states 24 rows"),
        ("".join(f'<a href="?page={n}">{n}</a> ' for n in range(2, 6)), "gives the first page again"),
    ],
)
def test_a_list_that_is_known_to_go_on_makes_the_run_incomplete(serve, db, cli, end, reason):
    result = cli("crawl", serve({"/": first_page(end)}).url(), "--db", db, "--delay", "0", "--json")
    assert result.status == 3 and reason in " ".join(json.loads(result.stdout)["incomplete"])


@pytest.mark.parametrize("cells", ["", "<tr><td>{{ ship.name }}<td>{{ ship.port }}<td>{{ ship.tonnes }}"])
def test_a_page_whose_rows_need_scripts_says_so(serve, db, cli, cells):
    shell = page("Ships", f'<table><tr><th>Ship<th>Port<th>Tonnes{cells}</table><script src="/app.js"></script>')
    result = cli("crawl", serve({"/": shell}).url(), "--db", db, "--delay", "0")
    assert result.status != 0 and "--render" in result.stdout + result.stderr


def test_robots_and_the_scope_hold_for_forms(serve, db):
    other = serve({"*": first_page()}, host="127.0.0.2")
    for number, action in enumerate(("/private", other.url("/list"))):
        start = first_page(f'<form method="post" action="{action}"><button>Next</button></form>')
        server = serve({"/": start, "/robots.txt": "User-agent: *\nDisallow: /private", "*": first_page()})
        site = tabletrail.crawl(server.url(), name=f"fleet{number}", db=db, delay=0)
        assert set(server.paths) == {"/"} and not other.requests and site.report.pages.skipped == 1


def test_two_chains_do_not_disturb_each_other(serve, db):
    servers = [serve(Register().pages()) for _ in range(2)]
    site = tabletrail.crawl([each.url() for each in servers], name="fleet", db=db, delay=0, depth=0)
    assert site.report.complete
    assert set(rows_with(site, "number", "jahr")) == {(number, year) for number, _, year in SHIPS}


def test_a_login_is_sent_with_its_secret_and_again_when_it_expires(serve, db, tmp_path, monkeypatch):
    sessions, attempts = set(), []

    def login(request):
        if request.method == "POST":
            attempts.append(fields(request))
        if fields(request) == {"csrf": "t", "user": "ann", "pw": "hunter2"}:
            sessions.add(cookie := f"sid={len(attempts)}")
            return Response(status=302, headers={"Location": "/home", "Set-Cookie": cookie})
        boxes = '<input type="hidden" name="csrf" value="t"><input name="user"><input type="password" name="pw">'
        return page("Sign in", f'<form method="post">{boxes}<button>Sign in</button></form>')

    def ships(request):
        if request.headers["Cookie"] not in sessions:
            return redirect("/login?back=ships")
        if "page" in fields(request):
            return page("Ships", listing(["Number", "Ship", "Yard"], ship_rows(SHIPS[5:])))
        sessions.clear()
        return first_page('<a href="/?page=2">Next</a>')

    server, file = serve({"/": ships, "/login": login, "/home": "Welcome"}), tmp_path / "site.toml"
    file.write_text(f'[request.login]\nurl = "{server.url("/login")}"\nvalues = {{user = "ann", pw = "${{SECRET}}"}}')
    monkeypatch.setenv("SECRET", "wrong")
    with pytest.raises(tabletrail.TabletrailError, match="the login failed"):
        crawl(server, db, site_file=file)
    assert len(attempts) == 1

    monkeypatch.setenv("SECRET", "hunter2")
    assert len(rows_with(crawl(server, db, site_file=file), "number")) == len(SHIPS)
    assert len(attempts) == 3
    for (name,) in sql(db, "SELECT tablename FROM pg_tables WHERE schemaname = '_tabletrail'"):
        assert "hunter2" not in str(sql(db, f"SELECT t::text FROM _tabletrail.{name} AS t"))
