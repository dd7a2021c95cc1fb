"""The tables of one template are read alike on all of a site's pages."""

import pytest

from tabletrail.crawler.gather import reread
from tabletrail.crawler.readers import Readers
from tests.crawler.support import listing, page
from tests.support.postgres import sql


def table(*rows):
    return "<table>" + "".join("<tr><td>" + row.replace("|", "<td>") for row in rows) + "</table>"


PAIRS = table("Name|Petrel", "Length|23 m", "Weight|180 t", "Built|2019-08-14", "Colour|Red")
FIGURES = table("1 deck|12", "2 deck|14", "3 deck|19")
MATRIX = table("|<b>2020</b>|<b>2021</b>|<b>2022</b>", "Salt|12|14|19", "Coal|7|8|9")
LISTING = MATRIX.replace(">7<", ">laid up<")
CALLS = table("2024-03-14|Saltby|$40", "2024-03-18|Ostley|$215", "2024-04-02|Fenwick|$90")
ONE_CALL = table("2024-03-14|Saltby|$40")


def crawl(serve, stored, tables):
    paths = [f"/ship/{n}" for n in range(len(tables))]
    site = serve({"/": listing(paths)} | {path: page(path, each) for path, each in zip(paths, tables, strict=True)})
    crawled = stored(site.url())
    crawled.gather()
    assert all(site.paths.count(path) == 1 for path in paths)
    return crawled, paths


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize(
    ("usual", "odd", "rows"),
    [
        (PAIRS, FIGURES, [["12", "14", "19"]]),
        (MATRIX, LISTING, [["Salt", "2020", "12"], ["Salt", "2021", "14"]]),
        (CALLS, ONE_CALL, [["2024-03-14", "Saltby", "$40"]]),
    ],
    ids=["pairs", "matrix", "one record"],
)
def test_an_odd_page_is_read_as_the_others_are(serve, stored, usual, odd, rows, place):
    tables = [usual] * 3
    tables.insert(place, odd)
    crawled, paths = crawl(serve, stored, tables)
    assert crawled.rows[paths[place]][:2] == rows


def test_pages_that_are_read_again_offline_agree_too(serve, stored):
    crawled, paths = crawl(serve, stored, [PAIRS, PAIRS, FIGURES])
    sql(crawled.db, "UPDATE _tabletrail.frontier SET verdicts = '{}'")
    assert reread(crawled.db, crawled.id, crawled.settings) == 4
    assert crawled.rows[paths[2]] == [["12", "14", "19"]]


def test_only_the_odd_page_is_read_again(serve, stored, monkeypatch):
    read, submit = [], Readers.submit
    monkeypatch.setattr(Readers, "submit", lambda pool, job, done: (read.append(job.url), submit(pool, job, done)))
    crawled, paths = crawl(serve, stored, [PAIRS, PAIRS, FIGURES])
    assert len(read) == 5
    assert read[-1].endswith(paths[2])
    assert reread(crawled.db, crawled.id, crawled.settings) == 0


def test_two_tables_that_are_written_alike_on_every_page_stay_different(serve, stored):
    crawled, _ = crawl(serve, stored, [f"{PAIRS}<p>Cabins</p>{FIGURES}"] * 3)
    assert sql(crawled.db, "SELECT verdicts FROM _tabletrail.frontier") == [({},)]
