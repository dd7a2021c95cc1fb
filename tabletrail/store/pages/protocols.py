"""What a crawl needs of the place where it keeps pages: the catalogue, or memory for `plan`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol

from tabletrail.extract.model import RecordSet, Verdict
from tabletrail.store.pages.records import Known, PageRecord, Reading, StoredBody

Rereadings = Sequence[tuple[int, Reading]]
"""New readings, each with the snapshot that it was made from."""


class Rereadable(Protocol):
    def ignored_parameters(self) -> Collection[str]:
        """The query parameters that were found to carry no meaning on the site."""

    def ignore(self, parameters: Sequence[str]) -> None: ...

    def verdicts(self) -> dict[str, Verdict]:
        """How the tables of each template are read, where its pages disagreed."""

    def save_verdicts(self, verdicts: dict[str, Verdict]) -> None: ...

    def renew(self, earlier: str, fingerprint: str, votes: Collection[tuple[str, Verdict]]) -> None:
        """Gives a new fingerprint to the snapshots that have the earlier one, and none of these votes."""

    def stylesheets(self) -> dict[str, str]:
        """By address, the rules of the site's linked stylesheets that hide or show text."""

    def outdated(self, fingerprint: str) -> Iterable[StoredBody]:
        """The pages' current snapshots that another reader, or other settings, made."""

    def replace_readings(self, same: Rereadings, different: Rereadings) -> None: ...


class PageStore(Rereadable, Protocol):
    pass_: int
    run_id: int
    fresh_from: int
    """Pages of this pass that an earlier run than this one read may have changed since."""

    def followed(self) -> Collection[str]: ...

    def in_doubt(self) -> Collection[str]:
        """The pages that may have lost the data which is being kept until a second look."""

    def look_up(self, keys: Sequence[str]) -> list[Known]: ...

    def save(self, page: PageRecord, before: Known, reading: Reading | None = None) -> None: ...

    def save_stylesheet(self, url: str, rules: str) -> None: ...

    def is_commit_due(self) -> bool: ...

    def commit(self) -> None: ...

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]: ...
