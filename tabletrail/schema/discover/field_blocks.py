"""Leaves out the lists that are a page's labels and values. One page cannot tell them from records, but many can."""

from collections.abc import Mapping
from itertools import islice

from tabletrail.extract.model import RecordSet
from tabletrail.graph.model import SitePage
from tabletrail.graph.source import Source
from tabletrail.schema.discover.descriptions import Description
from tabletrail.schema.discover.parts import read_parts
from tabletrail.schema.discover.shapes import Shape

SAMPLE = 10


def without_field_blocks(
    shapes: list[Shape], descriptions: Mapping[SitePage, Description], source: Source
) -> list[Shape]:
    """What is published stays."""

    def is_field_block(shape: Shape) -> bool:
        parts = (part for part in islice(shape.rows, SAMPLE) if descriptions[part.page].facts)
        labelled = sum(_labelled_rows(records, descriptions[part.page]) for part, records in read_parts(source, parts))
        return 2 * labelled > sum(part.size for part in islice(shape.rows, SAMPLE))

    lists = (shape for shape in shapes if shape.form.finder == "list" and not shape.given and len(shape.pages) > 1)
    blocks = set(filter(is_field_block, lists))
    return [shape for shape in shapes if shape not in blocks]


def _labelled_rows(records: RecordSet, description: Description) -> int:
    """How many rows have a cell that is the name of one of the page's fields."""
    names = {name.rpartition(" / ")[2] for name in description.facts}
    return sum(any(cell.partition(":")[0].strip() in names for cell in row) for row in records.rows)
