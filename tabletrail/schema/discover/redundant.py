"""Finds the columns that say nothing: buttons, and titles or facts that only repeat the row."""

from tabletrail.graph.url_patterns import NUMBER
from tabletrail.schema.discover.layout import Draft
from tabletrail.schema.discover.parts import is_unnamed
from tabletrail.schema.plan.batches import Batch
from tabletrail.schema.plan.sources import ColumnSource, cell

TITLES_SAMPLED = 200
LEAST_BUTTONS = 3


class IdleFinder:
    """Watches a relation's rows go by. A published column is never idle."""

    def __init__(self, draft: Draft) -> None:
        shape = draft.shape
        self._published = {column.source for column in shape.published.columns} if shape.published else set()
        sources = [field.source for field in draft.fields if not field.sql]
        cells = {source for source in sources if source.role == "cell"}
        self._twins = {source: set(cells) for source in sources if source.role == "fact"}
        """The cells that each fact has so far been equal to."""
        self._labels: dict[ColumnSource, set[str]] = {
            cell(key): set() for key in shape.link_keys() if is_unnamed(key) and draft.rows >= LEAST_BUTTONS
        }
        self._titles: set[ColumnSource] | None = None

    def add(self, batch: Batch) -> None:
        columns = batch.columns
        if self._titles is None:
            self._titles = _idle_titles(columns)
        for fact, twins in self._twins.items():
            twins -= {
                cell for cell in twins if any(a and a != b for a, b in zip(columns[fact], columns[cell], strict=True))
            }
        for source, labels in self._labels.items():
            if len(labels) < 2:
                labels.update(columns.get(source, ()))

    def idle(self) -> set[ColumnSource]:
        facts = {fact for fact, twins in self._twins.items() if twins}
        buttons = {source for source, labels in self._labels.items() if len(labels) == 1}
        return (facts | buttons | (self._titles or set())) - self._published


def _idle_titles(columns: dict[ColumnSource, list[str]]) -> set[ColumnSource]:
    """The titles that mostly just wrap one of the row's cells or a number, as "Arise (album)" and "Album: 7" do."""
    cells = [values for source, values in columns.items() if source.role in ("cell", "fact", "tag")]
    idle = set()
    for source, titles in columns.items():
        if source.role == "title" and cells:
            rows = [row for row, title in enumerate(titles) if title][:TITLES_SAMPLED]
            rests = [_rest(titles[row], [values[row] for values in cells]) for row in rows]
            if 2 * len({rest for rest in rests if rest}) <= len(rests):
                idle.add(source)
    return idle


def _rest(title: str, cells: list[str]) -> str:
    if title in cells or f" {title} " in f" {cells[0]} ":
        return ""
    inside = max((cell for cell in cells if cell and cell in title), key=len, default="")
    return NUMBER.sub("", title.replace(inside, ""))
