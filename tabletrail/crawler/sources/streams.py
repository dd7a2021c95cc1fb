"""An archive's bytes, decompressed as they are read."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
BLOCK_BYTES = 1 << 16


class Broken(Exception):
    """Nothing more can be read from an archive. The message continues the sentence "It ..."."""


class Truncated(Broken):
    def __init__(self) -> None:
        super().__init__("ends too soon")


class Altered(Broken):
    """A checksum shows that what was just read is wrong."""


class Stream(io.RawIOBase):
    """Each read gives what is at hand, so that all that comes before a fault is delivered.

    Faults become `Broken`, since parsers take an EOFError for the proper end.
    """

    def __init__(self, file: io.BufferedReader) -> None:
        signature = file.peek(8)
        opener = next((opener for magic, opener in _OPENERS.items() if signature.startswith(magic)), None)
        self._file, self._plain = file, opener(file) if opener else file
        self._ahead = b""
        self.delivered = 0
        """Bytes after decompression."""

    @property
    def consumed(self) -> int:
        """Bytes of the file itself."""
        return self._file.tell()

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
            raise Truncated from None
        except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            is_checksum = str(error).startswith(("CRC check failed", "Incorrect length"))
            raise (Altered if is_checksum else Broken)(f"is corrupt ({error})") from None


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Broken(f"cannot be opened ({error.strerror})") from None
    with file:
        yield Stream(file)
