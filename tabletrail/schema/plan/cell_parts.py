"""Gives a relation a column for each part that the cells of one of its text columns share."""

from collections.abc import Iterator, Sequence

from tabletrail.extract.values import parts
from tabletrail.schema.discover.drafts import Field
from tabletrail.schema.plan.model import Relation
from tabletrail.schema.plan.sources import ColumnSource


class PartFinder:
    """Chooses each column's parts once, from its first cells, so that all pages are split alike."""

    def __init__(self, fields: list[Field], published: Relation | None, *, frozen: bool) -> None:
        self._fields = {field.source: field for field in fields if field.source.role in ("cell", "fact", "tag")}
        self._published = [column.source for column in published.columns if column.role == "part"] if published else []
        self._frozen = frozen and published is not None
        self._parts: dict[ColumnSource, list[Field]] = {}

    def split(self, source: ColumnSource, cells: Sequence[str]) -> Iterator[tuple[ColumnSource, list[str]]]:
        """The source and cells of each part of a batch of one column."""
        if source not in self._parts and source in self._fields and any(cells):
            keys = [part.key for part in self._published if part.of == source]
            keys += [] if self._frozen else parts.shared_parts(cells)
            whole = self._fields[source]
            self._parts[source] = [_part(whole, *each) for each in parts.part_names(whole.name, keys, cells).items()]
        for part in self._parts.get(source, ()):
            yield part.source, parts.part_cells(part.source.key, cells)

    def with_parts(self, fields: list[Field]) -> list[Field]:
        """Each field, followed by its parts."""
        return [each for field in fields for each in (field, *self._parts.get(field.source, ()))]


def _part(whole: Field, key: str, name: str) -> Field:
    return Field(
        ColumnSource("part", key, of=whole.source),
        name,
        lambda rows, cells: parts.part_cells(key, whole.read(rows, cells)),
        header=parts.part_header(whole.header, key),
        note=f"A part of each cell of {whole.name}.",
    )
