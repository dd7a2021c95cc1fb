"""Files and folders of pages. What a file is, and how it is compressed, shows in its first bytes."""

import io
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from tabletrail.crawler.sources import enterprise, folder, xml_dump
from tabletrail.crawler.sources.model import Damage, PageBody, SourcePage, is_data_file
from tabletrail.crawler.sources.streams import (
    BLOCK_BYTES,
    ArchiveStream,
    BrokenArchive,
    TruncatedArchive,
    open_stream,
    open_streams,
    zipped_warcs,
)
from tabletrail.crawler.sources.warc import WarcReader
from tabletrail.errors import UsageError
from tabletrail.extract.html.document import MAX_BYTES
from tabletrail.extract.media import format_by_name
from tabletrail.extract.urls import absolute

ArchiveFormat = Literal["folder", "warc", "tar", "ndjson", "xml", "page"]


@dataclass(frozen=True)
class ArchiveFile:
    path: Path
    kind: ArchiveFormat
    size: int


def identify(path: Path) -> ArchiveFile:
    """Raises UsageError for what is not a source of pages."""
    try:
        if path.is_dir():
            return ArchiveFile(path, "folder", 1)
        if not path.is_file():
            raise BrokenArchive("is not an ordinary file" if path.exists() else "does not exist")
        if zipped_warcs(path):
            return ArchiveFile(path, "warc", path.stat().st_size)
        with open_stream(path) as stream:
            return ArchiveFile(path, _kind(path, stream), path.stat().st_size)
    except BrokenArchive as error:
        raise UsageError(f"{path} {error}.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be opened ({error.strerror}).") from None


def _kind(path: Path, stream: ArchiveStream) -> ArchiveFormat:
    head = stream.head(folder.HEAD_BYTES)
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"WARC/"):
        return "warc"
    if head[257:262] == b"ustar":
        return "tar"
    if start.startswith(b"{") and (not is_data_file(path.name) or b'"article_body"' in stream.head(BLOCK_BYTES)):
        return "ndjson"
    if b"<mediawiki" in head:
        return "xml"
    if folder.is_loadable(path.name.removesuffix(".gz"), head) or format_by_name(path.name) == "xml":
        return "page"
    if head.startswith((b"PK\3\4", b"7z\xbc\xaf")):
        raise BrokenArchive("is a 7z file, or a ZIP file with no WARC file in it. Unpack it first")
    kinds = "a WARC or WACZ file, a Wikimedia Enterprise dump, a MediaWiki XML dump, an HTML page or a data file"
    raise BrokenArchive(f"is not {kinds}" if head else "is empty")


class Archives:
    """The pages of several archives. Making one checks them all, before any work begins."""

    def __init__(self, paths: Sequence[Path], as_of: datetime | None = None, base_url: str = "") -> None:
        self._archives = [identify(path) for path in paths]
        self._as_of, self._base_url = as_of, _checked(base_url)
        self._warcs = WarcReader()
        if bare := next((path for path in paths if path.is_dir() and not folder.has_pages(path)), None):
            raise UsageError(
                f"{bare} holds no HTML pages or data files. To load the archives in a folder, name them: {bare}/*"
            )
        if as_of and (other := next((each for each in self._archives if each.kind != "xml"), None)):
            raise UsageError(f"{other.path} is not a MediaWiki XML dump, so it has no revisions. Leave out --as-of.")

    def __iter__(self) -> Iterator[SourcePage | Damage]:
        total, done = sum(archive.size for archive in self._archives), 0
        for archive in self._archives:
            read = folder.entries(archive.path, self._base_url) if archive.kind == "folder" else self._file(archive)
            for found in read:
                if isinstance(found, SourcePage):
                    found.share = (done + found.share * archive.size) / total
                yield found
            done += archive.size
        revisits = self._warcs.revisits(each.path for each in self._archives if each.kind == "warc")
        yield from (capture.entry() for capture in revisits if capture.may_hold_records)

    def _file(self, archive: ArchiveFile) -> Iterator[SourcePage | Damage]:
        last, consumed = "before its first page", 0
        try:
            for stream in open_streams(archive.path):
                try:
                    for found in self._entries(archive, stream):
                        if isinstance(found, SourcePage):
                            found.share = min(stream.consumed / archive.size, 1)
                            last = f"after the page {found.url}"
                        yield found
                    stream.drain()
                finally:
                    consumed = stream.consumed
        except BrokenArchive as error:
            yield Damage(f"{archive.path} {error}: {last}, within its first {consumed:,} bytes.")

    def _entries(self, archive: ArchiveFile, stream: ArchiveStream) -> Iterator[SourcePage | Damage]:
        if archive.kind == "warc":
            yield from (capture.entry() for capture in self._warcs.responses(stream) if capture.may_hold_records)
        elif archive.kind == "xml":
            yield from xml_dump.entries(stream, self._as_of, self._base_url)
        elif archive.kind == "ndjson":
            yield from enterprise.entries(io.BufferedReader(stream, BLOCK_BYTES), str(archive.path))
        elif archive.kind == "tar":
            yield from self._members(archive.path, stream)
        else:
            yield self._page(archive.path.name, archive.path.parent, io.BufferedReader(stream).read(MAX_BYTES + 1))

    def _members(self, path: Path, stream: ArchiveStream) -> Iterator[SourcePage | Damage]:
        """tarfile reads only the headers, since its own buffers would lose what comes just before a fault."""
        file = io.BufferedReader(stream, BLOCK_BYTES)
        try:
            with tarfile.open(fileobj=file, mode="r:") as tar:
                while member := tar.next():
                    tar.members.clear()  # type: ignore[attr-defined]  # It would remember every one.
                    if not member.isfile() or Path(member.name).name.startswith("."):
                        continue
                    if member.name.endswith((".ndjson", ".jsonl")):
                        yield from enterprise.entries(file, f"{member.name} in {path}", member.size)
                        continue
                    if len(body := file.read(size := min(member.size, MAX_BYTES + 1))) < size:
                        raise TruncatedArchive
                    if folder.is_loadable(member.name, body[: folder.HEAD_BYTES]):
                        yield self._page(member.name.removeprefix("./").lstrip("/"), path, body)
            # It takes a missing or spoilt header for the end, after which there are only zeros.
            if not (rest := file.read(tarfile.RECORDSIZE)):
                raise TruncatedArchive
            if any(rest):
                raise BrokenArchive("is corrupt (a member has no proper header)")
        except tarfile.TarError as error:
            raise (
                TruncatedArchive() if "end of data" in str(error) else BrokenArchive(f"is corrupt ({error})")
            ) from None

    def _page(self, name: str, root: Path, body: bytes) -> SourcePage:
        url = folder.address(name, root, self._base_url)
        return SourcePage(
            url, url, f"{zlib.crc32(body):x}", partial(PageBody, body), file_name=name, held_bytes=len(body)
        )


def _checked(base_url: str) -> str:
    if not base_url:
        return ""
    if not (url := absolute("", base_url)):
        raise UsageError("the base URL is not a web address. Write it in full, as in https://example.org/")
    return url if url.endswith(("/", "=")) else f"{url}/"
