"""Keeps PostgreSQL's planner to the catalogue's indexes."""

from collections.abc import Iterator
from contextlib import contextmanager

from tabletrail.store.server.connection import Connection


@contextmanager
def using_indexes(connection: Connection) -> Iterator[None]:
    """A transaction for statements that all have an index, where the planner's estimates cannot be trusted.

    The tables of a crawl or a load grow faster than their statistics, so it would scan them for each page and each
    check of a foreign key. Nor can it know what unpacking a row's search terms costs.
    """
    with connection.transaction():
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        yield
