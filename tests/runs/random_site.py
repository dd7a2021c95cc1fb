"""A random relational database, and a site that shows it in a randomly chosen style."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_decimal

from tests.support.html import link

SYLLABLES = "al ber cor dun el fen gal har is jor kel lun mar nor os pel quin ros sal tor".split()
THINGS = "Vessel Harbour Orchard Mill Bridge Choir Garden Quarry".split()
TEXT_HEADERS = (
    "Colour Motto Region Style Material Patron Origin Finish Season District Emblem Trade Flavour Shape Grade".split()
)
MEASURES = {
    int: "Visitors Output Capacity Volume Staff Stock Rooms Votes Seats Members Doors Steps Trees Bells Carts".split(),
    Decimal: "Price Depth Weight Rating Width Cost Rate Yield Height Share".split(),
    date: "Opened Inspected Listed Renewed Founded Visited Repaired Sold Painted Closed".split(),
}
NEXT = {"en": "Next", "de": "Weiter", "fr": "Suivant", "es": "Siguiente"}


@dataclass(eq=False)
class Entity:
    """A table of the database. Each row is a dict whose first value is unique in the whole database."""

    thing: str
    rows: list[dict] = field(default_factory=list)
    on_list: list[str] = field(default_factory=list)
    """The headers that its listing shows. The others are on the row's own page."""
    has_pages: bool = True
    links: dict[str, tuple["Entity", dict[int, list[int]]]] = field(default_factory=dict)
    children: list[tuple["Entity", dict[int, list[int]]]] = field(default_factory=list)

    def name(self, row):
        return self.rows[row][self.thing]


class Database:
    def __init__(self, rng):
        self._rng, self._names = rng, set()
        self._things = rng.sample(THINGS, len(THINGS))
        self._headers = {kind: rng.sample(names, len(names)) for kind, names in {str: TEXT_HEADERS, **MEASURES}.items()}
        self.entities = []
        self.root = self._entity(rng.randint(5, 24), listed=True)
        if rng.random() < 0.7:
            self._link(self.root, self._entity(rng.randint(2, 4), listed=False), most=1)
        if rng.random() < 0.5:
            self._link(self.root, self._entity(rng.randint(3, 4), listed=False), most=3)
        if rng.random() < 0.4:
            self._link(self.root, self.root, most=1)
        if rng.random() < 0.8:
            child = self._children(self.root, has_pages=rng.random() < 0.5)
            if child.has_pages and rng.random() < 0.6:
                self._children(child, has_pages=False)
            if rng.random() < 0.4:
                self._link(child, self.root, most=1)

    def _entity(self, size, *, listed, has_pages=True):
        rng, entity = self._rng, Entity(self._things.pop(), has_pages=has_pages)
        kinds = [rng.choice([int, Decimal, date]), rng.choice([str, int, Decimal, date])] + [str, int] * has_pages
        columns = {self._headers[kind].pop(): kind for kind in kinds}
        entity.on_list = [entity.thing, *list(columns)[:2]] if listed else []
        entity.rows = [
            {entity.thing: self._name(), **{header: self._value(kind) for header, kind in columns.items()}}
            for _ in range(size)
        ]
        self.entities.append(entity)
        return entity

    def _word(self):
        return "".join(self._rng.choices(SYLLABLES, k=self._rng.randint(2, 3))).title()

    def _name(self):
        while (name := f"{self._word()} {self._word()}") in self._names:
            pass
        self._names.add(name)
        return name

    def _value(self, kind):
        if kind is date:
            return date(1990, 1, 1) + timedelta(self._rng.randrange(12000))
        number = self._rng.randrange(10 ** self._rng.randint(1, 7))
        return {str: self._word(), int: number, Decimal: Decimal(number * 10 + 5) / 100}[kind]

    def _link(self, entity, target, most):
        rng, size = self._rng, len(target.rows)
        chosen = {row: rng.sample(range(size), rng.randint(1, most)) for row in range(len(entity.rows))}
        chosen[0] = list(range(most))  # Every target is linked, and some twice.
        chosen |= {row + 1: [row] for row in range(min(size, len(entity.rows) - 1))}
        entity.links[f"Main {target.thing.lower()}"] = target, chosen

    def _children(self, parent, *, has_pages):
        sizes = [self._rng.choice([0, 1, 2, 3, 5]) if row > 2 else 2 + row for row in range(len(parent.rows))]
        child, rows = self._entity(sum(sizes), listed=True, has_pages=has_pages), iter(range(sum(sizes)))
        parent.children.append((child, {row: [next(rows) for _ in range(size)] for row, size in enumerate(sizes)}))
        return child


class Style:
    def __init__(self, rng):
        self.language = rng.choice(list(NEXT))
        self.url = rng.choice(["/{thing}/{n}", "/show?type={thing}&id={n}", "/{thing}-{n}.html", "/{thing}/{n}/"])
        self.header = rng.choice(["<th>{}</th>", "<td><b>{}</b></td>", '<td class="head" bgcolor="#ccc">{}</td>'])
        self.key = rng.choice(["<th>{}</th>", "<td><b>{}:</b></td>", '<th scope="row">{}</th>'])
        self.title = rng.choice(["<h2>{}</h2><table>", "<table><caption>{}</caption>"])
        self.pager = rng.choice(["next", "numbers", "rel"])
        self.per_page = rng.choice([4, 10, 100])
        self.dates = rng.choice(["yyyy-MM-dd", "long"])
        self.in_layout = rng.random() < 0.3
        self.redirects = rng.random() < 0.3

    def pages(self, database):
        """Each path's HTML, or the path that it redirects to."""
        root, pages = database.root, {}
        starts = range(0, len(root.rows), self.per_page)
        for number, first in enumerate(starts, 1):
            table = self._listing(root, range(first, min(first + self.per_page, len(root.rows))))
            pages[f"/list?page={number}"] = self._page("Register", table + self._pager(number, len(starts)))
        for entity in (entity for entity in database.entities if entity.has_pages):
            for row in range(len(entity.rows)):
                tables = [self._listing(child, rows[row]) for child, rows in entity.children if rows[row]]
                path = self._path(entity, row)
                if self.redirects and row % 3 == 0:
                    pages[path] = path = self._path(entity, row + 1000)
                pages[path] = self._page(entity.name(row), self._details(entity, row) + "".join(tables))
        return pages

    def _path(self, entity, row):
        return self.url.format(thing=entity.thing.lower(), n=row + 1)

    def _link(self, entity, row):
        return link(self._path(entity, row).replace("&", "&amp;"), entity.name(row))

    def _text(self, value):
        if isinstance(value, date):
            return format_date(value, self.dates, self.language)
        return value if isinstance(value, str) else format_decimal(value, locale=self.language)

    def _listing(self, entity, rows):
        lines = ["".join(map(self.header.format, [*entity.on_list, *entity.links]))]
        for row in rows:
            cells = [self._text(entity.rows[row][header]) for header in entity.on_list]
            cells[0] = self._link(entity, row) if entity.has_pages else cells[0]
            cells += [", ".join(self._link(to, n) for n in chosen[row]) for to, chosen in entity.links.values()]
            lines.append("".join(f"<td>{cell}</td>" for cell in cells))
        return self.title.format(f"{entity.thing} records") + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

    def _details(self, entity, row):
        pairs = [(key, value) for key, value in entity.rows[row].items() if key not in entity.on_list[1:]]
        lines = (f"<tr>{self.key.format(key)}<td>{self._text(value)}</td></tr>" for key, value in pairs)
        return f"<table>{''.join(lines)}</table>"

    def _pager(self, number, last):
        if self.pager == "numbers":
            return "<p>" + " ".join(link(f"?page={n}", n) if n != number else str(n) for n in range(1, last + 1))
        onward = f'<a rel="next" href="?page={number + 1}">→</a>'
        return (onward if self.pager == "rel" else link(f"?page={number + 1}", NEXT[self.language])) * (number < last)

    def _page(self, title, body):
        menu = f"<ul><li>{link('/list?page=1', 'Home')}<li>{link('/about', 'About')}</ul>"
        main = f"<h1>{title}</h1>{body}"
        body = (
            f"<table><tr><td>{menu}</td><td>{main}</td></tr></table>" if self.in_layout else f"<nav>{menu}</nav>{main}"
        )
        return f'<!doctype html><html lang="{self.language}"><meta charset="utf-8"><title>{title} | Shire</title>{body}'
