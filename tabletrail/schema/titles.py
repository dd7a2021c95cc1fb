"""Tells whether the titles of rows' own pages say anything that the rows do not."""

from tabletrail.schema.batches import Batch
from tabletrail.schema.urls import NUMBER

SAMPLE = 200


def idle_titles(batch: Batch) -> set[str]:
    """The title fields that mostly just wrap one of the row's cells, as "Album: 7" or "Arise (album)" do."""
    cells = [values for source, values in batch.columns.items() if source.startswith(("cell:", "fact:", "tag:"))]
    idle = set()
    for source, titles in batch.columns.items():
        if source.startswith("title:") and cells:
            rows = [row for row, title in enumerate(titles) if title][:SAMPLE]
            rests = [_rest(titles[row], [values[row] for values in cells]) for row in rows]
            if 2 * len({rest for rest in rests if rest}) <= len(rests):
                idle.add(source)
    return idle


def _rest(title: str, cells: list[str]) -> str:
    if title in cells or f" {title} " in f" {cells[0]} ":
        return ""
    inside = max((cell for cell in cells if cell and cell in title), key=len, default="")
    return NUMBER.sub("", title.replace(inside, ""))
