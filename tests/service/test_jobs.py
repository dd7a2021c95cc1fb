import json

from tests.corpus.support import Article, MockWiki
from tests.service.support import fleet, hanging, until
from tests.support.html import link, listing, page
from tests.support.postgres import sql
from tests.support.site import Response, redirect


def make_due(service, name):
    due = "UPDATE _tabletrail.schedule SET next_at = now() FROM _tabletrail.site WHERE id = site_id AND name = %s"
    sql(service.db, due, [name])


def test_a_crawl_pauses_resumes_and_cancels(service, serve):
    site = serve(fleet())
    with hanging(site, "/ship/5"):
        job = service.post("/api/sites", name="halting", start=[site.url("/")], delay=0).json()
        until(lambda: (service.job(job)["progress"] or {}).get("fetched") == 6)
        assert "has not ended" in service.post("/api/sites/halting/runs").error(409)
        assert "has not ended" in service.send("DELETE", "/api/sites/halting").error(409)
        service.post(f"/api/jobs/{job['id']}/pause").json()
        service.reaches(job, "paused")
        assert {part["state"] for part in service.get(f"/api/jobs/{job['id']}/parts").json()} == {"cancelled"}
    site.requests.clear()
    service.post(f"/api/jobs/{job['id']}/resume").json()
    events = [
        json.loads(line[6:]) for line in service.get(f"/api/jobs/{job['id']}/events").text.split("\n") if line[1:]
    ]
    assert (events[-1]["state"], events[-1]["result"]["pages"]["fetched"]) == ("done", 7)
    assert site.paths == ["/ship/5"]
    assert "has ended" in service.post(f"/api/jobs/{job['id']}/cancel").error(409)

    again = service.post("/api/sites/halting/runs", delay=1000).json()
    service.post(f"/api/jobs/{again['id']}/cancel").json()
    service.reaches(again, "cancelled")
    assert service.sql("halting", "SELECT count(*) FROM voyages").json()["rows"] == [[18]]


def test_links_and_redirects_across_hosts_are_fetched_by_each_host_s_own_job(service, serve):
    ships, ports = serve({}), serve(fleet(), host="127.0.0.2")
    moved = serve({"/": redirect(ships.url("/"))}, host="127.0.0.3")
    rows = [[link(ports.url(f"/ship/{n}"), f"Ship {'ABC'[n]}"), 1900 + n] for n in range(3)]
    ships.pages["/"] = page("Fleet", listing(["Ship", "Built"], rows, "Ships"))
    ports.pages["/"] = page("Ports", listing(["Port", "Berths"], [["Saltby", 4], ["Ostley", 7]], "Ports"))
    reply = service.post("/api/sites", name="spread", start=[moved.url("/"), ports.url("/")], delay=0)
    report = service.result(reply)
    assert {each["name"]: each["rows"] for each in report["relations"]} == {"ships": 3, "voyages": 9, "ports": 2}
    assert (report["incomplete"], sorted(ports.paths)) == ([], ["/", "/ship/0", "/ship/1", "/ship/2"])
    hosts = [part["request"]["host"] for part in service.get(f"/api/jobs/{reply.json()['id']}/parts").json()]
    assert [host.partition(":")[0] for host in hosts] == ["127.0.0.2", "127.0.0.3", "127.0.0.1", "127.0.0.2"]


def test_later_runs_go_on_past_the_page_limit_and_retry_what_failed(service, serve):
    site = serve(fleet() | {"/ship/5": Response("No", 403)})
    assert "page limit" in service.crawl("limited", site.url("/"), max_pages=3)["incomplete"][0]
    assert len(site.paths) == 3
    assert service.result(service.post("/api/sites/limited/runs"))["pages"]["failed"] == 1
    assert "Try the failed pages again" in service.get("/sites/limited").text
    site.pages.update(fleet())
    assert service.result(service.post("/api/sites/limited/runs", retry_failed=True))["incomplete"] == []
    assert sorted(site.paths) == sorted([*fleet(), "/ship/5"])


def test_a_scheduled_crawl_tells_of_changes_and_of_its_last_failure(service, serve, hook):
    site = serve(fleet())
    service.crawl("watched", site.url("/"))
    service.send("PUT", "/api/sites/watched/schedule", {"every": "1d", "webhook": hook.url}).json()
    site.pages.update(fleet(cargo="Tea"))
    make_due(service, "watched")
    [message] = until(lambda: hook.messages)
    assert (message["event"], message["site"], message["changed"]) == ("changed", "watched", 6)

    site.pages["/"] = Response("No", 403)
    make_due(service, "watched")
    job = until(lambda: (job := service.get("/api/sites/watched").json()["job"]) and job["failures"] and job)
    assert (job["state"], "403" in job["error"], len(hook.messages)) == ("queued", True, 1)
    sql(service.db, "UPDATE _tabletrail.job SET failures = 3 WHERE id = %s", [job["id"]])
    sql(service.db, "SET search_path = _tabletrail; UPDATE procrastinate_jobs SET scheduled_at = now()")
    until(lambda: len(hook.messages) == 2)
    assert (hook.messages[1]["event"], service.job(job)["state"]) == ("failed", "failed")
    [*_, success, _] = service.get("/api/sites/watched/runs").json()
    assert service.get("/api/sites/watched/schedule").json()["last_success"] == success["finished_at"]


def test_a_wiki_loads_in_chunks(service, serve):
    pages = list(fleet().values())
    wiki = MockWiki({n: Article(f"Page {n}", {"2020-01-01": pages[n]}) for n in range(1, 6)})
    asked = {"name": "wiki", "api_url": serve({"/api.php": wiki}).url("/api.php"), "delay": 0, "chunks": 2}
    assert "contact" in service.post("/api/wikis", **asked).error(400)
    loaded = service.result(service.post("/api/wikis", **asked, contact="the tests"))
    assert (loaded["tables"], loaded["incomplete"], sorted(wiki.rendered)) == (5, [], [1, 2, 3, 4, 5])
