"""What jobs and pages say when things go wrong, and what is left when a schedule or a site is removed."""

import pytest

from tabletrail.graph.links.scripted import NEEDS_SCRIPTS
from tabletrail.service.advice import remedy, without_commands
from tests.service.support import SHIPS, fleet, until
from tests.support.site import Response


def test_an_incomplete_run_and_its_failing_webhook_show_and_go_with_their_site(service, serve, hook):
    def jobs():
        return service.get("/api/jobs", site="ailing").json()

    site, hook.status = serve(fleet()), 500
    service.crawl("ailing", site.url("/"), corrections={"max_pages": 50})
    service.send("PUT", "/api/sites/ailing/schedule", {"every": "1w", "webhook": hook.url}).json()
    site.pages["/ship/1"] = Response("No", 403)
    job = service.finish(service.post("/api/sites/ailing/runs"))
    assert [each["incomplete"] for each in jobs() if each["kind"] == "crawl"] == [True, False]
    webhook = until(lambda: next((each for each in jobs() if each["error"]), None))
    assert "answered HTTP 500" in service.get("/sites/ailing/schedule").text
    assert "--" not in str(hook.messages) + service.get(f"/jobs/{job['id']}").text
    assert service.get("/api/sites/ailing/corrections").json()["max_pages"] == 50

    service.send("DELETE", "/api/sites/ailing/schedule")
    assert service.job(webhook)["state"] == "cancelled"
    service.send("DELETE", "/api/sites/ailing")
    assert jobs() == []


def test_a_lower_depth_lasts_until_its_removals_are_accepted(service, serve):
    site = serve(fleet(SHIPS[:3]))
    service.crawl("shallow", site.url("/"))
    service.result(service.post("/api/sites/shallow/runs", depth=0))
    site.requests.clear()
    service.result(service.post("/api/sites/shallow/runs", accept_removals=True))
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    ("corrections", "words"),
    [
        ({"request": {"headers": {"A": "${HOME}"}}}, "never stored"),
        ({"taggers": [{"column": "Ship", "model": "ship.model"}]}, "files elsewhere"),
        ({"start": ["https://example.org/"]}, "starts from other addresses"),
        ({"dept": 1}, "Did you mean depth?"),
    ],
)
def test_corrections_are_checked_before_a_job_is_made(service, crawled, corrections, words):
    assert words in service.post("/api/sites/fleet/trials", corrections=corrections).error(400)
    assert words in service.send("PUT", "/api/sites/fleet/corrections", corrections).error(400)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "No list on http://a.test/x--y.\nTo see why: tabletrail extract --explain x",
            "No list on http://a.test/x--y.",
        ),
        ("2 failed. Run with --retry-failed, or with --accept-removals. Rows stay.", "2 failed. Rows stay."),
        ("They go if the next crawl agrees, or now with --some-new-flag.", "They go if the next crawl agrees."),
        (f"{NEEDS_SCRIPTS} (http://a.test/)", "a page needs scripts to show its rows (http://a.test/)"),
        ("3 pages are left. Run the same command to go on.", "3 pages are left."),
        (
            "So tabletrail did not make it. Choose another --name.",
            "So tabletrail did not make it.",
        ),
    ],
)
def test_messages_lose_only_their_advice_for_a_terminal(message, shown):
    assert without_commands(message) == shown


def test_a_remedy_goes_by_the_reason_and_not_by_the_address():
    assert "login" in remedy("Could not read http://a.test/404: HTTP 403.")
    assert "port" in remedy("Could not read http://a.test:403/: cannot connect to a.test:403 (refused).")
