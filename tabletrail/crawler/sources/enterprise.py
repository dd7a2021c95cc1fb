"""Wikimedia Enterprise snapshots: one JSON object a line, each with an article's rendered HTML."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct, field

from tabletrail.crawler.sources.model import HTML, Damage, PageBody, Redirect, SourcePage, wiki_identity
from tabletrail.crawler.sources.streams import TruncatedArchive
from tabletrail.errors import PageError
from tabletrail.extract.html.document import MAX_BYTES

_LINE_BYTES = 4 * MAX_BYTES  # A line also holds the wikitext, and JSON's escapes.


class _Identified(Struct):
    identifier: int | str = ""


class _Alias(Struct):
    url: str = ""


class _ArticleBody(Struct):
    html: str | None = None


class _Article(Struct):
    name: str
    identifier: Annotated[int, Meta(ge=0, le=2**63 - 1)]
    url: str
    date_modified: Annotated[datetime, Meta(tz=True)] | None = None
    version: _Identified = field(default_factory=_Identified)
    in_language: _Identified = field(default_factory=_Identified)
    redirects: list[_Alias] | None = None
    article_body: msgspec.Raw = msgspec.Raw(b"{}")
    """Left undecoded, since the page may belong to another chunk or be loaded already."""


def entries(file: IO[bytes], name: str, size: int | None = None) -> Iterator[SourcePage | Damage]:
    """Reads `size` bytes, or to the end."""
    decode = msgspec.json.Decoder(_Article).decode
    for number, line in enumerate(_lines(file, size), 1):
        if line.isspace():
            continue
        try:
            article = decode(line.removeprefix(b"\xef\xbb\xbf"))
        except (ValueError, RecursionError) as error:
            yield Damage(f"Line {number:,} of {name} is not an article ({error}).")
            continue
        yield SourcePage(
            wiki_identity(article.url, article.name, article.identifier),
            article.url,
            f"{article.version.identifier} {article.date_modified}",
            partial(_content, article.article_body),
            title=article.name,
            page_id=article.identifier,
            language=str(article.in_language.identifier),
            captured_at=article.date_modified,
            held_bytes=len(line),
        )
        for alias in article.redirects or ():
            yield SourcePage(alias.url, alias.url, f"to {article.url}", partial(Redirect, article.url))


def _lines(file: IO[bytes], left: int | None) -> Iterator[bytes]:
    while line := file.readline(_LINE_BYTES if left is None else min(left, _LINE_BYTES)):
        if left is not None:
            left -= len(line)
            if left and len(line) < _LINE_BYTES and not line.endswith(b"\n"):
                raise TruncatedArchive
        yield line


def _content(body: msgspec.Raw) -> PageBody:
    try:
        html = msgspec.json.decode(body, type=_ArticleBody).html
    except ValueError as error:
        raise PageError(f"its article_body is malformed ({error})") from None
    if html is None:
        raise PageError("the dump holds no HTML for it")
    return PageBody(html.encode(), HTML)
