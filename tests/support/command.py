"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "tabletrail"]


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


def run(*arguments, env=None, cwd=None, input=""):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=os.environ | (env or {}),
        cwd=cwd,
        input=input,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)
