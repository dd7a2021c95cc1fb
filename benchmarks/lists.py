"""Times crawls of sites without tables, beside a spider written for each. Run: python -m benchmarks.lists"""

import json
import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

import tabletrail
from benchmarks.harness import ROUNDS, TABLETRAIL, python, seconds, served
from benchmarks.service import TOKEN, serving
from benchmarks.shop_site import REVIEWS_A_PRODUCT
from tests.support.postgres import temporary_cluster

# What each is called, its peer, where it starts, and its rows for each product.
LISTS = (
    ("Cards and their pages", "cards", "/products", 1),
    ("JSON", "json", "/api/reviews", REVIEWS_A_PRODUCT),
    ("A POST pager", "posted", "/reviews", REVIEWS_A_PRODUCT),
)


def over_http(service: str, url: str) -> float:
    """From the request to the job's end, in a service that is already running."""

    def ask(path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        with urlopen(
            Request(service.rstrip("/") + path, json.dumps(body).encode() if body else None, headers)
        ) as reply:
            return json.load(reply)

    started = time.perf_counter()
    job = ask("/api/sites", {"start": [url], "name": "shop", "delay": 0})
    while not (job := ask(f"/api/jobs/{job['id']}"))["finished_at"]:
        time.sleep(0.05)
    return time.perf_counter() - started


def one_round(url: str, db: str, service: str, kind: str, rows: int) -> Iterator[float]:
    for crawl in (
        lambda: seconds(*TABLETRAIL, "crawl", url, "--name", "shop", "--db", db, "--delay", 0),
        lambda: seconds(*python(f"tabletrail.crawl({url!r}, name='shop', db={db!r}, delay=0)")),
        lambda: over_http(service, url),
    ):
        yield crawl()
        site = tabletrail.Site("shop", db)
        assert site.query("SELECT max(_id) FROM _origins")[0][0] == rows, "rows are missing"
        site.drop()
    yield seconds(sys.executable, "-m", "benchmarks.shop_peer", kind, url, db)


def main() -> None:
    print("| List | Rows | Command line | Python | HTTP | Peer | Peer ÷ command line |\n|---|--:|--:|--:|--:|--:|--:|")
    with temporary_cluster() as cluster, serving(db := cluster.start()) as service:
        for title, kind, path, rows_each in LISTS:
            for products in (100, 4000):
                with served("shop_site", products) as origin:
                    rows = products * rows_each
                    rounds = [list(one_round(origin + path, db, service, kind, rows)) for _ in range(ROUNDS)]
                times = [median(each) for each in zip(*rounds, strict=True)]
                shown = " | ".join(f"{each:.2f} s" for each in times)
                print(f"| {title} | {rows:,} | {shown} | {times[-1] / times[0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
