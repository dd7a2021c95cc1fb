import pytest

from tests.extract.values.support import read


@pytest.mark.parametrize("cells", ["Yes|No", "TRUE|FALSE", "Y|N", "oui|non", "Ja|Nein", "Да|Нет", "✔\ufe0f|✘", "是|否"])
def test_answers_are_booleans(cells):
    assert read(f"{cells}||n/a") == ("boolean", "true|false|~|~")


@pytest.mark.parametrize("cells", ["N", "NO", "F|F", "N|Y|N|Y|S", "Yes|No|Partly", "M|F"])
def test_letters_and_longer_answers_are_text(cells):
    assert read(cells) == ("text", cells)


def test_ones_and_zeros_are_numbers():
    assert read("1|0") == ("bigint", "1|0")
