"""The links and buttons on a page that look like parts of a pager, wherever they lead."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.graph.forms.controls import is_position, label_of
from tabletrail.graph.forms.fields import forms_of, kind_of, name_of, option_value
from tabletrail.graph.pagers import labels
from tabletrail.graph.pagers.labels import Step

_MARKED_NEXT = "[rel~=next i], [class*=next i], a[id*=next i]"
_NEXT_CLASS = re.compile(r"(?<![a-z])(?i:next)(?![a-z])|(?<=[a-z])Next|(?i:next(?:page|link|btn|posts))")
_NEXT_IMAGE = re.compile(r"next|forward|(?:arrow|chevron|angle|caret)[\w-]*right|right[\w-]*arrow", re.IGNORECASE)
_PAGER_CLASS = re.compile(r"pager|pagin|paging|page-?(nav|numbers|links?|item)|pages\b", re.IGNORECASE)
WIDGET_CLASS = re.compile(
    r"calend|datepicker|carousel|slide|slick|swiper|gallery|lightbox|next-?(month|week)", re.IGNORECASE
)
_NUMBERED_URL = re.compile(r"(?:pag|pg|seite|strona|sayfa|sida|offset|start|skip)[\w%\]]*[=/-]?\d", re.IGNORECASE)
_LEVELS_UP = 4
_MOST_FIELDS = 200
_LONGEST_ICON = 2
_LONGEST_LABEL = 500  # with its blanks

_Found = tuple[Step, str, str, LexborNode]
"""A step, a label, an address and the element."""


class Control(NamedTuple):
    step: Step
    label: str
    href: str
    in_pager: bool
    """Whether the markup calls it, or something around it, a pager."""


def controls(document: Document) -> Iterator[Control]:
    tree = document.tree
    for step, label, href, node in (*_labelled(tree), *_marked_next(document), *_options(tree), *_in_forms(document)):
        if not _is_disabled(node):
            names = names_around(node) if step else ""
            in_pager = bool(_PAGER_CLASS.search(names))
            if in_pager or href.strip("#") or not WIDGET_CLASS.search(names):
                yield Control(step, label, href, in_pager)


def pager_links(document: Document) -> list[LexborNode]:
    """The links that may be parts of a pager, by their labels, their addresses or their markup."""
    found = {node.mem_id: node for *_, node in (*_labelled(document.tree), *_marked_next(document))}
    return [node for node in found.values() if node.tag == "a"]


def _labelled(tree: LexborHTMLParser) -> Iterator[_Found]:
    """A link whose address may hold a page's number or an offset is given whatever its label, perhaps with no step."""
    for anchor in tree.tags("a"):
        label, href = anchor.text(), anchor.attributes.get("href")
        is_long = len(label) >= _LONGEST_LABEL
        if href is None or (not is_long and is_ordinary(label, href)):
            continue
        step = "" if is_long else labels.step(label)
        if not step and len(label.strip()) <= _LONGEST_ICON:
            step, label = _pictured(anchor)
        if step or _NUMBERED_URL.search(href):
            yield step, label.strip(), href, anchor


@lru_cache(maxsize=4096)
def is_ordinary(label: str, href: str) -> bool:
    """Whether a link is surely no part of a pager. Most are in menus, which every page of a site repeats."""
    return len(label.strip()) > _LONGEST_ICON and not labels.step(label) and not _NUMBERED_URL.search(href)


def _pictured(anchor: LexborNode) -> tuple[Step, str]:
    """The step and label of a link that shows a picture or an icon."""
    for node in (anchor, *anchor.iter()):
        attributes = node.attributes
        for name in ("aria-label", "title", "alt"):
            if (label := attributes.get(name)) and (step := labels.step(label[:_LONGEST_LABEL])):
                return step, label
        if _NEXT_IMAGE.search(f"{attributes.get('class')} {(attributes.get('src') or '')[-40:].rpartition('/')[2]}"):
            return "more", ""
    return "", ""


def _marked_next(document: Document) -> Iterator[_Found]:
    for node in document.tree.css(_MARKED_NEXT) if document.mentions(b"next") else ():
        attributes = node.attributes
        is_declared = "next" in (attributes.get("rel") or "").lower().split()
        if is_declared or _NEXT_CLASS.search(f"{attributes.get('class')} {attributes.get('id')}"):
            links = [node] if "href" in attributes else node.css("a[href]")
            if len(links) == 1:
                yield "next" if is_declared else "more", "", links[0].attributes["href"] or "", links[0]


def _options(tree: LexborHTMLParser) -> Iterator[_Found]:
    """A drop-down list whose values are the pages' URLs."""
    for option in tree.tags("option"):
        value = option.attrs.get("value") or ""
        if ("/" in value or "?" in value) and labels.step(label := option.text()[:_LONGEST_LABEL]) == "number":
            yield "number", label, value, option


def _in_forms(document: Document) -> Iterator[_Found]:
    """The links that buttons or a drop-down list stand for, in a GET form that names a page or an offset."""
    for form in forms_of(document):
        if form.is_posted or form.personal_content or len(form.fields) > _MOST_FIELDS:
            continue
        positions = [field for field in form.fields if is_position(name_of(field))]
        sent = [(label_of(button), form.submit({}, button), button) for button in form.buttons if positions]
        for select in (field for field in positions if kind_of(field) == "select"):
            options = select.css("option:not([selected], [disabled])")
            sent += [(each.text(), form.submit({name_of(select): option_value(each)}), each) for each in options]
        for label, submission, node in sent:
            if submission.posted is None and (step := labels.step(label[:_LONGEST_LABEL])):
                yield step, label.strip(), submission.href, node


def _is_disabled(link: LexborNode) -> bool:
    """The last page of a list often keeps its "Next", greyed out."""
    nodes = (node.attributes for node in (link, link.parent) if node)
    return any(
        "disabled" in re.split(r"[\s_-]", each.get("class") or "") or each.get("aria-disabled") == "true"
        for each in nodes
    )


def names_around(link: LexborNode) -> str:
    """What the markup calls a control and the nearest elements around it."""
    names, node = [], link
    for _ in range(_LEVELS_UP):
        attributes = node.attributes
        names += [attributes.get(name) or "" for name in ("class", "id", "aria-label")]
        if node.parent is None or node.parent.tag in ("body", "html"):
            break
        node = node.parent
    return " ".join(names)
