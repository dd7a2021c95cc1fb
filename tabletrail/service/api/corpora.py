"""Corpora, and searching the tables of any site."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from aiohttp import web
from msgspec import Struct

from tabletrail import corpus
from tabletrail.corpus.exporting import write_table
from tabletrail.output.formats import Row
from tabletrail.output.report import Exported
from tabletrail.service import jobs
from tabletrail.service.api.data import download
from tabletrail.service.jobs.corpora import submit_load
from tabletrail.service.jobs.requests import ArchiveRequest, DatasetRequest, WikiRequest
from tabletrail.service.openapi import Media
from tabletrail.service.routing import Call, Limit, Offset, Routes
from tabletrail.store.corpus.datasets import DatasetSummary
from tabletrail.store.jobs.log import Job

routes = Routes()


class TableSearch(corpus.Query, kw_only=True):
    dataset: str = ""
    offset: Offset = 0
    limit: Limit = 20


class DatasetChoice(Struct, forbid_unknown_fields=True):
    dataset: str = ""


class TableExport(DatasetChoice, kw_only=True):
    format: Literal["csv", "jsonl", "parquet"]


class Promotion(DatasetChoice):
    relation: str = ""


class JoinQuery(Struct, forbid_unknown_fields=True):
    table: str
    column: str
    min_overlap: float = 0.5
    limit: Limit = 20


class FoundTable(Struct):
    columns: list[str]
    types: list[str]
    rows: list[Row]
    metadata: dict[str, Any]


@routes.route("POST", "/api/wikis", status=202)
def load_wiki(call: Call, body: WikiRequest) -> Job:
    """Load a MediaWiki into a corpus, or bring it up to date."""
    with call.connection() as connection:
        return submit_load(connection, body)


@routes.route("POST", "/api/archives", status=202)
def load_archives(call: Call, body: ArchiveRequest) -> Job:
    """Load archives into a corpus."""
    with call.connection() as connection:
        return submit_load(connection, body)


@routes.route("GET", "/api/sites/{name}/tables", slow=True)
def search(call: Call, name: str, query: TableSearch) -> corpus.Found:
    """Find tables by their words, size, layout and types.

    A crawled site's tables are indexed by the first search after each run.
    """
    site = call.site(name)
    return corpus.search(query, site.name, call.url, dataset=query.dataset, limit=query.limit, offset=query.offset)


@routes.route("GET", "/api/sites/{name}/tables/{table}", slow=True)
def get_table(call: Call, name: str, table: str, query: DatasetChoice) -> FoundTable:
    """Get a table that a search found."""
    found = corpus.read_table(table, call.site(name).name, call.url, dataset=query.dataset)
    return FoundTable(found.columns, found.types, list(found.rows), found.metadata)


@routes.route("GET", "/api/sites/{name}/tables/{table}/export", slow=True)
def export_table(
    call: Call, name: str, table: str, query: TableExport
) -> Annotated[web.Response, Media(("application/octet-stream",))]:
    """Download one table's typed rows."""
    found = corpus.read_table(table, call.site(name).name, call.url, dataset=query.dataset)
    with tempfile.TemporaryDirectory(prefix="tabletrail-") as folder:
        write_table(found, path := Path(folder, f"table.{query.format}"), Exported(path, query.format))
        return download(path, found.metadata["id"])


@routes.route("GET", "/api/sites/{name}/joins", slow=True)
def find_joins(call: Call, name: str, query: JoinQuery) -> list[corpus.JoinableColumn]:
    """Find the tables, in any corpus or site, that hold most of a column's values.

    `table` is a relation's name or a table's id.
    """
    site = call.site(name).name
    return corpus.find_joins(
        query.table, query.column, site, call.url, min_overlap=query.min_overlap, limit=query.limit
    )


@routes.route("POST", "/api/sites/{name}/tables/{table}/promote", slow=True)
def promote_table(call: Call, name: str, table: str, body: Promotion) -> Promotion:
    """Copy a table to a relation of its own."""
    made = corpus.promote(table, call.site(name).name, call.url, relation=body.relation, dataset=body.dataset)
    return Promotion(body.dataset, made)


@routes.route("GET", "/api/sites/{name}/export-tables", slow=True)
def export_tables(call: Call, name: str, query: TableExport) -> Annotated[web.Response, Media(("application/zip",))]:
    """Download every table, with its metadata."""
    with tempfile.TemporaryDirectory(prefix="tabletrail-") as folder:
        path = Path(folder, "export")
        corpus.export_tables(path, query.format, call.site(name).name, call.url, dataset=query.dataset)
        return download(path, query.dataset or name)


@routes.route("GET", "/api/sites/{name}/stats", slow=True)
def get_stats(call: Call, name: str, query: DatasetChoice) -> corpus.Stats:
    """Get a site's tables in figures."""
    return corpus.stats(call.site(name).name, call.url, dataset=query.dataset)


@routes.route("GET", "/api/sites/{name}/datasets")
def list_datasets(call: Call, name: str) -> list[DatasetSummary]:
    """List a site's datasets."""
    return corpus.list_datasets(call.site(name).name, call.url)


@routes.route("POST", "/api/sites/{name}/datasets", status=202)
def make_dataset(call: Call, name: str, body: DatasetRequest) -> Job:
    """Make a dataset by filters."""
    site = call.site(name)
    with call.connection() as connection:
        return jobs.submit(connection, body, "shares", site=site.name)


@routes.route("DELETE", "/api/sites/{name}/datasets/{dataset}")
def drop_dataset(call: Call, name: str, dataset: str) -> None:
    """Remove a dataset."""
    corpus.drop_dataset(dataset, call.site(name).name, call.url)
