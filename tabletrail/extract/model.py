"""What reading a page yields. The catalogue stores these as JSON, so field names are part of its format."""

from typing import Literal

from msgspec import Struct

Layout = Literal["horizontal", "vertical", "matrix"]
Finder = Literal["table", "list", "json", "feed", "sheet"]
OptionalFinder = Literal["lists", "embedded", "facts", "fields"]

MAX_CELLS = 3_000_000
"""In all the tables of a page, with spans expanded, or in the records of a data file."""

SEPARATOR = "; "
"""Between the values of a fact or a tag that has several."""

IN_A_ROW = " /"
"""In a line's path, before the place of a value among several that share the line."""


class Link(Struct, array_like=True, frozen=True, gc=False):
    """A link in a record's cell. `url` is absolute and normalised, and keeps its fragment."""

    row: int
    column: int
    url: str
    text: str


class RecordSet(Struct, omit_defaults=True):
    """Records of one kind: a table, a list of cards, a JSON array or a sheet. Cells are text, and not yet typed."""

    index: int | None
    """Its place among the page's <table> elements; None for other markup."""
    layout: Layout
    headers: list[str]
    """One for each column; empty where the page gives none."""
    rows: list[list[str]]
    """Each as long as `headers`. A key/value table is one row, and a matrix is in long form."""
    links: list[Link] = []
    """In row order, then column order, then source order."""
    row_labels: str = ""
    """T, H, G, D, A or N for each <tr>, in source order."""
    header_cells: list[tuple[int, int]] = []
    made_columns: dict[int, str] = {}
    """Columns that the page has no header for, with the role of each: `group`, `row`, `column` or `value`."""
    caption: str = ""
    """The <caption>, ARIA label or title row."""
    heading: str = ""
    """The nearest heading above it."""
    outer_heading: str = ""
    """That of the section which that heading is in, unless it is the page's own."""
    anchors: list[str] = []
    """The fragments that select this table, narrowest first."""
    row_anchors: dict[str, int] = {}
    """The fragments that select one row."""
    totals: list[list[str]] = []
    notes: list[str] = []
    simple: bool = True
    """Whether it is at most a title and one header row over plain records."""
    before: str = ""
    after: str = ""
    """The words on either side of it within its section. They are read only on request."""
    finder: Finder = "table"
    selector: str = ""
    """Where it was found: a CSS selector for a list's records, a path into JSON, or a sheet's name. It is the same on
    all pages of a template, whichever optional columns a page has."""
    places: dict[str, str] = {}
    """For a list, a mark for each header's place in a record. One place may get different headers on two pages."""
    name: str = ""
    """What the markup calls its records, such as a class name or a JSON key."""
    parent: int | None = None
    """The position on the page of the record set whose records these belong to."""
    parent_rows: list[int] = []
    """With `parent`, the row there that each row here belongs to."""
    secondary: bool = False
    """Whether it stands beside the page's main content, so that it may be a menu or a "related" box."""

    @property
    def is_side_list(self) -> bool:
        """Such records are given only on request. A data table is wanted wherever it stands."""
        return self.secondary and self.finder != "table"


class Line(Struct, array_like=True, gc=False):
    """A run of text outside a page's record sets. Which lines are labels and which are values shows across pages."""

    path: str
    """The tags and classes of the innermost elements around it."""
    text: str
    depth: int
    """How many elements are around it."""
    shared: int
    """How many of those are around the line before it too."""
    lead: int = 0
    """How many of its first characters are set apart, as a label in bold is."""
    link: str = ""
    """Where it leads, if all of it is a link."""
    parts: list[tuple[str, str]] = []
    """The name and text of each element in it that its markup names."""


Verdict = Literal["none", "listing", "headerless", "matrix", "pairs", "transposed"]
"""How a table is read: as no data, in one of the three ways of a listing, or with its keys down the side."""


class Vote(Struct, array_like=True, frozen=True, gc=False):
    """What one table or list says, on its own evidence, of how those of its template are to be read."""

    template: str
    verdict: Verdict
    weight: int


class Page(Struct, omit_defaults=True):
    """A page's data tables, in document order, and what it says of itself."""

    url: str
    title: str = ""
    heading: str = ""
    """Its first <h1>."""
    language: str = ""
    """A BCP 47 tag, as declared."""
    years: list[int] = []
    """Those that it shows in full. They are read only if it has dates with two-digit years."""
    canonical: str = ""
    tables: list[RecordSet] = []
    empty_tables: list[list[str]] = []
    """The headers of tables that have a header row and no records."""
    refused: list[str] = []
    """Why each table past a limit was not read."""
    rejected: int = 0
    """How many tables hold no data."""
    votes: list[Vote] = []
    """Only in a crawl."""
    facts: dict[str, str] = {}
    """What the page states outside its tables: definition lists and embedded metadata."""
    lines: list[Line] = []
    """Its text outside its record sets and its chrome, in which a build looks for fields."""
    tags: dict[str, dict[str, list[str]]] = {}
    """The fields that each tagger found, by the link column that the site file attaches it to."""


def add_record_sets(record_sets: list[RecordSet], more: list[RecordSet]) -> None:
    """Appends record sets whose `parent`s are positions among themselves."""
    for each in more:
        if each.parent is not None:
            each.parent += len(record_sets)
    record_sets += more
