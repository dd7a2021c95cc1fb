"""A value is traced to the text that the database was built from."""

import json
import re

from tests.service.support import SHIPS, fleet
from tests.support.html import details, link, listing, page
from tests.support.site import Response


def traced(service, site, row, column):
    [relation] = service.get(f"/api/sites/{site}").json()["relations"]
    found = service.get(f"/api/sites/{site}/relations/{relation['name']}/rows/{row}/source/{column}").json()
    source = found["source"]
    return found["value"], source["text"], source["header"], source["row"]


def test_a_field_whose_label_is_below_it_and_one_of_several_paragraphs(service, serve):
    pages = {"/": fleet()["/"]}
    for n, ship in enumerate(SHIPS):
        figures = {"Crew": 20 + n, "Masts": 2 + n, "Guns": 40 + n}
        boxes = "".join(
            f"<div class=box><div class=n>{v}</div><div class=l>{k}</div></div>" for k, v in figures.items()
        )
        story = [
            f"The {ship} was launched on day {n} of a wet spring, before a crowd from all the county.",
            f"She then sailed for {n} years between the islands, with salt and rope in her hold.",
        ]
        pages[f"/ship/{n}"] = page(ship, f"<div>{boxes}</div><div class=story><p>{'<p>'.join(story)}</div>")
    service.crawl("figures", serve(pages).url("/"))
    assert traced(service, "figures", 3, "masts")[:2] == (4, "4")
    [value, text, *_] = traced(service, "figures", 3, "description")
    assert text == value and "launched" in text and "sailed" in text


def test_a_card_and_a_json_record(service, serve):
    cards = "".join(f'<li class="boat"><h3>Boat {n}</h3><span class="price">${n},500</span></li>' for n in range(1, 9))
    records = json.dumps({"boats": [{"name": f"Boat {n}", "length": f"{n}.5 m"} for n in range(1, 9)]})
    site = serve(
        {
            "/": page("Boats", f"<ul>{cards}</ul>"),
            "/data": Response(records, headers={"Content-Type": "application/json"}),
        }
    )
    service.crawl("cards", site.url("/"))
    service.crawl("records", site.url("/data"))
    assert traced(service, "cards", 7, "price")[:2] == (7500, "$7,500")
    assert traced(service, "records", 7, "length") == (7.5, "7.5 m", "length", 6)


def marked(service, site, relation, row, column):
    text = service.get(f"/sites/{site}/relations/{relation}/{row}/source/{column}").text
    return re.findall("<mark>(.*?)</mark>", text)


def test_the_header_over_a_link_and_the_headings_above_a_table(service, serve):
    years = [[year, link(f"/{year}m", "Results"), link(f"/{year}w", "Results")] for year in range(2018, 2022)]
    pages = {"/": page("Races", listing(["Year", "Men", "Women"], years, "Races"))}
    for n, path in enumerate(f"/{year}{sex}" for year in range(2018, 2022) for sex in "mw"):
        pages[path] = page(
            path, listing(["Athlete", "Points"], [[f"{s} {n}", 10 * n + len(s)] for s in SHIPS], "Results")
        )
    service.crawl("races", serve(pages).url("/"))
    [[row]] = service.sql("races", "SELECT _id FROM results WHERE athlete = 'Egret 3'").json()["rows"]
    source = service.get(f"/api/sites/races/relations/results/rows/{row}/source/section").json()["source"]
    assert (source["text"], source["row"], source["in_header"]) == ("Women", 1, True)
    assert marked(service, "races", "results", row, "section") == ["Women"]

    counties = "".join(
        f"<h2>{county}</h2>"
        + "".join(
            f"<h3>{town}</h3><table><tr><th>Place<th>Electors"
            + "".join(f"<tr><td>{ship} Hall<td>{100 * len(ship + town)}" for ship in SHIPS[:3])
            + "</table>"
            for town in towns
        )
        for county, towns in {"Kent": ["Dover", "Deal"], "Devon": ["Exeter", "Totnes"]}.items()
    )
    [relation] = service.crawl("polls", serve({"/": page("Polls", counties)}).url("/"))["relations"]
    assert marked(service, "polls", relation["name"], 12, "outer_heading") == ["Devon"]
    assert marked(service, "polls", relation["name"], 12, "heading") == ["Totnes"]


def test_an_unpivoted_value_is_not_taken_for_a_header_or_for_a_like_cell(service, serve):
    rows = [["Nails", 2021, "1,500", 1500], ["Bolts", 7, link("/bolts", 8), 9], ["Nuts", 4, 5, 6]]
    site = serve({"/": page("Output", listing(["Product", "2020", "2021", "2022"], rows, "Output"))})
    unpivot = {"relations": {"output": {"unpivot": ["2020", "2021", "2022"]}}}
    service.crawl("unpivoted", site.url("/"), depth=0, corrections=unpivot)
    assert traced(service, "unpivoted", 1, "value") == (2021, "2021", "2020", 0)
    assert traced(service, "unpivoted", 2, "value") == (1500, "1,500", "2021", 0)
    assert traced(service, "unpivoted", 5, "url")[1:] == (site.url("/bolts"), "2021", 1)
    assert marked(service, "unpivoted", "output", 6, "measure") == ["2022"]


def test_each_of_a_page_s_joined_tables(service, serve):
    def ship(n):
        hull = details({"Length": f"{40 + n} m", "Beam": f"{8 + n} m", "Weight": f"{300 + n} t"})
        engine = details({"Maker": f"Yard {n}", "Power": f"{90 + n} kW", "Weight": f"{2 + n} t"})
        return page(SHIPS[n], f"<h2>Hull</h2>{hull}<h2>Engine</h2>{engine}")

    start = listing(["Ship", "Crew"], [[link(f"/ship/{n}", name), n * n] for n, name in enumerate(SHIPS)], "Ships")
    pages = {"/": page("Ships", start)} | {f"/ship/{n}": ship(n) for n in range(len(SHIPS))}
    service.crawl("sheets", serve(pages).url("/"))
    texts = [marked(service, "sheets", "ship_details", 2, name) for name in ("hull_weight", "power", "engine_weight")]
    assert texts == [["301 t"], ["91 kW"], ["3 t"]]
