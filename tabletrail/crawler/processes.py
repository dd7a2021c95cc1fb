"""Child processes that exchange batches of messages with their parent over pipes.

A child is a fresh interpreter, unless `forked` is used, so it needs no `__main__` guard and inherits no event loop or
thread. It is told everything by pipe, never touches the database, and exits the moment that its parent's end closes.
"""

import contextlib
import gc
import os
import signal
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

from tabletrail.base.memory import tune_for_many_pages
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
    """A process that waits for its first message, once it has imported a module."""

    def __init__(self, module: str, *, fork: bool = False) -> None:
        self._module = module
        self._status: int | None = None
        self._popen: subprocess.Popen[bytes] | None = None
        try:
            self.errors = tempfile.TemporaryFile()  # noqa: SIM115
            (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
            self._pid = (self._fork if fork else self._spawn)(their_input, their_output)
        except OSError as error:
            raise CrawlError(f"cannot start a process: {error.strerror}") from error
        os.close(their_input)
        os.close(their_output)
        self.requests, self.replies = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")
        _widen(self.requests)
        _widen(self.replies)

    def _spawn(self, stdin: int, stdout: int) -> int:
        path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._module],
            stdin=stdin,
            stdout=stdout,
            stderr=self.errors,
            env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the parent, which saves its work and then ends its children. A session of their own
            # would do that too, but Linux shares the CPU by session, whatever the parent's niceness.
            process_group=0,
        )
        return self._popen.pid

    def _fork(self, stdin: int, stdout: int) -> int:
        sys.stdout.flush()
        if pid := os.fork():
            return pid
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)  # It ends a reader that takes too long.
            for standard, own in enumerate((stdin, stdout, self.errors.fileno())):
                os.dup2(own, standard)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))
            _serve(self._module)
        except BaseException as error:
            os.write(2, str(error).encode())
        finally:
            os._exit(1)

    def wait(self) -> int:
        """The exit status, negative for a signal."""
        if self._status is None:
            self._status = self._popen.wait() if self._popen else os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def kill(self) -> None:
        if self._status is None:
            os.kill(self._pid, signal.SIGKILL)
        self.wait()

    def close_files(self) -> None:
        for file in (self.requests, self.replies, self.errors):
            with contextlib.suppress(BrokenPipeError):
                file.close()


_STARTED_EARLY: ContextVar[dict[str, list[_Process]]] = ContextVar("started_early")


def head_start(module: str, *, needed: bool = True) -> contextlib.AbstractContextManager[None]:
    """Starts a process now for the block's first `Child` of this module, so that both do their importing at once."""
    return _offered(module, [_Process(module)] if needed else [])


@contextlib.contextmanager
def forked(module: str, count: int) -> Iterator[None]:
    """Forks processes for the block's first children of this module, which then have this one's imports.

    That is safe only on Linux, and in a process that has no other threads, not even a C library's. Elsewhere the
    children start afresh.
    """
    with contextlib.ExitStack() as stack:
        if sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1:
            import_module(module)
            if not gc.get_freeze_count():
                stack.callback(gc.unfreeze)
            gc.freeze()  # A collection in a fork would copy every page of memory that it looks at.
            stack.enter_context(_offered(module, [_Process(module, fork=True) for _ in range(count)]))
        yield


@contextlib.contextmanager
def _offered(module: str, started: list[_Process]) -> Iterator[None]:
    token = _STARTED_EARLY.set(_STARTED_EARLY.get({}) | {module: started})
    try:
        yield
    finally:
        _STARTED_EARLY.reset(token)
        for unused in started:
            unused.kill()
            unused.close_files()


class Child(Generic[T]):
    """Runs `module.serve(Parent)`. The inbox calls `received` with each reply, then `ended` if the process dies."""

    def __init__(
        self, module: str, reply: type[T], inbox: Inbox, received: Callable[[T], None], ended: Callable[[], None]
    ) -> None:
        started = _STARTED_EARLY.get({}).get(module)
        self._process = started.pop() if started else _Process(module)
        self._listener = threading.Thread(target=self._listen, args=(reply, inbox, received, ended), daemon=True)
        self._listener.start()

    def send(self, message: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # The listener reports the death.
            _write(self._process.requests, message)

    def cause_of_death(self) -> tuple[int, str]:
        """The exit status, negative for a signal, and the same in words."""
        status = self._process.wait()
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


class ParentProcess:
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


def _run_in_bursts() -> None:
    """A child that wakes then waits for a core, and does not push another's work out of the caches (sched(7))."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _serve(module: str) -> None:
    _run_in_bursts()
    parent = ParentProcess()
    gc.disable()
    serve = import_module(module).serve
    tune_for_many_pages()
    serve(parent)


if __name__ == "__main__":
    _serve(sys.argv[1])
