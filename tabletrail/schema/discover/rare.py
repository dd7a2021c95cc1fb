"""Sets aside the shapes that few of a template's pages have, and the lists whose records are not alike."""

from collections import Counter
from itertools import islice

from tabletrail.extract.media import is_unreadable_file
from tabletrail.extract.urls import origin_of
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.shapes import Shape, template_sizes

FEW_PAGES = 2
FEW_IN = 100
"""One page in so many is few as well."""
MANY_TARGETS = 10
LEAST_SHARE_OF_LIST = 0.2
"""Any page may repeat some markup, so a list needs more pages than a table to be a part of their template."""
SAMPLE, MANY_SITES = 60, 20
MANY_COLUMNS, LEAST_FILLED = 12, 0.33
MOST_SHAPES, MOST_ON_START_PAGES = 100, 200
"""One transaction can lock only a few thousand tables and indexes, with PostgreSQL's default settings."""


def rare_shapes(shapes: list[Shape], graph: SiteGraph) -> list[Shape]:
    """A shape that already has a name is never rare."""
    sizes = template_sizes(graph)
    mentioned = _only_mentioned(shapes, graph)
    ranked = sorted(shapes, key=lambda shape: (not shape.given, -len(shape.pages), -shape.size))
    on_start = [shape for shape in ranked if not shape.first.page.depth]
    surplus = set(on_start[MOST_ON_START_PAGES:]) | (set(ranked[MOST_SHAPES:]) - set(on_start))

    def is_rare(shape: Shape) -> bool:
        kin = sum(sizes[template] for template in {page.template for page in shape.pages})
        is_seldom = len(shape.pages) < LEAST_SHARE_OF_LIST * kin
        if shape.form.finder == "table" and all(part.secondary for part in shape.rows):
            return is_seldom or len(shape.pages) == 1  # It is in a side bar.
        if not shape.first.page.depth:
            return False
        peers = min(MANY_TARGETS if page in mentioned else _peers(page, graph) for page in shape.pages)
        if peers < MANY_TARGETS:
            return False
        if shape.form.finder == "list" and (is_seldom or _is_irregular(shape) or _leads_away(shape, graph)):
            return True
        return len(shape.pages) <= max(FEW_PAGES, peers // FEW_IN)

    rare = {shape for shape in shapes if not shape.given and (shape in surplus or is_rare(shape))}
    gone = {(part.page, part.position) for shape in rare if shape.form.finder == "list" for part in shape.rows}
    for shape in sorted(shapes, key=lambda shape: shape.first.place):
        inside = sum((part.page, part.parent) in gone for part in shape.rows)
        if not shape.given and shape.form.finder == "list" and 2 * inside > len(shape.rows):
            rare.add(shape)
            gone.update((part.page, part.position) for part in shape.rows)
    return [shape for shape in shapes if shape in rare]


def _is_irregular(shape: Shape) -> bool:
    """Whether its records fill few of its many columns, as the sections of a manual would."""
    filled = sum(
        count * sum(bool(cell) for cells in form.examples for cell in cells) / len(form.examples[0])
        for form, count in shape.forms.items()
    )
    return len(shape.headers) >= MANY_COLUMNS and filled < LEAST_FILLED * len(shape.headers) * shape.forms.total()


def _leads_away(shape: Shape, graph: SiteGraph) -> bool:
    """Whether it is links beside the main content, to pages that were not read, under no label that says why."""
    parts = list(islice(shape.rows, SAMPLE))
    links = [(part.page, link) for part in parts for link in part.subject_links() if graph.page(link) is None]
    if 2 * sum(part.secondary for part in parts) <= len(parts) or 2 * len(links) <= sum(part.size for part in parts):
        return False
    if 2 * sum(is_unreadable_file(link) for _, link in links) > len(links):
        return False
    [(label, count)] = Counter(part.caption or part.heading for part in parts).most_common(1)
    is_labelled = bool(label) and 2 * count > len(parts) and "<group>" not in shape.form.keys
    return not is_labelled or len({origin_of(link) for _, link in links}) > MANY_SITES


def _peers(page: SitePage, graph: SiteGraph) -> int:
    return max((len(graph.reach.get(mark, ())) for mark in page.reached_by), default=0)


def _only_mentioned(shapes: list[Shape], graph: SiteGraph) -> set[SitePage]:
    """The pages that only links within prose lead to, or links on such pages: a "see also", and not a row's detail."""
    parts = sorted((part for shape in shapes for part in shape.rows if part.links), key=lambda part: part.place)
    mentioned: dict[SitePage, bool] = {}
    for part in parts if any(part.prose for part in parts) else ():
        aside = mentioned.get(part.page.first, False)
        for key, column in part.links.items():
            for page in (graph.page(link) for links in column.values() for link in links):
                if page and page.depth > part.page.depth:
                    mentioned[page.first] = mentioned.get(page.first, True) and (aside or key in part.prose)
    return {page for page, only in mentioned.items() if only}
