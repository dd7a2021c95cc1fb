"""A few pages kept in memory, for a crawl that stores nothing."""

from collections.abc import Collection, Iterator, Sequence

import msgspec

from tabletrail.extract.model import Line, RecordSet, Verdict
from tabletrail.graph.source import PageOutline, Visit
from tabletrail.store.pages.protocols import Rereadings
from tabletrail.store.pages.records import Known, PageRecord, Reading, StoredBody, Summary, decompress


class PagesInMemory:
    """A `PageStore` for the crawl, and then a `Source` for the planner."""

    def __init__(self) -> None:
        self.pass_ = self.run_id = self.fresh_from = 1
        self._pages: dict[str, PageRecord] = {}
        self._readings: dict[int, Reading] = {}
        self._ignored: list[str] = []
        self._verdicts: dict[str, Verdict] = {}
        self._stylesheets: dict[str, str] = {}

    def look_up(self, keys: Sequence[str]) -> list[Known]:
        pages = (self._pages.get(key) or PageRecord(key) for key in keys)
        return [Known(page, self._readings[page.snapshot_id].summary if page.snapshot_id else None) for page in pages]

    def save(self, page: PageRecord, before: Known, reading: Reading | None = None) -> None:
        if reading:
            page.snapshot_id = len(self._readings) + 1
            self._readings[page.snapshot_id] = reading
        page.pass_ = self.pass_
        self._pages[page.url] = page

    def is_commit_due(self) -> bool:
        return False

    def commit(self) -> None:
        """Pages are kept as soon as they are saved."""

    def ignored_parameters(self) -> list[str]:
        return self._ignored

    def ignore(self, parameters: Sequence[str]) -> None:
        self._ignored += parameters

    def verdicts(self) -> dict[str, Verdict]:
        return self._verdicts.copy()

    def save_verdicts(self, verdicts: dict[str, Verdict]) -> None:
        self._verdicts |= verdicts

    def renew(self, earlier: str, fingerprint: str, votes: Collection[tuple[str, Verdict]]) -> None:
        for summary in (reading.summary for reading in self._readings.values()):
            is_overruled = any((vote.template, vote.verdict) in votes for vote in _outline(summary).page.votes)
            if summary.fingerprint == earlier and not is_overruled:
                summary.fingerprint = fingerprint

    def stylesheets(self) -> dict[str, str]:
        return self._stylesheets.copy()

    def save_stylesheet(self, url: str, rules: str) -> None:
        self._stylesheets[url] = rules

    def outdated(self, fingerprint: str) -> list[StoredBody]:
        return [
            StoredBody(
                id_,
                old.url,
                old.content_type,
                old.summary.searched,
                b"",
                decompress(old.body),
                old.reply_headers,
                _outline(old.summary).continued,
            )
            for id_, old in self._readings.items()
            if old.summary.fingerprint != fingerprint
        ]

    def replace_readings(self, same: Rereadings, different: Rereadings) -> None:
        self._readings.update([*same, *different])

    def visits(self) -> Iterator[Visit]:
        for page, summary, _ in self.look_up(list(self._pages)):
            outline = _outline(summary) if summary else None
            yield Visit(page.url, page.redirect, page.snapshot_id, outline, page.unread, page.state == "skipped")

    def tables(self, snapshots: Sequence[int]) -> Iterator[list[RecordSet]]:
        return ([msgspec.json.decode(each, type=RecordSet) for each in self._readings[id_].tables] for id_ in snapshots)

    def lines(self, snapshots: Sequence[int]) -> Iterator[list[Line]]:
        return (msgspec.json.decode(self._readings[id_].lines, type=list[Line]) for id_ in snapshots)

    def is_finished(self) -> bool:
        return True

    def in_doubt(self) -> list[str]:
        return []

    def followed(self) -> list[str]:
        return []


def _outline(summary: Summary) -> PageOutline:
    return msgspec.json.decode(summary.outline, type=PageOutline)
