import random

import pytest

from tabletrail.config.settings import Settings
from tabletrail.schema.plan.existing import Existing
from tabletrail.schema.plan.planner import plan_site
from tabletrail.schema.plan.records import records
from tests.support.pages import ReadPages

ORIGIN = "http://site.test"


class Built(dict):
    """Each relation's rows, as dicts of PostgreSQL's input text. A foreign key holds its row's `_number`."""

    def __init__(self, planned):
        super().__init__({relation.name: [] for relation in planned.plan.relations})
        self.plan = planned.plan
        for batch in records(planned):
            names = [name for name in batch.columns if name != "_snapshot"]
            rows = zip(*(batch.columns[name] for name in names), strict=True)
            self[batch.relation.name] += [dict(zip(names, row, strict=True)) for row in rows]

    def column(self, relation, name):
        return [row[name] for row in self[relation]]

    def names(self, relation):
        return [column.name for column in self.plan.relation(relation).columns]

    def types(self, relation):
        return {column.name: column.sql for column in self.plan.relation(relation).columns}

    def rows(self, relation, *names):
        return [tuple(row[name] for name in names) for row in self[relation]]

    def keys_of(self, relation):
        return {key.name: key.references for key in self.plan.relation(relation).foreign_keys}

    def joined(self, relation, key, name):
        """For each row, a column of the row that its foreign key leads to."""
        parents = {row["_number"]: row[name] for row in self[self.keys_of(relation)[key]]}
        return [parents.get(number) for number in self.column(relation, key)]


def _build(pages, settings, seed, existing=None):
    sample, items = ReadPages(settings), list(pages.items())
    random.Random(seed).shuffle(items)
    for path, page in items:
        url = ORIGIN + path
        if isinstance(page, tuple):
            sample.add(url, *page)
        elif page.startswith("/"):
            sample.add_redirect(url, ORIGIN + page)
        else:
            sample.add(url, page)
    return Built(plan_site(sample, settings, existing or Existing()))


@pytest.fixture
def build():
    """Plans a site, and checks that neither the order of arrival nor a second run makes a difference.

    Each path has HTML, a body with its media type, or a path to redirect to. `published` is an earlier run's plan.
    """

    def run(pages, start=("/",), published=None, **settings):
        chosen = Settings(start=[ORIGIN + path for path in start], **settings)
        first, second = (_build(pages, chosen, seed, published and Existing(published)) for seed in (1, 2))
        assert (first.plan, first) == (second.plan, second)
        assert _build(pages, chosen, 1, Existing(first.plan)) == first
        return first

    return run
