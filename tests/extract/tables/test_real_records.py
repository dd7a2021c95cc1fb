"""Tables whose rows are not their records, each beside a lookalike whose rows are."""

from html import escape

import pytest

from tests.extract.tables.support import HEADER, SHIPS, html
from tests.support.reading import read

PLAIN = ["Ship|Port|Seats", *SHIPS]


def sets(markup):
    return [each for each in read(f"<!doctype html><meta charset=utf-8>{markup}").tables if each.finder == "table"]


def lines(*markup):
    [table] = read("<meta charset=utf-8>" + (markup[0] if len(markup) == 1 else html(*markup))).tables
    return ["|".join(row).replace("\n", " ") for row in (table.headers, *table.rows)]


@pytest.mark.parametrize(
    "child",
    [
        "3>Laid up",
        "|2>Laid up",
        '<tr class="details"><td><td>Laid up<td>',
        "<tr hidden><td colspan=3>Laid up",
        '<tr><td colspan=3 style="background:#eee; padding-left:2em">Laid up',
        "<tr><td colspan=3><i>Laid up</i>",
    ],
)
def test_a_child_row_belongs_to_the_record_above(child):
    assert lines(HEADER, SHIPS[0], SHIPS[1], child, *SHIPS[2:])[1:4] == [
        "Petrel|Saltby|120|",
        "Fulmar|Ostley|96|Laid up",
        "Gannet|Dunholt|210|",
    ]


def test_child_rows_among_groups():
    found = lines(HEADER, "3>#North", SHIPS[0], "3>Laid up", SHIPS[1], "3>#South", *SHIPS[2:], "3>For sale")
    assert (found[1], found[-1]) == ("North|Petrel|Saltby|120|Laid up", "South|Dunlin|Fenwick|64|For sale")


def test_plain_rows_that_open_before_the_first_record_are_groups():
    assert lines(HEADER, "3>North", *SHIPS[:2], "3>South", *SHIPS[2:])[3] == "South|Gannet|Dunholt|210"


@pytest.mark.parametrize(
    "toggle",
    [
        '<tr><td colspan=3><a href="#"><b>Older ships</b></a>',
        "<tbody><tr><td colspan=3><button>Older ships</button><tbody>",
        "<tbody><tr><th colspan=3><button>Older ships</button><tbody>",
        "3>Show 12 older ships",
        "---|---|---",
        "3>==========",
        "—|—|—",
    ],
)
def test_a_toggle_or_a_rule_is_no_group_and_no_record(toggle):
    assert lines(HEADER, toggle, *SHIPS) == PLAIN


@pytest.mark.parametrize("mark", ["#", "*"])
def test_records_of_three_rows(mark):
    head = [f"{mark}Ship|{mark}Built", f"{mark}Port|{mark}Master", f"{mark}Seats|{mark}Fare"]
    rows = ["Petrel|2001-04-02", "Saltby|Ari Moss", "120|$4", "Fulmar|1998-07-11", "Ostley|Ben Hale", "96|$6"]
    assert lines(*head, *rows)[:2] == ["Ship|Built|Port|Master|Seats|Fare", "Petrel|2001-04-02|Saltby|Ari Moss|120|$4"]


def test_a_header_of_two_lines_stands_over_records_of_one():
    assert lines("#Ship|#Home|#Passenger", "#name|#port|#seats", *SHIPS) == [
        "Ship name|Home port|Passenger seats",
        *SHIPS,
    ]


def test_a_second_row_of_several_cells():
    rows = [row for ship in SHIPS for row in (ship, f"2>Sails from {ship.split('|')[1]}|Daily")]
    assert lines(HEADER, *rows)[1:2] == ["Petrel|Saltby|120|Sails from Saltby|Daily"]


@pytest.mark.parametrize(
    ("rows", "records"),
    [
        (["Ari Moss,|2006|510", "Master||", "Ben Hale|2006|340"], ["Ari Moss, Master|2006|510", "Ben Hale|2006|340"]),
        (["Wages|2006|5", "Repairs to||", "the pier|2006|7"], ["Wages|2006|5", "Repairs to the pier|2006|7"]),
        (
            ["Ari Moss,|2006|510", "Master|2005|480", "Ben Hale,|2006|340", "Mate|2005|310"],
            [
                "Ari Moss, Master|2006|510",
                "Ari Moss, Master|2005|480",
                "Ben Hale, Mate|2006|340",
                "Ben Hale, Mate|2005|310",
            ],
        ),
        (
            ["Ari Moss|2006|510", "Cy Dunn||", "Ben Hale|2006|340"],
            ["Ari Moss|2006|510", "Cy Dunn||", "Ben Hale|2006|340"],
        ),
    ],
)
def test_a_first_cell_that_wraps(rows, records):
    assert lines("#Name|#Year|#Pay", *rows)[1:] == records


def test_a_second_line_under_every_name():
    rows = [row for name in ("Moss", "Hale", "Dunn") for row in (f"{name}|2006|510", "Master||")]
    assert lines("#Name|#Year|#Pay", *rows)[1:] == [f"{name} Master|2006|510" for name in ("Moss", "Hale", "Dunn")]


def test_a_folded_list_keeps_its_order():
    down = lines("#No|#Ship||#No|#Ship", "1|Petrel||3|Gannet", "2|Fulmar||4|Dunlin")
    across = lines("#No|#Ship|#No|#Ship", "1|Petrel|2|Fulmar", "3|Gannet|4|Dunlin")
    assert down == across == ["No|Ship", "1|Petrel", "2|Fulmar", "3|Gannet", "4|Dunlin"]


def test_the_two_sides_of_a_match_are_one_record():
    assert len(lines("#Team|#Score|#Team|#Score", "Saltby|2|Ostley|1", "Elm|0|Dunholt|3")) == 3


LEFT = html("#Ship", "Petrel", "Fulmar", "Gannet", "Dunlin")
RIGHT = html("#Port|#Seats", *(ship.partition("|")[2] for ship in SHIPS))
WHOLE = html(HEADER, *SHIPS)


@pytest.mark.parametrize(
    "markup",
    [
        f"<div>{LEFT}</div><div>{RIGHT}</div>",
        f"{LEFT}<div>{WHOLE}</div>",
        f"{WHOLE}<div>{RIGHT}</div>",
        f"{WHOLE}<div class=clone>{WHOLE}</div>",
        f"<table><tr><td class=frozen>{LEFT}<td>{RIGHT}</table>",
        f"<div class=header-locked>{html('#Ship')}</div><div>{html('#Port|#Seats')}</div>"
        f"<div class=content-locked>{html('Petrel', 'Fulmar', 'Gannet', 'Dunlin')}</div>"
        f"<div>{html(*(ship.partition('|')[2] for ship in SHIPS))}</div>",
    ],
    ids=["frozen", "copy before", "copy of the last columns", "whole copy", "in a frame", "four parts"],
)
def test_frozen_and_copied_columns_are_one_table(markup):
    assert lines(markup) == PLAIN


@pytest.mark.parametrize("markup", [WHOLE + WHOLE, f"{LEFT}<h2>Ports</h2>{RIGHT}", RIGHT + WHOLE.replace("1", "7")])
def test_tables_of_one_length_stay_apart(markup):
    assert len(sets(markup)) == 2


def test_aria_rows_and_cells_go_by_their_numbers():
    def row(number, *cells):
        role = "gridcell" if number > 1 else "columnheader"
        inner = "".join(f"<div role={role} aria-colindex={column}>{text}</div>" for column, text in cells)
        return f"<div role=row aria-rowindex={number}>{inner}</div>"

    rows = row(1, (3, "Seats")), row(3, (3, 96)), row(2, (3, 120))
    rest = row(1, (1, "Ship"), (2, "Port")), row(3, (1, "Fulmar")), row(2, (2, "Saltby"), (1, "Petrel"))
    assert lines(f"<div role=grid>{''.join(rows + rest)}</div>") == [*PLAIN[:2], "Fulmar||96"]


def test_the_letters_and_numbers_of_a_spreadsheet():
    rows = [f"#{n}|{row}" for n, row in enumerate(PLAIN, 1)]
    assert lines("#|#A|#B|#C", *rows) == lines("#A|#B|#C", *PLAIN) == PLAIN
    assert (1, 1) in sets(html("#|#A|#B|#C", *rows))[0].header_cells
    assert lines("#A|#B|#C", *SHIPS)[0] == "A|B|C"


@pytest.mark.parametrize("pair", ["{}|*{}", "*{}|{}", "{}:|{}", "{}|{}"])
def test_three_pairs_a_row(pair):
    pairs = [
        pair.format(*each.split("="))
        for each in "Name=Petrel,Length=23 m,Price=$9,Year=2019,Type=Tug,Weight=80 t".split(",")
    ]
    assert lines("|".join(pairs[:3]), "|".join(pairs[3:])) == [
        "Name|Length|Price|Year|Type|Weight",
        "Petrel|23 m|$9|2019|Tug|80 t",
    ]


PHOTO = "<td rowspan={}><img alt='The ship'>"


@pytest.mark.parametrize(
    "first",
    [
        f"<tr>{PHOTO.format(3)}<th>Name<td>Petrel",
        f"<tr><th>Name<td>Petrel{PHOTO.format(2)}",
        f"<tr><th>Name<td>Petrel{PHOTO.format(3)}<br>At Saltby in 2019",
    ],
)
def test_a_photograph_beside_keys_and_values(first):
    assert lines(first, "#Port|Saltby", "#Crew|5") == ["Name|Port|Crew", "Petrel|Saltby|5"]


@pytest.mark.parametrize("mark", ["#", "*", ""])
def test_a_first_row_of_values_is_no_header(mark):
    first = f"{mark}Petrel|{mark}2024-03-14|{mark}$40.00"
    found = lines(first, "Fulmar|2024-03-18|$215.00", "Gannet|2024-04-02|$90.00", "Dunlin|2024-04-22|$120.00")
    assert found[:2] == ["||", "Petrel|2024-03-14|$40.00"]


@pytest.mark.parametrize(
    "note",
    ["3>#Seats as licensed", "#|2>#(as licensed in 2024)", "2>#Note: times are local|#", "|2>Click a header to sort."],
)
def test_a_note_above_the_header_is_no_part_of_it(note):
    assert lines(note, HEADER, *SHIPS) == PLAIN


def test_headers_of_stacked_letters():
    assert lines("#Ship|#P<br>o<br>r<br>t|#S<br>e<br>a<br>t<br>s", *SHIPS) == PLAIN
    assert lines("#|#|#A", "#|#|#L", "#Ship|#Port|#L", *SHIPS)[0] == "Ship|Port|ALL"


@pytest.mark.parametrize(
    "text",
    [
        "Fleet of 2024\n\nShip    Port     Seats\nPetrel  Saltby     120\nFulmar  Ostley      96\n"
        "Gannet  Dunholt    210\n\nDunlin  Fenwick     64\n\nSource: harbour dues",
        "Ship\tPort\tSeats\n" + "\n".join(SHIPS).replace("|", "\t"),
        "+--------+---------+-------+\n| Ship   | Port    | Seats |\n+--------+---------+-------+\n"
        + "".join("| {:6} | {:7} | {:>5} |\n".format(*ship.split("|")) for ship in SHIPS),
        "Ship   Port    Seats\n------ ------- -----\n"
        + "".join("{:6} {:7} {:5}\n".format(*s.split("|")) for s in SHIPS),
    ],
    ids=["spaces", "tabs", "bars", "single spaces"],
)
def test_columns_in_preformatted_text(text):
    assert lines(f"<pre>{text}</pre>") == PLAIN


def test_a_directory_index_keeps_its_links():
    files = [
        ("a.csv", "2024-03-14 09:30", "12K"),
        ("tides 2.csv", "2024-03-18 11:02", "1.5M"),
        ("z/", "2024-04-02 16:45", "-"),
    ]
    rows = "".join(
        f'<img src=i> <a href="{name}">{name}</a>{" " * (20 - len(name))}{when}  {size:>4}\n'
        for name, when, size in files
    )
    [table] = sets(f"<pre><img src=i> Name                Last modified     Size  Description<hr>{rows}<hr></pre>")
    assert (table.headers, table.rows) == (["Name", "Last modified", "Size"], [list(file) for file in files])
    assert [(link.row, link.column) for link in table.links] == [(0, 0), (1, 0), (2, 0)]


def test_a_title_and_tight_columns_in_preformatted_text():
    rows = "    1 Ari Moss         34 North Saltby\n    2 Cy van der Dunn  41 Ostley\n   10 Dov Reyes        52 Elm"
    found = lines(
        f"<pre>RACE  -  RESULTS\n\nPlace Name            Age Town\n===== =============== === ====\n{rows}</pre>"
    )
    assert found[:2] == ["Place|Name|Age|Town", "1|Ari Moss|34|North Saltby"]


@pytest.mark.parametrize(
    "markup",
    [
        "<pre>width  = 120\nheight = 96\ndepth  = 210\nmargin = 64</pre>",
        "<pre>It was late.  The tide had turned in 1871.\nWe rowed on.  Nobody spoke for 20 minutes.\n"
        "Then it rained.  We made for the pier.\nThat was all.  We went home.</pre>",
        "<div class=highlight><pre>Ship    Seats\nPetrel    120\nFulmar     96\nGannet    210</pre></div>",
    ],
)
def test_code_and_prose_are_no_tables(markup):
    assert sets(markup) == []


def test_a_frame_stands_in_its_place_on_the_page():
    found = sets(f'<h2>Fleet</h2><iframe srcdoc="{escape(WHOLE)}"></iframe><h2>Ports</h2>{RIGHT}')
    assert [(table.index, table.heading, len(table.rows)) for table in found] == [(None, "Fleet", 4), (0, "Ports", 4)]


CREW = html("#Name|#Rank", "@Ari Moss|Master")


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, SHIPS[0], SHIPS[1], f"<tr><td colspan=3>{CREW}", *SHIPS[2:]],
        [HEADER, SHIPS[0], SHIPS[1], f"<tr><td colspan=3><div hidden>{CREW}</div>", *SHIPS[2:]],
        [f"{HEADER}|#", SHIPS[0], f"<tr><td>Fulmar<td>Ostley<td>96<td>{CREW}", *SHIPS[2:]],
    ],
    ids=["row", "folded", "cell"],
)
def test_a_table_in_a_record_belongs_to_it(rows):
    ships, crew = sets(html(*rows))
    assert (["|".join(row) for row in ships.rows], ships.links, ships.notes) == (SHIPS, [], [])
    assert (crew.rows, crew.parent, crew.parent_rows) == ([["Ari Moss", "Master"]], 0, [1])


def test_totals_stay_under_their_columns_when_the_column_of_inner_tables_goes():
    rows = "".join(f"<tr><td>A{n}<td>{CREW}<td>Leith {n}<td>{n}0" for n in range(1, 5))
    orders, *_ = sets(f"<table><tr><th>Order<th><th>Port<th>Sum{rows}<tfoot><tr><td>Total<td><td><td>100</table>")
    assert (orders.headers, orders.totals) == (["Order", "Port", "Sum"], [["Total", "", "100"]])


TABS = "<ul><li><a href=#t0>Monday</a><li><a href=#t1>Tuesday</a></ul>"


@pytest.mark.parametrize(
    ("before", "each"),
    [
        ("", "<details><summary>{day} (4)</summary><div>{table}</div></details>"),
        ("", "<fieldset><legend>{day}</legend>{table}</fieldset>"),
        ("", "<p><b>{day}:</b></p>{table}<br>"),
        ("", "<b>{day}</b><br><p>All sailings leave from the north pier.</p><div>{table}</div>"),
        ("", "<div class=day>{day}</div>{table}"),
        ("", "{day}<br>{table}"),
        ("", "<dl><dt>{day}<dd>{table}</dl>"),
        ("", "<table><tr><td><b>{day}</b><tr><td>{table}</table>"),
        ("", "<button aria-controls=t{n}>{day}</button><div class=collapse id=t{n}>{table}</div>"),
        (TABS, "<div class=tab-pane id=t{n}>{table}</div>"),
        ("<ul><li>Monday<li>Tuesday</ul>", "<div class=tab-pane>{table}</div>"),
    ],
)
def test_the_label_above_each_of_several_tables(before, each):
    tables = "".join(each.format(day=day, n=n, table=WHOLE) for n, day in enumerate(("Monday", "Tuesday")))
    found = sets(f"<h1>Sailings</h1><div>{before}{tables}</div>")
    assert [(table.heading, table.caption) for table in found] == [("Sailings", "Monday"), ("Sailings", "Tuesday")]


def test_a_heading_ends_with_its_section():
    found = sets(f"<h1>Fleet</h1><section><h2>Tugs</h2>{WHOLE}</section><p>Others</p>{RIGHT}")
    assert [(table.heading, table.caption) for table in found] == [("Tugs", ""), ("Fleet", "")]
