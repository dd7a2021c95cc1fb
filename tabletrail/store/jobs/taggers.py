"""Taggers that the service has learnt, kept where every worker can reach them."""

from datetime import datetime

from msgspec import Struct

from tabletrail.store.server.connection import Connection


class StoredTagger(Struct):
    name: str
    learnt_at: datetime


def all_taggers(connection: Connection) -> list[StoredTagger]:
    return [
        StoredTagger(*row) for row in connection.execute("SELECT name, learnt_at FROM _tabletrail.tagger ORDER BY 1")
    ]


def tagger_model(connection: Connection, name: str) -> bytes | None:
    row = connection.execute("SELECT model FROM _tabletrail.tagger WHERE name = %s", [name]).fetchone()
    return row[0] if row else None


def save_tagger(connection: Connection, name: str, model: bytes) -> None:
    connection.execute(
        """INSERT INTO _tabletrail.tagger (name, model) VALUES (%s, %s)
        ON CONFLICT (name) DO UPDATE SET model = excluded.model, learnt_at = now()""",
        [name, model],
    )


def delete_tagger(connection: Connection, name: str) -> None:
    connection.execute("DELETE FROM _tabletrail.tagger WHERE name = %s", [name])
