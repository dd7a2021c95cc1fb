"""How the fields of a list's records become named columns."""

import pytest

from tabletrail.extract.lists.rules import ListRule
from tests.extract.lists.support import PORTS, PROSE, SHIPS, as_records, each, links, main_lists, only, records


def cards(inside, count=6):
    written = inside if callable(inside) else lambda _: inside
    title = '<h3><a href="/ship/{n}">{ship}</a></h3>'
    return each(lambda n: f'<div class="card">{title}{written(n)}</div>', count)


def column(html, header):
    return [row.get(header) for row in records(html)]


def test_an_optional_field_stays_in_its_own_column():
    html = cards(lambda n: ('<span class="badge">New</span>' if n == 1 else "") + '<span class="port">{port}</span>')
    assert column(html, "port") == PORTS[:6]
    assert column(html, "badge") == [None, "New", None, None, None, None]


@pytest.mark.parametrize(
    "pair",
    [
        "<p><b>{}:</b> {}</p>",
        "{}: {}<br>",
        "<b>{}</b>: {}<br>",
        "<p><b>{}<i>:</i></b> {}</p>",
        "<dl><dt>{}</dt><dd>{}</dd></dl>",
        "<div><span>{}</span><span>{}</span></div>",
        "<p>{}: {}</p>",
    ],
)
def test_labels_outrank_positions(pair):
    def fields(n):
        values = {"Owner": "Firm {n}", "Port": "{port}", "Crew": "1{n}"}
        return "".join(pair.format(*each) for each in list(values.items())[n % 2 :])

    found = records(cards(lambda n: f"<div>{fields(n)}</div>"))
    assert found[0] == {"title": SHIPS[0], "Owner": "Firm 1", "Port": "Alby", "Crew": "11"}
    assert found[1] == {"title": SHIPS[1], "Port": "Bray", "Crew": "12"}


def test_a_label_with_an_empty_value_takes_no_other():
    html = cards(lambda n: f"<dl><dt>Owner<dd>{'Firm' * (n % 2)}<dt>Port<dd>{{port}}<dt>Note<dd></dl>")
    assert records(html)[0] == {"title": SHIPS[0], "Port": "Alby"}


def test_a_label_may_follow_its_figure():
    html = cards("<ul><li><b>{n}</b> <span>masts</span></li><li><b>2{n}</b> <span>berths</span></li></ul>")
    assert records(html)[1] == {"title": SHIPS[1], "masts": "2", "berths": "22"}


def test_a_list_drawn_as_a_table_has_its_headers_and_keeps_empty_cells():
    head = '<div class="row header"><div>Ship</div><div>Owner</div><div>Home port</div></div>'
    rows = each(
        lambda n: f'<div class="row"><div>{{ship}}</div><div>{"Firm" * (n != 1)}</div><div>{{port}}</div></div>'
    )
    found = only(head + rows)
    assert found.headers == ["Ship", "Owner", "Home port"]
    assert found.rows[:2] == [[SHIPS[0], "Firm", "Alby"], [SHIPS[1], "", "Bray"]]


@pytest.mark.parametrize(
    ("field", "header"),
    [
        ('<span itemprop="homePort">{port}</span>', "homePort"),
        ('<p class="mt-2 shop-card__old-price text-muted">{n}0</p>', "old price"),
        ('<p class="skipper">Mr {port}</p>', "skipper"),
        ('<p class="css-1x9k2fz">£{n}.50</p>', "price"),
        ('<p class="text-sm font-bold">{n} May 2024</p>', "date"),
        ("<p>1{n} voyages</p>", "voyages"),
        ('<p>by <a href="/people/{n}">Ann {port}</a></p>', "author"),
        (f"<p>{{port}} {PROSE}</p>", "description"),
        ('<img src="/pictures/{n}.jpg">', "image"),
        ("<p>Near {port}</p>", "details"),
    ],
)
def test_columns_are_named_alike_on_long_and_short_pages(field, header):
    assert only(cards(field)).headers == only(cards(field, 3)).headers == ["title", header]


def test_a_value_that_is_the_same_throughout_a_page_is_kept():
    assert (
        column(cards('<span class="status">Afloat</span><span class="port">{port}</span>'), "status") == ["Afloat"] * 6
    )


@pytest.mark.parametrize("constant", ["Iron Maiden", "Metallica", "Out Of Time", "Chill: Brazil", SHIPS[0]])
@pytest.mark.parametrize("fields", ["<p>{}</p><p>{}</p>", "<p><span>{}</span> <em>{}</em></p>", "<p>{}<br>{}</p>"])
def test_a_value_that_fills_one_page_is_not_taken_for_a_label(constant, fields):
    found = only(cards(fields.format(constant, "{port}")))
    assert found.headers == ["title", "details", "second details"]
    assert found.rows[1] == [SHIPS[1], constant, "Bray"]


def test_a_constant_value_in_a_linked_card_is_no_button():
    html = each('<a class="card" href="/ship/{n}"><h3>{ship}</h3><span>Afloat</span></a>')
    assert records(html)[0] == {"title": SHIPS[0], "details": "Afloat"}


def test_the_two_sides_of_a_match_are_columns_of_one_record():
    sides = "".join(
        f'<div class="side"><b>{name}</b><i>{{n}}{k}</i></div>' for k, name in enumerate(["{ship}", "{port}"])
    )
    found = only(each(f'<div class="match"><p>{{n}} May 2024</p>{sides}</div>'))
    assert found.rows[0] == ["1 May 2024", SHIPS[0], "10", "Alby", "11"]


def test_a_record_with_only_its_name_is_kept_and_so_is_a_minus_sign():
    full = '<div class="card"><h3>{ship}</h3><p>{port}</p><p class="change">- {n}</p></div>'
    found = records(each(lambda n: '<div class="card"><h3>{ship}</h3></div>' if n == 2 else full))
    assert found[1:3] == [{"title": SHIPS[1], "details": "Bray", "change": "- 2"}, {"title": SHIPS[2]}]


def test_a_struck_out_price_has_a_column_of_its_own():
    html = cards(lambda n: "<p><del>£{n}9</del> <ins>£{n}5</ins></p>" if n == 1 else "<p><span>£{n}0</span></p>")
    assert column(html, "price")[:3] == ["£10", "£25", "£30"]
    assert column(html, "old price")[:3] == [None, "£29", None]


def test_a_town_that_recurs_is_no_label():
    row = '<div class="row"><div>{}</div><div>{}</div></div>'
    html = each(
        lambda n: (
            f"<article>{row.format('<a href=/{n}>{ship}</a>', '190{n}')}{row.format(PORTS[n % 2], '£{n}')}</article>"
        )
    )
    assert only(html).rows[1] == [SHIPS[1], "1902", "Bray", "£2"]


def test_repeated_values_are_joined_and_keep_their_links():
    tags = [f'<a href="/{port}">{port}</a>' for port in PORTS]
    found = only(cards(lambda n: f'<p class="tags">{", ".join(tags[: n % 3 + 1])}</p>'))
    assert [row[1] for row in found.rows[:3]] == ["Alby", "Alby; Bray", "Alby; Bray; Cork"]
    assert links(found, 1) == [("title", "/ship/2"), ("tags", "/Alby"), ("tags", "/Bray")]


def test_repeated_parts_with_fields_are_child_records():
    def voyages(n):
        trips = (
            f'<li><span class="port">{p} {n}</span> <span class="days">{n}{k}</span></li>' for k, p in enumerate(PORTS)
        )
        return f'<p class="owner">Firm {n}</p><p class="year">190{n}</p><ul>{"".join(list(trips)[: n % 3 + 1])}</ul>'

    ships, trips = main_lists(cards(voyages, 4))
    assert ships.headers == ["title", "owner", "year"]
    assert (trips.parent, trips.parent_rows) == (0, [0, 1, 1, 2, 2, 2, 3])
    assert as_records(trips)[2] == {"port": "Bray 1", "days": "11"}


def test_links_with_fixed_words_are_columns_by_those_words():
    def meeting(n):
        papers = "".join(f'<a href="/{kind}{n}.pdf">{kind}</a> ' for kind in ["Agenda", "Minutes"][n == 2 :])
        return f"<li><b>{n + 1} May 2024</b> {papers}</li>"

    found = only(f"<ul>{each(meeting)}</ul>")
    assert found.headers == ["date", "Agenda", "Minutes"]
    assert links(found, 2) == [("Minutes", "/Minutes2.pdf")]


def test_buttons_and_second_links_to_the_same_page_are_left_out():
    extra = '<a href="/ship/{n}">Read more</a><a class="add" href="/cart?add={n}">Buy</a><button>Save</button>'
    found = only(cards(f'<span class="port">{{port}}</span>{extra}'))
    assert (found.headers, links(found)) == (["title", "port"], [("title", "/ship/1")])


@pytest.mark.parametrize(
    "template",
    [
        '<a class="card" href="/ship/{n}"><p class="port">{port}</p><h3>{ship}</h3></a>',
        '<div class="card" onclick="location.href=\'/ship/{n}\'"><p class="port">{port}</p><h3>{ship}</h3></div>',
        '<div class="card"><a href="/ship/{n}"><img src="{n}.jpg"></a><p class="port">{port}</p><h3>{ship}</h3></div>',
    ],
)
def test_a_link_around_a_card_or_its_picture_goes_to_the_title(template):
    assert links(only(each(template))) == [("title", "/ship/1")]


def test_a_datetime_attribute_is_preferred_and_other_wording_is_kept():
    exact = records(cards('<time datetime="2024-05-0{n}">May {n}, 2024</time>'))
    vague = records(cards('<time datetime="2024-05-0{n}">{n} days ago</time>'))
    local = records(cards('<time datetime="2024-05-0{n}T03:00:00+09:00">May {n}, 2024</time>'))
    assert local[0]["date text"] == "May 1, 2024"
    assert exact[0] == {"title": SHIPS[0], "date": "2024-05-01"}
    assert vague[0] == {"title": SHIPS[0], "date": "2024-05-01", "date text": "1 days ago"}


def test_a_date_that_is_set_in_pieces_is_one_value():
    html = cards("<div><b>{n}</b><span>May</span><i>2024</i></div>")
    assert column(html, "date")[0] == "1 May 2024"


def test_values_without_text_are_read():
    html = cards('<p class="rating" title="{n} of 9"></p><meta itemprop="sku" content="S-{n}">')
    assert records(html)[1] == {"title": SHIPS[1], "rating": "2 of 9", "sku": "S-2"}


def test_what_an_author_wrote_is_one_column_whose_links_are_not_the_records():
    bodies = [f"<p>{PROSE}<a href=/x>see</a> {PROSE}</p>", f"{PROSE}<br><b>Yes</b><br>{PROSE}", f"<p>{PROSE}</p>" * 3]
    found = only(cards(lambda n: f'<div class="message">{bodies[n % 3]}</div>'))
    assert found.headers == ["title", "message"]
    assert found.rows[1][1] == f"{PROSE.strip()}\nYes\n{PROSE.strip()}"
    assert links(found) == [("title", "/ship/1")]


def test_the_selector_and_name_hold_on_every_page():
    def page(count, topic):
        item = f'<li class="{topic}-x product"><b>{{ship}}</b> {{port}}</li>'
        return f'<ul class="results">{each(item, count)}</ul>'

    first, last = only(page(6, "sail")), only(page(3, "steam"))
    assert (first.selector, first.name) == (last.selector, last.name) == ("ul.results > li.product", "product")


def test_a_class_that_some_records_vary_does_not_split_their_fields():
    body = '<h3><a href="/{n}">{ship}</a></h3><span class="port">{port}</span></div></li>'
    found = only(each(lambda n: f'<li><div class="body {"span8" if n == 2 else "span6"}">{body}'))
    assert (found.headers, found.rows[2]) == (["title", "port"], ["Brown Skua", "Cork"])


def test_a_heading_of_several_lines_dates_its_records_by_the_first():
    cards = each('<div class="card"><h3><a href="/{n}">{ship}</a></h3><span class="port">{port}</span></div>', 3)
    html = "".join(f"<h2>Filed: {day} May 2024<br>Mandate: {day} June 2024</h2>{cards}" for day in (1, 2))
    assert [record["date"] for record in records(html)] == ["1 May 2024"] * 3 + ["2 May 2024"] * 3


def test_a_time_whose_attribute_has_only_the_day_gives_both():
    start, end = (
        '<time class="start-time" datetime="2024-05-0{n}">9:0{n}</time>',
        '<span class="end-time">10:0{n}</span>',
    )
    html = each(f'<li><h3>{{ship}}</h3>{start}<span class="dash">-</span>{end}</li>')
    assert records(html)[0] == {"title": "Arctic Tern", "date": "2024-05-01", "start time": "9:01", "end time": "10:01"}


def test_a_title_that_ends_in_a_date_is_not_named_date():
    assert only(each('<li><a href="/{n}">24-{n}01</a> {ship} v. {port} (May {n}, 2024)</li>')).headers[1] == "title"


@pytest.mark.parametrize(
    "fields",
    [
        "<p>Tel: {tel}<br>Port: {{port}}</p>",
        "<p><b>Tel:</b> {tel}<br>Port: {{port}}</p>",
        "<p>Tel: {tel}</p><p>Port: {{port}}</p>",
        '<div class="a"><b>Tel:</b> <div>{tel}</div></div><div class="port">{{port}}</div>',
    ],
)
def test_a_label_that_some_records_leave_empty_does_not_take_the_next_line(fields):
    found = records(cards(lambda n: fields.format(tel="555 010{n}" if n % 3 else "")))
    assert [row.get("Tel") for row in found[:3]] == [None, "555 0102", "555 0103"]
    assert [row.get("Port") or row["port"] for row in found] == PORTS[:6]


def test_a_label_that_every_record_leaves_empty_does_not_take_the_next_field():
    html = cards('<div class="ship-owner">Owner(s): </div><div class="port">{port}</div>')
    assert records(html)[0] == {"title": SHIPS[0], "port": "Alby"}


def test_a_colon_in_a_linked_title_makes_no_label():
    html = each('<div class="card"><h3><a href="/{n}">Holm v Price: {ship}</a></h3><p class="port">{port}</p></div>')
    assert records(html)[0] == {"title": f"Holm v Price: {SHIPS[0]}", "port": "Alby"}


def test_icons_tell_figures_apart_and_name_them():
    def figures(n):
        beds = '<li><i class="fa fa-bed"></i> {n}</li>' if n % 2 else ""
        return f'<ul>{beds}<li><i class="fa fa-anchor"></i> 2{{n}}</li></ul>'

    assert records(cards(figures))[:2] == [
        {"title": SHIPS[0], "anchor": "21"},
        {"title": SHIPS[1], "bed": "2", "anchor": "22"},
    ]


def test_values_with_no_label_or_class_stay_in_their_columns_when_one_is_missing():
    def values(n):
        return f"<div>{'' if n in (2, 3) else '<span>{port}</span>'}<span>{['Ferry', 'Tug'][n % 2]}</span></div>"

    assert column(cards(values), "details") == ["Ferry", "Tug"] * 3
    assert column(cards(values), "second details") == ["Alby", "Bray", None, None, "Eyemouth", "Fowey"]


def test_a_short_record_that_is_written_like_the_dated_headings_is_a_record():
    def rows(start):
        row = '<li class="case"><a href="/{0}">Case {0}</a><p class="author">Judge {0}</p></li>'
        return "".join(row.format(n) for n in range(start, start + 4))

    short = '<li><span>Case 9</span> <span class="note">Withdrawn</span></li>'
    html = f"<ul><li><b>1 May 2024</b></li>{rows(0)}{short}{rows(10)}<li><b>8 May 2024</b></li>{rows(20)}</ul>"
    found = records(html)
    assert [row["date"] for row in found] == ["1 May 2024"] * 9 + ["8 May 2024"] * 4
    assert "Withdrawn" in " ".join(found[4].values())


def test_a_marked_header_row_is_no_record_even_if_it_has_fewer_texts():
    row = '<li class="row"><h3><a href="/{n}">{ship}</a></h3><p>From {port}</p><div>{n} <i>trips</i></div></li>'
    found = records(f'<ul><li class="row header"><p>Ship</p><div>Trips</div></li>{each(row)}</ul>')
    assert [row["title"] for row in found] == SHIPS[:6]


def test_a_section_loses_the_count_of_its_records_and_a_remark_its_brackets():
    member = '<li><a href="/{n}">{ship}</a> ({port})</li>'
    found = records(f"<h2>Ayes (6)</h2><ul>{each(member)}</ul><h2>Noes (4)</h2><ul>{each(member, 4)}</ul>")
    assert (found[0], found[-1]["section"]) == ({"section": "Ayes", "title": SHIPS[0], "details": "Alby"}, "Noes")


def test_a_mark_between_labelled_values_is_no_value():
    def values(n):
        return "<p>" + " <span class=bar>|</span> ".join(
            ["Ref: R{n}", "Sold: " + "{n} May 2024" * (n % 2), "Port: {port}"]
        )

    assert records(cards(values))[:2] == [
        {"title": SHIPS[0], "Ref": "R1", "Port": "Alby"},
        {"title": SHIPS[1], "Ref": "R2", "Sold": "2 May 2024", "Port": "Bray"},
    ]


def test_a_phone_number_that_all_records_share_is_no_button():
    assert column(cards('<p><a href="tel:555">(555) 010-2000</a></p>'), "phone") == ["(555) 010-2000"] * 6


@pytest.mark.parametrize(
    ("label", "value", "rest"),
    [
        ("<span>Phone:</span> ", "<span class=tel>01632 96011{n}</span>", " <span class=port>{port}</span>"),
        ("<div class=label>Phone:</div>", "<div class=value>01632 96011{n}</div>", "<div class=port>{port}</div>"),
        ("Phone: ", "01632 96011{n}", "<br>{port}"),
    ],
)
def test_a_label_with_no_value_leaves_the_next_field_alone(label, value, rest):
    found = records(each(lambda n: f"<div class=ship><h3>{{ship}}</h3>{label}{value if n != 2 else ''}{rest}</div>"))
    [port] = [header for header, text in found[1].items() if text == "Bray"]
    assert found[1]["Phone"] == "01632 960112"
    assert found[2] == {"title": "Brown Skua", port: "Cork"}


def test_a_lone_review_has_the_columns_of_several():
    review = (
        "<li class=review><div><span>Rated <strong class=rating>{n}</strong> out of 5</span></div>"
        "<p><b class=author>{ship}</b> <span class=dash>–</span> <span class=port>{port}</span></p></li>"
    )
    rules = [ListRule(css="li.review")]
    one, several = (only(f"<ol>{each(review, count)}</ol>", list_rules=rules) for count in (1, 4))
    assert (one.headers, one.rows[0]) == (several.headers, several.rows[0])


@pytest.mark.parametrize("filled", [(0, 1, 3, 4, 5), (1,), ()])
@pytest.mark.parametrize(
    "line",
    [
        "<p>Phone: {tel} Home port: {{port}}</p>",
        "Phone: {tel} | Home port: {{port}}",
        "<p>Home port: {{port}}, Phone: {tel}</p>",
        "<p><b>Phone:</b> {tel} Home port: {{port}}</p>",
        "<p>Phone: {tel} Home port: <a href=/{{port}}>{{port}}</a></p>",
        "<p>Phone：{tel} Home port：{{port}}</p>",
    ],
)
def test_labels_in_one_run_of_text_are_told_apart(line, filled):
    found = records(cards(lambda n: line.format(tel="555 010{n}" if n in filled else "")))
    assert [row.get("Phone") for row in found] == [f"555 010{n + 1}" if n in filled else None for n in range(6)]
    assert [row["Home port"] for row in found] == PORTS[:6]


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("Owner: Ann {port} Start Date: {n} May End Date: {n} June", ["Ann Alby", "1 May", "1 June"]),
        ("Status: Afloat Port: {port} Weight: {n} kg Crew: 1{n}", ["Afloat", "Alby", "1 kg", "11"]),
        ("Film: Star Wars: {ship}", ["Star Wars: Arctic Tern"]),
        ("Film: {port}: {ship}", ["Alby: Arctic Tern"]),
    ],
)
def test_a_value_ends_where_the_next_label_begins(line, fields):
    assert only(cards(f"<p>{line}</p>")).rows[0][1:] == fields


def test_a_value_between_two_labels_may_have_markup_of_its_own():
    html = cards(lambda n: f"<p>Owner: Ann {{port}} Yard: the {'old' if n else '<i>new</i>'} slip Crew: 1{{n}}</p>")
    assert records(html)[0] == {"title": SHIPS[0], "Owner": "Ann Alby", "Yard": "the new slip", "Crew": "11"}
