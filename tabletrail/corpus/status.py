"""Where a corpus is from, and whether all of it is there."""

from collections import defaultdict
from datetime import datetime

import msgspec
from msgspec import Struct

from tabletrail.corpus.progress import CorpusSource, LoadReport
from tabletrail.store.corpus.loads import latest_loads
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite

_UNFINISHED = {"running": "A load has not ended.", "interrupted": "The last load was stopped before its end."}


class SourceStatus(Struct):
    source: CorpusSource
    loaded_at: datetime
    """When its last load began."""
    incomplete: list[str]
    """Why some of its pages are missing. Empty if none is."""


def source_statuses(connection: Connection, site: StoredSite) -> list[SourceStatus]:
    """The latest first. A source that was loaded in chunks is judged by the chunks of its last division."""
    loads = defaultdict(list)
    for status, started_at, stored in latest_loads(connection, site):
        report = msgspec.convert(stored, LoadReport)
        loads[report.job.removesuffix(report.chunk)].append((report, status, started_at))
    statuses = []
    for runs in loads.values():
        last, _, loaded_at = runs[0]
        count = last.chunk.partition("/")[2]
        chunks = [(report, status) for report, status, _ in runs if report.chunk.partition("/")[2] == count]
        reasons = [
            reason
            for report, status in chunks
            for reason in ([_UNFINISHED[status]] if status in _UNFINISHED else report.incomplete)
        ]
        if len(chunks) < int(count):
            reasons.append(f"This database has {len(chunks):,} of its {count} chunks.")
        statuses.append(SourceStatus(last.source, loaded_at, list(dict.fromkeys(reasons))))
    return statuses
