"""Which markup is a list, and where its records begin and end."""

import calendar

import pytest

from tabletrail.extract.lists.rules import ListRule
from tests.extract.lists.support import PORTS, PROSE, SHIPS, as_records, each, lists, main_lists, only, records
from tests.support.reading import read

CARD = '<div class="card"><h3><a href="/ship/{n}">{ship}</a></h3><span class="port">{port}</span></div>'


@pytest.mark.parametrize(
    "template",
    [
        CARD,
        '<li><a href="/ship/{n}">{ship}</a> – {port}</li>',
        '<article class="post-{n} tag-{port}"><header><h2>{ship}</h2></header><footer>{port}</footer></article>',
        "<dl><dt>Ship</dt><dd>{ship}</dd><dt>Port</dt><dd>{port}</dd></dl>",
        "<dt>Ship</dt><dd>{ship}</dd><dt>Port</dt><dd>{port}</dd>",
        '<dt><a href="/ship/{n}">{ship}</a></dt><dd>{port}</dd>',
        "<h3>{ship}</h3><p>{port}</p>",
        '<li><a href="/ship/{n}">{ship}</a>: {port}</li>',
        '<div class="name">{ship}</div><div class="port">{port}</div>',
        "<b>{ship}</b><br>{port}<hr>",
        "{ship}<br>{port}<br><br>",
        '<a href="/ship/{n}">{ship}</a>, {port}<br>',
        '<a class="tile" href="/ship/{n}"><h4>{ship}</h4><p>{port}</p></a>',
        "<table><tr><td><p><b>{ship}</b><br>{port}</p></td></tr></table>",
    ],
)
def test_each_kind_of_markup_gives_a_row_for_each_record(template):
    assert only(f"<h1>Fleet</h1><div>{each(template)}</div>").rows == [[SHIPS[n], PORTS[n]] for n in range(6)]


def test_what_stands_before_each_heading_belongs_to_it():
    html = each('<div class="day">{n} May 2024</div><h3>{ship}</h3><p>{port}</p>')
    assert only(html).rows == [[f"{n + 1} May 2024", SHIPS[n], PORTS[n]] for n in range(6)]


def test_a_record_may_take_two_rows_of_a_table():
    first = '<tr class="entry"><td><i>{n}.</i><td><a href="/{n}">{ship}</a> <small>(sail)</small>'
    html = each(first + '<tr><td><td><p class="port">{port}</p><p class="crew">{n}0</p><tr class="gap">')
    [found] = lists(f"<table>{html}</table>", list_rules=[ListRule(css="tr.entry")])
    assert [row[1::2] for row in found.rows] == [[SHIPS[n], PORTS[n]] for n in range(6)]


def test_a_list_spans_the_rows_of_a_grid():
    cards = [CARD.format(n=n, ship=SHIPS[n], port=PORTS[n]) for n in range(7)]
    rows = "".join(f'<div class="row">{"".join(cards[at : at + 3])}</div>' for at in (0, 3, 6))
    assert [row["title"] for row in records(rows)] == SHIPS


def test_an_advertisement_between_records_is_none_of_them():
    html = each(lambda n: CARD + ('<div class="promo"><p>Buy rope</p><p>Now</p></div>' if n == 2 else ""))
    assert records(html) == [{"title": SHIPS[n], "port": PORTS[n]} for n in range(6)]


def test_records_that_a_script_shows_later_are_read():
    html = each(lambda n: CARD.replace("<div", '<div style="display: none"') if n > 2 else CARD)
    assert len(records(html)) == 6


@pytest.mark.parametrize("wrap", ["{}{}", "<section>{}<div>{}</div></section>"])
def test_the_heading_above_each_section_is_a_column(wrap):
    cards = [CARD.format(n=n, ship=SHIPS[n], port=PORTS[n]) for n in range(6)]
    sections = {"Sail": cards[:3], "Steam": cards[3:4], "Motor": cards[4:]}
    html = "".join(wrap.format(f"<h2>{name}</h2>", "".join(part)) for name, part in sections.items())
    found = only(f"<h1>Fleet</h1>{html}")
    assert [row["section"] for row in as_records(found)] == ["Sail"] * 3 + ["Steam"] + ["Motor"] * 2
    assert (found.made_columns, found.heading) == ({0: "group"}, "Fleet")


def test_a_dated_heading_gives_its_records_their_date():
    item = '<li><a href="/{n}.pdf">{ship}</a> – {port}</li>'
    days = [f"<p><b>Decided on March {day}, 2024:</b></p><ul>{each(item, 3)}</ul>" for day in (5, 12)]
    assert [row["date"] for row in records("".join(days))] == ["March 5, 2024"] * 3 + ["March 12, 2024"] * 3
    assert {row["date"] for row in records(f"<h2>Tuesday 5 March 2024</h2><ul>{each(item)}</ul>")} == {"5 March 2024"}


def test_an_index_of_links_has_their_text_address_and_heading():
    item = '<li><a href="/ship/{n}">{ship}</a></li>'
    found = only(f"<h2>Sail</h2><ul>{each(item, 3)}</ul><h2>Steam</h2><ul>{each(item.replace('}<', '} II<'), 4)}</ul>")
    assert found.rows[2:4] == [["Sail", "Brown Skua"], ["Steam", "Arctic Tern II"]]
    assert [link.column for link in found.links] == [1] * 7


@pytest.mark.parametrize("most", [1, 3])
def test_an_event_in_a_months_grid_has_the_date_of_its_cell(most):
    weeks = calendar.Calendar().monthdatescalendar(2024, 5)
    events = {day: [f"Race {day:%j}{k}" for k in range(day.day % (most + 1))] for week in weeks for day in week}

    def cell(day):
        items = (f'<div class="event"><span>9:00</span> <a href="/{name}">{name}</a></div>' for name in events[day])
        return f"<td><div>{day.day}</div>{''.join(items)}</td>"

    rows = "".join(f"<tr>{''.join(map(cell, week))}</tr>" for week in weeks)
    head = "".join(f"<th>{name}</th>" for name in "Mon Tue Wed Thu Fri Sat Sun".split())
    found = records(f'<h2>May 2024</h2><a href="/6">June 2024</a><table><tr>{head}</tr>{rows}</table>')
    assert found == [{"date": str(day), "time": "9:00", "title": name} for day in events for name in events[day]]


def test_a_top_thirty_is_no_calendar():
    html = "".join(f'<li><b>{n}</b> <a href="/song/{n}">Song {chr(64 + n)}</a></li>' for n in range(1, 31))
    assert records(f"<h2>May 2024</h2><ol>{html}</ol>")[0] == {"number": "1", "title": "Song A"}


def test_numbered_match_days_are_no_calendar():
    days = (f'<a class="matchday" href="/{n}"><span>{n}</span><span>10 games</span></a>' for n in range(1, 39))
    found = only(f"<h2>May 2024</h2><div>{''.join(days)}</div>")
    assert [link.url for link in found.links] == [f"http://site.test/{n}" for n in range(1, 39)]


CATCHES = "".join(f"<tr><td>{year}<td>{year * 7},000<td>12" for year in range(1960, 2020))
LINKS = each('<li><a href="/{n}">{ship}</a></li>')


@pytest.mark.parametrize(
    "html",
    [
        f"<nav><ul>{LINKS}</ul></nav><p>{PROSE}</p>",
        f'<ul class="mainmenu">{LINKS}</ul><p>{PROSE}</p>',
        f"<p>{PROSE}</p><footer><ul>{LINKS}</ul></footer>",
        f'<p>{PROSE}</p><div class="tag-cloud">{each("<a href=/{n}>{ship}</a> ")}</div>',
        f'<p>{PROSE * 3}</p><div class="related-posts">{each(CARD)}</div>',
        f"<h1>Dredger</h1><p>{PROSE}</p><h2>You may also like</h2><div>{each(CARD)}</div>",
        each(
            '<div class="part"><h2>{ship}</h2>'
            + "".join(f"<p><b>{{port}} {x}:</b> 1{{n}}</p>" for x in "abcdefg")
            + "</div>"
        ),
        each("<h2>{ship}</h2>" + f"<p>{PROSE * 3}</p>" * 2),
        each(f'<p>{PROSE}<a href="/{{n}}">{{ship}}</a> {PROSE}</p>'),
        f"<form>{each('<p><label>{ship}</label> <i>{port}</i> <input name=f{n}></p>')}</form>",
        f"<dl>{each('<dt>{port}</dt><dd>{ship}</dd>')}</dl>",
        f"<ul>{each('<li><a href=?page={n}>{n}</a></li>')}</ul>",
    ],
)
def test_menus_boxes_articles_forms_and_pagers_give_nothing(html):
    assert lists(html) == []


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>Dredging</h1>{f'<p>{PROSE * 3}</p>' * 5}<div>{each(CARD)}</div>",
        f"<table><tr><th>Year<th>Catch<th>Boats{CATCHES}</table><ul>{LINKS}</ul>",
        f"<ul>{each('<li>{ship}</li>')}</ul>",
    ],
)
def test_a_list_beside_an_article_or_a_table_is_secondary(html):
    assert [found.secondary for found in lists(html)] == [True]


def test_a_pager_marks_the_main_list_whatever_stands_around_it():
    pager = '<div class="pagination"><a href="?page=2">Next</a></div>'
    essay, cards = f"<p>{PROSE * 3}</p>" * 5, each(CARD.replace("{port}", "{port} " * 9))
    html = f'{essay}<div class="filter-wrap">{cards}{pager}</div>'
    assert len(records(html)) == 6


def test_a_wrapper_that_only_mentions_a_side_bar_is_not_one():
    assert len(records(f'<div class="has-sidebar">{each(CARD)}</div><footer>{PROSE * 9}</footer>')) == 6


def test_a_table_in_a_card_is_its_child():
    table = "<table><tr><th>Year<th>Catch<th>Days<tr><td>2021<td>{n}0<td>9<tr><td>2022<td>{n}5<td>8</table>"
    *tables, cards = read(each(CARD.replace("</div>", f"{table}</div>"), 3)).tables
    assert as_records(cards)[2] == {"title": "Brown Skua", "port": "Cork"}
    assert [(table.parent, table.parent_rows) for table in tables] == [(3, [n, n]) for n in range(3)]


def test_a_records_field_does_not_take_the_text_of_a_data_table():
    table = f"<table><tr><th>Year<th>Catch<th>Boats{CATCHES}</table>"
    html = each(
        f'<div class="card"><h3><a href="/{{n}}">{{ship}}</a></h3><div class="notes">{PROSE}{table}</div></div>', 3
    )
    assert [row[1] for row in lists(html)[0].rows] == [PROSE.strip()] * 3


def test_a_record_with_several_paragraphs_is_one_record():
    paragraph = f'<p class="text">{PROSE}</p><a href="/{{n}}.pdf">Whole text</a>'
    html = each(lambda n: f'<section class="motion"><h2>{{ship}}</h2>{paragraph * (2 if n == 1 else 1)}</section>')
    found = only(html)
    assert ([row[0] for row in found.rows], found.selector) == (SHIPS[:6], only(f"<main>{html}</main>").selector)


def test_many_records_and_deep_nesting_are_read_whole():
    cards = "".join(CARD.format(n=n, ship=f"Ship {n}", port=PORTS[n % 7]) for n in range(3000))
    assert len(only(cards).rows) == 3000
    assert len(only("<div><p>Level</p>" * 100 + each(CARD)).rows) == 6
    assert main_lists("<div><p>Level</p><p>Floor</p>" * 900) == []


def test_a_setting_in_a_class_does_not_make_a_list_chrome():
    cards = "".join(f"<li class=product><a href=/p/{n}><h2>Rope {n}</h2></a><span>${n}.50</span>" for n in range(4))
    essay = "<footer>" + "<p>We have made rope by hand in the old walk beside the harbour since the year 1820.</p>" * 9
    html = f"<h1>Shop</h1><div class='widget show-pagination-border-yes'><ul>{cards}</ul></div><div>{essay}</div>"
    assert [len(each.rows) for each in read(html).tables] == [4]


HEADLINE = "The harbour board agrees to dredge the channel before next winter"
TEASER = '<li class="teaser"><a href="/news/{n}">The {ship} comes home</a> <span class="port">{port}</span></li>'
STORY = f"<p>{PROSE * 2}</p>" * 5
GOODS = "".join(
    f'<li class="item"><a href="/p/{n}"><img src="/{n}.jpg"></a><h2>Rope {n}</h2><span>1{n},95&nbsp;€</span></li>'
    for n in range(8)
)


@pytest.mark.parametrize(
    "html",
    [
        f"<ul>{each(TEASER) * 5}</ul><h1>{HEADLINE}</h1>{STORY}",
        f"<title>{HEADLINE} | Alby News</title><h2>{HEADLINE}</h2>{STORY}<h1>News</h1><ul>{each(TEASER) * 5}</ul>",
        f'<h1>{HEADLINE}</h1>{STORY}<ul>{each(TEASER) * 2}</ul><a class="load-more" href="/more">More</a>',
        f"<h1>Rope</h1><b>9,95 €</b>{STORY * 3}<ul>{GOODS}</ul>",
    ],
)
def test_teasers_around_an_article_or_a_product_are_not_its_content(html):
    assert main_lists(html) == []


@pytest.mark.parametrize(
    "html", [f"<h1>Rope</h1>{STORY * 3}<ul>{GOODS}</ul>", f"<ul>{GOODS}</ul><h1>Rope</h1>{STORY * 3}"]
)
def test_a_shops_goods_outweigh_its_essay(html):
    found = only(html)
    assert (found.headers, len(found.rows), len(found.links)) == (["image", "title", "price"], 8, 8)


def test_an_unmarked_menu_does_not_displace_a_small_list():
    entries = "".join(f'<li><a href="/{{n}}/{port}">Port of {port}</a></li>' for port in PORTS)
    menu = each(f'<div class="tab"><a href="/{{n}}">{{ship}}</a><ul>{entries}</ul></div>', 7)
    minutes = each('<p class="minutes"><a href="/{n}.pdf">Minutes of the meeting on {n} May 2024</a></p>', 7)
    assert "Minutes of the meeting on 1 May 2024" in [found.rows[0][0] for found in main_lists(menu + minutes)]


def test_a_pager_is_known_by_its_link_to_the_second_page():
    assert len(only(f'{STORY * 2}<ul>{each(TEASER) * 2}</ul><nav><a href="?page=2">2</a></nav>').rows) == 12


def test_a_long_list_may_have_rows_of_several_kinds():
    kinds = [
        "<p><b>24-{0}</b> <i>The Crown against ship {0}</i></p>",
        "<p><em class=a>Appeal {0} is dismissed</em> <em class=b>with costs of {0} pounds</em></p>",
        "<p><em class=c>Judge {0} did not sit</em> <em class=d>and gave {0} reasons</em></p>",
    ]
    html = "".join(f'<li class="order">{kinds[n % 3].format(n)}</li>' for n in range(36))
    assert len(only(html).rows) == 36


@pytest.mark.parametrize("classes", ["menu-section", "content-sidebar-wrap", "social-events", "slide-up"])
def test_the_list_under_the_pages_title_is_content_and_the_menu_above_it_is_not(classes):
    menu = "".join(f'<li><a href="/office/{port}">The harbour office at {port}</a></li>' for port in PORTS * 9)
    html = f'<ul class="menu">{menu}</ul><h1>Ships</h1><div class="{classes}">{each(CARD)}</div>'
    assert [row[0] for row in only(html).rows] == SHIPS[:6]


def test_headlines_after_a_short_article_are_not_its_main_content():
    teasers = each('<li><a href="/{n}">{ship} is the first boat back in {port} after the gales</a> 1{n}:00</li>')
    story = f"<p>{PROSE * 7}</p><ul>{teasers * 4}</ul>"
    assert not main_lists(f"<h1>Harbour dredged at last after ten years</h1>{story}")
    assert main_lists(f"<h1>Harbour news</h1>{story}")


LOT = "<div class=lot><h3>{ship}</h3><p class=port>{port}</p><p class=price>£{n}0</p><img src={n}.jpg></div>"


ITEM = "<li><a href=/{n}>{ship}</a> <span class=port>{port}</span> <span class=price>£{n}0</span></li>"
ENTRY = "<b>{ship}</b><br>Port: {port}<br>Built: 195{n}"


@pytest.mark.parametrize(
    ("whole", "line", "places"),
    [
        (LOT, "<div class=lot>Withdrawn</div>", (0, 3, 6)),
        (LOT, "<div class=lot><p>Withdrawn</p></div>", (2, 4)),
        (LOT, "<div class='sold lot'>Withdrawn</div>", (2, 4)),
        (LOT, "<div class=lot-withdrawn>Withdrawn</div>", (2, 3)),
        (ITEM, "<li>Withdrawn</li>", (0, 6)),
        (ITEM, "<li class=gone><em>Withdrawn</em></li>", (2, 4)),
        (f"<p>{ENTRY}</p>", "<p>Withdrawn</p>", (2, 4)),
        (f"{ENTRY}<hr>", "Withdrawn<hr>", (2, 4)),
        (f"{ENTRY}<br><br>", "Withdrawn<br><br>", (3,)),
    ],
)
def test_a_one_line_record_keeps_its_place_and_leaves_the_others_as_they_are(whole, line, places):
    usual, found = only(each(whole, 7)), only(each(lambda n: line if n in places else whole, 7))
    assert as_records(found) == [{"note": "Withdrawn"} if n in places else as_records(usual)[n] for n in range(7)]
    assert found.selector == usual.selector


@pytest.mark.parametrize(
    ("whole", "line"),
    [
        (f"<p>{ENTRY}</p>", "<p><b>{ship}</b></p>"),
        ("<h3>{ship}</h3><p class=port>{port}</p><p class=price>£{n}0</p>", "<h3>{ship}</h3>"),
        ("<div><h3><a href=/{n}>{ship}</a></h3><p>{port}</p><i>£{n}0</i></div>", "<div><h3>{ship}</h3></div>"),
    ],
)
def test_a_one_line_record_that_is_written_like_a_title_is_one(whole, line):
    found = records(each(lambda n: line if n in (2, 4) else whole, 7))
    assert [row["title"] for row in found] == SHIPS
    assert found[2] == {"title": "Brown Skua"}


@pytest.mark.parametrize("line", ["<li><b>{port}</b></li>", "<li>{port}</li>", "<li class=divider>{port}</li>"])
def test_lines_that_differ_and_begin_above_the_first_record_are_headings(line):
    found = records(f"<ul>{each(lambda n: line if n in (0, 3) else ITEM, 7)}</ul>")
    assert [row["section"] for row in found] == ["Alby"] * 2 + ["Deal"] * 3


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("<li class=advert>Buy rope</li>", 3),
        ("<li>3 May 2024</li>", 3),
        ("<li><h2>Our ships</h2></li>", 0),
        ("<li class=last><i><a href=/all>See all</a></i></li>", 6),
    ],
)
def test_an_advertisement_a_date_a_title_and_a_link_to_more_are_no_records(line, place):
    assert len(records(f"<ul>{each(lambda n: line if n == place else ITEM, 7)}</ul>")) == 6


def test_headings_over_definition_lists_with_terms_of_their_own_are_no_list():
    sections = {
        "Case": {"Number": "24/001", "Country": "Wales"},
        "Claimant": {"Name": "Anna Berg", "Town": "Cove"},
        "Agent": {"Name": "Sam Cole", "Town": "Dale"},
    }
    terms = {h: "".join(f"<div><dt>{k}</dt><dd>{v}</dd></div>" for k, v in d.items()) for h, d in sections.items()}
    page = read("<h1>Berg</h1>" + "".join(f"<h2>{heading}</h2><dl>{text}</dl>" for heading, text in terms.items()))
    assert page.tables == []
    assert page.facts["Agent / Name"] == "Sam Cole"


def test_unlike_values_under_labels_of_their_own_are_no_list():
    links = " | ".join(f'<a href="/port/{port}">{port}</a>' for port in PORTS[:4])
    values = {
        "Ports:": links,
        "Owners:": f"{links} <span class='more'>and others</span>",
        "Launched:": f"<time>4 May 1951</time> at {links}",
        "Yards:": f"<i class='flag'>UK</i> {links}",
        "History": f"Sold twice <span class='more'>{links}</span>",
        "Routes:": links,
    }
    html = "".join(f'<div class="block"><h4>{label}</h4>{value}</div>' for label, value in values.items())
    assert read(f"<h1>Petrel</h1><div>{html}</div>").tables == []
