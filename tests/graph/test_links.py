import msgspec
import pytest

from tabletrail.config.settings import Settings
from tabletrail.crawler.reading import read_page
from tabletrail.graph.forms.offers import UNFOLLOWED_PAGER
from tabletrail.graph.links.follow import EMPTY_TABLE
from tabletrail.graph.links.scripted import NEEDS_SCRIPTS
from tabletrail.graph.pagers.finder import DATED_PAGER
from tests.crawler.support import link, listing, page, table

ORIGIN = "https://example.org"
SHIPS = ["/ship/1", "/ship/2", "/ship/3"]


def outline(html, at="/ships", start="/ships", **settings):
    settings = msgspec.convert({"start": [ORIGIN + start], **settings}, Settings)
    return read_page(html.encode(), ORIGIN + at, "text/html; charset=utf-8", settings)[0]


def followed(kind, html, **options):
    return [each.url.removeprefix(ORIGIN) for each in outline(html, **options).follow if each.kind == kind]


def links(pattern, labels):
    return " ".join(link(pattern.format(label), label) for label in labels)


@pytest.mark.parametrize(
    "pager",
    [
        *(
            link("/more/2", label)
            for label in "Next|next page »|Next 50 results|Older posts|Weiter|Nächste Seite|Page suivante|Siguiente ›"
            "|Próxima|Следующая страница|Далее"
            "|Next page: 2 of 4|次の10件|下一页|次へ|다음|التالي|Sonraki|Seuraava|»|&gt;&gt;|→|2|[2]|Page 2|２".split(
                "|"
            )
        ),
        '<link rel="next" href="/more/2">',
        '<a rel="nofollow next" href="/more/2">Áfram</a>',
        '<li class="pager-next"><a href="/more/2">Áfram</a></li>',
        '<a class="btnNext" href="/more/2"></a>',
        '<a href="/more/2" aria-label="Next page"><svg></svg></a>',
        '<a href="/more/2"><img src="a.gif" alt="weiter"></a>',
        '<a href="/more/2"><img src="/img/arrow_right.gif"></a>',
        '<a href="/more/2"><i class="fa fa-chevron-right"></i></a>',
        '<a href="/more/2#top">Next</a>',
        '<select><option value="/ships">1<option value="/more/2">2</select>',
    ],
)
def test_kinds_of_pager(pager):
    assert followed("pager", listing(SHIPS, pager)) == ["/more/2"]


@pytest.mark.parametrize(
    ("at", "html", "expected"),
    [
        ("/ships", links("?page={}", [1, 2, 3, 40]), ["/ships?page=2", "/ships?page=3", "/ships?page=40"]),
        ("/ships", link("?offset=50", "51–100"), ["/ships?offset=50"]),
        ("/ships/9", links("/ships/{}", [1, 8, 10]) + link("/ships/8", "Previous"), ["/ships/8", "/ships/10"]),
        ("/ships", links("/ships-{}.html", "BCЖ"), ["/ships-B.html", "/ships-C.html", "/ships-%D0%96.html"]),
        ("/ships?_next=a", link("?_next=b", "Next page"), ["/ships?_next=b"]),
        ("/ships", link("?before=2020-01-01", "Older"), ["/ships?before=2020-01-01"]),
        ("/ships", link("?page=2&sort=name&limit=20", "Next"), ["/ships?page=2&sort=name&limit=20"]),
        ("/ships", link("?sort=name&o=20", "Next"), ["/ships?sort=name&o=20"]),
        ("/?q=ships", link("?q=ships&page=1", "Next"), ["/?q=ships&page=1"]),
        ("/ships/", link("page/2/", "← Articles plus anciens"), ["/ships/page/2/"]),
        ("/s/page/2", link("/s/page/3", "« Previous") + link("/s", "Next »"), ["/s", "/s/page/3"]),
        ("/ships?page=2", link("?page=1", "Til baka") + link("?page=3", "Áfram"), ["/ships?page=3"]),
        ("/ships?start=20", link("?start=0", "Til baka") + link("?start=40", "Áfram"), ["/ships?start=40"]),
        ("/ships", link("?page=2&sort=port", "Áfram"), ["/ships?page=2&sort=port"]),
        ("/ships?sort=name", link("?page=2&sort=port", "Port"), []),
        ("/ships", link("?page=7", "Contact") + link("/news?page=2", "Old news"), []),
        ("/", "".join(link(f"?page={n}", f"Topic {name}") for n, name in enumerate("ABCDE", 2)), []),
        ("/?p=1", link("?p=2", "2"), ["/?p=2"]),
        ("/ships", link("/list-25.html", 2) + link("/list-50.html", 3), ["/list-25.html", "/list-50.html"]),
        ("/ships", f'<p class="pagination">{link("/t/kq", 2)}{link("/t/zx", 3)}</p>', ["/t/kq", "/t/zx"]),
        ("/namesa.htm", link("namesb.htm", "B") + link("namesl.htm", "L"), ["/namesb.htm", "/namesl.htm"]),
        ("/results/2024/9", link("/results/2024/10", "Next"), ["/results/2024/10"]),
        ("/del-rio", link("?page=2", "Next"), ["/del-rio?page=2"]),
        ("/2024/01/", link("page/2/", "Next") + link("02/", 2) + link("03/", 3), ["/2024/01/page/2/"]),
        ("/ships", link("/wiki/Template:Ships", "v") + link("/wiki/Talk:Ships", "t") + link("/w/Ships", "e"), []),
        ("/ships", link("/wiki/Binary", 2) + link("/wiki/Ternary", 3) + link("/issn/0214", "0214-4395"), []),
        ("/ships", "".join(link(f"/news/{name}", "more »") for name in ("salt", "rope", "tar")), []),
        ("/ships", links("?limit={}", [10, 25, 50]) + links("?page=1&per_page={}", [20, 100]), []),
        ("/ships", links("/ships/show/{}", [10, 20, 50]), []),
        ("/ships", links("?sort={}", [1, 2, 3]) + link("?sort=name", "»") + link("?page=1&sort=port", "›"), []),
        ("/ships?sort=name", link("?sort=port&page=2", "Next"), []),
        ("/ships", links("/archive/{}", [2019, 2020, 2021]), []),
        ("/ships?month=2024-01", link("?month=2024-02", "»"), []),
        ("/", link("/node?mini=2024-02", "»") + link("/events?page=1", "More upcoming events"), ["/events?page=1"]),
        ("/news", link("/archive?before=k9", "More stories"), ["/archive?before=k9"]),
        ("/events/2024/01", link("/events/2024/02", "Next"), []),
        ("/ships", links("/calendar/2024/01/{}", [1, 2, 3]), []),
        ("/ships", link("/news", "Next year's plans") + link("https://other.org/", "Next"), []),
        ("/ships", '<div class="context"><a href="/a">A topic</a></div>', []),
    ],
)
def test_what_continues_a_list(at, html, expected):
    assert followed("pager", listing(SHIPS, html), at=at) == expected


def test_a_crawl_that_starts_in_the_middle_goes_back_too():
    html = listing(SHIPS, link("?page=2", "« Prev"), link("?page=4", "Next »"))
    assert followed("pager", html, at="/ships?page=3", start="/ships?page=3") == ["/ships?page=4", "/ships?page=2"]


def test_a_pager_inside_the_table_is_no_record_and_an_id_is_no_pager():
    rows = [[link(f"/ship/{n}", n), name] for n, name in enumerate(["Ada", "Bea", "Cy"], 1)]
    pager = f'<tr><td colspan="2">1 {links("?page={}", [2, 3])}</td></tr></tbody>'
    html = page("Ships", table(["Id", "Name"], rows).replace("</tbody>", pager))
    assert (followed("pager", html), followed("row", html)) == (["/ships?page=2", "/ships?page=3"], SHIPS)


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("Ships", "Ships – page 2 of 9", True),
        ("Ships 1–50 of 412", "Ships 51–100 of 412", True),
        ("Ships: A", "Ships: B", True),
        ("Schiffe", "Schiffe (Seite 2)", True),
        ("船舶 第1页", "船舶 第2页", True),
        ("53.1. pg_am", "53.2. pg_amop", False),
    ],
)
def test_series(first, second, shared):
    marks = [outline(listing(SHIPS, heading=heading), at=at).series for heading, at in [(first, "/a"), (second, "/b")]]
    assert bool(set(marks[0]) & set(marks[1])) == shared


def test_pages_of_one_url_are_a_series_whatever_their_headings():
    first = outline(listing(SHIPS, heading="Ada to Bea"))
    assert set(first.series) & set(outline(listing(SHIPS, heading="Cy to Dot"), at="/ships?page=2").series)


def scripted(row="", cell="Ship {}"):
    rows = "".join(f"<tr {row.format(n)}><td>{cell.format(n)}<td>Saltby<td>{n}0" for n in (1, 2, 3))
    return page("Ships", f"<table><tr><th>Ship<th>Port<th>Tonnes{rows}</table>")


@pytest.mark.parametrize(
    "html",
    [
        scripted(row='data-href="/ship/{}"'),
        scripted(row="""onclick="window.location='/ship/{}'" """),
        scripted(row="""onclick="document.location.href = '/ship/{}';" """),
        scripted(row='data-href="/ship/{}"', cell=link("/ship/{0}", "Ship {0}")),
        scripted(cell=link("javascript:void(window.open('/ship/{0}', 'w', 'width=400'))", "Ship {0}")),
        scripted(cell=link("javascript:openPopup('/ship/{0}')", "Ship {0}")),
        scripted(row="""onclick="viewShip('/ship/{}')" """),
        scripted(cell="""<a href="#" onclick="window.open('/ship/{0}'); return false">Ship {0}</a>"""),
    ],
)
def test_a_script_that_only_opens_a_url_is_a_link(html):
    assert followed("row", html) == SHIPS


@pytest.mark.parametrize(
    "script",
    [
        "if (confirm('Sure?')) location = '/ship/{0}'",
        "window.open('/ship/' + {0})",
        "scrap('/ship/{0}')",
        "showDetails('{0}')",
        "location = '/ship/{0}/delete'",
    ],
)
def test_other_scripts_are_no_links(script):
    assert followed("row", scripted(row=f'onclick="{script}"')) == []
    assert followed("row", scripted(cell=link(f"javascript:{script}", "Open"))) == []


def with_column(cell):
    rows = [
        [link(path, f"Ship {name}"), "Saltby", cell.format(path[-1])] for path, name in zip(SHIPS, "ABC", strict=True)
    ]
    return page("Ships", table(["Ship", "Port", "More"], rows))


@pytest.mark.parametrize(
    "cell",
    [
        link("/ship/{}/delete", "Delete"),
        link("/ship/{}/edit", "<img src=pen.png>"),
        link("/x/{}", "Löschen"),
        link("/x/{}", "Remove this ship"),
        link("/x/{}", "✖"),
        link("/delete/{}", "Go"),
        link("/deleteShip.php?id={}", "Go"),
        link("/ships?action=delete&id={}", "Go"),
        link("/ships?remove={}", "Go"),
        link("/index.php?title=Ship{}&action=edit&redlink=1", "Unwritten"),
        link("/cart?add-to-cart={}", "£5"),
        link("/logout", "Bye"),
        '<a href="/x/{}" data-method="delete">Go</a>',
        link("/files/{}.PDF", "Plan"),
        link("/calendar?date=2024-01-0{}", "Day"),
        link("/ships?sort=port&dir=asc", "Saltby"),
        link("/ships?filter=port{}", "Saltby"),
        link("/ships?more=Saltby", "Saltby"),
        link("https://other.org/{}", "Elsewhere"),
        link("https://example.org:8443/{}", "Elsewhere"),
        link("mailto:{}@example.org", "Write"),
        link("#note{}", "Below"),
    ],
)
def test_links_in_records_that_are_not_followed(cell):
    assert followed("row", with_column(cell)) == SHIPS


@pytest.mark.parametrize(
    "href",
    [
        "/ships?id={}",
        "/ships?order={}",
        "/ships?page=ship{}",
        "/wiki/Node{}.js",
        "/report?date=2024-01-0{}",
        "/editors/{}",
        "/vote/{}",
        "/roll?vote={}",
        "/security-update/{}",
        "/ships?resort=Z{}",
        "/ships?q=node/{}",
    ],
)
def test_links_in_records_that_are_followed(href):
    assert href.format(2) in followed("row", with_column(f'<a rel="nofollow" href="{href}">Details</a>'))


@pytest.mark.parametrize("pattern", ["/sql-{}.html", "/docs/15/{}.html", "/commands/{}/", "/wiki/{}", "/man?name={}"])
def test_a_record_named_like_a_command_is_followed(pattern):
    names = ["Select", "Delete", "Logout", "Insert", "Update"]
    html = page("Commands", table(["Command", "Since"], [[link(pattern.format(n.lower()), n), 1999] for n in names]))
    assert followed("row", html) == [pattern.format(name.lower()) for name in names]


def test_links_that_act_on_the_site_are_not_kept_as_data():
    cell = link("/ship/{0}/delete?csrf=abc", "<i></i>") + link("https://shop.org/{0}", "Buy")
    _, (ships,) = read_page(with_column(cell).encode(), f"{ORIGIN}/ships", "", Settings())
    assert [each.url for each in ships.links if each.row == 0] == [f"{ORIGIN}/ship/1", "https://shop.org/1"]


def test_a_query_that_is_a_records_only_address_is_followed():
    paths = [f"/ships?show={n}" for n in (1, 2, 3)]
    assert followed("row", listing(paths)) == paths


def test_the_settings_choose_links():
    html = with_column(link("https://www.other.org/owner/{}", "Owner")) + '<p id="x"><a href="/extra">Also</a></p>'
    owners = [f"https://www.other.org/owner/{n}" for n in (1, 2, 3)]
    assert followed("chosen", html, scope={"hosts": ["other.org"]}, links={"only": {"columns": ["more"]}}) == owners
    assert followed("row", html, scope={"allow": ["/ship/"], "deny": ["2$"]}) == ["/ship/1", "/ship/3"]
    assert followed("row", html, links={"skip": {"css": ["tbody tr:first-child"], "patterns": ["3$"]}}) == ["/ship/2"]
    assert followed("chosen", html, links={"follow": {"xpath": ["//p[@id='x']/a/@href"]}}) == ["/extra"]
    assert followed("pager", html, links={"pager": {"patterns": ["extra"]}}) == ["/extra"]


def test_the_search_tries_likely_links_first():
    nav = f"<nav>{link('/login', 'Log in')}{link('/news', 'News')}{link('/logout', 'Leave')}</nav>"
    html = page("Home", nav, link("/story", "A story"), link("/x", "List of ships"), link("/a.zip", "All data"))
    assert followed("search", html, at="/") == ["/x", "/story", "/news", "/login"]


@pytest.mark.parametrize(
    ("form", "pages"),
    [
        ('<form><button name="page" value="2">Next</button></form>', ["/ships?page=2"]),
        ('<form action="/ships?x#y"><input type=hidden name=offset value=3><input type=submit value="Weiter »"></form>',
         ["/ships?offset=3"]),
        ('<form><input name=q value="a&b ü"><input type=checkbox name=old><input type=radio name=k value=2 checked>'
         "<select name=port><option>Hull<option selected>Goole</select><input name=x value=1 disabled>"
         "<button name=page value=1 disabled>Previous</button><button name=page value=2>›</button></form>",
         ["/ships?q=a%26b+%C3%BC&k=2&port=Goole&page=2"]),
        ("<form><select name=page><option selected>1<option>2<option value=3>Page 3</select><button>Go</button></form>",
         ["/ships?page=2", "/ships?page=3"]),
        ("<form><input type=submit name=page value=1><input type=submit name=page value=2></form>", ["/ships?page=2"]),
        ('<form method="POST"><button name="page" value="2">Next</button></form>', ["/ships#~page=2"]),
        ('<form><button name="page" value="2" formmethod="post">Next</button></form>', ["/ships#~page=2"]),
        ('<form action="/order"><input name=step value=2><button>Next</button></form>', []),
        ("<form><select name=per_page><option>10<option>2<option>50</select><input name=page value=1></form>", []),
    ],
)  # fmt: skip
def test_a_pager_that_is_a_get_form_is_followed(form, pages):
    assert followed("pager", listing(SHIPS, form)) == pages


@pytest.mark.parametrize(
    ("html", "notices"),
    [
        (listing(SHIPS, link("javascript:__doPostBack('grid','Page$2')", 2)), [UNFOLLOWED_PAGER]),
        (listing(SHIPS, '<a href="#" onclick="more()">Next</a>'), [UNFOLLOWED_PAGER]),
        (listing(SHIPS, '<li class="page-item disabled"><a href="#">Next</a></li>'), []),
        (listing(SHIPS, '<div class="carousel"><a href="#">Next</a><button>Next</button></div>'), []),
        (listing(SHIPS, link("?date=2024-01-02", "Next")), [DATED_PAGER]),
        (listing(SHIPS, "<button disabled>Next</button>"), []),
        ('<div id="root"></div><script src="app.js"></script>', [NEEDS_SCRIPTS]),
        (page("Ships", table(["Ship", "Port"], []), "<script>t.insertRow()</script>"), [NEEDS_SCRIPTS]),
        (page("Ships", table(["Ship", "Port"], [])), [EMPTY_TABLE]),
        (page("About", "<p>Words</p><script>count()</script>"), []),
    ],
)
def test_notices(html, notices):
    found = outline(html)
    assert found.notices + found.missing == notices
