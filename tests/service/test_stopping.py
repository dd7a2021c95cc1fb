"""What a job has done and counted when it is paused, cancelled, or loses its worker."""

import threading

from tabletrail.store.server.connection import connect
from tests.corpus.support import Article, MockWiki
from tests.service.support import PATIENCE_SECONDS, Process, Service, fleet, hanging, until
from tests.support.postgres import sql


def counts(service, job, *keys):
    progress = service.job(job)["progress"] or {}
    return tuple(progress.get(key, 0) for key in keys)


def test_a_crawl_s_counts_go_on_after_a_pause_and_after_its_worker_is_killed(db, serve):
    site, seen, worker = serve(fleet()), [], ("worker", "--db", db, "--allow-private")

    def reaches(pages):
        until(lambda: seen.append(counts(service, job, "fetched", "tables", "rows")) or seen[-1][0] >= pages)

    with Service(db, "--no-worker") as service, hanging(site, "/ship/5"), Process(*worker) as first:
        with hanging(site, "/ship/4"):
            job = service.post("/api/sites", name="fleet", start=[site.url("/")], delay=0).json()
            reaches(5)
            service.post(f"/api/jobs/{job['id']}/pause")
            service.reaches(job, "paused")
        service.post(f"/api/jobs/{job['id']}/resume")
        reaches(6)
        until(lambda: sql(db, "SELECT count(*) FROM _tabletrail.snapshot") == [(6,)])
        first.process.kill()
        first.process.wait()
        sql(db, "UPDATE _tabletrail.procrastinate_workers SET last_heartbeat = now() - interval '20 seconds'")
        site.pages.update(fleet())
        with Process(*worker):
            reaches(7)
            pages = service.reaches(job, "done")["result"]["pages"]
    assert seen == sorted(seen)
    assert {(5, 5, 18), (6, 6, 21)} <= set(seen)
    assert seen[-1] == (pages["fetched"], pages["tables"], pages["rows"]) == (7, 7, 24)


def test_a_resumed_recrawl_counts_each_page_once(service, serve):
    site = serve(fleet())
    service.crawl("recounted", site.url("/"))
    with hanging(site, "/ship/5"):
        job = service.post("/api/sites/recounted/runs").json()
        until(lambda: counts(service, job, "fetched") == (6,))
        service.post(f"/api/jobs/{job['id']}/pause")
        service.reaches(job, "paused")
    pages = service.result(service.post(f"/api/jobs/{job['id']}/resume"))["pages"]
    assert (pages["fetched"], pages["unchanged"], site.paths.count("/ship/0")) == (7, 7, 2)


def test_a_load_s_counts_go_on_after_a_pause(service, serve):
    pages = list(fleet().values())
    wiki = MockWiki({n: Article(f"Page {n}", {"2020-01-01": pages[n]}) for n in range(1, 7)})
    is_paused = threading.Event()

    def answer(request):
        if len(wiki.rendered) >= 4:
            is_paused.wait(PATIENCE_SECONDS)
        return wiki(request)

    api = serve({"/api.php": answer}).url("/api.php")
    job = service.post("/api/wikis", name="paused_wiki", api_url=api, contact="the tests", delay=0.2).json()
    until(lambda: counts(service, job, "read") >= (2,))
    service.post(f"/api/jobs/{job['id']}/pause")
    service.reaches(job, "paused")
    is_paused.set()
    loaded = service.result(service.post(f"/api/jobs/{job['id']}/resume"))
    assert [loaded[key] for key in ("read", "unchanged", "tables", "records")] == [6, 0, 6, 18]


def test_a_rebuild_that_is_cancelled_midway_publishes_nothing(service, serve):
    service.crawl("unbuilt", serve(fleet()).url("/"))
    service.send("PUT", "/api/sites/unbuilt/corrections", {"relations": {"ships": {"name": "boats"}}}).json()
    with connect(service.db) as connection, connection.transaction():
        connection.execute("LOCK _tabletrail.page_table")  # The planner stops at its first cells.
        job = service.post("/api/sites/unbuilt/builds").json()
        until(lambda: sql(service.db, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        service.post(f"/api/jobs/{job['id']}/cancel").json()
    assert service.reaches(job, "done", "cancelled")["state"] == "cancelled"
    assert service.sql("unbuilt", "SELECT count(*) FROM ships").json()["rows"] == [[6]]
