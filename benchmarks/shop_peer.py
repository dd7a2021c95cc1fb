"""What a skilled user writes for the shop: a tuned Scrapy spider with parsel selectors, and one COPY for each table.

Run: python -m benchmarks.shop_peer cards|json|posted URL DB
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import psycopg
import scrapy

from benchmarks.peers import run

TABLES = {
    "products": "url text PRIMARY KEY, name text, brand text, price numeric",
    "details": "url text REFERENCES products, code text, added date, weight_g int, in_stock int, description text",
    "reviews": "author text, stars int, day date, text text",
}
rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)


class Cards(scrapy.Spider):
    def parse(self, response: Any) -> Iterator[scrapy.Request]:
        for card in response.css("article.card"):
            url = response.urljoin(card.css("h2 a::attr(href)").get())
            name, brand, price = (card.css(f"{part}::text").get() for part in ("h2 a", ".brand", ".price"))
            rows["products"].append((url, name, brand, price.removeprefix("£")))
            yield scrapy.Request(url, self.product)
        yield from response.follow_all(css="a[rel=next]")

    def product(self, response: Any) -> None:
        code, added, weight, stock = response.css(".facts span::text").getall()
        description = response.css(".description::text").get()
        rows["details"].append((response.url, code, added, weight.removesuffix(" g"), stock, description))


class Json(scrapy.Spider):
    def parse(self, response: Any) -> Iterator[scrapy.Request]:
        found = response.json()
        rows["reviews"] += [(each["author"], each["stars"], each["day"], each["text"]) for each in found["results"]]
        if found["next"]:
            yield scrapy.Request(found["next"])


class Posted(scrapy.Spider):
    def parse(self, response: Any) -> Iterator[scrapy.Request]:
        for review in response.css("li.review"):
            parts = (".author", ".stars", "time", ".text")
            rows["reviews"].append(tuple(review.css(f"{part}::text").get() for part in parts))
        if number := response.css("button::attr(value)").get():
            yield scrapy.FormRequest(response.url, formdata={"page": number})


def main(kind: str, url: str, db: str) -> None:
    run({"cards": Cards, "json": Json, "posted": Posted}[kind], start_urls=[url])
    assert rows, "the spider found nothing"
    with psycopg.connect(db) as connection:
        connection.execute(f"DROP TABLE IF EXISTS {', '.join(TABLES)}")
        for name, found in rows.items():
            connection.execute(f"CREATE TABLE {name} ({TABLES[name]})")
            with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in found:
                    copy.write_row(row)


if __name__ == "__main__":
    main(*sys.argv[1:])
