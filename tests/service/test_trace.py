"""A value is traced to the text that the database was built from."""

import json

from tests.service.support import SHIPS, fleet
from tests.support.html import page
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
