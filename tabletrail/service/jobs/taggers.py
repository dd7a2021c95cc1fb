"""Learning and applying taggers as jobs."""

from tabletrail import tagging
from tabletrail.errors import UsageError
from tabletrail.service.jobs import checked_urls, host_lock, submit
from tabletrail.service.jobs.attempt import Attempt
from tabletrail.service.jobs.requests import LearnRequest, TagRequest
from tabletrail.store.jobs.log import Job
from tabletrail.store.jobs.taggers import save_tagger, tagger_model
from tabletrail.store.server.connection import Connection


def submit_tagging(connection: Connection, request: LearnRequest | TagRequest) -> Job:
    pages = list(request.examples) if isinstance(request, LearnRequest) else request.urls
    locks = {host_lock(url) for url in checked_urls(pages)}
    if len(locks) != 1:
        raise UsageError("The pages of one job must all be on one host, so that its pace can be kept.")
    if any(page != page.strip() or "://" not in page for page in pages):
        raise UsageError("Write each page's address in full, with no space around it.")
    return submit(connection, request, "shares", lock=locks.pop())


def run_learn(attempt: Attempt, request: LearnRequest) -> dict[str, object]:
    learnt = tagging.learn(request.examples, allow_private=attempt.worker.allow_private)
    attempt.report(now=True)
    save_tagger(attempt.connection, request.name, tagging.encode(learnt.tagger))
    return {"fields": learnt.fields, "missing": learnt.missing}


def run_tag(attempt: Attempt, request: TagRequest) -> list[tagging.Tagged]:
    if (model := tagger_model(attempt.connection, request.tagger)) is None:
        raise UsageError(f"The tagger {request.tagger} has been removed.")
    tagger, pages = tagging.decode(model, request.tagger), []
    for page in tagging.apply(tagger, request.urls, allow_private=attempt.worker.allow_private):
        pages.append(page)
        attempt.report({"fetched": len(pages), "queued": len(request.urls) - len(pages)})
    return pages
