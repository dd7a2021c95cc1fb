import pytest

from tabletrail.extract.urls import absolute
from tabletrail.graph.links.address import address
from tabletrail.graph.requests import form_key, is_form_key, key_of, selection_of

PAGE = "https://example.org/albums.aspx?lang=en"


def test_a_form_key_holds_what_selects_the_content():
    selection = {"artist": "AC/DC & #1", "page": "2", "year": ""}
    key = form_key(form_key(PAGE, {"page": "1"}), selection)
    assert is_form_key(key)
    assert selection_of(key) == selection
    assert key_of(key) == key
    assert address(key).parameters == {"lang": "en", **selection}


@pytest.mark.parametrize("href", ["#~page=2", "#%7Epage=2"])
def test_no_link_passes_for_a_form_key(href):
    assert key_of(absolute(PAGE, href)) == PAGE


@pytest.mark.parametrize(("fragment", "kept"), [("#top", False), ("#/", False), ("#/ships/5", True), ("#!ships", True)])
def test_routes_are_pages_only_in_a_browser(fragment, kept):
    assert key_of(PAGE + fragment) == PAGE
    assert key_of(PAGE + fragment, routes=True) == (PAGE + fragment if kept else PAGE)
