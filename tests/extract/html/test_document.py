"""Pages as they are served and saved give the text that a browser shows."""

import base64

import pytest

from tabletrail.config.models import table_models
from tabletrail.errors import PageError
from tabletrail.extract.html import stylesheet
from tabletrail.extract.html.document import parse
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.reader import Reader


def shown(document):
    return TextReader(document).lines(document.tree.body)


def test_the_address_hints_at_an_undeclared_encoding():
    assert shown(parse("<p>£5 £12 £7".encode("cp1252"), "http://example.co.uk/")) == "£5 £12 £7"


@pytest.mark.parametrize("content_type", ["application/xhtml+xml", ""])
def test_xhtml_may_close_any_tag_at_once(content_type):
    body = b'<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="a.js"/></head><body><b hidden=""/>a<br/>b'
    assert shown(parse(body, "", content_type)) == "a\nb"


def test_protected_addresses_are_restored():
    digits = bytes([7, *(byte ^ 7 for byte in b"ann@example.org")]).hex()
    body = f'<a href="/cdn-cgi/l/email-protection#{digits}"><span data-cfemail="{digits}">[email protected]</span></a>'
    document = parse(f'{body}<p data-cfemail="zz">[email protected]'.encode(), "http://site.test/")
    assert shown(document) == "ann@example.org"
    assert document.link(document.tree.css_first("a").attributes["href"]) is None


def mhtml(*parts):
    head = 'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="B"\r\n\r\n'
    for kind, location, content in parts:
        head += f"--B\r\nContent-Type: {kind}\r\nContent-Location: {location}\r\nContent-Transfer-Encoding: base64\r\n"
        head += f"\r\n{base64.b64encode(content).decode()}\r\n"
    return f"{head}--B--\r\n".encode()


def test_mhtml_brings_its_address_encoding_and_stylesheets():
    page = '<link rel=stylesheet href="cid:a"><link rel=stylesheet href="b.css"><i class=a>1</i><i class=b>2</i>Цена'
    saved = mhtml(
        ("text/html; charset=koi8-r", "https://example.org/x/", page.encode("koi8-r")),
        ("text/css", "cid:a", b".a{display:none}"),
        ("text/css", "https://example.org/x/b.css", b".b{display:none}"),
    )
    document = parse(saved, "")
    assert (shown(document), document.url) == ("Цена", "https://example.org/x/")


def test_mhtml_without_a_page_is_refused():
    with pytest.raises(PageError, match="holds no HTML page"):
        parse(mhtml(("image/png", "a.png", b"x")), "")


def test_linked_stylesheets_hide_text():
    body = b"""<link rel=stylesheet href=/a.css><link rel=stylesheet media=print href=/print.css>
        <link rel=stylesheet href=//other.test/b.css><style>.own{display:inline}</style>
        <i class=key>9</i><i class=own>42</i><i class=far>7</i>"""
    css = ".key,.own{color:red;display:none} @media print{.own{visibility:hidden}} .far{left:-9999px} p{margin:0}"
    sheets = {"http://site.test/a.css": stylesheet.essentials(css), "http://site.test/print.css": "i{display:none}"}
    document = parse(body, "http://site.test/", stylesheets=sheets)
    assert shown(document) == "42"


def test_a_linked_stylesheet_hides_a_tooltip_but_not_the_records_in_a_tab():
    card = "<div class=card><h3><a href=/{0}>Ship {0}</a></h3><p>Built in Saltby</p><b>{0}0 t</b></div>"
    cards = "".join(card.format(n) for n in range(1, 6))
    rows = "".join(f"<tr><td>Port {n}<td>{n}<div class=tip>9</div>" for n in range(1, 4))
    body = f"<link rel=stylesheet href=/a.css><div class=tab>{cards}<table><tr><th>Port<th>Berths{rows}</table></div>"
    sheets = {"http://site.test/a.css": stylesheet.essentials(".tab, .tip {display:none} .card{visibility:hidden}")}
    page = Reader(table_models()).read(body.encode(), "http://site.test/", "text/html", stylesheets=sheets).page
    assert page.tables[0].rows[0] == ["Port 1", "1"]
    assert [len(records.rows) for records in page.tables] == [3, 5]
