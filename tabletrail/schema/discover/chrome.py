"""Leaves out the record sets that are no data: those on every page, menus, and boxes of related things."""

import re
from collections import Counter, defaultdict

from tabletrail.graph import url_patterns
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.forms import is_made
from tabletrail.schema.discover.parts import Part
from tabletrail.schema.discover.shapes import Shape, by_part, template_sizes, without_parts

SAMPLE = 60
NEARLY_ALL = 0.8
LEAST_PAGES_OF_LIST, LEAST_PAGES_OF_TABLE = 3, 5
LONGEST_MENU = 12
COUNT = re.compile(r"[\d,.]+ [^\W\d]+")
RELATED = re.compile(
    r"related|similar|recommend|suggest|popular|trending|you (?:may|might)|see also|also (?:bought|viewed|like)"
    r"|relacionad|correlat|ähnlich|verwandt|gerelateerd|похожие|関連",
    re.IGNORECASE,
)


def without_chrome(shapes: list[Shape], graph: SiteGraph) -> list[Shape]:
    """What is published stays."""
    sizes = template_sizes(graph)
    at_start = {row for part in by_part(shapes) if not part.page.depth for row in part.hashes}
    data = by_part(_unless_published(shape, _data_in(shape, graph, sizes, at_start)) for shape in shapes)
    kept = without_parts(shapes, by_part(shapes).keys() - data.keys())
    kept = _without_pages_behind_chrome(kept, shapes, graph)
    contents = defaultdict(set)
    for shape in kept:
        for page in shape.pages:
            contents[page].add(shape)
    return [shape for shape in kept if shape.given or not _is_menu(shape, graph, contents)]


def _unless_published(shape: Shape, data: Shape) -> Shape:
    """All of a shape that has a name, unless what is published is about the size of its data alone."""
    return data if not shape.given or (shape.published and 0 < shape.published.rows < 2 * data.size) else shape


def _data_in(shape: Shape, graph: SiteGraph, sizes: Counter[str], at_start: set[int]) -> Shape:
    """`at_start` has the hash of each row on the start pages."""
    on_start = {part: rows for part, rows in shape.rows.items() if not part.page.depth and not part.secondary}
    pages = {page for page in shape.pages if page.depth or not on_start}
    if not pages:
        return shape
    parts = [part for part in shape.rows if part.page.first in pages]
    share = len(pages) / sum(sizes[template] for template in {page.template for page in pages})
    is_list = shape.form.finder == "list"
    if shape.form.finder != "table" and 2 * sum(part.secondary for part in parts) > len(parts):
        # Beside the main content, only what a template regularly fills with each page's own rows is data.
        is_regular = len(pages) > 1 and 4 * share >= 1 and any(page.link.kind != "search" for page in pages)
        is_chrome = not is_regular or _is_constant(parts) or _is_related(parts, graph)
    else:
        is_everywhere = 2 * share > 1 and len(pages) >= (LEAST_PAGES_OF_LIST if is_list else LEAST_PAGES_OF_TABLE)
        is_chrome = is_everywhere and any(page.depth for page in pages) and _is_constant(parts)
        is_copy = (shape.first.page.depth or shape.form.finder != "table") and at_start.issuperset(shape.first.hashes)
        if is_chrome and not (is_list or on_start or is_copy):
            # One copy of a table is kept, which ends among the rare shapes.
            return shape.with_rows({part: rows for part, rows in shape.rows.items() if part.page is shape.first.page})
        is_chrome = is_chrome or (is_list and len(pages) >= LEAST_PAGES_OF_LIST and _is_related(parts, graph))
    return shape.with_rows(on_start) if is_chrome or (is_list and _are_filters(parts, graph)) else shape


def _sample(parts: list[Part]) -> list[Part]:
    """All the parts of some pages, evenly spread."""
    pages = list(dict.fromkeys(part.page for part in parts))
    chosen = set(pages[:: -(-len(pages) // SAMPLE)])
    return [part for part in parts if part.page in chosen]


def _is_constant(parts: list[Part]) -> bool:
    """Whether nearly all their rows are on nearly all their pages, or on all but the one that a row leads to."""
    rows: dict[SitePage, set[int]] = defaultdict(set)
    for part in _sample(parts):
        rows[part.page].update(part.hashes)
    counts = Counter(row for held in rows.values() for row in held)
    least = max(2, min(NEARLY_ALL * len(rows), len(rows) - 1))
    return sum(count for count in counts.values() if count >= least) >= 0.9 * counts.total()


def _is_related(parts: list[Part], graph: SiteGraph) -> bool:
    """Whether they are teasers of other pages like their own: so called, or always equally many."""
    sample = _sample(parts)
    if 2 * sum(bool(RELATED.search(f"{p.heading} {p.caption} {p.form.selector}")) for p in sample) > len(sample):
        return any(part.links for part in sample) and (sample[0].secondary or _lead_to_siblings(sample, graph))
    usual = Counter(part.size for part in sample).most_common(1)[0][1]
    return usual >= NEARLY_ALL * len(sample) and _lead_to_siblings(sample, graph)


def _are_filters(parts: list[Part], graph: SiteGraph) -> bool:
    """Whether they only count the rows of filtered views that were not read, as "12 more by this author" does."""
    sample, form = _sample(parts), parts[0].form
    counts = {key for key, cells in zip(form.keys, form.examples, strict=True) if all(map(COUNT.match, cells))}
    is_beside_data = all(part.page.depth and part.page.tables > 1 for part in sample)
    if not is_beside_data or len(form.keys) > 2 or any(part.links.keys() - counts for part in sample):
        return False
    links = [link for part in sample for link in part.subject_links()]
    return 2 * sum("?" in link and graph.page(link) is None for link in links) > len(links)


def _lead_to_siblings(parts: list[Part], graph: SiteGraph) -> bool:
    links = [(part.page, graph.page(link), link) for part in parts for link in part.subject_links()]
    siblings = sum(
        bool(here.depth) and (there.template == here.template if there else _is_like(link, here.url))
        for here, there, link in links
        if there is None or there.depth <= here.depth
    )
    return 2 * siblings > len(links)


def _is_like(url: str, other: str) -> bool:
    return url_patterns.pattern(url) == url_patterns.pattern(other)


def _without_pages_behind_chrome(kept: list[Shape], before: list[Shape], graph: SiteGraph) -> list[Shape]:
    """Without the pages that only the links of lists that were left out lead to."""
    parts = by_part(kept)
    gone = [part for part in by_part(before) if part not in parts and part.form.finder == "list"]
    doubtful = {page for part in gone for page in _linked(part, graph) if page.depth > part.page.depth}
    if not doubtful:
        return kept
    on_page = defaultdict(list)
    for part in parts:
        on_page[part.page].append(part)
    linked: set[SitePage] = set()
    lost: set[SitePage] = set()
    for page in graph.pages:
        if page.first in lost or (page not in linked and (page in doubtful or page.referrer in lost)):
            lost.add(page)
        else:
            linked.update(other for part in on_page[page] for other in _linked(part, graph))
    return without_parts(kept, {part for page in lost for part in on_page[page]})


def _linked(part: Part, graph: SiteGraph) -> list[SitePage]:
    links = (link for column in part.links.values() for found in column.values() for link in found)
    return [page.first for page in map(graph.page, links) if page]


def _is_menu(shape: Shape, graph: SiteGraph, contents: dict[SitePage, set[Shape]]) -> bool:
    """Whether it is a few bare links to a site's sections, which hold data and have no shape in common."""
    is_bare = shape.form.finder == "list" and sum(not is_made(key) for key in shape.headers) == 1
    if not is_bare or len(shape.pages) > 1 or shape.size > LONGEST_MENU:
        return False
    pages = {page for part in shape.rows for page in _linked(part, graph) if page in contents} - shape.pages
    shared = Counter(other for page in pages for other in contents[page])
    return 2 * len(pages) >= shape.size and max(shared.values()) == 1
