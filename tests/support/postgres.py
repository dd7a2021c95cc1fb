"""Throw-away clusters, and plain SQL for setting up and checking them."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tabletrail.config.settings import Settings
from tabletrail.store.server.cluster import Cluster
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import claim_site


def sql(url, statement, parameters=None):
    """Run SQL past the product's own connection code, and return any rows."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None


def register_site(url, name):
    """A site with no schema yet, for a test that makes the relations itself."""
    with connect(url) as connection:
        return claim_site(connection, Settings(name=name))


@contextmanager
def temporary_cluster(name="home"):
    """Not yet started. It is not under pytest's tmp_path, which is closed to the account that root borrows."""
    folder = Path(tempfile.mkdtemp(prefix="tabletrail-test-"))
    folder.chmod(0o711)
    cluster = Cluster(folder / name)
    try:
        yield cluster
    finally:
        if cluster.pid():
            cluster.stop()
        shutil.rmtree(cluster.socket_folder, ignore_errors=True)
        shutil.rmtree(folder)
