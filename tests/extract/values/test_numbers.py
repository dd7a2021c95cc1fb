import pytest

from tabletrail.errors import UsageError
from tests.extract.values.support import read, typed

EN, DE = {"language": "en"}, {"language": "de"}


@pytest.mark.parametrize(
    ("cells", "context", "sql", "values"),
    [
        ("12|0|-7|+3|−4|–5", {}, "bigint", "12|0|-7|3|-4|-5"),
        ("1.|2.|3.", DE, "bigint", "1|2|3"),
        ("1,234,567|12", {}, "bigint", "1234567|12"),
        ("12,34,567|1,000", {}, "bigint", "1234567|1000"),
        ("1’234.50|12'000", {"language": "de-CH"}, "numeric", "1234.50|12000"),
        ("1\u202f204\u202f500|86\xa0210|930", {}, "bigint", "1204500|86210|930"),
        ("١٢٥٠|\u200f14|१२|１２", {}, "bigint", "1250|14|12|12"),
        ("١٬٢٥٠٫٥|٣٫١٢٥", {}, "numeric", "1250.5|3.125"),
        (".5|0.10|-.25", {}, "numeric", "0.5|0.10|-0.25"),
        ("1.234,56|987,4", EN, "numeric", "1234.56|987.4"),
        ("2,15|3,05", EN, "numeric", "2.15|3.05"),
        ("2,15|1,9|4", {}, "numeric", "2.15|1.9|4"),
        ("16,3|10", DE, "numeric", "16.3|10"),
        ("1.5|1.250", DE, "numeric", "1.5|1.250"),
        ("0.125|1.250|2.375", DE, "numeric", "0.125|1.250|2.375"),
        ("1.234|5.678|2.5", EN, "numeric", "1.234|5.678|2.5"),
        ("1.2 million|950,000", EN, "numeric", "1200000|950000"),
        ("93,679百万円|△ 7,456", {"language": "ja"}, "bigint", "93679|-7456"),
        ("432|2,441", {}, "bigint", "432|2441"),
        ("0,125|1,250", EN, "numeric", "0.125|1.250"),
        ("1.250|14.300", {"language": "it"}, "bigint", "1250|14300"),
        ("2,375|1,849", {"language": "it"}, "numeric", "2.375|1.849"),
        ("1,180", {"language": "en-ZA"}, "bigint", "1180"),
        ("1,180", {"language": "es-MX"}, "bigint", "1180"),
        ("1.180", EN, "numeric", "1.180"),
        ("1.180", {"language": "en", "locale": "de"}, "bigint", "1180"),
        ("1.180", {"language": "en", "habits": ["", ","]}, "bigint", "1180"),
        ("1.180", {"locale": "en", "habits": ["", ","]}, "numeric", "1.180"),
        ("1.180", {"header": "Einwohner"}, "bigint", "1180"),
        ("1,180", {"header": "Gross tonnage"}, "bigint", "1180"),
        ("1,180|720", {}, "bigint", "1180|720"),
        ("US $12.99|US $5", {}, "numeric", "12.99|5"),
        ("1,200円", {}, "bigint", "1200"),
        ("9,907|31", {"language": "ru", "header": "Тем"}, "bigint", "9907|31"),
        ("$1,180", {}, "bigint", "1180"),
        ("$1,215.40|($37,820.15)|$(940.00)|-", {}, "numeric", "1215.40|-37820.15|-940.00|~"),
        ("9,315|(2,140)|(415)", EN, "bigint", "9315|-2140|-415"),
        ("12.50|(3.25)", {"header": "Net income"}, "numeric", "12.50|-3.25"),
        ("-$5|$-6|USD 7", {}, "bigint", "-5|-6|7"),
        ("Rs.500|Rs. 1,00,000", {}, "bigint", "500|100000"),
        ("1.200,- €|15,50 €", {}, "numeric", "1200|15.50"),
        ("$1.2 million|$5k|$3bn|$950", EN, "numeric", "1200000|5000|3000000000|950"),
        ("1,2 Mio. €|3 Mrd. €", DE, "numeric", "1200000|3000000000"),
        ("1.5e3|1e-05|2.5E+2|1.2×10⁻³|3 x 10^2", {}, "numeric", "1500|0.00001|250|0.0012|300"),
        ("9,223,372,036,854,775,808", {}, "numeric", "9223372036854775808"),
        ("41.5|—|..|n/a|NA||0", {}, "numeric", "41.5|~|~|~|~|~|0"),
        ("52.520|48.137", DE | {"header": "Breitengrad"}, "numeric", "52.520|48.137"),
        ("52,520|48,137", EN | {"header": "Latitude"}, "numeric", "52.520|48.137"),
        ("3503|12", {"header": "Lines of code"}, "bigint", "3503|12"),
        ("473|12", {"header": "Mining (NAICS 21)"}, "bigint", "473|12"),
        ("473|12", {"header": "Mobile"}, "bigint", "473|12"),
        ("90|91", {"header": "ArtistId"}, "bigint", "90|91"),
    ],
)
def test_numbers_are_read(cells, context, sql, values):
    assert read(cells, **context) == (sql, values)


@pytest.mark.parametrize(
    ("cells", "context"),
    [
        ("01742|48213", {}),
        ("48213|90210", {"header": "ZIP code"}),
        ("48213|90210", {"header": "BillingPostalCode"}),
        ("612 345 678", {"header": "Teléfono"}),
        ("5551234567", {"header": "Mobile no."}),
        ("+4930123456", {}),
        ("+34 612 345 678", {}),
        ("CAD101|CAD102", {}),
        ("92055901649173120041||92055901649173120042", {}),
        ("101|102|103|104|104A", {}),
        ("1E5|12E3", {}),
        ("3.8|3.9|3.10|3.11", {}),
        ("1.0|1.1|1.2|1.3|1.3.1", {}),
        ("2.4|2.2", {"header": "Version"}),
        ("14-9|3–1", {}),
        ("1990–1995|1999-", {}),
        ("12:30|1/2", {}),
        ("1990s|2000s", {}),
        ("5k|10k", {}),
        ("<5|~40|12*|92²|100+", {}),
        ("12 Monkeys", {}),
        ("PHP 7.4|RON 95", {}),
        ("100\n200", {"language": "fr"}),
        ("1|2|three", {}),
        ("NA|NO|KE", {}),
        ("-|n/a", {}),
    ],
)
def test_what_is_no_amount_stays_text(cells, context):
    column, converted = typed(cells.split("|"), **context)
    assert (column.sql, column.ambiguous) == ("text", False)
    assert converted.values == [cell or None for cell in cells.split("|")]


@pytest.mark.parametrize(
    ("cells", "context", "says"),
    [
        ("1.234", {}, "set a locale"),
        ("1,234|5,678", {}, "set a locale"),
        ("1.234", {"language": "fr"}, "set a locale"),
        ("$1,234", {"language": "es"}, "set a locale"),
        ("€250.000", EN, "set a locale"),
        ("1.250", {"language": "en", "header": "Population"}, "set a locale"),
        ("1,234|5.678", EN, "set a locale"),
        ("1,234|5,678|0,5", EN, "set a locale"),
        ("1.234|5.678|2.5", DE, "set a locale"),
        ("$1.2 million|3.4", EN, "cells without it"),
        ("▲5|▲3|7", EN, "triangle"),
        ("△5|▲3", {"language": "ja"}, "triangle"),
        ("4,942", {"language": "ru", "header": "Сообщений"}, "set a locale"),
        ("9,907|31", {"language": "ru"}, "set a locale"),
        ("1,2", {}, "pair of numbers"),
        ("14.300|720", EN, "set a locale"),
        ("12.345 %|1.250 %", DE, "set a locale"),
        ("10|16,3|200", EN, "pair of numbers"),
        ("10|16,3|200", {}, "pair of numbers"),
        ("1.5|2,5", EN, "some a decimal comma"),
        ("192.168.100.200", {}, "IP addresses"),
        ("(1999)|(2004)", EN, "brackets"),
        ("0.45|(0.03)|0.12|(0.08)", EN, "brackets"),
        ("100 200|50", EN, "one number or two"),
        ("1 billion", {"language": "fr"}, "billion"),
        ("1.2m|950,000", EN, "metres or millions"),
    ],
)
def test_what_is_ambiguous_stays_text_and_says_why(cells, context, says):
    column, _ = typed(cells.split("|"), **context)
    assert (column.sql, column.ambiguous) == ("text", True)
    assert says in column.reason


@pytest.mark.parametrize("odd", ["closed", "5k", "<5", "~40", "12*", "(3)", "10-12", "none", "1 2"])
def test_an_odd_cell_keeps_its_text(odd):
    column, converted = typed(["24", "18", odd, "32", "12", "-"], **EN)
    assert column.sql == "bigint"
    assert converted.values == ["24", "18", None, "32", "12", None]
    assert converted.misfits == [None, None, odd, None, None, None]


def test_a_slip_does_not_change_the_decimal_sign():
    column, converted = typed(["1,234"] * 50 + ["12,34"], **EN)
    assert (column.sql, converted.values[0], converted.misfits[-1]) == ("bigint", "1234", "12,34")


@pytest.mark.parametrize(
    ("cells", "unit"),
    [("45%|3.5 %", "%"), ("%45", "%"), ("$84,210|31,480", "$"), ("1 day|3 days|0", "days"), ("80 m2|95\nm²", "m²")],
)
def test_one_unit_belongs_to_the_column(cells, unit):
    column, converted = typed(cells.split("|"), **EN)
    assert (column.unit, column.mixed_units, converted.units) == (unit, False, None)


def test_mixed_units_belong_to_the_cells():
    column, converted = typed(["5 kg", "300 g", "7", "", "€2", "$3 CAD"])
    assert (column.unit, column.mixed_units) == ("", True)
    assert converted.values == ["5", "300", "7", None, "2", "3"]
    assert converted.units == ["kg", "g", None, None, "€", "CAD"]


def test_a_wanted_type_makes_misfits_and_no_guesses():
    column, converted = typed(["12", "1.234", "x y", "n/a"], wanted="numeric")
    assert (column.sql, column.ambiguous) == ("numeric", True)
    assert converted.values == ["12", None, None, None]
    assert converted.misfits == [None, "1.234", "x y", None]


def test_a_wanted_bigint_rounds_nothing():
    assert read("12|2.5|9,223,372,036,854,775,808", wanted="bigint") == ("bigint", "12|~|~")
    assert read("£380.00|£1,200.00|£2.50|-£7.0", wanted="bigint") == ("bigint", "380|1200|~|-7")
    assert read("1.2 million|1.2345 thousand|3 million", wanted="bigint") == ("bigint", "1200000|~|3000000")
    assert read("1.000|2.50|3.00", wanted="bigint") == ("bigint", "~|~|3")
    assert read("£380.00|£1,200.00") == ("numeric", "380.00|1200.00")


def test_a_wanted_number_overrules_the_signs_of_a_code():
    assert read("007|12", header="Code", wanted="bigint") == ("bigint", "~|12")


def test_wanted_text_keeps_everything():
    assert read("1,234|n/a", wanted="text") == ("text", "1,234|n/a")


def test_a_habit_outlasts_a_run_that_does_not_need_it():
    first, _ = typed(["1.250,5"])
    second, _ = typed(["12"], habits=first.conventions)
    assert read("1.250", habits=second.conventions, **EN) == ("bigint", "1250")


@pytest.mark.parametrize("language", ["", "x", "und", "english", "../en", "de;q=0.9", "de_DE.UTF-8", "zz-ZZ", "\0"])
def test_a_pages_language_may_be_anything(language):
    assert read("1.234", language=language) == (("bigint", "1234") if language.startswith("de") else ("text", "1.234"))


def test_an_unknown_locale_is_refused():
    with pytest.raises(UsageError, match="'german' is unknown"):
        typed(["1"], locale="german")
