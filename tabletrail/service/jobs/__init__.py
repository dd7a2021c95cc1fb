"""Work that is asked for now, and done by whichever worker is free."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from tabletrail.config.corrections import Document, merged
from tabletrail.crawler.download.client import page_url
from tabletrail.errors import UsageError
from tabletrail.graph.links.scope import site_of
from tabletrail.runs.corrections import checked
from tabletrail.runs.options import settle
from tabletrail.service.jobs.requests import CrawlRequest, JobRequest, PreviewRequest
from tabletrail.store.jobs.log import Job, Queue, add_job
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import all_sites

_USERINFO = re.compile(r"[^/]*//[^/?#]*@")


def submit_preview(connection: Connection, request: PreviewRequest) -> Job:
    request = replace(request, start=checked_urls(request.start), corrections=_checked_corrections(request.corrections))
    request.run_options().check()
    return submit(connection, request, "shares", lock=host_lock(request.start[0]))


def submit_crawl(connection: Connection, request: CrawlRequest) -> Job:
    if not request.start and not request.name:
        raise UsageError("Give the start URLs of a new site, or the name of one to recrawl.")
    request = replace(request, start=checked_urls(request.start), corrections=_checked_corrections(request.corrections))
    request.run_options().check()
    request = replace(request, name=settle(connection, request.run_options()).settings.name)
    check_start(connection, request)
    return submit(connection, request, "runs", site=request.name)


def _checked_corrections(given: Document) -> Document:
    """The request itself names the site and its start URLs."""
    return merged(checked(given, {}), {"name": None, "start": None})


def submit(
    connection: Connection,
    request: JobRequest,
    queue: Queue,
    *,
    site: str | None = None,
    lock: str | None = None,
    parent: Job | None = None,
) -> Job:
    return add_job(
        connection, request.kind, request, queue, site=site, lock=lock, parent_id=parent.id if parent else None
    )


def host_lock(url: str) -> str:
    return f"host {site_of(url)}"


def checked_urls(typed: Sequence[str]) -> list[str]:
    """In normal form. A request is stored, and credentials never are."""
    if any(map(_USERINFO.match, typed)):
        raise UsageError(
            "An address here cannot hold a user name or password, since it would be stored. Whoever runs the service "
            "can give the site a site file that has them."
        )
    return list(dict.fromkeys(map(page_url, typed)))


def check_start(connection: Connection, request: CrawlRequest) -> None:
    """A known site keeps its start URLs, or else its site file's credentials could be sent anywhere."""
    known = next((site for site in all_sites(connection) if site.name == request.name), None)
    if known and set(request.start) not in (set(), set(known.as_kind("crawl").settings.start)):
        raise UsageError(f"The site {known.name} exists, and starts from other URLs. Choose another name.")
    if known and known.site_file and request.corrections:
        raise UsageError(
            f"The site {known.name} has a site file on disk. Change its settings first, and then recrawl it."
        )
