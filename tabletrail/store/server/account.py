"""The system account that the private cluster runs as. PostgreSQL refuses to run as root, so root borrows another."""

import os
import pwd
import stat
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tabletrail.errors import DatabaseError


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def for_cluster(cls, data: Path) -> "Account":
        if os.geteuid() != 0:
            return cls(os.geteuid(), os.getegid())
        # Existing data stays with its owner, even if a better account has been added since.
        if data.exists() and (found := data.stat()).st_uid != 0:
            return cls(found.st_uid, found.st_gid)
        for name in ("postgres", "nobody"):
            with suppress(KeyError):
                entry = pwd.getpwnam(name)
                return cls(entry.pw_uid, entry.pw_gid)
        raise DatabaseError('PostgreSQL will not run as root, and there is no "postgres" or "nobody" account to use.')

    @property
    def borrowed(self) -> bool:
        return self.uid != os.geteuid()

    def closed_to(self, folder: Path) -> Path | None:
        """The folder, or the first one above it, that this account may not enter."""
        if not self.borrowed:
            return None
        for step in (*reversed(folder.parents), folder):
            found = step.stat()
            bit = (
                stat.S_IXUSR if found.st_uid == self.uid else stat.S_IXGRP if found.st_gid == self.gid else stat.S_IXOTH
            )
            if not found.st_mode & bit:
                return step
        return None

    def make_folder(self, folder: Path) -> None:
        """Make sure of a folder that only this account can enter."""
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            os.chown(folder, self.uid, -1, follow_symlinks=False)
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != self.uid:
            raise DatabaseError(f"{folder} is not a folder of the private cluster's own. Remove it and try again.")
        folder.chmod(0o700)

    def spawn(self, command: Sequence[str | Path], log: IO[bytes]) -> "subprocess.Popen[bytes]":
        """Start a program as this account, out of reach of the terminal's Ctrl-C and of the user's secrets."""
        needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "LOCALE_ARCHIVE") if name in os.environ}
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC", **needed},
            user=self.uid if self.borrowed else None,
            group=self.gid if self.borrowed else None,
            extra_groups=[] if self.borrowed else None,
            start_new_session=True,
        )
