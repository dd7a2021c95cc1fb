"""The real service and real workers, each in a process of its own, and a client for them."""

import http.client
import json
import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.support.command import COMMAND
from tests.support.html import link, listing, page

TOKEN = "the-token-of-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PATIENCE_SECONDS = 100


def until(look):
    """The first true value that `look` gives."""
    end = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.1)
    return found


class Process:
    def __init__(self, *arguments, env=None):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], env=os.environ | (env or {}), stdout=subprocess.PIPE, stderr=self._log
        )

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.terminate()
        with self.process, self._log:
            self.process.wait()
            assert "Traceback" not in self.log, self.log


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        assert self.status < 300, self.text
        return json.loads(self.body)

    def error(self, status):
        """Checks the one shape of errors, and gives the message."""
        assert (self.status, self.headers.get_content_type()) == (status, "application/json"), self.text
        [(key, error)] = json.loads(self.body).items()
        assert (key, list(error), error["status"]) == ("error", ["status", "code", "message"], status)
        return error["message"]


class Service(Process):
    def __init__(self, db, *options, env=None):
        super().__init__("serve", "--port", 0, "--db", db, *options, env={"TABLETRAIL_TOKEN": TOKEN} | (env or {}))
        self.db, self.link = db, self.process.stdout.readline().decode().strip()
        assert self.link, self.log
        self.port = urlsplit(self.link).port
        [self.token] = parse_qs(urlsplit(self.link).query).get("token", [TOKEN])

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def send(self, method, path, body=None, headers=None):
        headers = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def get(self, path, **query):
        return self.send("GET", f"{path}?{urlencode(query, doseq=True)}")

    def post(self, path, **body):
        return self.send("POST", path, body)

    def job(self, job):
        return self.get(f"/api/jobs/{job['id']}").json()

    def reaches(self, job, *states):
        return until(lambda: (found := self.job(job))["state"] in states and found)

    def finish(self, reply):
        """The job that a request began, once it has ended."""
        return self.reaches(reply.json(), "done", "failed", "cancelled")

    def result(self, reply):
        job = self.finish(reply)
        assert job["state"] == "done", job
        return job["result"]

    def crawl(self, name, *start, **options):
        return self.result(self.post("/api/sites", name=name, start=start, **({"delay": 0} | options)))

    def sql(self, name, statement, **options):
        return self.post(f"/api/sites/{name}/query", sql=statement, **options)


class Hook(HTTPServer):
    """A webhook on loopback that keeps what it is sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _HookHandler)
        self.url, self.messages, self.status = f"http://127.0.0.1:{self.server_port}/hook", [], 200
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _HookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, format, *args):
        pass


def tab(page, name):
    page.get_by_role("navigation", name="Site").get_by_role("link", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def paste(page, service, url):
    page.goto(service.url("/"))
    page.get_by_label("The page's address").fill(url)
    press(page, "See the plan")


def downloaded(page, link):
    with page.expect_download() as download:
        follow(page, link)
    return download.value.path().read_bytes()


@contextmanager
def hanging(site, path):
    """The page is not answered until the block ends."""
    answer, gate = site.pages[path], threading.Event()
    site.pages[path] = lambda _: gate.wait() and answer
    try:
        yield
    finally:
        gate.set()


SHIPS = ["Albatross", "Bittern", "Curlew", "Dunlin", "Egret", "Fulmar"]


def fleet(ships=SHIPS, cargo="Salt"):
    """A list of ships, each with a page of its voyages."""
    rows = [[link(f"/ship/{n}", name), 1900 + n, f"{1000 + 250 * n:,}"] for n, name in enumerate(ships)]
    pages = {"/": page("Fleet", listing(["Ship", "Built", "Tonnes"], rows, "Ships"))}
    for n, name in enumerate(ships):
        voyages = [[f"2024-0{month}-1{n % 10}", cargo if month == 1 else "Rope", 10 * n + month] for month in (1, 2, 3)]
        pages[f"/ship/{n}"] = page(name, listing(["Sailed", "Cargo", "Days"], voyages, "Voyages"))
    return pages


def profiles(count):
    """Pages whose facts are in no table."""
    return {
        f"/keeper/{n}": page(f"Keeper {chr(65 + n)}", f'<p>Post: <b class="post">Light {n}</b></p>')
        for n in range(count)
    }
