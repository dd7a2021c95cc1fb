"""A column holds current values, under its published name, whatever becomes of its header, language or type."""

from datetime import date

import pytest

import tabletrail
from tests.runs.conftest import NAMES
from tests.support.html import listing, page


@pytest.fixture
def crawl(serve, db):
    """`crawl(columns)` lists the ships with those columns, each a function of the row's number, and crawls them."""
    server = serve({})

    def run(columns, language="en"):
        rows = [
            [name, "Alby" if n % 2 else "Bray", *(cell(n) for cell in columns.values())] for n, name in enumerate(NAMES)
        ]
        server.pages = {"/ships": page("Ships", listing(["Ship", "Port", *columns], rows), language=language)}
        return tabletrail.crawl(server.url("/ships"), name="fleet", db=db, delay=0)

    return run


def first(site, columns):
    return next(iter(site.query(f"SELECT {columns} FROM ships WHERE _id = 1")))


def moment(site):
    return first(site, "clock_timestamp()")[0]


@pytest.mark.parametrize(
    ("header", "price", "is_followed"),
    [("Price (USD)", 500, True), ("Cost", 100, True), ("Cost", 500, False), ("Price per ton", 5, False)],
)
def test_a_renamed_column_is_followed_on_clear_evidence_and_else_emptied(crawl, header, price, is_followed):
    before = moment(crawl({"Price": lambda n: 100 + n}))
    site = crawl({header: lambda n: price + n})
    assert first(site, "price") == (price if is_followed else None,)
    assert len(site.plan().relations[0].columns) == (3 if is_followed else 4)
    assert ("goes on under the header" if is_followed else "It is emptied") in site.report.schema_changes[0]
    assert list(site.query("SELECT price FROM ships_as_of(%s) WHERE _id = 1", [before])) == [(100,)]


@pytest.mark.parametrize("is_rewritten", [True, False])
def test_a_change_of_language_changes_no_value(crawl, is_rewritten):
    english = {"Tonnes": lambda n: f"{2 + n},{101 + n}", "Seen": lambda n: f"{1 + n % 11:02}/{12 - n % 7:02}/2020"}
    spanish = {"Tonnes": lambda n: f"{2 + n}.{101 + n}", "Seen": lambda n: f"{12 - n % 7:02}/{1 + n % 11:02}/2020"}
    crawl(english, "en-US")
    site = crawl(spanish if is_rewritten else english, "es-ES")
    assert first(site, "tonnes, seen") == (2101, date(2020, 1, 12))
    assert not site.report.changed


def test_a_column_returns_to_its_type_after_a_bad_day(crawl):
    good = {"Seen": lambda n: f"{n + 2:02}/01/2024", "Tonnes": lambda n: f"1,{200 + n}"}
    before = moment(crawl(good))
    assert first(crawl({"Seen": lambda n: "No data", "Tonnes": lambda n: "Call us"}), "tonnes") == ("Call us",)
    site = crawl(good | {"Seen": lambda n: f"{n % 9 + 2:02}/01/2024"})
    assert first(site, "seen, tonnes") == (date(2024, 1, 2), 1200)
    assert ("ships", 1, "Petrel", "changed", "tonnes", "Call us", "1200") in list(site.changes())
    assert list(site.query("SELECT tonnes FROM ships_as_of(%s) WHERE _id = 1", [before])) == [(1200,)]


def test_when_a_column_gets_its_type_its_earlier_values_get_it_too(crawl):
    before = moment(crawl({"Seen": lambda n: f"{n + 1:02}/01/2024"}))
    site = crawl({"Seen": lambda n: f"{n + 1 if n < 11 else 25:02}/01/2024"})
    assert list(site.changes()) == [("ships", 12, "Heron", "changed", "seen", "2024-01-12", "2024-01-25")]
    earlier = site.query("SELECT seen FROM ships_as_of(%s) ORDER BY _id", [before])
    assert earlier.column("seen") == [date(2024, 1, day) for day in range(1, 13)]
