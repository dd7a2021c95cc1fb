"""Writing snapshots. The functions leave the transaction to their caller."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import convert
from msgspec.json import encode
from msgspec.structs import astuple

from tabletrail.extract.model import Verdict, Vote
from tabletrail.store.pages.protocols import Rereadings
from tabletrail.store.pages.records import Reading, StoredBody, decompress
from tabletrail.store.pages.stored import StoredPages
from tabletrail.store.server.connection import Connection

SUMMARY_COLUMNS = "digest, fingerprint, searched, reading_digest, headers, outline"
_BODIES_AT_ONCE = 32


def add(connection: Connection, site_id: int, readings: Sequence[Reading]) -> list[int]:
    """Stores new snapshots and returns their ids."""
    if not readings:
        return []
    numbers = "SELECT nextval('_tabletrail.snapshot_id_seq') FROM generate_series(1, %s)"
    ids: list[int] = [row[0] for row in connection.execute(numbers, [len(readings)])]
    columns = f"id, site_id, url, content_type, body, reply_headers, lines, {SUMMARY_COLUMNS}"
    with connection.cursor() as cursor:
        # The binary form of json is its text, so bytes that are already encoded go in as they are.
        with cursor.copy(f"COPY _tabletrail.snapshot ({columns}) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int8", "int4", "text", "text", *["bytea"] * 4, "text", "bool", *["bytea"] * 3])
            for id_, reading in zip(ids, readings, strict=True):
                reply = reading.content_type, reading.body, encode(reading.reply_headers)
                copy.write_row((id_, site_id, reading.url, *reply, reading.lines, *astuple(reading.summary)))
        with cursor.copy("COPY _tabletrail.page_table FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int8", "int4", "bytea"])
            for id_, reading in zip(ids, readings, strict=True):
                for position, content in enumerate(reading.tables):
                    copy.write_row((id_, position, content))
    return ids


def refresh(connection: Connection, readings: Rereadings) -> None:
    """Gives snapshots the body and fingerprint of a later reading that came out the same."""
    if not readings:
        return
    connection.cursor().executemany(
        """UPDATE _tabletrail.snapshot
        SET content_type = %s, body = %b, reply_headers = %s, digest = %b, fingerprint = %s, searched = %s
        WHERE id = %s""",
        [
            (
                new.content_type,
                new.body,
                encode(new.reply_headers).decode(),
                new.summary.digest,
                new.summary.fingerprint,
                new.summary.searched,
                id_,
            )
            for id_, new in readings
        ],
    )


def retire(connection: Connection, ids: Sequence[int]) -> None:
    if ids:
        connection.execute("UPDATE _tabletrail.snapshot SET replaced_at = now() WHERE id = ANY(%s)", [list(ids)])


def note_change(connection: Connection, site_id: int) -> None:
    connection.execute(
        """UPDATE _tabletrail.frontier AS f SET changed_since = (
            SELECT coalesce(max(id), 0) FROM _tabletrail.run WHERE site_id = f.site_id AND published_at IS NOT NULL
        ) WHERE site_id = %s""",
        [site_id],
    )


class StoredReadings(StoredPages):
    """A site's snapshots, as a `Rereadable`."""

    def ignored_parameters(self) -> list[str]:
        found = self._connection.execute(
            "SELECT unnest(ignored_parameters) FROM _tabletrail.frontier WHERE site_id = %s", [self._site_id]
        )
        return [name for (name,) in found]

    def ignore(self, parameters: Sequence[str]) -> None:
        self._connection.execute(
            "UPDATE _tabletrail.frontier SET ignored_parameters = ignored_parameters || %s::text[] WHERE site_id = %s",
            [list(parameters), self._site_id],
        )

    def verdicts(self) -> dict[str, Verdict]:
        return self._frontier("verdicts", dict[str, Verdict]())

    def save_verdicts(self, verdicts: dict[str, Verdict]) -> None:
        update = "UPDATE _tabletrail.frontier SET verdicts = verdicts || %s::jsonb WHERE site_id = %s"
        self._connection.execute(update, [encode(verdicts).decode(), self._site_id])

    def renew(self, earlier: str, fingerprint: str, votes: Collection[tuple[str, Verdict]]) -> None:
        self._connection.execute(
            """UPDATE _tabletrail.snapshot SET fingerprint = %s
            WHERE site_id = %s AND replaced_at IS NULL AND fingerprint = %s AND NOT EXISTS (
                SELECT FROM json_array_elements(outline -> 'page' -> 'votes') AS vote
                WHERE concat_ws(' ', vote ->> 0, vote ->> 1) = ANY(%s)
            )""",
            [fingerprint, self._site_id, earlier, list(map(" ".join, votes))],
        )

    def votes(self) -> list[tuple[int, list[Vote]]]:
        """Those of each page, after its depth."""
        rows = self._connection.execute(
            """SELECT p.depth, s.outline -> 'page' -> 'votes'
            FROM _tabletrail.page AS p JOIN _tabletrail.snapshot AS s ON s.id = p.snapshot_id
            WHERE p.site_id = %s AND p.state <> 'unlinked' """,
            [self._site_id],
        )
        return [(depth, convert(votes, list[Vote])) for depth, votes in rows if votes]

    def stylesheets(self) -> dict[str, str]:
        select = "SELECT url, rules FROM _tabletrail.stylesheet WHERE site_id = %s"
        return dict(self._connection.execute(select, [self._site_id]).fetchall())

    def save_stylesheet(self, url: str, rules: str) -> None:
        self._connection.execute(
            """INSERT INTO _tabletrail.stylesheet VALUES (%s, %s, %s)
            ON CONFLICT (site_id, md5(url)) DO UPDATE SET rules = excluded.rules""",
            [self._site_id, url, rules],
        )

    def outdated(self, fingerprint: str) -> Iterator[StoredBody]:
        ids = self._connection.execute(
            "SELECT id FROM _tabletrail.snapshot WHERE site_id = %s AND replaced_at IS NULL AND fingerprint <> %s",
            [self._site_id, fingerprint],
        ).fetchall()
        for first in range(0, len(ids), _BODIES_AT_ONCE):
            rows = self._connection.execute(
                """SELECT id, url, content_type, searched, reading_digest, body, reply_headers,
                    coalesce(outline -> 'continued', '[]')
                FROM _tabletrail.snapshot WHERE id = ANY(%s)""",
                [[id_ for (id_,) in ids[first : first + _BODIES_AT_ONCE]]],
                binary=True,
            ).fetchall()
            for id_, url, content_type, searched, reading_digest, body, *rest in rows:
                yield StoredBody(id_, url, content_type, searched, reading_digest, decompress(body), *rest)

    def replace_readings(self, same: Rereadings, different: Rereadings) -> None:
        """The different ones become new snapshots in the place of the old, with no visit to their pages."""
        if not (same or different):
            return
        connection, site_id = self._connection, self._site_id
        with connection.transaction():
            refresh(connection, same)
            ids = add(connection, site_id, [reading for _, reading in different])
            connection.cursor().executemany(
                "UPDATE _tabletrail.page SET snapshot_id = %s WHERE site_id = %s AND key = md5(%s)::uuid",
                [(id_, site_id, reading.url) for id_, (_, reading) in zip(ids, different, strict=True)],
            )
            retire(connection, [old for old, _ in different])
            if different:
                note_change(connection, site_id)
