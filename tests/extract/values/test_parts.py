import pytest

from tabletrail.extract.model import RecordSet
from tabletrail.extract.typed import typed_columns


def parts(*cells):
    whole, *others = typed_columns(RecordSet(0, "horizontal", ["C"], [[cell] for cell in cells]), "en", "")
    assert list(whole.values) == list(cells)
    return {column.name: (column.type.sql, *column.values) for column in others}


@pytest.mark.parametrize("form", ["{}\n{}", "{} ({})", "{} | {}"])
def test_pieces_are_columns(form):
    assert parts(form.format("4,008", "45.56%"), form.format("912", "10.1%")) == {
        "c_number": ("bigint", "4008", "912"),
        "c_percent": ("numeric", "45.56", "10.1"),
    }


@pytest.mark.parametrize(
    "first", ["Date: 5 May 2023\nType: Civil", "Type:\nCivil\nDate:\n5 May 2023", "Date: 5 May 2023 Type: Civil"]
)
def test_labels_name_their_parts_in_any_order(first):
    assert parts(first, "Type: Tax; Date: 6 May 2023", "Date: 7 May 2023") == {
        "c_date": ("date", "2023-05-05", "2023-05-06", "2023-05-07"),
        "c_type": ("text", "Civil", "Tax", None),
    }


def test_the_one_date_among_other_words_is_a_column():
    found = parts("Decided on March 5, 2024 by the court", "Tuesday, April 2, 2024 9:00 AM - 11:00 AM ET")
    assert found == {"c_date": ("date", "2024-03-05", "2024-04-02")}
    assert parts("3/5/2024 4:00 AM;2024-03-05T04:00Z", "4/2/2024 4:00 AM;2024-04-02T04:00Z") == found


@pytest.mark.parametrize(
    "cells",
    [
        ("12 Mill Lane\nSaltby", "3 Quay\nCork"),
        ("Alien: Covenant", "Dune: Part Two"),
        ("649\n599", "39", "25"),
        ("5–7 March 2024", "before 9 March 2024"),
        ("5 May 2023 to 6 May 2023", "7 May 2023 to 9 May 2023"),
        ("https://a.test/1", "https://a.test/2"),
    ],
)
def test_other_cells_stay_whole(cells):
    assert parts(*cells) == {}


@pytest.mark.parametrize(
    ("cells", "parts"),
    [
        (["11 sessions", "1 session", "23 sessions"], {"c_count": ["11", "1", "23"]}),
        (["8: Cape", "9: Bay", "22: Ness"], {"c_number": ["8", "9", "22"], "c_name": ["Cape", "Bay", "Ness"]}),
        (["1\n2", "3\n4", "5\n6"], {"c_first": ["1", "3", "5"], "c_second": ["2", "4", "6"]}),
        (["12 Monkeys", "21 Grams", "300 Spartans"], {}),
    ],
)
def test_counts_and_numbered_names(cells, parts):
    _, *found = typed_columns(RecordSet(0, "horizontal", ["c"], [[cell] for cell in cells]), "en", "")
    assert {column.name: list(column.values) for column in found} == parts
