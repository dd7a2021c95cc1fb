"""The walk must reach the same pages at the same depths in whatever order they arrive."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.model import Page
from tabletrail.graph.source import Follow, PageOutline, Visit
from tabletrail.graph.walk import Walk

URLS = [f"http://example.org/{letter}" for letter in "abcdefghi"]
urls = st.sampled_from(URLS)


def outline(rows=(), pagers=(), series="x", searches=(), parts=()):
    kinds = {"part": parts, "pager": pagers, "row": rows, "search": searches}
    follow = [Follow(url, kind) for kind, targets in kinds.items() for url in targets]
    has_rows = int(not searches)
    return PageOutline(Page(""), has_rows, follow, [series], records=has_rows, is_tabular=bool(has_rows))


few = st.lists(urls, max_size=3)
lists = st.builds(outline, few, few, st.sampled_from("xy"))
pages = lists | st.builds(outline, searches=st.lists(urls, min_size=1, max_size=3)) | urls | st.none()


def walked(site, limit, random, sent=None):
    walk, under_way = Walk(URLS[:1], limit), []
    while under_way := under_way + walk.take(random.randint(1, 4)):
        request = under_way.pop(random.randrange(len(under_way)))
        if sent is not None:
            sent.append(request)
        page = site[request.key]
        walk.settle(Visit(request.key, redirect=page) if isinstance(page, str) else Visit(request.key, outline=page))
    return walk


def least_depths(site, limit):
    """By brute force: every page that some path from the start reaches, and the least depth of such a path."""
    seen, depths, pending = set(), {}, [(URLS[0], 0, None)]
    while pending:
        if (step := pending.pop()) in seen:
            continue
        seen.add(step)
        url, depth, series = step
        if isinstance(page := site[url], str):
            pending.append((page, depth, series))
        elif page and series in (None, page.series[0]):
            depths[url] = min(depth, depths.get(url, depth))
            pending += [(each.url, depth + 1, None) for each in page.follow if each.kind == "row" and depth < limit]
            pending += [(each.url, depth, page.series[0]) for each in page.follow if each.kind == "pager"]
    return depths


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.fixed_dictionaries(dict.fromkeys(URLS, pages)), st.integers(0, 3), st.randoms(use_true_random=True))
def test_order_of_arrival_does_not_matter(site, limit, random):
    first, second = (
        [(page.url, page.depth, page.first.url, page.template) for page in walked(site, limit, random).pages]
        for _ in range(2)
    )
    assert first == second


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.fixed_dictionaries(dict.fromkeys(URLS, lists | urls | st.none())),
    st.integers(0, 3),
    st.randoms(use_true_random=True),
)
def test_each_page_is_at_its_least_depth(site, limit, random):
    assert {page.url: page.depth for page in walked(site, limit, random).pages} == least_depths(site, limit)


def test_form_requests_go_one_at_a_time_from_the_page_just_shown():
    def key(selection):
        return f"{URLS[0]}#~{selection}"

    site = {URLS[0]: outline(parts=[key("year=1"), key("year=2")])}
    for year in (1, 2):
        site[key(f"year={year}")] = outline([key(f"open={year}a"), key(f"open={year}b")], [key(f"year={year}&page=2")])
        site[key(f"year={year}&page=2")] = outline([key(f"open={year}c")])
        site |= {key(f"open={year}{row}"): outline() for row in "abc"}
    sent = []
    walk = walked(site, 1, random.Random(1), sent)

    chain = ["year={0}", "open={0}a", "open={0}b", "year={0}&page=2", "open={0}c"]
    assert [request.key for request in sent[1:]] == [key(each.format(year)) for year in (1, 2) for each in chain]
    assert sent[-1].route == (URLS[0], key("year=2"), key("year=2&page=2"))
    assert [page.depth for page in walk.pages] == [0] * 5 + [1] * 6


def test_a_list_that_seems_minor_on_one_page_is_followed_as_on_the_others():
    def season(year, is_minor):
        races = [f"http://example.org/races/{year}/{name}" for name in ("spa", "monza")]
        follow = [
            Follow(url, "content", "Grand Prix", "div > a title") if is_minor else Follow(url, "row", "title")
            for url in races
        ]
        advert = Follow(f"http://example.org/shop/{year}", "content", f"Cap {year}", "aside > a title")
        site.update({url: outline() for url in (*races, advert.url)})
        return PageOutline(Page(""), 1, follow + [advert] * is_minor, ["x"], records=1, is_tabular=True)

    site = {}
    seasons = {f"http://example.org/seasons/{year}": season(year, year == 1950) for year in range(1950, 1954)}
    site |= {URLS[0]: outline(seasons), **seasons}
    deepest = [page for page in walked(site, 2, random.Random(1)).pages if page.depth == 2]
    assert sorted(page.url for page in deepest) == sorted(url for url in site if "/races/" in url)
    assert {(page.link.kind, page.link.column) for page in deepest} == {("row", "title")}
