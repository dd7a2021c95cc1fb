import pytest
from playwright.sync_api import expect, sync_playwright

from tabletrail.crawler.render.chromium import find_chromium
from tests.service.support import PATIENCE_SECONDS, TOKEN, Hook, Service, fleet
from tests.support import html
from tests.support.postgres import sql
from tests.support.site import Site

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"


@pytest.fixture(scope="session")
def archives(tmp_path_factory):
    return tmp_path_factory.mktemp("archives")


@pytest.fixture(scope="session")
def service(cluster, archives):
    """One that may reach loopback, shared by many tests. Each gives its sites names of its own."""
    sql(cluster.url(), "CREATE DATABASE service TEMPLATE migrated")
    env = {"TABLETRAIL_COOKIES": "secret=of-the-operator"}
    with Service(cluster.url("service"), "--allow-private", "--archives", archives, env=env) as running:
        yield running


@pytest.fixture(scope="session")
def crawled(service):
    """The web site behind the site `fleet`, which no test changes."""
    site = Site(fleet())
    service.crawl("fleet", site.url("/"))
    yield site
    site.close()


@pytest.fixture(scope="session")
def parks(service):
    """The site `parks`, which no test changes."""
    rows = [
        ["Alder", "Greenway", "1,200,000", "2019-12-31", "9.5", "+44 20 7946 0001"],
        ["Birch", "Garden", "900,000", "2020-01-01", "10.1234567890123456789", "+44 20 7946 0002"],
        ["Cedar", "ok", "0", "2020-12-31", "8.25", "+44 20 7946 0003"],
        ["Damson", "", "", "2021-01-01", "7.75", "+44 20 7946 0004"],
        ["Elm", "Greenway", "15", "2020-02-29", "6.5", "+44 20 7946 0005"],
    ]
    table = html.listing(["Park", "Kind", "Area", "Opened", "Latitude", "Phone"], rows, "Parks")
    site = Site({"/": html.page("Parks", table)})
    service.crawl("parks", site.url("/"))
    site.close()


@pytest.fixture
def hook():
    with Hook() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=[LOOPBACK_ONLY])


@pytest.fixture
def page(browser, service):
    """Signed in. A script's error, a breach of the policy, a dialog or a request to another server fails the test."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: faults.append(dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(service.url("/")) or faults.append(request.url))
    page.goto(service.url(f"/?token={TOKEN}"))
    yield page
    page.close()
    assert faults == []
