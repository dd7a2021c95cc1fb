import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise

from tests.service.support import Process, Service, fleet, until
from tests.support.postgres import sql

DELAY = 0.4
JITTER = 0.3
"""A busy machine can hold up the server's sight of one request, which shortens the gap to the next."""


def test_three_workers_share_the_hosts_and_outlive_one_of_them(db, serve):
    arrivals = defaultdict(list)

    def host(number):
        pages = fleet([f"Ship {number}{letter}" for letter in "ABCDEFGHIJKL"])
        pages |= {"/twin": pages["/"], "/robots.txt": ""}
        site = serve({}, host=f"127.0.0.{number}")
        site.pages["*"] = lambda request: arrivals[number].append(time.monotonic()) or pages[request.path]
        return site

    hosts = [host(number) for number in (2, 3, 4)]
    with ExitStack() as stack:
        service = stack.enter_context(Service(db, "--no-worker"))
        options = ("--db", db, "--allow-private", "--concurrency", 2)
        workers = {w.process.pid: stack.enter_context(w) for w in (Process("worker", *options) for _ in range(3))}
        until(lambda: all("is ready" in worker.log for worker in workers.values()))
        wide = service.post("/api/sites", name="wide", start=[site.url("/") for site in hosts], delay=DELAY)
        # Another site on one of the same hosts must wait its turn.
        twin = service.post("/api/sites", name="twin", start=[hosts[0].url("/twin")], delay=DELAY)

        def busy_workers():
            parts = service.get(f"/api/jobs/{wide.json()['id']}/parts").json()
            return [part["worker"] for part in parts if 3 <= (part["progress"] or {}).get("fetched", 0) <= 9]

        victim = until(busy_workers)[0]
        workers[int(victim.rpartition(":")[2])].process.kill()
        assert service.result(wide)["incomplete"] == service.result(twin)["incomplete"] == []

    for name, ships in (("wide", 36), ("twin", 12)):
        assert sql(db, f"SELECT count(*), count(DISTINCT ship) FROM {name}.ships") == [(ships, ships)]
        assert sql(db, f"SELECT count(*), count(DISTINCT (ship_id, days)) FROM {name}.voyages") == [(3 * ships,) * 2]
    assert sql(db, "SELECT count(*) > 0 FROM _tabletrail.job WHERE turn > 1") == [(True,)]
    for times in arrivals.values():
        assert all(b - a >= DELAY - JITTER for a, b in pairwise(times))
        assert all(b - a >= 3 * DELAY - JITTER for a, b in zip(times, times[3:], strict=False))


def test_a_worker_that_is_told_to_stop_hands_its_job_back(db, serve):
    site = serve(fleet())
    with Service(db, "--no-worker") as service:
        assert service.get("/healthz").json()["workers"] is False
        reply = service.post("/api/sites", name="fleet", start=[site.url("/")], delay=1000)
        with Process("worker", "--db", db, "--allow-private") as worker:
            until(lambda: sql(db, "SELECT 1 FROM _tabletrail.job WHERE kind = 'share' AND state = 'running'"))
            assert service.get("/healthz").json()["workers"] is True
        assert (worker.process.returncode, service.job(reply.json())["state"]) == (0, "queued")
