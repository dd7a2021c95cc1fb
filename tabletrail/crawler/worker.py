"""A worker process: bodies in, snapshots out, compressed and encoded so that the parent has only to copy them."""

import signal
import sys
from hashlib import sha256

import msgspec

from tabletrail.crawler.processes import Parent
from tabletrail.crawler.readers import Brief, Job, Outcome, body_digest
from tabletrail.crawler.reading import PageReader
from tabletrail.errors import PageError, TabletrailError
from tabletrail.store.records import Reading, Summary, compress

_encode = msgspec.json.Encoder().encode


def serve(parent: Parent) -> None:
    brief = parent.receive(Brief)
    reader = PageReader(brief.settings)
    while jobs := parent.receive(list[Job]):
        parent.send([_outcome(reader, job, brief) for job in jobs])


def _outcome(reader: PageReader, job: Job, brief: Brief) -> Outcome:
    signal.alarm(brief.page_seconds)  # Unhandled, it ends the process even inside a parser's C code.
    try:
        return _snapshot(reader, job, brief.fingerprint)
    except PageError as error:
        return str(error)
    except TabletrailError as error:  # Such as missing models, which every page would meet.
        sys.exit(str(error))
    except Exception as error:  # A fault that one page brings out must not cost the rest of the crawl.
        return f"tabletrail could not read it: {ascii(error)[:200]}"
    finally:
        signal.alarm(0)


def _snapshot(reader: PageReader, job: Job, fingerprint: str) -> Reading:
    outline, tables = reader.read(job.body, job.url, job.content_type, search=job.search)
    encoded_outline, contents = _encode(outline), [_encode(table) for table in tables]
    summary = Summary(
        digest=body_digest(job.content_type, job.body),
        fingerprint=fingerprint,
        searched=job.search,
        reading_digest=_digest(b"".join([encoded_outline, *contents])),
        rows_digest=_digest(_encode([table.rows for table in tables])),
        headers=_encode([table.headers for table in tables]),
        outline=encoded_outline,
    )
    rows = sum(len(table.rows) for table in tables)
    return Reading(job.url, summary, job.content_type, compress(job.body), contents, rows)


def _digest(data: bytes) -> bytes:
    return sha256(data).digest()[:16]
