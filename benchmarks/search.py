"""Times searching 100,000 generated tables, and finding those that join, whose recall it measures too.

Run: python -m benchmarks.search [TABLES]
"""

import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.corpus import prose, write_dump
from benchmarks.extract import listing, rng, word
from tabletrail import corpus
from tests.support.postgres import sql, temporary_cluster

SEARCHES = {
    "a rare word": corpus.Query(words="anbelcordun"),
    "a word in many cells": corpus.Query(words="march"),
    "another form of a word in most headers": corpus.Query(words="ports"),
    "three common words": corpus.Query(words="port march 2004"),
    "a phrase": corpus.Query(words='"march 2004"'),
    "a prefix of two letters": corpus.Query(words="an*"),
    "a word that is nowhere": corpus.Query(words="zebra"),
    "size, layout and type": corpus.Query(min_rows=10, layout="horizontal", types=["date"]),
    "size alone": corpus.Query(max_rows=4, min_columns=5),
    "a common word and a rare size": corpus.Query(words="port", min_columns=6),
}
JOINS = 200
# Sets of names that many tables draw on, as real ones do on countries or teams. The n-th is used 1/n as often.
DOMAINS = [sorted({f"{word()} {word()}" for _ in range(rng.choice([20, 50, 100, 200]))}) for _ in range(500)]
WEIGHTS = [1 / rank for rank in range(1, len(DOMAINS) + 1)]


def keyed_table() -> str:
    [domain] = rng.choices(DOMAINS, WEIGHTS)
    names = rng.sample(domain, rng.randint(5, min(len(domain), 60)))
    rows = "".join(f"<tr><td>{name}</td><td>{rng.uniform(1, 99):.1f}</td></tr>" for name in names)
    return f"<table><thead><tr><th>Name</th><th>Share</th></tr></thead>{rows}</table>"


def article() -> str:
    tables = [*(listing(rng.randint(3, 12)) for _ in range(4)), keyed_table()]
    return "".join(f"{table}<p>{prose(30)}</p>" for table in tables)


def milliseconds(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return (time.monotonic() - started) * 1000


def time_searching(db: str, tables: int) -> None:
    print(f"| Search of {tables:,} tables | Found | Median of 9 |\n|---|--:|--:|")
    for name, query in SEARCHES.items():
        search = partial(corpus.search, query, "generated", db)
        found, median = search(), statistics.median(milliseconds(search) for _ in range(9))
        print(f"| {name} | {'over ' if found.capped else ''}{found.total:,} | {median:.0f} ms |", flush=True)


def time_joining(db: str) -> None:
    """The exact answers come from the tables' cells, and not from the index."""
    keyed = "SELECT id, cells FROM generated.tables WHERE headers[1] = 'Name' ORDER BY id"
    values = {id_: {row[0] for row in cells} for id_, cells in sql(db, keyed)}
    holders = defaultdict(list)
    for id_, names in values.items():
        for name in names:
            holders[name].append(id_)
    times, recalls, wanted, wrong = [], [], 0, 0
    for id_ in rng.sample(list(values), JOINS):
        shared = Counter(other for name in values[id_] for other in holders[name] if other != id_)
        exact = {other for other, count in shared.items() if 2 * count >= len(values[id_])}
        times.append(milliseconds(partial(corpus.find_joins, id_, "name", "generated", db)))
        found = {each.table for each in corpus.find_joins(id_, "name", "generated", db, limit=10**6)}
        recalls += [len(found & exact) / len(exact)] if exact else []
        wanted, wrong = wanted + len(exact), wrong + len(found - exact)
    print("\n| Columns asked for | Tables that join them | Mean recall | Wrong matches | Median | Slowest |")
    figures = f"{statistics.mean(recalls):.3f} | {wrong} | {statistics.median(times):.0f} ms | {max(times):.0f} ms"
    print(f"|--:|--:|--:|--:|--:|--:|\n| {JOINS} | {wanted:,} | {figures} |")


def main(tables: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder, temporary_cluster() as cluster:
        db = cluster.start()
        write_dump(dump := Path(folder, "dump.tar.gz"), tables // 5, article)
        time_searching(db, corpus.load_archives([dump], corpus.Load("generated"), db).tables)
        time_joining(db)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
