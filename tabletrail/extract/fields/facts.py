"""What a page states of its subject outside its tables: definition lists, and its own metadata."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from tabletrail.extract.fields import metadata
from tabletrail.extract.fields.entity import flattened, main_items
from tabletrail.extract.fields.metadata import Value
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.lists.blocks import links_to_itself
from tabletrail.extract.model import SEPARATOR, Page
from tabletrail.extract.values.machine import unambiguous

_SELECTOR = f"dl, {metadata.SELECTOR}"
_SIGNS = (b"<dl", b"ld+json", b"itemscope", b"typeof")
_APART = frozenset(("nav", "footer", "dd", "dialog"))
_BUTTONS = re.compile(r"(?<![a-z])(?:actions|buttons|controls)(?![a-z])")
"""The class of a <dd> that follows a value with links such as "Change"."""
_SUBHEADINGS = ("h2", "h3", "h4", "h5", "h6")
_MOST_WRAPPERS = 3
_LONGEST_TERM = 60
_MOST_TERMS = 100
"""A longer list is a glossary or a reference, not the description of one thing."""
_MOST_USES = 2
"""A term that more of a page's definition lists have is a column of their records."""
_MOST_FACTS = 200
_MEASURES = re.compile(r"(?:\b|(?<=[a-z]))(?:[pP]rice|[vV]alue|latitude|longitude|elevation)$")


def facts(document: Document, reader: TextReader, page: Page) -> dict[str, str]:
    if not document.mentions(*_SIGNS) or not (nodes := document.tree.css(_SELECTOR)):
        return {}
    found = _definitions([node for node in nodes if node.tag == "dl"], reader)
    lists = [records for records in page.tables if records.finder == "list"] if found else []
    listed = {text for records in lists for text in (*records.headers, *(link.text for link in records.links))}
    found = {term: text for term, text in found.items() if term.rpartition(" / ")[2] not in listed}
    taken = {name.casefold() for name in found}
    subject = main_items(metadata.items(document, reader, nodes), document, page.heading, page.title)
    for name, values in flattened(subject).items():
        # The row has its page's title and address already.
        is_known = name == "url" or (name in ("name", "headline") and values[0].text == (page.heading or page.title))
        if not is_known and name.casefold() not in taken and len(name) <= _LONGEST_TERM and len(found) < _MOST_FACTS:
            found[name] = SEPARATOR.join(dict.fromkeys(_unambiguous(name, value) for value in values))
    return found


def _unambiguous(name: str, value: Value) -> str:
    """Metadata writes a decimal point in any language, but on a German page 1.250 would be read as 1250."""
    is_number = value.is_number or (_MEASURES.search(name) and (value.node is None or "content" in value.node.attrs))
    return unambiguous([value.text])[0] if is_number else value.text


def _definitions(lists: list[LexborNode], reader: TextReader) -> dict[str, str]:
    groups = [(each, *group) for each in lists if not _is_apart(each) for group in _groups(each)]
    if len(groups) > _MOST_TERMS:
        return {}
    groups = [(each, term, details) for each, term, details in groups if not links_to_itself(term)]
    stated = [(each, reader.line(term).rstrip(" :："), details) for each, term, details in groups]
    uses = Counter(term for _, term, _ in stated)
    pairs = dict.fromkeys(
        (
            _qualified(term, each, reader) if uses[term] > 1 else term,
            SEPARATOR.join(filter(None, map(reader.lines, details))),
        )
        for each, term, details in stated
        if 0 < len(term) <= _LONGEST_TERM and uses[term] <= _MOST_USES
    )
    # A term with two definitions belongs to the entries of a list, and not to the page.
    times = Counter(term for term, _ in pairs)
    return {term: text for term, text in pairs if text and times[term] == 1}


def _qualified(term: str, definitions: LexborNode, reader: TextReader) -> str:
    """The term with the subheading just above its list, which tells an owner's name from an agent's."""
    node = definitions
    for _ in range(_MOST_WRAPPERS):
        before = node.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        if before is not None:
            heading = before if before.tag in _SUBHEADINGS else before.css_first(", ".join(_SUBHEADINGS))
            # A heading inside something larger, or one that links away, is that of another entry in a list.
            title = reader.line(heading) if heading and not heading.css_first("a[href]:not([href^='#'])") else ""
            is_own = 0 < len(title) <= _LONGEST_TERM and title == reader.line(before)
            return f"{title} / {term}" if is_own else term
        node = node.parent or node
    return term


def _groups(definitions: LexborNode) -> Iterator[tuple[LexborNode, list[LexborNode]]]:
    """Each term with its details. Of terms that follow one another, only the last has any."""
    term, details = None, list[LexborNode]()
    for child in definitions.iter():
        for node in child.iter() if child.tag == "div" else (child,):
            if node.tag == "dt":
                if term is not None and details:
                    yield term, details
                term, details = node, []
            elif node.tag == "dd" and not (details and _BUTTONS.search(node.attributes.get("class") or "")):
                details.append(node)
    if term is not None and details:
        yield term, details


def _is_apart(node: LexborNode) -> bool:
    while (parent := node.parent) is not None:
        if (node := parent).tag in _APART:
            return True
    return False
