"""A worker process: it takes jobs from the queue, and shares the housekeeping."""

import asyncio
import logging
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

from procrastinate import App, JobContext
from procrastinate.exceptions import ProcrastinateException

from tabletrail.errors import DatabaseError
from tabletrail.service.jobs.attempt import Worker
from tabletrail.service.jobs.running import keep_house, run_job
from tabletrail.store.jobs import queue
from tabletrail.store.jobs.log import Queue
from tabletrail.store.server.pool import DatabasePool

log = logging.getLogger(__name__)

_QUEUES = get_args(Queue)
_TICK_SECONDS = 1
_RECONNECT_SECONDS = 3
# A crawl sends these to its start URLs, which here are chosen by whoever has the token.
_CREDENTIALS = ("TABLETRAIL_HEADERS", "TABLETRAIL_COOKIES", "TABLETRAIL_USERNAME", "TABLETRAIL_PASSWORD")


def work(worker: Worker, concurrency: int, *, attached: bool = False) -> None:
    """Runs until a signal or, if `attached`, the end of standard input. Unfinished jobs go back to the queue."""
    for variable in _CREDENTIALS:
        if os.environ.pop(variable, None):
            log.warning("Jobs do not use %s. Put a site's credentials in its site file.", variable)
    if attached:
        threading.Thread(target=_stop_with_parent, args=(worker,), daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: worker.stopping.set())
    pool = DatabasePool(worker.url, 2)
    try:
        log.info("The worker %s is ready.", worker.name)
        asyncio.run(_work(worker, pool, concurrency))
    finally:
        pool.close()


def _stop_with_parent(worker: Worker) -> None:
    os.read(sys.stdin.fileno(), 1)
    worker.stopping.set()


async def _work(worker: Worker, pool: DatabasePool, concurrency: int) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(len(_QUEUES) * concurrency + 4))
    app = App(connector=queue.connector(worker.url))

    @app.task(name=queue.TASK, pass_context=True)
    def job(context: JobContext, job_id: int) -> None:
        assert context.job.id
        run_job(worker, job_id, context.job.id, context.job.attempts)

    async with app.open_async():
        takers = [asyncio.create_task(_take_entries(app, name, concurrency)) for name in _QUEUES]
        while not worker.stopping.is_set():
            await asyncio.to_thread(_keep_house, worker, pool)
        for taker in takers:
            taker.cancel()
        await asyncio.gather(*takers, return_exceptions=True)


def _keep_house(worker: Worker, pool: DatabasePool) -> None:
    try:
        with pool.connection() as connection:
            keep_house(connection)
    except DatabaseError as error:
        log.warning("%s", str(error).partition("\n")[0])
    worker.stopping.wait(_TICK_SECONDS)


async def _take_entries(app: App, name: str, concurrency: int) -> None:
    """Procrastinate's worker ends when it loses the database, and this begins another."""
    task = asyncio.current_task()
    while task and not task.cancelling():
        try:
            await app.run_worker_async(
                queues=[name],
                name=name,
                concurrency=concurrency,
                delete_jobs="always",
                install_signal_handlers=False,
                fetch_job_polling_interval=_TICK_SECONDS,
                update_heartbeat_interval=_TICK_SECONDS,
            )
        except ProcrastinateException as error:
            log.warning("The queue %s cannot be reached: %s", name, str(error).strip())
        await asyncio.sleep(0 if task.cancelling() else _RECONNECT_SECONDS)
