"""A CSS selector for a list's records that holds on every page of its template."""

import re

from selectolax.lexbor import LexborNode

from tabletrail.extract.lists.blocks import HEADINGS, TEXT, Block, run_of, siblings_of
from tabletrail.extract.lists.outline import Outline
from tabletrail.extract.lists.words import RECORD_WORDS

# A name with a long number in it belongs to one page or one record.
_STEADY = re.compile(r"(?!.*\d\d\d)[A-Za-z_][\w-]*", re.ASCII)
_STEADY_ID = re.compile(r"[A-Za-z][A-Za-z_-]*")
_PASSING = frozenset("active current even first last odd open selected show".split())
_MOST_STEPS = 4


def selector(records: list[Block], outline: Outline) -> str:
    """For runs of siblings, it selects the first element of each."""
    level = [_opener(record) for record in records]
    steps = [_step(level)]
    while len(steps) < _MOST_STEPS and all(block.parent >= 0 for block in level):
        level = [outline.blocks[at] for at in dict.fromkeys(block.parent for block in level)]
        steps.append(_step(level))
        if "." in steps[-1] or "#" in steps[-1]:
            break
    while "." in steps[0] and steps[-1] in ("body", "main"):
        steps.pop()  # Some of a template's pages may lack a <main>.
    return " > ".join(reversed(steps))


def selected(nodes: list[LexborNode], outline: Outline) -> list[Block]:
    """The records that a selector's nodes stand for. A heading or a term runs on to the next, and so does any
    element where most are parted by other text."""
    wanted = {node.mem_id for node in nodes}
    records: list[Block] = []
    for block in outline.blocks:
        if block.pieces and block.node.mem_id in wanted and (not records or block.start >= records[-1].end):
            records.append(block)
    starts, runs = set(records), []
    for parent in dict.fromkeys(record.parent for record in records if record.parent >= 0):
        run: list[Block] = []
        for sibling in outline.blocks[parent].children:
            if sibling in starts:
                runs.append(run := [sibling])
            elif run and (sibling.tag not in HEADINGS or (run[0].tag in HEADINGS and sibling.tag > run[0].tag)):
                run.append(sibling)
            else:
                run = []
    are_parted = sum(any(block.pieces for block in run[1:]) for run in runs[:-1]) > 0.8 * (len(runs) - 1)
    if runs and (runs[0][0].tag in HEADINGS or runs[0][0].tag == "dt" or are_parted):
        return sorted(map(run_of, runs), key=lambda record: record.start)
    return records


def _opener(record: Block) -> Block:
    siblings = siblings_of(record)
    return next((block for block in siblings if block.tag != TEXT), siblings[0])


def _step(blocks: list[Block]) -> str:
    """The tag and the first class that they all have, or the id of a lone block with no class."""
    first = blocks[0]
    tag = first.tag if all(block.tag == first.tag for block in blocks) and _STEADY.fullmatch(first.tag) else "*"
    others = [classes.split() for classes in {block.classes for block in blocks}]
    common = [name for name in first.classes.split() if all(name in names for names in others)]
    common = [name for name in common if _STEADY.fullmatch(name) and name not in _PASSING]
    if name := next((name for name in common if name.lower() in RECORD_WORDS or name == "item"), "".join(common[:1])):
        return f"{tag}.{name}"
    identifier = first.attributes.get("id") or ""
    return f"{tag}#{identifier}" if len(blocks) == 1 and _STEADY_ID.fullmatch(identifier) else tag
