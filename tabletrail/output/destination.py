"""Files are written under a hidden name and moved into place, so that what is there is whole."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tabletrail.errors import UsageError


@contextmanager
def new_file(path: Path, overwrite: bool) -> Iterator[Path]:
    path = Path(os.path.realpath(path))
    _check_free([path], overwrite)
    with _workshop(path.parent) as workshop:
        yield workshop / path.name
        _check_free([path], overwrite)
        _move(workshop / path.name, path)


@contextmanager
def new_files(folder: Path, names: Collection[str], overwrite: bool) -> Iterator[Path]:
    """A folder to write `names` in. They join whatever else `folder` holds once all are written."""
    folder = Path(os.path.realpath(folder))
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and this export needs a folder.")
    paths = [folder / name for name in names]
    _check_free(paths, overwrite)
    # Inside the folder if it exists, since it may be a file system of its own.
    with _workshop(folder if folder.exists() else folder.parent) as workshop:
        yield workshop
        _check_free(paths, overwrite)
        folder.mkdir(exist_ok=True)
        for path in paths:
            _move(workshop / path.name, path)


def _check_free(paths: Iterable[Path], overwrite: bool) -> None:
    for path in filter(os.path.lexists, paths):
        if not path.is_file():
            raise UsageError(f"{path} exists and is not an ordinary file. Choose another name.")
        if not overwrite:
            raise UsageError(f"{path} exists. Choose another name, or replace it with --overwrite.")
        # SQLite would apply the old file's journal to the new one, and ruin it.
        if any(os.path.lexists(f"{path}-{journal}") for journal in ("wal", "journal")):
            raise UsageError(f"{path} is open in another program, or was not closed cleanly. Close it first.")


@contextmanager
def _workshop(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tabletrail-", dir=parent) as folder:
        yield Path(folder)


def _move(draft: Path, path: Path) -> None:
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    if path.exists():  # A private file stays private.
        shutil.copymode(path, draft)
    draft.replace(path)
