"""Plans a site from a sample of its pages, with no database."""

from collections.abc import Callable
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice
from operator import countOf

from msgspec.structs import replace

from tabletrail.config import sitefile
from tabletrail.config.settings import Settings
from tabletrail.crawler.crawl import CrawlOptions
from tabletrail.crawler.gather import run_crawl
from tabletrail.crawler.report import Progress
from tabletrail.errors import CrawlError, UsageError
from tabletrail.graph.left_out import LeftLinks
from tabletrail.graph.trial import has_content
from tabletrail.graph.walk import Walk
from tabletrail.output.formats import to_json
from tabletrail.runs.build import no_tables
from tabletrail.runs.options import RunOptions, public, suggested_name
from tabletrail.schema.plan.existing import Existing
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.planner import Planned, plan_site
from tabletrail.schema.plan.records import records
from tabletrail.store.pages.memory import PagesInMemory

SAMPLE_ROWS, _SAMPLED_AMONG = 5, 5000
Samples = dict[str, list[dict[str, str | None]]]
"""A few rows of each relation, as text."""


@dataclass
class FollowedLinks:
    """A class of links that a crawl would follow: those under one header, or with one label, at one depth."""

    depth: int
    header: str
    in_records: bool
    links: int
    """How many the sampled pages have."""
    sampled: int
    with_tables: int
    example: str


@dataclass
class Preview:
    """What a crawl would make, as far as a sample of the site's pages shows."""

    settings: Settings
    plan: Plan
    examples: dict[tuple[str, str], str]
    """A value for each relation and column."""
    links: list[FollowedLinks]
    left: list[LeftLinks]
    """The largest groups of links that a crawl would not follow."""
    pages: int
    paginated: bool
    notices: list[str]
    samples: Samples

    @property
    def relations(self) -> list[str]:
        return [relation.name for relation in self.plan.relations]

    def __repr__(self) -> str:
        return f"<Preview of {self.settings.name}: {', '.join(self.relations)}>"

    def site_file(self) -> str:
        """The settings, and below them what was planned, as comments: a sample is too little to pin a type on."""
        lines = [
            sitefile.dump(self.settings).rstrip(),
            "",
            "# To correct something, uncomment its lines and edit them.",
        ]
        headers = list(dict.fromkeys(links.header for links in self.links if links.in_records and links.header))
        if headers and not self.settings.links.skip.columns:
            lines += ["", "# [links.skip]", f"# columns = {to_json(headers)}"]
        for relation in self.plan.relations:
            if relation.kind == "other" or relation.given in self.settings.relations:
                continue
            lines += ["", f"# [relations.{_toml_key(relation.given)}]", f'# name = "{relation.name}"', "# keep = true"]
            if relation.natural_key:
                lines.append(f"# key = {to_json(relation.natural_key)}")
            for column in relation.columns:
                kind = f', type = "{column.sql}"' if column.role in ("cell", "fact", "tag") else ""
                lines.append(f'# columns.{_toml_key(column.given)} = {{ name = "{column.name}"{kind} }}')
        return "\n".join(lines) + "\n"


def _toml_key(name: str) -> str:
    return name if name.isascii() else f'"{name}"'


def preview(
    options: RunOptions,
    sample: int = 4,
    *,
    allow_private: bool = True,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Preview:
    """Crawls the site as `crawl` does, but follows only `sample` links of each class, and keeps the pages in memory."""
    options.check()
    if not (isinstance(sample, int) and sample >= 1):
        raise UsageError(f"sample must be a whole number from 1 up, not {sample!r}.")
    given = options.settings()
    if not given.start:
        raise UsageError("Give a URL, or a site file that has one.")
    pages, settings = PagesInMemory(), public(given)
    crawl = run_crawl(given, pages, CrawlOptions(sample=sample), None, allow_private, progress)
    gathered = crawl.report()
    if len(gathered.start_failures) == len(settings.start):
        reasons = "; ".join(f"{url}: {reason}" for url, reason in gathered.start_failures.items())
        raise CrawlError(f"Could not read {reasons}.")

    planned = plan_site(pages, settings, Existing())
    if not planned.relations:
        raise CrawlError(no_tables(settings, gathered))
    examples: dict[tuple[str, str], str] = {}
    for batch in records(planned):
        for name, values in batch.columns.items():
            examples.setdefault((batch.relation.name, name), next(filter(None, values), ""))
    failures = [f"Could not read {url}: {problem.reason}." for problem in gathered.problems for url in problem.examples]
    return Preview(
        replace(settings, name=settings.name or suggested_name(settings.start[0])),
        planned.plan,
        examples,
        _followed_links(crawl.walk),
        gathered.left,
        gathered.fetched,
        paginated=any(page.link.kind == "pager" for page in crawl.walk.pages),
        notices=[*planned.notes, *gathered.notices, *gathered.missing, *failures],
        samples=sample_rows(planned, _SAMPLED_AMONG),
    )


def sample_rows(planned: Planned, among: int = SAMPLE_ROWS) -> Samples:
    """The fullest `among` each relation's first rows. In a preview, only a few rows have had their own pages read."""
    first: Samples = {relation.name: [] for relation in planned.plan.relations}
    wanted = {relation.name: min(relation.rows, among) for relation in planned.plan.relations}
    for batch in records(planned):
        rows = first[batch.relation.name]
        columns = {c.name: batch.columns[c.name] for c in batch.relation.columns if c.name in batch.columns}
        for values in islice(zip(*columns.values(), strict=True), among - len(rows)):
            rows.append(dict(zip(columns, values, strict=True)))
        if all(len(first[name]) >= count for name, count in wanted.items()):
            break
    return {name: nsmallest(SAMPLE_ROWS, rows, lambda row: countOf(row.values(), None)) for name, rows in first.items()}


def _followed_links(walk: Walk) -> list[FollowedLinks]:
    found, navigator = [], walk.navigator
    for links in walk.classes:
        urls = list(links.targets())
        visits = [navigator.visits[navigator.chain(url)[-1]] for url in urls if url in navigator.visits]
        if visits and not links.left:
            with_tables = sum(bool(visit.outline and has_content(visit.outline)) for visit in visits)
            in_records = links.kind in ("row", "prose")
            found.append(
                FollowedLinks(links.depth, links.label, in_records, len(urls), len(visits), with_tables, urls[0])
            )
    return found
