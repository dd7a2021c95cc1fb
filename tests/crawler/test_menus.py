import pytest

from tabletrail.config.settings import LinkChoice, Links, Settings
from tabletrail.crawler.menus import with_thin_menus
from tabletrail.crawler.reading import read_page

URL = "https://example.org/ships"
TABLE = "<table><tr><th>Ship<th>Built<tr><td>Ada<td>3/4/98<tr><td>Bea<td>5/6/99</table>"


def item(href, label):
    return f'<li class="item"><a href="{href}">{label}</a></li>'


def page(items, main=TABLE):
    return f"<nav><ul>{item('/about', 'About us')}{items}</ul></nav><main>{main}</main>".encode()


def outline(body, **settings):
    return read_page(body, URL, "text/html", Settings(start=[URL], **settings), search=False)[0]


def test_plain_links_are_cut_only_from_menus_before_the_main_content():
    tabs = f"<nav><ul>{item('/crew', 'Crew')}</ul></nav>"
    assert with_thin_menus(page("", tabs)) == f"<nav><ul></ul></nav><main>{tabs}</main>".encode()
    assert with_thin_menus(tabs.encode()) == tabs.encode()


def test_the_footer_loses_its_small_print_but_no_year_and_no_table():
    prose = f"<p>{'All rights are reserved. ' * 4}</p>"
    thin = page("") + b"<footer></footer>"
    assert with_thin_menus(page("") + f"<footer>{prose}{item('/terms', 'Terms')}</footer>".encode()) == with_thin_menus(
        thin
    )
    assert outline(page("") + f"<footer>{prose.replace('All', 'Since 1899, all')}</footer>".encode()).page.years == [
        1899
    ]
    with_table = f"<footer>{TABLE.replace('Ada', prose)}</footer>".encode()
    assert with_thin_menus(page("") + with_table).endswith(with_table)


@pytest.mark.parametrize("label", ["2", "Weiter", "&raquo;", "Далее"])
def test_a_pager_in_a_menu_is_followed(label):
    assert [link.url for link in outline(page(item("/ships?p=2", label))).follow] == [f"{URL}?p=2"]


def test_a_year_in_a_menu_still_counts():
    assert outline(page(item("/archive", "Season 1899"))).page.years == [1899]


def test_a_site_file_can_choose_links_in_a_menu():
    found = outline(page(""), links=Links(follow=LinkChoice(css=["nav a"])))
    assert [link.url for link in found.follow] == ["https://example.org/about"]


def test_a_short_page_with_a_long_menu_is_not_said_to_need_scripts():
    assert not outline(page(item("/harbours", "All the harbours") * 40, "<script>dataTable()</script>")).missing


def test_a_footer_beside_the_main_content_gives_no_list_however_deep_it_is():
    cards = "".join(f'<li><a href="/{n}">Office {n}</a> <span>Quay {n}, Bergen</span></li>' for n in range(9))
    assert outline(f"<div><main>{TABLE}</main><footer><ul>{cards}</ul></footer></div>".encode()).tables == 1
