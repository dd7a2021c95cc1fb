"""Finds the columns that say nothing: buttons, and titles or facts that only repeat the row."""

import re
from dataclasses import replace

from tabletrail.extract.lists.kinds import kind_of
from tabletrail.schema.discover.column_names import is_vague
from tabletrail.schema.discover.drafts import Draft, Field
from tabletrail.schema.discover.forms import is_unnamed
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.plan.sources import ColumnSource, cell

TITLES_SAMPLED = 200
LEAST_BUTTONS = 3
ACTION = re.compile(r"(?:(?:edit|delete|remove|select|view|details?|open|show|add to \w+)\W*)+", re.IGNORECASE)
WORD_WITH_DIGITS = re.compile(r"\b[^\W\d]*\d\w*")
Columns = dict[ColumnSource, list[str]]


class RedundancyFinder:
    """Watches a relation's rows go by. A published column is never redundant."""

    def __init__(self, draft: Draft) -> None:
        shape = draft.shape
        self._shape, self._published = shape, shape.published_sources
        sources = [field.source for field in draft.fields if not field.sql]
        cells = {source for source in sources if source.role == "cell"}
        self._twins = {source: set(cells) for source in sources if source.role == "fact"}
        """The cells that each fact has so far been equal to."""
        unlabelled = [key for key in shape.headers if is_unnamed(key) or shape.form.finder == "list"]
        self._buttons = {cell(key) for key in unlabelled if shape.size >= LEAST_BUTTONS and _links_vary(shape, key)}
        self._texts: dict[ColumnSource, set[str]] = {cell(key): set() for key in unlabelled if cell(key) in cells}
        """The first few texts of each column that the site gives no header."""
        self._titles: set[ColumnSource] | None = None

    def add(self, columns: Columns) -> None:
        if self._titles is None:
            self._titles = _redundant_titles(columns)
        for fact, twins in self._twins.items():
            twins -= {
                twin for twin in twins if any(a and a != b for a, b in zip(columns[fact], columns[twin], strict=True))
            }
        for source, texts in self._texts.items():
            if len(texts) < 2:
                texts.update(filter(None, columns[source]))

    def redundant(self) -> set[ColumnSource]:
        facts = {fact for fact, twins in self._twins.items() if twins}
        blank = {source for source, texts in self._texts.items() if len(texts) <= (source in self._buttons)}
        blank |= {source for source, texts in self._texts.items() if len(texts) == 1 and ACTION.fullmatch(min(texts))}
        return (facts | blank | (self._titles or set())) - self._published

    def needed(self, fields: list[Field]) -> list[Field]:
        """The fields that are not redundant. A vaguely named column takes the name of a fact that repeats it."""
        redundant = self.redundant()
        names = {
            twin: field.name
            for field in fields
            if field.source in redundant
            and not field.name.endswith("details")
            and len(twins := self._twins.get(field.source, ())) == 1
            for twin in twins
            if is_vague(self._shape, twin.key) and twin.key not in self._shape.link_keys
        }
        return [
            replace(each, name=names.get(each.source, each.name)) for each in fields if each.source not in redundant
        ]


def _links_vary(shape: Shape, key: str) -> bool:
    """The same words on links to one page are a value, such as an author, and no button."""
    targets = (links for _, links in shape.links(key)) if key in shape.link_keys else iter(())
    first = next(targets, None)
    return any(links != first for links in targets)


def _redundant_titles(columns: Columns) -> set[ColumnSource]:
    """The titles that mostly just wrap one of the row's cells or a number, as "Arise (album)" and "Album: 7" do."""
    cells = [values for source, values in columns.items() if source.role in ("cell", "fact", "tag")]
    has_own_cells = any(source.role == "cell" for source in columns)
    redundant = set()
    for source, titles in columns.items():
        if source.role == "title" and has_own_cells:
            rows = [row for row, title in enumerate(titles) if title][:TITLES_SAMPLED]
            rests = [_rest(titles[row], [values[row] for values in cells]) for row in rows]
            if 2 * len({rest for rest in rests if rest}) <= len(rests):
                redundant.add(source)
    return redundant


def _rest(title: str, cells: list[str]) -> str:
    if title in cells or f" {title} " in f" {cells[0]} ":
        return ""
    inside = max((text for text in cells if text and text in title), key=len, default="")
    if kind_of(inside) == "date":  # The cell's wording is lost when it is typed.
        return title
    # A code or a year that no cell has is worth a column. A short number is the row's own.
    return WORD_WITH_DIGITS.sub(
        lambda word: "" if len(word[0]) < 4 or word[0] in cells else word[0], title.replace(inside, "")
    )
