import pytest

import tabletrail
from tests.support.html import details, link, listing, page
from tests.support.postgres import sql
from tests.support.site import Response

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin Auk Shag Eider Diver Grebe Heron".split()


class Fleet:
    """A site made from `ships`, which a test may change between crawls: a list in pages of five, and a page a ship."""

    def __init__(self, serve, db):
        self.db = db
        self.ships = {
            n: {
                "list": {"Tonnage": 100 + n},
                "details": {"Builder": f"{name} Yard", "Crew": 5 + n},
                "voyages": [["Alby", 10 + n], ["Bray", 20 + n]],
            }
            for n, name in enumerate(NAMES)
        }
        self.overrides = {}
        self.server = serve({"*": self.answer})

    def answer(self, request):
        pages = {f"/ship/{n}": self._ship(n) for n in self.ships} | self._lists() | self.overrides
        return pages.get(request.path, Response("Not found", 404))

    def _lists(self):
        headers = list({header: None for ship in self.ships.values() for header in ship["list"]})
        rows = [
            [link(f"/ship/{n}", NAMES[n]), *(ship["list"].get(header, "") for header in headers)]
            for n, ship in self.ships.items()
        ]
        pages = {}
        for number, first in enumerate(range(0, len(rows), 5), 1):
            more = link(f"/ships?page={number + 1}", "Next") if first + 5 < len(rows) else ""
            path = "/ships" if number == 1 else f"/ships?page={number}"
            pages[path] = page("Ships", listing(["Ship", *headers], rows[first : first + 5]), more)
        return pages

    def _ship(self, n):
        ship = self.ships[n]
        return page(NAMES[n], details(ship["details"]), listing(["Port", "Cargo"], ship["voyages"], "Voyages"))

    @property
    def url(self):
        return self.server.url("/ships")

    def crawl(self, **options):
        return tabletrail.crawl(self.url, name="fleet", db=self.db, delay=0, **options)

    def sql(self, statement, parameters=None):
        return sql(self.db, statement, parameters)

    def dump(self, schema="fleet"):
        names = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = %s AND tablename !~ '^_'", [schema])
        return {name: self.sql(f"SELECT * FROM {schema}.{name} ORDER BY _id") for (name,) in names}


@pytest.fixture
def fleet(serve, db):
    return Fleet(serve, db)
