"""Records from a grid, with its structure given, so that no model is involved."""

import pytest

from tabletrail.extract.html.cell import TH
from tabletrail.extract.html.document import parse
from tabletrail.extract.tables.records import drafts
from tabletrail.extract.tables.structure import Structure
from tests.extract.tables.support import grids


def html_row(row):
    """`a|#b|2>c` is a cell, a <th> and a cell two columns wide. Markup passes through."""
    cells = []
    for text in row.split("|"):
        span, _, text = text.partition(">") if text[1:2] == ">" and text[0].isdigit() else ("1", "", text)
        cells.append(f"<{'th' if text.startswith('#') else 'td'} colspan={span}>{text.removeprefix('#')}")
    return row if row.startswith("<tr") else "<tr>" + "".join(cells)


def read(labels, *rows, **structure):
    [grid] = grids(parse(f"<meta charset=utf-8><table>{''.join(map(html_row, rows))}</table>".encode(), ""))
    keys = tuple((r, c) for r, row in enumerate(grid.rows) for c, cell in enumerate(row) if cell.flags & TH)
    return drafts(grid, Structure(row_labels=labels, header_cells=keys, **structure))


def lines(draft):
    rows = zip(
        *([column.header or f"<{column.role}>", *(c.text for c in column.cells)] for column in draft.columns),
        strict=True,
    )
    return ["|".join(row) for row in rows]


def records(labels, *rows, **structure):
    [draft] = read(labels, *rows, **structure)
    return lines(draft)


def test_stacked_headers_join():
    found = records("HHD", "|2>Freight|Gross", "Port|In|Out|tonnage", "Saltby|1|2|3")
    assert found[0] == "Port|Freight / In|Freight / Out|Gross tonnage"


@pytest.mark.parametrize(
    "written",
    ["Name ▲", "▼ Name", "Name:", "Name*", "Name [edit]", "Name<sup>1</sup>", 'Name <img alt="sorted">', "Name \uf0dc"],
)
def test_a_header_is_the_same_however_it_is_decorated(written):
    assert records("HD", f"{written}|↑", "a|b")[0] == "Name|↑"


def test_a_row_of_filters_is_no_part_of_the_header():
    assert records("HHD", "Port|Kind", "<input>|<select><option>All</select>", "a|b") == ["Port|Kind", "a|b"]


def test_titles_totals_and_notes_are_set_aside():
    [draft] = read("THDHDAN", "2>Ports", "Port|Tonnes", "a|1", "Port|Tonnes", "b|2", "Total|3", "2>Source: dues")
    assert lines(draft) == ["Port|Tonnes", "a|1", "b|2"]
    assert (draft.title, draft.totals, draft.notes) == ("Ports", [["Total", "3"]], ["Source: dues"])


def test_other_headers_start_another_draft():
    first, second = read("HDHD", "Port|Tonnes", "a|1", "Ship|Crew", "b|2")
    assert (lines(first), lines(second)) == (["Port|Tonnes", "a|1"], ["Ship|Crew", "b|2"])


def test_headers_that_differ_only_at_the_start_name_groups():
    found = records("HDHD", "North|Tonnes|Ships", "a|1|2", "South|Tonnes|Ships", "b|3|4")
    assert found == ["<group>|<>|Tonnes|Ships", "North|a|1|2", "South|b|3|4"]


def test_groups_of_two_levels():
    found = records("HGGDGDGGD", "Port|n", "2>UK", "2>North", "a|1", "2>South", "b|2", "2>Eire", "2>West", "c|3")
    assert found == ["<group>|<group>|Port|n", "UK|North|a|1", "UK|South|b|2", "Eire|West|c|3"]


def test_an_empty_group_labels_nothing():
    [draft] = read("HGGDGDGD", "Port|n", "2>East", "2>North", "a|1", "2>South", "b|2", "2>West", "c|3")
    assert lines(draft)[1:] == ["North|a|1", "South|b|2", "West|c|3"]
    assert draft.notes == ["East"]


def test_a_record_that_is_not_indented_leaves_its_group():
    found = records("HGDD", "Item|n", "Fruit|", "&nbsp;&nbsp;Pears|1", "Bread|2")
    assert found[1:] == ["Fruit|Pears|1", "|Bread|2"]


def test_a_second_row_becomes_columns():
    found = records("DDDD", "a|1", "2>About a", "b|2", "2>About b", continuations=(1, 3))
    assert found[1:] == ["a|1|About a", "b|2|About b"]


def test_a_second_row_takes_the_second_header():
    found = records("HHDDDD", "Name|Born", "Town|Died", "a|1", "x|5", "b|2", "y|6", continuations=(3, 5))
    assert found == ["Name|Born|Town|Died", "a|1|x|5", "b|2|y|6"]


def test_wrapped_text_joins_the_cell_above():
    found = records("HDDD", "Item|n", "Tax on|", "income|5", "Rent|2", continuations=(2,))
    assert found[1:] == ["Tax on\nincome|5", "Rent|2"]


def test_blanks_under_a_grouping_column_mean_as_above():
    found = records("HDDDDD", "Area|Town|Street", "North|Ash|a", "||b", "|Elm|c", "South|Oak|d", "||e")
    assert found[1:] == ["North|Ash|a", "North|Ash|b", "North|Elm|c", "South|Oak|d", "South|Oak|e"]


@pytest.mark.parametrize(
    "first",
    [
        ["Ann", "Bo", "", "Cy", "Di", "Ed"],
        ["", "North", "", "South", "", ""],
        ["new", "", "new", "", "new", ""],
        ["12", "", "", "7", "", ""],
        ["Gold", "", "", "", "", ""],
    ],
    ids=["one gap", "blank first", "a flag", "amounts", "one value"],
)
def test_other_blanks_stay_blank(first):
    rows = [f"{text}|item {n}" for n, text in enumerate(first)]
    assert records("HDDDDDD", "A|B", *rows)[1:] == rows


@pytest.mark.parametrize(
    ("header", "beside", "filled"),
    [("Status", "{name}", False), ("Action", "L-{n}", False), ("Action", "{name}", True), ("Region", "{name}", True)],
)
def test_remarks_on_a_few_records_are_no_groups(header, beside, filled):
    names = "Oak Ash Elm Yew Fir Box Lime Pine Beech Birch Alder Holly".split()
    labels = {0: "Revoked", 7: "Suspended"}
    rows = [f"{labels.get(n, '')}|{beside.format(name=name, n=n)}" for n, name in enumerate(names)]
    assert (records("H" + "D" * 12, f"{header}|B", *rows)[1:] != rows) == filled


@pytest.mark.parametrize(
    "down",
    ['<img alt="Down" src="d.png"> ', '<i class="fa fa-caret-down"></i>', '<span class="sr-only">decrease</span>'],
)
def test_an_arrow_is_the_sign_of_a_change_and_of_nothing_else(down):
    found = records("HDDD", "Price|% Change", f"{down}5|{down}1.2%", '6|<img alt="up" src="u.png">3%', f"7|{down}-4%")
    assert found[1:] == ["5|-1.2%", "6|3%", "7|-4%"]


def test_ditto_marks():
    assert records("HDDD", "Ship|Port", "a|Saltby", "b|〃", 'c|"')[1:] == ["a|Saltby", "b|Saltby", "c|Saltby"]


def test_signs_and_brackets_in_cells_of_their_own():
    found = records("HDDD", "Part||3>Income||2>Share", "a||$|12|||5|%", "b||2>(7|)||6|%", "c||$|(3|)||(1|)%")
    assert found == ["Part|Income|Share", "a|$12|5%", "b|(7)|6%", "c|$(3)|(1)%"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Currency|Price|", "$|12|x", "€|7|y"],
        ["Item|2>Amount", "a|12|", "b||7"],
        ["Item|2>Score", "a|1|2", "b|3|4"],
        ["Item|Remark|n", "a||1", "b||2"],
    ],
)
def test_columns_of_their_own_stay_apart(rows):
    assert records("HDD", *rows)[1:] == rows[1:]


def test_pairs_side_by_side():
    found = records("DD", "#Name:|Petrel|#Crew|4", "#Port|Saltby|#Owner|", layout="vertical")
    assert found == ["Name|Crew|Port|Owner", "Petrel|4|Saltby|"]


def test_a_repeated_key_gathers_its_values_and_links():
    [draft] = read("DDDD", "#Title|T", "#By|<a href=/a>Ann</a>", "#By|<a href=/b>Bo</a>", "|Cy", layout="vertical")
    assert lines(draft) == ["Title|By", "T|Ann\nBo\nCy"]
    assert draft.columns[1].cells[0].links == (("/a", "Ann"), ("/b", "Bo"))


def test_a_key_of_several_groups_names_its_group():
    found = records("GDGDD", "2>Area", "#Total|5", "2>People", "#Total|9", "#Rank|2", layout="vertical")
    assert found == ["Area / Total|People / Total|Rank", "5|9|2"]


def test_keys_that_come_round_again_start_a_record():
    found = records("DDDD", "#Name|a", "#Crew|1", "#Name|b", "#Crew|2", layout="vertical")
    assert found == ["Name|Crew", "a|1", "b|2"]


def test_a_record_in_each_column():
    found = records(
        "HDD", "|Wren||Robin", "#Litres|1||2", "#Lid|2>yes|no", layout="vertical", transposed=True, key_columns=1
    )
    assert found == ["<>|Litres|Lid", "Wren|1|yes", "Robin|2|no"]


def test_a_matrix_in_long_form():
    found = records("HHDD", "|2>2023", "Port|Q1|Q2", "a|1|2", "b||4", layout="matrix", key_columns=1)
    assert found == ["Port|<column>|<column>|<value>", "a|2023|Q1|1", "a|2023|Q2|2", "b|2023|Q2|4"]


def test_the_margins_of_a_matrix_are_no_records():
    [draft] = read("HDDA", "|Q1|Q2|Total", "a|1|2|3", "b|4|5|9", "Total|5|7|12", layout="matrix", key_columns=1)
    assert lines(draft)[1:] == ["a|Q1|1", "a|Q2|2", "b|Q1|4", "b|Q2|5"]
    assert ["b", "Total", "9"] in draft.totals and ["Total", "Q2", "7"] in draft.totals


def test_a_title_that_looks_like_the_group_rows_is_the_first_of_them():
    [draft] = read("THDGHD", "2>#North", "Port|n", "a|1", "2>#South", "Port|n", "b|2")
    assert (draft.title, lines(draft)[1:]) == ("", ["North|a|1", "South|b|2"])
    [draft] = read("THDGD", "2><h3>Ports</h3>", "Port|n", "a|1", "2>South", "b|2")
    assert (draft.title, lines(draft)[1:]) == ("Ports", ["|a|1", "South|b|2"])


def test_a_hidden_template_is_no_record():
    assert records("HDD", "Port|n", "a|1", "<tr hidden><td>{{port}}<td>{{n}}")[1:] == ["a|1"]


def test_labels_for_phones_are_removed_only_if_every_cell_has_one():
    assert records("HDD", "Ward|Beds", "<b>Ward:</b> 1|<b>Beds</b>5", "<b>Ward:</b> 2|<b>Beds</b>")[1:] == ["1|5", "2|"]
    assert records("HDD", "Ward|Beds", "Ward 1|Beds 5", "Ward 2|Beds 6")[1:] == ["Ward 1|Beds 5", "Ward 2|Beds 6"]


def test_the_name_of_a_row_needs_no_label_for_phones():
    rows = "Ada|<b>Ward</b> 1|<b>Beds</b> 5", "Bea|<b>Ward</b> 2|<b>Beds</b> 6"
    assert records("HDD", "Name|Ward|Beds", *rows)[1:] == ["Ada|1|5", "Bea|2|6"]


def test_a_number_split_at_its_decimal_point():
    split = "<tr><td>a<td align=right>12<td>.5"
    assert records("HDD", "Ship|2>Load", split, split)[1:] == ["a|12.5", "a|12.5"]
    assert records("HDD", "Team|2>Batting", "a|12|.300", "b|9|.250")[1:] == ["a|12|.300", "b|9|.250"]


def test_a_column_of_colons_is_no_record():
    found = records("DD", "#Name|:|Petrel", "#Crew|:|4", layout="vertical", transposed=True, key_columns=1)
    assert found == ["Name|Crew", "Petrel|4"]


def test_one_column_of_names_above_descriptions_is_two():
    [draft] = read("HDD", "<p>Column<p>Use", "<p>oid<p>Row id<p>See <a href=/o>OIDs</a>", "<p>name<p>Its name")
    assert lines(draft) == ["Column|Use", "oid|Row id\nSee OIDs", "name|Its name"]
    assert [column.cells[0].links for column in draft.columns] == [(), (("/o", "OIDs"),)]


def test_bullets_are_no_column():
    assert records("DD", "•|a|1", "•|b|2")[1:] == ["a|1", "b|2"]


def test_marks_that_are_values_stay():
    assert records("HDD", "Sign|A*", "!|33", '"|34') == ["Sign|A*", "!|33", '"|34']
    assert records("DD", "#Sign|2>=", "#Name|:|equals", layout="vertical")[1] == "=|equals"
