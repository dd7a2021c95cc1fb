"""The fields of detail pages as columns."""

from datetime import date
from decimal import Decimal

import tabletrail
from tabletrail.config.settings import Finders
from tests.support.html import link, listing, page
from tests.support.postgres import sql

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin".split()


def boat(n, price=None):
    berth = f"<b>Berth:</b> Quay {n}<br>" if n % 2 else ""
    return page(
        NAMES[n],
        f'<p class="price">£{price or 900 + n}.50</p>',
        f"<p><b>Launched:</b> {n + 1} May 2019<br>{berth}<b>Length:</b> {7 + n} m<br></p>",
        "<footer>Call us on 555 0101</footer>",
    )


def boats():
    rows = [[link(f"/boat/{n}", name), 2 + n] for n, name in enumerate(NAMES)]
    return {"/": page("Boats", listing(["Boat", "Crew"], rows)), **{f"/boat/{n}": boat(n) for n in range(6)}}


def test_fields_are_typed_columns_with_history(serve, db):
    server = serve(boats())
    site = tabletrail.crawl(server.url(), name="s", db=db, delay=0)
    assert site.relations == ["boats"]
    assert sql(db, "SELECT price, launched, berth, length FROM s.boats WHERE _id < 3 ORDER BY _id") == [
        (Decimal("900.50"), date(2019, 5, 1), None, 7),
        (Decimal("901.50"), date(2019, 5, 2), "Quay 1", 8),
    ]

    server.pages["/boat/1"] = boat(1, price=850)
    [relation] = tabletrail.crawl(name="s", db=db).report.relations
    assert (relation.added, relation.changed, relation.removed) == (0, 1, 0)
    assert sql(db, "SELECT _id, cells ->> 'price' FROM s._history") == [(2, "901.50")]


def test_nothing_but_the_fields_becomes_a_column(build):
    assert set(build(boats()).names("boats")) == {"boat", "url", "crew", "price", "launched", "berth", "length"}


def test_the_finder_can_be_turned_off(build):
    assert build(boats(), finders=Finders(fields=False)).names("boats") == ["boat", "url", "crew"]


def test_the_footer_of_an_article_holds_fields(build):
    def logged(n):
        footer = f"<footer><p><b>Surveyed:</b> {n + 1} May 2020</p></footer>"
        article = f"<article><h2>{NAMES[n]}</h2><p><b>Length:</b> {7 + n} m</p>{footer}</article>"
        return page(NAMES[n], article, f"<footer><p><b>Served in:</b> {n + 3} ms</p></footer>")

    names = build(boats() | {f"/boat/{n}": logged(n) for n in range(6)}).names("boats")
    assert "surveyed" in names
    assert "served_in" not in names


def test_a_colon_in_a_linked_title_makes_no_label(build):
    def advertised(n):
        title = f"Knots: Part {n + 1}" if n % 2 else f"A Guide to the {NAMES[5 - n]}"
        return boat(n).replace("<footer>", f"<div>{link(f'/book/{n}', title)}</div><footer>")

    names = build(boats() | {f"/boat/{n}": advertised(n) for n in range(6)}).names("boats")
    assert "launched" in names
    assert "knots" not in names


def test_links_between_bars_are_one_value_of_a_row(build):
    def summed_up(n):
        uses = f"{link('/use/1', NAMES[n - 1])} | {link('/use/2', NAMES[n - 2])}"
        return page(NAMES[n], f'<div class="summary">{7 + n} berths - {uses} - {n + 1} May 2019</div>')

    site = build(boats() | {f"/boat/{n}": summed_up(n) for n in range(6)})
    first = site.rows("boats", *site.names("boats"))[0]
    assert "Puffin | Tern" in first
    assert "2019-05-01" in first


def with_details(details):
    return boats() | {f"/boat/{n}": page(NAMES[n], details(n)) for n in range(6)}


def test_a_label_that_is_left_empty_does_not_take_the_next_line(build):
    site = build(with_details(lambda n: f"<p><b>Berth:</b> {f'Quay {n}' if n else ''}</p><p>Built by yard {n}</p>"))
    assert site.column("boats", "berth")[:2] == [None, "Quay 1"]


def test_a_label_may_have_a_link_on_one_page_and_a_text_on_another(build):
    sisters = ["None", *(link(f"/sister/{n}", name) for n, name in enumerate(NAMES))]
    site = build(with_details(lambda n: f"<p><b>Berth:</b> Quay {n}<br><b>Sister:</b> {sisters[n]}</p>"))
    assert site.column("boats", "sister")[:2] == ["None", "Petrel"]


def test_labels_with_no_colon_under_a_heading_are_fields(build):
    def details(n):
        values = {"Number": f"B-{n}00", "Berth": f"Quay {n}" if n else "", "Rig": ["Sloop", "Ketch"][n % 2]}
        return "<div><h3>Particulars</h3>" + "".join(f"<div><p>{k}</p><p>{v}</p></div>" for k, v in values.items())

    rows = build(with_details(details)).rows("boats", "number", "berth", "rig")
    assert rows[:2] == [("B-000", None, "Sloop"), ("B-100", "Quay 1", "Ketch")]


def test_links_after_a_label_are_separate_values(build):
    site = build(with_details(lambda n: f"<p>Tags: <a href='#a'>old wood</a> <a href='#b'>class {n}</a></p>"))
    assert site.column("boats", "tags")[0] == "old wood; class 0"


def test_what_a_pages_lists_and_headings_say_is_no_field(build):
    def details(n):
        events = "".join(f"<li><time>{n + 1} May 201{k}</time> – Refit number {n}{k}</li>" for k in range(n % 3 + 1))
        lots = listing(["Part", "Cost"], [["Mast", 10 + n], ["Sail", 20 + n]])
        return f"<ol class=log>{events}</ol><h2>Lot 1: Yard {n}</h2>{lots}<p><a href='/boat/{n + 1}'>Next {n}</a></p>"

    assert build(with_details(details)).names("boats") == ["boat", "url", "crew"]
