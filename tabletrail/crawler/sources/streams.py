"""An archive's bytes, decompressed as they are read."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from tabletrail.base.zstandard import zstd

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

BLOCK_BYTES = 1 << 16
_ZSTD_FRAME, _ZSTD_DICTIONARY_FRAME = b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18"
_DICTIONARY_BYTES = 32 << 20
_WARC_NAME = re.compile(r"\.warc(\.gz|\.zst)?$", re.IGNORECASE)


def _open_with_dictionary(file: io.BufferedReader) -> Any:
    """A .warc.zst may begin with a frame that holds the dictionary of the rest, itself perhaps compressed.

    See "Zstandard Compression for WARC Files 1.0", by the IIPC.
    """
    size = int.from_bytes(file.read(8)[4:], "little")
    content = file.read(min(size, _DICTIONARY_BYTES))
    try:
        if content.startswith(_ZSTD_FRAME):
            content = zstd.ZstdDecompressor().decompress(content, _DICTIONARY_BYTES)
        return zstd.open(file, zstd_dict=zstd.ZstdDict(content))
    except (ValueError, zstd.ZstdError):
        raise BrokenArchive("is corrupt (its Zstandard dictionary cannot be read)") from None


_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    _ZSTD_FRAME: zstd.open,
    _ZSTD_DICTIONARY_FRAME: _open_with_dictionary,
}


class BrokenArchive(Exception):
    """Nothing more can be read from an archive. The message continues the sentence "It ..."."""


class TruncatedArchive(BrokenArchive):
    def __init__(self) -> None:
        super().__init__("ends too soon")


class AlteredArchive(BrokenArchive):
    """A checksum shows that what was just read is wrong."""


class ArchiveStream(io.RawIOBase):
    """Each read gives what is at hand, so that all that comes before a fault is delivered.

    Faults become `BrokenArchive`, since parsers take an EOFError for the proper end.
    """

    def __init__(self, file: io.BufferedReader, start: int = 0) -> None:
        """`start` is where a member begins in its ZIP file."""
        signature = file.peek(8)
        opener = next((opener for magic, opener in _OPENERS.items() if signature.startswith(magic)), None)
        self._file, self._plain = file, opener(file) if opener else file
        self._start, self._ahead = start, b""
        self.delivered = 0
        """Bytes after decompression."""

    @property
    def consumed(self) -> int:
        """Bytes of the file itself."""
        return self._start + self._file.tell()

    def head(self, size: int) -> bytes:
        """The first bytes, which remain to be read."""
        while len(self._ahead) < size and (block := self._block(size)):
            self._ahead += block
        return self._ahead

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """Forward only, which is enough to pass over a member of a tar file."""
        target = offset + (self.delivered if whence == io.SEEK_CUR else 0)
        while self.delivered < target and self.read(min(target - self.delivered, BLOCK_BYTES)):
            pass
        return self.delivered

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        block = self._ahead or self._block(len(view))
        size = min(len(block), len(view))
        view[:size], self._ahead = block[:size], block[size:]
        self.delivered += size
        return size

    def drain(self) -> None:
        """Reads on to the checksum at the end."""
        while self._block(BLOCK_BYTES):
            pass

    def _block(self, size: int) -> bytes:
        try:
            return bytes(self._plain.read1(size))
        except EOFError:
            raise TruncatedArchive from None
        except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile) as error:
            is_checksum = str(error).startswith(("CRC check failed", "Incorrect length", "Bad CRC"))
            raise (AlteredArchive if is_checksum else BrokenArchive)(f"is corrupt ({error})") from None


@contextmanager
def open_stream(path: Path) -> Iterator[ArchiveStream]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BrokenArchive(f"cannot be opened ({error.strerror})") from None
    with file:
        yield ArchiveStream(file)


def zipped_warcs(path: Path) -> list[zipfile.ZipInfo]:
    """The WARC files in a WACZ file, which is a ZIP file. Any other kind of file has none."""
    try:
        with path.open("rb") as file:
            if file.read(4) != b"PK\3\4":
                return []
            members = zipfile.ZipFile(file).infolist()
    except (OSError, zipfile.BadZipFile):
        raise BrokenArchive("is a ZIP file that is cut short or corrupt") from None
    return [each for each in members if _WARC_NAME.search(each.filename) and "/._" not in f"/{each.filename}"]


def open_streams(path: Path) -> Iterator[ArchiveStream]:
    """The file itself or, of a WACZ file, each WARC file in it."""
    if not (members := zipped_warcs(path)):
        with open_stream(path) as stream:
            yield stream
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for member in members:
                with archive.open(member) as file:
                    yield ArchiveStream(cast("io.BufferedReader", file), member.header_offset)
    except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error) as error:  # The second is for a password.
        raise BrokenArchive(f"cannot be unpacked ({error})") from None
