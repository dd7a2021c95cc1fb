import pytest

from tabletrail.errors import UsageError
from tabletrail.extract.tagger.model import encode
from tests.extract.tagger.support import NAMES, TITLES, book, book_page, learn, tags


@pytest.mark.parametrize("n", range(6, 12))
def test_other_pages_of_the_site_are_tagged(books, n):
    assert tags(books, book_page(n)) == book(n)


@pytest.mark.parametrize("field", ["publisher", "price", "author"])
def test_a_field_that_every_example_had_does_not_take_its_neighbours_value(books, field):
    assert tags(books, book_page(8, **{field: []})) == book(8) | {field: []}


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<h1>Not found</h1><p>Try the <a href='/'>home page</a>.</p>",
        "<nav><a href='/'>Home</a></nav><main><h2>Sorry</h2><p>We are closed today.</p></main>",
    ],
)
def test_a_page_of_another_kind_gives_nothing(books, html):
    assert not any(tags(books, html).values())


def test_a_list_may_be_longer_than_any_example(books):
    assert tags(books, book_page(6, author=NAMES))["author"] == NAMES


def test_a_field_that_was_single_in_the_examples_may_repeat():
    tagger = learn([(book_page(n, author=[NAMES[n]]), {"author": [NAMES[n]]}) for n in range(6)]).tagger
    assert tags(tagger, book_page(8))["author"] == book(8)["author"]


def test_labels_may_be_plural_or_differ_only_in_a_number():
    def page(n, *rows):
        return "<h1>Book</h1>" + "".join(f"<div><b>{label}:</b> <a href=/{n}>{text}</a></div>" for label, text in rows)

    rows = [[("Editor", NAMES[n]), ("Author", NAMES[n + 1]), ("ISBN-10", n), ("ISBN-13", 9 + n)] for n in range(6)]
    tagger = learn([(page(n, *r), {"by": [r[1][1]], "isbn": [str(r[3][1])]}) for n, r in enumerate(rows)]).tagger
    assert tags(tagger, page(7, ("Authors", "Li"), ("ISBN-13", 55), ("ISBN-10", 44))) == {"by": ["Li"], "isbn": ["55"]}
    assert tags(tagger, page(7, ("Editor", "Li"), ("Artist", "Jo"), ("ISBN-10", 44))) == {"by": [], "isbn": []}


def test_a_value_keeps_words_that_are_marked_up(books):
    assert tags(books, book_page(6, title=["The <i>Tern</i> at Sea"]))["title"] == ["The Tern at Sea"]


def test_an_added_wrapper_does_not_lose_the_fields(books):
    assert tags(books, book_page(7).replace("<main>", "<div class='sale'><p>Sale!</p><main>")) == book(7)


def test_examples_may_differ_in_case_spacing_and_quotes():
    pages = [f"<h1>Shop</h1><p class=a>It’s  N°{n}\u00a0Café</p><p class=b>1,20{n}</p>" for n in range(4)]
    typed = [{"name": [f" IT'S n°{n} cafe\u0301 "], "count": [f"120{n}"]} for n in range(3)]
    learnt = learn(zip(pages, typed, strict=False))
    assert (learnt.missing, tags(learnt.tagger, pages[3])) == ([], {"name": ["It’s N°3 Café"], "count": ["1,203"]})


@pytest.mark.parametrize(
    ("written", "meant", "new", "expected"),
    [
        ("Price: £{n}.99 (incl. VAT)", ["£{n}.99"], "Price: £1,250.00 (incl. VAT)", ["£1,250.00"]),
        ("Price: £{n}.99", ["£{n}.99"], "Ask us for a quote", []),
        ("Posted by {name} on {n} May", ["{name}"], "Posted by Jon von Dorn on 30 June", ["Jon von Dorn"]),
        ("{title} - Tern Books", ["{title}"], "Up - and Away - Tern Books", ["Up - and Away"]),
        ("{title}, {name}, {n}000, Italy", ["{title}"], "Via Po 3, int. 2, Bari, 70121, Italy", ["Via Po 3, int. 2"]),
        ("Tags: {title}, {name}", ["{title}", "{name}"], "Tags: a, 20,000 m, b", ["a", "20,000 m", "b"]),
        ("{title} | {n} min | {name}", ["{n} min"], "Far | 125 min | Li", ["125 min"]),
        ("{name} lost -{n}.5 {title}", ["-{n}.5"], "Li gained 1,204.25 today", ["1,204.25"]),
        ("<b>On:</b> {n} <a>May</a><br>{title}", ["{n} May"], "<b>On:</b> 9 <a>July</a><br>Oslo", ["9 July"]),
        ("価格は{n}円です", ["{n}円"], "価格は1200円です", ["1200円"]),
    ],
)
def test_a_value_may_be_part_of_a_text(written, meant, new, expected):
    def page(text):
        return f"<h1>Shop</h1><div><p class=line>{text}</p><p>Open daily</p></div>"

    words = [{"n": 11 + n, "name": NAMES[n], "title": TITLES[n]} for n in range(6)]
    examples = [(page(written.format(**each)), {"x": [value.format(**each) for value in meant]}) for each in words]
    assert tags(learn(examples).tagger, page(new)) == {"x": expected}


def test_a_value_may_be_an_attribute():
    def page(n):
        return f'<img src="/logo.png"><h1>{TITLES[n]}</h1><img class=cover src="covers/{n}.jpg"><img src="/ad{n}.gif">'

    tagger = learn([(page(n), {"cover": [f"http://shop.test/covers/{n}.jpg"]}) for n in range(3)]).tagger
    assert tags(tagger, page(9)) == {"cover": ["http://shop.test/covers/9.jpg"]}


def test_the_path_grows_to_reach_what_tells_values_apart():
    def page(n):
        row = "<div><div><b>{}</b></div><i class={}>{}</i></div>".format
        rows = [row(NAMES[(n + k) % 7], "win" if k == n % 5 else "out", TITLES[n + k]) for k in range(5)]
        return "".join(rows), {"winner": [NAMES[(n + n % 5) % 7]]}

    tagger = learn(map(page, range(6))).tagger
    assert (tagger.fields[0].path, tags(tagger, page(7)[0])) == ("PR", page(7)[1])


def test_confidence_is_low_where_nothing_on_the_page_picks_the_value():
    def page(n):
        return "".join(f"<p>{name}</p>" for name in NAMES), {"favourite": [NAMES[n]]}

    assert learn(map(page, range(6))).fields[0].confidence < 0.5


def test_the_report_names_what_was_not_found():
    examples = [(book_page(n), book(n) | {"isbn": ["978"]}) for n in range(6)]
    examples[2][1]["price"] = ["£99"]
    learnt = learn(examples)
    report = {field.name: (field.pages, field.confidence, field.repeated, field.optional) for field in learnt.fields}
    assert (report["price"], report["isbn"]) == ((5, 1, False, False), (0, None, False, False))
    assert (report["author"], report["translator"]) == ((6, 1, True, False), (3, 1, False, True))
    assert [(each.source, each.value) for each in learnt.missing if each.field != "isbn"] == [("2", "£99")]
    assert tags(learnt.tagger, book_page(9)) == book(9)


def test_one_page_is_enough_but_gives_no_confidence():
    learnt = learn([(book_page(1), book(1))])
    assert {field.confidence for field in learnt.fields} == {None}
    assert tags(learnt.tagger, book_page(7)) == book(7)


def test_no_tagger_is_made_of_nothing():
    with pytest.raises(UsageError, match="does not show 'Dune'"):
        learn([(book_page(0), {"title": ["Dune"]})])


def test_learning_gives_the_same_model_each_time(books):
    assert encode(learn([(book_page(n), book(n)) for n in range(6)]).tagger) == encode(books)


def test_a_page_nested_very_deep_is_read_as_far_as_it_can_be(books):
    assert tags(books, book_page(6) + "<div>x" * 3000) == book(6)
