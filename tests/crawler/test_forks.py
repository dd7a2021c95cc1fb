"""A script's crawl forks its readers, which must leave no trace in the script and take none of its habits."""

import subprocess
import sys

import pytest

from tests.crawler.support import fleet, listing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="readers are forked only on Linux")

SCRIPT = """
import atexit, gc, os, signal, sys
import tabletrail
from tabletrail.crawler import pool

pool.PAGE_SECONDS = 2
forks = []
os.register_at_fork(before=lambda: forks.append(1))
signal.signal(signal.SIGALRM, signal.SIG_IGN)
atexit.register(print, "exit")
slow = {"scope": {"deny": ["(a+)+b"]}}  # It takes for ever on a run of a's.
pages = tabletrail.crawl(sys.argv[1], db=sys.argv[2], name="forked", delay=0, site_file=slow).report.pages
print(bool(forks), gc.get_freeze_count(), gc.isenabled(), [problem.reason for problem in pages.problems])
"""


def test_forked_readers_keep_their_time_limit_and_leave_the_script_as_it_was(serve, db):
    site = serve(fleet(3) | {"/ship/1": listing(["/ship/2", "/" + "a" * 60])})
    command = [sys.executable, "-c", SCRIPT, site.url("/ships/1"), db]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout.splitlines() == ["True 0 True ['took over 2 s to read']", "exit"]
