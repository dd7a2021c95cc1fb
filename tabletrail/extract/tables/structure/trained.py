"""The trained models, and the folder that holds them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path

import msgspec

from tabletrail.errors import UsageError
from tabletrail.extract.tables.structure import traits
from tabletrail.extract.tables.structure.crf import Crf
from tabletrail.extract.tables.structure.lexicon import Lexicon
from tabletrail.extract.tables.structure.trees import Trees

FORMAT = 1
"""Raise it when a feature changes its meaning, so that older models are refused."""
SHIPPED = Path(__file__).parent.parent / "models"
_MANIFEST = "manifest.json"


class Manifest(msgspec.Struct):
    format: int
    files: dict[str, str]
    """The SHA-256 of each. CRFsuite trusts its file, and crashes on a damaged one."""
    trained_on: dict[str, int]
    """How many tables came from each source."""


@dataclass
class Models:
    lexicon: Lexicon
    data: Trees
    """Whether a table holds data."""
    vertical: Trees
    """Whether a data table's headers run down its side."""
    rows: Crf
    cells: Trees
    """Whether a cell outside the header rows labels values."""
    trained_on: dict[str, int]
    digest: str = ""
    """Differs between any two sets of saved models, so that pages read with others can be read again."""
    text_traits: Callable[[str], int] = field(init=False)

    def __post_init__(self) -> None:
        self.text_traits = text_reader(self.lexicon)


def text_reader(lexicon: Lexicon) -> Callable[[str], int]:
    """The traits of a text, remembered for the texts that a site repeats."""
    return lru_cache(maxsize=16384)(partial(traits.of_text, lexicon))


def load(folder: Path = SHIPPED) -> Models:
    try:
        listed = (folder / _MANIFEST).read_bytes()
        manifest = msgspec.json.decode(listed, type=Manifest)
        if manifest.format != FORMAT:
            raise ValueError(f"they are in format {manifest.format}, and this version reads format {FORMAT}")

        def read(name: str) -> bytes:
            content = (folder / name).read_bytes()
            if sha256(content).hexdigest() != manifest.files.get(name):
                raise ValueError(f"{name} is damaged")
            return content

        data, vertical, cells = (
            msgspec.json.decode(read(f"{name}.json"), type=Trees) for name in ("data", "vertical", "cells")
        )
        lexicon, rows = Lexicon(read("lexicon.bin")), Crf(read("rows.crfsuite"))
        return Models(lexicon, data, vertical, rows, cells, manifest.trained_on, sha256(listed).hexdigest())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot use the models in {folder}: {error}. `tabletrail train` makes new ones") from error


def save(models: Models, folder: Path) -> None:
    files = {
        "lexicon.bin": models.lexicon.weights.tobytes(),
        "data.json": msgspec.json.encode(models.data),
        "vertical.json": msgspec.json.encode(models.vertical),
        "rows.crfsuite": models.rows.model,
        "cells.json": msgspec.json.encode(models.cells),
    }
    manifest = Manifest(FORMAT, {name: sha256(body).hexdigest() for name, body in files.items()}, models.trained_on)
    files[_MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, body in files.items():
            (folder / f"{name}.part").write_bytes(body)
        for name in files:
            (folder / f"{name}.part").replace(folder / name)
    except OSError as error:
        raise UsageError(f"cannot write the models to {folder}: {error.strerror}") from error
