"""A value is traced to the text that the database was built from."""

import json

from tests.support.html import listing, page
from tests.support.site import Response


def traced(service, site, row, column):
    [relation] = service.get(f"/api/sites/{site}").json()["relations"]
    found = service.get(f"/api/sites/{site}/relations/{relation['name']}/rows/{row}/source/{column}").json()
    source = found["source"]
    return found["value"], source["text"], source["headers"][source["column"]], source["row"]


def test_a_cell_deep_in_a_long_and_wide_table(service, serve):
    rows = [[f"Station {row}", *(f"{1000 * row + column:,}" for column in range(45))] for row in range(1, 251)]
    site = serve(
        {
            "/": page(
                "Gauges",
                listing(["Station", *(f"Gauge {chr(97 + n // 9)}{'xyzuvwrst'[n % 9]}" for n in range(45))], rows),
            )
        }
    )
    service.crawl("gauges", site.url("/"))
    assert traced(service, "gauges", 120, "gauge_et") == (120044, "120,044", "Gauge et", 119)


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
