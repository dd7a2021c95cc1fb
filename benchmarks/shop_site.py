"""A generated shop with no table: cards that lead to product pages, and its reviews as JSON and behind a POST pager.

`python -m benchmarks.shop_site PORT PRODUCTS` serves it on loopback.
"""

import random
import sys
from datetime import date, timedelta

from aiohttp import web

from benchmarks.library_site import SYLLABLES

CARDS_A_PAGE, REVIEWS_A_PAGE, REVIEWS_A_PRODUCT = 48, 100, 10


class Shop:
    def __init__(self, count: int) -> None:
        rng = self._rng = random.Random(count)
        menu = "".join(f'<li class="item"><a href="/aisle/{n}">{self._words(2)}</a></li>' for n in range(90))
        small_print = "".join(f"<p>{self._words(40).lower()}</p>" for _ in range(8))
        self._around = f"<header><nav><ul>{menu}</ul></nav></header><main>%s</main><footer>{small_print}</footer>"
        brands = [self._words(1) for _ in range(30)]
        self._products = [
            (self._words(3), rng.choice(brands), f"£{rng.uniform(2, 900):.2f}", self._day(), self._words(50).lower())
            for _ in range(count)
        ]
        self._reviews = [
            {"id": n, "author": self._words(2), "stars": rng.randint(1, 5), "day": self._day(), "text": self._words(9)}
            for n in range(1, count * REVIEWS_A_PRODUCT + 1)
        ]

    def _words(self, count: int) -> str:
        return " ".join("".join(self._rng.choices(SYLLABLES, k=self._rng.randint(2, 4))) for _ in range(count)).title()

    def _day(self) -> str:
        return (date(2015, 1, 1) + timedelta(self._rng.randrange(3000))).isoformat()

    def _page(self, title: str, body: str) -> web.Response:
        head = f'<!doctype html><html lang="en-GB"><title>{title}</title>'
        return web.Response(text=head + self._around % f"<h1>{title}</h1>{body}", content_type="text/html")

    async def cards(self, request: web.Request) -> web.Response:
        number = int(request.query.get("page", 1))
        first = (number - 1) * CARDS_A_PAGE
        cards = "".join(
            f'<article class="card"><img src="/photo/{n}.jpg" alt=""><h2><a href="/product/{n}">{name}</a></h2>'
            f'<span class="brand">{brand}</span> <span class="price">{price}</span></article>'
            for n, (name, brand, price, *_) in enumerate(self._products[first : first + CARDS_A_PAGE], first)
        )
        pager = (
            f'<a rel="next" href="?page={number + 1}">Next</a>' if first + CARDS_A_PAGE < len(self._products) else ""
        )
        return self._page("Products", f'<div class="grid">{cards}</div>{pager}')

    async def product(self, request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        name, _, _, added, description = self._products[number]
        fields = {"Code": f"P-{number}", "Added": added, "Weight": f"{number % 900 + 20} g", "In stock": number % 70}
        rows = "".join(f"<div><b>{label}:</b> <span>{value}</span></div>" for label, value in fields.items())
        return self._page(name, f'<div class="facts">{rows}</div><p class="description">{description}</p>')

    def _some_reviews(self, number: int) -> tuple[list[dict[str, object]], bool]:
        end = number * REVIEWS_A_PAGE
        return self._reviews[end - REVIEWS_A_PAGE : end], end < len(self._reviews)

    async def api(self, request: web.Request) -> web.Response:
        reviews, goes_on = self._some_reviews(number := int(request.query.get("page", 1)))
        following = str(request.url.with_query(page=number + 1)) if goes_on else None
        return web.json_response({"count": len(self._reviews), "next": following, "results": reviews})

    async def posted(self, request: web.Request) -> web.Response:
        reviews, goes_on = self._some_reviews(number := int((await request.post()).get("page", 1)))
        items = "".join(
            '<li class="review"><b class="author">{author}</b> <span class="stars">{stars}</span> '
            '<time>{day}</time><p class="text">{text}</p></li>'.format_map(review)
            for review in reviews
        )
        pager = f'<form method="post"><button name="page" value="{number + 1}">Next</button></form>' if goes_on else ""
        return self._page("Reviews", f"<ul>{items}</ul>{pager}")


if __name__ == "__main__":
    shop, app = Shop(int(sys.argv[2])), web.Application()
    app.router.add_get("/products", shop.cards)
    app.router.add_get("/product/{number}", shop.product)
    app.router.add_get("/api/reviews", shop.api)
    app.router.add_route("*", "/reviews", shop.posted)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None, print=None)
