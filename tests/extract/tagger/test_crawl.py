"""Pages without tables become columns of the rows that link to them."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from tabletrail import tagging
from tabletrail.errors import UsageError
from tabletrail.runs import crawl
from tabletrail.runs.options import RunOptions
from tests.extract.tagger.support import TITLES, book, book_page, learn
from tests.support.html import link, listing, page
from tests.support.postgres import sql


def shop(detail=book_page):
    rows = [(link(f"/books/{n}", f"B-{n}"), 3 * n, link(f"/sequels/{n}", f"S-{n}")) for n in range(8)]
    books = {f"/books/{n}": detail(n) for n in range(8)}
    sequels = {f"/sequels/{n}": book_page(11 - n) for n in range(8)}
    return {"/": page("Stock", listing(["Book", "Copies", "Sequel"], rows, "Books")), **books, **sequels}


def order(site, tmp_path, pages="Book", by="column"):
    (tmp_path / "site.toml").write_text(f"[[taggers]]\n{by} = '{pages}'\nmodel = 'books.model'")
    return RunOptions([site.url()], name="shop", delay=0, site_file=tmp_path / "site.toml")


def columns(db, relation="books"):
    query = "SELECT column_name FROM information_schema.columns WHERE table_schema = 'shop' AND table_name = %s"
    return {name for (name,) in sql(db, query, [relation]) if name[0] != "_"}


def test_a_taggers_fields_are_typed_columns_with_history(db, serve, model, tmp_path, cli):
    site = serve(shop())
    assert crawl.crawl(order(site, tmp_path), db).complete
    query = "SELECT title, author, price, translator, pages FROM shop.books WHERE book IN ('B-1', 'B-6') ORDER BY book"
    assert sql(db, query) == [
        ("Winter Harbour", "Bo Lindqvist; Cleo Marsh", Decimal("8.50"), "Fay Okafor", 137),
        ("Glass Hills", "Gus Berg", Decimal("13.50"), None, 222),
    ]
    assert sorted(name for name in columns(db) if name.endswith(("author", "title"))) == ["author", "title"]
    assert {name for name in columns(db) if "price" in name} == {"price"}

    site.pages["/books/6"] = book_page(6, price=["£5.00"])
    books = crawl.crawl(RunOptions(name="shop"), db).relations[0]
    assert (books.added, books.changed, books.removed) == (0, 1, 0)
    changes = cli("changes", "--name", "shop", "--db", db, "--format", "json").stdout
    assert "13.50" in changes and "5.00" in changes


def test_a_pattern_attaches_a_tagger_to_pages_that_no_column_links_to(db, serve, model, tmp_path):
    site = serve({f"/books/{n}": book_page(n) for n in range(4)})
    options = order(site, tmp_path, r"/books/\d", by="pattern")
    urls = [site.url(f"/books/{n}") for n in range(4)]
    [relation] = [each.name for each in crawl.crawl(replace(options, start=urls, depth=0), db).relations]
    assert sql(db, f"SELECT title, pages FROM shop.{relation} ORDER BY _id LIMIT 1") == [("Salt Road", 120)]

    [note] = [
        note
        for note in crawl.build(replace(order(site, tmp_path, "/novels/", by="pattern"), start=()), db).notes
        if "tagger" in note
    ]
    assert note.startswith("No page that was read matches '/novels/'")
    with pytest.raises(UsageError, match="needs either column or pattern"):
        crawl.build(order(site, tmp_path, "", by="pattern"), db)


def test_a_tagger_that_is_added_later_fills_the_automatic_column_of_its_name(db, serve, model, tmp_path):
    site = serve(shop())
    crawl.crawl(RunOptions([site.url()], name="shop", delay=0), db)
    before = columns(db)
    crawl.build(order(site, tmp_path, "/books/", by="pattern"), db)
    assert "author" in before
    assert columns(db) - before == {"pages"}
    assert sql(db, "SELECT author FROM shop.books WHERE book = 'B-1'") == [("Bo Lindqvist; Cleo Marsh",)]


def test_build_reads_stored_pages_again_with_a_changed_model(db, serve, model, tmp_path):
    site = serve(shop())
    crawl.crawl(order(site, tmp_path), db)
    requests = len(site.requests)
    tagging.save(learn([(book_page(n), book(n) | {"year": [str(2000 + n)]}) for n in range(6)]).tagger, model)
    crawl.build(RunOptions(name="shop"), db)
    assert sql(db, "SELECT year FROM shop.books WHERE book = 'B-7'") == [(2007,)]
    assert len(site.requests) == requests


def test_pages_that_many_rows_share_become_a_relation(db, serve, model, tmp_path):
    rows = [(f"Order {n}", link(f"/books/{n % 3}", TITLES[n % 3]), n + 1) for n in range(9)]
    site = serve(shop() | {"/": page("Orders", listing(["Number", "Book", "Copies"], rows, "Orders"))})
    names = [relation.name for relation in crawl.crawl(order(site, tmp_path, "book"), db).relations]
    [other] = set(names) - {"orders"}
    query = f"SELECT sum(o.copies * b.price) FROM shop.orders o JOIN shop.{other} b ON b._id = o.book_id"
    assert sql(db, query) == [(Decimal("388.50"),)]


def test_a_tagger_on_no_column_is_reported_and_a_bad_model_refused(db, serve, model, tmp_path):
    site = serve(shop())
    notes = crawl.crawl(order(site, tmp_path, "Boko"), db).notes
    assert "No link column is called 'Boko', so its tagger was not used. The link columns: 'Book', 'Sequel'." in notes
    assert "pages" not in columns(db)
    model.write_text("{}")
    with pytest.raises(UsageError, match="is not a tagger"):
        crawl.crawl(order(site, tmp_path), db)


def test_what_pages_state_plainly_needs_no_configuration(db, serve):
    def detail(n, weight="1.125"):
        subject = (
            f'{{"@type": "Book", "name": "{TITLES[n]}", "datePublished": "2020-03-1{n}", "kg": {n % 2}{weight[1:]}}}'
        )
        whole_site = json.dumps({"@type": "WebSite", "name": str(n)})
        rare = "<dt>Preis</dt><dd>Gold</dd>" * (n == 0)
        return page(
            TITLES[n],
            f"<dl><dt>Auflage:</dt><dd>{n + 1}.500</dd><dt>Laden</dt><dd>Tern</dd>{rare}</dl>",
            f'<script type="application/ld+json">[{subject}, {whole_site}]</script>',
            language="de",
        )

    site = serve(shop(detail))
    site.pages["/"] = site.pages["/"].replace('lang="en"', 'lang="de"')
    crawl.crawl(RunOptions([site.url()], name="shop", delay=0), db)
    query = "SELECT title, auflage, date_published, kg FROM shop.books WHERE book = 'B-3'"
    assert sql(db, query) == [("Low Tide", 4500, date(2020, 3, 13), Decimal("1.125"))]
    assert not {"laden", "preis", "name"} & columns(db)

    site.pages["/books/3"] = detail(3, "1.375")
    assert crawl.crawl(RunOptions(name="shop"), db).relations[0].changed == 1
    assert sql(db, "SELECT kg FROM shop.books WHERE book = 'B-3'") == [(Decimal("1.375"),)]
