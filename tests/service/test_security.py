"""Every guard is tried against the tests' own servers and files."""

import re
from urllib.parse import urlencode

import pytest

from tabletrail.service import api, pages
from tests.service.support import BEARER, TOKEN, Service, fleet, until
from tests.support.postgres import sql

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def cookie_of(service):
    reply = service.send("GET", f"/?token={TOKEN}", headers={})
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}


def test_only_the_health_check_answers_without_the_token(service):
    assert service.send("GET", "/healthz", headers={}).json()["status"] == "ok"
    routes = [(route.method, re.sub(r"{\w+}", "1", route.path)) for route in (*api.ROUTES, *pages.ROUTES)]
    for method, path in [*routes, ("GET", "/static/page.js"), ("GET", "/nothing")]:
        for headers in ({}, {"Authorization": "Bearer wrong-é"}) if path != "/healthz" else ():
            service.send(method, path, headers=headers).error(401)


def test_the_link_trades_the_token_for_a_cookie(service):
    reply = service.send("GET", f"//elsewhere/jobs?token={TOKEN}&a=1", headers={})
    assert (reply.status, reply.headers["Location"]) == (303, "/elsewhere/jobs?a=1")
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    assert TOKEN not in reply.headers["Set-Cookie"] + service.log
    assert service.send("GET", "/jobs", headers=cookie_of(service)).status == 200
    service.send("GET", "/?token=wrong", headers={}).error(401)


def test_a_browser_must_prove_that_a_change_comes_from_our_page(service, crawled):
    cookie, path = cookie_of(service), "/sites/fleet/schedule/off"
    proof = urlencode({"csrf": re.search('name="csrf" value="(.*?)"', service.send("GET", "/", None, cookie).text)[1]})
    service.send("POST", path, "", cookie | FORM).error(403)
    service.send("POST", path, "csrf=guess", cookie | FORM).error(403)
    service.send("POST", path, proof, cookie | FORM | {"Sec-Fetch-Site": "same-site"}).error(403)
    service.send("DELETE", "/api/sites/fleet", None, cookie).error(403)
    assert service.send("POST", path, proof, cookie | FORM).status == 303


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("[::1]:1", 200), ("localhost.test", 421), ("", 421)]
)
def test_only_known_names_are_answered(service, host, status):
    assert service.send("GET", "/api/sites", headers=BEARER | {"Host": host}).status == status


@pytest.mark.parametrize("headers", [BEARER, {}])
def test_every_answer_has_a_policy(service, headers):
    for path in ("/", "/api/sites", "/nothing", "/static/page.js"):
        policy = service.send("GET", path, headers=headers).headers["Content-Security-Policy"]
        assert "default-src 'none'; script-src 'self';" in policy
        assert "unsafe" not in policy


def test_credentials_in_the_environment_go_nowhere(service, crawled):
    assert crawled.requests
    assert not any("Cookie" in request.headers for request in crawled.requests)


def test_a_known_site_cannot_be_aimed_elsewhere(service, crawled, serve):
    other = serve(fleet())
    assert "starts from other URLs" in service.post("/api/sites", name="fleet", start=[other.url("/")]).error(400)
    assert other.requests == []


def test_a_password_is_not_stored(service, crawled):
    start = [crawled.url("/").replace("//", "//me:hunter2@")]
    for path in ("/api/sites", "/api/previews"):
        assert "hunter2" not in service.post(path, start=start).error(400)


def test_no_request_names_a_file(service, archives, tmp_path):
    (note := tmp_path / "note.html").write_text(fleet()["/"])
    (archives / "way-out").symlink_to(tmp_path)
    service.post("/api/sites", start=[note.as_uri()]).error(400)
    service.post("/api/sites", name="fleet", site_file=str(note)).error(400)
    service.post("/api/taggers", name="note", examples={str(note): {"ship": ["Egret"]}}).error(400)
    for path in (str(note), "way-out/note.html"):
        assert "outside" in service.finish(service.post("/api/archives", name="note", paths=[path]))["error"]
    assert service.send("GET", "/static/../security.py").status in (403, 404)


def test_by_default_a_token_is_made_and_nothing_private_is_reached(db, cli, serve, hook, tmp_path):
    site = serve(fleet())
    assert cli("crawl", site.url("/"), "--name", "fleet", "--db", db, "--depth", 0).status == 0
    site.requests.clear()
    with Service(db, env={"TABLETRAIL_TOKEN": ""}) as service:
        assert service.link.startswith("http://127.0.0.1:")
        service.send("GET", "/api/sites", headers={"Authorization": "Bearer "}).error(401)
        service.send("PUT", "/api/sites/fleet/schedule", {"every": "1d", "webhook": hook.url}).json()
        replies = [
            service.post("/api/sites/fleet/runs"),
            service.post("/api/previews", start=[f"http://localhost:{site.port}/"]),
            service.post("/api/wikis", name="wiki", api_url=site.url("/api.php"), contact="the tests"),
            service.post("/api/taggers", name="ships", examples={site.url("/"): {"ship": ["Egret"]}}),
        ]
        for reply in replies:
            assert "private address" in service.finish(reply)["error"]
        refusal = until(lambda: sql(db, "SELECT error FROM _tabletrail.job WHERE kind = 'webhook' AND error <> ''"))
        assert "private address" in refusal[0][0]
        assert (
            "reads no files" in service.finish(service.post("/api/archives", name="a", paths=[str(tmp_path)]))["error"]
        )
    assert (site.requests, hook.messages) == ([], [])


def test_a_taken_port_is_explained(db, cli, serve):
    result = cli("serve", "--db", db, "--port", serve({}).port)
    assert (result.status, "Choose another" in result.stderr) == (1, True)
