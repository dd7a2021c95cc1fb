"""Corpora as jobs. A load divides into chunks, and a wiki's chunks take turns at its host."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from tabletrail import corpus
from tabletrail.errors import UsageError
from tabletrail.service.jobs import checked_urls, host_lock, submit
from tabletrail.service.jobs.attempt import Attempt
from tabletrail.service.jobs.requests import ArchiveRequest, ChunkRequest, DatasetRequest, WikiRequest
from tabletrail.store.jobs.log import Job, children
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import all_sites

_COUNTS = ("read", "unchanged", "failed", "tables", "records")


def submit_load(connection: Connection, request: WikiRequest | ArchiveRequest) -> Job:
    _load(request, 1).check()
    if isinstance(request, WikiRequest):
        request = replace(request, api_url=checked_urls([request.api_url])[0])
        _wiki(request).check()
    for site in all_sites(connection):
        if site.name == request.name:
            site.as_kind("corpus")
    return submit(connection, request, "runs", site=request.name)


def _load(request: WikiRequest | ArchiveRequest, number: int) -> corpus.Load:
    return corpus.Load(
        request.name, corpus.Chunk(number, request.chunks), request.as_of, request.locale, merge=request.merge
    )


def _wiki(request: WikiRequest) -> corpus.Wiki:
    return corpus.Wiki(request.api_url, request.category, request.titles, request.contact, request.delay)


def run_load(attempt: Attempt, request: WikiRequest | ArchiveRequest) -> dict[str, object]:
    chunk = (
        ChunkRequest(number=0, wiki=request)
        if isinstance(request, WikiRequest)
        else ChunkRequest(number=0, archive=request)
    )
    lock = host_lock(request.api_url) if isinstance(request, WikiRequest) else None
    with attempt.divided():
        done = {part.request["number"] for part in attempt.parts() if part.state == "done"}
        parts = [
            submit(
                attempt.connection, replace(chunk, number=n), "shares", site=request.name, lock=lock, parent=attempt.job
            )
            for n in range(1, request.chunks + 1)
            if n not in done
        ]
        attempt.wait_for(parts, lambda: attempt.report(_total(attempt)))
    attempt.report(_total(attempt), now=True)
    reasons = (reason for part in attempt.parts() if part.result for reason in part.result["incomplete"])
    return {**_total(attempt), "incomplete": list(dict.fromkeys(reasons))}


def _total(attempt: Attempt) -> dict[str, int]:
    chunks = _latest_counts(attempt.parts()).values()
    return {key: sum(counts[key] for counts in chunks) for key in _COUNTS}


def _latest_counts(parts: list[Job]) -> dict[int, dict[str, int]]:
    """By the number of each chunk."""
    return {part.request["number"]: part.progress for part in parts if part.progress}


def run_chunk(attempt: Attempt, request: ChunkRequest) -> corpus.LoadReport:
    assert attempt.job.parent_id
    parts = children(attempt.connection, attempt.job.parent_id)
    earlier = _latest_counts(parts).get(request.number) or dict.fromkeys(_COUNTS, 0)

    def report(progress: corpus.LoadProgress, *, now: bool = False) -> None:
        """A chunk that is begun again passes the pages that it has read as unchanged, and retries those that failed."""
        counts = {key: earlier[key] + getattr(progress, key) for key in ("read", "tables", "records")}
        unchanged = max(earlier["unchanged"], progress.unchanged - earlier["read"])
        attempt.report({**counts, "unchanged": unchanged, "failed": progress.failed}, now=now)

    loaded = _load_chunk(attempt, request, report)
    report(loaded, now=True)
    return loaded


def _load_chunk(
    attempt: Attempt, request: ChunkRequest, report: Callable[[corpus.LoadProgress], None]
) -> corpus.LoadReport:
    worker = attempt.worker
    if wiki := request.wiki:
        attempt.sleep(wiki.delay or 0)
        load = _load(wiki, request.number)
        return corpus.load_wiki(_wiki(wiki), load, worker.url, allow_private=worker.allow_private, progress=report)
    assert request.archive
    paths = [_within(worker.archives, path) for path in request.archive.paths]
    load = _load(request.archive, request.number)
    return corpus.load_archives(paths, load, worker.url, base_url=request.archive.base_url, progress=report)


def _within(folder: Path | None, given: str) -> Path:
    if folder is None:
        raise UsageError("This worker reads no files. Whoever runs it can open a folder of archives to it.")
    path = (folder / given).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise UsageError(f"{given!r} is outside the worker's folder of archives.")
    return path


def run_dataset(attempt: Attempt, request: DatasetRequest) -> object:
    return corpus.make_dataset(
        request.name,
        request.filters,
        attempt.job.site,
        attempt.worker.url,
        overwrite=request.overwrite,
        progress=lambda _: attempt.report(),
    )
