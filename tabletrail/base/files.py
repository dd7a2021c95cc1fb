"""Reading a file that the user names, and that may be far too large."""

from pathlib import Path

from tabletrail.errors import UsageError


def read_start(path: Path, limit: int, name: str = "") -> bytes:
    """The whole file, or one byte more than `limit` if it is larger. An error calls it `name`, or else by its path."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name or path}: {error.strerror}.") from None
