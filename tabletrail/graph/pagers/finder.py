"""Which of a page's links continue its list.

A wrong guess costs one request: the crawl goes on from a pager's target only if that holds the same series.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from tabletrail.extract.html.document import Document
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.links.address import Address, address
from tabletrail.graph.pagers import labels
from tabletrail.graph.pagers.markup import controls
from tabletrail.graph.url_patterns import NUMBER, blank_numbers

DATED_PAGER = "a list goes on by date, which may never end; to follow it, name its link under [links.pager]"

_YEARS = range(1900, 2101)
_MOST_WAYS_ON = 2  # "Next" and "Last". More than that are the "read more" links of teasers.
_MOST_STEPS = 4  # First, previous, next and last. More than that are a menu, on a site that numbers all its pages.


class Pagers(NamedTuple):
    urls: list[str]
    notices: list[str]
    """Why a list that seems to go on is not followed."""


class _Candidate(NamedTuple):
    label: str
    url: str
    address: Address
    is_sure: bool
    """Whether its URL is this one's with another page number, or the markup says that it is in a pager."""


def find_pagers(document: Document, in_records: Collection[str], *, backwards: bool) -> Pagers:
    """`backwards` is for a crawl that starts in the middle of a list; others need not see its first page again."""
    here = address(document.url)
    found: dict[str, list[_Candidate]] = defaultdict(list)
    dated, longer = False, []
    for step, label, href, in_pager in controls(document):
        url = document.link(href)
        if url is None or href.lstrip().startswith("#"):
            continue  # It runs a script, and `graph.forms` deals with those.
        if here.moves_in_time(there := address(url := without_fragment(url))):
            dated |= step == "next" and there.path.count("/") == here.path.count("/")
        elif url != document.url and _keeps_view(here, there, label):
            is_other_page = _is_other_page(here, there)
            # A record's link, such as its id, is no pager, unless a pager's row was taken for a record.
            if is_other_page or url not in in_records:
                found[step].append(_Candidate(label, url, there, is_other_page or in_pager))
        elif step == "more" and any(map(str.isalpha, label)) and here.changes(there) == {"size"}:
            longer += [url] if here.path == there.path else []  # "Load more" may ask for the list again, but longer.
    chosen = [
        *_likeliest(here, found["next"], found["more"]),
        *_likeliest(here, [each for each in found["back"] if backwards or here.precedes(each.address)], []),
        *_numbered(here, found["number"], backwards),
        *_lettered(found["letter"]),
    ]
    urls = [each.url for each in chosen]
    if not any(each.is_sure for each in chosen):
        urls += _next_by_url(here, [each for step in found.values() for each in step if each.url not in in_records])
    if urls or any(each.is_sure for each in (*found["back"], *found["number"])):
        return Pagers(list(dict.fromkeys(urls)), [])
    return Pagers(longer[:1], [DATED_PAGER] if dated else [])


def _next_by_url(here: Address, candidates: list[_Candidate]) -> list[str]:
    """For a label that no word list has."""
    other_pages = {each.url: each.address for each in candidates if _is_other_page(here, each.address)}
    if len(other_pages) > _MOST_STEPS:
        return []
    return sorted(url for url, there in other_pages.items() if here.precedes(there) and _keeps_view(here, there, ""))


def _is_other_page(here: Address, there: Address) -> bool:
    moved = here.path != there.path or "position" in here.changes(there)
    return moved and here.stem == there.stem


def _keeps_view(here: Address, there: Address, label: str) -> bool:
    """False for the list sorted, filtered or sized otherwise.

    A pager may spell out a default that the first page's URL left unsaid, so a setting that is new is allowed when the
    position changes with it.
    """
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


def _likeliest(here: Address, worded: list[_Candidate], vague: list[_Candidate]) -> list[_Candidate]:
    """Links that stay with this list, and the few that plainly say "next"; failing those, the few that hint at it."""
    near = [
        each for each in worded + vague if each.is_sure or blank_numbers(each.address.path) == blank_numbers(here.path)
    ]
    return near + _if_few(worded) or _if_few(vague)


def _if_few(candidates: list[_Candidate]) -> list[_Candidate]:
    return candidates if len({each.url for each in candidates}) <= _MOST_WAYS_ON else []


def _numbered(here: Address, candidates: list[_Candidate], backwards: bool) -> Iterator[_Candidate]:
    """Of the links labelled with numbers, the runs that count pages. Sizes, years and ids are labelled so too."""
    runs = defaultdict(list)
    for each in candidates:
        form = blank_numbers(each.address.stem), frozenset(each.address.named("position"))
        runs[form].append((labels.number(each.label), each))
    for run in runs.values():
        if all(str(number) in each.address.named("size").values() for number, each in run):
            continue
        if all(_is_other_page(here, each.address) for _, each in run) or _counts_pages(here, run):
            yield from (each for number, each in run if number > 1 or backwards)


def _counts_pages(here: Address, run: list[tuple[int, _Candidate]]) -> bool:
    numbers = {number for number, _ in run}
    if all(number in _YEARS for number in numbers):
        return False
    if _are_row_ranges([each.label for _, each in run]):
        return True
    if all(each.is_sure for _, each in run):
        return any(number % 5 for number in numbers)
    # One of them is the second page, or the one after this; and each is that number, or its offset, in its URL.
    follows_on = numbers & {2, *(number + step for number in _numbers(here) for step in (-1, 1))}
    spelt = all(_numbers(each.address) & {number, number - 1} for number, each in run if number > 1)
    return bool(follows_on and spelt) or (len(numbers) > 1 and _are_offsets(run)) or _is_next_query(here, run)


def _are_row_ranges(found: list[str]) -> bool:
    """As in "1-10 11-20 21-27", with the page's own range not a link. Ranges that filter a list are all links."""
    ranges = {tuple(map(int, numbers)) for label in found if len(numbers := NUMBER.findall(label)) == 2}
    if len(ranges) < len(set(found)):
        return False
    starts, longest = [first for first, _ in ranges], max(last - first + 1 for first, last in ranges)
    return any(
        size >= max(longest, 2) and all(first % size == 1 for first in starts) and max(starts) > len(starts) * size
        for size in (longest, min(starts) - 1)
    )


def _are_offsets(run: list[tuple[int, _Candidate]]) -> bool:
    """Whether page n is at (n - 1) times some size, from 0 or from 1."""
    sizes = [
        {
            (at - first) // (number - 1)
            for at in _numbers(each.address)
            for first in (0, 1)
            if (at - first) % (number - 1) == 0
        }
        for number, each in run
        if number > 1
    ]
    return bool(set.intersection(*sizes) - {0, 1, -1}) if len(sizes) > 1 else False


def _is_next_query(here: Address, run: list[tuple[int, _Candidate]]) -> bool:
    return any(number == 2 and each.address.path == here.path for number, each in run)


def _lettered(candidates: list[_Candidate]) -> list[_Candidate]:
    """An A to Z is links whose URLs differ only by their own letter, or by one number. "v · t · e" is none."""
    forms = defaultdict(set)
    for each in candidates:
        url, letter = unquote(each.url).lower(), re.sub(r"^\W+|\W+$", "", each.label.lower())
        places = (found.span() for found in re.finditer(re.escape(letter), url)) if letter else ()
        for form in (blank_numbers(url), *(f"{url[:start]}\0{url[end:]}" for start, end in places)):
            forms[form].add(each.url)
    run = max(forms.values(), key=len, default=set())
    # Its odd members, such as "0-9" and "Ö", begin the same way.
    prefix = os.path.commonprefix(list(run)) if len(run) > 1 else "\0"  # noqa: RUF071
    return [each for each in candidates if each.is_sure or each.url.startswith(prefix) or _ends_in_its_letter(each)]


def _ends_in_its_letter(candidate: _Candidate) -> bool:
    letter = re.escape(candidate.label)
    return bool(re.search(rf"(?<![^\W_]){letter}(\.\w+|/)?$", unquote(candidate.url), re.IGNORECASE))


def _numbers(where: Address) -> set[int]:
    return {int(digits[:12]) for digits in NUMBER.findall(" ".join([where.path, *where.parameters.values()]))}
