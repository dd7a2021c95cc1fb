"""Tells the labels in a list's records from their values.

A label recurs from record to record. But so may a value, on one page of a sorted list, so a label must also be marked
as one, read as one, or stand among others.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import zip_longest

from msgspec import Struct

from tabletrail.extract.html.text import tidy
from tabletrail.extract.lists.blocks import COLONS, INLINE, RUN, TEXT, Block, opens_with_link, run_of
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.words import FIELD_WORDS, class_words, meanings

_PREFIX = re.compile(r"\W{0,3}([^\W\d][^:：\n]{0,39}?) ?(?::\s|：)\s*(?=\S)")
_WORDS = re.compile(r"\W*[^\W\d]\D*")
_FIGURE = re.compile(r"[-+]?\d[\d.,]*[%kKM]?")
_IN_A_LINE = INLINE | {RUN}
_LABEL_TAGS = frozenset(("dt", "th", "label"))
_LABEL_CLASSES = frozenset(("label", "key", "term", "caption"))
_LABEL_WORDS = FIELD_WORDS | frozenset(
    "by filed format from no on posted published rated size updated when where".split()
)
_HEAD_NOUNS = frozenset("by date name no number price type".split())
_LONGEST = 40
_NEARLY_ALL = 0.9


class _Uses(Struct):
    """What recurs in the rows of siblings at one place in a list."""

    rows: int
    texts: Counter[tuple[str, str]]
    """How many rows have each whole text, in each kind of block."""
    kinds: Counter[str]
    prefixes: set[str]
    """The labels of "Label: value" that are in one text."""
    enough: int
    """How many rows must have a marked label."""
    one_line: Callable[[], set[str]]
    """Gives the labels that some row has on one line with their value."""
    after_values: Callable[[], set[tuple[str, str]]]
    """Gives each label with the kind of block that usually comes after its value."""

    def of(self, block: Block) -> int:
        return self.texts[block.kind, block.text]


class Labels:
    """The labels of one list."""

    def __init__(self, outline: Outline, records: int) -> None:
        self._outline = outline
        self._many = max(2, records // 4)
        """How many records must have a text with no colon for it to be a label."""
        self._is_alone = records == 1
        self.known: set[str] = set()
        """Texts that stand among other labels, and so are labels even where only one record has them."""

    def attach(self, rows: list[list[Block]], *, is_free: bool) -> list[list[tuple[str, Block]]]:
        """Each row of siblings without its labels, and each value with its label if it has one.

        In text that an author wrote, which `is_free`, a colon makes a label only if many records have it.
        """
        texts = Counter(key for row in rows for key in {(b.kind, b.text) for b in row if b.pieces == 1})
        marked = [texts[block.kind, block.text] > 1 for row in rows for block in row if _is_marked(block)]
        if self._is_alone or (sum(marked) > 0.8 * len(marked) and not is_free):
            enough = 1
        else:
            enough = max(2, len(rows) // 4) if is_free else 2
        lines = (block.text for row in rows for block in row if block.tag in (TEXT, RUN))
        prefixes = _sure_prefixes(lines, len(rows)) | self.known
        if not (marked or prefixes) and max(texts.values(), default=0) < min(self._many, len(rows)):
            return [[("", block) for block in row] for row in rows]  # Nothing recurs enough to be a label.
        kinds = Counter(kind for row in rows for kind in {block.kind for block in row})
        one_line = cache(lambda: {label for row in rows for label in self._beside_values(row)})
        uses = _Uses(len(rows), texts, kinds, prefixes, enough, one_line, cache(lambda: _after_values(rows)))
        return [self._labelled(row, uses) for row in rows]

    def _beside_values(self, row: list[Block]) -> Iterator[str]:
        for block, after in zip_longest(row, row[1:]):
            if not block.text.endswith(COLONS):
                yield prefix(block.text)[0]
            elif block.pieces > 1 or (after and after.pieces and self._on_one_line(block, after)):
                yield block.text[:-1].rstrip()

    def leading(self, members: list[tuple[int, Block]]) -> list[str]:
        """For siblings that are written alike, the label in each, if they have labels."""
        blocks = [block for _, block in members]
        parents = len({at for at, _ in members})
        if 2 * sum(block.pieces == 1 and block.linked > 0 for block in blocks) > len(blocks):
            return _link_labels(blocks, parents)
        sure = _sure_prefixes((block.text for block in blocks), parents)
        texts = [label if (label := prefix(block.text)[0]) in sure else self._inner_label(block) for block in blocks]
        uses = Counter(text for _, text in {(at, text) for (at, _), text in zip(members, texts, strict=True) if text})
        is_once_in_each = uses.total() >= _NEARLY_ALL * sum(map(bool, texts))
        do_recur = 5 * sum(count == 1 for count in uses.values()) <= uses.total()
        if uses.total() > 1.2 * parents and is_once_in_each and do_recur:
            self.known.update(uses)
            return texts
        self.known |= sure
        return [text if text in sure or (uses[text] > 1 and reads_as_label(text)) else "" for text in texts]

    def _inner_label(self, block: Block) -> str:
        """Its first words, or those after its figure."""
        if block.pieces < 2 or opens_with_link(block):
            return ""
        text = block.text if _is_words(block.text) else self._outline.blocks[block.end - 1].text
        return text if _is_words(text) else ""

    def _labelled(self, row: list[Block], uses: _Uses) -> list[tuple[str, Block]]:
        fields: list[tuple[str, list[Block]]] = []
        is_open = False
        for at, block in enumerate(row):
            after = row[at + 1] if at + 1 < len(row) else None
            awaits_value = is_open and not fields[-1][1]
            if at and not fields[-1][0] and self._names_figure(block, row[at - 1], after, uses):
                fields[-1] = bare(block.text), fields[-1][1]
            elif _is_marked_label(block, after, uses) or (not awaits_value and self._is_label(block, after, uses)):
                fields.append((bare(block.text), []))
                is_open = after is not None and not self._is_left_empty(block, after, uses)
            elif awaits_value or (is_open and self._continues(fields[-1][1][-1], block)):
                fields[-1][1].append(block)
            else:
                label = prefix(block.text)[0] if block.tag in (TEXT, RUN) else ""
                fields.append((label if label in uses.prefixes else "", [block]))
                is_open = False
        return [(label, run_of(value) if len(value) > 1 else value[0]) for label, value in fields if value]

    def _is_left_empty(self, label: Block, after: Block, uses: _Uses) -> bool:
        """Whether what follows is another field, having its own label or standing where this one's value never does."""
        if label.tag in _LABEL_TAGS:
            return False
        if prefix(after.text)[0] in uses.prefixes or (
            after.classes and (label.text, after.kind) in uses.after_values()
        ):
            return True
        if self._on_one_line(label, after):
            return False
        if label.text[:-1].rstrip() in uses.one_line():
            return True
        # An element of the class `event-location` is there to hold the location, and not just its label.
        own, others = class_words(label.classes)[-1:], class_words(after.classes)
        return bool(own and others) and own[0] in class_words(label.text) and own[0] not in others

    def _is_label(self, block: Block, value: Block | None, uses: _Uses) -> bool:
        """For a text that has no colon."""
        if value is None or block.pieces != 1 or block.first_href or block.tag == "button":
            return False
        if block.text in self.known or (self._is_alone and block.tag == TEXT and reads_as_label(block.text)):
            return True
        if not value.length or uses.of(block) < self._many or not _is_words(block.text):
            return False
        if block.tag == TEXT:
            return 2 * uses.of(block) >= uses.rows and value.tag != TEXT and self._on_one_line(block, value)
        is_called_one = not _LABEL_CLASSES.isdisjoint(class_words(block.classes))
        if is_called_one and not _names_a_field(value) and not value.prose:
            return uses.of(block) >= uses.kinds[block.kind] > uses.of(value)
        return reads_as_label(block.text) and (is_called_one or not _names_a_field(block))

    def _names_figure(self, block: Block, before: Block, after: Block | None, uses: _Uses) -> bool:
        """Whether it is the words after a number, as in "12 replies"."""
        if block.pieces != 1 or not _FIGURE.fullmatch(before.text) or not _is_words(block.text) or block.linked:
            return False
        if block.text.endswith(COLONS) or not (block.text in self.known or uses.of(block) == uses.rows > 1):
            return False
        if after:
            is_last = self._on_one_line(before, block) and not self._on_one_line(block, after)
            return is_last and block.text[0].islower()
        is_unit = block.text in self.known or reads_as_label(block.text) or block.text[0].islower()
        return (is_unit or "label" in block.classes) and not kind_of(f"{before.text} {block.text}")

    def _continues(self, before: Block, block: Block) -> bool:
        """Whether a value goes on in this block."""
        if before.tag == block.tag == "dd":
            return True
        is_more = block.tag in (TEXT, RUN) or before.tag in (TEXT, RUN) or before.kind == block.kind
        return is_more and not prefix(block.text)[0] and self._on_one_line(before, block)

    def _on_one_line(self, first: Block, second: Block) -> bool:
        if first.tag not in _IN_A_LINE or second.tag not in _IN_A_LINE:
            return False
        return all(block.tag in INLINE for block in self._outline.blocks[first.end : second.start])


def prefix(text: str) -> tuple[str, str]:
    """The label and the value of "Label: value"; no label, and the text, of anything else."""
    found = _PREFIX.match(text) if ":" in text or "：" in text else None
    return (tidy(found[1]), text[found.end() :]) if found else ("", text)


def bare(label: str) -> str:
    return tidy(label).strip(" :：|,;·•-–—(")


def _sure_prefixes(texts: Iterable[str], rows: int) -> set[str]:
    """A title may have a colon too. A label reads as one, or has various values and stands in nearly every record or
    beside one that does. One whose value never varies must stand beside two others."""
    values = defaultdict(list)
    for label, value in map(prefix, texts):
        if label:
            values[label].append(value)
    varied = {label for label, each in values.items() if len(set(each)) > (2 if len(each) > 8 else 1)}
    sure = {label for label in varied if len(values[label]) >= _NEARLY_ALL * rows}
    sure |= {label for label, each in values.items() if reads_as_label(label) and len(each) >= min(2, rows)}
    if sure or rows == 1:
        sure |= {label for label in varied if 4 * len(values[label]) >= rows}
    if len(sure) > 1 or (rows == 1 and len(values) > 1):
        sure |= {label for label, each in values.items() if len(each) >= min(rows, max(2, rows / 10))}
    return sure


def _after_values(rows: list[list[Block]]) -> set[tuple[str, str]]:
    balance: Counter[tuple[str, str]] = Counter()
    for row in rows:
        for label, value, after in zip_longest(row[:-1], row[1:], row[2:]):
            balance[label.text, value.kind] -= 1
            if after and value.pieces:
                balance[label.text, after.kind] += 1
    return {pair for pair, count in balance.items() if count > 0}


def _link_labels(links: list[Block], parents: int) -> list[str]:
    """The same words on links to different pages, such as "Minutes", name a field. A tag always leads to one page."""
    targets = Counter(text for text, _ in {(block.text, block.first_href) for block in links})
    return [block.text if targets[block.text] >= max(2, parents / 5) else "" for block in links]


def _is_marked(block: Block) -> bool:
    return block.pieces == 1 and (block.tag in _LABEL_TAGS or block.text.endswith(COLONS))


def _is_marked_label(block: Block, value: Block | None, uses: _Uses) -> bool:
    """With no value after it, it is a label only if it recurs. A link, such as a member's name, must nearly always."""
    if not _is_marked(block) or len(block.text) > (2 * _LONGEST if block.tag in _LABEL_TAGS else _LONGEST):
        return False
    is_a_name = block.linked and not block.text.endswith(COLONS)
    least = max(3, _NEARLY_ALL * uses.rows) if is_a_name else uses.enough if value else 2
    return any(map(str.isalpha, block.text)) and (uses.of(block) >= least or bare(block.text) in uses.prefixes)


def _is_words(text: str) -> bool:
    return 1 < len(text) <= _LONGEST and _WORDS.fullmatch(text) is not None


def reads_as_label(text: str) -> bool:
    """As "Price", "Posted on" and "Filing Date" do, and "Out Of Time" does not."""
    words = text.rstrip(". ").split()
    is_phrase = len(words) < 4 and all(map(str.islower, words[1:]))
    is_term = len(words) == 2 and words[-1].lower() in _HEAD_NOUNS
    return bool(words) and words[-1].lower() in _LABEL_WORDS and (is_phrase or is_term)


def _names_a_field(block: Block) -> bool:
    """Whether its class says that it is a value."""
    return any(FIELD_WORDS.intersection(words) for words in meanings(block.classes)[:1])
