"""Reads labelled tables from a folder. docs/models.md gives the format."""

import gzip
import re
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Annotated, Literal
from zlib import crc32

import msgspec

from tabletrail.errors import PageError, UsageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.model import Layout
from tabletrail.extract.tables.grid import Grid, GridReader
from tabletrail.extract.tables.structure.model import Slot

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
        pages = _Pages(folder)
        for path in sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")]):
            examples += _read(path, split, pages)
        if split == "train":
            examples += _read(SHIPPED_LABELS, split, pages, optional=True)
    if not examples:
        raise UsageError(f"no labelled table in {', '.join(map(str, folders))} has the split {split!r}")
    return examples


class _Pages:
    """The saved pages that labels refer to: the folder's `pages/`, or else its `pages.tar.xz`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "pages"
        self._archived: dict[str, bytes] = {}
        self._readers: dict[str, GridReader] = {}
        archive = folder / "pages.tar.xz"
        if archive.is_file() and not self._folder.is_dir():
            try:
                with tarfile.open(archive) as members:
                    for member in members:
                        if file := members.extractfile(member) if member.isfile() else None:
                            self._archived[member.name.removeprefix("./").removeprefix("pages/")] = file.read()
            except (OSError, EOFError, tarfile.TarError) as error:
                raise UsageError(f"cannot read {archive}: {error}") from error

    def __contains__(self, name: str) -> bool:
        return name in self._archived or (self._folder / name).is_file()

    def reader(self, name: str) -> GridReader:
        if name not in self:
            raise ValueError(f"there is no page {self._folder / name}")
        if name not in self._readers:
            self._readers[name] = GridReader(parse(self._archived.get(name) or (self._folder / name).read_bytes(), ""))
        return self._readers[name]


def _read(path: Path, split: str, pages: _Pages, *, optional: bool = False) -> Iterator[LabelledTable]:
    source = path.name.partition(".")[0]
    number = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            for number, line in enumerate(lines, 1):
                if not (text := line.removeprefix(b"\xef\xbb\xbf").strip()):
                    continue
                record = msgspec.json.decode(text, type=TableLabels)
                if record.split == split and not (optional and (record.page or "") not in pages):
                    record.id = record.id or (f"{record.page}#{record.index}" if record.page else f"{source}:{number}")
                    yield example(record, source, pages.reader(record.page) if record.page else None)
    except (OSError, EOFError, ValueError, PageError) as error:
        raise UsageError(f"{path}, line {number}: {error}" if number else f"{path}: {error}") from error


def example(record: TableLabels, source: str, page: GridReader | None = None) -> LabelledTable:
    grid = _table(page, record.index) if page else _table(_reader(_html(record)), 0)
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
            detached = msgspec.structs.replace(element, node=_NO_NODE, parent=None)
            return msgspec.structs.replace(reader.grid(element), element=detached)
    raise ValueError(f"there is no <table> number {index}")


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
