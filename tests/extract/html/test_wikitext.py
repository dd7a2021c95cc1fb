import pytest

from tabletrail.extract.html.wikitext import page, wikitext_type
from tests.support.reading import read


def to_html(wikitext):
    return page(wikitext, wikitext_type("A/B", "en", "https://wiki.test/wiki/")).decode()


WIKITABLE = """{{Infobox|a=b}}
== Fleet ==
The '''fleet''' of [[Saltby|the port]].<ref>Cited</ref> [[File:Quay.jpg|thumb|A quay]]
{| class="wikitable"
|+ style="color: red" | Ships
! Ship !! Port !! Length
|-
| ''[[ada]] || rowspan=2 | Saltby<ref name="a" /> || 12<!-- 13? -->
|-
| <nowiki>[[B]] &amp; ''C''</nowiki> || 1{{frac|1|2}}
|-
| [https://site.test/d D]<br>two || a <b c || <span style="display:none">9</span>+5
|}
Afterwards.
[[Категория:Суда]] [[de:Flotte]]
== Next ==
"""


def test_wikitext_tables_read_as_they_would_render():
    html = to_html(WIKITABLE)
    [table] = read(html.encode(), "https://wiki.test/wiki/A/B", surroundings=True).tables
    assert (table.caption, table.heading, table.headers) == ("Ships", "Fleet", ["Ship", "Port", "Length"])
    assert table.rows == [
        ["ada", "Saltby", "12"],
        ["[[B]] & ''C''", "Saltby", "1{{frac|1|2}}"],
        ["D\ntwo", "a <b c", "+5"],
    ]
    assert [link.url for link in table.links] == ["https://wiki.test/wiki/Ada", "https://site.test/d"]
    assert (table.before, table.after) == ("The fleet of the port.", "Afterwards.")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (":: ", "|}"),
        ("<!-- a\nnote -->", "|}"),
        ("<onlyinclude>", "|}</onlyinclude>"),
        ("{{sticky}}", "|}"),
        ("", ""),
        ("", "{{end}}\nProse.\n{{navbox\n| a = b\n}}"),
    ],
)
def test_a_wikitext_table_is_found_however_it_begins_and_ends(before, after):
    cells = "{|\n! Ship !! Built\n|-\n| Ada || 1901\n|-\n| Bea || 1902\n"
    html = to_html(f"Intro\n{before}{cells}{after}\n== Next ==\n{cells}|}}")
    tables = read(html).tables
    assert [table.rows for table in tables] == [[["Ada", "1901"], ["Bea", "1902"]]] * 2


def test_a_template_stays_in_a_cell_of_an_unclosed_html_table():
    assert to_html("{{a}}<table><tr><td>1{{frac|1|2}}").endswith("</title><table><tr><td>1{{frac|1|2}}")
