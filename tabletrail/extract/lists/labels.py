"""Tells the labels in a list's records from their values. A label is short, and recurs from record to record."""

import re
from collections import Counter

from msgspec import Struct

from tabletrail.extract.html.text import tidy
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.outline import HEADINGS, INLINE, RUN, TEXT, Block, Outline, opens_with_link, run_of
from tabletrail.extract.lists.words import FIELD_WORDS, class_words, meanings

_PREFIX = re.compile(r"\W{0,3}([^\W\d][^:：\n]{0,39}?) ?(?::\s|：)\s*(?=\S)")
_WORDS = re.compile(r"\W*[^\W\d]\D*")
_FIGURE = re.compile(r"[-+]?\d[\d.,]*[%kKM]?")
_LABEL_TAGS = frozenset(("dt", "th", "label"))
_LABEL_WORDS = frozenset(("label", "key", "term", "caption"))
_COLONS = (":", "：")
_LONGEST = 40


class _Uses(Struct):
    """How many rows of siblings there are, and how many have each whole text, each "Label:" and each kind."""

    rows: int
    texts: Counter[str]
    prefixes: Counter[str]
    kinds: Counter[str]
    enough: int = 2
    """How many rows must have a text with a colon for it to be a label."""
    has_labels: bool = False
    """Whether some marked label recurs. Then so may one that only this record has."""


class Labels:
    """The labels of one list."""

    def __init__(self, outline: Outline, records: int) -> None:
        self._outline = outline
        self._many = max(2, records // 4)
        """How many records must have a text with no colon for it to be a label."""
        self._known: set[str] = set()
        """Texts that recur as labels, and so are labels even where only one record has them."""

    def attach(self, rows: list[list[Block]], *, is_free: bool) -> list[list[tuple[str, Block]]]:
        """Each row of siblings without its labels, and each value with its label if it has one.

        In text that an author wrote, which `is_free`, a colon makes a label only if many records have it.
        """
        uses = _Uses(
            len(rows),
            Counter(text for row in rows for text in {block.text for block in row if block.pieces == 1}),
            Counter(label for row in rows for label in {prefix(block.text)[0] for block in row} if label),
            Counter(kind for row in rows for kind in {block.kind for block in row}),
        )
        marked = [uses.texts[block.text] > 1 for row in rows for block in row if _is_marked(block)]
        uses.has_labels = 2 * sum(marked) > len(marked) and not is_free
        uses.enough = max(2, len(rows) // 4) if is_free else 2
        return [self._labelled(row, uses) for row in rows]

    def leading(self, members: list[tuple[int, Block]]) -> list[str]:
        """For siblings that are written alike, the label in each, if they have labels."""
        if all(block.pieces == 1 and block.linked for _, block in members):
            return _link_labels([block for _, block in members])
        texts = [self._inner_label(block) for _, block in members]
        uses = Counter(text for _, text in {(at, text) for (at, _), text in zip(members, texts, strict=True) if text})
        once = sum(count == 1 for count in uses.values())
        if 5 * once > uses.total() or uses.total() < 0.9 * sum(map(bool, texts)):
            parents = len({at for at, _ in members})
            return [text if uses[text] > max(1, parents / 2) else "" for text in texts]
        self._known.update(uses)
        return texts

    def _inner_label(self, block: Block) -> str:
        """Its first words, or those after its figure."""
        text = prefix(block.text)[0]
        if not text and block.pieces > 1 and not opens_with_link(block):
            text = block.text if _is_words(block.text) else self._outline.blocks[block.end - 1].text
        return text if _is_words(text) else ""

    def _labelled(self, row: list[Block], uses: _Uses) -> list[tuple[str, Block]]:
        fields: list[tuple[str, list[Block]]] = []
        is_open = False
        for at, block in enumerate(row):
            if at and fields[-1][0] == "" and self._names_figure(block, row[at - 1], row[at + 1 : at + 2], uses):
                fields[-1] = bare(block.text), fields[-1][1]
            elif at + 1 == len(row) and block.pieces == 1 and _is_marked(block) and uses.texts[block.text] > 1:
                break  # Its value is empty.
            elif at + 1 < len(row) and self._is_label(block, row[at + 1], uses, is_pair=len(row) == 2):
                fields.append((bare(block.text), []))
                is_open = True
            elif is_open and (not fields[-1][1] or self._continues(fields[-1][1][-1], block)):
                fields[-1][1].append(block)
            else:
                label = prefix(block.text)[0] if block.tag in (TEXT, RUN) else ""
                is_label = label in self._known or uses.prefixes[label] >= max(2, uses.rows / 4)
                fields.append((label if is_label else "", [block]))
                is_open = False
        return [(label, run_of(value) if len(value) > 1 else value[0]) for label, value in fields if value]

    def _is_label(self, block: Block, value: Block, uses: _Uses, *, is_pair: bool) -> bool:
        text = block.text
        if block.pieces != 1 or not any(map(str.isalpha, text)):
            return False
        if len(text) > (2 * _LONGEST if block.tag in _LABEL_TAGS else _LONGEST):
            return False
        if text in self._known:
            return True
        if _is_marked(block):
            return uses.texts[text] >= uses.enough or uses.rows == 1 or uses.has_labels
        if (
            block.linked
            or block.tag == "button"
            or not value.length
            or not _is_words(text)
            or uses.texts[text] < self._many
        ):
            return False
        if block.tag == TEXT:
            return uses.texts[text] >= uses.rows / 2 and self._on_one_line(block, value)
        if block.tag in HEADINGS:
            return uses.texts[text] >= max(3, uses.rows / 2)
        if uses.texts[value.text] == uses.texts[text] and not value.linked and text.islower() == value.text.islower():
            return False
        if uses.texts[text] < uses.kinds[block.kind] or _names_a_field(block) or value.prose:
            return False
        return is_pair or (block.kind != value.kind and not _names_a_field(value) and self._on_one_line(block, value))

    def _names_figure(self, block: Block, before: Block, after: list[Block], uses: _Uses) -> bool:
        """Whether it is the words after a number, as in "12 replies"."""
        if block.pieces != 1 or not _FIGURE.fullmatch(before.text) or not _is_words(block.text) or block.linked:
            return False
        if block.text.endswith(_COLONS) or not (block.text in self._known or uses.texts[block.text] == uses.rows > 1):
            return False
        if after:
            return self._on_one_line(before, block) and not self._on_one_line(block, after[0])
        return not _names_a_field(block) and kind_of(f"{before.text} {block.text}") == ""

    def _continues(self, before: Block, block: Block) -> bool:
        """Whether a value goes on in this block."""
        if before.tag == block.tag == "dd":
            return True
        is_more = block.tag in (TEXT, RUN) or before.tag in (TEXT, RUN) or before.kind == block.kind
        return is_more and not prefix(block.text)[0] and self._on_one_line(before, block)

    def _on_one_line(self, first: Block, second: Block) -> bool:
        between = self._outline.blocks[first.end : second.start]
        return all(block.tag in INLINE or block.tag == RUN for block in (first, *between, second))


def _link_labels(links: list[Block]) -> list[str]:
    """The same words on links to different pages, such as "Minutes", name a field. A tag always leads to one page."""
    targets = Counter(text for text, _ in {(block.text, block.first_href) for block in links})
    is_few = 2 * len(targets) <= targets.total()
    return [block.text if is_few and targets[block.text] > 1 else "" for block in links]


def _is_marked(block: Block) -> bool:
    return block.tag in _LABEL_TAGS or block.text.endswith(_COLONS)


def _is_words(text: str) -> bool:
    return 1 < len(text) <= _LONGEST and _WORDS.fullmatch(text) is not None


def _names_a_field(block: Block) -> bool:
    """Whether its class says that it is a value, which may happen to be the same throughout one page."""
    is_field = any(FIELD_WORDS.intersection(words) for words in meanings(block.classes)[:1])
    return is_field and _LABEL_WORDS.isdisjoint(class_words(block.classes))


def prefix(text: str) -> tuple[str, str]:
    """The label and the value of "Label: value"; no label, and the text, of anything else."""
    found = _PREFIX.match(text) if ":" in text or "：" in text else None
    return (tidy(found[1]), text[found.end() :]) if found else ("", text)


def bare(label: str) -> str:
    return tidy(label).strip(" :：|,;·•-–—(")
