"""The walk must reach the same pages at the same depths in whatever order they arrive."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.model import Page
from tabletrail.graph.source import Follow, Outline
from tabletrail.graph.walk import Walk

URLS = [f"http://example.org/{letter}" for letter in "abcdefghij"]
urls = st.sampled_from(URLS)


def outline(rows=(), pagers=(), series="x", searches=()):
    kinds = {"row": rows, "pager": pagers, "search": searches}
    follow = [Follow(url, kind) for kind, targets in kinds.items() for url in targets]
    return Outline(Page(""), int(not searches), follow, [series])


few = st.lists(urls, max_size=3)
pages = st.builds(outline, few, few, st.sampled_from("xy")) | st.builds(outline, searches=few) | urls | st.none()


def walked(site, limit, random):
    walk, open_ = Walk(URLS[:1], limit), []
    while open_ := open_ + walk.take(random.randint(1, 4)):
        url = open_.pop(random.randrange(len(open_)))
        if isinstance(site[url], str):
            walk.redirect(url, site[url])
        else:
            walk.settle(url, site[url], url.encode())
    assert walk.queued == 0
    return walk


def least_depths(site, limit, roots):
    """By brute force: every page that some path from a root asks for, and the least depth of such a path."""
    seen, pending = set(), [(url, 0, None) for url in roots]
    while pending:
        if (step := pending.pop()) in seen:
            continue
        seen.add(step)
        url, depth, series = step
        if isinstance(page := site[url], str):
            pending.append((page, depth, series))
        elif page and series in (None, page.series[0]):
            pending += [(each.url, depth + 1, None) for each in page.follow if each.kind == "row" and depth < limit]
            pending += [(each.url, depth, page.series[0]) for each in page.follow if each.kind == "pager"]
    return {url: depth for url, depth, _ in sorted(seen, key=lambda step: -step[1])}


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.fixed_dictionaries(dict.fromkeys(URLS, pages)), st.integers(0, 3), st.randoms(use_true_random=True))
def test_order_of_arrival_does_not_matter(site, limit, random):
    walks = [walked(site, limit, random) for _ in range(3)]
    searched = [{url for url, node in walk.nodes.items() if node.searched} for walk in walks]
    assert searched[0] == searched[1] == searched[2]
    for walk in walks:
        assert {url: node.depth for url, node in walk.nodes.items()} == least_depths(site, limit, searched[0])


def test_pagers_go_first_and_then_the_columns_that_yield_tables():
    walk = Walk(URLS[:1], 2)
    links = [Follow(f"{URLS[0]}/{column}{n}", "row", column) for n in "abcdef" for column in ("Owner", "Ship")]
    walk.settle(*walk.take(9), Outline(Page(""), 1, [*links, Follow(URLS[1], "pager")], ["x"]))
    order = []
    while taken := walk.take(1):
        order += taken
        walk.settle(taken[0], Outline(Page(""), int("Ship" in taken[0])))
    assert order[0] == URLS[1]
    assert ["Ship" in url for url in order[1:]] == [False] + [True] * 6 + [False] * 5
