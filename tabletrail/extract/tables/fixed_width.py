"""Finds tables in preformatted text, whose columns are lined up with spaces or drawn with bars."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from msgspec import Struct
from selectolax.lexbor import LexborNode

from tabletrail.extract.html.cell import ALL_LINK, LINK, TH, Cell
from tabletrail.extract.html.text import tidy
from tabletrail.extract.tables import spans
from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.tables.grid import renumbered
from tabletrail.extract.tables.structure import traits

_CODE_NAME = re.compile(r"code|highlight|lang|listing|screen|example|prettyprint|source|console|syntax|brush|literal")
_CODE_LINE = re.compile(r"[;{}\\]$|^ *(?:\$|#|//|>>>) | :?= ")
_RULE = re.compile(r"[ |+:#]*[-=_~*─═━]{3,}+[-=_~*+|: #\u2500-\u257f]*|[\u2500-\u257f ]*[─═━][\u2500-\u257f ]*")
_BARS = re.compile("[|│║┃]")
_GAP = re.compile(r"\S {2,}\S|\d +[-+]?\.?\d\S* +[-+]?\.?\d")
_WORD = re.compile(r"\S+")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_PLAIN_FIGURES = traits.FIGURES | traits.YEAR
_LONGEST_LINE = 400
_MOST_HEADER_LINES = 3
_LEAST_LINES = 3
_LINES_LOOKED_AT = 20

_Extent = tuple[int, int]
"""The first position in a line, and the one after the last."""


class _Line(Struct):
    text: str = ""
    links: list[tuple[int, int, str]] = []
    """The extent and the `href` of each."""
    under_rule: bool = False


def tables(pre: LexborNode, budget: int) -> Iterator[list[list[Cell]]]:
    """The rows of each table in the element, its header lines marked as <th> cells are. Program code has none.

    Raises PageError if they would have more than `budget` cells.
    """
    nodes = (pre, *islice(ancestors(pre), 2), *islice(pre.iter(), 1))
    if any(_CODE_NAME.search((node.attributes.get("class") or "").lower()) for node in nodes if node.tag != "body"):
        return
    if len(_GAP.findall(text := pre.text())) < _LEAST_LINES and "\t" not in text and not _BARS.search(text):
        return
    for block in _blocks(_lines(pre)):
        is_code = 4 * sum(bool(_CODE_LINE.search(line.text)) for line in block[1:]) > len(block)
        if len(block) >= _LEAST_LINES and not is_code and (rows := _rows(block, budget)):
            budget -= len(rows) * len(rows[0])
            yield rows


def _lines(pre: LexborNode) -> list[_Line]:
    lines = [_Line()]
    for node in pre.traverse(include_text=True):
        if node.tag in ("br", "hr"):
            lines += [_Line("---"), _Line()] if node.tag == "hr" else [_Line()]
        elif text := node.text_content:
            link = next((parent for parent in islice(ancestors(node), 2) if parent.tag == "a"), None)
            for number, part in enumerate(text.replace("\xa0", " ").split("\n")):
                if number:
                    lines.append(_Line())
                line = lines[-1]
                if (start := len(line.text)) <= _LONGEST_LINE:
                    line.text = (line.text + part).expandtabs()
                    if link and (href := link.attributes.get("href")):
                        line.links.append((start, len(line.text), href))
    return lines


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    """The runs of lines that have columns. A rule does not end one, nor does a blank line with figures after it."""
    block: list[_Line] = []
    after_rule = after_blank = False
    for line in lines:
        line.text = line.text.rstrip()
        is_short = len(line.text) <= _LONGEST_LINE
        if not line.text:
            after_blank = True
        elif is_short and _RULE.fullmatch(line.text):
            after_rule = True
        else:
            has_columns = is_short and bool(_GAP.search(line.text) or _BARS.search(line.text))
            is_aligned = is_short and bool(block) and not after_blank and _is_aligned(line, block[0])
            is_new = after_blank and not _has_figures(line) and (not after_rule or any(map(_has_figures, block[-2:])))
            if is_new or not (has_columns or is_aligned):
                yield block
                block = []
            if has_columns or is_aligned:
                line.under_rule = after_rule
                block.append(line)
            after_rule = after_blank = False
    yield block


def _is_aligned(line: _Line, first: _Line) -> bool:
    """Whether a line that is too full or too empty to have a wide gap has a space where the first line's gaps end."""
    starts = [phrase.start() for phrase in _PHRASE.finditer(first.text)][1:]
    return bool(starts) and not any(line.text[start - 1 : start].strip() for start in starts)


def _has_figures(line: _Line) -> bool:
    return any(traits.kind(word) & traits.NUMERIC for word in _BARS.sub(" ", line.text).split())


def _rows(block: list[_Line], budget: int) -> list[list[Cell]]:
    """Empty unless a ruled header or a column of figures shows that the spacing is meant."""
    ruled = next((at for at, line in enumerate(block[: _MOST_HEADER_LINES + 1]) if at and line.under_rule), 0)
    wordy = next((at for at, line in enumerate(block[: _MOST_HEADER_LINES + 1]) if _has_figures(line)), 0)
    head, body = block[: ruled or wordy], block[ruled or wordy :]
    if len(body) < 2:
        return []
    extents = _between_bars(block) or _between_gaps(head, body)
    spans.check(len(block) * len(extents), budget)
    records = [[_cell(line, *extent) for extent in extents] for line in body]
    has_figures = any(_are_figures([cell.text for cell in column]) for column in zip(*records, strict=True))
    if len(extents) < 2 or not (ruled or (has_figures and len(body) >= _LEAST_LINES)):
        return []
    return renumbered([_header(line, extents) for line in head] + records)


def _are_figures(texts: list[str]) -> bool:
    texts = [text for text in texts[:_LINES_LOOKED_AT] if text]
    return 4 * sum(bool(traits.kind(text) & traits.NUMERIC) for text in texts) >= max(3 * len(texts), 1)


def _between_bars(block: list[_Line]) -> list[_Extent]:
    """The columns, if bars stand at the same places in every line."""
    bars = sorted(set.intersection(*({bar.start() for bar in _BARS.finditer(line.text)} for line in block)))
    extents = zip([0, *(bar + 1 for bar in bars)], [*bars, _LONGEST_LINE], strict=True) if bars else ()
    return [(start, end) for start, end in extents if any(line.text[start:end].strip() for line in block)]


def _between_gaps(head: list[_Line], body: list[_Line]) -> list[_Extent]:
    """The columns: runs of positions that some record fills, joined where a narrow gap is only a space in a value."""
    filled = {at for line in body for word in _WORD.finditer(line.text) for at in range(*word.span())}
    runs = [list(run) for is_filled, run in groupby(range(_LONGEST_LINE), filled.__contains__) if is_filled]
    words = [word.span() for line in head for word in _WORD.finditer(line.text)]
    extents: list[_Extent] = []
    for run in runs:
        right = run[0], run[-1] + 1
        if not extents or right[0] - (left := extents[-1])[1] > 2:
            is_apart = True
        elif head:
            over_left, over_right = ({word for word in words if _overlap(word, side) > 0} for side in (left, right))
            is_apart = bool(over_left and over_right - over_left) and (
                right[0] - left[1] > 1 or _is_break(head, body, left, right)
            )
        else:
            is_apart = right[0] - left[1] > 1 or _is_break(head, body, left, right)
        extents[-1:] = [*extents[-1:], right] if is_apart else [(extents[-1][0], right[1])]
    return extents


def _is_break(head: list[_Line], body: list[_Line], left: _Extent, right: _Extent) -> bool:
    """Whether one space parts two columns, and not two words of a value."""
    gaps = [line.text[left[1] - 1 : right[0] + 1] for line in head]
    lines = body[:_LINES_LOOKED_AT]
    are_figures = [
        all(traits.kind(text) & _PLAIN_FIGURES for line in lines if (text := line.text[slice(*side)].strip()))
        for side in (left, right)
    ]
    if all(are_figures) or any("  " in gap for gap in gaps):
        return True
    is_wider = any("  " in line.text.rstrip()[left[1] - 1 : right[0] + 1] for line in lines)
    return all(not gap[1:2].strip() for gap in gaps) and (is_wider or (bool(head) and any(are_figures)))


def _overlap(one: _Extent, other: _Extent) -> int:
    """Negative for the distance between them."""
    return min(one[1], other[1]) - max(one[0], other[0])


def _cell(line: _Line, start: int, end: int) -> Cell:
    text = tidy(line.text[start:end])
    links = tuple((href, tidy(line.text[a:b])) for a, b, href in line.links if _overlap((a, b), (start, end)) > 0)
    flags = 0 if not links else LINK | ALL_LINK if links[0][1] == text else LINK
    return Cell(text, flags, "", 0, 0, links=links)


def _header(line: _Line, extents: list[_Extent]) -> list[Cell]:
    """Each word goes to the nearest column, since headers are seldom lined up exactly."""
    phrases: list[list[str]] = [[] for _ in extents]
    for phrase in _PHRASE.finditer(text := _BARS.sub("\t", line.text)):
        is_past_the_end = phrase.start() > extents[-1][1] and phrases[-1]
        for word in () if is_past_the_end else _WORD.finditer(text, *phrase.span()):
            overlaps = [_overlap(word.span(), extent) for extent in extents]
            phrases[overlaps.index(max(overlaps))].append(word[0])
    return [Cell(tidy(" ".join(words)), TH, "", 0, 0) for words in phrases]
