from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.urls import absolute

BASE = "https://example.org/a/b?x=1"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("", BASE),
        ("#Café", f"{BASE}#Caf%C3%A9"),
        ("#", BASE),
        ("?y=2", "https://example.org/a/b?y=2"),
        (" \n../c\td ", "https://example.org/cd"),
        ("..\\c d?e\\f", "https://example.org/c%20d?e%5Cf"),
        ("/x/./y/../%2e%2E/z/..", "https://example.org/"),
        ("/%7e%41%2f%c3%a9é%", "https://example.org/~A%2F%C3%A9%C3%A9%25"),
        ("//Other.ORG:443", "https://other.org/"),
        ("HTTP://ann:p@ss@Straße.de:80/A", "http://xn--strae-oqa.de/A"),
        ("http://[0::1]:08080", "http://[::1]:8080/"),
        ("https:c", "https://example.org/a/c"),
        ("/p?b=2&utm_source=x&a=1&fbclid=y&PHPSESSID=z", "https://example.org/p?b=2&a=1"),
        ("/p;jsessionid=ABC?utm_medium=x", "https://example.org/p"),
        ("/p?sid=7&session=2019&ref=A1", "https://example.org/p?sid=7&session=2019&ref=A1"),
        *[(href, None) for href in ("mailto:a@b.org", "javascript:go()", "ftp://a/", "file:///a", "data:,x")],
        *[(href, None) for href in ("http://", "http://a:99999/", "http://a b/", "http://[x]/", "http://a:b/")],
    ],
)
def test_normal_form(href, url):
    assert absolute(BASE, href) == url


@settings(derandomize=True, max_examples=300, database=None)
@given(
    st.lists(
        st.sampled_from(["/", ".", "..", "%", "%2", "2e", "?", "#", "&", "é", "\ud800", "\0", ":", "@", "a", "\\"])
    )
)
def test_the_normal_form_is_stable_and_plain(pieces):
    if url := absolute(BASE, "".join(pieces)):
        assert absolute("", url) == url
        assert url.isascii() and url.isprintable() and " " not in url


@pytest.mark.parametrize("href", "g ./g g/ /g ?y g?y#s ;x . ./ .. ../g ../.. ../../../g /./g g. .g ..g g/../h".split())
def test_the_examples_of_rfc_3986(href):
    assert absolute("http://a/b/c/d;p?q", href) == urljoin("http://a/b/c/d;p?q", href)
