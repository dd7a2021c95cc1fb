"""A tagger as data. Its file is JSON, and holds no code, pattern or selector, so anyone's is safe to load."""

import os
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tabletrail.base.files import read_start
from tabletrail.errors import UsageError
from tabletrail.extract.tagger.cuts import Cut

FORMAT, VERSION = "tabletrail-tagger", 1
MAX_BYTES = 16 << 20
MAX_FIELDS = 100
MAX_NAME = 200
MAX_STEPS = 6

Weight = Annotated[float, Meta(ge=-1000, le=1000)]
Steps = Annotated[str, Meta(pattern=rf"\A[PLR]{{0,{MAX_STEPS}}}\Z")]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]


class TaggerField(Struct, forbid_unknown_fields=True, kw_only=True):
    name: Name
    cues: list[str]
    label: str = ""
    """How its label begins, if nothing but the label sets it apart from other values."""
    bias: Weight
    weights: Annotated[dict[Steps, dict[str, Weight]], Meta(max_length=MAX_STEPS + 1)]
    """The log-odds that each feature adds, for the node itself and for each node along the path."""
    cut: Cut
    repeated: bool
    """Whether an example page had it in several nodes."""
    optional: bool
    """Whether an example page lacked it."""
    lists: bool
    """Whether a value's like neighbours are values too."""
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    """F1 on example pages that were held out in turn; None if there were too few."""

    @property
    def path(self) -> str:
        return max(self.weights, key=len, default="")


class Tagger(Struct, forbid_unknown_fields=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    type: Annotated[str, Meta(pattern=r"\A([^\W\d][\w-]*)?\Z")] = ""
    """What the pages are about, if the examples' markup said."""
    template: frozenset[str]
    fields: Annotated[list[TaggerField], Meta(min_length=1, max_length=MAX_FIELDS)]


class _Envelope(Struct):
    format: str
    version: int


def encode(tagger: Tagger) -> bytes:
    return msgspec.json.format(msgspec.json.encode(tagger, order="deterministic"), indent=1) + b"\n"


def load(path: str | os.PathLike[str]) -> Tagger:
    return decode(read_start(Path(path), MAX_BYTES, f"the tagger {path}"), os.fspath(path))


def decode(data: bytes, source: str) -> Tagger:
    """`source` names the file in messages."""
    if len(data) > MAX_BYTES:
        raise UsageError(f"{source} is larger than a tagger may be ({MAX_BYTES >> 20} MB).")
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        envelope = msgspec.json.decode(data, type=_Envelope)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        envelope = None
    if envelope is None or envelope.format != FORMAT:
        raise UsageError(f"{source} is not a tagger, or is incomplete. `tabletrail tag learn` makes one.")
    if envelope.version != VERSION:
        raise UsageError(f"{source} is a tagger of version {envelope.version}, not {VERSION}. Learn it again.")
    try:
        tagger = msgspec.json.decode(data, type=Tagger)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(f"{source} is a damaged tagger: {ascii(str(error))[1:-1][:200]}") from None
    if len({field.name for field in tagger.fields}) < len(tagger.fields):
        raise UsageError(f"{source} is a damaged tagger: two fields have one name")
    return tagger
