"""How PostgreSQL's values and types appear in Python."""

import json
from decimal import Decimal
from functools import partial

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


def keep_json_exact(connection: Connection) -> None:
    set_json_loads(partial(json.loads, parse_float=Decimal), connection)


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
