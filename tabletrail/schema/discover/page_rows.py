"""Sees to it that each page with data has a row: the record that links to it, or one of its own."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tabletrail.graph.model import SitePage
from tabletrail.schema.discover.corrections import is_split_off
from tabletrail.schema.discover.facts import Facts
from tabletrail.schema.discover.links import ColumnOfLinks
from tabletrail.schema.discover.ownership import Ownership, find_owners
from tabletrail.schema.discover.page_kinds import PageKind, find_sections, linked_kinds, referrer_of, unlinked_kinds
from tabletrail.schema.discover.parts import Part, Row
from tabletrail.schema.discover.repeats import Repeats
from tabletrail.schema.discover.shapes import Shape, by_part
from tabletrail.schema.discover.targets import Target, Targets
from tabletrail.schema.plan.model import Relation

MOST = 0.8


@dataclass(frozen=True)
class PageRows:
    targets: Targets
    shapes: list[Shape]
    """The given ones, and those made for pages alone."""
    shape_of: dict[Part, Shape]
    own_links: dict[Shape, ColumnOfLinks]
    owners: dict[Target, tuple[Row, ColumnOfLinks]]
    entities: dict[Target, Row]
    """The row that each target is, where many rows or none link to it."""
    added: dict[Part, Target]
    """The one-row parts that were made for targets."""
    kinds: dict[Shape, PageKind]
    """The pages that each shape has rows for."""
    unlinked: set[SitePage]
    """The pages that no record links to. They belong to the page that led to them."""
    sections: set[SitePage]

    def target_of(self, part: Part) -> Target:
        return self.added.get(part) or self.targets.of(part)

    def added_to(self, shape: Shape) -> list[Part]:
        """The rows that a shape gains for pages that lack its table."""
        parts = self.added if shape in self.kinds else ()
        return [part for part in parts if self.shape_of[part] is shape and part not in shape.rows]

    def rows_for(self, target: Target) -> list[Row]:
        """The rows that can stand for a target, its owner first."""
        rows = [self.owners[target][0]] if target in self.owners else []
        return [*rows, self.entities[target]] if target in self.entities else rows

    def label(self, target: Target) -> str:
        """A target's identity from run to run: its owner's link as it is written, or else its URL."""
        row, column = self.owners.get(target) or (None, None)
        if row and column and column.cells[row][0] is target:
            return self.targets.graph.local(column.link(row))
        return self.targets.graph.local(f"{target.url}#{target.fragment}" if target.fragment else target.url)

    def enclosing(self, target: Target) -> Iterator[Target]:
        """A target, its whole page, and then the pages that led to it where no record did."""
        yield target
        page = target.page
        if page and target.fragment:
            yield self.targets.whole(page)
        while page in self.unlinked and page and (page := referrer_of(page)):
            yield self.targets.whole(page)


def give_rows_to_pages(
    shapes: list[Shape],
    columns: list[ColumnOfLinks],
    targets: Targets,
    repeats: Repeats,
    facts: Facts,
    known: list[Relation],
) -> PageRows:
    shape_of = by_part(shapes)

    def contents(target: Target) -> list[Shape]:
        return [shape_of[part] for part in targets.parts(target) if part in shape_of]

    rows = targets.rows | {targets.of(part): (part, 0) for part in repeats.restated.unlisted}
    rows = {target: first for target, row in rows.items() if (first := repeats.original(row))[0] in shape_of}
    ownership = find_owners(columns, targets, rows)
    builder = _Builder(targets, shape_of, contents, dict(ownership.owners), rows)

    relisting = {targets.of(part) for part, _ in repeats.listed_again}
    kinds = linked_kinds(columns, ownership, contents)
    for kind in kinds:
        has_facts = facts.stated_on(kind.targets)
        builder.cover(kind, [t for t in kind.targets if contents(t) or t in relisting or (has_facts and _is_page(t))])

    linked = {target.page for kind in kinds for target in kind.targets if target.page and target.page.depth}
    firsts = (page for page in targets.graph.pages if page.first is page and page not in linked)
    unlinked = [page for page in firsts if page.link.kind not in ("row", "prose") or contents(targets.whole(page))]
    sections = find_sections(unlinked, targets, contents)
    with_sections = set(map(referrer_of, sections))
    for kind in unlinked_kinds(unlinked, sections, targets, contents):
        pages = [target.page for target in kind.targets if target.page]
        is_told_apart = len({facts.descriptions[page].title for page in pages}) > 1 or any(page.depth for page in pages)
        has_data = any(map(contents, kind.targets)) or not with_sections.isdisjoint(pages)
        if is_told_apart and (has_data or facts.stated_on(kind.targets)):
            builder.cover(kind, kind.targets, with_start_pages=True)
    return builder.result(shapes, ownership, set(unlinked), sections, known)


def _is_page(target: Target) -> bool:
    return not target.fragment and target.page is not None and target.page.depth > 0


class _Builder:
    def __init__(
        self,
        targets: Targets,
        shape_of: dict[Part, Shape],
        contents: Callable[[Target], list[Shape]],
        owners: dict[Target, tuple[Row, ColumnOfLinks]],
        entities: dict[Target, Row],
    ) -> None:
        self._targets, self._shape_of, self._contents = targets, dict(shape_of), contents
        self._owners, self._entities = owners, dict(entities)
        self._added: dict[Part, Target] = {}
        self._kinds: dict[Shape, PageKind] = {}

    def cover(self, kind: PageKind, holding: list[Target], *, with_start_pages: bool = False) -> None:
        """Gives rows to a kind's pages, unless one relation has a row for all those that hold data."""
        self._settle_rivals(holding)
        free = [target for target in holding if target not in self._owners and target not in self._entities]
        if not free or (len(kind.targets) == 1 and not _is_page(free[0]) and not free[0].fragment):
            return  # A link back to the start page does not make it a thing.
        shape = self._shape_with_rows(holding)
        if shape is None:
            # Their tables need one key that serves for all of them.
            needs_all = any(map(self._contents, free)) or 2 * len(free) > len(holding)
            wanted = [t for t in kind.targets if needs_all or t not in self._owners] if kind.headers else holding
        else:
            wanted = holding if any(map(self._contents, free)) else free
            if shape.kind == "table" and shape.is_one_a_target(self._targets.of):
                for part in shape.rows:
                    self._entities.setdefault(self._targets.of(part), (part, 0))
            else:
                wanted = free
        parts = {
            Part(target.page, 1): target
            for target in wanted
            if target not in self._entities
            and target.page
            and (with_start_pages or target.page.depth or target.fragment)
        }
        if shape is None and len(kind.targets) == 1 and not any(page.page.depth > 1 for page in parts):
            return  # One page that the start page leads to is a part of the site, and no thing among others.
        shape = shape or Shape("pages", {}, frozenset(kind.marks)).with_parts(parts)
        if shape.rows:
            self._kinds.setdefault(shape, kind)
            self._added |= parts
            self._shape_of |= dict.fromkeys(parts, shape)
            self._entities |= {target: (part, 0) for part, target in parts.items()}

    def _settle_rivals(self, holding: list[Target]) -> None:
        """Where several lists own some of a kind's pages each, all but one that has most of them merely refer."""
        owned = [(target, self._owners[target][1]) for target in holding if target in self._owners]
        counts = Counter(column.shape for _, column in owned)
        if len(counts) > 1:
            for target, column in owned:
                is_kept = column.is_settled or is_split_off(column.shape.marks)
                if counts[column.shape] < MOST * len(holding) and not is_kept:
                    del self._owners[target]

    def _shape_with_rows(self, holding: list[Target]) -> Shape | None:
        """The relation that already has a row for most of these pages, or whose tables give each of them one."""
        counts: Counter[Shape] = Counter()
        stand_for_pages = set()
        for target in holding:
            if target in self._entities:
                counts[shape := self._shape_of[self._entities[target][0]]] += 1
                stand_for_pages |= set() if target in self._targets.rows else {shape}
            else:
                counts.update(shape for shape, times in Counter(self._contents(target)).items() if times == 1)
        for shape, count in counts.most_common():
            if 2 * count >= len(holding) and (shape in stand_for_pages or shape.is_one_a_target(self._targets.of)):
                return shape
        return None

    def result(
        self,
        shapes: list[Shape],
        ownership: Ownership,
        unlinked: set[SitePage],
        sections: set[SitePage],
        known: list[Relation],
    ) -> PageRows:
        unclaimed = [relation for relation in known if relation.kind == "pages"]
        made: dict[Shape, Shape] = {}
        for shape in sorted((shape for shape in self._kinds if shape.kind == "pages"), key=lambda shape: -shape.size):
            matches = [relation for relation in unclaimed if not shape.marks.isdisjoint(relation.marks)]
            match = min(matches, key=lambda r: (len(shape.marks ^ {*r.marks}), abs(r.rows - shape.size)), default=None)
            unclaimed = [relation for relation in unclaimed if relation is not match]
            made[shape] = replace(shape, given=match.given, published=match) if match else shape
        return PageRows(
            self._targets,
            sorted([*shapes, *made.values()], key=lambda shape: shape.first.place),
            {part: made.get(shape, shape) for part, shape in self._shape_of.items()},
            ownership.own_links,
            self._owners,
            self._entities,
            self._added,
            {made.get(shape, shape): kind for shape, kind in self._kinds.items()},
            unlinked,
            sections,
        )
