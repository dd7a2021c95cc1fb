"""Unpacks ZIP and gzip files, within a limit on what comes out."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce

from tabletrail.errors import PageError
from tabletrail.extract.media import format_by_name
from tabletrail.extract.model import MAX_CELLS

MAX_UNPACKED = 256 * 2**20
_MOST_FILES = 1000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_TOO_LARGE = f"it unpacks to more than the limit of {MAX_UNPACKED >> 20} MB"


def gunzip(body: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            unpacked = file.read(MAX_UNPACKED + 1)
    except (OSError, EOFError, zlib.error):
        raise PageError("the gzip file is corrupt or incomplete") from None
    if len(unpacked) > MAX_UNPACKED:
        raise PageError(_TOO_LARGE)
    return unpacked


def unzip(body: bytes) -> dict[str, bytes]:
    """The files of a ZIP archive by name. `zipfile` gives no more of each than the archive declares."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            files = [each for each in archive.infolist() if not each.is_dir()]
            if sum(each.file_size for each in files) > MAX_UNPACKED:
                raise PageError(_TOO_LARGE)
            if len(files) > _MOST_FILES:
                raise PageError(f"it holds more than the limit of {_MOST_FILES:,} files")
            return {each.filename: archive.read(each) for each in files}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise PageError(f"the ZIP file cannot be read: {error}") from None


def is_workbook(files: dict[str, bytes]) -> bool:
    return "xl/workbook.xml" in files or b"opendocument.spreadsheet" in files.get("mimetype", b"")


def check_extent(files: dict[str, bytes]) -> None:
    """One cell in a sheet's far corner would make the workbook's reader allocate every cell before it."""
    for name, content in files.items():
        if name.startswith("xl/worksheets/") and (places := _FILLED_CELL.findall(content)):
            letters = max({column for column, _ in places}, key=lambda column: (len(column), column))
            width = reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
            if width * max(int(row) for _, row in places) > MAX_CELLS:
                raise PageError(f"it has more than the limit of {MAX_CELLS:,} cells")


def data_files(files: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """The files that may hold records. Archives inside the archive are left packed."""
    for name, content in files.items():
        if format_by_name(name) in ("csv", "workbook", "json") and not name.startswith("__MACOSX/"):
            yield name, content
