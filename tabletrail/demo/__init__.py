"""A real crawl that needs no network: of a bundled site, served on loopback for as long as it takes."""

from urllib.parse import urlsplit

from tabletrail.demo.site import START, serving
from tabletrail.extract.names import unique
from tabletrail.runs import crawl
from tabletrail.runs.options import RunOptions
from tabletrail.runs.report import Report
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import StoredSite, all_sites, schema_names

QUESTION = "Which lighthouses have cost most to repair?"
JOIN = """\
SELECT l.title, l.island, i.ferry_fare, l.first_lit, count(*) AS repairs, sum(r.cost) AS spent
FROM lighthouses l
JOIN repairs r ON r.lighthouse_id = l._id
JOIN islands i ON i._id = l.island_id
GROUP BY l._id, i._id
ORDER BY spent DESC
LIMIT 5"""


def crawl_demo(url: str, watch: crawl.Watcher) -> Report:
    name, port = _place(url)
    with serving(port) as start:
        return crawl.crawl(RunOptions([start], name, delay=0), url, accept_removals=True, watch=watch)


def _place(url: str) -> tuple[str, int]:
    """The name and port of an earlier demo, so that this one is a recrawl of it. A user's own sites are left alone."""
    with connect(url) as connection:
        sites = all_sites(connection)
        for site in filter(_is_like_the_demo, sites):
            for start in map(urlsplit, site.settings.start):
                if (start.hostname, start.path) == ("127.0.0.1", START):
                    return site.name, start.port or 0
        return unique("demo", schema_names(connection) | {site.name for site in sites}), 0


def _is_like_the_demo(site: StoredSite) -> bool:
    """The tutorial crawls the same pages under another name, and renames a column that `JOIN` needs."""
    if site.name.partition("_")[0] != "demo":
        return False
    return site.plan is None or any(
        column.name == "title"
        for relation in site.plan.relations
        if relation.name == "lighthouses"
        for column in relation.columns
    )
