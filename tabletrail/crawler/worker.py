"""A worker process: bodies in, snapshots out, compressed and encoded so that the parent has only to copy them."""

from hashlib import sha256

import msgspec

from tabletrail.base.steps import Steps
from tabletrail.crawler.pool import serve_jobs
from tabletrail.crawler.processes import ParentProcess
from tabletrail.crawler.readers import ReaderSetup, ReadTask
from tabletrail.crawler.reading import PageReader
from tabletrail.store.pages.records import Reading, Summary, compress

_encode = msgspec.json.Encoder().encode


def serve(parent: ParentProcess) -> None:
    setup = parent.receive(ReaderSetup)
    reader = PageReader(setup.settings, verdicts=setup.verdicts)
    serve_jobs(parent, ReadTask, lambda job: _snapshot(reader, job, setup.fingerprint))


def _snapshot(reader: PageReader, job: ReadTask, fingerprint: str) -> Steps[Reading]:
    outline, tables = yield from reader.steps(
        job.body,
        job.url,
        job.content_type,
        search=job.search,
        headers=job.reply_headers,
        stylesheets=job.stylesheets,
        continued=job.continued,
    )
    yield
    lines, outline.page.lines = _encode(outline.page.lines), []
    encoded_outline, contents = _encode(outline), [_encode(table) for table in tables]
    summary = Summary(
        digest=job.digest(),
        fingerprint=fingerprint,
        searched=job.search,
        reading_digest=_digest(b"".join([encoded_outline, lines, *contents])),
        headers=_encode([table.headers for table in tables if not table.secondary]),
        outline=encoded_outline,
    )
    rows = sum(len(table.rows) for table in tables)
    return Reading(job.url, summary, job.content_type, compress(job.body), contents, rows, job.reply_headers, lines)


def _digest(data: bytes) -> bytes:
    return sha256(data).digest()[:16]
