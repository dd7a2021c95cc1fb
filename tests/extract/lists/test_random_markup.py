"""Seeded random templates, with optional and repeated parts."""

import random
import re

import pytest

from tabletrail.extract.lists.rules import ListRule
from tests.extract.lists.support import PROSE, lists

TAGS = "div div p span span b li ul dl dt dd h3 em a time td".split()
CLASSES = ["", "", "", "title", "price", "row", "tags", "label"]
CONSTANTS = ["Port:", "by", "Crew: ", ",", "<br>", "<hr>", "<img src=a.png>", PROSE]


def template(rng, depth):
    """A function that writes one record's markup, with a new word for each value."""
    if depth == 0 or rng.random() < 0.25:
        text = rng.choice(CONSTANTS) if rng.random() < 0.4 else None
        return lambda words: text or f" {next(words)} "
    tag, name = rng.choice(TAGS), rng.choice(CLASSES)
    parts = [(template(rng, depth - 1), rng.choice([(1, 1), (1, 1), (0, 1), (0, 3)])) for _ in range(rng.randint(1, 4))]

    def write(words):
        inside = "".join(part(words) for part, (least, most) in parts for _ in range(rng.randint(least, most)))
        return f'<{tag} class="{name}">{inside}</{tag}>' if tag != "a" else f'<a href="/{rng.random()}">{inside}</a>'

    return write


def random_page(seed):
    rng = random.Random(seed)
    write = template(rng, 3)
    words = (f"w{n}w" for n in range(10**6))
    return "".join(f"<article><h2>{next(words)}</h2>{write(words)}</article>" for _ in range(rng.randint(2, 12)))


@pytest.mark.parametrize("seed", range(60))
def test_no_value_of_a_record_is_lost(seed):
    html = random_page(seed)
    assert all(len(row) == len(each.headers) for each in lists(html) for row in each.rows)
    found = lists(html, list_rules=[ListRule(css="article")])
    cells = " ".join(cell for each in found for row in each.rows for cell in row)
    assert set(re.findall(r"w\d+w", cells)) == set(re.findall(r"w\d+w", html))
