"""Writes a page's tags into it, as RDFa, Microdata or JSON-LD."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.errors import PageError, UsageError
from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import tidy
from tabletrail.extract.tagger.finding import Hit

Syntax = Literal["rdfa", "microdata", "json-ld"]

SCHEMA_ORG = "https://schema.org/"
_IRI = re.compile(r"https?://[^\s<>\"]+")
_TERM = re.compile(r"[^\W\d][\w-]*")
_TAKE_NO_SPAN = frozenset("math optgroup option plaintext select textarea title xmp".split())


@dataclass(frozen=True)
class Vocabulary:
    """A term is a name in the vocabulary at `url`, or a URL of its own."""

    url: str = SCHEMA_ORG
    type: str = ""
    """What a page is about. By default, what the tagger's examples were, or else a Thing."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """By field. Any other field is called by its own name, in camel case."""

    def __post_init__(self) -> None:
        if not _IRI.fullmatch(self.url):
            raise UsageError(f"The vocabulary must be a URL, such as {SCHEMA_ORG}, not {self.url!r}.")
        for term in (*filter(None, [self.type]), *self.terms.values()):
            if not (_TERM.fullmatch(term) or _IRI.fullmatch(term)):
                raise UsageError(f"{term!r} is not a term. Give one word, such as datePublished, or a whole URL.")

    @property
    def base(self) -> str:
        return self.url if self.url.endswith(("/", "#")) else f"{self.url}/"

    def term(self, name: str) -> str:
        if name in self.terms:
            return self.terms[name]
        first, *rest = re.findall(r"[^\W_]+", name) or [quote(name, safe="").replace("%", "x")]
        term = (first.lower() if first.isupper() else first[0].lower() + first[1:]) + "".join(map(str.title, rest))
        return term if _TERM.fullmatch(term) else f"_{term}"


def annotate(document: Document, found: dict[str, list[Hit]], syntax: Syntax, vocabulary: Vocabulary) -> str:
    """The page, to be saved as UTF-8. It looks as it did. The document's tree is changed."""
    tree = document.tree
    if tree.head is None or tree.body is None:
        raise PageError("the page has no body to write tags in")
    tags: dict[str, list[Hit]] = {}
    for name, hits in found.items():
        if hits:
            tags.setdefault(vocabulary.term(name), []).extend(hits)
    if tags and syntax == "json-ld":
        _append(tree.head, _script(tree, tags, vocabulary))
    elif tags:
        _write_attributes(tree, tree.body, tags, syntax == "rdfa", vocabulary)
    _declare_utf8(tree, tree.head)
    return tree.html or ""


def _script(tree: LexborHTMLParser, tags: dict[str, list[Hit]], vocabulary: Vocabulary) -> LexborNode:
    context = SCHEMA_ORG.rstrip("/") if vocabulary.base == SCHEMA_ORG else {"@vocab": vocabulary.base}
    values = {term: [hit.value for hit in hits] if len(hits) > 1 else hits[0].value for term, hits in tags.items()}
    data = json.dumps({"@context": context, "@type": vocabulary.type, **values}, ensure_ascii=False, indent=2)
    # A value that holds "</script>" or "<!--" must not end the script.
    return _element(tree, "script", {"type": "application/ld+json"}, data.replace("<", "\\u003c"))


def _write_attributes(
    tree: LexborHTMLParser, body: LexborNode, tags: dict[str, list[Hit]], is_rdfa: bool, vocabulary: Vocabulary
) -> None:
    whole_type = vocabulary.type if _IRI.fullmatch(vocabulary.type) else vocabulary.base + vocabulary.type
    if is_rdfa:
        name, scope = "property", {"vocab": vocabulary.base, "typeof": vocabulary.type}
        is_marked = tree.css_first("body[typeof], body :is([typeof], [about], [property], [vocab], [resource])")
    else:
        name, scope = "itemprop", {"itemscope": "", "itemtype": whole_type}
        is_marked = tree.css_first("[itemscope], [itemprop]")
    # The page's own items would take in our properties, and ours theirs, so then ours stand apart.
    holder = _append(body, _element(tree, "div", {"hidden": ""})) if is_marked else body
    for attribute, value in scope.items():
        holder.attrs[attribute] = value
    places = [(term, hit, None if is_marked else _text_of(hit, is_rdfa)) for term in tags for hit in tags[term]]
    pieces: dict[int, list[LexborNode]] = {}
    for term, hit, text in places:
        span = _element(tree, "span", {name: term}, hit.value)
        if text is None or not _wrap(pieces.setdefault(text.mem_id, [text]), hit.value, span):
            _append(holder, _element(tree, "meta", {name: term, "content": hit.value}))


def _text_of(hit: Hit, is_rdfa: bool) -> LexborNode | None:
    """The one text in the body that shows the value, if a span may go around it."""
    node = hit.node
    if node.tag[0] == "@" or any(each.tag in _TAKE_NO_SPAN or each.tag == "head" for each in node.lineage()):
        return None
    texts = node.dom.traverse(include_text=True) if node.is_element else [node.dom]
    text = next((text for text in texts if hit.value in tidy(text.text_content or "")), None)
    return None if is_rdfa and _is_in_link(text) else text


def _is_in_link(node: LexborNode | None) -> bool:
    """RDFa takes a property inside a link to be of the link's target."""
    while node is not None and not (node.is_element_node and "href" in node.attrs):
        node = node.parent
    return node is not None


def _wrap(pieces: list[LexborNode], value: str, span: LexborNode) -> bool:
    """Puts the span in the value's place. `pieces` are what is left of a text after earlier values."""
    for text in pieces:
        written = text.text_content or ""
        if match := re.search(rf"(?<!\w){re.escape(value)}(?!\w)", written):
            text.insert_before(written[: match.start()])
            before = text.prev
            text.insert_before(span)
            text.insert_before(written[match.end() :])
            after = text.prev
            pieces.remove(text)
            pieces += [piece for piece in (after, before) if piece is not None and piece.is_text_node]
            text.remove()
            return True
    return False


def _declare_utf8(tree: LexborHTMLParser, head: LexborNode) -> None:
    for declaration in tree.css('meta[charset], meta[http-equiv="content-type" i]'):
        declaration.remove()
    meta = _element(tree, "meta", {"charset": "utf-8"})
    if head.first_child is None:
        head.insert_child(meta)
    else:
        head.first_child.insert_before(meta)


def _element(tree: LexborHTMLParser, tag: str, attributes: dict[str, str], text: str = "") -> LexborNode:
    element = tree.create_node(tag)
    for name, value in attributes.items():
        element.attrs[name] = value
    if text:
        element.insert_child(text)
    return element


def _append(parent: LexborNode, child: LexborNode) -> LexborNode:
    """Returns the child as it stands in the tree: lexbor inserts a copy."""
    parent.insert_child(child)
    assert parent.last_child is not None
    return parent.last_child
