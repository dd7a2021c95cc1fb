import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import msgspec
import pytest

from tabletrail.config.settings import Settings
from tabletrail.crawler.pool import in_order
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.readers import Readers, ReadTask
from tabletrail.errors import BusyError, CrawlError, DatabaseError
from tabletrail.runs.extract import RawPage
from tests.crawler.support import detail, fleet
from tests.support.postgres import sql

NAPPING_WORKER = """
import time
from tabletrail.crawler.pool import serve_jobs
from tabletrail.runs.extract import RawPage

def naps(job):
    yield from (time.sleep(0.1) for _ in range(int(job.source)))
    return int(job.source)

def serve(parent):
    parent.receive(type(None))
    serve_jobs(parent, RawPage, naps)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")

GATHER = """
import signal, sys, msgspec
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell ignores it in background jobs.
from tabletrail.crawler.gather import gather
from tabletrail.config.settings import Settings
gather(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), msgspec.json.decode(sys.argv[4], type=Settings))
"""


def children(parent, holding=""):
    threads = Path(f"/proc/{parent}/task").glob("*/children")
    pids = [int(pid) for file in threads for pid in _read(file).split()]
    return [pid for pid in pids if f"tabletrail.crawler.{holding}" in _read(Path(f"/proc/{pid}/cmdline"))]


def is_running(pid):
    return _read(Path(f"/proc/{pid}/stat")).rpartition(") ")[2][:1] not in ("", "Z")


def _read(path):
    try:
        return path.read_text()
    except OSError:
        return ""


def wait_until(condition):
    while not condition():
        time.sleep(0.005)


def once_under_way(action):
    """A progress callback that acts once, when some pages are in and others are not."""
    pending = [action]

    def report(progress):
        if progress.fetched > 5 and pending:
            pending.pop()()

    return report


@pytest.fixture
def slow_site(serve, stored):
    site = serve(fleet(60))
    return site, stored(site.url("/ships/1"), delay=0.01)


def assert_whole(ours):
    rows = ours.rows
    assert (len(rows), sum(map(len, rows.values()))) == (66, 180)
    assert not any(visit.unread for visit in ours.visits.values())
    assert sql(ours.db, "SELECT count(*) FROM _tabletrail.snapshot") == [(66,)]


def test_a_crawl_killed_at_twenty_moments_ends_like_a_clean_one(serve, stored):
    site = serve(fleet(1200, per_list=50))
    clean, killed = stored(site.url("/ships/1")), stored(site.url("/ships/1"), delay=0.002)
    clean.gather()
    site.requests.clear()
    moments = random.Random(1)
    for kill in range(20):
        arguments = [killed.db, str(killed.id), str(killed.new_run()), msgspec.json.encode(killed.settings)]
        process = subprocess.Popen([sys.executable, "-c", GATHER, *arguments], stderr=subprocess.DEVNULL)
        wanted = len(site.requests) + moments.randrange(1, 90)
        wait_until(lambda: len(site.requests) >= wanted or process.poll() is not None)  # noqa: B023
        helpers = children(process.pid)
        process.send_signal(signal.SIGINT if kill % 4 == 3 else signal.SIGKILL)
        process.wait()
        wait_until(lambda: not any(map(is_running, helpers)))  # noqa: B023

    killed.settings.delay = 0
    assert killed.gather().resumed
    assert killed.rows == clean.rows
    assert {path: page.depth for path, page in killed.pages.items()} == {
        p: page.depth for p, page in clean.pages.items()
    }
    assert sql(killed.db, "SELECT count(*) FROM _tabletrail.snapshot WHERE site_id = %s", [killed.id]) == [(1224,)]


def test_an_exception_from_the_callback_stops_it_with_its_pages_saved(slow_site):
    site, ours = slow_site

    def cancel():
        raise LookupError

    with pytest.raises(LookupError):
        ours.gather(progress=once_under_way(cancel))
    assert not children(os.getpid())
    saved = set(ours.rows)
    assert len(saved) > 5
    ours.gather()
    assert_whole(ours)
    assert {Counter(site.paths)[path] for path in saved} == {1}


def test_a_dead_worker_is_replaced(slow_site):
    _, ours = slow_site
    gathered = ours.gather(progress=once_under_way(lambda: os.kill(children(os.getpid(), "worker")[0], signal.SIGKILL)))
    assert gathered.failed == 0
    assert_whole(ours)


def test_a_page_that_its_reader_never_survives_fails_alone(monkeypatch):
    monkeypatch.setattr("tabletrail.crawler.pool.PAGE_SECONDS", 1)
    inbox, outcomes = Inbox(), {}
    settings = msgspec.convert({"scope": {"deny": ["(a+)+b"]}}, Settings)  # takes for ever on a run of a's
    readers = Readers(settings, inbox)
    for name, body in [("fine", detail("Fine")), ("stuck", f"<a href=/{'a' * 60}>x</a>"), ("also", detail("Also"))]:
        job = ReadTask(f"http://example.org/{name}", "text/html", body.encode(), search=True)
        readers.submit(job, lambda outcome, name=name: outcomes.update({name: outcome}))
    while len(readers):
        readers.dispatch()
        inbox.wait(1)
    readers.close()
    assert (outcomes["stuck"], outcomes["fine"].rows, outcomes["also"].rows) == ("took over 1 s to read", 2, 2)


def test_the_steps_of_a_page_share_its_time_limit(monkeypatch, tmp_path):
    (tmp_path / "napping.py").write_text(NAPPING_WORKER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("tabletrail.crawler.pool.PAGE_SECONDS", 2)
    jobs = [RawPage(naps) for naps in ("1", "100", "2")]
    outcomes = [outcome for _, outcome in in_order("napping", None, iter(jobs), int, lambda _: 1)]
    assert outcomes == [1, "took over 2 s to read", 2]


def test_a_dead_downloader_is_an_error_and_the_next_run_resumes(slow_site):
    _, ours = slow_site
    with pytest.raises(CrawlError, match="download process stopped"):
        ours.gather(progress=once_under_way(lambda: os.kill(children(os.getpid(), "download")[0], signal.SIGKILL)))
    assert ours.gather().resumed
    assert_whole(ours)


def test_a_database_restart_is_an_error_and_the_next_run_resumes(slow_site, cluster):
    _, ours = slow_site
    with pytest.raises(DatabaseError):
        ours.gather(progress=once_under_way(lambda: (cluster.stop(), cluster.start())))
    assert not children(os.getpid())
    ours.gather()
    assert_whole(ours)


def test_a_full_disk_is_an_error_and_the_next_run_resumes(slow_site):
    _, ours = slow_site
    fill = """CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
        CREATE TRIGGER full_disk BEFORE INSERT ON _tabletrail.page EXECUTE FUNCTION full_disk()"""
    with pytest.raises(DatabaseError, match="No space left"):
        ours.gather(progress=once_under_way(lambda: sql(ours.db, fill)))
    sql(ours.db, "DROP FUNCTION full_disk CASCADE")
    ours.gather()
    assert_whole(ours)


def test_a_run_stops_writing_once_another_has_begun(slow_site):
    _, ours = slow_site
    at_takeover = {}
    with pytest.raises(BusyError):
        ours.gather(progress=once_under_way(lambda: (ours.new_run(), at_takeover.update(ours.pages))))
    assert ours.pages == at_takeover
