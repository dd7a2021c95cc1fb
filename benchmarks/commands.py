"""Times the commands that work on a crawled site, and their Python calls. Run: python -m benchmarks.commands"""

import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator

import tabletrail
from benchmarks.harness import TABLETRAIL, library, python, typical
from tests.support.postgres import temporary_cluster

JOIN = "SELECT * FROM library.loans_with_book"
SIZES = (100, 4000)


def jobs(url: str, db: str, folder: str) -> Iterator[tuple[str, list[str]]]:
    engine = f"sqlalchemy.create_engine({db.replace('postgresql:', 'postgresql+psycopg:')!r})"
    pandas = [sys.executable, "-c", f"import pandas, sqlalchemy\npandas.read_sql({JOIN!r}, {engine})"]
    yield "`--help`", [*TABLETRAIL, "--help"]
    yield "`plan`", [*TABLETRAIL, "plan", url, "--delay", "0"]
    yield "`build`, nothing changed", [*TABLETRAIL, "build"]
    yield "`schema`", [*TABLETRAIL, "schema"]
    yield "`changes`, of the first run", [*TABLETRAIL, "changes", "--run", "1", "--format", "csv"]
    yield "`query`, a join of all loans, as CSV", [*TABLETRAIL, "query", JOIN, "--format", "csv"]
    yield "The same to pandas, in Python", python(f"tabletrail.query({JOIN!r}).to_pandas()")
    yield "The same by `pandas.read_sql`", pandas
    for form in ("sqlite", "parquet", "csv"):
        yield f"`export` as {form}", [*TABLETRAIL, "export", f"{folder}/{form}", "--format", form, "--overwrite"]


def main() -> None:
    times = defaultdict(list)
    for books in SIZES:
        with temporary_cluster() as cluster, library(books) as url, tempfile.TemporaryDirectory() as folder:
            db = os.environ["TABLETRAIL_DB"] = cluster.start()
            tabletrail.crawl(url, name="library", delay=0)
            for name, command in jobs(url, db, folder):
                times[name].append(f"{typical(*command):.2f} s")
    print(f"| Job | {' | '.join(f'{books:,} books' for books in SIZES)} |\n|---|--:|--:|")
    for name, row in times.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
