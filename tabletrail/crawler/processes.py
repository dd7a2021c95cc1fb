"""Child processes that exchange batches of messages with their parent over pipes.

A child is a fresh interpreter, so it needs no `__main__` guard and inherits no event loop or thread. It is told
everything by pipe, never touches the database, and exits the moment that its parent's end of the pipe closes.
"""

import contextlib
import gc
import os
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Generic, TypeVar

import msgspec

from tabletrail.errors import CrawlError

T = TypeVar("T")
_LENGTH = struct.Struct("!Q")
_PIPE_BYTES = 1 << 20


class Inbox:
    """Hands what children send to their owners, on the thread that waits."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self.put = self._calls.put

    def wait(self, seconds: float) -> None:
        try:
            call = self._calls.get(timeout=seconds)
        except Empty:
            return
        call()
        for _ in range(self._calls.qsize()):
            self._calls.get()()


class _Process:
    """An interpreter that imports a module, and then waits for its first message."""

    def __init__(self, module: str) -> None:
        path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
        try:
            self.errors = tempfile.TemporaryFile()  # noqa: SIM115
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                # Ctrl-C is for the parent, which saves its work and then ends its children. A session of their own
                # would do that too, but Linux shares the CPU by session, whatever the parent's niceness.
                process_group=0,
            )
        except OSError as error:
            raise CrawlError(f"cannot start a process: {error.strerror}") from error
        assert self.popen.stdin and self.popen.stdout
        self.requests, self.replies = self.popen.stdin, self.popen.stdout
        _widen(self.requests)
        _widen(self.replies)

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()

    def close_files(self) -> None:
        for file in (self.requests, self.replies, self.errors):
            with contextlib.suppress(BrokenPipeError):
                file.close()


_STARTED_EARLY: ContextVar[dict[str, _Process]] = ContextVar("started_early")


@contextlib.contextmanager
def head_start(module: str, *, needed: bool = True) -> Iterator[None]:
    """Starts a process now for the block's first `Child` of this module, so that both do their importing at once."""
    started = {module: _Process(module)} if needed else {}
    token = _STARTED_EARLY.set(started)
    try:
        yield
    finally:
        _STARTED_EARLY.reset(token)
        for unused in started.values():
            unused.kill()
            unused.close_files()


class Child(Generic[T]):
    """Runs `module.serve(Parent)`. The inbox calls `received` with each reply, then `ended` if the process dies."""

    def __init__(
        self, module: str, reply: type[T], inbox: Inbox, received: Callable[[T], None], ended: Callable[[], None]
    ) -> None:
        started: dict[str, _Process] = _STARTED_EARLY.get({})
        self._process = started.pop(module) if module in started else _Process(module)
        self._listener = threading.Thread(target=self._listen, args=(reply, inbox, received, ended), daemon=True)
        self._listener.start()

    def send(self, message: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # The listener reports the death.
            _write(self._process.requests, message)

    def cause_of_death(self) -> tuple[int, str]:
        """The exit status, negative for a signal, and the same in words."""
        status = self._process.popen.wait()
        self._process.errors.seek(0)
        last_line = self._process.errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return status, f"killed by signal {-status}" if status < 0 else last_line or f"exit status {status}"

    def close(self) -> None:
        self._process.kill()
        self._listener.join()
        self._process.close_files()

    def _listen(self, reply: type[T], inbox: Inbox, received: Callable[[T], None], ended: Callable[[], None]) -> None:
        decode = msgspec.msgpack.Decoder(reply).decode
        try:
            for frame in _frames(self._process.replies):
                inbox.put(partial(received, decode(frame)))
        finally:
            inbox.put(ended)


class Parent:
    """A child's end of the pipes."""

    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # A stray print must not get into the pipe.
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self, kind: type[T]) -> T:
        return msgspec.msgpack.decode(self._requests.get(), type=kind)

    def send(self, message: object) -> None:
        _write(self._replies, message)

    def _listen(self) -> None:
        for frame in _frames(os.fdopen(os.dup(0), "rb")):
            self._requests.put(frame)
        os._exit(0)


def _write(pipe: IO[bytes], message: Any) -> None:
    frame = bytearray(_LENGTH.size)
    msgspec.msgpack.Encoder().encode_into(message, frame, _LENGTH.size)
    _LENGTH.pack_into(frame, 0, len(frame) - _LENGTH.size)
    pipe.write(frame)
    pipe.flush()


def _frames(pipe: IO[bytes]) -> Iterator[bytes]:
    while len(head := pipe.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(head)
        if len(frame := pipe.read(length)) < length:
            return
        yield frame


def _widen(pipe: IO[bytes]) -> None:
    """Lets a whole batch wait in the pipe, so that its sender need not."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(PermissionError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _serve(module: str) -> None:
    parent = Parent()
    gc.disable()
    serve = import_module(module).serve
    # What was imported lives for good, and a page's objects mostly die by reference counting.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    serve(parent)


if __name__ == "__main__":
    _serve(sys.argv[1])
