"""Correcting a site, tracing its values and recovering from failures, in real Chromium."""

import io
import threading
import tomllib

import openpyxl
from playwright.sync_api import expect

from tests.service.support import SHIPS, fleet, tab, until
from tests.support import html
from tests.support.browser import needs_chromium

pytestmark = needs_chromium


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def paste(page, service, url):
    page.goto(service.url("/"))
    page.get_by_label("The page's address").fill(url)
    press(page, "See the plan")


def downloaded(page, link):
    with page.expect_download() as download:
        follow(page, link)
    return download.value.path().read_bytes()


def test_corrections_on_the_plan_and_in_the_settings_reach_the_download(page, service, serve):
    site = serve(fleet())
    paste(page, service, site.url("/"))
    page.get_by_label("Name", exact=True).fill("mended")
    page.get_by_label("Seconds apart").fill("0")
    page.get_by_label("Most pages").fill("500")
    page.get_by_text("Correct ships").click()
    page.get_by_label("New name of ships", exact=True).fill("vessels")
    page.get_by_label("Type of ships.built").select_option("text")
    page.get_by_label("Locale of ships.tonnes").fill("xx-nowhere")
    press(page, "Show the effect")
    expect(page.get_by_role("alert")).to_contain_text("tonnes.locale")
    page.get_by_label("Locale of ships.tonnes").fill("")
    press(page, "Show the effect")
    expect(page.locator("#relation-vessels .sample")).to_contain_text("builttext")
    page.get_by_role("button", name="Start the crawl").dblclick()
    follow(page, "Open mended")

    tab(page, "Settings")
    page.get_by_text("Correct vessels").click()
    page.get_by_label("Leave out vessels.tonnes").check()
    page.get_by_label("Undo relations.ships.columns.built.type").check()
    site.requests.clear()
    press(page, "Show the effect")
    expect(page.get_by_role("heading", level=1)).to_have_text("The effect of your corrections")
    expect(page.locator("#relation-vessels .sample")).not_to_contain_text("tonnes")
    assert "tonnes" in service.sql("mended", "SELECT * FROM vessels").json()["columns"]
    press(page, "Apply and rebuild")
    follow(page, "vessels")
    assert site.paths == []
    page.get_by_label("Filter ship").fill("== Egret")
    page.keyboard.press("Enter")
    page.get_by_text("Download these rows").click()
    header, row = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel"))).active.values
    assert "tonnes" not in header and dict(zip(header, row, strict=True))["ship"] == "Egret"

    tab(page, "Settings")
    text = downloaded(page, "Download the site file").decode()
    assert tomllib.loads(text)["max_pages"] == 500
    assert tomllib.loads(text)["relations"] == {"ships": {"name": "vessels", "columns": {"tonnes": {"keep": False}}}}
    file = {
        "name": "mended.toml",
        "mimeType": "text/plain",
        "buffer": text.replace("vessels", "boats").encode("utf-16"),
    }
    page.locator("[type=file]").set_input_files(file)
    press(page, "Upload, and show the effect")
    expect(page.locator("#relation-boats .sample")).to_contain_text("Albatross")

    paste(page, service, site.url("/"))
    expect(page.get_by_role("alert")).to_contain_text("already the site mended")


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


def test_values_are_counted_and_a_result_is_charted(page, service, crawled):
    page.goto(service.url("/sites/fleet/relations/voyages"))
    page.get_by_label("Count the values of ship_id").click()
    follow(page, "Dunlin")
    expect(page.get_by_role("status")).to_contain_text("of 3 matching")
    tab(page, "SQL")
    page.get_by_role("textbox", name="SQL").fill("SELECT cargo, count(*) FROM voyages GROUP BY 1 ORDER BY 1")
    press(page, "Run")
    expect(page.locator(".chart rect").last).to_have_attribute("width", "50.0%")


def test_a_list_is_picked_by_pointing(page, service, serve):
    berths = "".join(f'<li class="berth"><b>Quay {n}</b> <i>{n} m</i></li>' for n in (7, 8, 9))
    pages = fleet()
    pages["/"] = pages["/"].replace("</table>", f'</table><footer><ul class="berths">{berths}</ul></footer>')
    site = serve(pages)
    service.crawl("picked", site.url("/"), depth=0)
    page.goto(service.url(f"/sites/picked/inspect?url={site.url('/')}"))
    follow(page, "Pick a list or teach a field")
    page.get_by_text("Quay 8").click()
    expect(page.get_by_label("Selector of its records")).to_have_value("li.berth")
    page.get_by_label("What they are called").fill("berths")
    press(page, "Show the effect")
    expect(page.locator("#relation-berths .sample")).to_contain_text("Quay 9")


def test_a_failure_has_a_remedy_and_a_hanging_plan_is_cancelled(page, service, serve):
    site, gate = serve({"/": html.page("Nothing", "<p>No rows yet.</p>")}), threading.Event()
    paste(page, service, site.url("/"))
    expect(page.get_by_role("button", name="Try in a browser")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("--")
    site.pages["/"] = lambda _: gate.wait() and ""
    site.requests.clear()
    try:
        press(page, "Try again")
        until(lambda: "/" in site.paths)
        page.get_by_role("button", name="Cancel").dblclick()
        expect(page.locator(".state")).to_have_text("cancelled")
    finally:
        gate.set()


def test_a_field_is_taught_by_pointing_and_traced_to_its_page(page, service, serve):
    pages, masters = fleet(), ["Ada Moss", "Ben Okri", "Cy Tan", "Di Roe", "Eli Wu", "Flo Day"]
    for n, master in enumerate(masters):
        text = f'<p>She sails under <span class="who">{master}</span> this year.</p><table'
        pages[f"/ship/{n}"] = pages[f"/ship/{n}"].replace("<table", text, 1)
    site = serve(pages)
    service.crawl("taught", site.url("/"))
    page.goto(service.url(f"/sites/taught/point?url={site.url('/ship/0')}"))
    page.get_by_label("Teach a field").check()
    page.get_by_text("Ada Moss", exact=True).click()
    page.keyboard.type("master")
    press(page, "Add another page")
    page.get_by_text("Ben Okri", exact=True).click()
    press(page, "Learn, and show the effect")
    press(page, "Apply and rebuild")
    follow(page, "Open taught")
    assert service.sql("taught", "SELECT array_agg(master ORDER BY _id) FROM ships").json()["rows"] == [[masters]]
    page.goto(service.url("/sites/taught/relations/ships/5/source/master"))
    expect(page.locator("mark")).to_have_text("Eli Wu")
