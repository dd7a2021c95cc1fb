"""Finds records that have no element of their own: a heading and its paragraphs, a term and its details, or the text
between rules or line breaks."""

from collections import Counter
from collections.abc import Callable, Iterator

from tabletrail.extract.lists.blocks import BREAKS, COLONS, HEADINGS, INLINE, TEXT, Block, run_of

_Opens = Callable[[list[Block], int], bool]
"""Whether a run begins at this place among siblings."""

_MOST_TRIED = 6
_REGULAR = 0.7
"""The share of runs that must have a part for it to be expected, and that must have all the expected parts."""


def cut_into_runs(rows: list[list[Block]], groups: list[list[Block]]) -> list[list[Block]] | None:
    """Each row of siblings with its runs as single blocks, or None if they do not fall into runs.

    `groups` are the like blocks among them.
    """
    if all(len(row) < 4 for row in rows) or (len(groups) < 2 and not _labels_recur(rows[0])):
        return None
    group_of = {block: number for number, group in enumerate(groups) for block in group}
    for ways in _ways_to_cut(rows, groups, group_of):
        best, best_share = None, _REGULAR - 0.01
        for opens in ways:
            cuts = [_cut(row, opens) for row in rows]
            share, usual = _regularity([runs for runs in cuts if runs], group_of)
            if share > best_share:
                best, best_share = (cuts, usual), share
        if best:
            return [_with_runs(row, runs, best[1], group_of) for row, runs in zip(rows, best[0], strict=True)]
    return None


def _ways_to_cut(
    rows: list[list[Block]], groups: list[list[Block]], group_of: dict[Block, int]
) -> Iterator[list[_Opens]]:
    """From the widest divisions to the narrowest. Of those given together, the most regular is taken."""
    tags = Counter(block.tag for row in rows for block in row)
    headings = [tag for tag in sorted(HEADINGS & tags.keys()) if tags[tag] > 1]
    # Rules part the records, unless there are too few to, as where one ends each section.
    wide = [tag for tag in headings if not 0 < tags[tag] - 1 <= tags["hr"]]
    for tag in (*wide, "hr", *(tag for tag in headings if tag not in wide)):
        if tag != "hr":
            yield _at_headings(tag, rows, group_of)
        elif tags["hr"]:
            yield [lambda row, at: at == 0 or row[at - 1].tag == "hr"]
    if _labels_recur(rows[0]):
        yield [lambda row, at: row[at].text == rows[0][0].text]
    if tags["dt"] and tags["dd"]:
        yield [lambda row, at: row[at].tag == "dt" and (at == 0 or row[at - 1].tag != "dt")]
        return
    if tags["br"] > 2:
        yield [lambda row, at: at == 0 or (at > 1 and row[at - 1].tag == row[at - 2].tag == "br")]
    openers = [number for number, group in enumerate(groups) if len(group) > len(rows) and group[0].tag not in BREAKS]
    yield [_at_group(number, group_of) for number in openers[:_MOST_TRIED] if groups[number][0].tag != TEXT]
    if tags["br"] > 1:
        yield [lambda row, at: at == 0 or row[at - 1].tag == "br"]


def _at_headings(tag: str, rows: list[list[Block]], group_of: dict[Block, int]) -> list[_Opens]:
    """At each heading, or at a date or a picture that stands before every one."""
    ways: list[_Opens] = [lambda row, at: row[at].tag == tag]
    before = {group_of[row[at - 1]] if at else -1 for row in rows for at, block in enumerate(row) if block.tag == tag}
    if len(before) == 1 and before != {-1}:
        ways.append(lambda row, at: at + 1 < len(row) and row[at + 1].tag == tag)
    return ways


def _at_group(number: int, group_of: dict[Block, int]) -> _Opens:
    def opens(row: list[Block], at: int) -> bool:
        starts_line = at == 0 or row[at].tag not in INLINE or row[at - 1].tag not in INLINE
        return group_of[row[at]] == number and starts_line

    return opens


def _labels_recur(row: list[Block]) -> bool:
    """Whether the first text, such as "Name", comes round again, as in one <dl> that describes several things."""
    if len(row) < 6 or not row[0].text or row[0].linked:
        return False
    return 1 < sum(block.text == row[0].text for block in row) <= len(row) / 3 and _is_label(row[0])


def _is_label(block: Block) -> bool:
    return block.tag in ("dt", "tr") or block.text.endswith(COLONS)


def _cut(row: list[Block], opens: _Opens) -> list[list[Block]]:
    runs: list[list[Block]] = []
    for at, block in enumerate(row):
        if opens(row, at):
            runs.append([])
        if runs and (runs[-1] or block.tag not in BREAKS):
            runs[-1].append(block)
    return [run for run in runs if run]


def _regularity(cuts: list[list[list[Block]]], group_of: dict[Block, int]) -> tuple[float, set[int]]:
    """The share of runs that have all the expected parts, and the groups that several runs have."""
    runs = [[block for block in run if block.length] for runs in cuts for run in runs]
    runs = [run for run in runs if run]
    if len(runs) <= len(cuts):
        return 0, set()
    contents = [{group_of[block] for block in run} for run in runs]
    uses = Counter(number for content in contents for number in content)
    expected = {number for number, count in uses.items() if count >= _REGULAR * len(runs)}
    whole = sum(len(run) > 1 and expected <= content for run, content in zip(runs, contents, strict=True))
    is_headed = all(run[0].tag in HEADINGS or run[0].text == runs[0][0].text for run in runs)
    takes_turns = len(runs) > 5 and all(len(run) == 2 for run in runs)
    are_lines = bool(expected) and all(run[0].tag == TEXT for run in runs)
    is_sure = is_headed or takes_turns or are_lines or len(expected) > 1
    return whole / len(runs) if is_sure else 0, {number for number, count in uses.items() if count > 1}


def _with_runs(row: list[Block], runs: list[list[Block]], usual: set[int], group_of: dict[Block, int]) -> list[Block]:
    """Nothing marks the end of the last run, so it ends before the first block that other runs do not have."""
    if not runs:
        return row
    last = runs[-1]
    strangers = (at for at, block in enumerate(last) if at and block.length and group_of[block] not in usual)
    end = next(strangers, len(last))
    before = row[: row.index(runs[0][0])]
    return [*before, *map(run_of, runs[:-1]), run_of(last[:end]), *last[end:]]
