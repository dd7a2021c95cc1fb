"""Aligns the fields of a list's records into columns."""

import re
from bisect import bisect_left
from collections import Counter
from zlib import crc32

from msgspec import Struct

from tabletrail.extract.html.document import Document
from tabletrail.extract.html.text import TextReader, tidy
from tabletrail.extract.lists.blocks import HEADINGS, INLINE, RUN, TEXT, Block, is_one_text, run_of, siblings_of
from tabletrail.extract.lists.headers import texts
from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.lists.labels import Labels, prefix, reads_as_label
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.parts import RecordPart, Slot, parts
from tabletrail.extract.lists.words import class_words, singular_label
from tabletrail.extract.model import SEPARATOR

_ISO_DATE = re.compile(r"\d{4}-\d\d|\d\d:\d\d")
_IMAGE_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")
_COUNTING_WORDS = frozenset("zero one two three four five".split())
_MOST_RARE_COLUMNS = 20
_SAMPLE = 5
_LONGEST_FIGURE = 20


class ListColumn(Struct, eq=False):
    texts: dict[int, str]
    """By the number of the record. One that lacks the field has no entry."""
    links: dict[int, dict[str, str]]
    """Each record's URLs, with their texts."""
    path: tuple[Block, ...]
    """The elements around one of its values, from the record inwards."""
    label: str = ""
    under: str = ""
    """The label of the field that it is a part of."""
    kind: str = ""
    """`image`, `link`, `date` or `full` for a column that is read from attributes; `date text` beside a `date`."""
    header: str = ""
    is_text: bool = False
    """Whether it is text that stands directly in the last element of `path`, beside other fields."""


class Aligned(Struct):
    first: Block
    """The first record."""
    count: int
    may_have_children: bool
    columns: list[ListColumn] = []
    children: list[RecordPart] = []
    """The repeated parts that are records themselves."""


class Aligner:
    """Reads the lists of one page."""

    def __init__(self, document: Document, reader: TextReader, outline: Outline) -> None:
        self._document, self._reader, self._outline = document, reader, outline
        self._tables = sorted(outline.tables.values())

    def align(self, records: Slot, *, may_have_children: bool) -> Aligned:
        """Repeated parts that may not be children are joined."""
        aligned = Aligned(records[0][1], len(records), may_have_children)
        self._read(RecordPart(records), (), Labels(self._outline, len(records)), aligned)
        return aligned

    def whole(self, record: Block) -> tuple[str, dict[str, str]]:
        """A record's text and links, not divided into fields."""
        return self.text(record), self._links(record)

    def _read(self, part: RecordPart, path: tuple[Block, ...], labels: Labels, aligned: Aligned) -> None:
        slot, columns = part.slot, aligned.columns
        first = len(columns)
        if part.repeats and aligned.may_have_children and _are_records(slot):
            aligned.children.append(part)
            return
        if part.label and len({block.tag for _, block in slot}) > 1:
            # One label may stand over a text, an element, or several.
            slot = part.slot = [(row, block if block.tag == RUN else run_of([block])) for row, block in slot]
        if slot[0][1].tag not in (TEXT, RUN) and not part.is_text:
            path = (*path, slot[0][1])
        is_whole = part.is_text or part.repeats or is_one_text(slot[0][1], path[:-1])
        if not any(block.length or block.children or block.href for _, block in slot):
            columns += self._wordless(slot, path, is_alone=aligned.count == 1)
        elif is_whole or all(_is_one_value(block) for _, block in slot):
            columns += self._texts(part, path)
        elif path[1:] and (figure := self._one_figure(slot)):
            # A price's cents may be raised, which the text reader knows. A date's pieces may only be styled apart.
            pieces = (texts(b, self._outline) if figure == "date" else self.text(b).split("\n") for _, b in slot)
            values = {row: " ".join(each) for (row, _), each in zip(slot, pieces, strict=True)}
            columns.append(ListColumn(values, {row: self._links(block) for row, block in slot if block.linked}, path))
        else:
            self._split(part, path, labels, aligned)
        if dates := {
            row: date for row, block in slot if "datetime" in block.attributes and (date := _machine_date(block))
        }:
            columns.insert(first, ListColumn(dates, {}, path, kind="date"))
        if part.label and (named := next((c for c in columns[first:] if c.kind not in ("image", "link")), None)):
            named.label = named.label or part.label
            for column in columns[first:]:
                column.under = column.under or part.label

    def _split(self, part: RecordPart, path: tuple[Block, ...], labels: Labels, aligned: Aligned) -> None:
        """A field whose parts differ from record to record stays whole."""
        slot, columns = part.slot, aligned.columns
        first, children = len(columns), len(aligned.children)
        for each in parts([(row, run_of([block]) if block.tag == TEXT else block) for row, block in slot], labels):
            self._read(each, path, labels, aligned)
        rare = sum(5 * len(column.texts) < len(slot) for column in columns[first:])
        if rare > max(_MOST_RARE_COLUMNS, len(columns[first:]) * 0.7) and slot[0][1] is not aligned.first:
            del aligned.children[children:]
            columns[first:] = self._texts(part, path)
        else:
            self._link_around(slot, columns, first, path)

    def _texts(self, part: RecordPart, path: tuple[Block, ...]) -> list[ListColumn]:
        """The column of a field's text, and one for its tooltips where those complete a text that is cut short."""
        values: dict[int, list[str]] = {}
        links: dict[int, dict[str, str]] = {}
        tooltips = {}
        is_prose = 2 * sum(block.prose for _, block in part.slot) > sum(block.length for _, block in part.slot)
        for row, block in part.slot:
            text = self.text(block) if block.length else ""
            if part.label and (split := prefix(text))[0] == part.label:
                text = split[1]
            if text:
                values.setdefault(row, []).append(text)
            if block.first_href:
                links.setdefault(row, {}).update(self._links(block))
            if text.endswith(("...", "…")) and (whole := tidy(block.attributes.get("title") or "")):
                tooltips[row] = whole if whole.startswith(text.rstrip(".… ")[:-1]) else text
        if is_prose and (len(links) < 0.9 * len(values) or sum(map(len, links.values())) > 1.5 * len(links)):
            links = {}  # They are the author's, unless each record has its one.
        separator = "\n" if part.is_text or is_prose or part.slot[0][1].tag == "p" else SEPARATOR
        column = ListColumn({row: separator.join(texts) for row, texts in values.items()}, links, path)
        column.is_text = part.is_text
        return [column, ListColumn(column.texts | tooltips, {}, path, kind="full")] if tooltips else [column]

    def _one_figure(self, slot: Slot) -> str:
        """`date` or `price` if each is one that is set in several pieces, such as a day above its month."""
        sample = [block for _, block in slot[:_SAMPLE]]
        if not all(1 < len(block.children) <= 7 and block.length <= _LONGEST_FIGURE for block in sample):
            return ""
        pieces = [texts(block, self._outline) for block in sample]
        if any(kind_of(text) in ("date", "price", "time") or text.endswith(":") for each in pieces for text in each):
            return ""
        if "date" in class_words(sample[0].classes) or all(kind_of(" ".join(each)) == "date" for each in pieces):
            return "date"
        return "price" if all(kind_of(self.text(block).replace("\n", " ")) == "price" for block in sample) else ""

    def text(self, block: Block) -> str:
        if block.tag == TEXT:
            return tidy(block.text)
        if block.end == block.start + 2 and block.length and block.tag not in ("pre", RUN):
            return tidy(self._outline.blocks[block.start + 1].text)
        if self._holds_table(block):
            return "\n".join(filter(None, map(self.text, block.children)))
        siblings = siblings_of(block)
        first, last = siblings[0], siblings[-1]
        # A text that was cut at its labels gives only its own piece.
        before = (first.node.text_content or "").rpartition(first.text)[0] if first.tag == TEXT else ""
        after = (last.node.text_content or "").partition(last.text)[2] if last.tag == TEXT else ""
        text = self._reader.between(first.node, last.node).text
        return text.removeprefix(tidy(before)).removesuffix(tidy(after)).strip() if before or after else text

    def _holds_table(self, block: Block) -> bool:
        """A data table's text is its own, and not that of the field that it is in."""
        at = bisect_left(self._tables, block.start)
        return at < len(self._tables) and self._tables[at] < block.end

    def _links(self, block: Block) -> dict[str, str]:
        inside = self._outline.blocks[block.start : block.end]
        return {url: tidy(each.text) for each in inside if each.href and (url := self._url(each.href))}

    def _url(self, href: str) -> str | None:
        # A bare "#" is a handle for a script.
        return self._document.link(href) if href != "#" else None

    def _link_around(self, slot: Slot, columns: list[ListColumn], first: int, path: tuple[Block, ...]) -> None:
        """A link around one text belongs to that text. One around a picture or several fields is a column."""
        urls = {row: url for row, block in slot if block.href and (url := self._url(block.href))}
        texts = [column for column in columns[first:] if not column.kind]
        if urls and len(texts) == 1:
            for row, url in urls.items():
                texts[0].links[row] = {url: texts[0].texts.get(row, "")}
        elif urls:
            columns.insert(first, ListColumn({}, {row: {url: ""} for row, url in urls.items()}, path, kind="link"))

    def _wordless(self, slot: Slot, path: tuple[Block, ...], *, is_alone: bool) -> list[ListColumn]:
        """Pictures give their addresses. Icons, which recur, give the words that they stand for if those vary.

        A record that `is_alone` has nothing to compare them with.
        """
        sources = {row: next(filter(None, map(block.attributes.get, _IMAGE_SOURCES)), "") for row, block in slot}
        distinct = len(set(sources.values()))
        if 2 * distinct > len(sources) and (distinct > 1 or is_alone):
            urls = {row: url for row, source in sources.items() if source and (url := self._document.link(source))}
            if urls:
                return [ListColumn(urls, {}, path, kind="image")]
        words = {row: text for row, block in slot if (text := _stated(block))}
        is_data = is_alone or len(set(words.values())) > 1 or "content" in slot[0][1].attributes
        return [ListColumn(words, {}, path)] if is_data else []


def places(columns: list[ListColumn]) -> dict[str, str]:
    """By header: a hash of the column's label or path, and which of the columns with that hash it is."""
    paths = {c.header: singular_label(c.label) or (c.kind, *(b.kind for b in c.path[1:])) for c in columns if c.path}
    uses, seen, found = Counter(paths.values()), Counter[object](), {}
    for header, path in paths.items():
        seen[path] += 1
        found[header] = f"{crc32(str(path).encode()):x} {seen[path]}/{uses[path]}"
    return found


def _machine_date(block: Block) -> str:
    date = (block.attributes.get("datetime") or "").strip()
    return date if _ISO_DATE.match(date) else ""


def _stated(block: Block) -> str:
    """The value of an element that has no text."""
    get = block.attributes.get
    text = get("content") or get("alt") or get("aria-label") or get("title") or get("data-rating")
    if not text and "rating" in block.classes:
        return " ".join(word for word in class_words(block.classes) if word.isdigit() or word in _COUNTING_WORDS)
    return tidy(text or "")


def _is_one_value(block: Block) -> bool:
    """Whether it is only text, with at most a superscript, or a title that is broken into lines."""
    is_title = block.tag in HEADINGS or block.tag == "a"
    label = prefix(block.text)[0] if block.tag != TEXT else ""
    has_label = label and (not is_title or reads_as_label(label))
    allowed = (TEXT, "sup", "sub", "br") if is_title else (TEXT, "sup", "sub")
    return all(child.tag in allowed for child in block.children) and not has_label


def _are_records(slot: Slot) -> bool:
    """Whether the blocks that a record repeats have fields of their own, or are an index of links."""
    rich = sum(b.pieces > 1 and not b.own_prose and (b.tag not in INLINE or b.href != "") for _, b in slot)
    named = {block.text for _, block in slot if block.tag == "li" and block.linked == block.length}
    is_index = len(named) > max(0.9 * len(slot), 3 * len({row for row, _ in slot}))
    return is_index or rich > 0.8 * len(slot)
