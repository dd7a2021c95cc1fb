"""What the user asked `extract` to show."""

from msgspec import Struct


class ExtractOptions(Struct, frozen=True):
    form: str
    """`preview`, `json`, `csv` or `files`."""
    number: int | None
    tables_only: bool
    explain: bool
    force_reef: bool
    locale: str
    render: bool
    on_terminal: bool
    width: int
