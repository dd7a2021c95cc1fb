import pytest

from tests.service.support import Hook, Service, fleet
from tests.support.postgres import sql
from tests.support.site import Site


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


@pytest.fixture
def hook():
    with Hook() as running:
        yield running
