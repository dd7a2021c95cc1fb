from datetime import time, timedelta

import pyarrow.parquet

from tabletrail.runs.export import export_site
from tests.support.postgres import register_site, sql


def test_times_and_durations_are_exported_exactly(db, tmp_path):
    register_site(db, "race")
    sql(
        db,
        """CREATE SCHEMA race;
        CREATE TABLE race.legs (_id bigint PRIMARY KEY, start time, took interval, mine interval);
        INSERT INTO race.legs VALUES (1, '14:30', '26:03:45.5', '1 month')""",
    )
    for kind in ("parquet", "csv"):
        export_site(db, "race", tmp_path / kind, kind)
    assert pyarrow.parquet.read_table(tmp_path / "parquet" / "legs.parquet").to_pylist() == [
        {"_id": 1, "start": time(14, 30), "took": timedelta(hours=26, seconds=225.5), "mine": "1 mon"}
    ]
    assert "1,14:30:00,26:03:45.5," in (tmp_path / "csv" / "legs.csv").read_text()
