"""Which operating systems tabletrail runs on."""

import os

from tabletrail.errors import UsageError


def require_unix() -> None:
    """The worker processes and the private database rely on Unix signals, process groups and file locks."""
    if os.name != "posix":
        raise UsageError(
            "tabletrail needs Linux or macOS. On Windows, run it in WSL: https://learn.microsoft.com/windows/wsl/install"
        )
