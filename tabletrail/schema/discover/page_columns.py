"""The columns that a relation gets from the pages that describe its rows: their titles and facts."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tabletrail.extract.names import identifier
from tabletrail.schema.discover.drafts import Field, each_row
from tabletrail.schema.discover.facts import Facts
from tabletrail.schema.discover.links import ColumnOfLinks
from tabletrail.schema.discover.page_kinds import referrer_of
from tabletrail.schema.discover.page_rows import PageRows
from tabletrail.schema.discover.parts import Row
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.targets import Target
from tabletrail.schema.discover.words import stem
from tabletrail.schema.plan.sources import ColumnSource

NOTES = {
    "title": "The title of the row's own page.",
    "fact": "Stated on the row's own page.",
    "tag": "Found by a tagger on the row's own page.",
}
TEMPLATE_WORDS = 2
_WORD = re.compile(r"\w+")
Texts = dict[Row, str]


def page_columns(shape: Shape, columns: list[ColumnOfLinks], pages: PageRows, facts: Facts) -> list[Field]:
    own_link = pages.own_links.get(shape)
    parts = [part for part in (*shape.rows, *pages.added_to(shape)) if part.size == 1]
    own = {(part, 0): target for part in parts if pages.entities.get(target := pages.target_of(part)) == (part, 0)}
    if own_link:
        own |= _owned(own_link, pages)
    fields = list(_fields(shape, own, facts))
    for column in columns:
        if column is not own_link:
            fields += _fields(shape, _owned(column, pages), facts, column.key, stem(column.header))
    for label, sections in _sections(own, pages).items():
        found = _fields(shape, sections, facts, f"<{label}>", stem(label))
        fields += [field for field in found if field.source.role != "title"]
    return fields


def _owned(column: ColumnOfLinks, pages: PageRows) -> dict[Row, Target]:
    return {row: first for row, (first, *_) in column.cells.items() if pages.owners.get(first) == (row, column)}


def _sections(own: dict[Row, Target], pages: PageRows) -> dict[str, dict[Row, Target]]:
    """The pages that continue the rows' own, by the label of the link to them."""
    rows = {target.page: row for row, target in own.items() if not target.fragment} if pages.sections else {}
    found: dict[str, dict[Row, Target]] = defaultdict(dict)
    for page in sorted(pages.sections if rows else (), key=lambda page: page.order):
        if row := rows.get(referrer_of(page)):
            found[page.link.column][row] = pages.targets.whole(page)
    return found


def _fields(
    shape: Shape, described: dict[Row, Target], facts: Facts, via: str = "", prefix: str = ""
) -> Iterator[Field]:
    pages = {row: target.page for row, target in described.items() if target.page and not target.fragment}
    published = [c.source for c in shape.published.columns if c.source.via == via] if shape.published else []
    known = [ColumnSource(source.role, source.key) for source in published]
    remembered = [source for source in known if source.role == "fact"]
    sources = [ColumnSource("title"), *facts.stated_on(described.values()), *remembered]
    # A tagger's fields come first, so that they get the plain names.
    sources.sort(key=lambda source: source.role != "tag")
    found = {source: {row: facts.value(page, source) for row, page in pages.items()} for source in sources}
    for source, values in _tags_preferred(found, known).items():
        if any(values.values()):
            yield Field(
                ColumnSource(source.role, source.key, via),
                _name(source, prefix),
                each_row(values, ""),
                source.key,
                note=NOTES[source.role],
            )


def _name(source: ColumnSource, prefix: str = "") -> str:
    return identifier(f"{prefix} {source.key or source.role}", source.role)


def _tags_preferred(found: dict[ColumnSource, Texts], published: list[ColumnSource]) -> dict[ColumnSource, Texts]:
    """A tagger's field takes over a published column of its name, and an automatic field that repeats it is dropped."""
    kept = dict(found)
    automatic = [source for source in found if source.role != "tag"]
    for tag in (source for source in found if source.role == "tag"):
        for source in automatic:
            if source not in published:
                if _repeats(found[source], found[tag]):
                    kept.pop(source, None)
            elif tag in kept and tag not in published and _name(source) == _name(tag):
                kept[source] = {row: text or found[source][row] for row, text in kept.pop(tag).items()}
    return kept


def _repeats(automatic: Texts, tagged: Texts) -> bool:
    """Whether it adds nothing to the tagged values but a template's few words, such as "by" and "and"."""
    extra: set[str] = set()
    for row, text in automatic.items():
        ours, theirs = set(_WORD.findall(text)), set(_WORD.findall(tagged[row]))
        extra |= ours - theirs
        if (text and ours.isdisjoint(theirs)) or len(extra) > TEMPLATE_WORDS:
            return False
    return all(map(str.isalpha, extra))
