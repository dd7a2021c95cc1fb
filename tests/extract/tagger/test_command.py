import json
import subprocess
import sys

import pytest

from tabletrail import tagging
from tabletrail.errors import PageError, UsageError
from tabletrail.extract.tagger.examples import parse
from tests.extract.tagger.support import book, book_page


def test_learn_then_apply(cli, saved, tmp_path, serve):
    examples = {saved[n].name: book(n) for n in range(6)}
    examples[saved[0].name]["price"] = ["\x1b[31m£0"]
    (tmp_path / "examples.json").write_text(json.dumps(examples))
    learnt = cli("tag", "learn", tmp_path / "examples.json", "--out", tmp_path / "m")
    assert learnt.status == 3
    assert [line.split() for line in learnt.stdout.splitlines() if "author" in line] == [
        ["author", "6", "100%", "repeated"]
    ]
    assert "Not found: price" in learnt.stderr and "\x1b" not in learnt.stderr

    sources = [str(saved[7]), serve({"/": book_page(8)}).url(), str(tmp_path / "absent.html")]
    applied = cli("tag", "apply", tmp_path / "m", *sources, "--json")
    assert applied.status == 3
    assert list(map(json.loads, applied.stdout.splitlines())) == [
        {"source": sources[0], "fields": book(7)},
        {"source": sources[1], "fields": book(8)},
        {"source": sources[2], "fields": {}, "error": "no such file"},
    ]


def test_a_terminal_without_a_character_shows_its_escape(cli, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    learnt = cli("tag", "learn", *saved[:2], "--css", "цена=.buy span", "--out", tmp_path / "m")
    assert (learnt.status, "\\u0446" in learnt.stdout) == (0, True)


@pytest.mark.parametrize(
    ("date", "price"),
    [("2024/03/0{}", "120{},5"), ("3/{}/2024", "1.20{},50"), ("0{}.03.2024", "1,20{}.5"), ("{}-Mar-24", "1 20{},5")],
)
def test_dates_and_numbers_that_a_spreadsheet_respelt_are_found(tmp_path, date, price):
    paths = [tmp_path / f"{n}.html" for n in range(6)]
    for n, path in enumerate(paths):
        path.write_text(f"<h1>Lot {n}</h1><p>Sold on {n} March 2024.<p><b>$1,20{n}.50</b><p><i>3 January 2024</i>")
    learnt = tagging.learn({str(paths[n]): {"sold": date.format(n), "price": price.format(n)} for n in range(1, 5)})
    [page] = tagging.apply(learnt.tagger, paths[5])
    assert (learnt.missing, page.fields) == ([], {"sold": ["5 March 2024"], "price": ["1,205.50"]})


def test_selectors_pick_the_examples(cli, saved, tmp_path):
    selectors = ["--css", "title=h1", "--css", "author=.by a::text", "--xpath", "price=//div[@class='buy']/span"]
    report = cli("tag", "learn", *saved[:4], *selectors, "--out", tmp_path / "m", "--json").json()
    assert [(field["name"], field["confidence"]) for field in report["fields"]] == [
        ("title", 1),
        ("author", 1),
        ("price", 1),
    ]
    assert cli("tag", "apply", tmp_path / "m", saved[7].name, "--csv", cwd=tmp_path).stdout.splitlines() == [
        "source,title,author,price",
        'book 7.html,Second Wind,"Ada Holm; Bo Lindqvist",£14.50',
    ]


def test_a_selector_says_which_of_two_equal_texts_is_meant(tmp_path):
    paths = [tmp_path / f"{n}.html" for n in range(4)]
    for n, path in enumerate(paths):
        path.write_text(f"<p><b class=was>{n}0</b> <b class=now>{n}{5 * (n == 3)}</b>")
    [page] = tagging.apply(tagging.learn(paths[:3], css={"price": ".now"}).tagger, paths[3])
    assert page.fields == {"price": ["35"]}


def test_marked_up_pages_are_written_beside_nothing_that_they_would_replace(cli, model, saved, tmp_path):
    command = ("tag", "apply", model, *saved[6:8], "--markup", "rdfa", "--term", "title=name", "--out-dir", tmp_path)
    assert cli(*command).stdout.splitlines() == [str(tmp_path / "book_6.html"), str(tmp_path / "book_7.html")]
    assert '<span property="name">Glass Hills</span>' in (tmp_path / "book_6.html").read_text()
    again = cli(*command)
    assert again.status == 2 and "--overwrite" in again.stderr


def test_applying_needs_neither_scikit_learn_nor_numpy(model, saved):
    script = "import sys; from tabletrail.tagging import *; print(*apply(load(sys.argv[1]), sys.argv[2]), *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, model, saved[6]], text=True)
    assert "Glass Hills" in output and not {"sklearn", "scipy", "numpy"} & set(output.split())


@pytest.mark.parametrize(
    "data",
    [
        b'{"a.html": {"title": ["Cr\xc3\xa8me, Again"], "tag": ["x", "y"], "price": [7.50], "note": []}}',
        '\ufeff{"a.html": {"title": "Crème, Again", "tag": ["x", " y ", ""], "price": 7.50, "note": null}}'.encode(),
        b'page,title,tag,price,note\r\na.html,"Cr\xc3\xa8me, Again",x,7.50,\r\na.html,,y\r\n\r\n',
        '\ufeffTitle ,URL,tag,tag,price,note,\n"Crème, Again", a.html,x,y,7.50,,\n'.replace("Title", "title").encode(),
        "page\ttitle\ttag\tprice\tnote\na.html\tCrème, Again\tx\t7.50\t\n\t\ty\t\t\n".encode("utf-16"),
        "file;title;tag;price;note\na.html;Crème, Again;x;7.50;\n;;y;;\n".encode("cp1252"),
        "sep=;\r\npage;title;tag;tag;price;note\r\na.html;Crème, Again;x;y;7.50;\r\n".encode(),
        "Books, new and old;;\nMade;today\n\npage;title;tag;tag;price;note\na.html;Crème, Again;x;y;7.50;\n".encode(),
        'My books,,,\nwhere,title,tag,tag,price,note\na.html,"Crème, Again",x,y,7.50,\n'.encode(),
    ],
)
def test_examples_as_people_save_them(data):
    assert parse(data, "x") == {"a.html": {"title": ["Crème, Again"], "tag": ["x", "y"], "price": ["7.50"], "note": []}}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"a.html": {"title": "x",}}', "line 1: not valid JSON"),
        (b'["a.html"]', "must have the form"),
        (b'{"a.html": {"title": {"x": 1}}}', "must be text"),
        (b'{"a.html": {"": "x"}}', "needs a name"),
        (b'{"a.html": {"tag": "x", "tag": "y"}}', "given twice"),
        (b"[" * 100_000, "must have the form"),
        (b"", "needs a header"),
        (b"page,title\na.html,Salt, Again\n", "line 2 has a value under no header"),
    ],
)
def test_bad_examples_are_explained(data, message):
    with pytest.raises(UsageError, match=message):
        parse(data, "x")


def test_bad_pages_and_selectors_are_explained(saved):
    with pytest.raises(PageError, match=r"'absent\.html': no such file"):
        tagging.learn({"absent.html": {"title": "x"}})
    with pytest.raises(UsageError, match="not a valid selector"):
        tagging.learn(saved[:2], css={"title": "h1["})
    with pytest.raises(UsageError, match="describes nothing"):
        tagging.learn(saved[:2])
    with pytest.raises(UsageError, match="from 1 to 50"):
        tagging.learn({f"{n}.html": {} for n in range(51)})


def test_without_allow_private_no_file_or_private_address_is_read(books, saved, serve):
    site = serve({"/": book_page(0)})
    with pytest.raises(UsageError, match="must be a URL"):
        tagging.learn({str(saved[0]): book(0)}, allow_private=False)
    [page] = tagging.apply(books, site.url(), allow_private=False)
    assert "private address" in page.error and not site.requests


def test_a_model_replaces_only_a_model(books, model, saved):
    tagging.save(books, model)
    with pytest.raises(UsageError, match="is not a tagger"):
        tagging.save(books, saved[0])
    assert (tagging.load(model), saved[0].read_text(encoding="utf-8")) == (books, book_page(0))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-50], "not a tagger, or is incomplete"),
        (lambda data: b"\x80\x04K\x01.", "not a tagger"),
        (lambda data: b'{"x":' + b"[" * 100_000, "not a tagger"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "version 2"),
        (lambda data: data.replace(b'"": {', b'"PPPPPPPP": {'), "damaged"),
        (lambda data: data.replace(b'"bias": ', b'"bias": 1e300, "x": '), "damaged"),
        (lambda data: data.replace(b'"type": ""', b'"type": "<b>"'), "damaged"),
        (lambda data: data.replace(b'"name": "price"', b'"name": "title"'), "one name"),
        (lambda data: data + b" " * (16 << 20), "larger than"),
    ],
)
def test_a_bad_model_is_refused(books, damage, message):
    with pytest.raises(UsageError, match=message):
        tagging.decode(damage(tagging.encode(books)), "m")
