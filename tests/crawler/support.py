"""Small sites, and a site's catalogue as the planner sees it."""

from msgspec.structs import replace

from tabletrail.config.settings import Settings
from tabletrail.crawler.gather import gather
from tabletrail.store.pages.stored import StoredPages, list_pages
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import claim_site
from tests.support.postgres import sql


def link(href, text):
    return f'<a href="{href}">{text}</a>'


def table(headers, rows):
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return (
        f"<table><thead><tr>{''.join(f'<th>{each}</th>' for each in headers)}</tr></thead><tbody>{body}</tbody></table>"
    )


def page(heading, *parts):
    return f'<!doctype html><html lang="en"><title>{heading}</title><h1>{heading}</h1>{"".join(parts)}</html>'


def listing(paths, *after, heading="Ships"):
    """A list page with a row, and a link, for each path."""
    rows = [[link(path, f"Ship {path.rpartition('/')[2]}"), "Saltby", 100 + len(path)] for path in paths]
    return page(heading, table(["Ship", "Port", "Tonnes"], rows), *after)


def detail(name, *after, cargo="Salt"):
    rows = [["2020-01-02", cargo, 12], ["2020-03-04", f"Rope for {name}", 7]]
    return page(name, table(["Date", "Cargo", "Crates"], rows), *after)


def fleet(ships, per_list=10):
    pages = {f"/ship/{n}": detail(f"Ship {n}") for n in range(ships)}
    for number, first in enumerate(range(0, ships, per_list), 1):
        more = link(f"/ships/{number + 1}", "Next") if first + per_list < ships else ""
        pages[f"/ships/{number}"] = listing([f"/ship/{n}" for n in range(first, min(first + per_list, ships))], more)
    return pages


def path_of(url):
    return "/" + url.split("/", 3)[3]


class StoredSite:
    def __init__(self, db, name, start, settings):
        self.db, self.settings = db, Settings(name=name, start=list(start), **{"delay": 0} | settings)
        with connect(db) as connection:
            self.id = claim_site(connection, replace(self.settings, start=[])).id

    def new_run(self):
        return sql(self.db, "INSERT INTO _tabletrail.run (site_id) VALUES (%s) RETURNING id", [self.id])[0][0]

    def gather(self, **options):
        return gather(self.db, self.id, self.new_run(), self.settings, **options)

    def publish(self):
        latest = "SELECT max(id) FROM _tabletrail.run WHERE site_id = %s"
        sql(self.db, f"UPDATE _tabletrail.run SET published_at = now() WHERE id = ({latest})", [self.id])

    @property
    def visits(self):
        with connect(self.db) as connection:
            return {path_of(visit.url): visit for visit in StoredPages(connection, self.id).visits()}

    @property
    def pages(self):
        with connect(self.db) as connection:
            return {path_of(each.url): each for each in list_pages(connection, self.id)}

    @property
    def rows(self):
        """Each read page's rows, by its path."""
        visits = {path: visit.snapshot for path, visit in self.visits.items() if visit.snapshot}
        with connect(self.db) as connection:
            tables = StoredPages(connection, self.id).tables(list(visits.values()))
            return {
                path: [row for each in found for row in each.rows] for path, found in zip(visits, tables, strict=True)
            }
