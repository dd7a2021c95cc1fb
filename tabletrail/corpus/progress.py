"""What a load tells its caller, as it goes and at the end."""

from collections.abc import Callable

from msgspec import Struct


class Progress(Struct, kw_only=True):
    """Counts for this run so far."""

    read: int = 0
    unchanged: int = 0
    """Pages that were loaded already, and so not read."""
    failed: int = 0
    tables: int = 0
    records: int = 0
    left: int | None = None
    """About how many pages are still to come, if that can be told."""
    rate: float = 0
    """Pages a second, lately."""
    title: str = ""
    """The latest page."""

    @property
    def seconds_left(self) -> float | None:
        return self.left / self.rate if self.left is not None and self.rate else None


Watcher = Callable[[Progress], None]
"""Called about ten times a second. An exception from it pauses the load, with its pages saved."""


class Loaded(Progress, kw_only=True):
    name: str = ""
    job: str = ""
    """Which source and chunk it was."""
    chunk: str = ""
    removed: int = 0
    """Pages that the wiki no longer has."""
    incomplete: list[str] = []
    """Why pages are missing. Empty if none is."""
