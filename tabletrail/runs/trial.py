"""What a site would become under other corrections, worked out from its stored pages. Nothing is changed."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec

from tabletrail.config.corrections import Document, to_settings
from tabletrail.crawler.gather import reread_on
from tabletrail.errors import UsageError
from tabletrail.extract.html.document import parse
from tabletrail.extract.tagger.report import Example
from tabletrail.runs.options import public
from tabletrail.runs.plan import Samples, sample_rows
from tabletrail.runs.report import doubts
from tabletrail.schema.plan.model import Plan
from tabletrail.schema.plan.planner import Existing, plan_site
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.publish.existing import existing
from tabletrail.store.query.browse import stored_body
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite, locked


class Trial(NamedTuple):
    plan: Plan
    samples: Samples
    notices: list[str]


def try_out(connection: Connection, site: StoredSite, corrections: Document, tick: Callable[[], None]) -> Trial:
    """`tick` is called now and then, and may raise to give up."""
    settings = public(to_settings({**corrections, "name": site.name}))
    with locked(connection, site.name), connection.transaction(force_rollback=True):
        reread_on(connection, site.id, settings, tick)
        published = existing(connection, site) if site.plan and not site.plan.provisional else Existing()
        planned = plan_site(StoredPages(connection, site.id, tick), settings, published)
        return Trial(planned.plan, sample_rows(planned), [*planned.notes, *doubts(planned.plan)])


def with_tagger(
    connection: Connection,
    site: StoredSite,
    corrections: Document,
    column: str,
    examples: Mapping[str, Mapping[str, str]],
) -> Document:
    """With one more tagger, learnt from the value of each field on some stored pages.

    It reads the pages behind the link `column`, or with none, those in the first example's folder.
    """
    from tabletrail.extract.tagger.learn.lesson import ExamplePage, learn_from

    pages = []
    for url, fields in examples.items():
        if (stored := stored_body(connection, site.id, url)) is None:
            raise UsageError(f"{site.name} has no stored copy of {url}")
        values = {name: [Example(text)] for name, text in fields.items()}
        pages.append(ExamplePage(url, parse(stored[0], url, stored[1]), values))
    folder = next(iter(examples)).rstrip("/").rpartition("/")[0]
    learnt = {"column": column} if column else {"pattern": "^" + re.escape(f"{folder}/")}
    learnt["content"] = msgspec.json.encode(learn_from(pages).tagger, order="deterministic").decode()
    return corrections | {"taggers": [*corrections.get("taggers", []), learnt]}
