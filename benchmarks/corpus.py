"""Times loading generated encyclopedia articles beside pandas.read_html, alone and with a search index.

Run: python -m benchmarks.corpus. It needs Linux, where the server's CPU time can be read.
"""

import io
import json
import os
import resource
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.extract import listing, particulars, rng, word
from benchmarks.harness import TABLETRAIL, python
from tabletrail.store.server.cluster import Cluster
from tests.support.postgres import temporary_cluster

PANDAS = """
import io, json, sys, tarfile, pandas
with tarfile.open(sys.argv[1], "r|gz") as tar:
    for member in tar:
        for line in tar.extractfile(member):
            pandas.read_html(io.StringIO(json.loads(line)["article_body"]["html"]))
"""
# The least that makes the tables searchable: one COPY, and then a full-text index that is built at one go.
PANDAS_AND_INDEX = """
import io, json, sys, tarfile, pandas, psycopg
with tarfile.open(sys.argv[1], "r|gz") as tar, psycopg.connect(sys.argv[2]) as connection:
    connection.execute("DROP TABLE IF EXISTS peer; CREATE TABLE peer (url text, cells text)")
    with connection.cursor().copy("COPY peer FROM STDIN") as copy:
        for member in tar:
            for page in map(json.loads, tar.extractfile(member)):
                for table in pandas.read_html(io.StringIO(page["article_body"]["html"])):
                    copy.write_row((page["url"], table.to_json(orient="split", index=False)))
    connection.execute("CREATE INDEX ON peer USING gin (to_tsvector('english', cells))")
"""
# The peak is that of the largest process in the command's tree.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
VOCABULARY = [word() for _ in range(20_000)]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def prose(words: int) -> str:
    return " ".join(rng.choices(VOCABULARY, k=words))


def paragraph() -> str:
    sentences = []
    for _ in range(5):
        target, note = rng.choice(VOCABULARY), rng.randrange(1, 99)
        link = f'<a href="./{target}" title="{target}">{target}</a>'
        mark = f'<sup class="reference"><a href="#cite_note-{note}"><span>[{note}]</span></a></sup>'
        sentences.append(f"{prose(14)} {link}.{mark if note < 40 else ''}")
    return f"<p>{' '.join(sentences)}</p>"


def navigation() -> str:
    def links() -> str:
        return "".join(
            f'<li><a href="./{name}" title="{name}">{name}</a></li>' for name in rng.choices(VOCABULARY, k=15)
        )

    rows = "".join(f'<tr><th class="navbox-group">{word()}</th><td><ul>{links()}</ul></td></tr>' for _ in range(6))
    return f'<div role="navigation" class="navbox"><table class="nowraplinks navbox-inner">{rows}</table></div>'


def article() -> str:
    """About 120 KB: an infobox, three marked-up listings, linked prose, references and two navigation boxes."""
    sections = [listing(rng.randint(5, 55), True) + "".join(paragraph() for _ in range(16)) for _ in range(3)]
    references = "".join(f'<li id="cite_note-{n}"><cite>{prose(20)}</cite></li>' for n in range(100))
    return f"{particulars()}{paragraph()}{''.join(sections)}<h2>Notes</h2><ol>{references}</ol>{navigation() * 2}"


def write_dump(path: Path, pages: int, make: Callable[[], str]) -> float:
    """A Wikimedia Enterprise dump. Returns the mean size of a page, in KB."""
    size = 0
    with tarfile.open(path, "w:gz", compresslevel=3) as tar:
        for first in range(0, pages, 500):
            lines = []
            for number in range(first, min(first + 500, pages)):
                title, html = f"{word()} {number}", f'<!DOCTYPE html><html lang="en"><body>{make()}</body></html>'
                size += len(html)
                fields = {"name": title, "identifier": number, "url": f"https://wiki.test/wiki/{number}"}
                lines.append(json.dumps(fields | {"article_body": {"html": html}}))
            member = tarfile.TarInfo(f"wiki_{first}.ndjson")
            member.size = len(data := "\n".join(lines).encode())
            tar.addfile(member, io.BytesIO(data))
    return size / pages / 1000


def cpu_seconds(cluster: Cluster) -> float:
    """Of this process's children, and of the cluster's sessions that have ended."""
    time.sleep(0.3)  # For the last session to end.
    server = next(cluster.home.rglob("postmaster.pid")).read_text().split()[0]
    ticks = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def cost(command: list[str], cluster: Cluster) -> Cost:
    cpu, started = cpu_seconds(cluster), time.monotonic()
    peak = subprocess.run([*python(MEASURED), *command], check=True, capture_output=True).stdout
    return Cost(time.monotonic() - started, cpu_seconds(cluster) - cpu, int(peak) / 1024)


def time_loading(folder: Path, cluster: Cluster) -> None:
    print("| Pages | Reader | Wall | CPU | Pages a second | Peak memory |\n|---|---|--:|--:|--:|--:|")
    db = cluster.start()
    for pages in (500, 2000):
        kilobytes = write_dump(dump := folder / "dump.tar.gz", pages, article)
        readers = {
            "`tabletrail load`": [*TABLETRAIL, "load", str(dump), "--name", f"articles_{pages}", "--db", db],
            "`pandas.read_html` alone": [*python(PANDAS), str(dump)],
            "The same, stored with a full-text index": [*python(PANDAS_AND_INDEX), str(dump), db],
        }
        for reader, command in readers.items():
            wall, cpu, megabytes = cost(command, cluster)
            figures = f"{wall:.1f} s | {cpu:.1f} s | {pages / wall:.0f} | {megabytes:.0f} MB"
            print(f"| {pages:,} of {kilobytes:.0f} KB | {reader} | {figures} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, temporary_cluster() as cluster:
        subprocess.run([*TABLETRAIL, "sites", "--db", cluster.start()], check=True, capture_output=True)
        time_loading(Path(folder), cluster)


if __name__ == "__main__":
    main()
