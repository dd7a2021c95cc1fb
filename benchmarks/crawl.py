"""Times a crawl and a recrawl beside hand-written Scrapy, in alternating runs. Run: python -m benchmarks.crawl"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import tabletrail
from benchmarks.harness import ROUNDS, TABLETRAIL, library, python, seconds
from benchmarks.library_site import LOANS
from tests.support.postgres import temporary_cluster

PEER = [sys.executable, "-m", "benchmarks.peers"]
VERSIONS = "SELECT sum(xmin::text::bigint) FROM loans"


def one_round(url: str, db: str, books: int, scratch: Path) -> Iterator[tuple[str, float, float]]:
    crawl = [*TABLETRAIL, "crawl", url, "--name", "library", "--db", db, "--delay", 0]
    site = tabletrail.Site("library", db)
    peer = seconds(*PEER, "load", url, db)
    yield "Crawl, Python", seconds(*python(f"tabletrail.crawl({url!r}, name='library', db={db!r}, delay=0)")), peer
    site.drop()
    yield "Crawl, command line", seconds(*crawl), peer
    assert site.query("SELECT count(book_id), count(lent), count(fine) FROM loans")[0] == (books * LOANS,) * 3

    (scratch / "urls").write_text("\n".join(site.query("SELECT url FROM _tabletrail.page").column("url")))
    before = site.query(VERSIONS)
    yield "Recrawl, all 304", seconds(*crawl), seconds(*PEER, "request", scratch / "urls")
    assert site.query(VERSIONS) == before, "the recrawl rewrote rows"
    site.drop()


def main() -> None:
    print("| Books | Job | tabletrail | Peer | Peer ÷ tabletrail |\n|--:|---|--:|--:|--:|")
    with temporary_cluster() as cluster, tempfile.TemporaryDirectory() as scratch:
        for books in (100, 4000):
            with library(books) as url:
                rounds = [list(one_round(url, cluster.start(), books, Path(scratch))) for _ in range(ROUNDS)]
            for timings in zip(*rounds, strict=True):
                ours, peer = (median(timing[side] for timing in timings) for side in (1, 2))
                print(f"| {books:,} | {timings[0][0]} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
