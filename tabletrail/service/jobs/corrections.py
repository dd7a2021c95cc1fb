"""Corrections as jobs: trying them on a new site's sample or a known site's stored pages, and building with them."""

from tabletrail.config.corrections import Document
from tabletrail.errors import UsageError
from tabletrail.runs import corrections, crawl, plan, trial
from tabletrail.runs.options import RunOptions
from tabletrail.runs.report import Report
from tabletrail.service.jobs import submit
from tabletrail.service.jobs.attempt import Attempt
from tabletrail.service.jobs.requests import BuildRequest, CopyRequest, PreviewRequest, TrialRequest
from tabletrail.store.jobs.log import Job
from tabletrail.store.server.connection import Connection, connect
from tabletrail.store.sites import StoredSite, find_site


def checked_for(connection: Connection, site: StoredSite, given: Document) -> Document:
    """A known site keeps its addresses, or else its site file's credentials could be sent anywhere."""
    old = corrections.read(connection, site.as_kind("crawl"))
    new = corrections.checked(given, old)
    if new.get("start", old["start"]) != old["start"]:
        raise UsageError(f"{site.name} starts from other addresses. Leave `start` out, or make a new site.")
    if site.site_file and new.get("scope", {}).get("hosts") != old.get("scope", {}).get("hosts"):
        raise UsageError(f"{site.name} has a site file on disk, and only that file can change its hosts.")
    return new | {"name": site.name, "start": old["start"]}


def submit_trial(connection: Connection, site: StoredSite, request: TrialRequest) -> Job:
    request.corrections = checked_for(connection, site, request.corrections)
    return submit(connection, request, "shares", site=site.name, lock=f"trial {site.name}")


def run_trial(attempt: Attempt, request: TrialRequest) -> dict[str, object]:
    with connect(attempt.worker.url) as connection:  # The job's own must not be rolled back.
        site, tried = find_site(connection, attempt.job.site), request.corrections
        if request.examples:
            tried = trial.with_tagger(connection, site, tried, request.column, request.examples)
        found = trial.try_out(connection, site, tried, attempt.report)
    attempt.report(now=True)
    return {"corrections": tried, **found._asdict()}


def run_build(attempt: Attempt, request: BuildRequest) -> Report:
    def tick() -> None:
        attempt.report({"phase": "building"}, now=True)

    options = RunOptions(name=attempt.job.site)
    return crawl.build(options, attempt.worker.url, accept_removals=request.accept_removals, tick=tick)


def run_copy(attempt: Attempt, request: CopyRequest) -> trial.StartPage:
    attempt.sleep(request.delay or 0)
    return trial.start_page(request.run_options(), attempt.worker.allow_private, lambda _: attempt.report())


def run_preview(attempt: Attempt, request: PreviewRequest) -> dict[str, object]:
    attempt.sleep(request.delay or 0)
    found = plan.preview(request.run_options(), allow_private=attempt.worker.allow_private, progress=attempt.report)
    attempt.report(now=True)
    examples = {
        relation.name: {
            column.name: found.examples.get((relation.name, column.name), "") for column in relation.columns
        }
        for relation in found.plan.relations
    }
    shown = {key: getattr(found, key) for key in ("plan", "samples", "links", "left", "pages", "paginated", "notices")}
    return {"name": found.settings.name, "examples": examples, **shown}
