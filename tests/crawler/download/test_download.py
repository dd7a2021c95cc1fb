import gzip
import itertools
import socket
import ssl
import threading
import time
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tabletrail.config.settings import Credentials, Scope, Settings
from tabletrail.crawler.download.credentials import headers_by_origin, proxy
from tabletrail.crawler.fetch import fetch
from tabletrail.errors import UsageError
from tests.crawler.support import detail, fleet, listing
from tests.support.postgres import sql
from tests.support.site import Response, redirect


def errors(urls, **settings):
    return [page.error for page in fetch(urls, Settings(**{"delay": 0} | settings))]


def answers(*responses):
    """A page that gives each response in turn, and notes when it was asked."""
    queue = itertools.chain(responses, itertools.repeat(responses[-1]))

    def answer(request):
        answer.times.append(time.monotonic())
        return next(queue)

    answer.times = []
    return answer


def test_pages_come_in_order_with_their_errors(serve):
    site = serve({"/a": "A", "/b": redirect("/a#x"), "/loop": redirect("/loop"), "/ftp": redirect("file:///etc/x")})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        urls = [*map(site.url, ["/b", "/a", "/a", "/none", "/loop", "/ftp"]), "nonsense", f"http://127.0.0.1:{port}/"]
        pages = list(fetch(urls, Settings(delay=0)))

    assert [page.source for page in pages] == urls
    assert {(page.url, page.body, page.error) for page in pages[:3]} == {(site.url("/a"), b"A", "")}
    assert [page.error.partition(".  ")[0][:40] for page in pages[3:7]] == [
        "HTTP 404 Not Found",
        "redirects in a loop",
        "redirects to something other than a web ",
        "'nonsense' is not a web address. Write i",
    ]
    assert pages[7].error == f"cannot connect to 127.0.0.1:{port} (connection refused)"


def test_robots_txt_by_its_status(serve):
    rules = "User-agent: *\nDisallow: /"
    hops = {f"/r{n}": redirect(f"/r{n + 1}") for n in range(1, 5)} | {"/r5": rules}
    cases = [
        ({"/robots.txt": Response(rules, 404)}, ""),
        ({"/robots.txt": Response(rules, 403)}, ""),
        ({"/robots.txt": Response("", 500)}, "robots.txt answers HTTP 500, which forbids crawling for now"),
        ({"/robots.txt": answers(Response("", 503), "")}, ""),
        ({"/robots.txt": redirect("/r1")} | hops, "forbidden by robots.txt"),
        ({"/robots.txt": redirect("/robots.txt")}, ""),
        ({"/robots.txt": "\ufeff" + rules}, "forbidden by robots.txt"),
        ({"/robots.txt": rules + "\n\nUser-agent: TableTrail\nAllow: /"}, ""),
        ({"/robots.txt": "# padding\n" * 50_000 + rules}, "forbidden by robots.txt"),
        ({"/robots.txt": Response(itertools.repeat(b"# endless\n" * 999))}, ""),
    ]
    sites = [serve(pages | {"/page": "x"}) for pages, _ in cases]
    assert errors([site.url("/page") for site in sites]) == [error for _, error in cases]
    assert ["/page" in site.paths for site in sites] == [not error for _, error in cases]


@pytest.mark.parametrize(
    ("robots", "delay", "gap"), [("User-agent: *\nCrawl-delay: 0.3", 0, 0.3), ("", 0.3, 0.3), ("", None, 0.25)]
)
def test_requests_keep_their_distance(serve, robots, delay, gap):
    anything = answers("x")
    first = answers(robots)
    site = serve({"/robots.txt": first, "*": anything})
    assert errors([site.url(f"/{n}") for n in range(3)], delay=delay) == [""] * 3
    assert anything.times[-1] - first.times[0] > 2 * gap


def test_passing_failures_are_retried_and_retry_after_is_obeyed(serve):
    busy = answers(Response("", 429, {"Retry-After": "1"}), "x")
    site = serve(
        {"/busy": busy, "/flaky": answers(Response("", 502), Response("", 503), "x"), "/no": Response("", 403)}
    )
    assert errors(list(map(site.url, site.pages))) == ["", "", "HTTP 403 Forbidden"]
    assert busy.times[1] - busy.times[0] >= 1
    assert site.paths.count("/no") == 1


def test_a_host_that_asks_for_a_long_wait_is_left_for_the_next_run(serve, stored):
    site = serve(fleet(40, per_list=40))
    ours, ships = stored(site.url("/ships/1")), dict(site.pages)
    site.pages = {"/ships/1": ships["/ships/1"], "/robots.txt": "", "*": Response("", 429, {"Retry-After": "3600"})}
    (problem,) = ours.gather().problems
    assert (problem.reason, problem.count) == ("the host asks for a wait of 3,600 s (Retry-After)", 40)
    assert len(site.paths) <= 17

    site.pages = ships
    again = ours.gather()
    assert (again.resumed, again.fetched, again.failed) == (True, 40, 0)


def test_oversized_endless_slow_and_broken_answers_are_cut_off(serve, limits):
    def drip():
        while True:
            time.sleep(0.05)
            yield b"x"

    def breaks_off():
        yield b"<table><tr><td>1"
        raise ConnectionError

    limits(page_bytes=1 << 20, page_seconds=1.5)
    site = serve(
        {
            "/large": b"x" * (2 << 20),
            "/endless": Response(itertools.repeat(b"x" * 9999)),
            "/bomb": Response(gzip.compress(bytes(64 << 20), 1), headers={"Content-Encoding": "gzip"}),
            "/slow": answers(Response(drip()), Response("", 403)),
            "/broken": lambda request: Response(breaks_off()),
            "/small": Response(gzip.compress(b"fine"), headers={"Content-Encoding": "gzip"}),
        }
    )
    assert errors(list(map(site.url, site.pages))) == [
        *["larger than 1 MiB"] * 3,
        "HTTP 403 Forbidden",  # on the retry, after the first try was cut off
        "the page came incomplete or corrupt",
        "",
    ]


@pytest.mark.parametrize("cipher", ["DEFAULT", "AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA"])
def test_certificates_are_verified_with_old_ciphers_too(tmp_path, monkeypatch, cipher):
    key, name, now = (
        rsa.generate_private_key(65537, 2048),
        x509.Name.from_rfc4514_string("CN=localhost"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    pem, encoding = tmp_path / "localhost.pem", serialization.Encoding.PEM
    pem.write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(encoding)
        + key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\nx")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(cipher)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"https://localhost:{server.server_port}/"
        untrusted = errors([url])
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        trusted = errors([url])
        server.shutdown()
    assert "certificate is not trusted" in untrusted[0]
    assert trusted == [""]


def test_private_addresses_can_be_forbidden_altogether(serve):
    site = serve({"/": "x"})
    urls = [site.url(), f"http://localhost:{site.port}/"]
    assert all("private address" in page.error for page in fetch(urls, Settings(), allow_private=False))
    gateway = serve({}, host="127.0.0.2")
    (page,) = fetch([site.url()], Settings(request=Credentials(proxy=gateway.origin)), allow_private=False)
    assert page.error.startswith("127.0.0.2 is a private address")
    assert not gateway.requests
    assert not site.requests


def test_a_proxy_carries_the_requests(serve):
    site, gateway = serve({}), serve({"*": "through the proxy"}, host="127.0.0.2")
    request = Credentials(proxy=f"http://ann:hunter2@127.0.0.2:{gateway.port}")
    (page,) = fetch([site.url("/x")], Settings(delay=0, request=request))
    assert (page.body, site.requests) == (b"through the proxy", [])
    assert gateway.requests[-1].path == site.url("/x")
    assert gateway.requests[-1].headers["Proxy-Authorization"] == "Basic " + b64encode(b"ann:hunter2").decode()


def test_credentials_go_only_to_the_site_and_are_not_stored(serve, stored, monkeypatch):
    monkeypatch.setenv("TABLETRAIL_HEADERS", "X-Key: hunter2\nUser-Agent: mine")
    other = serve({"*": detail("Elsewhere")})
    site = serve({"/": listing([other.url("/linked"), "/away"]), "/away": redirect(other.url("/moved"))})
    ours = stored(
        site.url().replace("//", "//ann:hunter%32@"),
        scope=Scope(hosts=[f"127.0.0.1:{other.port}"]),
        request=Credentials(cookies={"key": "hunter2"}),
    )
    assert ours.gather().fetched == 3

    wanted = {
        "Authorization": "Basic " + b64encode(b"ann:hunter2").decode(),
        "Cookie": "key=hunter2",
        "X-Key": "hunter2",
    }
    assert all({name: request.headers[name] for name in wanted} == wanted for request in site.requests)
    assert site.requests[-1].headers.get_all("User-Agent") == ["mine"]
    assert not any(name in request.headers for name in wanted for request in other.requests)
    for name in ("page", "snapshot", "page_table"):
        assert "hunter" not in str(sql(ours.db, f"SELECT t::text FROM _tabletrail.{name} AS t"))


def test_credentials_for_https_never_go_over_http():
    settings = Settings(start=["https://example.org/a"], request=Credentials(username="ann"))
    assert set(headers_by_origin(settings)) == {"https://example.org", "https://www.example.org"}


@pytest.mark.parametrize(
    "given",
    [
        Credentials(headers={"Key": "hunter2\r\nX: y"}),
        Credentials(headers={"Key: hunter2": ""}),
        Credentials(proxy="socks5://a:hunter2@b"),
    ],
)
def test_malformed_credentials_are_refused_unquoted(given):
    with pytest.raises(UsageError) as error:
        headers_by_origin(Settings(request=given))
        proxy(Settings(request=given))
    assert "hunter2" not in str(error.value).lower()


def test_the_contact_is_in_the_user_agent(serve, monkeypatch):
    monkeypatch.setenv("TABLETRAIL_CONTACT", "me@example.org")
    site = serve({"/": "x"})
    assert errors([site.url()]) == [""]
    assert all("(me@example.org)" in request.headers["User-Agent"] for request in site.requests)


def test_only_formats_that_cannot_be_read_are_refused(serve):
    kinds = ["application/json", "application/rss+xml", "text/csv", "application/zip", "application/pdf"]
    site = serve({f"/{n}": Response(b"x", headers={"Content-Type": kind}) for n, kind in enumerate(kinds)})
    assert errors(list(map(site.url, site.pages))) == ["", "", "", "", "not a web page (application/pdf)"]
