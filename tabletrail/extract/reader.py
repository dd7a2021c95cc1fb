"""The one reader: the bytes of a page in any format go in, and its record sets and facts come out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, get_args

from tabletrail.base.steps import Steps, finished
from tabletrail.errors import PageError
from tabletrail.extract.html.document import MAX_BYTES, Document, parse, parsing
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.html.years import shown_years
from tabletrail.extract.lists.rules import ListRule
from tabletrail.extract.media import Format, format_of
from tabletrail.extract.model import OptionalFinder, Page, RecordSet, add_record_sets
from tabletrail.extract.tables import structure  # Before the finder, through which it is slower to import.
from tabletrail.extract.tables.finder import FoundTables, add_context, find_table_records
from tabletrail.extract.tables.findings import TableFinding, TableJudge
from tabletrail.extract.tables.grid import GridReader
from tabletrail.extract.tables.templates import Verdicts

if TYPE_CHECKING:
    from tabletrail.extract.data.tree import Value
    from tabletrail.extract.lists.finder import FoundLists

ALL_FINDERS: frozenset[OptionalFinder] = frozenset(get_args(OptionalFinder))


@dataclass
class PageContent:
    """A page, with what was made on the way to it, for those who go on to its links or explain how it was read."""

    page: Page
    document: Document | None = None
    """An HTML page's tree."""
    data: "Value" = None
    """The value of a JSON document."""
    next_page: str = ""
    """A feed's link to its older entries."""
    findings: list[TableFinding] = field(default_factory=list)
    """One for every HTML table, whether or not it holds data."""
    sources: dict[int, TableFinding] = field(default_factory=dict)
    """By the `id` of the record set that each gave."""
    lists: "FoundLists | None" = None

    def finding_of(self, records: RecordSet) -> TableFinding | None:
        return self.sources.get(id(records))


@dataclass(frozen=True)
class Reader:
    """The finders that only some pages need are imported on first use, which keeps a command's start quick."""

    models: structure.Models
    finders: frozenset[OptionalFinder] = ALL_FINDERS
    """What to look for in an HTML page, besides its tables."""
    force_reef: bool = False
    headings: bool = True
    """Whether to find the heading above each table, and the fragments that select it."""
    surroundings: bool = False
    """Whether to keep the words before and after each table."""
    secondary_lists: bool = True
    """Whether to read the lists that are not a page's main content."""
    list_rules: Sequence[ListRule] = ()
    verdicts: Verdicts | None = None
    """In a crawl, how the tables of each template are read."""

    def read(self, body: bytes, url: str, content_type: str, **options: Any) -> PageContent:
        """All the `steps` at once."""
        return finished(self.steps(body, url, content_type, **options))

    def steps(
        self,
        body: bytes,
        url: str,
        content_type: str,
        *,
        name: str = "",
        stylesheets: dict[str, str] | None = None,
        continued: Collection[str] = (),
    ) -> Steps[PageContent]:
        """`name` is that of a file, which has no URL. Raises PageError if the page cannot be read.

        `continued` are the selectors of the lists whose pager led to this page.
        """
        if len(body) > MAX_BYTES:
            raise PageError(f"the page is larger than the limit of {MAX_BYTES >> 20} MB")
        if (kind := format_of(body, url or name, content_type)) != "html":
            return self._read_data(body, url, content_type, name, kind)
        document = yield from parsing(body, url, content_type, stylesheets)
        return (yield from self.html_steps(document, continued))

    def _read_data(self, body: bytes, url: str, content_type: str, name: str, kind: Format) -> PageContent:
        from tabletrail.extract.data.files import DataFile, read_data

        found = read_data(DataFile(body, url or name, content_type), kind, url, self.models)
        if found.html:
            content = finished(self.html_steps(parse(found.html, url, found.html_type)))
            content.data = found.value
            return content
        page = Page(url, found.title, language=found.language, tables=found.record_sets)
        return PageContent(page, data=found.value, next_page=found.next_page)

    def html_steps(self, document: Document, continued: Collection[str] = ()) -> Steps[PageContent]:
        if "embedded" in self.finders:
            from tabletrail.extract.data.comments import uncomment_tables

            uncomment_tables(document)
        grids = GridReader(document)
        yield
        findings = yield from TableJudge(self.models, self.force_reef, self.verdicts).findings(grids)
        yield
        tables = find_table_records(document, findings)
        title = document.tree.css_first("title")
        page = Page(
            url=document.url,
            title=tidy(title.text()) if title else "",
            language=document.language,
            tables=list(tables.record_sets),
            refused=tables.refused,
            rejected=sum(not finding.drafts for finding in tables.findings),
            votes=[finding.vote for finding in tables.findings if finding.vote],
        )
        if self.headings:
            page.heading = add_context(tables, document, grids.text)
            page.canonical, page.empty_tables = _canonical(document), tables.empty
        if self.surroundings:
            _add_surroundings(tables, grids.text)
        lists = None
        if "lists" in self.finders or "fields" in self.finders:
            from tabletrail.extract.lists.finder import find_lists

            yield
            lists = find_lists(
                document, grids.text, tables.taken, self.list_rules, continued, self.secondary_lists, self.verdicts
            )
            if "lists" in self.finders:
                _place_in_records(tables, lists)
                nodes = (finding.grid.element.node for finding in tables.sources)
                lists.mark_side_tables(list(zip(tables.record_sets, nodes, strict=True)))
                add_record_sets(page.tables, lists.record_sets)
                page.votes += lists.votes
                page.heading = "" if lists.have_first_h1() else page.heading
            yield
        if "embedded" in self.finders:
            from tabletrail.extract.data.embedded import add_embedded_records

            add_embedded_records(document, page.tables)
        if "facts" in self.finders:
            from tabletrail.extract.fields.facts import facts

            page.facts = facts(document, grids.text, page)
        if lists and "fields" in self.finders:
            from tabletrail.extract.fields.lines import page_lines

            page.lines = page_lines(document, grids.text, lists)
        samples = [cell for table in page.tables for row in (*table.rows[:2], *table.rows[-1:]) for cell in row]
        page.years = shown_years(document, [*samples, *page.facts.values()])
        sources = dict(zip(map(id, tables.record_sets), tables.sources, strict=True))
        return PageContent(page, document, findings=tables.findings, sources=sources, lists=lists)


def _place_in_records(tables: FoundTables, lists: "FoundLists") -> None:
    """A data table in a card is that card's child. The lists will follow the tables."""
    for table, finding in zip(tables.record_sets, tables.sources, strict=True):
        if table.parent is None and (place := lists.record_around(finding.grid.element.node)):
            table.parent, table.parent_rows = len(tables.record_sets) + place[0], [place[1]] * len(table.rows)


def _add_surroundings(tables: FoundTables, text: TextReader) -> None:
    from tabletrail.extract.html.surroundings import Surroundings

    words = Surroundings(text)
    for table, finding in zip(tables.record_sets, tables.sources, strict=True):
        table.before, table.after = words.before(finding.grid.element.node), words.after(finding.grid.element.node)


def _canonical(document: Document) -> str:
    for link in document.link_elements:
        attributes = link.attributes
        if "canonical" in (attributes.get("rel") or "").lower().split() and (href := attributes.get("href")):
            return document.link(href) or ""
    return ""
