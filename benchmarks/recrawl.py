"""Counts the requests of a recrawl, with and without --max-age. Run: python -m benchmarks.recrawl"""

import random

import tabletrail
from tests.support.html import details, link, listing, page
from tests.support.postgres import sql, temporary_cluster
from tests.support.site import Site

BOOKS, PER_PAGE, CHANGED_SHARE, DAYS = 1000, 50, 0.01, 30
A_DAY_PASSES = "UPDATE _tabletrail.page SET read_at = read_at - interval '1 day'"


def library(copies: list[int]) -> dict[str, str]:
    pages = {
        f"/book/{n}": page(f"Book {n}", details({"Shelf": f"Q{n}", "Held": held})) for n, held in enumerate(copies)
    }
    rows = [[link(f"/book/{n}", f"Book {n}"), held] for n, held in enumerate(copies)]
    for number, first in enumerate(range(0, BOOKS, PER_PAGE), 1):
        pager = link(f"/books?page={number + 1}", "Next") if first + PER_PAGE < BOOKS else ""
        pages[f"/books?page={number}"] = page(
            "Books", listing(["Book", "Copies"], rows[first : first + PER_PAGE]), pager
        )
    return pages


def main() -> None:
    rng, copies = random.Random(1), [1] * BOOKS
    server = Site(library(copies))
    with temporary_cluster() as cluster:
        db = cluster.start()

        def requests_after_a_day(max_age: str | None) -> int:
            for number in rng.sample(range(BOOKS), round(BOOKS * CHANGED_SHARE)):
                copies[number] += 1
            server.pages.update(library(copies))
            server.requests.clear()
            site = tabletrail.crawl(server.url("/books?page=1"), name="library", db=db, delay=0, max_age=max_age)
            assert site.query("SELECT sum(held) FROM book_details")[0][0] == sum(copies), "a change was missed"
            sql(db, A_DAY_PASSES)
            return len(server.paths)

        print(
            "| Daily recrawl | Requests, first day | Most in a day | Mean share of a whole recrawl |\n|---|--:|--:|--:|"
        )
        for max_age in ("7d", "30d"):
            whole = requests_after_a_day(None)
            counts = [requests_after_a_day(max_age) for _ in range(DAYS)]
            print(f"| `--max-age {max_age}` | {counts[0]:,} | {max(counts):,} | {sum(counts) / DAYS / whole:.1%} |")
        print(f"| Whole | {whole:,} | {whole:,} | 100% |")
    server.close()


if __name__ == "__main__":
    main()
