"""Which pages a walk of real markup reaches, and what it says of those that it leaves."""

import re

import msgspec
import pytest

from tabletrail.config.settings import Settings
from tabletrail.crawler.reading import read_page
from tabletrail.graph import left_out
from tabletrail.graph.source import Visit
from tabletrail.graph.trial import TRIAL_PAGES
from tabletrail.graph.walk import Walk
from tests.crawler.support import detail, link, listing, page, table

ORIGIN = "https://example.org"
NAMES = "ada bea cora dora edda fay gwen hope ida joy kay lea".split()


def walk(pages, start="/", followed=(), **choices):
    settings = msgspec.convert({"start": [ORIGIN + start], **choices}, Settings)
    walk = Walk(settings.start, settings.depth, followed)
    while requests := walk.take(50):
        for request in requests:
            html = pages.get(request.key.removeprefix(ORIGIN))
            outline = html and read_page(html.encode(), request.key, "", settings, search=request.searched)[0]
            walk.settle(Visit(request.key, outline=outline))
    return walk


def paths(walk):
    return [page.url.removeprefix(ORIGIN) for page in walk.pages]


def asked(walk):
    return {key.removeprefix(ORIGIN) for key in walk.navigator.visits}


def ships(more):
    """A list of ships, and a page for each with `more(name)` at its end."""
    pages = {f"/ship/{name}": detail(name, more(name)) for name in NAMES}
    return {"/": listing(list(pages))} | pages


def test_a_tab_that_recurs_is_followed_and_other_links_are_not():
    def more(name):
        following = NAMES[(NAMES.index(name) + 1) % len(NAMES)]
        return (
            f"<nav>{link(f'/ship/{name}/crew', f'Crew ({len(name)})')} {link(f'/ship/{name}?print=1', 'Print')}"
            f"{link(f'/de/ship/{name}', 'Deutsch')} {link('/about', 'About')}</nav>"
            f"<div>{link(f'/ship/{following}x', 'Sister ship')}</div>"
            f"<p>She was built at the yard of {link(f'/yard/{name}', 'her maker')} in a year that nobody recalls.</p>"
            f"<div>{link(f'/voyages?ship={name}', 'Voyages')}</div>"
            f"<footer>{link(f'/report/{name}', 'Report this page')}</footer>"
        )

    crews = {f"/ship/{name}/crew": detail(f"Crew of {name}") for name in NAMES}
    site = ships(more) | crews
    walked = walk(site)
    assert asked(walked) == set(site)
    assert (walked.pages[-1].referrer.url, walked.pages[-1].link.column) == (f"{ORIGIN}/ship/lea", "Crew")
    assert asked(walk(site, depth=1)).isdisjoint(crews)


def test_a_tab_that_only_repeats_its_page_adds_nothing():
    site = ships(lambda name: link(f"/plain/{name}", "Text only")) | {f"/plain/{name}": detail(name) for name in NAMES}
    assert not any(path.startswith("/plain") for path in paths(walk(site)))


def test_a_list_on_a_wiki_does_not_draw_in_the_wiki():
    def article(name):
        def wiki(topic):
            return link(f"/wiki/{topic}{NAMES.index(name)}", topic)

        note = f"Named in a {wiki('Song')} that was sung in the {wiki('Port')} where she was built long ago"
        rare = table([f"Award {name}", "Year"], [[wiki("Cup"), 1990], [wiki("Medal"), 1991]])
        see_also = "".join(f"<li>{wiki(topic)}</li>" for topic in ("Ropes", "Sails", "Masts", "Tides"))
        return page(name, table(["Year", "Note"], [[2001, note], [2002, note]]), rare, f"<ul>{see_also}</ul>")

    articles = {f"/wiki/{name}": article(name) for name in NAMES}
    site = {"/wiki/List": listing(list(articles))} | articles
    walked = walk(site, "/wiki/List")
    assert asked(walked) == set(site)
    assert {each.why for each in left_out.left_links(walked)} >= {"in running text", "in tables that few pages have"}
    assert "/wiki/Song0" in asked(walk(site, "/wiki/List", followed={"*"})), "an older site keeps its pages"


def test_a_column_that_gives_nothing_new_is_only_sampled_and_the_report_says_how_to_follow_it():
    rows = [[link(f"/ship/{n}", f"Ship {n}"), link(f"/papers/{n}", f"No. {n}"), n] for n in range(60)]
    site = {"/": page("Ships", table(["Ship", "Papers", "Crew"], rows))}
    site |= {f"/ship/{n}": detail(f"Ship {n}") for n in range(60)}
    site |= {f"/papers/{n}": page("Sign in", "<p>Members only</p>") for n in range(60)}
    walked = walk(site)
    assert (len(paths(walked)), len(asked(walked))) == (61, 61 + TRIAL_PAGES)

    [left] = left_out.left_links(walked)
    assert str(left).startswith("1 page links to 60 like /papers/…, since a sample of them gave nothing new.")
    assert len(paths(walk(site, **msgspec.toml.decode(left.remedy)))) == 121


def test_links_past_the_depth_limit_are_counted_by_pattern():
    site = ships(lambda name: listing([f"/port/{name}-{n}.html" for n in range(3)], heading="Ports"))
    [left] = left_out.left_links(walk(site, depth=1))
    assert str(left) == "12 pages link to 36 like /port/….html, past the depth limit. To follow them: depth = 2"


@pytest.mark.parametrize("folder", ["/ship", "/v2/ship"])
def test_next_on_a_detail_page_costs_no_request(folder):
    details = {f"{folder}/{n}": detail("Ship", link(f"{folder}/{n + 1}", "Next"), cargo=n) for n in range(1, 30)}
    assert len(asked(walk({"/": listing(list(details)[:4])} | details))) == 5


def test_a_pager_that_wraps_round_ends():
    def numbered(number):
        return listing([f"/ship/{number % 3}{n}" for n in range(3)], link(f"/?page={number + 1}", "Next"))

    site = {"/": numbered(1)} | {f"/?page={number}": numbered(number) for number in range(2, 50)}
    assert paths(walk(site, depth=0)) == ["/", "/?page=2", "/?page=3"]


def cards(numbers, *after):
    card = '<article class="job"><h2>{}</h2><span class="town">Saltby</span> <time>2024-01-{:02}</time></article>'
    return page("Jobs", "<main>", *(card.format(link(f"/job/{n}", f"Net mender {n}"), n) for n in numbers), *after)


def test_a_start_pages_own_list_is_the_data():
    site = {"/": cards(range(1, 9), link("/prices", "Price list")), "/prices": detail("Prices")}
    assert asked(walk(site)) == {"/", *(f"/job/{n}" for n in range(1, 9))}


def test_a_table_just_below_a_start_page_of_cards_belongs_to_it():
    links = [link("/jobs/pay", "Pay"), link("/jobs/help", "Tips"), link("/prices", "Price list")]
    site = {"/jobs/": cards(range(1, 9), *links), "/jobs/pay": detail("Pay"), "/jobs/help": cards(range(9, 15))}
    assert paths(walk(site | {"/prices": detail("Prices")}, "/jobs/")) == ["/jobs/", "/jobs/pay"]


def test_a_search_takes_the_longest_list_and_says_so():
    home = page("Home", f"<p>Welcome. See our {link('/news', 'news')} or {link('/jobs', 'jobs')}.</p>")
    walked = walk({"/": home, "/news": cards(range(1, 11)), "/jobs": cards(range(11, 29))})
    assert paths(walked) == ["/", "/jobs"]
    [notice] = left_out.notices(walked, [f"{ORIGIN}/"])
    assert re.match(f"the data did not come from the start page.* It came from {ORIGIN}/jobs$", notice)


def test_every_page_of_a_text_sitemap_is_read():
    details = {f"/ship/{name}": detail(name) for name in NAMES}
    listed = "\r\n".join(ORIGIN + path for path in details)
    assert paths(walk({"/urls.txt": listed} | details, "/urls.txt")) == ["/urls.txt", *details]


def test_data_files_in_records_are_followed_and_a_copy_of_the_list_is_not():
    site = {"/": listing(["/a.csv", "/b.xlsx", "/c.pdf"], link("/all.csv", "Download this list"))}
    assert asked(walk(site)) == {"/", "/a.csv", "/b.xlsx"}


def test_a_stated_total_that_is_not_reached_is_missing():
    walked = walk({"/": listing(["/a", "/b", "/c"], link("/?page=2", "Next")), "/?page=2": listing(["/d", "/e"])})
    walked.pages[0].outline.total = 5
    assert not left_out.missing_rows(walked)
    walked.pages[0].outline.total = 9
    assert left_out.missing_rows(walked) == {"the site states 9 rows, and 5 were read": [f"{ORIGIN}/"]}


def test_tables_rejected_on_most_pages_of_a_template_are_reported():
    site = ships(lambda name: "") | {f"/ship/{name}": page(name, f"<table><td>{name}</table>") for name in NAMES[2:]}
    [notice] = left_out.notices(walk(site), [f"{ORIGIN}/"])
    assert notice.startswith("10 of 12 pages like /ship/… have tables, and none was taken for data.")
