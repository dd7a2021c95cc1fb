"""How a crawl's time, memory and storage grow with the site. Needs Linux. Run: python -m benchmarks.scale"""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import tabletrail
from benchmarks.harness import TABLETRAIL, library
from tests.support.postgres import temporary_cluster

SIZE = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace = %s::regnamespace"


def megabytes(pid: int) -> float:
    """The resident memory of a process and all its descendants."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024
        children = (
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        )
        return own + sum(megabytes(int(child)) for child in children)
    return 0


def main() -> None:
    print(
        "| Books | Time | Peak memory, all processes | Catalogue, a page | Relations, a page |\n|--:|--:|--:|--:|--:|"
    )
    for books in (4000, 40_000):
        with temporary_cluster() as cluster, library(books) as url:
            db, peak = cluster.start(), 0.0
            tabletrail.sites(db=db)  # Makes the catalogue.
            options = ["--name", "library", "--db", db, "--delay", "0", "--max-pages", str(2 * books)]
            started = time.perf_counter()
            crawl = subprocess.Popen([*TABLETRAIL, "crawl", url, *options], stdout=subprocess.DEVNULL)
            while crawl.poll() is None:
                peak = max(peak, megabytes(crawl.pid))
                time.sleep(0.1)
            elapsed = time.perf_counter() - started
            assert crawl.returncode == 0
            [(pages,)] = tabletrail.query("SELECT count(*) FROM _tabletrail.page", db=db)
            stored, built = (
                tabletrail.query(SIZE, [name], db=db)[0][0] / pages / 1000 for name in ("_tabletrail", "library")
            )
        print(f"| {books:,} | {elapsed:.1f} s | {peak:.0f} MB | {stored:.1f} kB | {built:.1f} kB |", flush=True)


if __name__ == "__main__":
    main()
