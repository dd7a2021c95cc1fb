import extruct
import pytest

from tabletrail import tagging
from tabletrail.errors import UsageError
from tests.extract.tagger.support import book, book_page, document, learn

SYNTAXES = ["rdfa", "microdata", "json-ld"]


def read_back(html, syntax, base="https://schema.org/", kind="Book"):
    """The values of the one item of this type, as extruct reads them."""
    items = extruct.extract(html.encode(), "http://shop.test/", syntaxes=[syntax])[syntax]
    if syntax == "rdfa":
        [item] = [item for item in items if item.get("@type") == [base + kind]]
        return {k.removeprefix(base): sorted(v["@value"] for v in vs) for k, vs in item.items() if k[0] != "@"}
    if syntax == "microdata":
        [item] = [item["properties"] for item in items if item.get("type") == base + kind]
    else:
        [item] = [item for item in items if item["@type"] == kind]
        assert item["@context"] in (base.rstrip("/"), {"@vocab": base})
    return {k: sorted([v] if isinstance(v, str) else v) for k, v in item.items() if k[0] != "@"}


@pytest.fixture
def annotate(tmp_path):
    def run(tagger, html, syntax, encoding="utf-8", **vocabulary):
        (tmp_path / "page.html").write_bytes(html.encode(encoding))
        words = tagging.Vocabulary(**{"type": "Book"} | vocabulary)
        [page] = tagging.apply(tagger, tmp_path / "page.html", markup=syntax, vocabulary=words)
        return page.html

    return run


def stated(fields):
    return {name: sorted(values) for name, values in fields.items() if values}


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_tags_are_read_back_and_the_text_is_as_it_was(books, annotate, syntax):
    html = annotate(books, book_page(8), syntax)
    assert read_back(html, syntax) == stated(book(8))
    assert document(html).tree.body.text() == document(book_page(8)).tree.body.text()
    assert html.startswith("<!DOCTYPE html>")


def test_tags_go_around_the_values_where_they_stand(books, annotate):
    html = annotate(books, book_page(8), "microdata")
    assert 'Printed in 2008, <span itemprop="pages">256</span> pages' in html
    assert '<a href="/authors/0"><span itemprop="author">Bo Lindqvist</span></a>' in html


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_several_values_of_one_text(annotate, syntax):
    def page(n):
        return f"<p class=x>Size {n}1 by {n}2: red{n}, green{n}, blue{n}</p>"

    def fields(n):
        return {"Width": [f"{n}1"], "Full height": [f"{n}2"], "colour": [f"red{n}", f"green{n}", f"blue{n}"]}

    html = annotate(learn([(page(n), fields(n)) for n in (1, 2, 3)]).tagger, page(7), syntax)
    assert read_back(html, syntax) == {"width": ["71"], "fullHeight": ["72"], "colour": ["blue7", "green7", "red7"]}
    assert document(html).tree.body.text() == "Size 71 by 72: red7, green7, blue7"


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_users_vocabulary(books, annotate, syntax):
    html = annotate(books, book_page(6), syntax, url="http://example.org/lib#", type="Tome", terms={"title": "called"})
    expected = stated(book(6))
    expected["called"] = expected.pop("title")
    assert read_back(html, syntax, "http://example.org/lib#", "Tome") == expected


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_markup_in_a_value_stays_text(books, annotate, syntax):
    html = annotate(books, book_page(6, title=['&lt;/script&gt;&lt;img src=x&gt; "A" <i>&amp;</i> B']), syntax)
    assert read_back(html, syntax)["title"] == ['</script><img src=x> "A" & B']
    assert document(html).tree.css_first("img") is None


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_the_pages_own_items_are_left_alone(books, annotate, syntax):
    own = '<main itemscope itemtype="https://schema.org/Offer" vocab="https://schema.org/" typeof="Offer">'
    page = book_page(7).replace("<main>", own + '<meta itemprop=sku property=sku content="7">')
    html = annotate(books, page, syntax)
    assert read_back(html, syntax) == stated(book(7))
    assert read_back(html, "microdata", kind="Offer") == read_back(html, "rdfa", kind="Offer") == {"sku": ["7"]}


def test_the_page_declares_the_encoding_that_it_now_has(books, annotate):
    page = book_page(6, title=["Crème"]).replace("utf-8", "windows-1252")
    assert document(annotate(books, page, "rdfa", encoding="cp1252")).tree.css_first("h1").text() == "Crème"


@pytest.mark.parametrize("words", [{"url": "schema.org"}, {"type": "Two words"}, {"terms": {"title": "a b"}}])
def test_a_bad_vocabulary_is_refused(words):
    with pytest.raises(UsageError):
        tagging.Vocabulary(**words)


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_marked_up_pages_teach_a_tagger_for_plain_ones(books, annotate, syntax, saved):
    for n in range(6):
        saved[n].write_text(annotate(books, book_page(n), syntax), encoding="utf-8")
    tagger = tagging.learn(saved[:6]).tagger
    assert [page.fields for page in tagging.apply(tagger, saved[6:])] == [book(n) for n in range(6, 12)]
    assert tagger.type == "Book"
