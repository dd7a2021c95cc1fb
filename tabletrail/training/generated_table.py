"""A generated table, as it is written."""

import re
from collections.abc import Sequence
from random import Random

from tabletrail.extract.tables.structure.model import Slot
from tabletrail.training.examples import Kind, TableLabels
from tabletrail.training.vocabulary import MadeUpWords

PLAIN = "<td{}>{}"
"""A cell's style is a template for its attributes and its text."""
BOLD = "<td{}><b>{}</b>"
HEADER_STYLES = ("<th{}>{}", BOLD, '<td{} bgcolor="#ccd">{}', '<td{} class="a">{}', PLAIN, PLAIN)
_CELL_START = re.compile("<t[dh][^>]*>")


class GeneratedTable:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.words = MadeUpWords(random)
        self.labels = ""
        self.headers: list[Slot] = []
        self._rows: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def perhaps(self, text: str, probability: float) -> str:
        return text if self.chance(probability) else ""

    def key_style(self) -> str:
        style = self.random.choice((*HEADER_STYLES, PLAIN, PLAIN))
        return style.replace(">{}", ">{}:") if self.chance(0.15) else style

    def add(self, label: str, texts: Sequence[str], style: str = PLAIN) -> None:
        if label == "H":
            self.headers += [(len(self._rows), c) for c, text in enumerate(texts) if text]
        self.add_cells(label, [style.format("", text) for text in texts])

    def add_lone(self, label: str, text: str, width: int, style: str = PLAIN, *, spans: bool = True) -> None:
        if spans:
            self.add_cells(label, [style.format(f' colspan="{width}"', text)])
        else:
            self.add_cells(label, [style.format("", text), "<td>" * (width - 1)])

    def add_cells(self, label: str, cells: Sequence[str]) -> None:
        self.labels += label
        self._rows.append("".join(cells))

    def link(self, text: str) -> str:
        return f'<a href="/{self.random.randrange(999)}">{text}</a>'

    def record(
        self, kind: Kind, *, rows: bool = False, headers: bool = False, unjudged: Sequence[Slot] = ()
    ) -> TableLabels:
        """The table in some house style, with the labels that are asked for."""
        attributes = self.random.choice(("", "", ' border="1"', ' border="0"', ' width="100%"', ' class="list"'))
        stripes = (' class="odd"', ' class="even"') if kind != "none" and self.chance(0.2) else ("", "")
        body = "".join(f"<tr{stripes[r % 2]}>{row}" for r, row in enumerate(self._rows))
        if self.chance(0.2):
            body = _CELL_START.sub(r"\g<0><p>", body)
        return TableLabels(
            html=f"<table{attributes}>{body}</table>",
            kind=kind,
            rows=self.labels if rows else None,
            header_cells=self.headers if headers else None,
            stub_cells=list(unjudged),
        )
