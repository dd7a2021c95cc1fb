"""How PostgreSQL's values and types appear in Python."""

import json
import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import partial

from psycopg import DataError, adapters
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types.json import set_json_loads
from psycopg.types.numeric import NumericLoader
from psycopg.types.string import TextLoader

from tabletrail.store.server.connection import Connection

BATCH_ROWS = 2000

_EXACT_IN_PYTHON = {"bool", "int2", "int4", "int8", "numeric", "date", "timestamp", "timestamptz", "json", "jsonb"}
_SQL_NAMES = {
    "bool": "boolean",
    "int2": "smallint",
    "int4": "integer",
    "int8": "bigint",
    "float4": "real",
    "float8": "double precision",
}


_BEYOND_PYTHON = re.compile(r"(?P<day>10000-01-01|0001-12-31) (?P<time>\S+)(?: BC)?")


class _MomentLoader(Loader):
    """Sites write "no end" as 9999-12-31T23:59:59-05:00. In UTC that is in the year 10000, which Python lacks, so such
    a moment is given in the nearest time zone in which it is still in range. The same holds before the year 1.
    """

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._load = usual(oid, context).load

    def load(self, data: Buffer) -> object:
        try:
            return self._load(data)
        except DataError:
            if not (found := _BEYOND_PYTHON.fullmatch(bytes(data).decode())):
                raise
        # It is moved across midnight on two days that Python has.
        is_late = found["day"].startswith("10000")
        moment = datetime.fromisoformat(f"{'2000-01-01' if is_late else '1999-12-31'} {found['time']}")
        shift = timedelta(hours=-moment.hour - 1 if is_late else 24 - moment.hour)
        moved = moment.astimezone(timezone((moment.utcoffset() or timedelta()) + shift))
        return moved.replace(year=9999 if is_late else 1)


def load_exactly(connection: Connection) -> None:
    """Keeps the digits of numbers in JSON, and loads moments at the very ends of the calendar."""
    set_json_loads(partial(json.loads, parse_float=Decimal), connection)
    connection.adapters.register_loader("timestamptz", _MomentLoader)


def load_for_writing(connection: Connection) -> None:
    """Leave rarer types as PostgreSQL writes them: Python would turn an interval of a month into 30 days."""
    for kind in connection.adapters.types:
        if kind.name not in _EXACT_IN_PYTHON:
            connection.adapters.register_loader(kind.oid, NumericLoader if "float" in kind.name else TextLoader)


def type_name(connection: Connection, oid: int) -> str:
    """The type's usual short name. One that the driver does not know is loaded as text."""
    kind = connection.adapters.types.get(oid)
    if kind is None:
        return "text"
    return _SQL_NAMES.get(kind.name, kind.name) + ("[]" if oid == kind.array_oid else "")
