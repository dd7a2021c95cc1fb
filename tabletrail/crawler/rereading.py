"""A site's readers, and the reading again of stored pages whenever the readers or their settings change."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from tabletrail.config.settings import Settings
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.readers import Outcome, Readers, ReadTask
from tabletrail.crawler.stylesheets import sheets_of
from tabletrail.extract.model import Vote
from tabletrail.extract.tables import templates
from tabletrail.store.pages.protocols import Rereadable
from tabletrail.store.pages.records import Reading

_PAGES_AT_ONCE, _BYTES_AT_ONCE = 256, 32 << 20


class SiteReaders:
    """`tick` is called while stored pages are being read, and may raise to stop that."""

    def __init__(
        self, settings: Settings, store: Rereadable, inbox: Inbox, tick: Callable[[], None] = lambda: None
    ) -> None:
        self._settings, self._store, self._inbox, self._tick = settings, store, inbox, tick
        self.pool = self._new_pool()
        self._decided: set[str] = set()

    def ignore(self, parameters: list[str]) -> None:
        """From now on, leaves these query parameters out of the site's links. No page may be being read."""
        self._store.ignore(parameters)
        self._replace_pool()
        self.reread()

    def agree(self, pages: Iterable[tuple[int, Sequence[Vote]]]) -> bool:
        """Reads the stored pages again whose tables were read unlike the others of their template.

        No page may be being read. Each page is given as its depth and its votes. Returns whether any verdict changed.
        """
        known = self._store.verdicts()
        revised = templates.revised(pages, known)
        # New links bring new votes, so a verdict that could change twice in one run might never settle.
        revised = {template: verdict for template, verdict in revised.items() if template not in self._decided}
        if revised:
            self._decided.update(revised)
            self._store.save_verdicts(revised)
            earlier = self.pool.fingerprint
            self._replace_pool()
            self._store.renew(earlier, self.pool.fingerprint, templates.overruled(revised, known))
            self.reread()
        return bool(revised)

    def _replace_pool(self) -> None:
        self.pool.close()
        self.pool = self._new_pool()

    def reread(self) -> int:
        """Reads again the stored pages that an older reader or other settings read. Returns how many."""
        same: list[tuple[int, Reading]] = []
        different: list[tuple[int, Reading]] = []

        def done(snapshot_id: int, old_digest: bytes, outcome: Outcome) -> None:
            if isinstance(outcome, Reading):  # Otherwise the old reading stays.
                (same if outcome.summary.reading_digest == old_digest else different).append((snapshot_id, outcome))

        def save() -> None:
            while len(self.pool):
                self.pool.dispatch()
                self._inbox.wait(0.1)
                self._tick()
            self._store.replace_readings(same, different)
            same.clear()
            different.clear()

        count = size = 0
        stylesheets = self._store.stylesheets()
        for count, stored in enumerate(self._store.outdated(self.pool.fingerprint), 1):
            task = ReadTask(stored.url, stored.content_type, stored.body, stored.searched, stored.reply_headers)
            task.stylesheets = sheets_of(stored.body, stored.url, stylesheets)
            task.continued = tuple(stored.continued)
            self.pool.submit(task, partial(done, stored.snapshot_id, stored.reading_digest))
            size += len(stored.body)
            if count % _PAGES_AT_ONCE == 0 or size > _BYTES_AT_ONCE:
                save()
                size = 0
        save()
        return count

    def close(self) -> None:
        self.pool.close()

    def _new_pool(self) -> Readers:
        scope = self._settings.scope
        ignored = sorted({*scope.ignore_parameters, *self._store.ignored_parameters()})
        return Readers(
            replace(self._settings, scope=replace(scope, ignore_parameters=ignored)),
            self._inbox,
            verdicts=self._store.verdicts(),
        )
