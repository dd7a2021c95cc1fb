"""Saved HTML pages and data files, in folders or one by one."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from tabletrail.crawler.sources.model import Damage, PageBody, SourcePage, is_data_file
from tabletrail.errors import PageError
from tabletrail.extract.html.document import MAX_BYTES
from tabletrail.extract.urls import absolute

HEAD_BYTES = 1024
_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")


def is_loadable(name: str, head: bytes) -> bool:
    """A mirror's pages often have the names of scripts, so the start of the file counts too."""
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return name.lower().endswith(_SUFFIXES) or is_data_file(name) or start.startswith((b"<!doctype html", b"<html"))


def is_page(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return is_loadable(path.name, file.read(HEAD_BYTES))
    except OSError:
        return is_loadable(path.name, b"")


def has_pages(folder: Path) -> bool:
    return any(map(is_page, _files(folder)))


def entries(folder: Path, base_url: str) -> Iterator[SourcePage | Damage]:
    total = sum(1 for _ in _files(folder))
    faults: list[OSError] = []
    for seen, path in enumerate(_files(folder, faults.append), 1):
        if is_page(path):
            name, status = path.relative_to(folder).as_posix(), path.stat()
            url, version = address(name, folder, base_url), f"{status.st_mtime_ns} {status.st_size}"
            yield SourcePage(url, url, version, partial(content, path), file_name=name, share=seen / max(total, seen))
    yield from (Damage(f"The folder {fault.filename} cannot be read ({fault.strerror}).") for fault in faults)


def _files(folder: Path, on_fault: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=on_fault):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def address(name: str, root: Path, base_url: str) -> str:
    """A saved page's URL, on the web if that is known."""
    return absolute(base_url, "./" + quote(os.fsencode(name), safe="/?=&,:@()")) or (root.resolve() / name).as_uri()


def content(path: Path) -> PageBody:
    try:
        with path.open("rb") as file:
            return PageBody(file.read(min(path.stat().st_size, MAX_BYTES) + 1))
    except OSError as error:
        raise PageError(f"cannot read the file: {error.strerror}") from error
