"""Leaves out the data files that only offer a page's own list for download."""

from collections import defaultdict

from tabletrail.graph.source import Source
from tabletrail.schema.discover.parts import Part, read_parts
from tabletrail.schema.discover.shapes import Shape, by_part, without_parts

SAMPLE = 50
MOSTLY = 0.8
SHOWN = ("table", "list")


def without_downloads(shapes: list[Shape], source: Source) -> list[Shape]:
    shape_of = by_part(shapes)
    shown = defaultdict(list)
    for part in shape_of:
        if part.form.finder in SHOWN and part.size > 1:
            shown[part.page.first].append(part)
    # A published relation of files stays. A file that would only add its rows to the list's own relation does not.
    settled = {shape for shape in shapes if shape.published and all(form.finder not in SHOWN for form in shape.forms)}
    copies = set()
    for file, shape in shape_of.items():
        referrer = file.page.first.referrer
        is_offered = file.form.finder not in SHOWN and file.page.first.link.kind in ("content", "chosen")
        if is_offered and referrer and shape not in settled:
            listings = {shape_of[part]: part for part in reversed(shown.get(referrer.first, []))}
            if any(_is_copy(file, part, listing.size, source) for listing, part in listings.items()):
                copies.add(file)
    return without_parts(shapes, copies)


def _is_copy(file: Part, listing: Part, rows_listed: int, source: Source) -> bool:
    """Whether the file names the things that the listing does, with few rows besides and one more column at most."""
    if MOSTLY * file.size > rows_listed or len(file.form.keys) > len(listing.form.keys) + len(listing.links) + 1:
        return False
    records = dict(read_parts(source, [file, listing]))
    held = {cell for row in records[file].rows for cell in row}
    column = listing.form.keys.index(listing.form.subject) if listing.form.subject else 0
    names = [row[column] for row in records[listing].rows[:SAMPLE]]
    return sum(name in held for name in names) >= MOSTLY * len(names)
