"""A crawl killed at any moment ends, once run again, as one that was left alone."""

import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter

import pytest

from tests.support.command import COMMAND

KILLS = 20


def group_is_alive(group):
    states = subprocess.run(["ps", "-e", "-o", "pgid=,stat="], capture_output=True, text=True).stdout.splitlines()
    return any(int(line.split()[0]) == group and not line.split()[1].startswith("Z") for line in states)


@pytest.mark.timeout(600)
def test_twenty_kills(fleet, cli):
    rng = random.Random(20)
    arguments = ["--db", fleet.db, "--delay", "0"]
    reached, countdown = threading.Event(), [0]

    def answer(request):
        countdown[0] -= 1
        if countdown[0] == 0:
            reached.set()
        return fleet.answer(request)

    fleet.server.pages["*"] = answer
    for kill in range(KILLS):
        # Some die in the midst of fetching; those that outlast the requests die while building, or just after.
        countdown[0] = rng.randint(1, 16)
        reached.clear()
        process = subprocess.Popen(
            [*COMMAND, "crawl", fleet.url, "--name", "fleet", *arguments],
            start_new_session=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None and not reached.wait(0.01):
            pass
        time.sleep(rng.choice([0, rng.uniform(0, 0.3)]))
        if process.poll() is None:
            rng.choice([os.kill, os.killpg])(process.pid, rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        process.wait()
        while group_is_alive(process.pid):  # Left to the test's time limit, if a process stays behind.
            time.sleep(0.05)
        if kill % 5 == 4:
            for name in ("fleet", "fleet", "clean"):  # One to end the broken pass, and one to see today's pages.
                assert cli("crawl", fleet.url, "--name", name, *arguments).status == 0
            assert fleet.dump("fleet") == fleet.dump("clean")
            fleet.ships[kill % 12]["details"]["Crew"] += 1
            fleet.ships[kill % 12]["voyages"].append([f"Port {'ABCD'[kill // 5]}", kill])
    assert Counter(status for (status,) in fleet.sql("SELECT status FROM _tabletrail.run"))["interrupted"] >= 5
