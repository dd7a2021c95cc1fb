"""Corpora as jobs. A load divides into chunks, and a wiki's chunks take turns at its host."""

from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from tabletrail import corpus
from tabletrail.errors import UsageError
from tabletrail.service.jobs import checked_urls, host_lock, submit
from tabletrail.service.jobs.attempt import Turn
from tabletrail.service.jobs.requests import Archive, Chunk, Dataset, Wiki
from tabletrail.store.jobs.log import Job
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import all_sites

_COUNTS = ("read", "unchanged", "failed", "tables", "records")


def submit_load(connection: Connection, request: Wiki | Archive) -> Job:
    _load(request, 1).check()
    if isinstance(request, Wiki):
        request = replace(request, api_url=checked_urls([request.api_url])[0])
        _wiki(request).check()
    for site in all_sites(connection):
        if site.name == request.name:
            site.as_kind("corpus")
    return submit(connection, request, "runs", site=request.name)


def _load(request: Wiki | Archive, number: int) -> corpus.Load:
    return corpus.Load(
        request.name, corpus.Chunk(number, request.chunks), request.as_of, request.locale, merge=request.merge
    )


def _wiki(request: Wiki) -> corpus.Wiki:
    return corpus.Wiki(request.api_url, request.category, request.titles, request.contact, request.delay)


def run_load(turn: Turn, request: Wiki | Archive) -> dict[str, object]:
    chunk = Chunk(number=0, wiki=request) if isinstance(request, Wiki) else Chunk(number=0, archive=request)
    lock = host_lock(request.api_url) if isinstance(request, Wiki) else None
    with turn.divided():
        done = {part.request["number"] for part in turn.parts() if part.state == "done"}
        parts = [
            submit(turn.connection, replace(chunk, number=n), "shares", site=request.name, lock=lock, parent=turn.job)
            for n in range(1, request.chunks + 1)
            if n not in done
        ]
        turn.wait_for(parts, lambda: turn.report(_total(turn)))
    turn.report(_total(turn), now=True)
    reasons = (reason for part in turn.parts() if part.result for reason in part.result["incomplete"])
    return {**_total(turn), "incomplete": list(dict.fromkeys(reasons))}


def _total(turn: Turn) -> dict[str, int]:
    """A chunk that was begun again counts what it had loaded as unchanged, so only its latest job counts."""
    latest = {part.request["number"]: part.result or part.progress or {} for part in turn.parts()}
    return {key: sum(counts.get(key, 0) for counts in latest.values()) for key in _COUNTS}


def run_chunk(turn: Turn, request: Chunk) -> corpus.LoadReport:
    worker = turn.worker

    def report(progress: corpus.LoadProgress) -> None:
        turn.report(asdict(msgspec.convert(progress, corpus.LoadProgress, from_attributes=True)))

    if wiki := request.wiki:
        turn.sleep(wiki.delay or 0)
        load = _load(wiki, request.number)
        return corpus.load_wiki(_wiki(wiki), load, worker.url, allow_private=worker.allow_private, progress=report)
    assert request.archive
    paths = [_within(worker.archives, path) for path in request.archive.paths]
    load = _load(request.archive, request.number)
    return corpus.load_archives(paths, load, worker.url, base_url=request.archive.base_url, progress=report)


def _within(folder: Path | None, given: str) -> Path:
    if folder is None:
        raise UsageError("This worker reads no files. The operator can open a folder to it with --archives.")
    path = (folder / given).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise UsageError(f"{given!r} is outside the worker's folder of archives.")
    return path


def run_dataset(turn: Turn, request: Dataset) -> object:
    return corpus.make_dataset(
        request.name,
        request.filters,
        turn.job.site,
        turn.worker.url,
        overwrite=request.overwrite,
        progress=lambda _: turn.report(),
    )
