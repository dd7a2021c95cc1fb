"""The private cluster: a PostgreSQL server of the user's own, started on demand.

It listens on no port. Its socket lies in a folder that only its owner can enter, which is all its authentication.
"""

import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs
from psycopg import pq

from tabletrail.errors import DatabaseError
from tabletrail.store.server import binaries
from tabletrail.store.server.account import Account

# Root's own data folder is closed to the account that it borrows.
_ROOT_HOME = Path("/var/lib/tabletrail")
# A socket's path holds 103 bytes on macOS and 107 on Linux, and "/.s.PGSQL.5432" takes 14.
_LONGEST_SOCKET_FOLDER = 89
# Recovery after a crash, and the last checkpoint before a stop, can be slow.
_PATIENCE_SECONDS = 300
_PORT = 5432
_SETTINGS = """
# tabletrail publishes a whole site in one transaction, which locks each of its tables and indexes.
max_locks_per_transaction = 1024
work_mem = 32MB
"""

# Servers that this process started. They are meant to outlive it, and a discarded Popen would warn of that.
_started: list["subprocess.Popen[bytes]"] = []


class Cluster:
    def __init__(self, home: Path) -> None:
        self.home = Path(os.path.realpath(home))
        self.data = self.home / "cluster"
        self.log = self.home / "server.log"

    @classmethod
    def default(cls) -> "Cluster":
        if home := os.environ.get("TABLETRAIL_HOME"):
            return cls(Path(home).expanduser())
        return cls(_ROOT_HOME if os.geteuid() == 0 else platformdirs.user_data_path("tabletrail"))

    @property
    def socket_folder(self) -> Path:
        folder = self.home / "socket"
        text = str(folder)
        # Both server and client read the folder as a list with commas, and a URL cannot carry undecodable bytes.
        if len(os.fsencode(folder)) <= _LONGEST_SOCKET_FOLDER and "," not in text and text.isprintable():
            return folder
        # Not $TMPDIR: every command must find the same place, whatever its environment.
        return Path(f"/tmp/tabletrail-{hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]}")

    def url(self, database: str = "tabletrail") -> str:
        # The port is part of the socket's name, so $PGPORT must not choose it.
        return f"postgresql:///{database}?host={quote(str(self.socket_folder))}&port={_PORT}&user=tabletrail"

    def major(self) -> int | None:
        """The major version that wrote the data, and the only one that can read it. None before the first start."""
        with self._os_errors():
            try:
                return int((self.data / "PG_VERSION").read_text())
            except FileNotFoundError:
                return None
            except ValueError:
                raise DatabaseError(f"{self.data / 'PG_VERSION'} is damaged. Nothing was changed.") from None

    def pid(self) -> int | None:
        """The running server's process. After a crash or a reboot, the pid file may name a stranger."""
        with self._os_errors():
            try:
                pid = int((self.data / "postmaster.pid").read_bytes().partition(b"\n")[0])
            except (FileNotFoundError, ValueError):
                return None
        return pid if self._serves(pid) else None

    def start(self) -> str:
        """Make the cluster and start it, as far as is needed, and return its URL."""
        with self._locked():
            account = Account.for_cluster(self.data)
            if closed := account.closed_to(self.home):
                raise DatabaseError(
                    f"PostgreSQL will not run as root, and the account that it uses instead cannot enter {closed}. "
                    f"Open that folder (chmod o+x), or set TABLETRAIL_HOME to one that is open, such as {_ROOT_HOME}."
                )
            account.make_folder(self.socket_folder)
            if not self._answers():
                self._bring_up(account)
        return self.url()

    def stop(self) -> bool:
        """Stop the server, and say whether it was running. Open transactions are rolled back."""
        if self.major() is None:
            return False
        with self._locked():
            return self._shut_down()

    def _bring_up(self, account: Account) -> None:
        # A server that is starting or stopping settles by itself. One whose socket was deleted is of no use.
        if self.pid() and not self._socket.exists():
            self._shut_down()
        self._wait(lambda: self._answers() or not self.pid(), "answer")
        if self._answers():
            return
        programs = self._programs(account)
        if self.major() is None:
            self._initialise(account, programs)
        self._launch(account, programs)

    def _programs(self, account: Account) -> Path:
        major = self.major()
        usable = [
            (version, folder)
            for version, folder in binaries.installed(self.home)
            if major in (None, version) and not account.closed_to(folder)
        ]
        if usable:
            return max(usable, key=lambda found: found[0])[1]
        return binaries.fetch(self.home, major or binaries.FETCHED_MAJOR)

    def _initialise(self, account: Account, programs: Path) -> None:
        """Build the cluster beside its place and move it in, so that a half-made one is never taken for data."""
        if self.data.exists() and any(self.data.iterdir()):
            raise DatabaseError(
                f"{self.data} holds files but no PG_VERSION, so it is damaged or not a cluster. Nothing was changed. "
                "Move it away to start afresh."
            )
        for abandoned in self.home.glob("cluster-draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # A new name each time, because the initdb of a killed command may still be at work.
        draft = self.home / f"cluster-draft-{os.urandom(4).hex()}"
        account.make_folder(draft)
        # Byte order cannot change under an index when the system is upgraded; ILIKE and lower() still know Unicode.
        letters = "en_US.UTF-8" if os.uname().sysname == "Darwin" else "C.UTF-8"
        options = ["--username=tabletrail", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"]
        self._run(account, [programs / "initdb", "-D", draft, *options, f"--lc-ctype={letters}"])
        single_user: list[str | Path] = [programs / "postgres", "--single", "-D", draft, "-c", "exit_on_error=on"]
        self._run(account, [*single_user, "postgres"], b"CREATE DATABASE tabletrail\n")
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.write(_SETTINGS)
        draft.rename(self.data)

    def _launch(self, account: Account, programs: Path) -> None:
        if not self.pid():  # PostgreSQL believes these files if any process of its account has that number now.
            (self.data / "postmaster.pid").unlink(missing_ok=True)
            Path(f"{self._socket}.lock").unlink(missing_ok=True)
        sockets = '"{}"'.format(str(self.socket_folder).replace('"', '""'))
        server = self._spawn(
            account, [programs / "postgres", "-D", self.data, "-h", "", "-k", sockets, "-p", str(_PORT)], b""
        )
        _started.append(server)
        self._wait(lambda: server.poll() is not None or self._answers(), "start")
        if server.returncode is not None:
            raise self._failure("start")

    def _shut_down(self) -> bool:
        pid = self.pid()
        if pid is None:
            return False
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGINT)  # PostgreSQL's fast shutdown
        self._wait(lambda: not self._serves(pid), "stop")
        _started[:] = [server for server in _started if server.poll() is None]
        return True

    def _run(self, account: Account, command: Sequence[str | Path], script: bytes = b"") -> None:
        if self._spawn(account, command, script).wait():
            raise self._failure("be created")

    def _spawn(self, account: Account, command: Sequence[str | Path], script: bytes) -> "subprocess.Popen[bytes]":
        with open(self.log, "ab", opener=_owner_only) as log:
            process = account.spawn(command, log)
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(script)
        return process

    @property
    def _socket(self) -> Path:
        return self.socket_folder / f".s.PGSQL.{_PORT}"

    def _answers(self) -> bool:
        return pq.PGconn.ping(f"{self.url()}&connect_timeout=10".encode()) == pq.Ping.OK

    def _serves(self, pid: int) -> bool:
        command = _command_line(pid)
        return b"postgres" in command and os.fsencode(self.data) in command

    def _wait(self, done: Callable[[], bool], verb: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not done():
            if time.monotonic() > deadline:
                raise self._failure(f"{verb} within {_PATIENCE_SECONDS} seconds")
            time.sleep(0.02)

    def _failure(self, verb: str) -> DatabaseError:
        last_lines = self.log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-5:]
        return DatabaseError("\n  ".join([f"the private cluster could not {verb}. {self.log} ends:", *last_lines]))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """One command at a time makes, starts or stops the cluster. The lock dies with its holder."""
        with self._os_errors():
            for folder in (*reversed(self.home.parents), self.home):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    folder.chmod(0o755 if os.geteuid() == 0 else 0o700)
            with open(self.home / "lock", "ab", opener=_owner_only) as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield

    @contextmanager
    def _os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DatabaseError(
                f"cannot keep the private cluster in {self.home}: {error}. "
                "Set TABLETRAIL_HOME to a folder that you can write to, or name a server with --db."
            ) from error


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


def _command_line(pid: int) -> bytes:
    """Empty if the process is gone, or has died and not been reaped."""
    if not Path("/proc/self").exists():
        return subprocess.run(["ps", "-ww", "-o", "command=", "-p", str(pid)], capture_output=True).stdout
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""
