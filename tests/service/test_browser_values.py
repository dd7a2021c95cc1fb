"""Tracing, filtering and downloading values, in real Chromium."""

import io
import sqlite3
from datetime import datetime

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.service.support import SHIPS, downloaded, fleet, follow, press, tab
from tests.support import html
from tests.support.browser import needs_chromium

pytestmark = needs_chromium


def test_a_value_opens_at_its_cell_in_a_long_and_wide_table_that_can_be_paged(page, service, serve):
    gauges = [f"Gauge {first}{second}" for first in "abcde" for second in "xyzuvwrst"]
    rows = [[f"Station {row}", *(f"{1000 * row + column:,}" for column in range(45))] for row in range(1, 251)]
    menu = "<table><tr><td><a href='/'>Home</a></table>"
    site = serve({"/": html.page("Gauges", menu, html.listing(["Station", *gauges], rows, "Gauges"))})
    service.crawl(
        "gauges", site.url("/"), corrections={"relations": {"gauges": {"columns": {"gauge_et": {"name": "last"}}}}}
    )
    site.pages.clear()
    page.goto(service.url("/sites/gauges/relations/gauges/120"))
    follow(page, "last")
    expect(page.locator("main .facts dd")).to_contain_text(["120,044", "120044", "bigint whole numbers"])
    expect(page.locator("mark")).to_have_text("120,044")
    expect(page.locator("mark")).to_be_in_viewport()
    expect(page.locator("thead th").last).to_have_text("Gauge etlast bigint")
    expect(page.get_by_role("status")).to_contain_text("101 to 200 of 250 rows")
    follow(page, "Previous")
    expect(page.get_by_role("status")).to_contain_text("1 to 100 of 250 rows")

    tab(page, "Pages")
    follow(page, site.url("/"))
    page.get_by_role("link", name="set aside").click()
    expect(page.get_by_role("status")).to_contain_text("Set aside: ")
    page.get_by_role("link", name="Gauges 250").click()
    for status in ("101 to 200", "201 to 250"):
        follow(page, "Next")
        expect(page.get_by_role("status")).to_contain_text(status)
    follow(page, "250")
    expect(page.get_by_role("heading", level=1)).to_have_text("Station 250")


def test_a_value_is_traced_after_its_row_and_its_page_have_gone(page, service, serve):
    site = serve(fleet())
    service.crawl("traced", site.url("/"))
    site.pages.clear()
    site.pages.update(fleet(SHIPS[:5]))
    run = service.result(service.post("/api/sites/traced/runs", accept_removals=True))["run"]
    page.goto(service.url(f"/sites/traced/runs/{run}"))
    expect(page.locator(".changes")).to_contain_text("2024-02-15 of Fulmar")
    follow(page, "2024-02-15")
    expect(page.locator(".notice")).to_contain_text("was removed")
    follow(page, "days")
    expect(page.locator("mark")).to_have_text("52")
    page.go_back()
    follow(page, "Fulmar")
    follow(page, "tonnes")
    expect(page.locator("mark")).to_have_text("2,250")
    expect(page.locator("main .facts dd").nth(1)).to_have_text("2250")


@pytest.mark.parametrize(
    ("column", "typed", "initials"),
    [
        ("kind", "<> Greenway", "BC"),
        ("kind", "== ok", "C"),
        ("area", "!= 0", "ABE"),
        ("area", "> 900,000", "A"),
        ("area", "15..900,000", "BE"),
        ("opened", "2020", "BCE"),
    ],
)
def test_a_typed_filter_passes_the_rows_that_sql_would(page, service, parks, column, typed, initials):
    page.goto(service.url("/sites/parks/relations/parks"))
    page.get_by_label(f"Filter {column}").fill(typed)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text(f"of {len(initials)} matching")
    assert "".join(name[0] for name in page.locator("tbody td:nth-child(2)").all_inner_texts()) == initials


def test_a_key_is_filtered_and_sorted_by_its_names_across_a_wide_screen(page, service, crawled):
    page.set_viewport_size({"width": 2400, "height": 900})
    page.goto(service.url("/sites/fleet/relations/voyages"))
    page.get_by_label("Filter ship_id").fill("l")
    page.keyboard.press("Enter")
    for order in ("ascending", "descending"):
        page.get_by_role("link", name="ship_id → ships").click()
        expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", order)
    assert page.locator("tbody .key").all_inner_texts()[::3] == ["Fulmar", "Dunlin", "Curlew", "Albatross"]
    assert page.locator(".grid").bounding_box()["width"] > 2000


def test_values_are_counted_and_a_result_is_charted(page, service, crawled):
    page.goto(service.url("/sites/fleet/relations/voyages"))
    page.get_by_label("Count the values of ship_id").click()
    follow(page, "Dunlin")
    expect(page.get_by_role("status")).to_contain_text("of 3 matching")
    tab(page, "SQL")
    page.get_by_role("textbox", name="SQL").fill("SELECT cargo, count(*) FROM voyages GROUP BY 1 ORDER BY 1")
    press(page, "Run")
    expect(page.locator(".chart rect").last).to_have_attribute("width", "50.0%")


def test_downloads_keep_numbers_numbers_and_text_text(page, service, parks, crawled, tmp_path):
    page.goto(service.url("/sites/parks"))
    page.get_by_text("Download", exact=True).click()
    expect(page.get_by_text("CSV puts an apostrophe")).to_be_visible()
    (tmp_path / "parks.db").write_bytes(downloaded(page, "SQLite"))
    northmost = "SELECT max(latitude), latitude_exact FROM parks"
    assert sqlite3.connect(tmp_path / "parks.db").execute(northmost).fetchall() == [
        (10.123456789012346, "10.1234567890123456789")
    ]

    tab(page, "SQL")
    page.get_by_role("textbox", name="SQL").fill("SELECT phone, area, opened FROM parks WHERE park = 'Elm'")
    files = []
    for button in ("Download CSV", "Download Excel"):
        with page.expect_download() as download:
            press(page, button)
        files.append(download.value.path().read_bytes())
    assert files[0].decode() == "\ufeffphone,area,opened\n'+44 20 7946 0005,15,2020-02-29\n"
    assert list(openpyxl.load_workbook(io.BytesIO(files[1])).active.values)[1] == (
        "+44 20 7946 0005",
        15,
        datetime(2020, 2, 29),
    )

    page.goto(service.url("/sites/fleet"))
    header, *rows = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel"))).active.values  # Of its joined view.
    assert ("cargo" in header, len(rows), "Fulmar" in rows[-1]) == (True, 18, True)
