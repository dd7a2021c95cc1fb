"""Finding the links that continue a list.

This errs towards following: the crawl goes on from a pager's target only if it holds the same series.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from tabletrail.crawler.links import labels
from tabletrail.crawler.links.address import Address, address
from tabletrail.crawler.links.labels import Step
from tabletrail.extract.document import Document
from tabletrail.extract.urls import absolute, without_fragment

_MARKED_NEXT = "[rel~=next i], [class*=next i], a[id*=next i]"
_NEXT_CLASS = re.compile(r"(?<![a-z])(?i:next)(?![a-z])|(?<=[a-z])Next|(?i:next(?:page|link|btn|posts))")
_NEXT_IMAGE = re.compile(r"next|forward|(?:arrow|chevron|angle|caret)[\w-]*right|right[\w-]*arrow", re.IGNORECASE)
_CALENDAR_STEP = re.compile(r"month|year|week|calend|datepicker|carousel|slide", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_LEAST_LETTERS = 3
_YEARS = range(1900, 2101)


class Pagers(NamedTuple):
    urls: list[str]
    scripted: bool
    """Whether there is a way to the next page that is not a link."""


class _Candidate(NamedTuple):
    step: Step
    label: str
    url: str
    address: Address


def find_pagers(document: Document, in_records: Collection[str], *, backwards: bool) -> Pagers:
    """`backwards` is for a crawl that starts in the middle of a list; others need not see its first page again."""
    here = address(document.url)
    candidates, scripted = [], False
    for step, label, href in _labelled(document):
        url = absolute(document.base, href)
        if url is None or href.lstrip().startswith("#"):
            scripted |= step == "next" or (step == "number" and "__doPostBack" in href)
        elif (url := without_fragment(url)) != document.url:
            there = address(url)
            # A record's link, such as its id, is no pager, unless a pager's row was taken for a record.
            if (url not in in_records or _turns_page(here, there)) and _keeps_view(here, there, label):
                candidates.append(_Candidate(step, label, url, there))
    chosen = [
        *(each for each in candidates if each.step == "next" or (backwards and each.step == "back")),
        *_numbered(here, [each for each in candidates if each.step == "number"], backwards),
        *_lettered(here, [each for each in candidates if each.step == "letter"]),
    ]
    urls = list(dict.fromkeys(each.url for each in chosen))
    return Pagers(urls, not urls and (scripted or _has_next_button(document)))


def _labelled(document: Document) -> Iterator[tuple[Step, str, str]]:
    """The step, label and href of each link that might be part of a pager."""
    for anchor in document.tree.tags("a"):
        label = anchor.text()
        step = labels.step(label) if len(label) < 500 else ""
        if not step and len(label.strip()) <= 2:
            step, label = _unwritten_step(anchor)
        if step and (href := anchor.attrs.get("href")) is not None and not _is_disabled(anchor):
            yield step, label, href
    for node in document.tree.css(_MARKED_NEXT):
        attributes = node.attributes
        names = f"{attributes.get('class')} {attributes.get('id')} {attributes.get('rel')}"
        if _NEXT_CLASS.search(names) and not _CALENDAR_STEP.search(names):
            links = [node] if "href" in attributes else node.css("a[href]")
            if len(links) == 1 and not _is_disabled(links[0]):
                yield "next", "", links[0].attributes["href"] or ""
    yield from _options(document)


def _is_disabled(anchor: LexborNode) -> bool:
    """The last page of a list often keeps its "Next", greyed out."""
    nodes = (node.attributes for node in (anchor, anchor.parent) if node)
    return any("disabled" in (each.get("class") or "") or each.get("aria-disabled") == "true" for each in nodes)


def _unwritten_step(anchor: LexborNode) -> tuple[Step, str]:
    """For a link that shows a picture or an icon."""
    for node in (anchor, *anchor.iter()):
        attributes = node.attributes
        for name in ("aria-label", "title", "alt"):
            if (label := attributes.get(name)) and (step := labels.step(label)):
                return step, label
        if _NEXT_IMAGE.search(f"{attributes.get('class')} {(attributes.get('src') or '')[-40:].rpartition('/')[2]}"):
            return "next", ""
    return "", ""


def _options(document: Document) -> Iterator[tuple[Step, str, str]]:
    """A drop-down list whose values are the pages' URLs."""
    for option in document.tree.tags("option"):
        value, label = option.attrs.get("value") or "", option.text()
        if ("/" in value or "?" in value) and labels.step(label) == "number":
            yield "number", label, value


def _has_next_button(document: Document) -> bool:
    for button in document.tree.tags("button"):
        if "disabled" not in button.attrs and labels.step(button.attrs.get("aria-label") or button.text()) == "next":
            return True
    fields = (field.attributes for field in document.tree.tags("input"))
    return any(
        field.get("type") in ("submit", "button", "image")
        and "disabled" not in field
        and labels.step(field.get("value") or field.get("alt") or "") == "next"
        for field in fields
    )


def _turns_page(here: Address, there: Address) -> bool:
    moved = here.path != there.path or "position" in here.changes(there)
    return moved and here.stem == there.stem


def _keeps_view(here: Address, there: Address, label: str) -> bool:
    """False for the list sorted, filtered or sized otherwise, and for a calendar.

    A pager may spell out a default that the first page's URL left unsaid, so a setting that is new is allowed when the
    position changes with it.
    """
    if there.is_calendar or here.only_moves_in_time(there):
        return False
    for kind in ("order", "size", "filter"):
        ours, theirs = here.named(kind), there.named(kind)
        if any(theirs.get(name, value) != value for name, value in ours.items()):
            return False
    changes = here.changes(there)
    if here.path != there.path or not changes & {"order", "size", "filter"}:
        return True
    # Some sites count pages from 0, but an arrow that leads to page 1 of another order is a sorting link.
    firsts = ("", "0") if any(map(str.isalnum, label)) else ("", "0", "1")
    return "" in changes or any(value not in firsts for value in there.named("position").values())


def _numbered(here: Address, candidates: list[_Candidate], backwards: bool) -> Iterator[_Candidate]:
    """Of the links labelled with numbers, the runs that count pages. Page sizes and years are labelled so too."""
    runs = defaultdict(list)
    for each in candidates:
        cursors = frozenset(each.address.named("position"))
        runs[_DIGITS.sub("0", each.address.stem), cursors].append((labels.number(each.label), each))
    for run in runs.values():
        numbers = {number for number, _ in run}
        if all(str(number) in each.address.named("size").values() for number, each in run):
            continue
        if all(_turns_page(here, each.address) for _, each in run) or _counts_pages(numbers):
            yield from (each for number, each in run if number > 1 or backwards)


def _counts_pages(numbers: set[int]) -> bool:
    if all(number in _YEARS for number in numbers):
        return False
    # The current page is usually not a link, which leaves a gap of two.
    return bool(numbers & {1, 2}) or any(number + 1 in numbers or number + 2 in numbers for number in numbers)


def _lettered(here: Address, candidates: list[_Candidate]) -> list[_Candidate]:
    enough = len({each.url for each in candidates}) >= _LEAST_LETTERS
    return [each for each in candidates if enough or _turns_page(here, each.address) or _is_spelt(each)]


def _is_spelt(candidate: _Candidate) -> bool:
    """Whether the letter is itself the last word of the URL, as in names-b.html."""
    letter = re.escape(candidate.label.strip())
    return bool(re.search(rf"(?<![a-z]){letter}(\.\w+|/)?$", candidate.url, re.IGNORECASE))
