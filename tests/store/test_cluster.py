import json
import os
import shutil
import signal
import subprocess
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tabletrail.errors import DatabaseError
from tabletrail.store.server import binaries
from tabletrail.store.server.cluster import Cluster
from tests.support.postgres import sql, temporary_cluster

only_as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture(scope="module")
def _with_data():
    with temporary_cluster() as cluster:
        sql(cluster.start(), "CREATE TABLE kept AS SELECT 'here' AS word")
        yield cluster


@pytest.fixture
def own(_with_data):
    """A running cluster that holds a row, and must still hold it after the test."""
    _with_data.start()
    yield _with_data
    assert sql(_with_data.start(), "SELECT word FROM kept") == [("here",)]


@pytest.fixture
def unmade():
    with temporary_cluster() as cluster:
        yield cluster


def test_commands_that_start_together_share_one_new_cluster(unmade, cli):
    env = {"TABLETRAIL_HOME": str(unmade.home), "PGPORT": "1", "PGHOST": "/absent", "PGDATA": "/absent"}
    assert "not made yet" in cli("db", env=env).stdout
    assert not unmade.home.exists()

    with ThreadPoolExecutor() as pool:
        answers = set(pool.map(lambda _: cli("query", "SELECT pg_postmaster_start_time()", env=env), range(3)))

    assert [answer.status for answer in answers] == [0]
    assert f"URL      {unmade.url()}\n" in cli("db", env=env).stdout
    assert cli("db", "stop", env=env) == (0, "", "Stopped the private cluster.\n")
    assert "stopped" in cli("db", env=env).stdout
    assert cli("db", "url", env=env) == (0, f"{unmade.url()}\n", "")


def test_a_named_server_is_shown_without_its_password(db, cli):
    result = cli("db", "--db", f"{db}&password=hunter2")
    assert "running (PostgreSQL" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr


def test_it_is_closed_to_the_network_and_to_other_users(own):
    assert sql(own.url(), "SHOW listen_addresses") == [("",)]
    assert [path.stat().st_mode & 0o077 for path in (own.socket_folder, own.data, own.log)] == [0, 0, 0]
    assert own.data.stat().st_uid != 0


def test_it_folds_the_case_of_any_script(own):
    assert sql(own.url(), "SELECT 'ÆRØ Порт' ILIKE 'ærø порт'") == [(True,)]


def test_stopping_twice(own):
    assert (own.stop(), own.stop(), own.pid()) == (True, False, None)


def test_it_recovers_from_a_kill(own):
    killed = own.pid()
    os.kill(killed, signal.SIGKILL)
    while own.pid():
        time.sleep(0.01)

    own.start()

    assert own.pid() not in (None, killed)


def test_a_stale_pid_file_that_names_a_stranger(own):
    pid_file = own.data / "postmaster.pid"
    rest = pid_file.read_text().partition("\n")[2]
    own.stop()
    owner = own.data.stat().st_uid
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=owner) as stranger:
        for file in (pid_file, own.socket_folder / ".s.PGSQL.5432.lock"):
            file.write_text(f"{stranger.pid}\n{rest}")

        assert own.stop() is False
        own.start()

        assert stranger.poll() is None


def test_a_deleted_socket_is_made_again(own):
    shutil.rmtree(own.socket_folder)
    assert sql(own.start(), "SELECT 1") == [(1,)]


def test_a_server_that_cannot_start_shows_its_log(own):
    own.stop()
    settings = own.data / "postgresql.auto.conf"
    settings.write_text("no_such_setting = 1\n")
    with pytest.raises(DatabaseError, match=r"(?s)could not start.*no_such_setting"):
        own.start()
    settings.write_text("")


def test_data_is_only_opened_by_its_own_major_version(own, monkeypatch, tmp_path):
    own.stop()
    version = own.data / "PG_VERSION"
    written = version.read_text()
    version.write_text("99\n")
    monkeypatch.setattr(binaries, "CHANNEL", channel(tmp_path))
    try:
        with pytest.raises(DatabaseError, match="could not fetch PostgreSQL 99"):
            own.start()
    finally:
        version.write_text(written)


def test_a_folder_with_other_files_is_never_initialised(unmade):
    unmade.data.mkdir(parents=True)
    (unmade.data / "base").write_text("precious")

    with pytest.raises(DatabaseError, match="no PG_VERSION"):
        unmade.start()
    assert [path.read_text() for path in unmade.data.iterdir()] == ["precious"]


@pytest.mark.parametrize("name", ["a b/Ærø 'q' \"d\" $x&%41", "comma,s/" + "long" * 40])
def test_odd_homes_and_the_remains_of_an_interrupted_start(name):
    with temporary_cluster(name) as cluster:
        (cluster.home / "cluster-draft-0/half").mkdir(parents=True)
        assert sql(cluster.start(), "SHOW data_directory") == [(str(cluster.data),)]
        assert not list(cluster.home.glob("cluster-draft-*"))


def test_a_socket_folder_that_is_a_link_is_refused(unmade, tmp_path):
    unmade.home.mkdir()
    unmade.socket_folder.symlink_to(tmp_path)
    with pytest.raises(DatabaseError, match="not a folder of the private cluster's own"):
        unmade.start()


def test_a_home_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseError, match="Set TABLETRAIL_HOME"):
        Cluster(tmp_path / "file/home").start()


@only_as_root
def test_root_is_told_which_folder_shuts_the_server_out(unmade):
    unmade.home.parent.chmod(0o700)
    with pytest.raises(DatabaseError, match=f"cannot enter {unmade.home.parent}\\."):
        unmade.start()


def channel(folder, major=None, programs=None):
    """A conda channel on disk. Its `postgresql`, if any, hands each call to the programs of a real one."""
    noarch = folder / "channel/noarch"
    noarch.mkdir(parents=True)
    packages = {}
    if major:
        index = {"name": "postgresql", "version": f"{major}.0", "build": "0", "build_number": 0, "subdir": "noarch"}
        scripts = {f"bin/{name}": f'#!/bin/sh\nexec "{programs / name}" "$@"\n' for name in ("initdb", "postgres")}
        files = scripts | {"info/index.json": json.dumps(index), "info/files": "\n".join(scripts)}
        name = f"postgresql-{major}.0-0.tar.bz2"
        with tarfile.open(noarch / name, "w:bz2") as archive:
            for path, text in files.items():
                (folder / "member").write_text(text)
                (folder / "member").chmod(0o755)
                archive.add(folder / "member", path)
        packages[name] = index | {"depends": [], "timestamp": 1_600_000_000_000}
    (noarch / "repodata.json").write_text(json.dumps({"packages": packages}))
    return noarch.parent.as_uri()


def test_postgresql_is_fetched_once_where_none_is_installed(unmade, cluster, monkeypatch, tmp_path):
    major, programs = next(binaries.installed(cluster.home))
    monkeypatch.setattr(binaries, "CHANNEL", channel(tmp_path, major, programs))
    monkeypatch.setattr(binaries, "FETCHED_MAJOR", major)
    monkeypatch.setattr(binaries, "_PLACES", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    strict = os.umask(0o077)
    try:
        assert sql(unmade.start(), "SELECT 1") == [(1,)]
    finally:
        os.umask(strict)

    unmade.stop()
    shutil.rmtree(tmp_path / "channel")
    assert sql(unmade.start(), "SELECT 1") == [(1,)]
    assert list(binaries.installed(unmade.home)) == [(major, Path(unmade.home, f"postgresql-{major}/bin"))]
