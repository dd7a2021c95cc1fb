"""Claiming a corpus, and the log of its loads. Several may run at once."""

from datetime import datetime
from typing import Any

import msgspec
from psycopg import sql

from tabletrail.config.settings import Settings
from tabletrail.schema.plan.model import Plan
from tabletrail.store.corpus.datasets import whole_dataset
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import LOCK_SPACE, StoredSite, claim_site, find_site, save_plan

_CLAIMS = LOCK_SPACE + 0x101

_VIEWS = """
CREATE SCHEMA {schema};
CREATE VIEW {schema}.pages AS
    SELECT url, page_id, title, captured_at, nullif(problem, '') AS problem FROM _tabletrail.corpus_page
    WHERE dataset_id = {dataset} AND (present OR problem <> '');
CREATE VIEW {schema}.tables AS
    SELECT id, url, page_id, title, language, position, caption, heading, layout, rows, columns, headers, types,
        content ->> 'row_labels' AS row_labels, content ->> 'before' AS before, content ->> 'after' AS after,
        content -> 'rows' AS cells, kind
    FROM _tabletrail.corpus_content WHERE dataset_id = {dataset}
"""


def claim_corpus(connection: Connection, settings: Settings) -> StoredSite:
    """The corpus, made if it is new."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_CLAIMS, settings.name])
        site = claim_site(connection, settings, kind="corpus")
        if site.plan is None:
            dataset = whole_dataset(connection, site)
            connection.execute(sql.SQL(_VIEWS).format(schema=sql.Identifier(site.name), dataset=dataset))
            save_plan(connection, site, Plan([]))
    return find_site(connection, site.name)


def start_load(connection: Connection, site: StoredSite, job: str, report: object) -> int:
    """Call this with the job locked, when any run of it that is still marked as running must have been killed."""
    connection.execute(
        """UPDATE _tabletrail.run SET status = 'interrupted'
        WHERE site_id = %s AND status = 'running' AND report ->> 'job' = %s""",
        [site.id, job],
    )
    [(run_id,)] = connection.execute(
        "INSERT INTO _tabletrail.run (site_id, report) VALUES (%s, %s) RETURNING id",
        [site.id, msgspec.json.encode(report).decode()],
    )
    return int(run_id)


def latest_loads(connection: Connection, site: StoredSite) -> list[tuple[str, datetime, dict[str, Any]]]:
    """The status, start and report of the last run of each source and chunk, the latest first."""
    return connection.execute(
        """SELECT status, started_at, report FROM (
            SELECT DISTINCT ON (report ->> 'job') * FROM _tabletrail.run WHERE site_id = %s AND report ? 'job'
            ORDER BY report ->> 'job', id DESC
        ) AS latest ORDER BY id DESC""",
        [site.id],
    ).fetchall()


def other_wiki(connection: Connection, site: StoredSite, wiki: str) -> str | None:
    """An article's address, if the corpus has articles and none of them is of this wiki.

    `wiki` is what its articles' addresses begin with, after the scheme.
    """
    found = connection.execute(
        """WITH articles AS NOT MATERIALIZED (
            SELECT url FROM _tabletrail.corpus_page WHERE dataset_id = %s AND page_id IS NOT NULL
        ) SELECT url FROM articles
        WHERE NOT EXISTS (SELECT FROM articles WHERE starts_with(split_part(url, '://', 2), %s || '/')) LIMIT 1""",
        [whole_dataset(connection, site), wiki],
    ).fetchone()
    return str(found[0]) if found else None


def problem_pages(connection: Connection, site: StoredSite) -> list[tuple[str, str]]:
    """Each page that was not read in full, and why."""
    return connection.execute(
        """SELECT url, problem FROM _tabletrail.corpus_page
        WHERE dataset_id = %s AND problem <> '' ORDER BY url COLLATE "C" """,
        [whole_dataset(connection, site)],
    ).fetchall()
