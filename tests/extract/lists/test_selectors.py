"""Lists that a site file names, and lists that go on from another page."""

import pytest

from tabletrail.config.models import table_models
from tabletrail.extract.lists.rules import ListRule
from tabletrail.extract.reader import Reader
from tests.extract.lists.support import PORTS, PROSE, SHIPS, as_records, each, links, only, records

CARD = (
    '<div class="card" data-id="{n}"><img src="/{n}.jpg"><h3><a href="/ship/{n}">{ship}</a></h3>'
    '<p><b>Port:</b> {port}</p><a href="/ship/{n}">More</a></div>'
)


def content(html, **options):
    return Reader(table_models()).read(html.encode(), "http://site.test/", "", **options)


@pytest.mark.parametrize("rule", [ListRule(css="nav .card"), ListRule(xpath="//nav/div[@data-id]")])
def test_a_named_list_is_read_wherever_it_is_and_is_the_only_one(rule):
    other = each('<li><a href="/port/{n}">{port}</a> is where {ship} lies</li>')
    found = records(f"<nav hidden>{each(CARD, 2)}</nav><ul>{other}</ul>", list_rules=[rule])
    assert [(row["title"], row["Port"]) for row in found] == [(SHIPS[0], "Alby"), (SHIPS[1], "Bray")]


@pytest.mark.parametrize(
    "rule",
    [
        ListRule(css=".card", name="ship", fields={"id": "::attr(data-id)", "ship": "h3", "page": "h3 a::attr(href)"}),
        ListRule(xpath="//div", name="ship", fields={"id": "@data-id", "ship": "./h3", "page": "h3/a/@href"}),
    ],
)
def test_named_fields_are_the_columns(rule):
    found = only(each(CARD), list_rules=[rule])
    assert as_records(found)[1] == {"id": "2", "ship": SHIPS[1], "page": "http://site.test/ship/2"}
    assert (found.name, links(found, 1)) == ("ship", [("ship", "/ship/2"), ("page", "/ship/2")])


def test_a_rule_that_selects_nothing_leaves_the_page_as_it_was():
    assert only(each(CARD), list_rules=[ListRule(css=".other")]) == only(each(CARD))


@pytest.mark.parametrize("template", [CARD, "<h3>{ship}</h3><p>{port}</p>", "{ship}<br>{port}<hr>"])
def test_the_selector_of_a_list_that_was_passed_over_names_it(template):
    html = f"<p>{PROSE * 9}</p><aside>{each(template)}</aside>"
    [finding] = content(html).lists.findings()
    assert finding.passed_over == 'it is in a part of the page that is marked "aside"'
    found = only(html, list_rules=[ListRule(css=finding.selector)])
    assert [row[-2:] for row in found.rows] == [[SHIPS[n], PORTS[n]] for n in range(6)]


@pytest.mark.parametrize("template", [CARD, '<h3><a href="/{n}">{ship}</a></h3><p class="port">{port}</p>'])
@pytest.mark.parametrize("count", [1, 2])
def test_a_last_page_with_few_records_continues_its_list(template, count):
    def page(count):
        return f'<p>{PROSE * 5}</p><div class="results">{each(template, count)}</div>'

    first = only(page(7))
    [last] = content(page(count), continued=[first.selector]).page.tables
    assert (last.selector, last.headers, last.rows) == (first.selector, first.headers, first.rows[:count])
    assert not last.secondary


@pytest.mark.parametrize("invitation", ["Read more", "Continue reading »", "Details", "Weiterlesen"])
def test_a_lone_record_keeps_the_fields_that_share_its_link(invitation):
    template = (
        '<article class="post"><a class="date" href="/{n}">1{n} March 2024</a><h2><a href="/{n}">{ship}</a></h2>'
        f'<div class="city"><a href="/{{n}}">{{port}}</a></div><a href="/{{n}}">{invitation}</a></article>'
    )
    first = only(f'<div class="posts">{each(template, 7)}</div>')
    [last] = content(f'<div class="posts">{each(template, 1)}</div>', continued=[first.selector]).page.tables
    assert (last.headers, last.rows) == (first.headers, [["11 March 2024", SHIPS[0], PORTS[0]]])
