"""Joins the key/value tables of a detail page, such as "General" and "Engine", into one row."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from msgspec import structs

from tabletrail.extract.model import Page, RecordSet
from tabletrail.extract.tables.records.headers import LEVEL
from tabletrail.graph.model import SitePage
from tabletrail.graph.site_graph import SiteGraph
from tabletrail.schema.discover.forms import Form, header_key
from tabletrail.schema.discover.parts import Part
from tabletrail.schema.discover.rare import rare_shapes
from tabletrail.schema.discover.recognition import recognise
from tabletrail.schema.discover.shapes import Shape, in_order
from tabletrail.schema.discover.targets import Target, Targets
from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.plan.sources import cell


def with_fact_sheets_joined(
    shapes: list[Shape], graph: SiteGraph, known: list[Relation], published: Plan
) -> list[Shape]:
    """A shape that has a name may take others in, but is never taken in itself."""
    sheets = [shape for shape in shapes if _is_a_sheet(shape)]
    if len(sheets) < 2 or all(shape.given for shape in sheets):
        return shapes
    targets, rare = Targets(graph, shapes), set(rare_shapes(shapes, graph))
    groups = _groups(sheets, rare)
    joined = [_joined(host, in_order(members), targets) for host, members in groups.items()]
    taken, gone = {shape.given for shape in shapes}, set(chain(*groups.values()))
    free = [relation for relation in known if relation.given not in taken]
    named = recognise([shape for shape in joined if not shape.given], free, published)
    moved = {(p.page, position): p.position for shape in joined for p in shape.rows for position in p.beside}
    others = (_with_parents(shape, moved) for shape in shapes if shape not in gone)
    return in_order([*others, *(shape for shape in joined if shape.given), *named])


def _groups(sheets: list[Shape], rare: set[Shape]) -> dict[Shape, list[Shape]]:
    """The shapes that share most of their pages, by their host: the one with a name, or else the commonest."""
    groups: dict[Shape, list[Shape]] = {}
    for shape in sorted(sheets, key=lambda shape: (not shape.given, -len(shape.pages))):
        hosts = (host for host in groups if 2 * len(shape.pages & host.pages) > min(len(shape.pages), len(host.pages)))
        host = None if shape.given else max(hosts, key=partial(_published_share, shape), default=None)
        recurs = len(shape.pages) > 1 and shape not in rare
        if host and (_published_share(shape, host) > 0.5 or (recurs and _has_one_label(shape))):
            groups[host].append(shape)
        elif recurs:
            groups[shape] = [shape]
    return {host: members for host, members in groups.items() if len(members) > 1}


def _with_parents(shape: Shape, moved: Mapping[tuple[SitePage, int], int | None]) -> Shape:
    """A table inside one of the joined tables belongs to the joined row."""
    parents = {p: moved[p.page, p.parent] for p in shape.rows if p.parent is not None and (p.page, p.parent) in moved}
    if not parents:
        return shape
    parts = (structs.replace(part, parent=parents[part]) if part in parents else part for part in shape.rows)
    return shape.with_rows(dict(zip(parts, shape.rows.values(), strict=True)))


def _is_a_sheet(shape: Shape) -> bool:
    """Whether it is one key/value table on each of its pages."""
    if not shape.form.vertical or shape.form.finder != "table" or len(shape.rows) > len(shape.pages):
        return False
    return all(part.size == 1 and part.parent is None for part in shape.rows)


def label_of(table: Part | RecordSet, page: Page) -> str:
    """What a table is called, without the name of its page."""
    return (table.caption or table.heading).replace(page.heading, "").strip()


def with_label(header: str, label: str) -> str:
    """The header of a column that several of the joined tables have."""
    return f"{label}{LEVEL}{header}" if label else header


def _labels(shape: Shape) -> Counter[str]:
    return Counter(label_of(part, part.page.page) for part in shape.rows)


def _has_one_label(shape: Shape) -> bool:
    """A heading that varies, as "Owner" and "Tenant" do, is a value, which a joined row would lose."""
    return len(_labels(shape).keys() - {""}) < 2


def _qualified(shape: Shape) -> dict[str, str]:
    """By key, each header with the label of its table."""
    [(label, _)] = _labels(shape).most_common(1)
    return {key: with_label(header, label) for key, header in shape.headers.items()}


def _published_share(shape: Shape, host: Shape) -> float:
    """How many of a shape's columns the host's relation has already."""
    if not (sources := host.published_sources):
        return 0
    spellings = ((cell(key), cell(header_key(header))) for key, header in _qualified(shape).items())
    return sum(not sources.isdisjoint(each) for each in spellings) / len(shape.headers)


def _columns(host: Shape, members: list[Shape]) -> dict[Shape, dict[str, tuple[str, str]]]:
    """The key and header that each column gets. One that several tables have is told apart by their labels."""
    uses = Counter(key for shape in members for key in shape.headers)
    columns: dict[Shape, dict[str, tuple[str, str]]] = {shape: {} for shape in members}
    times: Counter[str] = Counter()
    for shape in members:
        for key, long in _qualified(shape).items():
            is_long = uses[key] > 1 or cell(header_key(long)) in host.published_sources
            new, header = (header_key(long), long) if is_long else (key, shape.headers[key])
            times[new] += 1
            columns[shape][key] = (new if times[new] == 1 else f"{new}#{times[new]}", header)
    return columns


def _joined(host: Shape, members: list[Shape], targets: Targets) -> Shape:
    columns = _columns(host, members)
    on_target: dict[Target, dict[Shape, Part]] = defaultdict(dict)
    for shape in members:
        for part in shape.rows:
            on_target[targets.of(part)][shape] = part
    # A heading such as "General" would misname the whole, so only one that is a value is kept.
    labelled = next((shape for shape in members if not _has_one_label(shape)), host if host.given else None)
    forms: dict[tuple[tuple[Shape, Form], ...], Form] = {}
    parts = []
    for tables in on_target.values():
        first, *others = tables.values()
        written = tuple((shape, part.form) for shape, part in tables.items())
        if written not in forms:
            keys, headers = zip(*(columns[shape][key] for shape, form in written for key in form.keys), strict=True)
            examples = tuple(cells for _, form in written for cells in form.examples)
            forms[written] = replace(first.form, headers=headers, keys=keys, examples=examples)
        labels = tables.get(labelled) if labelled else None
        parts.append(
            structs.replace(
                first,
                form=forms[written],
                caption=labels.caption if labels else "",
                heading=labels.heading if labels else "",
                hashes=(hash(tuple(part.hashes[0] for part in tables.values())),),
                links={columns[s][key][0]: links for s, part in tables.items() for key, links in part.links.items()},
                prose=tuple(columns[shape][key][0] for shape, part in tables.items() for key in part.prose),
                anchors=tuple(chain(*(part.anchors for part in tables.values()))),
                beside=tuple(part.position for part in others if part.position is not None),
            )
        )
    return replace(host, rows={}, marks=host.marks.union(*(shape.marks for shape in members))).with_parts(parts)
