"""A site goes through random edits, outages and cut replies, and is crawled after each. Nothing good is ever lost."""

import gzip
import random
from contextlib import suppress

import pytest

import tabletrail
from tabletrail.errors import CrawlError
from tests.runs.random_site import SYLLABLES
from tests.support.html import details, link, listing, page
from tests.support.postgres import sql
from tests.support.site import Response, redirect

SEEDS, DAYS, PER_PAGE = range(2), 9, 4
PORTS = ["Alby", "Bray", "Cove", "Dale"]
QUERIES = {
    "ships": "SELECT s._id, ship, tonnes FROM {ships} s",
    "voyages": "SELECT v._id, ship || ' ' || date, cargo FROM {voyages} v JOIN {ships} s ON s._id = ship_id",
}


class Register:
    """A list of ships in pages, and a page of voyages for each. Links give a ship's number or its place."""

    def __init__(self, rng, links_by_place):
        self.rng, self.links_by_place, self.ships, self.count = rng, links_by_place, [], 0
        for _ in range(14):
            self.add_ship()

    def add_ship(self):
        self.count += 1
        name = f"{SYLLABLES[self.count % 20]}{SYLLABLES[self.count // 20]}a".title()
        ship = {"number": self.count, "name": name, "tonnes": self.rng.randrange(10**6), "voyages": {}}
        self.ships.insert(self.rng.randint(0, len(self.ships)), ship)
        for _ in range(3):
            self.set_voyage(ship)

    def set_voyage(self, ship):
        ship["voyages"][f"2024-{self.rng.randint(1, 12):02}-{self.rng.randint(13, 28)}"] = self.rng.randrange(1000)

    def edit(self):
        ship = self.rng.choice(self.ships)
        match self.rng.randrange(6):
            case 0:
                self.add_ship()
            case 1:
                self.ships.remove(ship)
            case 2:
                ship["tonnes"] += 1
            case 3:
                self.set_voyage(ship)
            case 4 if len(ship["voyages"]) > 1:
                ship["voyages"].popitem()
            case 5:
                ship["voyages"] = {date: cargo + 1 for date, cargo in ship["voyages"].items()}

    def truth(self):
        voyages = {f"{s['name']} {date}": cargo for s in self.ships for date, cargo in s["voyages"].items()}
        return {"ships": {ship["name"]: ship["tonnes"] for ship in self.ships}, "voyages": voyages}

    def pages(self):
        pages, rows = {}, []
        for place, ship in enumerate(self.ships):
            path = f"/ship?row={place}" if self.links_by_place else f"/ship/{ship['number']}"
            rows.append([link(path, ship["name"]), PORTS[ship["number"] % 4], f"{ship['tonnes']:,}"])
            voyages = [[date, PORTS[int(date[-1]) % 4], cargo] for date, cargo in ship["voyages"].items()]
            facts = details({"Builder": f"{ship['name']} Yard", "Crew": 5 + ship["number"]})
            pages[path] = page(ship["name"], facts, listing(["Date", "Bound for", "Cargo"], voyages, "Voyages"))
        for number, first in enumerate(range(0, len(rows), PER_PAGE), 1):
            more = link(f"/ships?page={number + 1}", "Next") if first + PER_PAGE < len(rows) else ""
            table = listing(["Ship", "Port", "Tonnes"], rows[first : first + PER_PAGE])
            pages["/ships" if number == 1 else f"/ships?page={number}"] = page("Ships", table, more)
        return pages

    def outage(self, pages, known):
        """One broken page among those that an earlier crawl has read."""
        is_list = self.rng.random() < 0.6
        path = self.rng.choice([path for path in pages if path in known and path.startswith("/ships") == is_list])
        html = pages[path]
        faults = [
            Response("Not found", 404),
            Response("No", 403),
            page("Error", "<p>Try later.</p>"),
            Response(gzip.compress(html.encode())[:-40], headers={"Content-Encoding": "gzip"}),
            html[: html.rindex("<tbody>")] + "</table>",
        ]
        if is_list and path != "/ships":
            faults += [redirect("/ships"), pages["/ships"]]
        if f"/ships?page={int(path.partition('page=')[2] or 1) + 1}" in known and is_list:
            faults.append(html.partition('<a href="/ships?page')[0])
        return {path: self.rng.choice(faults)}


def published(db, moment=None):
    """For each relation, the `_id` and the value of each thing."""
    names = {name: f"fleet.{name}_as_of('{moment}')" if moment else f"fleet.{name}" for name in QUERIES}
    return {name: sorted(sql(db, query.format(**names))) for name, query in QUERIES.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_good_is_lost_and_a_complete_run_is_right(serve, db, seed):
    rng = random.Random(seed)
    register, server = Register(rng, links_by_place=seed % 2), serve({})
    things, states, known, was_broken = {}, {}, {}, True
    for _ in range(DAYS):
        for _ in range(rng.randint(0, 3)):
            register.edit()
        pages = register.pages()
        # The same fault on two days running would count as evidence.
        was_broken = not was_broken and rng.random() < 0.8
        server.pages = pages | (register.outage(pages, known) if was_broken else {})
        known = known if was_broken else pages
        try:
            site = tabletrail.crawl(server.url("/ships"), name="fleet", db=db, delay=0)
            is_complete = site.report.complete
        except CrawlError:
            is_complete = False
        if was_broken and rng.random() < 0.3:
            with suppress(CrawlError):
                tabletrail.open_site("fleet", db=db).build()

        before, state = next(reversed(states.values()), {}), published(db)
        states[sql(db, "SELECT clock_timestamp()")[0][0]] = state
        for name, shown in register.truth().items():
            now = {thing: id for id, thing, _ in state[name]}
            assert len(now) == len(state[name])
            assert all(now.get(thing) == id for id, thing, _ in before.get(name, ()) if thing in shown)
            assert all(things.setdefault((name, id), thing) == thing for thing, id in now.items())
            assert not is_complete or {thing: value for _, thing, value in state[name]} == shown
    assert all(published(db, moment) == state for moment, state in states.items())
