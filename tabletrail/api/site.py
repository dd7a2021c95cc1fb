"""A crawled site, and queries of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletrail.config.corrections import Document
from tabletrail.config.sitefile import SiteFile
from tabletrail.output.frames import Rows
from tabletrail.runs import corrections, history
from tabletrail.runs.report import Report
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.sql import ddl, diagram
from tabletrail.store import sites as stored
from tabletrail.store.query import execute as queries
from tabletrail.store.server.connection import connect, resolve

if TYPE_CHECKING:
    from tabletrail.output.report import Exported


@dataclass(frozen=True)
class Site:
    """A crawled site in its database."""

    name: str
    db: str | None = field(default=None, repr=False)
    report: Report | None = field(default=None, repr=False)
    """What the `crawl` or `build` that returned it did. Check `report.complete`."""

    @property
    def relations(self) -> list[str]:
        return [relation.name for relation in self.plan().relations]

    def query(self, sql: str, parameters: queries.Parameters = None) -> Rows:
        """Runs SQL, with this site's relations in reach by their bare names. Parameters fill `%s` or `%(name)s`."""
        return query(sql, parameters, name=self.name, db=self.db)

    def table(self, relation: str) -> Rows:
        """All of a relation or view."""
        return self.query(f"SELECT * FROM {ddl.quote(self.name, relation)} ORDER BY _id")

    def plan(self) -> Plan:
        with connect(resolve(self.db)) as connection:
            return stored.find_site(connection, self.name).published()

    def ddl(self) -> str:
        return ddl.script(self.name, self.plan())

    def mermaid(self) -> str:
        return diagram.mermaid(self.plan())

    def changes(self, run: int | None = None, relation: str | None = None) -> Rows:
        """What a run changed, cell by cell. Default: the latest run."""
        with history.changes(self.db, self.name, run, relation) as (_, rows):
            return Rows(list(history.COLUMNS), list(history.COLUMNS.values()), list(rows))

    def prune(self, before: datetime | str) -> tuple[int, int]:
        """Forgets the row versions and stored pages that were replaced before a moment or age, and counts each."""
        return history.prune(self.db, self.name, before)

    def corrections(self) -> Document:
        """What has been said of the site, in the structure of a site file."""
        with connect(resolve(self.db)) as connection:
            return corrections.read(connection, stored.find_site(connection, self.name))

    def correct(self, changes: Mapping[str, Any]) -> None:
        """Changes some corrections for the next `build` or `crawl`, and leaves the others. None removes one."""
        with connect(resolve(self.db)) as connection:
            corrections.change(connection, stored.find_site(connection, self.name), changes)

    def build(self, *, site_file: SiteFile | None = None, accept_removals: bool = False) -> "Site":
        """Builds again from the stored pages, with no network."""
        from tabletrail.runs import crawl as crawling
        from tabletrail.runs.options import RunOptions

        options = RunOptions(name=self.name, site_file=site_file)
        return Site(self.name, self.db, crawling.build(options, self.db, accept_removals=accept_removals))

    def export(
        self,
        path: str | Path,
        format: str | None = None,
        *,
        relation: str | Sequence[str] = (),
        query: str | None = None,
        overwrite: bool = False,
    ) -> "Exported":
        """Writes the site, some of its relations or a query's result, as `tabletrail export` does."""
        from tabletrail.runs.export import export_site

        relations = [relation] if isinstance(relation, str) else relation
        url = resolve(self.db)
        return export_site(url, self.name, path, format, relations=relations, query=query, overwrite=overwrite)

    def drop(self) -> None:
        with connect(resolve(self.db)) as connection, stored.locked(connection, self.name):
            stored.drop_site(connection, stored.find_site(connection, self.name))

    def __repr__(self) -> str:
        if self.report is None:
            return f"<Site {self.name}>"
        relations = ", ".join(f"{relation.name} ({relation.rows:,})" for relation in self.report.relations)
        return f"<Site {self.name}: {relations}{''.join(f'. Incomplete: {why}' for why in self.report.incomplete)}>"


def query(sql: str, parameters: queries.Parameters = None, *, name: str | None = None, db: str | None = None) -> Rows:
    """Runs SQL on the site of that name, or on the only one."""
    return queries.query(resolve(db), sql, name, parameters)


def open_site(name: str | None = None, *, db: str | None = None) -> Site:
    """The site of that name, or the only one."""
    with connect(resolve(db)) as connection:
        return Site(stored.find_site(connection, name).name, db)


def sites(*, db: str | None = None) -> list[Site]:
    with connect(resolve(db)) as connection:
        return [Site(site.name, db) for site in stored.all_sites(connection)]
