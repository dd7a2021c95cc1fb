"""Times the pages of a million-row relation, for 20 clients at once, while the service crawls another site.

Run: python -m benchmarks.service. The clients, the service, its worker, PostgreSQL and the crawled site share one
machine. Nothing is warmed up, so the figures include the first time that each order and filter is asked for.
"""

import asyncio
import os
import random
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count
from statistics import median, quantiles
from typing import Any

import aiohttp

from benchmarks.harness import TABLETRAIL, library
from benchmarks.library_site import LOANS
from tabletrail.runs import crawl
from tabletrail.runs.options import RunOptions
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import find_site, save_plan
from tests.support.postgres import temporary_cluster

BOOKS, ROWS, CLIENTS, SECONDS = 1000, 1_000_000, 20, 60
PAUSE_SECONDS = 1
"""The longest that a client waits between an answer and its next request."""
TOKEN = "benchmark"
RELATIONS = "/sites/library/relations"

Times = dict[str, list[float]]


def fill(db: str, start: str) -> None:
    """Crawls a library, and copies its loans until there are a million."""
    crawl.crawl(RunOptions([start], "library", delay=0), db)
    with connect(db) as connection:
        site = find_site(connection, "library")
        loans = site.published().relation("loans")
        for key in connection.execute(
            "SELECT conname FROM pg_constraint WHERE conrelid = 'library.loans'::regclass AND contype = 'u'"
        ).fetchall():
            connection.execute(f"ALTER TABLE library.loans DROP CONSTRAINT {key[0]}")
        columns, crawled = ", ".join(column.name for column in loans.columns), BOOKS * LOANS
        connection.execute(
            f"INSERT INTO library.loans SELECT _id + copy * {crawled}, {columns}, _url "
            f"FROM generate_series(1, {ROWS // crawled - 1}) AS copy, library.loans ORDER BY 1"
        )
        connection.execute("VACUUM ANALYZE")
        [(loans.rows,)] = connection.execute("SELECT count(*) FROM library.loans")
        assert loans.rows == ROWS
        save_plan(connection, site, site.published())


def visit(rng: random.Random) -> Iterator[tuple[str, str]]:
    """One round of a client's: what it does, and the address."""
    loans, book = f"{RELATIONS}/loans", rng.randint(1, BOOKS)
    for page in range(3):
        yield "Turn the pages", f"{loans}?offset={50 * page}"
    yield "Open a row", f"{loans}/{rng.randint(1, ROWS)}"
    yield "Follow a foreign key", f"{RELATIONS}/books/{book}"
    yield "Follow a foreign key", f"{loans}?f.book_id={book}"
    for query, kind in (
        (f"sort={rng.choice(['', '-'])}{rng.choice(['lent', 'branch', 'days', 'fine'])}", "Sort"),
        (rng.choice([f"f.days={rng.randint(1, 60)}", f"f.fine=>{rng.randint(1, 1100)}"]), "Filter"),
    ):
        for page in range(2):
            yield kind, f"{loans}?{query}&offset={50 * page}"


async def browse(session: aiohttp.ClientSession, rng: random.Random, pause: float, times: Times) -> None:
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        for kind, path in visit(rng):
            await asyncio.sleep(rng.uniform(0, pause))
            started = time.perf_counter()
            async with session.get(path) as reply:
                await reply.read()
            times[kind].append(1000 * (time.perf_counter() - started))


async def keep_crawling(session: aiohttp.ClientSession, start: str, names: Iterator[int], begun: asyncio.Event) -> None:
    async def ask(path: str, body: object = None) -> Any:
        async with session.request("GET" if body is None else "POST", path, json=body) as reply:
            return await reply.json()

    for number in names:
        job = await ask("/api/sites", {"start": [start], "name": f"crawl_{number}", "delay": 0})
        while not (job := await ask(f"/api/jobs/{job['id']}"))["finished_at"]:
            if (job["progress"] or {}).get("fetched"):
                begun.set()
            await asyncio.sleep(0.5)
        assert job["state"] == "done", job


async def measure(origin: str, start: str, pause: float, names: Iterator[int]) -> Times:
    times: Times = defaultdict(list)
    headers, begun = {"Authorization": f"Bearer {TOKEN}"}, asyncio.Event()
    async with aiohttp.ClientSession(origin, headers=headers, raise_for_status=True) as session:
        async with asyncio.TaskGroup() as tasks:
            crawls = tasks.create_task(keep_crawling(session, start, names, begun))
            await begun.wait()
            await asyncio.gather(*(browse(session, random.Random(n), pause, times) for n in range(CLIENTS)))
            crawls.cancel()
        async with session.get("/api/jobs") as reply:
            for job in await reply.json():
                if not job["finished_at"]:
                    await session.post(f"/api/jobs/{job['id']}/cancel", raise_for_status=False)
    return times


@contextmanager
def serving(db: str) -> Iterator[str]:
    command = [*TABLETRAIL, "serve", "--port", "0", "--db", db, "--allow-private"]
    environment = os.environ | {"TABLETRAIL_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as service:
        try:
            assert service.stdout
            yield service.stdout.readline().decode().strip()
        finally:
            service.terminate()


def show(title: str, times: Times) -> None:
    print(f"| {title} | Requests | Median, ms | 95th percentile, ms | Slowest, ms |\n|---|--:|--:|--:|--:|")
    for kind, each in (times | {"All": list(chain(*times.values()))}).items():
        print(f"| {kind} | {len(each):,} | {median(each):.0f} | {quantiles(each, n=20)[-1]:.0f} | {max(each):,.0f} |")
    print(flush=True)


def main() -> None:
    with temporary_cluster() as cluster, library(BOOKS) as start:
        db, names = cluster.start(), count(1)
        fill(db, start)
        for title, pause in ((f"Pausing up to {PAUSE_SECONDS} s", PAUSE_SECONDS), ("Without pause", 0)):
            with serving(db) as origin:
                show(title, asyncio.run(measure(origin, start, pause, names)))


if __name__ == "__main__":
    main()
