"""The fields of detail pages, found by comparing the pages of each template."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from zlib import crc32

from msgspec.structs import replace

from tabletrail.extract.fields.labels import LEAST_LABELLED
from tabletrail.extract.fields.template import FieldTemplate
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source

_SAMPLE = 60


def page_fields(source: Source, graph: SiteGraph) -> Iterator[tuple[SitePage, dict[str, str]]]:
    """Each page of a template that has fields, with its own and its facts."""
    by_template: dict[str, list[SitePage]] = defaultdict(list)
    for page in graph.pages:
        if page.first is page:
            by_template[page.template].append(page)
    for pages in by_template.values():
        if len(pages) > 1 and (template := _learn(source, graph, pages)).has_fields:
            wanted = _recurring_facts(pages)
            for page, lines in zip(pages, source.lines([page.snapshot for page in pages]), strict=True):
                yield (
                    page,
                    {name: text for name, text in page.page.facts.items() if name in wanted} | template.read(lines),
                )


def _recurring_facts(pages: list[SitePage]) -> set[str]:
    """Where most pages state facts, even the rare ones count. Elsewhere a definition list is a part of the prose."""
    counts = Counter(name for page in pages for name in page.page.facts)
    least = 1 if 2 * max(counts.values(), default=0) > len(pages) else LEAST_LABELLED * len(pages)
    return {name for name, count in counts.items() if count >= least}


def _learn(source: Source, graph: SiteGraph, pages: list[SitePage]) -> FieldTemplate:
    """A hash of the address picks the sample, so that it stays much the same as the site's pages come and go."""
    sample = sorted(pages, key=lambda page: crc32(graph.local(page.url).encode()))[:_SAMPLE]
    snapshots = [page.snapshot for page in sample]
    stored = zip(sample, list(source.lines(snapshots)), source.tables(snapshots), strict=True)
    return FieldTemplate([replace(page.page, lines=lines, tables=tables) for page, lines, tables in stored])
