"""What a load tells its caller, as it goes and at the end."""

from collections.abc import Callable
from datetime import datetime

from msgspec import Struct, field


class LoadProgress(Struct, kw_only=True):
    """Counts for this run so far."""

    read: int = 0
    unchanged: int = 0
    """Pages that were loaded already, and so not read."""
    failed: int = 0
    tables: int = 0
    records: int = 0
    rejected: int = 0
    """HTML tables that hold no data, such as those for layout and navigation."""
    left: int | None = None
    """About how many pages are still to come, if that can be told."""
    rate: float = 0
    """Pages a second, lately."""
    title: str = ""
    """The latest page."""

    @property
    def seconds_left(self) -> float | None:
        return self.left / self.rate if self.left is not None and self.rate else None


Watcher = Callable[[LoadProgress], None]
"""Called about ten times a second. An exception from it pauses the load, with its pages saved."""


class CorpusSource(Struct, kw_only=True, omit_defaults=True):
    """A wiki, or some archives."""

    api_url: str = ""
    category: str = ""
    has_titles: bool = False
    """Whether only the pages of a list of titles were asked for."""
    contact: str = ""
    paths: list[str] = []
    base_url: str = ""
    as_of: datetime | None = None

    def __str__(self) -> str:
        more = f" and {len(self.paths) - 3:,} more" if len(self.paths) > 3 else ""
        parts = [
            self.api_url or ", ".join(self.paths[:3]) + more or "archives",
            f"the category {self.category}" if self.category else "",
            "chosen titles" if self.has_titles else "",
            f"as of {self.as_of:%Y-%m-%d}" if self.as_of else "",
        ]
        return ", ".join(filter(None, parts))


class LoadReport(LoadProgress, kw_only=True):
    name: str = ""
    source: CorpusSource = field(default_factory=CorpusSource)
    job: str = ""
    """The same for every run of one source and chunk."""
    chunk: str = ""
    removed: int = 0
    """Pages that the wiki no longer has."""
    incomplete: list[str] = []
    """Why pages are missing. Empty if none is."""
