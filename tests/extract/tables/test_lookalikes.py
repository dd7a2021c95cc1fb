"""Tables that look like another kind, each beside one that really is of that kind."""

import pytest

from tests.extract.tables.support import structure

LINKS = '<a href="/a">Ann Ash</a>, <a href="/b">Bo Birch</a>, <a href="/c">Cy Cole</a>'
WEEKS = "#Team|#Start|#Week 1|#Week 2|#Week 3|#Week 4|#Final"
VERTICAL = {
    "a title that does not span": ["#The ship|#", "Owner:|Northline", "Crew:|8", "Built:|1998"],
    "values that are lists of links": [f"Masters:|{LINKS}", f"Mates:|{LINKS}"],
    "a unit for each row": ["|#Buy|#Hire", "Price|900 Euro|40 Euro", "Term|60 months|6 months", "Rate|4 %|9 %"],
}
HORIZONTAL = {
    "a column with no header": ["#Ship|#", "Petrel|sold", "Fulmar|laid up", "Gannet|in service"],
    "a unit for each column": ["|#Length|#Weight", "Petrel|23 m|180 t", "Fulmar|31 m|240 t", "Gannet|19 m|95 t"],
    "a chronology": ["*1871|*The pier is built", "*1904|*A storm takes the light", "*1950|*The ferry starts"],
    "figures over a total": ["4 Quay Rd|$300", "17 Mill Lane|$250", "9 High St|$100", "*Total rent|*$650"],
    "sizes": ["Size|A|B|C", "M4|1/2|1/4|1/4", "M5|2|3|3", "M6|2-1/2|3-1/2|4"],
    "a series and its change": ["|#Q1|#Q2|#Q3|#Change", "Saltby|120|140|150|30", "Ostley|70|80|90|20"],
    "a series and its average": ["|#Q1|#Q2|#Q3|#Average", "Saltby|12|14|16|14", "Ostley|7|8|9|8"],
    "codes beside a total": ["|#Flag|#Crew|#Guests|#Total", "Petrel|NOR|5|12|17", "Fulmar|DEN|7|20|27"],
    "an attribute before periods": [WEEKS.replace("Start", "Age"), "#Saltby|9|3|2|2|1|1", "#Ostley|7|5|6|4|4|3"],
}
MATRIX = {
    "periods, with marks for values": [WEEKS, "#Saltby|4|3|2|2|DNF|1", "#Ostley|2>Not entered|6|DNF|4|3"],
}
NOT_DATA = {
    "footnotes": [f"@[{n}]|Tonnage is gross, and the pier was shut that year." for n in range(1, 5)],
    "numbered list": ["1.|@Storm shuts the pier", "2.|@New ferry named", "3.|@Fares to rise"],
}


@pytest.mark.parametrize(
    ("rows", "layout"),
    [
        pytest.param(rows, layout, id=name)
        for layout, tables in (("vertical", VERTICAL), ("horizontal", HORIZONTAL), ("matrix", MATRIX))
        for name, rows in tables.items()
    ],
)
def test_the_layout_is_told_from_its_lookalike(rows, layout):
    found = structure(*rows)
    assert (found.rejected, found.layout) == ("", layout)


@pytest.mark.parametrize("reason", NOT_DATA)
def test_numbers_beside_notes_or_links_make_no_records(reason):
    assert structure(*NOT_DATA[reason]).rejected


def test_a_figure_is_no_key_whatever_its_class():
    row = '<tr><td>{}:<td>{}<td class="headerCount">{}<td>{}'
    found = structure(row.format("Lines", 7, 37, "19 %"), row.format("Calls", 4, 19, "21 %"))
    assert found.header_cells == ((0, 0), (1, 0))
