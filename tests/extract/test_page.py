"""What a crawl learns from one page."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.html.document import parse
from tabletrail.extract.model import Link, Page
from tabletrail.extract.tables import boxes
from tabletrail.extract.tables.elements import find_tables
from tests.support.reading import read

HEAD = "<tr><th>Ship<th>Port<th>Crew"
ROWS = "<tr><td>Petrel<td>Saltby<td>4<tr><td>Fulmar<td>Ostley<td>12<tr><td>Gannet<td>Dunholt<td>9"
TABLE = f"<table>{HEAD}{ROWS}</table>"


def page(html):
    return read(f"<!doctype html>{html}".encode(), "http://site.test/ships/")


def test_what_the_page_says_of_itself():
    found = page(
        '<html lang="de-CH"><title> All\nships </title><link rel="Canonical" href="all"><base href="/v2/">'
        f'<h1><img src=logo></h1><h1>Ships <a class="headerlink" href="#s">¶</a></h1>{TABLE}'
    )
    assert (found.title, found.heading, found.language) == ("All ships", "Ships", "de-CH")
    assert found.canonical == "http://site.test/v2/all"
    assert msgspec.json.decode(msgspec.json.encode(found), type=Page) == found


def test_links_belong_to_record_cells():
    [table] = page(
        '<table><tr><th><a href="?sort=ship">Ship</a><th>Port<th>Crew'
        '<tr><td><a href="petrel#top">Petrel</a><sup><a href="#n1">1</a></sup>'
        '<td rowspan=2><a href="/flag.png"><img alt="flag"></a> <a href="/saltby">Saltby</a><td>4'
        '<tr><td><a href="javascript:go()">Fulmar</a><td><a href="#">12</a>'
        '<tr><td><a href="gannet"><img alt="Gannet"></a><td><a href="/a">Ash</a>, <a href="/e">Elm</a><td>9</table>'
    ).tables
    assert table.links == [
        Link(0, 0, "http://site.test/ships/petrel#top", "Petrel"),
        Link(0, 1, "http://site.test/saltby", "Saltby"),
        Link(1, 1, "http://site.test/saltby", "Saltby"),
        Link(2, 0, "http://site.test/ships/gannet", "Gannet"),
        Link(2, 1, "http://site.test/a", "Ash"),
        Link(2, 1, "http://site.test/e", "Elm"),
    ]


def test_headings_and_the_fragments_that_select_a_table():
    first, second, third = page(
        f'<main id="all"><h1 id="fleet">Fleet</h1><section id="s1"><a name="old"></a>'
        f'<h2 id="sail"><span id="Sail">Sail</span> [edit]</h2><div id="box">{TABLE}</div></section>'
        f'<div class="wrap"><h2><a name="steam"></a>Steam</h2><span>·</span></div><h3 id="tugs">Tugs</h3>{TABLE}'
        f'<h2 id="oar">Oar</h2><nav><h2 id="menu">Menu</h2></nav><table id="own">{HEAD}{ROWS}</table></main>'
    ).tables
    assert (first.heading, first.anchors) == ("Sail", ["box", "sail", "Sail", "old", "s1", "fleet", "all"])
    assert (second.heading, second.anchors) == ("Tugs", ["tugs", "steam", "fleet", "all"])
    assert (third.heading, third.anchors) == ("Oar", ["own", "oar", "fleet", "all"])


def test_fragments_that_select_a_row():
    rows = ROWS.replace("<tr><td>Fulmar", '<tr id="f"><td>Fulmar').replace("Gannet", '<a name="g"></a>Gannet')
    assert page(f"<table>{HEAD}{rows}</table>").tables[0].row_anchors == {"f": 1, "g": 2}


def test_row_labels_are_in_source_order():
    [table] = page(f"<table><thead>{HEAD}<tfoot><tr><td>Total<td><td>25<tbody>{ROWS}</table>").tables
    assert (table.row_labels, table.totals) == ("HADDD", [["Total", "", "25"]])


@pytest.mark.parametrize(
    "html",
    [
        f"<div><table>{HEAD}<th></table></div> <div><table>{ROWS}</table></div>",
        f"<table>{HEAD.replace('th', 'td')}</table><table>{ROWS}</table>",
        f"<table>{HEAD}<tr><td colspan=3><div><table>{ROWS}</table></div></table>",
        f"<table><tr><td><table>{HEAD}</table><tr><td><table>{ROWS}</table></table>",
    ],
    ids=["scroll bar", "unmarked", "inside", "stacked"],
)
def test_a_detached_header_joins_its_rows(html):
    found = page(html)
    [table] = found.tables
    assert (table.index, table.headers, table.row_labels) == (html.count("<table") - 1, ["Ship", "Port", "Crew"], "DDD")
    assert found.empty_tables == []


def test_a_header_does_not_join_a_table_further_on():
    found = page(f"<table>{HEAD}</table><p>No ships found.</p><table>{ROWS}</table>")
    assert found.empty_tables == [["Ship", "Port", "Crew"]]
    assert all(table.headers == ["", "", ""] for table in found.tables)


@pytest.mark.parametrize(
    "html",
    [
        f'<div class="tab" style="display:none">{TABLE}</div>',
        f"<details><summary>More</summary>{TABLE}</details>",
        TABLE.replace("<tr><td>Gannet", "<tr hidden><td>Gannet"),
        f"<table><tr><td>Menu<td><div hidden>{TABLE}</div></table>",
    ],
)
def test_collapsed_tables_and_rows_are_data(html):
    [table] = page(html).tables
    assert [row[0] for row in table.rows] == ["Petrel", "Fulmar", "Gannet"]


def test_a_small_table_in_a_cell_is_its_value():
    small = "<table><tr><th>Home<td>Saltby<tr><th>Winter<td>Fenwick</table>"
    [table] = page(TABLE.replace("Saltby", small)).tables
    assert table.rows[0] == ["Petrel", "Home Saltby\nWinter Fenwick", "4"]


def test_a_refused_table_is_named_and_the_rest_are_read():
    found = page("<table><tr>" + "<td colspan=1000 rowspan=0>x" * 50 + "<tr><td>y" * 2000 + f"</table>{TABLE}")
    assert [table.index for table in found.tables] == [1]
    assert found.refused[0].startswith("table 0 was not read")


def test_no_text_is_unfit_for_postgresql():
    bad = b"\0\xed\xa0\x80&#0;&#xDC00;"
    html = b"<title>@</title><h1 id='@'>@</h1>" + TABLE.replace("Petrel", "<a href='@'>@P</a><img alt='@'>").encode()
    stored = msgspec.json.encode(read(html.replace(b"@", bad), "http://site.test/"))
    assert b"Fulmar" in stored
    assert b"\\u0000" not in stored


@pytest.mark.parametrize(
    ("html", "caption"),
    [
        (f"<table summary=Other><caption>Ferries ▲</caption>{HEAD}{ROWS}</table>", "Ferries"),
        (f"<p id=f>Ferries</p><p>Text</p><table aria-labelledby='f g'>{HEAD}{ROWS}</table>", "Ferries"),
        (f"<figure><div>{TABLE}</div><figcaption>Ferries</figcaption></figure>", "Ferries"),
        (f"<p class=title>Ferries</p> <div>{TABLE}</div>", "Ferries"),
        (f"<p><b>Table 2.</b> Ferries</p>{TABLE}", "Table 2. Ferries"),
        (f"<table summary=Ferries>{HEAD}{ROWS}</table>", "Ferries"),
        (f"<p>These are the ferries.</p>{TABLE}", ""),
    ],
)
def test_captions(html, caption):
    assert page(html).tables[0].caption == caption


def test_a_table_that_only_sets_out_tables_gives_way_to_them():
    found = page(f"<table><tr><td>Line<td>Boats<tr><td>North<td>{TABLE}<tr><td>South<td>{TABLE}</table>")
    assert [(table.index, len(table.rows)) for table in found.tables] == [(1, 3), (2, 3)]


TEXTS = ["", "", "&nbsp;", "Port", "Total", "12", "3,400", "$", "(7", ")", ":", '"', "<b>Area</b>", "a<br>b"]
CELLS = st.tuples(
    st.sampled_from(["td", "td", "td", "th"]),
    st.sampled_from(["", "", "", "", "colspan=2", "colspan=9", "rowspan=2", "rowspan=0", "hidden", "id=a"]),
    st.sampled_from([*TEXTS, "<a href=x>Saltby</a>", "<a href=y><img></a>", "<p>c<p>d", TABLE]),
).map(lambda cell: "<{} {}>{}".format(*cell))
ROW = st.tuples(st.sampled_from(["", "", "", "", "<thead>", "<tbody>", "<tfoot>"]), st.lists(CELLS, max_size=5))
TABLES = st.lists(ROW, max_size=8).map(lambda rows: "".join(f"{group}<tr>{''.join(cells)}" for group, cells in rows))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(TABLES, min_size=1, max_size=2))
def test_any_table_gives_rectangular_records(tables):
    for table in page("".join(f"<table>{rows}</table>" for rows in tables)).tables:
        assert {len(row) for row in table.rows} == {len(table.headers)}
        assert all(link.row < len(table.rows) and link.column < len(table.headers) for link in table.links)
        assert all(row < len(table.rows) for row in table.row_anchors.values())


def test_a_lone_pair_is_not_the_header_of_the_pairs_after_it():
    found = page("<table><tr><th>Name<td>Petrel</table><table><tr><th>Crew<td>4<tr><th>Tonnes<td>120</table>")
    assert (found.tables[-1].headers, found.tables[-1].rows) == (["Crew", "Tonnes"], [["4", "120"]])


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<table><tr><td>Welcome</table>", boxes.BOX),
        (f"<table><tr><td>Menu<td>{TABLE}</table>", boxes.BOX),
        ("<table><tr><td>Home<td>About</table>", boxes.STRIP),
        (f"<table><tr><td>Banner<tr><td>{TABLE}<tr><td>Footer</table>", boxes.FRAME),
        ("<table><tr><td><img src=gap.gif><td>Home<tr><td>&nbsp;<td>About</table>", boxes.STRIP),
        ("<table><tr><td>•<td>Home<tr><td>•<td>About</table>", boxes.STRIP),
        ("<table><tr><td>Galley<td>•<tr><td>Radar<td>•</table>", ""),
        ("<table><tr><td>Galley<td><img alt=yes><tr><td>Radar<td><i class=fa-check></i></table>", ""),
        ("<table><tr><td>Crew:<td><tr><td>Owner:<td></table>", ""),
        ("<table></table>", boxes.EMPTY),
        ("<table>" + "<tr><td><img alt=arrow><td><a href=/a>Home</a>" * 2 + "</table>", boxes.STRIP),
        ("<table><tr><td><b>Links</b>" + "<tr><td><a href=/a>Home</a>" * 2 + "</table>", boxes.STRIP),
        ("<table><tr><td><b>Ports</b><tr><td>Saltby<tr><td>Wick</table>", ""),
        ("<table><tr><td>Crew:<td>4</table>", ""),
        ("<table><tr><th>Crew<td>4</table>", ""),
        (f"<table><tr><th>Fleet<tr><td>{TABLE}</table>", ""),
    ],
)
def test_tables_that_go_unread(html, reason):
    assert boxes.why_layout(find_tables(parse(html.encode(), ""))[0]) == reason


def test_a_table_that_starts_again_too_often_is_refused():
    found = page("<table>" + "".join(f"<tr><th>a{n}<th>b{n}<th>c<tr><td>x<td>1<td>{n}" for n in range(800)))
    assert found.tables == []
    assert "starts again" in found.refused[0]


@pytest.mark.parametrize(
    ("caption", "is_kept"),
    [
        ("Showing 1 to 10 of 1,035 results", False),
        ("Treffer 1–3 von 9", False),
        ("Ships 1–3 of 9", True),
        ("2024", True),
    ],
)
def test_a_caption_that_only_counts_rows_is_none(caption, is_kept):
    [table] = page(f"<meta charset=utf-8><table><caption>{caption}</caption>{HEAD}{ROWS}</table>").tables
    assert table.caption == (caption if is_kept else "")
