"""Correcting a site, in real Chromium."""

import io
import re
import tomllib
from base64 import b64encode

import openpyxl
from playwright.sync_api import expect

from tests.service.support import SHIPS, downloaded, fleet, follow, paste, press, tab
from tests.support import html
from tests.support.browser import needs_chromium

pytestmark = needs_chromium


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


def relations(page):
    return page.locator("section h2 code")


def test_relations_are_merged_split_keyed_and_left_out(page, service, serve):
    ships = [
        ["Albatross", "K-1", "Cutter", "1.250"],
        ["Bittern", "K-2", "Ketch", "2.500"],
        ["Curlew", "K-3", "Ketch", "3.750"],
    ]
    hulks = [["Dunlin", "Saltby", 1901], ["Egret", "Ostley", 1902], ["Fulmar", "Saltby", 1903]]
    tides = [[f"2024-01-0{day}", f"{day}.5 m"] for day in (1, 2, 3)]
    tables = [
        html.listing(["Ship", "Mark", "Rig", "Tonnes"], ships, "Ships"),
        html.listing(["Ship", "Port", "Sunk"], hulks, "Hulks"),
        html.listing(["Day", "Height"], tides, "Tides"),
    ]
    service.crawl("reshaped", serve({"/": html.page("Harbour", *tables)}).url("/"))
    page.goto(service.url("/sites/reshaped/settings"))
    page.get_by_text("Correct ships").click()
    page.get_by_label("Make ships.mark part of the key").check()
    page.get_by_label("Locale of ships.tonnes").fill("de-DE")
    page.get_by_label("New name of ships.rig").fill("sails")
    page.get_by_text("Correct tides").click()
    page.get_by_label("Leave out the relation tides").check()
    press(page, "Show the effect")
    expect(relations(page)).to_have_text(["ships", "hulks"])
    expect(page.locator("#relation-ships h2")).to_contain_text("told apart by mark")
    expect(page.locator("#relation-ships .sample tbody tr").first).to_have_text("AlbatrossK-1Cutter1250")

    page.get_by_text("Correct hulks").click()
    page.get_by_label("Split hulks by").select_option("port")
    press(page, "Show the effect")
    expect(relations(page)).to_have_count(3)
    expect(page.locator("section", has_text="ostley").last.locator(".sample tbody tr")).to_have_count(1)

    page.get_by_label("Undo relations.hulks.split").check()
    page.get_by_label("Undo relations.ships.key").check()
    press(page, "Show the effect")
    page.get_by_text("Correct ships").click()
    page.get_by_label("Merge hulks into ships").check()
    press(page, "Show the effect")
    expect(relations(page)).to_have_text(["ships"])
    press(page, "Apply and rebuild")
    expect(page.get_by_role("status")).to_contain_text("6 rows in 1 relation")
    assert service.sql("reshaped", "SELECT sum(tonnes), count(sails), max(sunk) FROM ships").json()["rows"] == [
        [7500, 3, 1903]
    ]


def test_a_part_of_a_cell_is_left_out(page, service, serve):
    rows = [[ship, f"Master: {ship[::-1]}<br>Crew: {4 + n}"] for n, ship in enumerate(SHIPS)]
    paste(page, service, serve({"/": html.page("Fleet", html.listing(["Ship", "Aboard"], rows, "Ships"))}).url("/"))
    page.get_by_text("Correct ships").click()
    page.get_by_label(re.compile("Leave out ships.*master")).check()
    page.get_by_label(re.compile("Type of ships.*crew")).select_option("text")
    press(page, "Show the effect")
    expect(page.locator(".sample th")).to_have_text(["shiptext", "aboardtext", re.compile("crewtext")])


def test_one_class_of_links_is_skipped_and_another_followed(page, service, serve):
    pages = fleet()
    for n in range(6):
        lights = [[f"Light {n}{letter}", 10 + n] for letter in "abc"]
        pages[f"/coast/{n}"] = html.page(f"Coast {n}", html.listing(["Light", "Range"], lights, "Lights"))
    note = "In a fair summer she sails in company with the rest past {}, and then home again."
    rows = [
        [html.link(f"/ship/{n}", ship), 1900 + n, note.format(html.link(f"/coast/{n}", "a coast"))]
        for n, ship in enumerate(SHIPS)
    ]
    pages["/"] = html.page("Fleet", html.listing(["Ship", "Built", "Note"], rows, "Ships"))
    site = serve(pages)
    paste(page, service, site.url("/"))
    expect(relations(page)).to_have_text(["ships", "voyages"])
    page.get_by_label("Skip the links under Ship").check()
    page.get_by_label("Follow the links like /coast/").check()
    page.get_by_label("Seconds apart").fill("0")
    page.get_by_label("Name", exact=True).fill("steered")
    press(page, "Show the effect")
    expect(page.locator("#relation-lights .sample")).to_contain_text("Light")
    expect(page.get_by_label("Follow addresses that hold").first).to_have_value(re.compile("coast"))
    site.requests.clear()
    press(page, "Start the crawl")
    follow(page, "Open steered")
    assert sorted(site.paths) == ["/", *(f"/coast/{n}" for n in range(6))]


def test_rendering_is_turned_on_after_a_failed_plan_and_in_the_settings(page, service, serve):
    tides = html.listing(["Day", "Height"], [[f"2024-01-0{day}", f"{day}.5"] for day in (1, 2, 3)], "Tides")
    drawn = f'<div id="app"></div><script>app.innerHTML = atob("{b64encode(tides.encode()).decode()}")</script>'
    site = serve({"/": html.page("Tides", drawn)})
    paste(page, service, site.url("/"))
    press(page, "Try in a browser")
    expect(relations(page)).to_have_text(["tides"])
    expect(page.get_by_label("Load pages in a browser")).to_be_checked()

    service.crawl("drawn", serve({"/": fleet()["/"] + drawn}).url("/"), depth=0)
    page.goto(service.url("/sites/drawn/settings"))
    page.get_by_label("Load pages in a browser").check()
    press(page, "Show the effect")
    press(page, "Apply and recrawl")
    expect(page.get_by_role("row", name="tides 3 3 added")).to_be_visible()


def test_a_list_is_picked_on_a_page_whose_plan_found_no_data(page, service, serve):
    berths = "".join(f'<li class="berth"><b>Quay {n}</b> <i>{n} m</i></li>' for n in (7, 8, 9))
    paste(
        page, service, serve({"/": html.page("Harbour", f"<p>Welcome.</p><footer><ul>{berths}</ul></footer>")}).url("/")
    )
    expect(page.get_by_role("alert")).to_contain_text("Found no data")
    press(page, "Point at the list")
    press(page, "Show the effect")
    expect(page.get_by_role("alert")).to_contain_text("Click on a value")
    page.get_by_text("Quay 8").click()
    press(page, "Show the effect")
    expect(page.locator(".sample")).to_contain_text("Quay 9")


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


def test_corrections_that_fail_in_their_job_stay_in_the_form(page, service, serve):
    paste(page, service, serve(fleet()).url("/"))
    page.get_by_label("Name", exact=True).fill("kept")
    page.get_by_label("Seconds apart").fill("0")
    page.get_by_text("Correct ships").click()
    page.get_by_label("New name of ships.built").fill(" Year Built ")
    page.get_by_label("New name of ships.tonnes").fill("ship")
    press(page, "Show the effect")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^relations.ships.columns: two columns would be named"))
    expect(page.get_by_label("Name", exact=True)).to_have_value("kept")
    page.get_by_label("New name of ships.tonnes").fill("weight")
    press(page, "Start the crawl")
    follow(page, "Open kept")

    tab(page, "Settings")
    text = downloaded(page, "Download the site file") + b'[relations.voyages]\nname = "ships"\n[scope]\ndeny = ["x"]\n'
    page.locator("[type=file]").set_input_files({"name": "kept.toml", "mimeType": "text/plain", "buffer": text})
    press(page, "Upload, and show the effect")
    expect(page.get_by_role("alert")).to_contain_text("two relations would be named ships")
    expect(page.get_by_role("button", name="Apply and rebuild")).to_have_count(0)
    page.get_by_label("New name of voyages", exact=True).fill("trips")
    press(page, "Show the effect")
    press(page, "Apply and rebuild")
    follow(page, "Open kept")
    assert service.sql("kept", "SELECT min(year_built), min(weight) FROM ships, trips").json()["rows"] == [[1900, 1000]]
    assert service.get("/api/sites/kept/corrections").json()["scope"] == {"deny": ["x"]}


def test_examples_that_teach_nothing_stay_in_the_form(page, service, crawled):
    page.goto(service.url(f"/sites/fleet/point?url={crawled.url('/ship/0')}"))
    page.get_by_label("Teach a field").check()
    page.get_by_label("Field", exact=True).fill("master")
    page.get_by_label("Value", exact=True).fill("Nobody at all")
    press(page, "Learn, and show the effect")
    expect(page.get_by_role("alert")).to_contain_text("Nobody at all")
    expect(page.get_by_label("Field", exact=True)).to_have_value("master")


def test_a_pasted_address_is_skipped_and_a_known_one_recognised(page, service, serve):
    pages = {path.replace("/ship/", "/ship?id="): text.replace("/ship/", "/ship?id=") for path, text in fleet().items()}
    site = serve(pages)
    paste(page, service, site.url("/"))
    page.get_by_label("Name", exact=True).fill("skipping")
    page.get_by_label("Seconds apart").fill("0")
    page.get_by_label("Skip addresses that hold").fill(site.url("/ship?id=2"))
    press(page, "Start the crawl")
    expect(page.get_by_role("row", name="voyages 15 15 added")).to_be_visible()
    paste(page, service, site.url("/index.html").removeprefix("http://"))
    expect(page.get_by_role("alert")).to_contain_text("already the site skipping")
