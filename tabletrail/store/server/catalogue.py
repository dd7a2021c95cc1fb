"""Makes the catalogue, the schema `_tabletrail`, and keeps it at this program's revision."""

import threading
from collections.abc import Callable

import psycopg
from psycopg.rows import TupleRow

from tabletrail import migrations
from tabletrail.errors import DatabaseError

OLDEST_MAJOR = 14

# "ttmigrat" as a number. Advisory locks on one bigint never collide with those on a pair of integers.
_MIGRATION_LOCK = 0x74746D6967726174
# Alembic keeps the running migration in module globals.
_alembic_in_use = threading.Lock()


def prepare(connection: psycopg.Connection[TupleRow], reconnect: Callable[[], psycopg.Connection[TupleRow]]) -> None:
    """Bring the catalogue up to date. If it is, this costs two small queries and no import."""
    try:
        if not _is_current(connection):
            with reconnect() as own:
                _upgrade(own)
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction) as error:
        raise DatabaseError(
            f'the role "{connection.info.user}" cannot set up or read the schema _tabletrail: '
            f"{error.diag.message_primary}. It needs a writable database and CREATE on it "
            f'(GRANT CREATE ON DATABASE "{connection.info.dbname}" TO "{connection.info.user}") or, where another '
            "role made that schema, membership of that role."
        ) from None


def _is_current(connection: psycopg.Connection[TupleRow]) -> bool:
    listed = "SELECT FROM pg_catalog.pg_tables WHERE schemaname = '_tabletrail' AND tablename = 'alembic_version'"
    if not connection.execute(listed).rowcount:
        return False
    stored = [revision for (revision,) in connection.execute("SELECT version_num FROM _tabletrail.alembic_version")]
    known = migrations.revisions()
    if set(stored) - set(known):
        raise DatabaseError(
            f"this database was written by a newer tabletrail (its catalogue is at revision {max(stored)}, and this "
            f"program knows up to {known[-1]}). Nothing was changed. Upgrade tabletrail."
        )
    return stored == known[-1:]


def _upgrade(connection: psycopg.Connection[TupleRow]) -> None:
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import DBAPIError

    # Held until the connection closes. Whoever waited for it finds the work done.
    connection.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    if _is_current(connection):
        return
    connection.autocommit = False
    engine = create_engine("postgresql+psycopg://", creator=lambda: connection, poolclass=NullPool)
    try:
        with _alembic_in_use, engine.begin() as transaction:
            # IF NOT EXISTS would demand CREATE on the database even when an administrator has made the schema.
            if transaction.exec_driver_sql("SELECT to_regnamespace('_tabletrail')").scalar() is None:
                transaction.exec_driver_sql("CREATE SCHEMA _tabletrail")
            config = Config(attributes={"connection": transaction})
            config.set_main_option("script_location", str(migrations.FOLDER).replace("%", "%%"))
            command.upgrade(config, "head")
    except DBAPIError as error:
        raise error.orig or error from None
