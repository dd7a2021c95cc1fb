"""A generated site: a paginated catalogue, and for each book a 25 KB page with its details and 20 loans.

`python -m benchmarks.library_site PORT BOOKS` serves it on loopback. It answers 304 to a conditional request.
"""

import random
import sys
from datetime import date, timedelta

from aiohttp import web

PER_PAGE, LOANS, PUBLISHERS = 50, 20, 20
SYLLABLES = "ba cor di el fan gu hes ir jo ku lem mo nis or pa qui ros su tal ven".split()
HEAD = '<!doctype html><html lang="en-GB"><title>Library</title>'
ETAG = '"1"'


class Library:
    def __init__(self, books: int) -> None:
        self._rng = random.Random(books)
        self._menu = "".join(f'<li><a href="/subject/{n}">{self._words(2)}</a></li>' for n in range(90))
        self._prose = "".join(f"<p>{self._words(60).lower()}</p>" for _ in range(32))
        self._branches = [self._words(1) for _ in range(40)]
        self._bodies = {f"/publisher/{n}": self._publisher() for n in range(PUBLISHERS)}
        rows = [self._book(n) for n in range(books)]
        for number, first in enumerate(range(0, books, PER_PAGE), 1):
            pager = f'<a rel="next" href="?page={number + 1}">Next</a>' * (first + PER_PAGE < books)
            table = _listing(["Book", "Publisher", "Copies"], rows[first : first + PER_PAGE])
            self._bodies[f"/books?page={number}"] = f"<h1>Books</h1>{table}{pager}"

    def _words(self, count: int) -> str:
        return " ".join("".join(self._rng.choices(SYLLABLES, k=self._rng.randint(2, 4))) for _ in range(count)).title()

    def _day(self) -> str:
        return f"{date(2010, 1, 1) + timedelta(self._rng.randrange(5000)):%d %b %Y}"

    def _publisher(self) -> str:
        return f"<h1>{self._words(2)}</h1>" + _details({"City": self._words(1), "Founded": self._day()})

    def _book(self, number: int) -> list[object]:
        rng, title, publisher = self._rng, self._words(3), self._rng.randrange(PUBLISHERS)
        details = {
            "Series": self._words(2),
            "Printed": self._day(),
            "Pages": rng.randint(40, 1400),
            "Shelf": f"Q{number}",
        }
        loans = [
            [
                self._day(),
                rng.choice(self._branches),
                rng.randint(1, 60),
                f"£{rng.uniform(0, 1200):,.2f}",
                self._words(2),
            ]
            for _ in range(LOANS)
        ]
        table = _listing(["Lent", "Branch", "Days", "Fine", "Remark"], loans)
        self._bodies[f"/book/{number}"] = f"<h1>{title}</h1>{_details(details)}<h2>Loans</h2>{table}"
        links = f'<a href="/book/{number}">{title}</a>', f'<a href="/publisher/{publisher}">Press {publisher}</a>'
        return [*links, f"{rng.randint(1, 3000):,}"]

    async def answer(self, request: web.Request) -> web.Response:
        body = self._bodies.get(request.path_qs)
        if body is None or request.headers.get("If-None-Match") == ETAG:
            return web.Response(status=304 if body else 404)
        page = f"{HEAD}<nav><ul>{self._menu}</ul></nav>{body}{self._prose}"
        return web.Response(text=page, content_type="text/html", headers={"ETag": ETAG})


def _listing(headers: list[str], rows: list[list[object]]) -> str:
    lines = ["".join(f"<th>{header}</th>" for header in headers)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _details(pairs: dict[str, object]) -> str:
    return "<table>" + "".join(f"<tr><th>{key}</th><td>{value}</td></tr>" for key, value in pairs.items()) + "</table>"


if __name__ == "__main__":
    app = web.Application()
    app.router.add_get("/{path:.*}", Library(int(sys.argv[2])).answer)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None, print=None)
