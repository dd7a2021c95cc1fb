import pytest

from tests.extract.tables.support import HEADER, SHIPS, labels, structure


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ("Total||490", "A"),
        ("@Total||490", "A"),
        ("All ships||490", "A"),
        ("||490", "A"),
        ("Average||122.5", "A"),
        ("*Total||*12,000", "A"),
        ("<tfoot><tr><td><td><td>12,000", "A"),
        ("Total|Paris|150", "D"),
        ("Total Gutter Care|Saltby|900", "D"),
        ("All I Really Want|Saltby|900", "D"),
        ("Average||70", "D"),
        ("Fleet average||122.5", "A"),
        ("Above Average|Saltby|70", "D"),
        ("Skua|Saltby|490", "D"),
        ("*Skua|*Saltby|*75", "D"),
        ("Skua||", "D"),
        ("|*Saltby|", "D"),
        ("3>Source: the harbour office", "N"),
        ("@1|@2|@Next", "N"),
    ],
)
def test_the_last_row_is_a_record_unless_something_shows_otherwise(row, label):
    assert labels(HEADER, *SHIPS, row) == "HDDDD" + label


def test_subtotals_and_their_total():
    found = structure(
        HEADER, "3>#North", *SHIPS[:2], "Subtotal||216", "3>#South", *SHIPS[2:], "Subtotal||274", "Total||490"
    )
    assert found.row_labels == "HGDDAGDDAA"
    assert not found.simple
    assert "row 10 follows by arithmetic from 2 rows" in found.reasons


@pytest.mark.parametrize(
    "figures",
    [
        ("1,204.50", "310.25", "1,514.75"),
        ("1.204,50", "310,25", "1.514,75"),
        ("1.204", "310", "1.514"),
        ("$1,900", "($386)", "$1,514"),
    ],
)
def test_sums_are_checked_however_figures_are_written(figures):
    rows = (f"{name}|{figure}" for name, figure in zip(("Parks", "Roads", "All departments"), figures, strict=True))
    assert labels("#Department|#Spent", *rows) == "HDDA"


def test_a_table_whose_only_row_says_total_keeps_it():
    assert labels("#Company|#Staff", "*Total|*102,887") == "HD"


def test_a_statistical_table_with_no_markup():
    assert (
        labels(
            "Table 3. Landings by county, 2021 and 2022||",
            "|2021|2022",
            "Aldermoor region|18,613|20,471",
            "Saltby|4,120|5,233",
            "Ostley|9,875|10,002",
            "Dunholt|4,618|5,236",
            "Source: the harbour office||",
        )
        == "THADDDN"
    )


@pytest.mark.parametrize(
    "header", ["Ship|Port|Seats", "*Ship|*Port|*Seats", '<tr bgcolor="#ccc"><td>Ship<td>Port<td>Seats']
)
def test_a_header_known_by_style_or_content(header):
    assert labels(header, *SHIPS) == "HDDDD"


@pytest.mark.parametrize(
    "rows",
    [
        SHIPS,
        ["@run()|Create a loop and run it.", "@Runner|A context manager for several calls.", "@Task|A unit of work."],
        ["1|Managers", "2|Professionals", "3|Technicians and trades", "4|Clerical workers", "5|Labourers"],
    ],
)
def test_a_first_record_is_not_taken_for_a_header(rows):
    assert labels(*rows) == "D" * len(rows)


def test_titles_units_and_repeated_headers():
    assert labels("3>*Ferries of the sound", HEADER, "||(seated)", *SHIPS[:2], HEADER, *SHIPS[2:]) == "THHDDHDD"


def test_an_index_with_letters_and_spacers():
    rows = ["||", "|*a|", "|@abc|Abstract classes.", "|@array|Arrays of numbers.", "||", "|*b|", "|@base64|Encodings."]
    found = labels(*rows, "|bundles|", "|@bundles.zip|Reads archives.", "|@bz2|Compression.")
    assert found[2:] == "DDNGDDDD"


@pytest.mark.parametrize("header", [[], [HEADER]])
def test_records_over_two_rows(header):
    rows = [line for ship in SHIPS for line in (f"@{ship}", "3>A fast boat, built for the sound")]
    found = structure(*header, *rows)
    assert found.row_labels == "H" * len(header) + "D" * 8
    assert found.continuations == tuple(range(len(header) + 1, len(header) + 8, 2))


def test_groups_of_one_record_are_not_second_rows():
    found = structure(HEADER, *(line for ship in SHIPS for line in (f"3>Class {ship[0]}", ship)))
    assert (found.row_labels, found.continuations) == ("H" + "GD" * 4, ())


def test_a_long_table_of_groups_is_labelled_to_its_end():
    assert labels(HEADER, *["3>#North", *SHIPS[:2]] * 900) == "H" + "GDD" * 900
