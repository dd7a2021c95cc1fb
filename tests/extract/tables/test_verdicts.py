"""Data or not, and which layout."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.tables.boxes import why_layout
from tabletrail.extract.tables.structure import analyse
from tabletrail.extract.tables.structure.automaton import accepts
from tests.extract.tables.support import HEADER, MODELS, SHIPS, grid, html, structure

WEEKS = ["|".join(str(day) if 0 < day < 31 else "" for day in range(start, start + 7)) for start in range(-2, 31, 7)]
NOT_DATA = {
    "calendar": ["#Mo|#Tu|#We|#Th|#Fr|#Sa|#Su", *WEEKS],
    "form": ["#User|<input name=u>", "#Password|<input type=password>", "2><input type=submit>"],
    "navigation": ["3>#Chapter 4. Tides", "@Prev|@Up|@Next"],
    "layout": ["@Aries|@Taurus|@Gemini", "@Cancer|@Leo|@Virgo", "@Libra|@Scorpio|@Pisces"],
    "single row": ["@Home|@About|Contact"],
    "no records": [HEADER, "3>No results"],
    "no text": ["|", "|"],
}


@pytest.mark.parametrize("reason", NOT_DATA)
def test_a_table_that_holds_no_data_is_rejected(reason):
    assert structure(*NOT_DATA[reason]).rejected


def test_a_name_that_says_navigation_rejects_keys_but_not_a_listing():
    assert why_layout(grid(html("#Ports|@Saltby", "#Ships|@Petrel", attributes='class="navbox"')).element)
    assert not why_layout(grid(html(HEADER, *SHIPS, attributes='class="nav-list"')).element)


values = st.sampled_from(
    ["", "7", "1,204", "2021", "All Souls", "Total Gutter Care", "Note: late", "@Next", "*Bold", "-"]
)
headers = st.sampled_from(["#{}", "*{}"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.integers(2, 6).flatmap(lambda n: st.lists(st.lists(values, min_size=n, max_size=n), min_size=1, max_size=8)),
    headers,
)
def test_every_row_under_a_marked_header_is_a_record(rows, style):
    header = "|".join(style.format(f"Field {letter}") for letter in "ABCDEFG"[: len(rows[0]) + 1])
    found = structure(header, *("|".join([f"@Item {n}", *row]) for n, row in enumerate(rows)))
    assert (found.layout, found.row_labels) == ("horizontal", "H" + "D" * len(rows))


@pytest.mark.parametrize(("width", "length"), [(1, 1), (1, 30), (50, 1), (3, 5000)])
def test_a_listing_of_links_is_one_at_any_size(width, length):
    found = structure("|".join(f"#Field {c}" for c in range(width)), *["|".join(["@Petrel"] * width)] * length)
    assert (found.rejected, found.layout, found.row_labels) == ("", "horizontal", "H" + "D" * length)
    assert found.simple


@pytest.mark.parametrize("key", ["#{}", "*{}", "{}:", '<td class="label">{}'])
@pytest.mark.parametrize("values", [("@Northline", "8"), ("1", "2"), ("Petrel", ""), ("As follows:", "Saltby")])
def test_two_marked_keys_make_a_vertical_table(key, values):
    opening = "<tr>" if key.startswith("<") else ""
    joiner = "<td>" if opening else "|"
    rows = [
        opening + key.format(name) + joiner + value.lstrip("@" * bool(opening))
        for name, value in zip(("Owner", "Crew"), values, strict=True)
    ]
    found = structure(*rows)
    assert (found.layout, found.row_labels, found.header_cells) == ("vertical", "DD", ((0, 0), (1, 0)))


def test_plain_keys_are_known_by_their_mixed_values():
    found = structure("Nimi|Petrel", "Pituus|23 m", "Paino|180 kg", "Valmistunut|2019-08-14", "Miehistö|5")
    assert (found.layout, found.row_labels) == ("vertical", "DDDDD")


def test_several_pairs_in_a_row():
    found = structure("#Name|Petrel|#Port|Saltby", "#Length|23.4|#Crew|5")
    assert found.header_cells == ((0, 0), (0, 2), (1, 0), (1, 2))
    assert not found.transposed


def test_headers_that_only_say_key_and_value():
    found = structure("#Property|#Value", "Name|Petrel", "Crew|5")
    assert (found.layout, found.row_labels) == ("vertical", "HDD")


def test_compared_things_are_transposed():
    found = structure(
        "|#Wren|#Robin|#Heron",
        "#Material|Plastic|Steel|Glass",
        "#Capacity|0.8 l|1.5 l|1.7 l",
        "#Power|1200 W|2200 W|2400 W",
    )
    assert (found.layout, found.transposed, found.key_columns) == ("vertical", True, 1)


@pytest.mark.parametrize(
    ("rows", "layout"),
    [
        (["|#2020|#2021|#2022", "#Saltby|12|14|19", "#Ostley|7|8|9"], "matrix"),
        (["|#Saltby|#Ostley", "#Saltby|0|42", "#Ostley|42|0"], "matrix"),
        (["#Port|#Ships|#Piers", "#Saltby|12|14", "#Ostley|7|8"], "horizontal"),
        (["#Port|#2021|#2022", "Saltby|12|14", "Ostley|7|8"], "horizontal"),
        (["#Measure|#2020|#2021|#2022", "#Sales|$12|$14|$19", "#Margin|7%|8%|9%"], "horizontal"),
    ],
)
def test_a_matrix_needs_one_measure_and_one_dimension(rows, layout):
    assert structure(*rows).layout == layout


any_cell = st.builds(
    '<{} colspan="{}" rowspan="{}">{}'.format,
    st.sampled_from(["td", "td", "th"]),
    st.sampled_from([1, 1, 1, 2, 5]),
    st.sampled_from([1, 1, 1, 2]),
    st.sampled_from(
        ["", "Name:", "Value", "Total", "Average", "<b>North</b>", "2021", "3", "²", "٣٫٥", "1,2.3", "-", "<input>"]
    ),
)
any_row = st.builds(
    "{}<tr>{}".format,
    st.sampled_from(["", "", "", "<thead>", "<tbody>", "<tfoot>"]),
    st.lists(any_cell, max_size=4).map("".join),
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(any_row, max_size=7), st.booleans())
def test_any_table_is_rejected_or_has_a_structure_that_fits_it(rows, force_reef):
    table = grid(html(*rows))
    found = analyse(table, MODELS, force_reef=force_reef)
    if not found.rejected:
        assert len(found.row_labels) == len(table.rows)
        assert accepts(found.row_labels)
        assert all(r < len(table.rows) and c < table.width for r, c in found.header_cells)
        assert all(found.row_labels[r] == "D" for r in found.continuations)
