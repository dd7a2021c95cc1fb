"""Records from the rows of a file."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.tables import text_rows
from tests.extract.tables.support import MODELS


def read(*rows, spans=()):
    return text_rows.records([row.split("|") for row in rows], spans, MODELS)


def test_a_plain_file_is_taken_as_it_is_written():
    rows = ["North|Saltby|12", "|Ostley|7", "|Fenwick|9", "South||", "East|Dunholt|4", "|Elm|-", "|Ash|3"]
    [found] = read("Coast|Port|Ships|", *rows)
    assert found.headers == ["Coast", "Port", "Ships"]
    assert ["|".join(row) for row in found.rows] == rows


def test_a_total_and_a_note_after_the_records_are_set_aside():
    [found] = read("Port|Ships", "Saltby|12", "Ostley|7", "Fenwick|9", "Total|28", "", "Source: harbour dues")
    assert (len(found.rows), found.totals, found.notes) == (3, [["Total", "28"]], ["Source: harbour dues"])


def test_a_title_and_merged_headers():
    rows = ["Table 1. Freight by port", "", "Port|Freight|", "|In|Out", "Saltby|120|95", "Ostley|70|61", "Elm|15|32"]
    [found] = read(*rows, spans=[(2, 0, 2, 1), (2, 1, 1, 2)])
    assert (found.caption, found.headers) == ("Table 1. Freight by port", ["Port", "Freight / In", "Freight / Out"])
    assert found.rows[0] == ["Saltby", "120", "95"]


def test_a_header_alone_has_no_records():
    [found] = read("Port|Ships")
    assert (found.headers, found.rows) == (["Port", "Ships"], [])
    assert read("|", "") == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["", " ", "Port", "Total", "12", "2021", "Note: a"]), max_size=4), max_size=6),
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 4), st.integers(1, 3), st.integers(1, 3)), max_size=1),
)
def test_any_rows_give_rectangular_records(rows, spans):
    for found in text_rows.records(rows, spans, MODELS):
        assert all(len(row) == len(found.headers) for row in found.rows)
