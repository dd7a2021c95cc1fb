"""JSON and linked data files as relations."""

import json

import pytest

from tabletrail.config.settings import LinkChoice, Links
from tests.support.html import link, listing, page

NAMES = "Petrel Fulmar Gannet Skua".split()
CSV = "text/csv"


def test_arrays_inside_json_records_are_children_at_every_level(build):
    def order(n):
        lines = [{"sku": f"S{n}{k}", "count": k + 1, "taxes": [{"kind": "VAT", "rate": 20 + n}]} for k in range(2)]
        return {"number": f"A-{n}", "buyer": {"name": NAMES[n], "age": 30 + n}, "lines": lines}

    site = build({"/": (json.dumps({"total": 3, "orders": [order(n) for n in range(3)]}), "application/json")})
    assert list(site) == ["orders", "lines", "taxes"]
    assert site.names("orders") == ["number", "buyer_name", "buyer_age"]
    assert site.joined("lines", "order_id", "number") == ["A-0", "A-0", "A-1", "A-1", "A-2", "A-2"]
    assert site.joined("taxes", "line_id", "sku") == site.column("lines", "sku")


def test_the_files_that_rows_link_to_are_one_child_relation(build):
    rows = [[name, 10 + n, link(f"/data/{n}.csv", "CSV")] for n, name in enumerate(NAMES)]
    files = {f"/data/{n}.csv": (f"Date,Rain\n2024-01-01,{n}.5\n2024-01-02,{n + 1}.5\n", CSV) for n in range(4)}
    site = build({"/": page("Stations", listing(["Station", "Height", "Readings"], rows)), **files})
    assert list(site) == ["stations", "readings"]
    assert site.types("readings") == {"station_id": "bigint", "date": "date", "rain": "numeric"}
    assert site.joined("readings", "station_id", "station") == [name for name in NAMES for _ in range(2)]


def with_download(build, text):
    table = listing(["Ship", "Tonnage"], [[name, f"1,10{n}"] for n, name in enumerate(NAMES)])
    pages = {"/": page("Ships", table, link("/ships.csv", "Download this list")), "/ships.csv": (text, CSV)}
    return build(pages, links=Links(follow=LinkChoice(patterns=[r"\.csv"])))


def test_a_download_of_the_list_adds_no_copy(build):
    site = with_download(build, "name,tons\n" + "".join(f"{name},110{n}\n" for n, name in enumerate(NAMES)))
    assert {name: len(rows) for name, rows in site.items()} == {"ships": 4}


def test_a_download_with_the_lists_own_headers_adds_no_rows(build):
    site = with_download(build, "Ship,Tonnage\n" + "".join(f"{name},110{n}\n" for n, name in enumerate(NAMES)))
    assert {name: len(rows) for name, rows in site.items()} == {"ships": 4}


def test_a_download_of_other_things_is_kept(build):
    site = with_download(build, "Port,Berths\nAlby,3\nBray,4\nCove,5\n")
    assert sorted(map(len, site.values())) == [3, 4]


def test_a_download_with_columns_that_the_list_lacks_is_kept(build):
    rows = "".join(f"{name},110{n},{1990 + n},Yard {n},{5 + n}\n" for n, name in enumerate(NAMES))
    site = with_download(build, "Ship,Tonnage,Built,Builder,Crew\n" + rows)
    assert len(site["ships"]) == 4
    assert [site.column(name, "crew") for name in site if "crew" in site.names(name)] == [["5", "6", "7", "8"]]


@pytest.mark.parametrize(
    ("key", "field", "name"),
    [
        ("wyniki", "nazwa", "wyniki"),
        ("ergebnisse", "title", "ergebnisse"),
        ("produkty", "nazwa", "produkty"),
        ("product", "title", "products"),
    ],
)
def test_an_arrays_key_is_made_plural_only_if_it_is_english(build, key, field, name):
    body = json.dumps({key: [{field: text, "id": n} for n, text in enumerate(NAMES)]})
    assert list(build({"/": (body, "application/json")})) == [name]
