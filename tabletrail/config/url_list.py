"""A file of start URLs, as people keep them: one on each line, or in a column of a spreadsheet's export."""

import csv
import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from tabletrail.base.files import read_start
from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute

_MOST_BYTES = 32 << 20
_COMMENT = re.compile(r"#(?!\d)")  # A row of a spreadsheet may begin with #1.
_URL = re.compile(r"https?://", re.IGNORECASE)
_SECOND_URL = re.compile(r"\shttps?://", re.IGNORECASE)
_LIKE_ADDRESS = re.compile(r"^/|:/|^([\w-]+\.)+[a-z]{2,}([/:?]|$)", re.IGNORECASE)


def read_urls(path: Path) -> list[str]:
    """Lines that begin with # are left out, and so are those with nothing like an address, such as a header."""
    body = read_start(path, _MOST_BYTES)
    if len(body) > _MOST_BYTES:
        raise UsageError(f"{path} is larger than the {_MOST_BYTES >> 20} MB that a list of URLs may be.")
    text = html_to_unicode(None, body)[1]
    lines = ["" if _COMMENT.match(line) else f"{line}\n" for line in map(str.strip, text.splitlines())]
    rows, urls = csv.reader(lines, delimiter=_delimiter(lines), skipinitialspace=True, strict=True), []
    try:
        for cells in rows:
            found = {cell.strip() for cell in cells if _URL.match(cell)}
            if len(found) == 1 and absolute("", url := found.pop()) and not _SECOND_URL.search(url):
                urls.append(url)
            elif any(map(_LIKE_ADDRESS.search, cells)):
                raise csv.Error("expected one URL that begins with http:// or https://")
    except csv.Error as error:
        raise UsageError(f"{path}, line {rows.line_num}: {error}.") from None
    if not urls:
        raise UsageError(f"{path} holds no URL. To crawl saved pages, give their address and --archive.")
    return urls


def _delimiter(lines: list[str]) -> str:
    """A URL may hold a comma or a semicolon, so one of them parts cells only if it also stands outside a URL."""
    header = ""
    for line in lines:
        if url := _URL.search(line):
            before = line[: url.start()].rstrip('" ')[-1:]
            return next(
                (mark for mark in "\t;," if (mark == before if before else mark in header and mark in line)), "\t"
            )
        header = line.strip() or header
    return "\t"
