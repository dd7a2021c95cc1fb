import json

import pytest

from tabletrail.config.settings import Settings
from tabletrail.crawler.reading import read_page
from tests.support.html import page

URL = "http://shop.test/lamp"
SITE = [
    {"@type": "WebSite", "name": "Shop", "url": "http://shop.test/"},
    {"@type": "Organization", "@id": "#shop", "name": "Shop", "telephone": "555"},
    {"@type": "BreadcrumbList", "itemListElement": [{"@type": "ListItem", "position": 1, "name": "Lamps"}]},
]


def facts(*body, title="Lamp"):
    return read_page(page(title, *body).encode(), URL, "text/html", Settings())[0].page.facts


def ld(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


def test_definition_lists():
    assert facts(
        "<dl><dt>Height:</dt><dd>40 <abbr>cm</abbr><sup><a href='#n'>[1]</a></sup></dd><dt>Empty</dt><dd></dd>",
        "<div><dt>Colours</dt><dd>Red</dd><dd>Blue</dd></div><dt>Sizes</dt><dd>100<br>200</dd></dl>",
        "<footer><dl><dt>Phone</dt><dd>555</dd></dl></footer>",
    ) == {"Height": "40 cm", "Colours": "Red; Blue", "Sizes": "100\n200"}


def test_the_buttons_after_a_value_are_no_part_of_it():
    row = "<dl><dt>Turnover</dt><dd>£5</dd><dd class='summary-list__actions'><a href='/change'>Change</a></dd></dl>"
    assert facts(row) == {"Turnover": "£5"}


def test_a_term_under_two_headings_is_named_after_each():
    owner = "<h2>Owner</h2> <dl><dt>Name<dd>Ada<dt>Phone<dd>555</dl>"
    agent = "<div><header><h2>Agent</h2></header><div><dl><dt>Name<dd>Bea</dl></div></div>"
    assert facts(owner, agent) == {"Owner / Name": "Ada", "Phone": "555", "Agent / Name": "Bea"}
    assert facts(*(f"<h3><a href=/lamp/{n}>Lamp {n}</a></h3><dl><dt>Price<dd>{n}</dl>" for n in range(3))) == {}


def test_terms_of_a_list_of_things_are_not_the_pages():
    cards = (f"<dl><dt>Price</dt><dd>{n}</dd></dl>" for n in range(3))
    assert facts("<dl><dt>Maker</dt><dd>Tern</dd></dl>", *cards) == {"Maker": "Tern"}
    assert facts("<dl>", *(f"<dt>word {n}</dt><dd>meaning</dd>" for n in range(101))) == {}


def test_json_ld_gives_the_subject_and_not_the_site():
    lamp = {
        "@type": "Product",
        "name": "Lamp",
        "url": URL,
        "brand": {"@id": "#shop"},
        "color": ["Red", "Black &amp; white"],
        "offers": {"@type": "Offer", "price": 12.5, "priceCurrency": "EUR"},
        "additionalProperty": [{"@type": "PropertyValue", "name": "Watts", "value": 40}],
        "review": [{"@type": "Review", "reviewBody": "Bright"}],
    }
    assert facts(ld({"@graph": [*SITE, {"@type": "WebPage", "@id": URL, "inLanguage": "en"}, lamp]})) == {
        "brand": "Shop",
        "color": "Red; Black & white",
        "offers price": "12.5",
        "offers priceCurrency": "EUR",
        "Watts": "40",
    }


def test_a_page_with_only_the_sites_metadata_or_a_list_of_equals_has_no_facts():
    assert facts(ld(SITE), title="Lamp | Shop") == {}
    assert facts(ld([{"@type": "Product", "name": name, "sku": name} for name in "AB"])) == {}


def test_among_equals_the_page_is_about_the_one_that_it_is_named_after():
    assert facts(ld([{"@type": "Person", "name": name, "email": f"{name}@x"} for name in ("Bo", "Lamp")])) == {
        "email": "Lamp@x"
    }


@pytest.mark.parametrize(
    "markup",
    [
        """<div itemscope itemtype="https://schema.org/Product" itemref="more"><b itemprop="name">Lamp</b>
        <time itemprop="releaseDate" datetime="2020-01-02">2 Jan</time><a itemprop="sameAs" href="/l">here</a>
        <p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><i itemprop="price" content="9">9 €</i></p>
        <div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Bulb</b><b itemprop="sku">2</b></div>
        </div><p id="more"><span itemprop="sku">1</span></p>""",
        """<div vocab="https://schema.org/" typeof="Product"><b property="name">Lamp</b><b property="schema:sku">1</b>
        <time property="releaseDate" datetime="2020-01-02">2 Jan</time><a property="sameAs" href="/l">here</a>
        <p property="offers" typeof="Offer"><i property="price" content="9">9 €</i></p></div>""",
    ],
)
def test_microdata_and_rdfa(markup):
    assert facts(markup) == {
        "releaseDate": "2020-01-02",
        "sameAs": "http://shop.test/l",
        "offers price": "9",
        "sku": "1",
    }


def test_numbers_keep_their_value_in_any_language():
    assert facts(ld('{"@type": "Product", "weight": 1.250, "gtin": 12345678901234567890, "version": "1.250"}')) == {
        "weight": "1.2500",
        "gtin": "12345678901234567890",
        "version": "1.250",
    }


@pytest.mark.parametrize(
    "script",
    ["", "{", "[" * 50_000, "null", '"x"', '{"@graph": 1}', '{"@type": {"a": 1}, "@id": [], "a": NaN, "\\ud800": 1}'],
    ids=lambda script: script[:12],
)
def test_broken_json_ld_costs_only_itself(script):
    assert facts(ld(script), ld('<!--{"@type": "Book", "isbn": "1\n2\\u0000\\ud800"};-->')) == {"isbn": "1 2?"}


def test_things_that_refer_to_each_other_end():
    graph = [
        {"@type": "Book", "@id": "a", "name": "Lamp", "next": {"@id": "b"}},
        {"@id": "b", "n": 1, "back": {"@id": "a"}},
    ]
    assert facts(ld(graph)) == {"next n": "1", "next back": "Lamp"}
