"""Gives a page's tables their ids. A table's place on the page plays no part, since others come and go above it."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import count

Marks = Sequence[int]


def identify(page_key: int, tables: Sequence[Marks], earlier: Mapping[str, Marks]) -> list[str]:
    """Each takes the id of the most similar table of the page's last reading, or a new one. Both are in page order."""
    ids: dict[int, str] = {}
    free = dict(earlier)
    for level in range(len(tables[0]) if tables and free else 0):
        alike: dict[int, deque[str]] = defaultdict(deque)
        for id_, marks in free.items():
            alike[marks[level]].append(id_)
        for position, marks in enumerate(tables):
            if position not in ids and (candidates := alike.get(marks[level])):
                ids[position] = candidates.popleft()
                del free[ids[position]]
    numbers: dict[int, count[int]] = defaultdict(count)
    for position, (content, *_) in enumerate(tables):
        while position not in ids:
            id_ = blake2b(f"{page_key} {content} {next(numbers[content])}".encode(), digest_size=8).hexdigest()
            if id_ not in earlier:
                ids[position] = id_
    return [ids[position] for position in range(len(tables))]
