"""Random databases, shown as sites and crawled, come back with the same rows and joins."""

import random

import pytest

import tabletrail
from tests.runs.random_site import Database, Style
from tests.support.site import redirect

SEEDS = range(12)


class Crawled:
    def __init__(self, site):
        self.plan = site.plan()
        self.rows = {name: {row["_id"]: row for row in site.table(name).to_dicts()} for name in site.relations}

    def relation_of(self, entity):
        """The first relation that has a column for the entity's names."""
        return next(name for name, rows in self.rows.items() if entity.thing.lower() in rows[1])

    def values(self, entity):
        """Each row's values, with those of its own page."""
        name = self.relation_of(entity)
        rows = {id: dict(row) for id, row in self.rows[name].items()}
        for relation in self.plan.relations:
            for key in relation.foreign_keys:
                if key.references == name and [key.source] in relation.unique:
                    for detail in self.rows[relation.name].values():
                        rows[detail[key.name]] = detail | rows[detail[key.name]]
        return [{header: row.get(header.lower()) for header in entity.rows[0]} for row in rows.values()]

    def joins(self, entity, other):
        """For each declared way from one entity to another, the pairs of names that it joins."""
        ours, theirs = self.relation_of(entity), self.relation_of(other)
        for relation in self.plan.relations:
            lefts = ["_id"] * (relation.name == ours) + [k.name for k in relation.foreign_keys if k.references == ours]
            for left in lefts:
                for key in (key for key in relation.foreign_keys if key.references == theirs):
                    yield sorted(
                        (
                            self.rows[ours][row[left]][entity.thing.lower()],
                            self.rows[theirs][row[key.name]][other.thing.lower()],
                        )
                        for row in self.rows[relation.name].values()
                        if row[left] and row[key.name]
                    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_database_comes_back(seed, serve, db):
    rng = random.Random(seed)
    database, style = Database(rng), Style(rng)
    pages = {path: redirect(page) if page[0] == "/" else page for path, page in style.pages(database).items()}
    site = tabletrail.crawl(serve(pages).url("/list?page=1"), name="shire", db=db, delay=0)
    assert site.report.complete
    crawled = Crawled(site)
    for entity in database.entities:
        assert sorted(crawled.values(entity), key=lambda row: row[entity.thing]) == sorted(
            entity.rows, key=lambda row: row[entity.thing]
        )
        for target, chosen in entity.links.values():
            pairs = [(entity.name(row), target.name(n)) for row, found in chosen.items() for n in found]
            assert sorted(pairs) in crawled.joins(entity, target)
        for child, rows in entity.children:
            pairs = [(child.name(n), entity.name(row)) for row, found in rows.items() for n in found]
            assert sorted(pairs) in crawled.joins(child, entity)
    junctions = sum(max(map(len, chosen.values())) > 1 for e in database.entities for _, chosen in e.links.values())
    details = sum(entity.has_pages and bool(entity.on_list) for entity in database.entities)
    assert len(site.relations) == len(database.entities) + details + junctions
