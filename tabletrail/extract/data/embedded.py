"""Records that a page ships as JSON, for its script to show."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from tabletrail.extract.data.finder import FURNITURE, CandidateArray, candidates, texts
from tabletrail.extract.data.flatten import record_sets
from tabletrail.extract.data.json_text import value_at
from tabletrail.extract.data.tree import Value
from tabletrail.extract.html.document import Document
from tabletrail.extract.model import RecordSet, add_record_sets

_ASSIGNED = re.compile(r"""(?<![\w$])([\w$]++)["']?\]?\s*[=:]\s*(?:JSON\.parse\(\s*(?=")|(?=\[\s*[\[{]|\{\s*"))""")
_HAS_RECORDS = re.compile(r"[\]}]\s*,\s*(?:\\?\"[^\"]{1,80}\"\s*:\s*)?[\[{]")
_STATE_ATTRIBUTES = ("data-page", "data-props", "data-react-props")
_MOST_ATTEMPTS = 50
_FEWEST_RECORDS = 3
_FEWEST_VALUES = 2
_SAMPLE = 20
_NOT_SHOWN = ("script", "style", "noscript", "template", "nav", "header", "footer")


def add_embedded_records(document: Document, shown: list[RecordSet]) -> None:
    """Adds the page's heaviest JSON array to the record sets of its markup, if the markup lacks those records.

    It does if the array outweighs all the text that the page shows. Or the markup shows only the first of them, and
    then the array takes the place of that record set.
    """
    found = [
        each for name, value in _values(document) for each in candidates({name: value}, FURNITURE) if _is_a_list(each)
    ]
    if not found:
        return
    best = max(found, key=lambda candidate: candidate.weight)
    main = max((each for each in shown if not each.secondary), key=lambda each: len(each.rows), default=None)
    if main and len(main.rows) > 1:
        if len(best.records) <= len(main.rows) or not _holds(best, main) or any(each.parent_rows for each in shown):
            return
        shown.remove(main)
    elif best.weight < _shown_characters(document.tree):
        return
    add_record_sets(shown, record_sets(best.records, best.path, "json", document.link))


def _values(document: Document) -> Iterator[tuple[str, Value]]:
    """Each JSON value in the page that may hold records, with the name that the page gives it."""
    for script in document.tree.tags("script"):
        if _HAS_RECORDS.search(text := script.text()):
            if "json" in (script.attributes.get("type") or ""):
                yield from _decoded(script.id or "data", text.strip())
            else:
                yield from _assigned(text)
    names = [name for name in _STATE_ATTRIBUTES if document.mentions(name.encode())]
    for node in document.tree.css(", ".join(f"div[{name}^='{{']" for name in names)) if names else ():
        for name in names:
            yield from _decoded("data", node.attributes.get(name) or "")


def _decoded(name: str, text: str) -> Iterator[tuple[str, Value]]:
    with suppress(json.JSONDecodeError, RecursionError):
        yield name, value_at(text, 0)[0]


def _assigned(script: str) -> Iterator[tuple[str, Value]]:
    """JSON that a script assigns to a variable or a property. No script is run."""
    position = 0
    for _ in range(_MOST_ATTEMPTS):
        if not (found := _ASSIGNED.search(script, position)):
            return
        try:
            value, position = value_at(script, found.end())
        except (json.JSONDecodeError, RecursionError):
            position = found.end()
            continue
        yield from _decoded(found[1], value) if isinstance(value, str) else [(found[1], value)]


def _is_a_list(candidate: CandidateArray) -> bool:
    """JSON-LD's graph and breadcrumbs describe the page, and are no list of like things."""
    records = candidate.records
    if len(records) < _FEWEST_RECORDS or "@graph" in candidate.path:
        return False
    if len({str(record.get("@type")) for record in records}) > 1:
        return False
    return all(len(list(islice(texts(record), _FEWEST_VALUES))) == _FEWEST_VALUES for record in records[:_SAMPLE])


def _holds(candidate: CandidateArray, shown: RecordSet) -> bool:
    """Whether most rows of a record set have their longest text among the candidate's values."""
    values = {text.strip() for record in candidate.records for text in texts(record)}
    rows = shown.rows[:_SAMPLE]
    return 4 * sum(max(row, key=len) in values for row in rows) >= 3 * len(rows)


def _shown_characters(tree: LexborHTMLParser) -> int:
    copy = tree.clone()
    copy.strip_tags(list(_NOT_SHOWN), recursive=True)
    return len(" ".join(copy.body.text(separator=" ").split())) if copy.body else 0
