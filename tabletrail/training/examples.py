"""Reads labelled tables from a folder. docs/models.md gives the format."""

import gzip
import re
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Annotated, Literal
from zlib import crc32

import msgspec
from msgspec.structs import replace

from tabletrail.errors import PageError, UsageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.model import Layout
from tabletrail.extract.tables.grid import Grid, GridReader
from tabletrail.extract.tables.structure.model import Slot
from tabletrail.extract.tables.trimming import trimmed

SHIPPED_LABELS = Path(__file__).with_name("model_labelled.jsonl")
"""More labels for the public pages that the shipped models learn from. They apply wherever those pages are found."""

Kind = Literal["horizontal", "vertical", "matrix", "none"]
_Labels = Annotated[str, msgspec.Meta(pattern="^[THGDAN]*$")]
_Place = Annotated[int, msgspec.Meta(ge=0, le=65_534)]
_GIVEAWAYS = re.compile(r'\s(?:class|role)="[^"]*"')
# A node keeps its whole tree alive, at a megabyte or more for the smallest page.
_NO_NODE = parse(b"<table>", "").tree.tags("table")[0]


class TableLabels(msgspec.Struct):
    """One line of a labels file."""

    id: str = ""
    group: str = ""
    split: str = "train"
    label_origin: str = ""
    html: str | None = None
    grid: list[list[str]] | None = None
    spans: list[tuple[_Place, _Place, _Place, _Place]] = []
    page: str | None = None
    archive: str = "pages.tar.xz"
    index: _Place = 0
    kind: Kind | None = None
    relational: bool | None = None
    layout: Layout | None = None
    rows: _Labels | None = None
    row_labels: _Labels | None = None
    row_labels_coarse: _Labels | None = None
    header_cells: list[Slot] | None = None
    stub_cells: list[Slot] = []
    cell_labels: list[str] | None = None


@dataclass
class LabelledTable:
    """A table and what is known of it. None stands for not known."""

    id: str
    source: str
    group: str
    split: str
    grid: Grid
    data: bool
    layout: Layout | None = None
    rows: str | None = None
    """A label for each row of the grid."""
    coarse: bool = False
    """Whether `rows` has H for group rows and D for totals."""
    headers: frozenset[Slot] | None = None
    unjudged: frozenset[Slot] = frozenset()
    """Slots that may be taken for headers or not."""
    in_page: bool = False
    is_copy: bool = False

    def fold(self, folds: int) -> int:
        """Tables of one site or document are alike, so they share a fold."""
        return crc32(self.group.encode()) % folds


def load(folders: Sequence[Path], split: str) -> list[LabelledTable]:
    """The tables of one split, from every *.jsonl and *.jsonl.gz under the folders."""
    examples: list[LabelledTable] = []
    for folder in folders:
        for path in sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")]):
            examples += _read(path, split, folder)
        examples += _read(SHIPPED_LABELS, split, folder, optional=True)
    if not examples:
        raise UsageError(f"no labelled table in {', '.join(map(str, folders))} has the split {split!r}")
    return examples


def _read(path: Path, split: str, folder: Path, *, optional: bool = False) -> Iterator[LabelledTable]:
    """With `optional`, labels whose page is not in the folder are passed over."""
    source = path.name.partition(".")[0]
    number = 0
    try:
        records: dict[int, TableLabels] = {}
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            for number, line in enumerate(lines, 1):
                if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                    records[number] = msgspec.json.decode(text, type=TableLabels)
        records = {number: record for number, record in records.items() if record.split == split}
        pages = _pages(folder, records.values())
        for number, record in records.items():
            if record.page and record.page not in pages:
                if optional:
                    continue
                raise ValueError(f"there is no page {folder / 'pages' / record.page}")
            record.id = record.id or (f"{record.page}#{record.index}" if record.page else f"{source}:{number}")
            yield example(record, source, pages[record.page] if record.page else None)
    except (OSError, EOFError, ValueError, PageError) as error:
        raise UsageError(f"{path}, line {number}: {error}" if number else f"{path}: {error}") from error


def _pages(folder: Path, records: Iterable[TableLabels]) -> dict[str, GridReader]:
    """The saved pages that the labels name, from the folder's `pages/` or else from an archive in the folder."""
    bodies: dict[str, bytes] = {}
    wanted: dict[str, set[str]] = {}
    for record in records:
        if record.page and (file := folder / "pages" / record.page).is_file():
            bodies[record.page] = file.read_bytes()
        elif record.page and (folder / record.archive).is_file():
            wanted.setdefault(record.archive, set()).add(record.page)
    for archive, names in wanted.items():
        try:
            with tarfile.open(folder / archive) as members:
                for member in members:
                    name = member.name.removeprefix("./").removeprefix("pages/")
                    if name in names and (content := members.extractfile(member)):
                        bodies[name] = content.read()
        except (OSError, EOFError, tarfile.TarError) as error:
            raise UsageError(f"cannot read {folder / archive}: {error}") from error
    return {name: GridReader(parse(body, "")) for name, body in bodies.items()}


def example(record: TableLabels, source: str, page: GridReader | None = None) -> LabelledTable:
    grid = trimmed(_table(page, record.index)) if page else _detached(_table(_reader(_html(record)), 0))
    rows = record.rows or record.row_labels or record.row_labels_coarse
    if rows and len(rows) != len(grid.rows):
        raise ValueError(f"there are {len(rows)} row labels for {len(grid.rows)} rows")
    if rows and grid.source_order:
        rows = "".join(label for _, label in sorted(zip(grid.source_order, rows, strict=True)))
    blank = ((r, c) for r, line in enumerate(record.cell_labels or ()) for c, label in enumerate(line) if label == ".")
    return LabelledTable(
        id=record.id,
        source=source,
        group=record.group or record.page or record.id,
        split=record.split,
        grid=grid,
        data=record.kind != "none" and record.relational is not False,
        layout=record.layout if record.kind in (None, "none") else record.kind,
        rows=rows,
        coarse=bool(record.row_labels_coarse),
        headers=frozenset(record.header_cells) if record.header_cells else None,
        unjudged=frozenset([*record.stub_cells, *blank]),
        in_page=page is not None,
    )


def _reader(html: str) -> GridReader:
    return GridReader(parse(html.encode(), "", "text/html; charset=utf-8"))


def _table(reader: GridReader, index: int) -> Grid:
    for element in reader.elements:
        if element.index == index:
            return reader.grid(element)
    raise ValueError(f"there is no <table> number {index}")


def _detached(grid: Grid) -> Grid:
    return replace(grid, element=replace(grid.element, node=_NO_NODE, parent=None), row_of_table={})


def _html(record: TableLabels) -> str:
    if record.html is not None:
        # Labels that were read off the markup would be learnt from it.
        return _GIVEAWAYS.sub("", record.html) if record.label_origin == "markup" else record.html
    if record.grid is None:
        raise ValueError("the table must be given as `html`, `grid` or `page`")
    spans = {(r, c): (down, across) for r, c, down, across in record.spans}
    covered = {
        (r + i, c + j)
        for (r, c), (down, across) in spans.items()
        for i in range(min(down, len(record.grid)))
        for j in range(min(across, max(map(len, record.grid), default=0)))
    }

    def cell(r: int, c: int, text: str) -> str:
        if (r, c) in spans:
            return '<td rowspan="{}" colspan="{}">{}'.format(*spans[r, c], escape(text))
        return "" if (r, c) in covered else f"<td>{escape(text)}"

    rows = ("<tr>" + "".join(cell(r, c, text) for c, text in enumerate(row)) for r, row in enumerate(record.grid))
    return f"<table>{''.join(rows)}</table>"
