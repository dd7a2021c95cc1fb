"""A cell's text is what a reader sees."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.html import cell as flags
from tabletrail.extract.html.document import parse
from tests.extract.tables.support import grids


def cell(content, css="", attributes=""):
    html = f"<meta charset=utf-8><style>{css}</style><table class=t><tr><td {attributes}>{content}</td><td>x</table>"
    return next(grids(parse(html.encode(), "http://site.test/"))).rows[0][0]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("  two\n\twords ", "two words"),
        ("1&nbsp;204&#8239;500", "1 204 500"),
        ("12<br>345", "12\n345"),
        ("<p>One</p> <p></p><ul><li>Two<li>Three</ul>", "One\nTwo\nThree"),
        ("<del>20</del>15", "20\n15"),
        ("<a href=/1>1</a><a href=/2>2</a>", "1\n2"),
        ('1<span class="sr-only">+</span><span>1</span>⁄<span>2</span>', "1 1⁄2"),
        ("<b>Sal</b><i>tby</i>", "Saltby"),
        ('<span class="whole">$19</span><span class="cents">99</span>', "$19\n99"),
        ('<span>4</span><span class="badge">12</span>', "4\n12"),
        ('<span class="rank">4</span>12', "4\n12"),
        ("950<small>4</small>", "950\n4"),
        ("<small>95</small><small>04</small>", "9504"),
        ('<span class="whole">19.</span><span class="cents">99</span>', "19.99"),
        ('1<span class="gap">234</span><span class="gap">567</span>', "1234567"),
        ('<span class="digit">4</span><span class="digit">2</span>', "42"),
        ('20<span class="highlight">24</span>', "2024"),
        ('<span lang="en">1</span><span>23</span>', "123"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<span class="glyphicon glyphicon-remove"></span>', "✗"),
        ('<button><i class="fa fa-times"></i></button>', ""),
        ('<i class="fa fa-check-square"></i><i class="fa fa-x-ray"></i>', ""),
        ("<pre>a = 1\nb = 2</pre>", "a = 1\nb = 2"),
        ("Donau&shy;dampf<wbr>schiff&#x200b;", "Donaudampfschiff"),
        ("&rlm;14&lrm;", "14"),
        ("می\u200cروم", "می\u200cروم"),
        ("a\0b&#0;\x1b[31m", "ab\ufffd[31m"),
        ("&#xD800;", "\ufffd"),
        ("4<script>write(2)</script><style>b{}</style><!-- 9 --><template>7</template>", "4"),
        ("<ruby>東京<rp>(</rp><rt>とうきょう</rt><rp>)</rp></ruby>", "東京"),
        ("<table><tr><td>Mon<td>9<td>17<tr><td>Tue<td>shut</table>", "Mon 9\n17\nTue shut"),
        ("<span>" * 3000 + "deep", "deep"),
        ("<i style=display:flex>" * 60 + "<table><tr><td>" + "<i style=display:flex>" * 300 + "deep</table>", "deep"),
    ],
)
def test_visible_text(content, text):
    assert cell(content).text == text


@pytest.mark.parametrize(
    ("content", "css"),
    [
        ('<span style="DISPLAY : None !important">9</span>42', ""),
        ('<span style="visibility:hidden">0</span>42', ""),
        ('<span style="color:transparent">0</span>42', ""),
        ('<span style="position:absolute;left:-9999px">9</span>42', ""),
        ('<span style="font-size:0">9</span>42', ""),
        ('<div style="font-size:0"><b style="font-size:1rem">42</b></div>', ""),
        ('<i class="material-icons">event_seat</i>42', ""),
        ("<span hidden>9</span>42", ""),
        ('<span class="d-none">9</span>42', ""),
        ('<span class="sr-only">Count: </span>42', ""),
        ('<input type="hidden" value="9">42', ""),
        ('<i class="a k">9</i>42', "/* .x{} */ .j, .k { color: red; display: none }"),
        ('<i id="k">9</i>42', "#k{display:none}"),
        ("<i>9</i>42", "table.t td > i{display:none}"),
        ('<i class="k">9</i>42', "@import url(a.css); @media screen and (min-width:600px){.k{display:none}}"),
        ('<i class="k">42</i>', "@media print{.j{color:red} .k{display:none}}"),
        ('<i class="k">42</i>', "@media (max-width: 40em){.k{display:none}}"),
        ('<i class="k">42</i>', ".k{display:none} @media (min-width:768px){.k{display:inline}}"),
        ('<i class="k">42</i>', ".other .k, b.k, .k.j, .k:hover, .k::after {display:none}"),
        ('<i class="k">42</i>', "td .k{display:inline} .k{display:none}"),
        ('<i class="k" style="display:inline">42</i>', ".k{display:none}"),
        ('<i class="d-none d-md-inline">42</i>', ""),
    ],
)
def test_only_what_a_desktop_shows_is_kept(content, css):
    assert cell(content, css).text == "42"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('92<sup><a href="#n2">2</a></sup>', "92"),
        ('92<a href="#n2"><sup>2</sup></a>', "92"),
        ('92<a href="#n2">[2]</a>', "92"),
        ("92<sup>[note 2]</sup><sup>†</sup>", "92"),
        ("92<sup>(1)</sup>", "92"),
        ("92<sup>1,2</sup>", "92"),
        ("92<sup>b</sup>", "92"),
        ("1,204<sup>1</sup>", "1,204"),
        ("Saltby<sup>3</sup>", "Saltby"),
        ("92<sup>2</sup><p><sup>2</sup> Estimated", "92\n² Estimated"),
        ('92<a href="#n2">2</a>', "92"),
        ('92<span style="vertical-align:super">1</span>', "92"),
        ('92<font style="font-size:7pt;position:relative;top:-4px">(1)</font>', "92"),
        ("92<sup>1</sup> to 95<sup>2</sup>", "92 to 95"),
        ("92<sup>2</sup>", "92²"),
        ("12 m<sup>2</sup>", "12 m²"),
        ("12 km<sup>2</sup><p><sup>2</sup> Estimated", "12 km²\n² Estimated"),
        ("3 metres<sup>3</sup>", "3 metres³"),
        ("3<sup>1</sup> 3<sup>2</sup>", "3 3²"),
        ("2<sup>h</sup> 51.9<sup>s</sup>", "2h 51.9s"),
        ("10<sup>6</sup>", "10⁶"),
        ("1.5×10<sup>−3</sup>", "1.5×10⁻³"),
        ("2<sup>n</sup>", "2^n"),
        ("10<sup>1.5</sup>", "10^1.5"),
        ("1<sup>st</sup>", "1st"),
        ("1<sup>er</sup> mai", "1er mai"),
        ("H<sub>2</sub>O", "H2O"),
        ("101<sub>2</sub>", "101₂"),
        ("3<sup>1</sup>⁄<sub>2</sub><p><sup>1</sup> Note", "3¹⁄₂\n¹ Note"),
        ('<img alt="4 stars"><sup><a href="#n9">[9]</a></sup>', "4 stars"),
    ],
)
def test_footnote_marks_go_and_powers_stay(content, text):
    found = cell(content)
    assert (found.text, found.links) == (text, ())


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('<img alt="Good">', "Good"),
        ('<img alt="Flag of Peru"> Peru', "Peru"),
        ('<img alt="23.1%"><img alt="23.1%">', "23.1%"),
        ('<img alt="*"><img alt="*">', "* *"),
        ('<img alt="spacer.gif">', ""),
        ("<svg><title>Open</title><text>9</text></svg>", "Open"),
        ('<i class="tick" title="Yes"></i>', "Yes"),
        ('<i class="tick"></i><span class="sr-only">Yes</span>', "Yes"),
        ("<select><option>Low<option selected>High</select>", "High"),
        ('<input value="12">', "12"),
        ('<input type="password" value="secret">', ""),
        ('<input type="checkbox" checked disabled>', "yes"),
        ('<input type="checkbox" value="17">', ""),
    ],
)
def test_images_and_controls_speak_only_in_a_cell_without_text(content, text):
    assert cell(content).text == text


def test_links_keep_their_own_text():
    found = cell('<a href="/f"><img alt="flag"></a> <a href="/a">Ann <b>Lee</b></a>, <a href="/b">Bo</a>')
    assert found.links == (("/f", ""), ("/a", "Ann Lee"), ("/b", "Bo"))
    assert found.flags & flags.LINK and not found.flags & flags.ALL_LINK


@pytest.mark.parametrize(
    ("content", "css", "attributes", "expected"),
    [
        ("<b>a</b> <strong>b</strong>", "", "", flags.BOLD),
        ("<b>a</b> b", "", "", 0),
        ("a", ".h{font-weight:700;background:#eee}", 'class="h"', flags.BOLD | flags.BACKGROUND),
        ('<span style="font-weight:normal">a</span>', "", 'style="font-weight:bold"', 0),
        ("<i>a</i>", "", 'align="CENTER"', flags.ITALIC | flags.CENTRED),
        ("&nbsp;&nbsp;a", "", "", flags.INDENTED),
        ("\n      a", "", "", 0),
        ("a", "", 'style="padding-left:2em"', flags.INDENTED),
    ],
)
def test_style(content, css, attributes, expected):
    assert cell(content, css, attributes).flags == expected


ATTRIBUTES = """
    href=/x href=#n href="javascript:location='/y'" id=i class=hidden class=sup class=c color=red align=right
    style=display:block style=font-weight:normal style=margin-left:9px
""".split()


ELEMENTS = st.tuples(
    st.sampled_from(["", "", "\n "]),
    st.sampled_from(["a", "b", "span", "small", "font", "p", "div"]),
    st.sets(st.sampled_from(ATTRIBUTES), max_size=2).map(sorted),
    st.sampled_from(["", "", "\n", "3"]),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    elements=st.lists(ELEMENTS, min_size=1, max_size=2),
    content=st.sampled_from(["", "a", "12", " a", "  a", "a  b ", "\u200b", "[1]", "&nbsp;a"]),
    around=st.sampled_from(["", "style=font-weight:bold", "style=padding-left:9px", "align=center"]),
)
def test_the_short_cut_for_one_piece_of_text_gives_what_the_walk_does(elements, content, around):
    for before, tag, attributes, after in elements:
        content = f"{before}<{tag} {' '.join(attributes)} >{content}</{tag}>{after}"
    assert cell(content, attributes=around) == cell(f"<!-- -->{content}", attributes=around)
