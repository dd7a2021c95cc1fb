"""Marks that the pages of one paginated list share, and that a manual's chapters or a site's detail pages do not."""

import re
from collections import Counter
from hashlib import blake2b

from tabletrail.extract.model import Page, RecordSet
from tabletrail.graph.links.address import address
from tabletrail.graph.pagers.labels import PAGE_WORDS

# "page 2 of 9", "2/9", "51–100 of 412", "(2)", "2ページ目", "continued"
_PAGE_PHRASE = re.compile(
    rf"(?:\b(?:{PAGE_WORDS})|第)\W*\d+(?: ?(?:/|\w{{1,4}}) ?\d+)?(?:{PAGE_WORDS})?|\d+ ?(?:{PAGE_WORDS})(?!\w)"
    r"|\d[\d,.]*(?: ?(?:[-–/]|to|of|von|bis|de|sur|di|van|из) ?\d[\d,.]*)+|\(\d+\)|\bcont(?:inued|'?d)\b"
)
_LETTER_OR_NUMBER = re.compile(r"\d+|\b(?:[^\W\d]{1,2}[-–])?[^\W\d]\b")
_NOT_WORDS = re.compile(r"[\W_]+")


def listings(page: Page) -> list[RecordSet]:
    """The main record sets that a pager could continue: all but a key/value table that stands alone."""
    shapes = Counter(tuple(table.headers) for table in page.tables)
    return [
        table
        for table in page.tables
        if not table.secondary
        and (table.layout != "vertical" or len(table.rows) > 1 or shapes[tuple(table.headers)] > 1)
    ]


def series(page: Page) -> list[str]:
    """A mark for each listing's headers under its headings, and one for the URL without its page number."""
    if not (tables := listings(page)):
        return []
    # Beside a key/value table, the number in "Invoice 12" tells whose page this is.
    about_one_thing = len(tables) < sum(not table.secondary for table in page.tables)
    title = _unnumbered(page.heading, keep_bare=about_one_thing)
    marks = [_mark(table, title) for table in tables]
    return list(dict.fromkeys(map(_digest, [*marks, address(page.url).stem])))


def promised_series(page: Page, pagers: list[str]) -> list[str]:
    """A list's later pages may have an address of their own, and come without the page's headings."""
    own = address(page.url).stem
    stems = (there.stem for there in map(address, pagers) if there.named("position"))
    return [_digest(stem) for stem in dict.fromkeys(stems) if stem != own]


def _mark(table: RecordSet, title: str) -> object:
    """A list's optional columns come and go, and so do the headings of its sections."""
    if table.finder == "list":
        return table.selector, title, "" if table.made_columns else _unnumbered(table.heading, keep_bare=False)
    return table.headers, title, _unnumbered(table.heading, keep_bare=False)


def _unnumbered(heading: str, *, keep_bare: bool) -> str:
    heading = _PAGE_PHRASE.sub("", heading.lower())
    return _NOT_WORDS.sub("", heading if keep_bare else _LETTER_OR_NUMBER.sub("", heading))


def _digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=6).hexdigest()
