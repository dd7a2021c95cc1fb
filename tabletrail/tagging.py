"""Learns to find fields outside tables from a few example pages, and tags other pages with them. Needs no database."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from tabletrail.base.files import read_start
from tabletrail.base.memory import without_collection
from tabletrail.errors import PageError, UsageError
from tabletrail.extract.html.document import Document, parse
from tabletrail.extract.tagger import examples as given
from tabletrail.extract.tagger.finding import find, values
from tabletrail.extract.tagger.markup import Syntax, Vocabulary, annotate
from tabletrail.extract.tagger.model import FORMAT, MAX_FIELDS, Tagger, decode, encode, load
from tabletrail.extract.tagger.report import Example, Learnt
from tabletrail.runs import extract

__all__ = ["Learnt", "Tagged", "Tagger", "Vocabulary", "apply", "decode", "encode", "learn", "load", "save"]

MAX_PAGES = 50
MAX_VALUES = 500
"""On one example page."""
_MAX_EXAMPLES_BYTES = 8 << 20

Source = str | os.PathLike[str]
Examples = Mapping[str, Mapping[str, str | Sequence[str] | None]]


class Tagged(Struct, omit_defaults=True):
    source: str
    fields: dict[str, list[str]]
    """Every field of the tagger, with the values found; nothing if the page could not be read."""
    html: str = ""
    """The page with its tags written in, if that was asked for."""
    error: str = ""


def learn(
    examples: Examples | Source | Sequence[Source],
    *,
    css: Mapping[str, str] | None = None,
    xpath: Mapping[str, str] | None = None,
    render: bool = False,
    allow_private: bool = True,
) -> Learnt:
    """`examples` is `{page: {field: values}}`, or a JSON or CSV file of them, or a list of pages.

    In a list of pages, each field's `css` or `xpath` selector picks the examples; with no selectors, they are the
    pages' own JSON-LD, Microdata or RDFa. Without `allow_private`, a page must be a URL at a public address.
    """
    if isinstance(examples, str | os.PathLike):
        examples = _read_examples(Path(examples))
    typed = given.checked(examples if isinstance(examples, Mapping) else {os.fspath(page): {} for page in examples})
    if not 0 < len(typed) <= MAX_PAGES:
        raise UsageError(f"Give from 1 to {MAX_PAGES} example pages, not {len(typed):,}. Six are usually enough.")
    pages = extract.load(list(typed), render=render, allow_private=allow_private)
    documents = {page.source: _example_document(page) for page in pages}
    fields = {
        source: {name: [Example(text) for text in texts] for name, texts in each.items()}
        for source, each in typed.items()
    }
    kind = ""
    if css or xpath:
        for source, document in documents.items():
            fields[source] |= given.selected(document, css or {}, xpath or {})
    elif not isinstance(examples, Mapping):
        kind, fields = given.stated(documents)
    _check_size(fields)

    from tabletrail.extract.tagger.learn.lesson import ExamplePage, learn_from

    with without_collection():
        learnt = learn_from([ExamplePage(source, documents[source], each) for source, each in fields.items()])
    learnt.tagger.type = kind
    return learnt


def apply(
    tagger: Tagger,
    sources: Source | Sequence[Source],
    *,
    markup: Syntax | None = None,
    vocabulary: Vocabulary | None = None,
    render: bool = False,
    allow_private: bool = True,
) -> Iterator[Tagged]:
    """One result for each path or URL, in order. With `markup`, it holds the page with the tags written in."""
    vocabulary = vocabulary or Vocabulary()
    vocabulary = replace(vocabulary, type=vocabulary.type or tagger.type or "Thing")
    names = [field.name for field in tagger.fields]
    if unknown := [name for name in vocabulary.terms if name not in names]:
        raise UsageError(f"The tagger has no field {unknown[0]!r}. It has: {', '.join(map(repr, names))}.")
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    for page in extract.load([os.fspath(source) for source in sources], render=render, allow_private=allow_private):
        try:
            document = _document(page)
            with without_collection():
                found = find(tagger, document)
            tagged = Tagged(page.source, values(found), annotate(document, found, markup, vocabulary) if markup else "")
        except PageError as error:
            tagged = Tagged(page.source, {}, error=str(error))
        yield tagged


def save(tagger: Tagger, path: Source) -> None:
    """Replaces an earlier tagger, but no other file."""
    from tabletrail.output.destination import new_file

    check_destination(path)
    try:
        with new_file(Path(path), overwrite=True) as draft:
            draft.write_bytes(encode(tagger))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def check_destination(path: Source) -> None:
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                if (start := file.read(1 << 10)) and FORMAT.encode() not in start:
                    raise UsageError(f"{path} exists and is not a tagger. Choose another name.")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def _read_examples(path: Path) -> given.Typed:
    """A page's relative path starts from the file's folder, or else from the working one."""
    data = read_start(path, _MAX_EXAMPLES_BYTES)
    if len(data) > _MAX_EXAMPLES_BYTES:
        raise UsageError(f"{path} is larger than the limit of {_MAX_EXAMPLES_BYTES >> 20} MB for examples.")
    return {
        str(path.parent / page) if os.path.isfile(path.parent / page) else page: fields  # noqa: PTH113
        for page, fields in given.parse(data, str(path)).items()
    }


def _document(page: extract.RawPage) -> Document:
    return parse(extract.body_of(page), page.url, page.content_type)


def _example_document(page: extract.RawPage) -> Document:
    try:
        return _document(page)
    except PageError as error:
        raise PageError(f"the example page {page.source!r}: {error}") from error


def _check_size(fields: dict[str, dict[str, list[Example]]]) -> None:
    if (count := len({name for each in fields.values() for name in each})) > MAX_FIELDS:
        raise UsageError(f"The examples have {count:,} fields, and the limit is {MAX_FIELDS}.")
    for source, each in fields.items():
        if (count := sum(map(len, each.values()))) > MAX_VALUES:
            raise UsageError(f"{source!r} has {count:,} examples, and the limit for a page is {MAX_VALUES}.")
