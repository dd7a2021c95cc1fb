"""One verdict for all the tables that a site writes from one template, so that its pages are read alike.

Each table votes on its own evidence. Where the votes differ, the crawl reads its pages again under the verdict.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import islice, takewhile
from typing import get_args

from tabletrail.extract.html.cell import BOLD, LINK, TH, THEAD, Cell
from tabletrail.extract.model import Verdict, Vote
from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.tables.grid import Grid
from tabletrail.extract.tables.structure import Structure

Verdicts = Mapping[str, Verdict]
"""By template."""

_ANCESTORS = 3
_ATTRIBUTES = ("class", "id", "border", "width", "cellpadding")
_DIGITS = re.compile(r"\d+")
_HEAVIEST_VOTE = 16
"""The models look at no more rows than this."""
_LEAST_SHARE_FOR_DATA = 1 / 3
"""Rows that are lost cost more than a relation that is not wanted."""


def vote(grid: Grid, structure: Structure) -> Vote | None:
    """None for a table that is empty, or that cannot be read in any way."""
    rows = [row for row in grid.rows[:_HEAVIEST_VOTE] if _has_several_texts(row)]
    if not rows or (structure.rejected and structure.row_labels):
        return None
    # One row is too little to show that a template holds no data.
    weight = 0 if structure.rejected and len(rows) == 1 else len(rows)
    top, typical = rows[0], rows[len(rows) // 2][0]
    is_headed = all(cell.flags & (TH | THEAD | BOLD) for cell in top if cell.text)
    nodes = takewhile(lambda node: node.tag != "body", ancestors(grid.element.node))
    written = (
        [grid.element.attributes.get(name) for name in _ATTRIBUTES],
        [(node.tag, node.attributes.get("class")) for node in islice(nodes, _ANCESTORS)],
        [cell.text for cell in top] if is_headed else typical.look.partition("|")[2],
    )
    form = 0 if is_headed else typical.flags & (TH | LINK)
    template = blake2b(f"{grid.width} {form} {_DIGITS.sub('', repr(written))}".encode(), digest_size=6).hexdigest()
    return Vote(template, _verdict(structure), weight)


def _has_several_texts(row: list[Cell]) -> bool:
    return len(row) > 1 and bool((row[0].text and row[1].text) or len([cell for cell in row if cell.text]) > 1)


def _verdict(structure: Structure) -> Verdict:
    if structure.rejected:
        return "none"
    if structure.layout == "vertical":
        return "transposed" if structure.transposed else "pairs"
    return "matrix" if structure.layout == "matrix" else "listing" if "H" in structure.row_labels else "headerless"


def revised(pages: Iterable[tuple[int, Sequence[Vote]]], known: Verdicts) -> dict[str, Verdict]:
    """The verdicts under which some page must be read again. Each page is given as its depth and its votes.

    Tables can be written alike and still be different things. A template is left alone if pages at two depths give it
    different verdicts, or if most pages that have it do so within themselves.
    """
    weights: dict[str, dict[int, Counter[Verdict]]] = defaultdict(lambda: defaultdict(Counter))
    having, divided = Counter[str](), Counter[str]()
    for depth, votes in pages:
        own: dict[str, set[Verdict]] = defaultdict(set)
        for each in votes:
            weights[each.template][depth][each.verdict] += each.weight
            own[each.template].add(each.verdict)
        having.update(own.keys())
        divided.update(template for template, verdicts in own.items() if len(verdicts - {"none"}) > 1)
    found: dict[str, Verdict] = {}
    for template, by_depth in weights.items():
        winners = {_winner(counts) for counts in by_depth.values() if counts.total()}
        if len(winners) == 1 and having[template] > 1 and 2 * divided[template] <= having[template]:
            [winner] = winners
            in_force = {known[template]} if template in known else set().union(*by_depth.values())
            if in_force != {winner}:
                found[template] = winner
    return found


def overruled(revised: Verdicts, known: Verdicts) -> set[tuple[str, Verdict]]:
    """The template and the vote of each table that the revised verdicts read otherwise than the known ones did."""
    return {
        (template, own)
        for template, verdict in revised.items()
        for own in get_args(Verdict)
        if known.get(template, own) != verdict
    }


def _winner(weights: Counter[Verdict]) -> Verdict:
    if weights.total() - weights["none"] < _LEAST_SHARE_FOR_DATA * weights.total():
        return "none"
    return max(sorted(weights.keys() - {"none"}), key=weights.__getitem__)
