"""The years that a page shows in full, which give the century of its two-digit years."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from tabletrail.extract.html.document import Document

# Four digits that are no part of a longer number, an amount or a code such as 22-1923.
_YEAR = re.compile(
    r"[12](?<![\w,$#-].)(?:(?<!\d\..)|(?<=\.\d\d\..))"
    r"(?:(?<=1)[6-9]|(?<=2)0)\d\d(?![\d%]|[.,-]\d{3}(?!\d))"
)
_COPYRIGHT = re.compile(r"(?:©|\([cC]\)|Copyright|copyright)\D{0,40}\d{4}(?: ?[-–] ?\d{4})?")
_SHORT_DATE = re.compile(
    r"\d(?<!\d{3})(?:[-/.]\d\d?[-/.]|[- ][A-Za-z]{3,9}[- ]|(?:(?<=[a-z.] .)|(?<=[a-z.] ..)), )\d\d(?!\d)"
)


def shown_years(document: Document, cells: Iterable[str]) -> list[int]:
    """Nothing unless one of the cells has a date with a two-digit year."""
    if not _SHORT_DATE.search("\n".join(cells)) or document.tree.root is None:
        return []
    shown = document.tree.root.clone()
    shown.strip_tags(["script", "style"])
    address = urlsplit(document.url)
    return years_in(f"{address.path} {address.query} {shown.text(separator=' ')}")


def years_in(text: str) -> list[int]:
    """A copyright notice dates the site and not its records, so it counts only if there is no other year."""
    text = text.replace("FY", " ")
    return sorted(set(map(int, _YEAR.findall(_COPYRIGHT.sub("", text)) or _YEAR.findall(text))))
