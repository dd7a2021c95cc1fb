"""Standard SQL quoting, which PostgreSQL and SQLite share."""

from collections.abc import Iterable


def name(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def names(texts: Iterable[str]) -> str:
    return ", ".join(map(name, texts))


def literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
