"""Lists that are not tables, from a site to its relations."""

import pytest

import tabletrail
from tabletrail.errors import UsageError
from tests.extract.lists.support import PORTS, PROSE, SHIPS
from tests.support.html import listing

CARD = '<div class="card" data-imo="90{n}"><h3>{ship}</h3><p class="port">{port}</p></div>'


def cards(numbers):
    return "".join(CARD.format(n=n, ship=SHIPS[n], port=PORTS[n]) for n in numbers)


def crawled(site, db, name="fleet", **site_file):
    published = tabletrail.crawl(site.url(), name=name, db=db, delay=0, site_file=site_file)
    return [published.table(relation) for relation in published.relations]


def test_a_site_file_names_a_list_and_its_fields(serve, db):
    site = serve({"/": f"<h1>Fleet</h1><p>{PROSE * 9}</p><aside>{cards(range(3))}</aside>"})
    rule = {"css": "aside > .card", "name": "ships", "fields": {"ship": "h3", "imo": "::attr(data-imo)"}}
    [ships] = crawled(site, db, lists=[rule])
    assert (ships.column("ship"), ships.column("imo")) == (SHIPS[:3], [900, 901, 902])


def test_an_author_of_every_record_is_kept_and_a_button_is_not(serve, db):
    extra = '<a class="author" href="/ann">Ann Lee</a><p><a href="/tickets/{}">Book</a></p></div>'
    site = serve({"/": "".join(cards([n]).replace("</div>", extra.format(n)) for n in range(5)), "*": ""})
    [ships] = crawled(site, db)
    assert ships.column("author") == ["Ann Lee"] * 5
    assert "book" not in ships.columns


def test_a_site_file_turns_the_finder_off(serve, db):
    table = listing(["Port", "Berths"], [[port, 10 + n] for n, port in enumerate(PORTS[:3])])
    site = serve({"/": f"<h1>Fleet</h1>{cards(range(7))}{table}"})
    assert len(crawled(site, db)) == 2
    [ports] = crawled(site, db, "tables", finders={"lists": False})
    assert ports.column("berths") == [10, 11, 12]


def test_definition_lists_are_still_read_when_fields_are_not_searched_for(serve, db):
    pages = {
        f"/ships/{n}": f"<h1>{ship}</h1><dl><dt>Crew<dd>{20 + n}</dl><p><b>Port:</b> {PORTS[n]}</p>"
        for n, ship in enumerate(SHIPS[:4])
    }
    rows = [[f'<a href="{path}">{SHIPS[n]}</a>', 1900 + n] for n, path in enumerate(pages)]
    site = serve({"/": listing(["Ship", "Built"], rows), **pages})
    [ships] = crawled(site, db, finders={"lists": False, "embedded": False, "fields": False})
    assert ships.column("crew") == [20, 21, 22, 23] and "port" not in ships.columns
    [ships] = crawled(site, db, "bare", finders={"facts": False, "fields": False})
    assert "crew" not in ships.columns


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"name": "ships"}, "needs either css or xpath"),
        ({"css": "div", "xpath": "//div"}, "needs either css or xpath"),
        ({"css": "//div"}, "An XPath goes under the key xpath"),
        ({"xpath": "//div", "fields": {"ship": "h3["}}, "is not an XPath"),
    ],
)
def test_a_mistake_in_a_rule_is_named(serve, db, rule, message):
    with pytest.raises(UsageError, match=message):
        crawled(serve({}), db, lists=[rule])


def test_a_list_of_one_is_read_as_the_longer_lists_on_other_pages_are(serve, db):
    review = '<li class="review"><b class="author">{}</b><p class="port">{}</p><time>{} May 2024</time></li>'
    counts = [3, 1, 4, 0, 1]
    pages = {
        f"/{n}": f"<h1>{SHIPS[n]}</h1><p>{PROSE * 2}</p><h2>Reviews</h2><ol>"
        + "".join(review.format(f"Reader {n}{k}", PORTS[k], k + n + 1) for k in range(count))
        for n, count in enumerate(counts)
    }
    index = listing(["Ship", "Crew"], [[f'<a href="/{n}">{SHIPS[n]}</a>', 9 + n] for n in range(5)])
    ships, reviews = crawled(serve({"/": f"<h1>Ships</h1>{index}", **pages}), db)
    assert reviews.column("ship_id") == [n + 1 for n, count in enumerate(counts) for _ in range(count)]
    assert reviews.column("author")[3] == "Reader 10"
    assert "author" not in ships.columns
