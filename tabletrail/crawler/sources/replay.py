"""Answers a crawl's requests from a WARC file, a folder or a corpus, in place of the live site."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tabletrail.crawler.download.messages import REDIRECT_STATUSES, PageRequest, Reply
from tabletrail.crawler.processes import Inbox
from tabletrail.crawler.sources import folder, warc
from tabletrail.crawler.sources.archives import identify
from tabletrail.crawler.sources.model import ArchivedPages
from tabletrail.crawler.sources.streams import BrokenArchive, open_streams
from tabletrail.errors import PageError, UsageError
from tabletrail.extract.urls import absolute, without_fragment
from tabletrail.store.corpus.crawled import corpus_page, stored_body
from tabletrail.store.corpus.datasets import whole_dataset
from tabletrail.store.pages.records import compress, decompress
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import find_site

# Unlike a dead link, this says nothing of the page, and so an earlier reading of it stays.
_ABSENT = "not in the archive"
_CORPUS = "corpus:"


def check_replayable(path: Path) -> None:
    if not str(path).startswith(_CORPUS) and identify(path).kind not in ("warc", "folder"):
        raise UsageError(
            f"a crawl can run over a WARC or WACZ file or a folder, and {path} is neither. Try: tabletrail load"
        )


class Replay:
    """Stands in for `Downloads`, and never uses the network."""

    window = 32

    def __init__(
        self, archive: ArchivedPages, start: Sequence[str], inbox: Inbox, answered: Callable[[Reply], None]
    ) -> None:
        self._inbox, self._answered = inbox, answered
        path, db = archive
        self._pages: _StoredCorpus | _Folder | _Warc
        if str(path).startswith(_CORPUS):
            self._pages = _StoredCorpus(db, str(path).removeprefix(_CORPUS))
        else:
            self._pages = _Folder(path, start) if path.is_dir() else _Warc(path)

    def order(self, orders: Sequence[PageRequest]) -> None:
        for order in orders:
            self._inbox.put(partial(self._answered, self._pages.answer(order.url)))

    def close(self) -> None:
        self._pages.close()


class _StoredCorpus:
    def __init__(self, db: str, name: str) -> None:
        with ExitStack() as stack:
            self._connection = stack.enter_context(connect(db))
            if (site := find_site(self._connection, name)).kind != "corpus":
                raise UsageError(f"{name} is a crawled site, not a corpus. To build it again: tabletrail build")
            self._dataset_id = whole_dataset(self._connection, site)
            self.close = stack.pop_all().close

    def answer(self, url: str) -> Reply:
        if not (page := corpus_page(self._connection, self._dataset_id, url)):
            return Reply(url, trouble="excluded", reason=_ABSENT)
        snapshot_id, redirect, problem = page
        if redirect:
            return Reply(url, 301, redirect=redirect)
        if snapshot_id and (stored := stored_body(self._connection, snapshot_id)):
            return Reply(url, 200, stored[1], stored[0])
        return Reply(url, trouble="failed", reason=problem or "the corpus has only its tables. Load it with --again")


class _Kept(NamedTuple):
    capture: warc.Capture
    offset: int
    size: int


class _Warc:
    """A compressed file can only be read in order, so its pages are first copied to a temporary one."""

    def __init__(self, path: Path) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._kept: dict[str, _Kept] = {}
        self._fault = ""
        reader = warc.WarcReader()
        try:
            for stream in open_streams(path):
                for capture in reader.responses(stream):
                    self._keep(capture)
        except BrokenArchive as error:
            self._fault = f"{_ABSENT}, which {error} after {len(self._kept):,} addresses"
        for capture in reader.revisits([path]):
            self._keep(capture)

    def _keep(self, capture: warc.Capture) -> None:
        if capture.location and without_fragment(absolute(capture.url, capture.location) or "") == capture.url:
            return  # It leads to another spelling of itself, whose own capture has the page.
        if (kept := self._kept.get(capture.url)) is None or _rank(capture) >= _rank(kept.capture):
            offset = self._spool.tell()
            size = self._spool.write(compress(capture.body))
            capture.body = b""
            self._kept[capture.url] = _Kept(capture, offset, size)

    def answer(self, url: str) -> Reply:
        if url not in self._kept:
            return Reply(url, trouble="failed" if self._fault else "excluded", reason=self._fault or _ABSENT)
        capture, offset, size = self._kept[url]
        if capture.status in REDIRECT_STATUSES and (target := absolute(url, capture.location)) and capture.location:
            return Reply(url, capture.status, redirect=target)
        if capture.status not in warc.PAGE_STATUSES or capture.problem:
            return Reply(url, capture.status, trouble="failed", reason=capture.problem or f"HTTP {capture.status}")
        if not (capture.is_page or capture.is_stylesheet):
            return Reply(url, trouble="skipped", reason="not a web page")
        self._spool.seek(offset)
        return Reply(url, capture.status, capture.content_type, decompress(self._spool.read(size)))

    def close(self) -> None:
        self._spool.close()


def _rank(capture: warc.Capture) -> tuple[bool, float]:
    """The latest capture counts, but one that went wrong never hides a good one."""
    went_well = not capture.problem and capture.status in (*warc.PAGE_STATUSES, *REDIRECT_STATUSES, 404, 410)
    return went_well, capture.at.timestamp() if capture.at else 0


class _Folder:
    """Files are named as wget names them. The folder may be that of the host, the one above it, or one within it."""

    def __init__(self, root: Path, start: Sequence[str]) -> None:
        self._root = Path(os.path.realpath(root))
        address = start[0].partition("://")[2]
        ends = [0, *(at + 1 for at, character in enumerate(address.partition("?")[0]) if character == "/")]
        self._prefix = next((address[:end] for end in ends if self._file(address[end:])), "")
        """The start of every address, without a scheme, that the folder stands for."""

    def answer(self, url: str) -> Reply:
        address = url.partition("://")[2]
        name = address.removeprefix(self._prefix)
        if address.startswith(self._prefix):
            if path := self._file(name):
                return _file_answer(url, path)
            if not urlsplit(url).query and self._file(f"{name}/"):
                return Reply(url, 301, redirect=f"{url}/")
        return Reply(url, trouble="excluded", reason=_ABSENT)

    def _file(self, name: str) -> Path | None:
        path, mark, query = name.partition("?")
        path += "index.html" if path.endswith("/") or not path else ""
        for spelling in dict.fromkeys([unquote(path + mark + query), unquote(path) + mark + query]):
            for suffix in ("", ".html") if "\0" not in spelling else ():
                file = Path(os.path.realpath(self._root / (spelling + suffix)))
                # A link on a page must not lead to a file outside the folder.
                if file.is_relative_to(self._root) and os.path.isfile(file):  # noqa: PTH113 (never raises)
                    return file
        return None

    def close(self) -> None:
        pass


def _file_answer(url: str, path: Path) -> Reply:
    if not (folder.is_page(path) or path.name.partition("?")[0].endswith(".css")):
        return Reply(url, trouble="skipped", reason="not a web page")
    try:
        return Reply(url, 200, body=folder.content(path).body)
    except PageError as error:
        return Reply(url, trouble="failed", reason=str(error))
