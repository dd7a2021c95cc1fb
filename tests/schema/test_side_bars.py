"""A small table beside a page's main content is no relation, and is not lost."""

import pytest

from tests.support.html import details, link, listing, page

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin Auk Shag".split()
SHIPS = listing(["Ship", "Tonnage"], [[link(f"/ship/{n}", name), 100 + n * n] for n, name in enumerate(NAMES)])


def tides(n=0):
    return listing(["Port", "Height"], [["Alby", 10 + n], ["Bray", 20 + n], ["Cork", 30 + n]], "Tides")


def voyages(n):
    return listing(["Year", "Cargo", "Days"], [[1990 + k, 7 * k + n, 30 + k] for k in range(6)], "Voyages")


def fleet(beside):
    pages = {f"/ship/{n}": page(name, voyages(n), f"<aside>{beside(n)}</aside>") for n, name in enumerate(NAMES)}
    return {"/": page("Ships", SHIPS, f"<aside>{tides()}</aside>"), **pages}


@pytest.mark.parametrize("bar", ["<aside>{}</aside>", '<div id="sidebar"><div class="box">{}</div></div>'])
def test_a_table_in_a_side_bar_is_among_the_other_rows(build, bar):
    site = build({"/": page("Ships", SHIPS, bar.format(tides()))})
    assert list(site) == ["ships", "_other_rows"]
    assert site.column("_other_rows", "shape") == ["tides"] * 3


def test_one_that_every_page_repeats_is_there_once(build):
    site = build(fleet(lambda _: tides()))
    assert list(site) == ["ships", "voyages", "_other_rows"]
    assert len(site["_other_rows"]) == 3


def test_one_that_each_page_fills_with_its_own_rows_is_a_relation(build):
    assert len(build(fleet(tides))["ship_tides"]) == 3 * len(NAMES)


@pytest.mark.parametrize(
    "body",
    [
        f"<aside>{SHIPS}</aside>{tides()}",
        f'<div class="content-sidebar-wrap">{tides()}</div>{SHIPS}',
        f"{SHIPS}<aside>{details({'Owner': 'Berg', 'Founded': 1901, 'Port': 'Alby'})}</aside>",
    ],
)
def test_the_main_table_a_wrappers_and_a_key_value_table_are_relations(build, body):
    site = build({"/": page("Ships", body)})
    assert len(site) == 2
    assert "_other_rows" not in site


def test_a_published_one_stays(build):
    first = build({"/": page("Ships", SHIPS, tides())})
    assert build({"/": page("Ships", SHIPS, f"<aside>{tides()}</aside>")}, published=first.plan) == first
