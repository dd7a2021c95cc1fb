"""Runs and measures whole processes, against a throw-away database and a generated site."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

TABLETRAIL = [sys.executable, "-m", "tabletrail"]
ROUNDS = 3


def seconds(*command: object) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started


def typical(*command: object) -> float:
    return median(seconds(*command) for _ in range(ROUNDS))


def python(code: str) -> list[str]:
    return [sys.executable, "-c", f"import tabletrail\n{code}"]


@contextmanager
def library(books: int) -> Iterator[str]:
    """Serves the library site, and gives its start URL."""
    with served("library_site", books) as origin:
        yield f"{origin}/books?page=1"


@contextmanager
def served(site: str, size: int) -> Iterator[str]:
    """Runs one of the generated sites, and gives its origin."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", f"benchmarks.{site}", str(port), str(size)]) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
