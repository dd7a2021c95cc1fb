"""A file of start URLs, as people keep them: one on each line, or in a column of a spreadsheet's export."""

import csv
import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from tabletrail.base.files import read_start
from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute

_MOST_BYTES = 32 << 20
_URL = re.compile(r"https?://", re.IGNORECASE)


def read_urls(path: Path) -> list[str]:
    """Blank lines and lines that begin with # are left out, and so is a header in the first line."""
    body = read_start(path, _MOST_BYTES)
    if len(body) > _MOST_BYTES:
        raise UsageError(f"{path} is larger than the {_MOST_BYTES >> 20} MB that a list of URLs may be.")
    numbered = enumerate(map(str.strip, html_to_unicode(None, body)[1].splitlines()), 1)
    lines = [(number, line) for number, line in numbered if line.strip(",;") and not line.startswith(("#", "sep="))]
    header = lines.pop(0)[1] if lines and not _URL.search(lines[0][1]) and "/" not in lines[0][1] else ""
    # A URL may hold a comma or a semicolon, so these part cells only if the header shows that there are several.
    delimiter = next((mark for mark in "\t;," if mark in header), "\t")
    urls = []
    for number, line in lines:
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
        found = [cell.strip() for cell in cells if _URL.match(cell.strip())]
        if len(found) != 1 or not absolute("", found[0]):
            raise UsageError(f"{path}, line {number}: expected one URL that begins with http:// or https://.")
        urls += found
    if not urls:
        raise UsageError(f"{path} holds no URL. To crawl saved pages, give their address and --archive.")
    return urls
