import gzip
import io
import zipfile
from datetime import date, timedelta
from decimal import Decimal

import openpyxl
import pytest

from tabletrail import read_tables
from tabletrail.errors import PageError
from tabletrail.extract.data import packed
from tests.support.reading import read

CSV = "Port,Opened,Dues\nSaltby,1904-05-05,1.5\nÆbelø,1911-06-01,2.25\nOstley,1990-07-09,3\n"
ROWS = [
    ("Saltby", date(1904, 5, 5), Decimal("1.5")),
    ("Æbelø", date(1911, 6, 1), Decimal("2.25")),
    ("Ostley", date(1990, 7, 9), 3),
]


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(rows, change=lambda book: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(out)
    return out.getvalue()


def titled(book):
    book.active.merge_cells("A1:C1")
    book.create_sheet("Scratch").append(["a", "b"])
    book["Scratch"].sheet_state = "hidden"


XLSX = workbook([["Ports and their dues"], [], ["Port", "Opened", "Dues"], *ROWS, ["Total", None, 6.75]], titled)
FILES = {
    "plain.csv": CSV.encode(),
    "excel.csv": ("\ufeff" + CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n")).encode(),
    "declared.csv": ("sep=|\n" + CSV.replace(",", "|")).encode(),
    "titled.csv": f"Ports, and their dues\n\n{CSV}Total,,6.75\n".encode(),
    "unicode.tsv": CSV.replace(",", "\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.zip": zipped({"readme.txt": "Ports", "ports.csv": CSV, "__MACOSX/._ports.csv": "x"}),
    "ports.xlsx": XLSX,
    "download": XLSX,
    "workbook.zip": zipped({"ports.xlsx": XLSX}),
}


@pytest.fixture
def tables(tmp_path):
    def tables(name, content):
        (tmp_path / name).write_bytes(content)
        return read_tables(tmp_path / name)

    return tables


@pytest.mark.parametrize("name", FILES)
def test_each_file_gives_the_same_records(tables, name):
    [table] = tables(name, FILES[name])
    assert (table.columns, table.rows) == (["port", "opened", "dues"], ROWS)


def test_a_file_with_decimal_commas_gives_the_numbers_that_one_with_points_does():
    [found] = read("Port;Dues;Routes\nSaltby;1.200,5;1,2,3\nOstley;0,125;4,5\n", content_type="text/csv").tables
    assert found.rows == [["Saltby", "1200.5", "1,2,3"], ["Ostley", "0.125", "4,5"]]


def test_decimal_commas_are_read_beside_spaces_and_units(tables):
    [table] = tables("a.csv", "Port;Dues;Fee\nSaltby;1 200,5;2,50 €\nOstley;13,25;7,75\n".encode())
    assert [row[1:] for row in table.rows] == [(Decimal("1200.5"), Decimal("2.5")), (Decimal("13.25"), Decimal("7.75"))]


def test_a_header_alone_gives_no_table(tables):
    assert tables("a.csv", b"name,url,added,size\n") == []


def test_a_workbook_gives_the_digits_that_it_shows(tables):
    [table] = tables("a.xlsx", workbook([["Port", "Share"], ["Saltby", 0.1 + 0.2], ["Ostley", 1.125]]))
    assert [row[1] for row in table.rows] == [Decimal("0.3"), Decimal("1.125")]


def test_a_date_that_excel_cannot_show_is_no_time_of_day(tables):
    [table] = tables("a.xlsx", workbook([["Port", "Opened"], *(row[:2] for row in ROWS), ["Old", date(1890, 7, 9)]]))
    assert table.rows[-1][-1] == "before 1900"


def test_each_file_of_an_archive_is_labelled_with_its_name(tables):
    assert [table.heading for table in tables("a.zip", zipped({"north.csv": CSV, "south.csv": CSV}))] == [
        "north",
        "south",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.xlsx", XLSX[:-200], "ZIP file cannot be read"),
        ("cut.csv.gz", gzip.compress(CSV.encode())[:-9], "incomplete"),
        ("big.zip", zipped({"a.csv": "a,b\n" * 100_000}), "unpacks to more than"),
        ("big.csv.gz", gzip.compress(b"a,b\n" * 100_000), "unpacks to more than"),
        ("far.xlsx", workbook([["a"]], lambda book: book.active.cell(1_000_000, 16_000, "x")), "3,000,000 cells"),
        ("twice.gz", gzip.compress(gzip.compress(b"a")), "archive inside an archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused(tables, monkeypatch, name, content, cause):
    monkeypatch.setattr(packed, "MAX_UNPACKED", 100_000)
    with pytest.raises(PageError, match=cause):
        tables(name, content)


def test_a_negative_duration_keeps_its_length():
    body = workbook([["Crew", "Overtime"], ["Ari", timedelta(minutes=90)], ["Bo", timedelta(minutes=-30)]])
    assert [row[1] for row in read(body).tables[0].rows] == ["1:30:00", "-0:30:00"]


READINGS = [["Alby", 4.5, 12], ["Bray", 6.25, 3], ["Cove", 2.5, 40]]


def sheet_of(rows, kind):
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    [found] = read(text if kind == "csv" else workbook(rows), f"http://site.test/a.{kind}").tables
    return found


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("title", [[], [["Readings in March"], []]])
@pytest.mark.parametrize("units", [["", "°C", "mm"], ["Unit", "°C", "mm"], ["-", "[°C]", "(mm)"]])
def test_a_row_of_units_is_part_of_the_header(units, title, kind):
    found = sheet_of([*title, ["Station", "Heat", "Rain"], units, *READINGS], kind)
    assert [row[0] for row in found.rows] == ["Alby", "Bray", "Cove"]
    assert "°C" in found.headers[1] and "mm" in found.headers[2]


@pytest.mark.parametrize("first", [["Dale", "m", "m"], ["", "n/a", "n/a"], ["", "5 m", "mm"]])
def test_a_first_record_without_figures_is_no_row_of_units(first):
    assert sheet_of([["Station", "Heat", "Rain"], first, *READINGS], "csv").rows[0] == first
