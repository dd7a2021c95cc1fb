"""Two pieces of a cell are one number or word only where a reader sees one."""

import random
import re

import pytest

from tabletrail.extract.html.cell import FALLING
from tabletrail.extract.html.document import parse
from tabletrail.extract.html.text import TextReader
from tabletrail.extract.values import Evidence, convert, decide
from tabletrail.runs.extract import read_tables
from tests.extract.html.test_text import cell


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('<img alt="4"><img alt="318">', "4\n318"),
        ('4<img src="dot.png">318', "4\n318"),
        ('4 <i class="fa fa-eye"></i> 318', "4\n318"),
        ('<span class="a">4</span><span class="b">318</span>', "4\n318"),
        ('<span class="ball">4</span><span class="ball">2</span>', "4\n2"),
        ('<span class="was">649</span> 599', "649\n599"),
        ("<b>12</b> 345", "12\n345"),
        ('<span style="text-decoration: line-through red">649</span>599', "649\n599"),
        ('<font color="red">4</font><font color="green">2</font>', "4\n2"),
        ('$19<span style="font-size:75%">99</span>', "$19\n99"),
        ('4<span style="margin-left:6px">318</span>', "4\n318"),
        ('<div style="display:flex"><b>4</b><b>318</b></div>', "4\n318"),
        ('<div class="row"><span>4</span><span>318</span></div>', "4\n318"),
        ("<span>20/08/2005</span><span>20:30</span>", "20/08/2005\n20:30"),
        ("<time>2005</time><time>20</time>", "2005\n20"),
        ("<like-count>4</like-count>318", "4\n318"),
        ("92<sup>†</sup>5", "92\n5"),
        ('<span class="a">45%</span><span class="b">12</span>', "45%\n12"),
        ('<span class="a">$10</span><span class="b">$12</span>', "$10\n$12"),
        ('Borgo<span class="badge">new</span>', "Borgo\nnew"),
        ('Inbox<span class="count">4</span>', "Inbox\n4"),
        ('Bo<sup class="badge">Pro</sup>', "Bo\nPro"),
        ("Cy<small>beta</small>", "Cy\nbeta"),
        ("<b>Borgo</b>Nuova", "Borgo\nNuova"),
        ("<b>Date:</b> 5 May <b>Case type:</b> Civil", "Date: 5 May\nCase type: Civil"),
    ],
)
def test_what_a_reader_sees_as_two_stays_two(content, text):
    assert cell(content).text == text


@pytest.mark.parametrize(
    ("content", "css", "text"),
    [
        ("<span class=GramE>1</span>40", "", "140"),
        ("<span style='font-size:11pt'>1</span><span style='font-size:11.0pt;color:#222222'>40</span>", "", "140"),
        ('<span class="TextRun SCXW1">1</span><span class="TextRun SCXW2">40</span>', "", "140"),
        ('<span class="c1">1</span><span class="c2">40</span>', ".c1{font-size:11pt}.c2{color:#000}", "140"),
        ('1<span style="margin-left:.25em">234</span>', "", "1234"),
        ("1<span hidden>9</span>40", "", "140"),
        ("<mark>14</mark>0", "", "140"),
        ('<span class="big">S</span>altby', "", "Saltby"),
        ('<a class="x" href="/a">apple</a>s', "", "apples"),
        ('12<span class="unit">kg</span>', "", "12kg"),
        ('<span class="sign">$</span>1.2<span class="unit">M</span>', "", "$1.2M"),
        ('2024<span class="unit">年</span>3<span class="unit">月</span>', "", "2024年3月"),
    ],
)
def test_what_a_reader_sees_as_one_is_one(content, css, text):
    assert cell(content, css).text == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<msup><mn>10</mn><mrow><mo>−</mo><mn>3</mn></mrow></msup>", "10⁻³"),
        ("<mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac>", "3 1/2"),
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac>", "(a+1)/2"),
        ("<mn>2</mn><msqrt><mn>3</mn></msqrt>", "2√3"),
        ("<msub><mn>101</mn><mn>2</mn></msub>", "101₂"),
        ("<mn>2</mn><mo>&#x2062;</mo><mn>300</mn>", "2; 300"),
        ("<semantics><mn>4</mn><annotation>4</annotation></semantics>", "4"),
    ],
)
def test_a_formula_is_read_once_and_keeps_its_shape(markup, text):
    math = f"<math>{markup}</math>"
    assert cell(math).text == text
    assert cell(f'<span aria-hidden="true">9</span><span class="sr-only">{math}</span>').text == text
    assert cell(f'<span style="display:none">{math}</span><img alt="tex">').text == text


@pytest.mark.parametrize(
    "fall",
    [
        '<i class="fas fa-sort-down"></i>3.5%',
        '<span class="iconCaretDown"></span> 3.5%',
        '<svg><use href="#arrow-down"></use></svg>3.5%',
        '3.5% <img src="/i/red_down.gif">',
        '<span class="down">3.5%</span>',
        '<i class="material-icons">arrow_drop_down</i>3.5%',
        "▼ 3.5%",
        "3.5%↓",
    ],
)
def test_a_down_arrow_is_the_sign_of_a_change(fall, tmp_path):
    rows = "".join(f"<tr><td>{name}<td>{fall}<td>{fall}" for name in ("Acorn", "Bramble"))
    page = tmp_path / "page.html"
    page.write_text(f"<meta charset=utf-8><table><tr><th>Coin<th>24h<th>Share{rows}<tr><td>Dock<td>2%<td>2%</table>")
    [table] = read_tables(page)
    assert [float(row[1]) for row in table] == [-3.5, -3.5, 2]
    assert "-" not in str(table[0][2])


@pytest.mark.parametrize("name", ["dropdown", "drop-down", "download", "markdown"])
def test_other_classes_are_no_arrows(name):
    assert not cell(f'<span class="{name}">3.5%</span>').flags & FALLING


def test_a_run_of_siblings_is_read_with_its_tables():
    document = parse(b"<div>a <a href=/b>b</a><table><tr><td>4<td>318</table><i>c</i></div>", "")
    found = TextReader(document).between(document.tree.css_first("a"), document.tree.css_first("table"))
    assert (found.text, found.links) == ("b\n4\n318", (("/b", "b"),))


UNNOTICED = [
    "{}",
    "<span lang=en>{}</span>",
    "<span class=SpellE>{}</span>",
    "<font color=black>{}</font>",
    "{}<!--7-->",
]
SET_APART = [
    "<span class=badge>{}</span>",
    "<s>{}</s>",
    "<span style=text-decoration:line-through>{}</span>",
    "<div>{}</div>",
    "<span style=padding-left:8px>{}</span>",
    "<span style=float:right>{}</span>",
    "<button>{}</button>",
    "<img src=i.png>{}<img src=i.png>",
    "<math><mn>{}</mn></math>",
    "<br>{}<br>",
]
UNSEEN = [
    "<span hidden>{}</span>",
    "<script>{}</script>",
    "<span class=sr-only>{}</span>",
    "<input type=hidden value={}>",
]


def test_no_number_appears_that_a_reader_could_not_see():
    rng = random.Random(15)
    for _ in range(1500):
        seen, markup = [str(rng.randint(1, 10 ** rng.randint(1, 4))) for _ in range(rng.randint(1, 4))], ""
        for number in seen:
            cut = rng.randint(0, len(number))
            content = "".join(rng.choice(UNNOTICED).format(piece) for piece in (number[:cut], number[cut:]) if piece)
            wrapper = rng.choice(SET_APART)
            markup += wrapper.format(number if "math" in wrapper else content) + rng.choice(["", " ", "&nbsp;"])
            markup += rng.choice(["", rng.choice(UNSEEN).format(rng.randint(1, 999))])
        text = cell(markup).text
        assert re.findall(r"\d+", text) == seen, markup
        evidence = Evidence()
        evidence.add([text])
        assert convert(decide(evidence, language="fr"), [text]).values == [text], markup
