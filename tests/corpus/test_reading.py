"""The words around a table, its characters, and its identity."""

import msgspec
import pytest

from tabletrail.corpus import profile
from tabletrail.corpus.scripts import characters
from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus.identity import identify
from tests.corpus.support import ships
from tests.support.reading import read

T = ships()


def around(html):
    tables = read(html.encode(), "http://site.test/", surroundings=True).tables
    return [(table.before, table.after) for table in tables if table.finder == "table"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<p>Out<h2>A</h2><p>One<p>two{T}<ul><li>Three<li>four</ul><h3>B</h3>Out", [("One two", "Three four")]),
        (f"<div><h2>A</h2><span>[edit]</span></div>A <b>b</b>old<i> one</i><div>{T}</div>", [("A bold one", "")]),
        (f"<p>Out</p><section>In{T}too</section>Out", [("In", "too")]),
        (f"<div>Out<h2>A</h2><p>In</p></div>{T}<div><p>Too</p><h2>B</h2>Out</div>", [("In", "Too")]),
        (f"One{T}two{ships(4)}three", [("One", "two three"), ("One two", "three")]),
        (f"<nav>Menu</nav><p hidden>No</p><script>x</script><p>Yes<sup><a href=#n>[1]</a></sup></p>{T}", [("Yes", "")]),
    ],
)
def test_the_words_around_a_table_are_those_of_its_section(html, expected):
    assert around(html) == expected


def test_the_nearest_200_words_are_kept():
    prose = "".join(f"<b>w</b>{n} " for n in range(300))
    [(before, after)] = around(f"<p>{prose}</p>{T}<p>{prose}</p>")
    assert before.split() == [f"w{n}" for n in range(100, 300)]
    assert after.split() == [f"w{n}" for n in range(200)]


def test_a_crawl_does_not_store_them():
    assert b"before" not in msgspec.json.encode(read(f"Words{T}".encode(), "http://site.test/"))


def test_characters_are_counted_by_script():
    assert characters("Aé Яя\u00a0東 12٣ ,€") == {"Latin": 2, "Cyrillic": 2, "Han": 1, "digits": 3, "other": 2}


def marks(*firsts, headers=("Name", "Size"), heading="H"):
    table = RecordSet(0, "horizontal", list(headers), [[n, "1"] for n in firsts], heading=heading)
    return profile.marks(table, " ".join(firsts))


@pytest.mark.parametrize(
    "later",
    [
        marks("a", "b"),
        marks("a", "b", "c"),
        marks("new", "a", "b"),
        marks("a", "b", heading="Renamed"),
        marks("a", "b", headers=("Name", "Extent")),
    ],
)
def test_a_table_keeps_its_id_when_its_twin_is_put_above_it(later):
    [first] = identify(1, [marks("a", "b")], {})
    twin = marks("x", "y", headers=("Name", "Size") if later[5] == marks("a")[5] else ("P", "Q"))
    above, same = identify(1, [twin, later], {first: marks("a", "b")})
    assert same == first != above


def test_equal_tables_have_ids_of_their_own():
    assert len({*identify(1, [marks("a")] * 3, {}), *identify(2, [marks("a")], {})}) == 4
