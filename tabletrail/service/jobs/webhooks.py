"""Telling a site's webhook that a run changed something, or failed."""

import asyncio
from contextlib import aclosing
from typing import Any

import aiohttp
from msgspec import to_builtins
from yarl import URL

from tabletrail import __version__
from tabletrail.config.settings import Settings
from tabletrail.errors import TabletrailError, UsageError
from tabletrail.extract.urls import absolute
from tabletrail.runs.report import Report
from tabletrail.service.advice import without_commands
from tabletrail.service.jobs import submit
from tabletrail.service.jobs.attempt import Attempt
from tabletrail.service.jobs.requests import WebhookRequest
from tabletrail.store.jobs.schedules import all_schedules

_SECONDS = 20


def checked_webhook(typed: str) -> str:
    if typed.strip() and not absolute("", typed):
        raise UsageError("A webhook must be a web address, such as https://example.org/hook")
    return typed.strip()


def announce(attempt: Attempt, report: Report | None, error: str = "") -> None:
    """Queues a message about a crawl that has ended, unless it was complete and changed nothing."""
    if _address(attempt) and (message := _message(attempt, report, error)):
        submit(attempt.connection, WebhookRequest(message=message), "errands", site=attempt.job.site)


def _address(attempt: Attempt) -> str:
    schedule = all_schedules(attempt.connection).get(attempt.job.site or "")
    return schedule.webhook if schedule else ""


def _message(attempt: Attempt, report: Report | None, error: str) -> dict[str, Any] | None:
    """Chat services show `text`. They would act on markup in it, so it holds nothing from the pages."""
    site = attempt.job.site
    if report is None:
        return {
            "event": "failed",
            "text": f"The crawl of {site} failed.",
            "site": site,
            "problems": [without_commands(error)],
        }
    if report.complete and not report.changed and not report.schema_changes:
        return None
    counts = {kind: sum(getattr(each, kind) for each in report.relations) for kind in ("added", "changed", "removed")}
    text = f"{site}: {counts['added']:,} rows added, {counts['changed']:,} changed, {counts['removed']:,} removed."
    if report.schema_changes:
        text += " Its columns or relations have changed."
    if not report.complete:
        text += " The crawl was incomplete."
    return {
        "event": "changed" if report.complete else "incomplete",
        "text": text,
        "site": site,
        "run": report.run,
        **counts,
        "relations": to_builtins([each for each in report.relations if each.added or each.changed or each.removed]),
        "schema_changes": report.schema_changes,
        "problems": list(map(without_commands, report.incomplete)),
    }


def run_webhook(attempt: Attempt, request: WebhookRequest) -> None:
    if address := _address(attempt):
        asyncio.run(_post(address, request.message, attempt.worker.allow_private))


async def _post(address: str, message: dict[str, Any], allow_private: bool) -> None:
    from tabletrail.crawler.download import credentials
    from tabletrail.crawler.download.connections import Connections
    from tabletrail.crawler.download.failures import Refused
    from tabletrail.crawler.download.guard import AddressGuard, UnknownHost

    try:
        url = URL(address)
        guard = AddressGuard([url.raw_host or ""], allow_private=allow_private)
        timeout = aiohttp.ClientTimeout(total=_SECONDS)
        connections = Connections(guard, credentials.proxy(Settings()), timeout, allow_private=allow_private)
        async with aclosing(connections):
            session, proxy = await connections.session_for(url)
            headers = {"User-Agent": f"tabletrail/{__version__}"}
            async with session.post(url, json=message, headers=headers, proxy=proxy, allow_redirects=False) as reply:
                status = reply.status
    except UnknownHost as error:
        raise TabletrailError(f"The webhook was not called: {error.reason}.") from None
    except Refused:
        raise UsageError("The webhook is at a private address. Whoever runs the service can allow that.") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:  # Their messages can quote the URL.
        raise TabletrailError(f"The webhook could not be reached ({type(error).__name__}).") from None
    if status >= 300:
        raise TabletrailError(f"The webhook answered HTTP {status}.")
