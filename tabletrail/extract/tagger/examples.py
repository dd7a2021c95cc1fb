"""Examples as users give them: typed into JSON or CSV, picked by selectors, or stated in the pages' own metadata."""

import csv
import io
import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from w3lib.encoding import html_to_unicode

from tabletrail.errors import UsageError
from tabletrail.extract.fields import metadata
from tabletrail.extract.fields.entity import flattened, main_items
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.tagger.model import MAX_NAME
from tabletrail.extract.tagger.report import Example

Typed = dict[str, dict[str, list[str]]]
"""Each page's values, by field."""

_PAGE_HEADERS = ("page", "source", "url", "path", "file")
_FORM = '{"page.html": {"title": ["Dune"]}}'
_PLACE = "data-tabletrail-place"
_MARKUP_ATTRIBUTES = ("itemprop", "property", "content")


def parse(data: bytes, name: str) -> Typed:
    """A file of examples. `name` is for messages."""
    _, text = html_to_unicode(None, data)
    try:
        if text.lstrip().startswith(("{", "[")) or name.lower().endswith(".json"):
            # A number keeps the digits that were typed.
            return checked(json.loads(text, object_pairs_hook=_without_twins, parse_float=str, parse_int=str))
        return _from_csv(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{name}, line {error.lineno}: not valid JSON: {error.msg}. The form is {_FORM}") from None
    except (UsageError, csv.Error) as error:
        raise UsageError(f"{name}: {error}") from None
    except RecursionError:
        raise UsageError(f"{name}: the examples must have the form {_FORM}") from None


def checked(examples: Any) -> Typed:
    """A lone value counts as a list of one, and null or blank as none."""
    if not isinstance(examples, Mapping) or not all(isinstance(fields, Mapping) for fields in examples.values()):
        raise UsageError(f"the examples must have the form {_FORM}")
    return {
        str(page): {field_name(name): _values(values, page, name) for name, values in fields.items()}
        for page, fields in examples.items()
    }


def field_name(name: object) -> str:
    tidied = tidy(str(name))
    if not (0 < len(tidied) <= MAX_NAME and tidied.isprintable()):
        raise UsageError(f"a field needs a name of 1 to {MAX_NAME} printable characters, not {tidied[:40]!r}")
    return tidied


def _values(given: Any, page: object, name: object) -> list[str]:
    values = [value for value in (given if isinstance(given, list | tuple) else [given]) if value is not None]
    if not all(isinstance(value, str | int | float) and not isinstance(value, bool) for value in values):
        raise UsageError(f"{name!r} of {page!r} must be text as the page shows it, or a list of such texts")
    return list(dict.fromkeys(filter(None, (tidy(str(value)) for value in values))))


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise UsageError(f"{key!r} is given twice. Put a field's values in one list, and a page's fields together")
    return found


def _from_csv(text: str) -> Typed:
    """A column for the page and one for each field. More values go in more rows, or more columns of the same name."""
    # The right delimiter gives a header that names the page's column, or else the widest one.
    readings = [_from_header(text, delimiter) for delimiter in ",;\t|"]
    rows = max(readings, key=lambda rows: (_names_pages(rows[0][1]), len(rows[0][1])) if rows else (False, 0))
    if len(rows) < 2:
        raise UsageError("a CSV file needs a header such as page,title,price and then a row for each page")
    header = rows[0][1]
    folded = [name.casefold() for name in header]
    where = 0 if folded[0] in _PAGE_HEADERS else next((folded.index(n) for n in _PAGE_HEADERS if n in folded), 0)
    names = {column: name for column, name in enumerate(header) if name and column != where}
    examples: Typed = {}
    page = ""
    for line, cells in rows[1:]:
        if any(cell and column != where and column not in names for column, cell in enumerate(cells)):
            raise UsageError(f"line {line} has a value under no header. Put a value that holds a comma in quotes")
        if not (page := "".join(cells[where : where + 1]) or page):
            raise UsageError(f"line {line} names no page")
        fields = examples.setdefault(page, {name: [] for name in names.values()})
        for column, name in names.items():
            fields[name] += cells[column : column + 1]
    return checked(examples)


def _from_header(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """The header and the rows below it, each with its line number. Titles and Excel's `sep=` line are left out."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
    wide = [at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1]
    named = [at for at in wide if _names_pages(rows[at][1])]
    return rows[(named or wide)[0] :] if wide else []


def _names_pages(header: list[str]) -> bool:
    return any(name.casefold() in _PAGE_HEADERS for name in header)


def selected(document: Document, css: Mapping[str, str], xpath: Mapping[str, str]) -> dict[str, list[Example]]:
    """What each field's selector picks. It may pick elements, or their text or attributes."""
    from cssselect import SelectorError
    from parsel import Selector

    # parsel has a tree of its own. It is made from the browser's, with each element saying where it came from.
    elements = document.tree.css("*")
    for element in elements:
        element.attrs[_PLACE] = str(element.mem_id)
    page = Selector(text=document.tree.html or "", type="html")
    for element in elements:
        del element.attrs[_PLACE]
    places, reader = {str(element.mem_id): element for element in elements}, TextReader(document)
    examples: dict[str, list[Example]] = {}
    for select, selectors in ((page.css, css), (page.xpath, xpath)):
        for name, selector in selectors.items():
            try:
                matches = select(selector)
            except (SelectorError, ValueError) as error:
                raise UsageError(f"{selector!r}, for {name}, is not a valid selector: {error}") from None
            picked = ((match, places.get(getattr(match.root, "attrib", {}).get(_PLACE, ""))) for match in matches)
            found = (Example(reader.line(e), e.mem_id) if e else Example(tidy(match.get())) for match, e in picked)
            examples.setdefault(field_name(name), []).extend(example for example in found if example.text)
    return examples


def stated(documents: dict[str, Document]) -> tuple[str, dict[str, dict[str, list[Example]]]]:
    """The commonest type of the pages' subjects, and each page's examples."""
    subjects = {source: _subject(document) for source, document in documents.items()}
    fields = {source: _examples(subject, documents[source]) for source, subject in subjects.items()}
    if bare := next((source for source, each in fields.items() if not each), None):
        raise UsageError(
            f"{bare!r} describes nothing in JSON-LD, Microdata or RDFa. Give a file of examples, or selectors."
        )
    lacking: dict[str, list[Example]] = {name: [] for each in fields.values() for name in each}
    types = Counter(kind for subject in subjects.values() for kind in subject[0].types if kind.isidentifier())
    return max(types, key=types.__getitem__, default=""), {source: lacking | each for source, each in fields.items()}


def _subject(document: Document) -> list[metadata.Item]:
    tree, reader = document.tree, TextReader(document)
    heading, title = (reader.line(node) if (node := tree.css_first(tag)) else "" for tag in ("h1", "title"))
    return main_items(metadata.items(document, reader, tree.css(metadata.SELECTOR)), document, heading, title)


def _examples(subject: list[metadata.Item], document: Document) -> dict[str, list[Example]]:
    """The markup is removed, as the pages to be tagged will have none."""
    reader = TextReader(document)
    examples = {
        field_name(name[:MAX_NAME]): [_shown(value, reader) for value in values]
        for name, values in flattened(subject).items()
    }
    for element in document.tree.css("[itemprop], body [property]"):
        for name in _MARKUP_ATTRIBUTES:
            if name in element.attrs:
                del element.attrs[name]
    return examples


def _shown(value: metadata.Value, reader: TextReader) -> Example:
    """An element that states a date or a number for machines also shows it, and that is what other pages have."""
    if value.node is None:
        return Example(value.text)
    node = value.node
    text = (node.tag != "a" and reader.line(node)) or value.text
    if node.tag == "span" and node.parent and node.attributes.keys() <= set(_MARKUP_ATTRIBUTES):
        return Example(text, node.parent.mem_id, node.mem_id)
    return Example(text, node.mem_id)
