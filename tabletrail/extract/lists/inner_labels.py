"""Finds the labels that no markup sets apart from the value before them, as "Port" in "Phone: 555 0101 Port: Cove"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tabletrail.extract.html.text import tidy
from tabletrail.extract.lists.blocks import COLONS, INLINE, TEXT, Block
from tabletrail.extract.lists.labels import reads_as_label
from tabletrail.extract.values.locales import months

_COLON = re.compile(r":(?=\s|$)|：")
_LAST_WORDS = re.compile(r"(?:[^\W\d][^\s\d,;|.]*\s+){0,3}[^\W\d][^\s\d,;|]*\s?$")
_WORD = re.compile(r"\S+")
_ENDS_A_VALUE = re.compile(
    r"(?:[\d,;|·•]| [-–—/]|(?:phone|tel|fax|mail|date|price|year|number)\W?[:：])\s*$", re.IGNORECASE
)
"""A figure, a dividing mark, or a label whose value could not begin with words and a colon."""
_LONGEST = 40
_FEW, _MOST = 0.1, 0.6
"""Shares of a list's records."""


class _Use(NamedTuple):
    """Some words before a colon that is not the first of its line."""

    row: int
    text: Block
    start: int
    before: str
    """What stands between the previous colon and these words."""


def cut_at_labels(rows: list[Sequence[Block]]) -> tuple[list[Sequence[Block]], set[str]]:
    """Each row of siblings with a line break before each such label, and the labels."""
    firsts = Counter[str]()
    colons = [choices for number, row in enumerate(rows) for choices in _later_colons(number, row, firsts)]
    if not colons:
        return rows, set()
    uses = defaultdict(list)
    for choices in colons:
        for words, use in choices.items():
            uses[words].append(use)
    least = min(len(rows), max(2, _FEW * len(rows)))
    recurring = {words: each for words, each in uses.items() if len({use.row for use in each}) == len(each) >= least}
    labels = dict.fromkeys(filter(None, (_label(list(choices), recurring) for choices in colons)))
    if not any(len(uses[label]) >= _MOST * len(rows) and _is_sure(label, uses[label]) for label in labels):
        return rows, set()
    starts = defaultdict(list)
    for use in (use for label in labels for use in uses[label]):
        starts[use.text].append(use.start)
    cut: list[Sequence[Block]] = [[piece for block in row for piece in _pieces(block, starts[block])] for row in rows]
    return cut, {*labels, *(label for label, count in firsts.items() if count >= least)}


def _later_colons(number: int, row: Sequence[Block], firsts: Counter[str]) -> Iterator[dict[str, _Use]]:
    """For each colon after the label that opens a line: the last word before it, the last two, and so on.

    The opening labels are counted in `firsts`.
    """
    has_label = False
    for block in row:
        if block.tag != TEXT:
            has_label = block.tag in INLINE and (has_label or block.text.endswith(COLONS))
            continue
        text, start = block.text, 0
        for colon in _COLON.finditer(text):
            end = colon.start()
            if not has_label and not _LAST_WORDS.match(text, 0, end):
                break
            if not has_label:
                firsts[tidy(text[:end])] += 1
            elif last := _LAST_WORDS.search(text, max(start, end - _LONGEST), end):
                words = [word for word in _WORD.finditer(text, *last.span()) if not _is_a_unit(word)]
                yield {
                    tidy(text[at:end]): _Use(number, block, at, text[start:at].rstrip())
                    for at in (word.start() for word in reversed(words))
                }
            has_label, start = True, colon.end()


def _is_a_unit(word: re.Match[str]) -> bool:
    """Whether it ends the figure before it, as in "9:00 AM", "5 USD" and "1 May"."""
    is_between = _last_part(word.string, word.start()).rstrip()[-1:].isdigit() and word.end() < word.endpos - 1
    return is_between and (word[0].isupper() or bool(months(word[0].lower())))


def _label(choices: list[str], recurring: dict[str, list[_Use]]) -> str:
    """Where the value ends and the label begins: the label is the words that always stand together, from a capital."""
    choices = [words for words in choices if words in recurring]
    choices = [words for words in choices if not words[0].islower()] or choices
    together = [words for words in choices if len(recurring[words]) == len(recurring[choices[0]])]
    # The value before it may be the same in every record, but it is seldom always empty.
    after_a_value = [words for words in together if any(use.before for use in recurring[words])]
    return after_a_value[-1] if after_a_value else "".join(choices[:1])


def _is_sure(label: str, uses: list[_Use]) -> bool:
    """False for the "Star Wars" of "Title: Star Wars: A New Hope", even on a page that has a whole series."""
    if len({use.before for use in uses}) > 1 or reads_as_label(label):
        return True
    return all(_ENDS_A_VALUE.search(_last_part(use.text.text, use.start)) for use in uses)


def _last_part(text: str, end: int) -> str:
    return text[max(0, end - _LONGEST) : end]


def _pieces(block: Block, starts: list[int]) -> Iterator[Block]:
    if not starts:
        yield block
        return
    for start, end in zip([0, *sorted(starts)], [*sorted(starts), None], strict=True):
        if text := block.text[start:end].strip():
            yield replace(block, text=text, length=len(text), pieces=any(map(str.isalnum, text)))
        if end is not None:
            yield replace(block, tag="br", kind="br", text="", length=0, pieces=0)
