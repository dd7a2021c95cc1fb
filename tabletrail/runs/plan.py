"""Plans a site from a sample of its pages, with no database."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from tabletrail.config import sitefile
from tabletrail.config.settings import Settings
from tabletrail.crawler.fetch import Session
from tabletrail.crawler.reading import read_page
from tabletrail.errors import CrawlError, PageError, UsageError
from tabletrail.extract.model import RecordSet
from tabletrail.graph.source import Outline, Visit
from tabletrail.output.formats import to_json
from tabletrail.runs.build import no_tables
from tabletrail.runs.options import RunOptions, public, suggested_name
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.planner import Existing, plan_site
from tabletrail.schema.plan.records import records

SEARCHED = 20
"""How many pages are sampled from a start page without tables."""


@dataclass
class LinkColumn:
    """The links under one header, at one depth."""

    depth: int
    header: str
    links: int
    sampled: int
    with_tables: int
    example: str


@dataclass
class Preview:
    settings: Settings
    plan: Plan
    examples: dict[tuple[str, str], str]
    """A value for each relation and column."""
    links: list[LinkColumn]
    pages: int
    paginated: bool
    notices: list[str]

    def site_file(self) -> str:
        """The settings, and below them what was planned, as comments: a sample is too little to pin a type on."""
        lines = [
            sitefile.dump(self.settings).rstrip(),
            "",
            "# To correct something, uncomment its lines and edit them.",
        ]
        if self.links and not self.settings.links.skip.columns:
            headers = list(dict.fromkeys(column.header for column in self.links))
            lines += ["", "# [links.skip]", f"# columns = {to_json(headers)}"]
        for relation in self.plan.relations:
            if relation.kind == "other" or relation.given in self.settings.relations:
                continue
            lines += ["", f"# [relations.{_toml_key(relation.given)}]", f'# name = "{relation.name}"', "# keep = true"]
            lines += [f"# key = {to_json(relation.natural_key)}"] * bool(relation.natural_key)
            for column in relation.columns:
                kind = f', type = "{column.sql}"' * (column.role in ("cell", "fact", "tag"))
                lines.append(f'# columns.{_toml_key(column.given)} = {{ name = "{column.name}"{kind} }}')
        return "\n".join(lines) + "\n"


def _toml_key(name: str) -> str:
    return name if name.isascii() else f'"{name}"'


@dataclass
class Sample:
    """Pages in memory, as a `Source`."""

    settings: Settings
    pages: dict[str, Visit] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    _tables: list[list[RecordSet]] = field(default_factory=list)

    def visits(self) -> list[Visit]:
        return list(self.pages.values())

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]:
        return (self._tables[snapshot] for snapshot in snapshots)

    def add(self, url: str, outline: Outline, tables: list[RecordSet]) -> None:
        self.pages[url] = Visit(url, snapshot=len(self._tables), outline=outline)
        self._tables.append(tables)

    def read(self, session: Session, urls: list[str], *, searching: bool = False) -> list[Outline]:
        """Fetches those of the pages that are new."""
        outlines = []
        wanted = [url for url in dict.fromkeys(urls) if url not in self.pages and url not in self.failures]
        for page in session.fetch(wanted):
            self.notices += filter(None, [page.notice])
            try:
                if page.error:
                    raise PageError(page.error)
                if page.url not in self.pages:
                    outline, tables = read_page(page.body, page.url, page.content_type, self.settings, search=searching)
                    self.add(page.url, outline, tables)
                    outlines.append(outline)
                self.pages.setdefault(page.source, Visit(page.source, redirect=page.url))
            except PageError as error:
                self.failures[page.source] = str(error)
        return outlines

    def has_tables(self, url: str) -> bool:
        visit = self.pages.get(url)
        visit = self.pages.get(visit.redirect) if visit and visit.redirect else visit
        return bool(visit and visit.outline and visit.outline.tables)


def preview(options: RunOptions, per_column: int = 4, *, allow_private: bool = True) -> Preview:
    """Samples the start pages, a next page of each list, and `per_column` pages behind each link column."""
    options.check()
    settings = options.settings()
    if not settings.start:
        raise UsageError("Give a URL, or a site file that has one.")
    with closing(Session(settings, allow_private=allow_private)) as session:
        return _preview(Sample(settings), session, per_column)


def _preview(sample: Sample, session: Session, per_column: int) -> Preview:
    settings = public(sample.settings)
    level = sample.read(session, settings.start, searching=True)
    if not level:
        raise CrawlError(f"Could not read {'; '.join(f'{url}: {why}' for url, why in sample.failures.items())}.")
    level += sample.read(session, _followed(level, "search")[:SEARCHED], searching=True)
    pagers = [url for outline in level for url in _followed([outline], "pager")[:1]][:per_column]
    level += sample.read(session, pagers)
    links = []
    for depth in range(1, settings.depth + 1):
        columns = _link_columns(level, sample)
        picked = {header: urls[:: -(-len(urls) // per_column)] for header, urls in columns.items()}
        level = sample.read(session, [url for urls in picked.values() for url in urls])
        links += [
            LinkColumn(depth, header, len(columns[header]), len(urls), sum(map(sample.has_tables, urls)), urls[0])
            for header, urls in picked.items()
        ]

    planned = plan_site(sample, settings, Existing())
    notices = Counter(notice for visit in sample.visits() if visit.outline for notice in visit.outline.notices)
    notices.update([*sample.notices, *planned.layout.notes])
    if not planned.relations:
        raise CrawlError("\n".join([no_tables(settings, None), *notices]))
    examples: dict[tuple[str, str], str] = {}
    for batch in records(planned):
        for name, values in batch.columns.items():
            examples.setdefault((batch.relation.name, name), next(filter(None, values), ""))
    failures = [f"Could not read {url}: {why}." for url, why in sample.failures.items()]
    settings = replace(settings, name=settings.name or suggested_name(settings.start[0]))
    pages = sum(visit.outline is not None for visit in sample.visits())
    return Preview(settings, planned.plan, examples, links, pages, bool(pagers), [*notices, *failures])


def _followed(outlines: list[Outline], kind: str) -> list[str]:
    return [link.url for outline in outlines for link in outline.follow if link.kind == kind]


def _link_columns(outlines: list[Outline], sample: Sample) -> dict[str, list[str]]:
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for outline in outlines:
        for link in outline.follow:
            if link.kind in ("row", "chosen") and link.url not in sample.pages:
                columns[link.column][link.url] = None
    return {header: list(urls) for header, urls in columns.items()}
