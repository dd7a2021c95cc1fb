import random

import pytest

import tabletrail
from tabletrail import corpus, migrations
from tabletrail.corpus.joins import _samples
from tabletrail.errors import UsageError
from tests.corpus.support import load_pages, page, stored, table
from tests.support.postgres import sql

PORTS = ["Kiel", "Emden", "Saltby", "L'Orient", "Ostley", "Bergen", "Cork", "Gdańsk"]


def listing(header, names):
    return table([header, "Dues %"], *([name, f"{n}.5"] for n, name in enumerate(names)))


def test_tables_and_relations_that_hold_most_values_are_found_with_a_join_that_runs(db, tmp_path, serve, cli):
    pages = {"All": listing("Order", [*PORTS, "Oslo"]), "Few": listing("Port", [*PORTS[:3], "Riga", "Malmö"])}
    load_pages(db, tmp_path, pages | {"Most": listing("Harbour", PORTS[:6])})
    ids = dict(stored(db, "title, id"))
    site = serve({"/": page("Ports", listing("Home port", PORTS))})
    [relation] = tabletrail.crawl(site.url(), name="s", db=db, delay=0).relations

    def found(*column, **options):
        matches = corpus.find_joins(*column, db, **options)
        assert [len(sql(db, each.sql)) for each in matches] == [each.shared for each in matches]
        return [(each.table, each.overlap) for each in matches]

    assert found(relation, "home_port", "s") == [(ids["All"], 1), (ids["Most"], 0.75)]
    assert found(relation, "Home port", "s", min_overlap=0.3)[-1] == (ids["Few"], 0.375)
    assert found(ids["Most"], "harbour", "c") == [(relation, 1), (ids["All"], 1), (ids["Few"], 0.5)]
    [crawled] = corpus.search(corpus.Query(), "s", db).hits
    assert (ids["Most"], 0.75) in found(crawled.id, "home_port", "s")

    site.pages["/"] = page("Ports", listing("Home port", [*PORTS[1:], "Oslo"]))
    tabletrail.crawl(name="s", db=db)
    assert (relation, 0.8333) in found(ids["Most"], "harbour", "c")

    printed = cli("joins", relation, "home_port", "--name", "s", "--db", db).stdout
    assert (
        len(cli("query", printed[printed.index("SELECT *") :], "--name", "s", "--db", db, "--format", "json").json())
        == 8
    )
    with pytest.raises(UsageError, match="It has: harbour, dues"):
        found(ids["Most"], "nope", "c")
    with pytest.raises(UsageError, match="no relation or table"):
        found("nope", "harbour", "c")


def test_case_spacing_and_accents_do_not_matter_to_a_join(db, tmp_path):
    written = ["Gdańsk", "Le Havre", "МУРМАНСК", "Πειραιάς", "İzmir", "St. Ives", "Kiel"]
    respelt = ["GDANSK", "le havre", "Мурманск", "ΠΕΙΡΑΙΑΣ", "izmir", "St.Ives", "Kiew"]
    load_pages(db, tmp_path, {"A": listing("Port", written), "B": listing("Port", respelt)})
    ids = dict(stored(db, "title, id"))
    [found] = corpus.find_joins(ids["A"], "port", "c", db)
    assert (found.table, found.shared) == (ids["B"], 6)
    assert {(row[0], row[2]) for row in sql(db, found.sql)} == set(zip(written[:6], respelt, strict=False))


def test_a_corpus_that_was_indexed_by_exact_spelling_is_indexed_again(db, tmp_path):
    load_pages(db, tmp_path, {"A": listing("Port", PORTS), "B": listing("Port", map(str.upper, PORTS))})
    ids = dict(stored(db, "title, id"))
    sql(db, "UPDATE _tabletrail.column_values SET hashes = '{1}'")
    sql(db, (migrations.FOLDER / "sql/0008_folded_joins.sql").read_text())
    assert [(each.table, each.overlap) for each in corpus.find_joins(ids["A"], "port", "c", db)] == [(ids["B"], 1)]
    assert corpus.search(corpus.Query(words="kiel"), "c", db).total == 2


@pytest.mark.parametrize(("size", "least"), [(1, 1), (5, 3), (12, 6), (200, 100), (200, 20), (200, 200)])
def test_the_samples_seldom_miss_a_column_that_is_right_at_the_limit(size, least):
    rng, samples = random.Random(1), _samples(range(size), least)
    columns = [set(rng.sample(range(size), least)) for _ in range(1000)]
    assert sum(all(map(column.intersection, samples)) for column in columns) >= 970
