import re

import pytest

from tests.support.html import link, listing, page

STOPS = ["Alby Quay", "Bray Church", "Cove Market", "Dale Station"]


def timetable(route, trips):
    times = [
        [stop, *(f"{6 + 2 * trip:02}:{9 * n + route:02}" for trip in range(trips))] for n, stop in enumerate(STOPS)
    ]
    rows = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in times)
    return f"<h2>Timetable</h2><table>{rows}</table>"


def routes(*trips):
    rows = [[link(f"/route/{n}", f"Route {n}"), f"{n + 4} km"] for n in range(len(trips))]
    pages = {f"/route/{n}": page(f"Route {n}", timetable(n, count)) for n, count in enumerate(trips)}
    return {"/": page("Routes", listing(["Route", "Length"], rows))} | pages


def test_tables_with_no_headers_and_any_number_of_times_are_one_relation(build):
    site = build(routes(3, 5, 4, 6))
    assert list(site) == ["routes", "timetable"]
    assert len(site["timetable"]) == 4 * 18
    assert site.rows("timetable", "name", "position")[2:4] == [("Alby Quay", "3"), ("Bray Church", "1")]
    assert site.column("timetable", "time")[3].startswith("06:09")
    assert site.joined("timetable", "route_id", "route")[11:13] == ["Route 0", "Route 1"]


@pytest.mark.parametrize("marked", [r"<th>\1</th>", r"<td><b>\1</b></td>"])
def test_stops_that_are_marked_as_headers_give_the_same_rows(build, marked):
    plain = routes(2, 7, 4, 12, 9)
    site = build({path: re.sub(f"<td>({'|'.join(STOPS)})</td>", marked, html) for path, html in plain.items()})
    assert list(site) == ["routes", "timetable"]
    columns = ("name", "position", "time")
    assert site.rows("timetable", *columns) == build(plain).rows("timetable", *columns)


def test_tables_of_one_width_keep_their_columns(build):
    assert len(build(routes(3, 3, 3, 3))["timetable"]) == 16


def test_a_published_relation_keeps_its_form_as_widths_change(build):
    varied, even = routes(3, 5, 4, 6), routes(3, 3, 3, 3)
    assert len(build(even, published=build(varied).plan)["timetable"]) == 48
    assert "position" not in build(varied, published=build(even).plan).names("timetable")
