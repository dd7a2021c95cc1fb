from datetime import timedelta

import pytest

from tabletrail.extract.values import to_python
from tests.extract.values.support import read, typed


@pytest.mark.parametrize(
    ("cells", "context", "values"),
    [
        ("2:30 PM|12am|8.15 a.m.", {}, "14:30:00|00:00:00|08:15:00"),
        ("9:07|14:32", {"header": "Departure time"}, "09:07:00|14:32:00"),
        ("9:00|14:30|16:45", {}, "09:00:00|14:30:00|16:45:00"),
        ("9:30", {"header": "Beginn", "language": "de"}, "09:30:00"),
        ("9 Uhr|14.30 Uhr", {}, "09:00:00|14:30:00"),
        ("9h30|14h00", {"header": "Heure"}, "09:30:00|14:00:00"),
        ("07.05|8.32|17.10", {"header": "Departs"}, "07:05:00|08:32:00|17:10:00"),
        ("9.00|10.30|14.15", {"header": "Time"}, "09:00:00|10:30:00|14:15:00"),
        ("08:01:59|23:10:02", {}, "08:01:59|23:10:02"),
        ("7:30|8.75|8.15", {"wanted": "time"}, "07:30:00|~|08:15:00"),
    ],
)
def test_times_of_day(cells, context, values):
    assert read(cells, **context) == ("time", values)


@pytest.mark.parametrize(
    ("cells", "context", "values"),
    [
        ("1:23.456|+0:01.2|59.1s", {}, "00:01:23.456|00:00:01.2|00:00:59.1"),
        ("58:10|1:02:03|125:00:00", {}, "00:58:10|01:02:03|125:00:00"),
        ("3:45|4:10", {"header": "Length"}, "00:03:45|00:04:10"),
        ("18:22|35:07", {"header": "Time"}, "00:18:22|00:35:07"),
        ("1:45|12:05", {"header": "Flight time"}, "01:45:00|12:05:00"),
        ("1h 53min|45 min|2 hours, 5 minutes|1d 2h|PT1M30S", {}, "01:53:00|00:45:00|02:05:00|26:00:00|00:01:30"),
    ],
)
def test_durations(cells, context, values):
    assert read(cells, **context) == ("interval", values)


@pytest.mark.parametrize(
    ("cells", "context", "is_ambiguous"),
    [
        ("25:23|18:25|30:28", {"header": "Result"}, False),
        ("3:16|5:12", {"header": "Verse"}, False),
        ("2d|3d", {}, False),
        ("1:45|2:10", {"header": "Duration"}, True),
        ("14:32|15:07", {"header": "Time"}, True),
        ("11:30|1:30|3:00", {"header": "Start", "language": "en"}, True),
        ("11:30|1:30 pm", {}, True),
    ],
)
def test_what_may_be_something_else_stays_text(cells, context, is_ambiguous):
    column, _ = typed(cells.split("|"), **context)
    assert (column.sql, column.ambiguous) == ("text", is_ambiguous)


def test_a_duration_is_a_timedelta_that_prints_as_in_postgresql():
    texts = ["26:03:45", "-00:00:01.5"]
    assert to_python("interval", texts) == [timedelta(hours=26, seconds=225), timedelta(seconds=-1.5)]
    assert list(map(str, to_python("interval", texts))) == texts
