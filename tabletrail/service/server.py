"""Puts the application together, and runs it beside a worker process."""

import asyncio
import logging
import os
import secrets
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from yarl import URL

from tabletrail.errors import TabletrailError
from tabletrail.runs.browse import Browser
from tabletrail.service import api, pages
from tabletrail.service.failures import explain
from tabletrail.service.routing import SERVICE, THREADS, Service
from tabletrail.service.security import Gate, add_headers
from tabletrail.store.server.pool import DatabasePool

log = logging.getLogger(__name__)

_RESTART_SECONDS = 2
_WORKER_NICENESS = 10


@dataclass
class ServerOptions:
    url: str
    host: str
    port: int
    names: Sequence[str]
    token: str
    """If empty, one is made."""
    worker_options: list[str] | None
    """None for no worker."""


def make_app(pool: DatabasePool, gate: Gate) -> web.Application:
    app = web.Application(middlewares=[explain, gate.check])
    app[SERVICE] = Service(pool, Browser(pool))
    for route in (*api.ROUTES, *pages.ROUTES):
        app.router.add_routes([web.route(route.method, route.path, route.handle)])
    app.router.add_static("/static", Path(__file__).parent / "static")
    app.on_response_prepare.append(add_headers)
    return app


def run(options: ServerOptions) -> None:
    pool = DatabasePool(options.url, THREADS)
    try:
        asyncio.run(_serve(options, pool))
    finally:
        pool.close()


async def _serve(options: ServerOptions, pool: DatabasePool) -> None:
    token = options.token or secrets.token_urlsafe(24)
    app = make_app(pool, Gate(token, [options.host, *options.names]))
    closing = app[SERVICE].closing
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, closing.set)
    # An access log would hold the token of the link below.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=5)
    await runner.setup()
    try:
        link = await _listen(runner, options)
        print(link if options.token else link.with_query(token=token), flush=True)
        log.info("Open that link. %s", "Sign in with $TABLETRAIL_TOKEN." if options.token else "It holds the token.")
        await (closing.wait() if options.worker_options is None else _keep_worker(options, closing))
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, options: ServerOptions) -> URL:
    try:
        await web.TCPSite(runner, options.host, options.port).start()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise TabletrailError(
            f"cannot listen on {options.host}, port {options.port}: {reason}. Choose another --host or --port."
        ) from None
    host = "localhost" if options.host in ("0.0.0.0", "::", "") else options.host
    return URL.build(scheme="http", host=host, port=runner.addresses[0][1], path="/")


async def _keep_worker(options: ServerOptions, closing: asyncio.Event) -> None:
    """Crawls run in a process of their own, at a lower priority, so that they neither slow the pages nor crash them."""
    command = ["-P", "-m", "tabletrail", "worker", "--attached", *(options.worker_options or ())]
    closed = asyncio.ensure_future(closing.wait())
    while not closing.is_set():
        worker = await asyncio.create_subprocess_exec(
            sys.executable,
            *command,
            stdin=asyncio.subprocess.PIPE,
            env=os.environ | {"TABLETRAIL_DB": options.url},
            process_group=0,
        )
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + _WORKER_NICENESS)
        ended = asyncio.ensure_future(worker.wait())
        await asyncio.wait([ended, closed], return_when=asyncio.FIRST_COMPLETED)
        assert worker.stdin
        worker.stdin.close()
        if not closing.is_set():
            log.warning("The worker stopped with status %s, and will be started again.", worker.returncode)
            await asyncio.wait([closed], timeout=_RESTART_SECONDS)
        await ended
