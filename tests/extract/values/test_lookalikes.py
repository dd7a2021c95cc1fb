"""Cells that look like numbers or answers and are none, and those that look like text and are numbers or dates."""

import pytest

from tabletrail.extract.html.years import years_in
from tests.extract.values.support import read, typed


@pytest.mark.parametrize(
    ("cells", "header"),
    [
        ("12,140|3,9,41|7|101,205|18", ""),
        ("12,14|3, 9|7|10,20|18", ""),
        ("101,205|7", "Bus routes"),
        ("10.2023|11.2023", "Month"),
        ("10.2023|11.2023|1.2024", ""),
        ("2023.09|2023.10|2023.11", ""),
        ("24.12|31.12|6.1", "Datum"),
        ("18.06|18.060|6.042", "Course"),
        ("|".join(f"{hour}.{hour * 7 % 50 + 10}" for hour in range(6, 22)), "Saltby Quay"),
        ("T|F|T", "Position"),
    ],
)
def test_codes_stay_text(cells, header):
    assert read(cells, header=header, language="en") == ("text", cells)


@pytest.mark.parametrize(
    ("cells", "header", "sql"),
    [
        ("1.2012|1.1987|1.2034", "EUR/USD", "numeric"),
        ("1.5|1.50|2.25", "Price", "numeric"),
        ("1.5|1.50|1.5", "", "numeric"),
        ("10.45|10.52|11.03", "Time", "numeric"),
        ("12.41|13.30", "Closing", "numeric"),
        ("1.2K|15K|900", "Views", "numeric"),
        ("8.30|9.00|13.45", "Mon", "time"),
        ("12.50|15.00|9.50", "Mon", "numeric"),
        ("T|F", "Active?", "boolean"),
        ("t|f", "", "boolean"),
    ],
)
def test_their_lookalikes_keep_their_type(cells, header, sql):
    assert read(cells, header=header, language="en")[0] == sql


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("1,150.00-|18.99", "-1150.00|18.99", ""),
        ("1.150,00- €|2,50 €-|3,00 €|- €|€ -", "-1150.00|-2.50|3.00|~|~", "€"),
        ("25,15 €/año|3,10 € / año", "25.15|3.10", "€/año"),
        ("$1,200 per month|$950/month", "1200|950", "$/month"),
        ("$ -|$ 1,200|$-|$ -", "~|1200|~|~", "$"),
        ("£12 p/m|£9 p/m", "12|9", "£ p/m"),
        ("0.277s|30s", "0.277|30", "s"),
        ("113min|95 min.", "113|95", "min"),
        ("7.8 / 10|9/10|6 out of 10", "7.8|9|6", "/10"),
        ("USD\n12|USD 7", "12|7", "USD"),
    ],
)
def test_amounts(cells, values, unit):
    assert read(cells)[1] == values
    assert typed(cells.split("|"))[0].unit == unit


@pytest.mark.parametrize("cells", ["1999-|2004-", "70s|80s", "1/5|3/5", "4.5/5|7.5/10", "12/abc"])
def test_other_endings_stay_text(cells):
    assert read(cells) == ("text", cells)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("/Date(1700000000000)/", "2023-11-14 22:13:20+00:00"),
        ("/Date(1700000000000-0530)/", "2023-11-14 16:43:20-05:30"),
        ("Tue Mar 05 2024 14:30:00 GMT+0100 (Central European Standard Time)", "2024-03-05 14:30:00+01:00"),
        ("Tue, 05 Mar 24 14:30:00 GMT", "2024-03-05 14:30:00+00:00"),
        ("5 March 2024 • 10.30am", "2024-03-05 10:30:00"),
        ("[March 5, 2024]", "2024-03-05"),
        ("9999-12-31T23:59:59-05:00", "9999-12-31T23:59:59-05:00"),
    ],
)
def test_dates_as_feeds_and_lists_write_them(cell, value):
    assert read(cell, years=[2024])[1] == value


@pytest.mark.parametrize(
    ("cells", "page", "header", "values"),
    [
        ("6/30/23|5/11/22", "Decisions of 2023", "", "2023-06-30|2022-05-11"),
        ("30.06.99|11.05.01", "Archiv 2001", "", "1999-06-30|2001-05-11"),
        ("30-Jun-21|Mar 5, 22", "Season 1921 © 2023", "", "1921-06-30|1922-03-05"),
        ("3. Mai 23|11-Okt-23", "FY2023", "", "2023-05-03|2023-10-11"),
        ("06-30-23|05-11-23", "No. 22-1923, July 2023", "Filed", "2023-06-30|2023-05-11"),
        ("06-30-23|05-11-23", "2023", "W-L-D", None),
        ("6/30/23", "", "", None),
        ("6/30/23", "1923 and 2023", "", None),
        ("6/30/23|6/30/55", "2023", "", None),
        ("6/30/23", "2023", "Born", None),
        ("23/06/22|23/06/14|23/05/19", "2023", "", None),
        ("March 5-12|5-12 March", "2012", "", None),
    ],
)
def test_two_digit_years_need_their_century_on_the_page(cells, page, header, values):
    assert read(cells, years=years_in(page), header=header) == (("date", values) if values else ("text", cells))
