import csv
import shutil
import subprocess
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest

from tabletrail import read_tables
from tabletrail.output import xlsx
from tabletrail.output.datasets import Dataset, Digits, ExportColumn
from tabletrail.output.report import Exported

VALUES = {
    ExportColumn("formula", "text"): ("=1+1", "=1+1"),
    ExportColumn("phone", "text"): ("+44 0123", "+44 0123"),
    ExportColumn("markup", "text"): ("<r><t>x</t></r>", "<r><t>x</t></r>"),
    ExportColumn("count", "bigint"): (1234567890123, "1234567890123"),
    ExportColumn("serial", "bigint"): (2**62, str(2**62)),
    ExportColumn("price", "numeric", digits=Digits(2, 2, 3)): (Decimal("19.90"), "19.9"),
    ExportColumn("afloat", "boolean"): (True, "TRUE"),
    ExportColumn("built", "date"): (date(1999, 12, 31), "1999-12-31"),
    ExportColumn("first_lit", "date"): (date(1811, 11, 1), "1811-11-01"),
    ExportColumn("seen", "timestamptz"): (datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC), "2020-01-02 03:04:05"),
    ExportColumn("sails", "time"): (time(8, 30), "08:30:00"),
    ExportColumn("takes", "interval"): (timedelta(hours=26, seconds=5), "26:00:05"),
}


def written(path, *datasets):
    report = Exported(path, "xlsx")
    xlsx.write_xlsx(path, datasets, report)
    return report


@pytest.fixture
def book(tmp_path):
    written(tmp_path / "fleet.xlsx", Dataset("ships", list(VALUES), lambda: [[value for value, _ in VALUES.values()]]))
    return tmp_path / "fleet.xlsx"


def test_cells_have_their_types(book):
    _, cells = openpyxl.load_workbook(book)["ships"].rows
    assert "".join(cell.data_type for cell in cells) == "sssnsnbdsddd"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_the_same_values(book, tmp_path):
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "csv", "--outdir", tmp_path, book], check=True)
    _, shown = csv.reader((tmp_path / "fleet.csv").read_text().splitlines())
    assert shown == [text for _, text in VALUES.values()]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_the_workbooks_that_libreoffice_saves_are_read(tmp_path, suffix):
    rows = [("Tern", date(1999, 12, 31), 12), ("Skua", date(2001, 2, 3), 7)]
    columns = [ExportColumn("ship", "text"), ExportColumn("built", "date"), ExportColumn("crew", "bigint")]
    written(tmp_path / "fleet.xlsx", Dataset("ships", columns, lambda: rows))
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", suffix, "fleet.xlsx"], check=True, cwd=tmp_path)
    assert read_tables(tmp_path / f"fleet.{suffix}")[0].rows == rows


def test_nothing_is_lost_past_excel_s_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 3)
    story, latitude = "ab" * 20_000, Decimal("59.1234567890123456789")
    columns = [ExportColumn("story", "text"), ExportColumn("latitude", "numeric", digits=Digits(2, 19, 21))]
    report = written(tmp_path / "a.xlsx", Dataset("history", columns, lambda: [("a", 1), ("b", 2), (story, latitude)]))
    first, second, rest = (list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx"))
    assert (report.rows, len(report.notes)) == ({"history": 3}, 3)
    assert first == [("story", "latitude", "latitude_exact"), ("a", 1, "1"), ("b", 2, "2")]
    assert (second[1][0] + rest[1][1], second[1][2], rest[1][0]) == (story, str(latitude), "history (3)!A2")
