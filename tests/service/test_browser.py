"""The pages, in real Chromium."""

from html import escape

from playwright.sync_api import expect

from tests.service.support import fleet, tab, until
from tests.support import html
from tests.support.browser import needs_chromium
from tests.support.postgres import sql

pytestmark = needs_chromium


def test_from_a_pasted_url_to_a_join_and_a_scheduled_recrawl_s_changes(page, service, serve):
    site = serve(fleet())
    page.get_by_label("The page's address").fill(site.url("/"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("2 relations, joined by 1 key")
    expect(page.locator(".diagram .edge")).to_have_count(1)
    page.get_by_label("Name", exact=True).fill("pasted")
    page.get_by_label("Seconds apart").fill("0")
    page.get_by_role("button", name="Start the crawl").click()
    page.get_by_role("link", name="Open pasted").click()

    tab(page, "SQL")
    page.get_by_role("textbox", name="SQL").fill("SELECT 'mine'")
    page.get_by_role("link", name="Join voyages to ships").click()
    expect(page.get_by_role("status")).to_contain_text("18 rows")
    assert page.get_by_role("textbox", name="SQL").input_value().endswith("-- SELECT 'mine'")
    expect(page.get_by_role("row", name="Curlew 2024-01-12 Salt 21")).to_be_visible()
    page.get_by_role("textbox", name="SQL").fill(
        "SELECT sum(days) AS days FROM voyages JOIN ships s ON s._id = ship_id"
    )
    page.keyboard.press("Control+Enter")
    expect(page.locator("tbody td")).to_have_text(["486"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text() == "\ufeffdays\n486\n"

    tab(page, "Schedule")
    page.get_by_label("At set times").check()
    page.get_by_label("Cron line").fill("0 6 1 1 *")
    page.get_by_label("Time zone").fill("Asia/Tokyo")
    page.get_by_role("button", name="Save the schedule").click()
    expect(page.locator("main .facts")).to_contain_text("01 Jan, 06:00 JST")
    site.pages["/"] = site.pages["/"].replace("1,500", "1,725")
    sql(service.db, "UPDATE _tabletrail.schedule SET next_at = now() WHERE cron = '0 6 1 1 *'")
    page.get_by_role("link", name="Activity").click()
    until(lambda: page.reload() and page.get_by_role("link", name="Scheduled crawl of pasted").count())
    page.get_by_role("link", name="Scheduled crawl of pasted").click()
    page.get_by_role("link", name="Changes").click()
    expect(page.locator(".changes tbody tr")).to_have_text(["changed ships Curlew tonnes 1500 → 1725"])
    page.get_by_role("link", name="Curlew").click()
    expect(page.locator("del")).to_have_text("1500")


def test_rows_by_mouse_and_keyboard(page, service, crawled):
    page.goto(service.url("/sites/fleet"))
    page.locator(".diagram").get_by_role("link", name="voyages").click()
    page.get_by_label("Filter days").fill("> forty")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not fit")
    page.get_by_label("Filter days").fill("> 42")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("of 4 matching")
    for order in ("ascending", "descending"):
        page.get_by_role("link", name="days bigint").click()
        expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", order)
    expect(page.locator("tbody .number")).to_have_text(["53", "52", "51", "43"])
    for key in ("j", "j", "j", "j", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Egret")
    page.get_by_role("link", name="See how it was read").click()
    expect(page.locator("mark")).to_have_text("Egret")


def test_crawled_text_stays_text_on_every_page_and_fits_a_phone(page, service, serve):
    text = '"><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7 * 7 }}'
    marked = escape(text)
    rows = [[html.link(f"/ship/{n}", f"{marked} {n}"), "javascript:alert(1)", n] for n in range(3)]
    pages = fleet([marked] * 3, cargo=marked) | {"/": html.page(marked, html.listing([marked, "Link", "Berth"], rows))}
    site = serve(pages)
    report, plan = (
        service.crawl("marked", site.url("/")),
        service.finish(service.post("/api/previews", start=[site.url("/")])),
    )
    [hit, *_] = service.get("/api/sites/marked/tables").json()["hits"]
    relations = [f"/relations/{each['name']}{row}" for each in report["relations"] for row in ("", "/1")]
    others = ["", "/sql", "/runs", f"/runs/{report['run']}", "/schedule", "/settings", "/pages", "/tables", "/stats"]
    paths = [
        *relations,
        *others,
        f"/inspect?url={site.url('/')}",
        f"/point?url={site.url('/')}",
        f"/tables/{hit['id']}",
    ]
    first = service.get("/api/sites/marked/schema").json()["plan"]["relations"][0]
    paths += [f"/relations/{first['name']}/{kind}/{first['columns'][0]['name']}" for kind in ("counts", "1/source")]
    page.set_viewport_size({"width": 360, "height": 700})
    shown = 0
    for path in [
        "/",
        "/jobs",
        "/wiki",
        "/archives",
        f"/jobs/{plan['id']}",
        *(f"/sites/marked{path}" for path in paths),
    ]:
        assert page.goto(service.url(path)).status == 200
        assert page.locator("body img, body script:not([src='/static/point.js']), [href^=javascript]").count() == 0, (
            path
        )
        assert page.locator("html").evaluate("root => root.scrollWidth") <= 360, path
        shown += "<img src=x" in page.locator("main").inner_text()
    assert shown >= 10
