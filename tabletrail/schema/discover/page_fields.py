"""The fields of detail pages, found by comparing the pages of each template."""

from collections import defaultdict
from collections.abc import Iterator
from zlib import crc32

from msgspec.structs import replace

from tabletrail.extract.fields.template import FieldTemplate
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.graph.source import Source

_SAMPLE = 60


def page_fields(source: Source, graph: SiteGraph) -> Iterator[tuple[SitePage, dict[str, str]]]:
    """Each page of a template that has fields, with its own."""
    by_template: dict[str, list[SitePage]] = defaultdict(list)
    for page in graph.pages:
        if page.first is page:
            by_template[page.template].append(page)
    for pages in by_template.values():
        if len(pages) > 1 and (template := _learn(source, graph, pages)).has_fields:
            for page, lines in zip(pages, source.lines([page.snapshot for page in pages]), strict=True):
                yield page, template.read(lines)


def _learn(source: Source, graph: SiteGraph, pages: list[SitePage]) -> FieldTemplate:
    """A hash of the address picks the sample, so that it stays much the same as the site's pages come and go."""
    sample = sorted(pages, key=lambda page: crc32(graph.local(page.url).encode()))[:_SAMPLE]
    snapshots = [page.snapshot for page in sample]
    stored = zip(sample, list(source.lines(snapshots)), source.tables(snapshots), strict=True)
    return FieldTemplate([replace(page.page, lines=lines, tables=tables) for page, lines, tables in stored])
