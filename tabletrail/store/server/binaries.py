"""Finds PostgreSQL's server programs, and fetches conda-forge's build when none is installed."""

import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabletrail.errors import DatabaseError
from tabletrail.store.server.catalogue import OLDEST_MAJOR

FETCHED_MAJOR = 17
CHANNEL = "conda-forge"

# Packagers keep the server off PATH: Debian, Red Hat, SUSE and Alpine, Homebrew, Postgres.app.
_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/lib/postgresql[0-9]*/bin",
    "usr/libexec/postgresql[0-9]*",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)
_COMPLETE = ".complete"


def installed(home: Path) -> Iterator[tuple[int, Path]]:
    """Each usable server's major version and folder of programs."""
    folders = [mark.parent / "bin" for mark in sorted(home.glob(f"postgresql-*/{_COMPLETE}"))]
    folders += [folder for place in _PLACES for folder in sorted(Path("/").glob(place))]
    if on_path := shutil.which("postgres"):
        folders.append(Path(on_path).resolve().parent)
    for folder in dict.fromkeys(folders):
        if (major := _major(folder)) >= OLDEST_MAJOR:
            yield major, folder


def _major(folder: Path) -> int:
    """0 if the folder holds no working server, as where only the client is installed."""
    if not (folder / "initdb").is_file():
        return 0
    try:
        answer = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return 0
    found = re.search(r"\(PostgreSQL\) (\d+)", answer.stdout)
    return int(found[1]) if found else 0


def fetch(home: Path, major: int) -> Path:
    """Install conda-forge's build under `home`, and return its folder of programs."""
    import asyncio

    print(f"PostgreSQL {major} is not installed. Fetching it from conda-forge, once...", file=sys.stderr)
    # The build has its prefix baked in and cannot be moved into place, so a mark tells that it is whole.
    prefix = home / f"postgresql-{major}"
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        # In a thread, because a notebook's own event loop is already running.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, _install(f"postgresql {major}.*", prefix, home / "downloads")).result()
    except Exception as error:  # py-rattler's errors share no narrower base.
        shutil.rmtree(prefix, ignore_errors=True)
        raise DatabaseError(
            f"could not fetch PostgreSQL {major} from conda-forge: {str(error).strip()}\n"
            "Install it with your system's package manager, or name a server with --db."
        ) from error
    finally:
        shutil.rmtree(home / "downloads", ignore_errors=True)
    # Whatever root's umask, the account that it borrows must be able to run them.
    for path in (prefix, *prefix.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)
    (prefix / _COMPLETE).touch()
    return prefix / "bin"


async def _install(spec: str, prefix: Path, downloads: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve([CHANNEL], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())
