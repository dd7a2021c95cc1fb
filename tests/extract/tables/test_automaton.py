import re
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.tables.structure.automaton import LABELS, accepts, decode, is_simple

seeded = settings(derandomize=True, max_examples=200, deadline=None)
rows = st.lists(st.dictionaries(st.sampled_from(LABELS), st.floats(0.01, 1), min_size=1, max_size=4), max_size=6)
label_strings = st.text(LABELS, max_size=12)


@seeded
@given(st.from_regex(r"T?H(D+|(D+A)+|(GD+)+)", fullmatch=True))
def test_the_papers_language_is_accepted(labels):
    assert accepts(labels)


@pytest.mark.parametrize("labels", ["D", "DDA", "TTHHDN", "HADD", "HGDAGDAA", "HDHD", "THDTHD", "HDH", "NHNDN"])
def test_what_real_tables_add_is_accepted(labels):
    assert accepts(labels)


@pytest.mark.parametrize("labels", ["", "H", "THN", "HA", "HDG", "HDT", "HTD", "HDTD"])
def test_orders_that_make_no_table_are_refused(labels):
    assert not accepts(labels)


@seeded
@given(label_strings, st.integers(0, 12))
def test_a_note_anywhere_changes_nothing(labels, at):
    assert accepts(labels[:at] + "N" + labels[at:]) == accepts(labels)


@seeded
@given(label_strings)
def test_a_table_has_a_record_and_may_have_any_number(labels):
    assert "D" in labels or not accepts(labels)
    assert accepts(re.sub("D", "DDD", labels)) == accepts(labels)
    assert accepts(labels) or not is_simple(labels)


@seeded
@given(rows)
def test_decoding_finds_what_trying_every_labelling_does(rows):
    def probability(labels):
        return prod(row[label] for row, label in zip(rows, labels, strict=True))

    accepted = [labels for labels in map("".join, product(*rows)) if accepts(labels)]
    decoded = decode(rows)
    if accepted:
        assert decoded in accepted
        assert probability(decoded) == pytest.approx(max(map(probability, accepted)))
    else:
        assert decoded is None


def test_one_bad_label_does_not_lose_the_table():
    assert decode([{"H": 1}, {"T": 0.6, "D": 0.4}, {"D": 1}]) == "HDD"
