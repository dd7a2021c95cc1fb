"""A small bookshop whose pages have no tables, and shortcuts for learning from pages in memory."""

from tabletrail.extract.html.document import parse
from tabletrail.extract.tagger.finding import find, values
from tabletrail.extract.tagger.learn.lesson import ExamplePage, learn_from
from tabletrail.extract.tagger.report import Example

TITLES = ["Salt Road", "Winter Harbour", "A Map of Bees", "Low Tide", "The Tin Orchard", "Night Ferry", "Glass Hills"]
TITLES += ["Second Wind", "Paper Boats", "Far Field", "Old Rope", "Stone Soup"]
NAMES = ["Ada Holm", "Bo Lindqvist", "Cleo Marsh", "Dev Rao", "Eli Stone", "Fay Okafor", "Gus Berg"]
HOUSES = ["Tern Press", "Oak & Ash", "Harbour Books", "Minnow"]


def book(n):
    return {
        "title": [TITLES[n]],
        "author": [NAMES[(n + k) % len(NAMES)] for k in range(1 + n % 3)],
        "price": [f"£{7 + n}.50"],
        "translator": [NAMES[(n + 4) % len(NAMES)]] if n % 2 else [],
        "publisher": [HOUSES[n % len(HOUSES)]],
        "pages": [str(120 + 17 * n)],
    }


def book_page(n, **changes):
    fields = book(n) | changes
    title = fields["title"][0]
    authors = " and ".join(f'<a href="/authors/{k}">{name}</a>' for k, name in enumerate(fields["author"]))
    rows = [("Translator", fields["translator"]), ("Publisher", fields["publisher"]), ("Binding", ["Paperback"])]
    details = "".join(f"<li><b>{label}:</b> <span>{found[0]}</span></li>" for label, found in rows if found)
    others = "".join(
        f'<div class="card"><a href="/books/{k}">{TITLES[k]}</a> <span class="price">£{7 + k}.50</span></div>'
        for k in ((n + 1) % len(TITLES), (n + 5) % len(TITLES))
    )
    price = "".join(f'<span class="price">{each}</span>' for each in fields["price"])
    return f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>{title} | Tern Books</title>
    <nav><a href="/">Home</a> <a href="/new">New books</a></nav>
    <main><h1>{title}</h1><p class="by">by {authors}</p><div class="buy">{price}<button>Buy</button></div>
    <ul>{details}</ul><p class="size">Printed in {2000 + n}, {fields["pages"][0]} pages, 20 cm</p>
    <h2>You may also like</h2>{others}</main><footer>Tern Books</footer>"""


def document(html):
    return parse(html.encode(), "http://shop.test/page")


def learn(pairs):
    """From `(html, fields)` pairs."""
    return learn_from(
        [
            ExamplePage(str(n), document(html), {name: list(map(Example, texts)) for name, texts in fields.items()})
            for n, (html, fields) in enumerate(pairs)
        ]
    )


def tags(tagger, html):
    return values(find(tagger, document(html)))
