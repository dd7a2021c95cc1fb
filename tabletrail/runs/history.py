"""A site's history: what each run changed, and forgetting it."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta

from tabletrail.errors import UsageError
from tabletrail.output.formats import Row, to_text
from tabletrail.store.pages.stored import prune_snapshots
from tabletrail.store.publish import history
from tabletrail.store.runs import Run, list_runs
from tabletrail.store.server.connection import connect, resolve
from tabletrail.store.sites import find_site, locked

COLUMNS = {
    "relation": "text",
    "_id": "bigint",
    "row": "text",
    "change": "text",
    "column": "text",
    "old": "text",
    "new": "text",
}


@contextmanager
def changes(
    db: str | None, name: str | None, run_id: int | None, only: str | None
) -> Iterator[tuple[Run, Iterator[Row]]]:
    """A run, by default the latest that ended, and a row for each cell that it changed."""
    with connect(resolve(db)) as connection:
        site = find_site(connection, name).as_kind("crawl")
        relations = [relation for relation in site.published().relations if only in (None, relation.name)]
        if not relations:
            names = ", ".join(relation.name for relation in site.published().relations)
            raise UsageError(f"{site.name} has no relation {only}. It has: {names}.")
        runs = list_runs(connection, site)
        run = next((run for run in runs if (run.id == run_id if run_id else run.finished_at)), None)
        if run is None:
            raise UsageError(f"{site.name} has no run {run_id}. To list its runs: tabletrail runs --name {site.name}")
        at = run.published_at
        counts = {each["name"]: each for each in (run.report or {}).get("relations", [])}
        with closing(history.changes(connection, site, relations if at else [], at or run.started_at, counts)) as found:
            yield run, ((c.relation, c.id, c.row, c.change, c.column, _text(c.old), _text(c.new)) for c in found)


def _text(value: object) -> str | None:
    return None if value is None else to_text(value)


def prune(db: str | None, name: str | None, before: datetime | str) -> tuple[int, int]:
    moment = before if isinstance(before, datetime) else _moment(str(before))
    with connect(resolve(db)) as connection:
        site = find_site(connection, name).as_kind("crawl")
        with locked(connection, site.name), connection.transaction():
            return history.prune(connection, site, moment), prune_snapshots(connection, site.id, moment)


def _moment(text: str) -> datetime:
    if age := re.fullmatch(r"(\d{1,5}) ?d(?:ays?)?", text):
        return datetime.now().astimezone() - timedelta(days=int(age[1]))
    try:
        return datetime.fromisoformat(text).astimezone()
    except ValueError:
        raise UsageError(f"{text!r} is neither a date such as 2026-03-31 nor an age such as 90d.") from None
