"""Words as people type them, against tables as pages write them."""

import pytest

from tabletrail import corpus
from tabletrail.corpus import Query
from tabletrail.errors import UsageError
from tests.corpus.support import load_pages, page, table
from tests.support.postgres import sql

CITIES = """<table><caption>Cities</caption><thead><tr><th>Name<th>Population<th>Area (km²)</thead>
<tr><td>New York<td>120,400<td>3.5<tr><td>São Paulo<td>2,100<td>14.25<tr><td>York Harbour<td>500<td>7
<tfoot><tr><td>Grand total<td>123,000<td>24.75<tr><td colspan=3>Figures are provisional.</tfoot></table>"""
PAGES = {
    "en": ("en-GB", CITIES),
    "ru": ("ru", table(["Город", "Численность населения"], ["Нижний Новгород", "1 200 300"], ["г.\u00a0Уфа", "7"])),
    "unmarked": ("", table(["Страны", "Столицы"], ["Франция", "Париж"], ["Италия", "Рим"])),
    "es": ("es", table(["Calle", "Población"], ["Straße_12", "4.500,5"], ["ＡＢＣ", "9"])),
    "zh": ("zh", table(["城市", "人口"], ["北京市", "2189"], ["日本の東京都", "1396"], ["서울은", "941"])),
    "hi": ("hi", table(["भाषा", "York new"], ["हिन्दी", "5"], ["Generous", "6"])),
}


@pytest.fixture(scope="module")
def db(cluster, tmp_path_factory):
    sql(cluster.start(), "CREATE DATABASE corpus_search TEMPLATE migrated")
    url, folder = cluster.url("corpus_search"), tmp_path_factory.mktemp("pages")
    for title, (language, body) in PAGES.items():
        (folder / f"{title}.html").write_text(page(title, body, language), encoding="utf-8")
    corpus.load_archives([folder], corpus.Load("c"), url)
    yield url
    sql(cluster.start(), "DROP DATABASE corpus_search WITH (FORCE)")


def hits(db, words, name="c"):
    return corpus.search(Query(words=words), name, db).hits


@pytest.mark.parametrize(
    ("words", "title", "cell"),
    [
        ("city", "en", None),
        ("harbours", "en", "York Harbour"),
        ("sao paulo", "en", "São Paulo"),
        ("popul*", "en", "Population"),
        ('"new york"', "en", "New York"),
        ("“York new”", "hi", "York new"),
        ("120400", "en", "120,400"),
        ("120.400", "en", "120,400"),
        ("14,25", "en", "14.25"),
        ("km", "en", "Area (km²)"),
        ("km2", "en", "Area (km²)"),
        ("123000", "en", "123,000"),
        ("provisional", "en", "Figures are provisional."),
        ("население", "ru", "Численность населения"),
        ("нижнего новгорода", "ru", "Нижний Новгород"),
        ("1200300", "ru", "1 200 300"),
        ("УФА", "ru", "г. Уфа"),
        ("столица", "unmarked", "Столицы"),
        ("poblacion", "es", "Población"),
        ("poblaciones", "es", "Población"),
        ("strasse 12", "es", "Straße_12"),
        ("4500.5", "es", "4.500,5"),
        ("abc", "es", "ＡＢＣ"),
        ("北京人口", "zh", "人口"),
        ("東京", "zh", "日本の東京都"),
        ("서울", "zh", "서울은"),
        ("हिन्दी", "hi", "हिन्दी"),
    ],
)
def test_words_find_their_table_and_cell(db, words, title, cell):
    [hit] = hits(db, words)
    assert (hit.title, hit.match and hit.match.text) == (title, cell)


@pytest.mark.parametrize("words", ["pop", '"paulo york"', '"北京人口"', "京東", "400", "km3", "generously", "दिन"])
def test_other_words_find_nothing(db, words):
    assert hits(db, words) == []


def test_a_match_says_where_it_is(db, cli):
    [hit] = cli("search", "paulo", "--db", db, "--name", "c", "--format", "json").json()
    assert hit["match"] == {"part": "cell", "row": 1, "column": 0, "header": "Name", "text": "São Paulo"}
    assert [hits(db, words)[0].match.part for words in ("area", "grand", "figures")] == ["header", "total", "note"]
    shown = cli("show", hit["id"], "--db", db, "--name", "c").stderr
    assert "Total: Grand total | 123,000 | 24.75\nNote: Figures are provisional." in shown


def test_too_short_a_prefix_is_refused(db):
    with pytest.raises(UsageError, match="at least 2 characters"):
        hits(db, "p*")


def test_every_row_of_a_table_with_too_many_terms_is_found(db, tmp_path):
    load_pages(
        db, tmp_path, {"Long": table(["Code", "Mass"], *([f"part {n}", 10**6 + n] for n in range(22_000)))}, "long"
    )
    assert sql(db, "SELECT count(*) > 1 FROM _tabletrail.table_terms WHERE rows = 22000") == [(True,)]
    assert [[hit.match.row for hit in hits(db, f"long {10**6 + n}", "long")] for n in (0, 21999)] == [[0], [21999]]
    assert len(hits(db, "mass", "long")) == 1
    sized = [corpus.search(Query(words="mass", min_rows=n, max_rows=22001), "long", db).total for n in (22000, 22001)]
    assert sized == [1, 0]
