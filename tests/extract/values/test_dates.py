import pytest

from tabletrail.extract.values import cldr, locales
from tests.extract.values.support import read, typed


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-05",
        "2024/3/5",
        "2024. 03. 05.",
        "05.03.2024",
        "5 March 2024",
        "Mar. 5, 2024",
        "05-MAR-2024",
        "05Mar2024",
        "Tuesday, March 5th, 2024",
        "Tue 5th of March\n2024",
        "5 de marzo de 2024",
        "marzo 5, 2024",
        "mar, 5 mar 2024",
        "terça-feira, 5 de março de 2024",
        "Dienstag, den 5. März 2024",
        "5 марта 2024 г.",
        "5 marca 2024 r.",
        "2024. március 5.",
        "٥ مارس ٢٠٢٤",
        "2024年3月5日",
        "2024/03/05(火)",
        "2024年03月05日（火）",
        "2024년 3월 5일 화요일",
    ],
)
def test_a_date_is_read_in_any_spelling(cell):
    assert read(cell) == ("date", "2024-03-05")


@pytest.mark.parametrize(
    ("cell", "sql", "value"),
    [
        ("2024-03-05 00:00:00", "timestamp", "2024-03-05 00:00:00"),
        ("2024-03-05T14:30", "timestamp", "2024-03-05 14:30:00"),
        ("2024-03-05 14:30:01.250", "timestamp", "2024-03-05 14:30:01.250"),
        ("March 5, 2024 at 12:05 a.m.", "timestamp", "2024-03-05 00:05:00"),
        ("5 March 2024, 2pm", "timestamp", "2024-03-05 14:00:00"),
        ("5 mars 2024 à 14h30", "timestamp", "2024-03-05 14:30:00"),
        ("05.03.2024, 14:30 Uhr", "timestamp", "2024-03-05 14:30:00"),
        ("Tue Mar 5 14:30:00 2024", "timestamp", "2024-03-05 14:30:00"),
        ("2024年3月5日 下午2:30", "timestamp", "2024-03-05 14:30:00"),
        ("2024-03-05T14:30:00Z", "timestamptz", "2024-03-05 14:30:00+00:00"),
        ("2024-03-05T14:30:00-0330", "timestamptz", "2024-03-05 14:30:00-03:30"),
        ("2024-03-05 14:30:00+02", "timestamptz", "2024-03-05 14:30:00+02:00"),
        ("Tue, 05 Mar 2024 14:30:00 GMT", "timestamptz", "2024-03-05 14:30:00+00:00"),
        ("14:30, 5 March 2024 (UTC+2)", "timestamptz", "2024-03-05 14:30:00+02:00"),
        ("March 5, 2024 2:30 PM EST", "timestamptz", "2024-03-05 14:30:00-05:00"),
    ],
)
def test_a_timestamp_is_read(cell, sql, value):
    assert read(cell) == (sql, value)


@pytest.mark.parametrize(
    ("cells", "context", "first"),
    [
        ("03/04/2024|27/02/2024", {"language": "en-US"}, "2024-04-03"),
        ("03/04/2024|02/27/2024", {"locale": "de", "habits": ["dmy"]}, "2024-03-04"),
        ("03/04/2024", {"language": "en-US"}, "2024-03-04"),
        ("03/04/2024", {"language": "en_gb"}, "2024-04-03"),
        ("03/04/2024", {"language": "fr"}, "2024-04-03"),
        ("03/04/2024", {"language": "en-US", "locale": "en-GB"}, "2024-04-03"),
        ("03/04/2024", {"language": "en-US", "habits": ["", "dmy"]}, "2024-04-03"),
        ("03/04/2024", {"language": "en-US", "header": "Date (dd/mm/yyyy)"}, "2024-04-03"),
        ("Wed 03/04/2024", {"language": "en-US"}, "2024-04-03"),
        ("04/04/2024", {}, "2024-04-04"),
        ("5 listopada 2024", {"language": "pl"}, "2024-11-05"),
        ("5 listopada 2024", {"language": "hr"}, "2024-10-05"),
    ],
)
def test_values_then_context_settle_a_date(cells, context, first):
    sql, values = read(cells, **context)
    assert (sql, values.split("|")[0]) == ("date", first)


@pytest.mark.parametrize(
    ("cells", "context", "says"),
    [
        ("01/02/2024", {}, "set a locale"),
        ("01/02/2024", {"language": "en"}, "set a locale"),
        ("01/02/2024", {"language": "ja"}, "set a locale"),
        ("27/02/2024|02/27/2024|01/02/2024", {"language": "en-GB"}, "some the month"),
        ("5 listopada 2024", {}, "between languages"),
        ("27/02/24", {"language": "en-GB"}, "century"),
        ("5-Mar-24", {}, "century"),
        ("March 2024|5 April 2024", {}, "without a day"),
    ],
)
def test_an_ambiguous_date_stays_text_and_says_why(cells, context, says):
    column, _ = typed(cells.split("|"), **context)
    assert (column.sql, column.ambiguous) == ("text", True)
    assert says in column.reason


@pytest.mark.parametrize(
    "cell",
    [
        "2023-02-29",
        "0000-00-00",
        "31 April 2024",
        "2024-03-05 24:00:00",
        "2024-03-05 14:30:00.1234567",
        "2024-03-05 14:30 CST",
        "2024-03-05 14:30-16:00",
        "2024-03-05 09:00-11:00",
        "2024-03-05 9:00 -10:30",
        "1403/05/12",
        "2567-01-02",
        "before 5 March 2024",
        "c. 5 March 2024",
        "ca. 5. März 2024",
        "um 5. März 2024",
        "Monday 5 March 2024",
        "<2024-03-05",
        "5 March 2024?",
        "5 March 2024 –",
        "5–7 March 2024",
        "5 March 1024 BC",
        "March 5",
        "Set 1 2020",
        "2016 Pro 12",
        "2003/04",
        "10.0.2024",
        "555-12-1234",
    ],
)
def test_what_is_not_one_real_date_is_text_or_a_misfit(cell):
    assert read(cell) == ("text", cell)
    column, converted = typed(["2024-01-01"] * 4 + [cell])
    assert column.sql == "date"
    assert (converted.values[-1], converted.misfits[-1]) == (None, cell)


def test_dates_among_timestamps_are_at_midnight():
    assert read("2024-03-05|2024-03-06 10:00") == ("timestamp", "2024-03-05 00:00:00|2024-03-06 10:00:00")


def test_no_time_is_dropped_and_no_zone_invented():
    cells = "2024-03-05|2024-03-06 10:00|2024-03-07 10:00Z"
    assert read(cells, wanted="date") == ("date", "2024-03-05|~|~")
    assert read(cells, wanted="timestamptz") == ("timestamptz", "~|~|2024-03-07 10:00:00+00:00")


@pytest.mark.parametrize(
    ("context", "sql", "first", "slip"),
    [
        ({"habits": ["mdy"]}, "date", "2024-02-01", "~"),
        ({"locale": "en-US"}, "date", "2024-02-01", "~"),
        ({"language": "en-US"}, "text", "02/01/2024", "13/01/2024"),
        ({"language": "en-GB"}, "date", "2024-01-02", "2024-01-13"),
        ({}, "date", "2024-01-02", "2024-01-13"),
    ],
)
def test_one_slip_does_not_turn_a_long_column_round(context, sql, first, slip):
    assert read("02/01/2024|" * 20 + "13/01/2024", **context) == (sql, f"{first}|" * 20 + slip)
    assert read("02/01/2024|" * 5 + "13/01/2024", **context) == ("date", "2024-01-02|" * 5 + "2024-01-13")


def test_a_locale_makes_misfits_of_the_other_order():
    assert read("27/02/2024|02/27/2024", locale="en-GB", wanted="date") == ("date", "2024-02-27|~")


def test_the_first_tier_that_knows_a_name_is_right_for_all():
    for tier in cldr.TIERS:
        for name, months in cldr.month_names(tier).items():
            assert set(months.values()) <= set(locales.months(name).values()), name


@pytest.mark.parametrize(
    ("tag", "decimal", "order"),
    [
        ("en", ".", ""),
        ("en-XX", ".", ""),
        ("en-UK", ".", "dmy"),
        ("en_us.utf8", ".", "mdy"),
        ("de-DE-1996", ",", "dmy"),
        ("de-Latn-CH", ".", "dmy"),
        ("es-MX", ".", "dmy"),
        ("fr, en", ",", "dmy"),
        ("iw", ".", "dmy"),
        ("zh-HK", ".", "dmy"),
        ("und", "", ""),
        ("english", "", ""),
    ],
)
def test_language_tags_as_pages_write_them(tag, decimal, order):
    assert (locales.separators(tag)[0], locales.date_order(tag)) == (decimal, order)


def test_the_shipped_names_and_conventions_are_those_of_cldr():
    assert locales.cldr() == cldr.from_babel(), "run: python -m tabletrail.extract.values.cldr"
