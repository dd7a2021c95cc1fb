import gzip
import shutil
import threading

import pytest

import tabletrail
from tabletrail import corpus
from tabletrail.corpus import Chunk, Load, Query
from tabletrail.errors import BusyError, UsageError
from tests.corpus.support import enterprise_line, load_pages, page, ships, stored, table, tar, warc
from tests.support.postgres import sql


def test_a_table_keeps_where_it_is_from(db, tmp_path):
    prices = table(["Hafen", "Preis"], ["Kiel", "1.200"], ["Emden", "3.400"], caption="Preise")
    body = f"<section><h2>Flotte</h2><p>Davor.</p>{prices}<p>Danach.</p></section>"
    (dump := tmp_path / "dewiki.tar.gz").write_bytes(
        gzip.compress(tar({"dewiki_0.ndjson": enterprise_line(42, "Häfen", ships() + body, "de")}))
    )
    corpus.load_archives([dump], Load("c"), db)
    found = corpus.read_table(stored(db, "id")[1][0], "c", db)
    assert found.rows == [("Kiel", 1200), ("Emden", 3400)]
    assert found.metadata | {"id": ""} == {
        "id": "",
        "url": "https://de.wiki.test/wiki/H%C3%A4fen",
        "page_id": 42,
        "title": "Häfen",
        "language": "de",
        "position": 1,
        "caption": "Preise",
        "heading": "Flotte",
        "before": "Davor.",
        "after": "Danach.",
        "layout": "horizontal",
        "row_labels": "HDD",
        "rows": 2,
        "columns": [
            {"name": "hafen", "header": "Hafen", "type": "text", "unit": ""},
            {"name": "preis", "header": "Preis", "type": "bigint", "unit": ""},
        ],
        "totals": [],
        "notes": [],
        "kind": "table",
    }


def test_an_id_survives_a_table_inserted_above(db, tmp_path):
    load_pages(db, tmp_path, {"A": ships(3)})
    [(before,)] = stored(db, "id")
    load_pages(db, tmp_path, {"A": ships(2, "Barge") + ships(4)})
    assert [(id_ == before, rows) for id_, rows in stored(db, "id, rows")] == [(False, 2), (True, 4)]


def test_folders_of_one_name_stay_apart_and_share_their_chunks(db, tmp_path):
    pages = {f"P{n}": ships() for n in range(8)}
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        load_pages(db, tmp_path / year / "site", pages, chunk=Chunk(1, 2))
    titles = [title for title, _ in stored(db)]
    assert 0 < len(titles) < 16
    assert titles[::2] == titles[1::2]


def test_the_latest_capture_wins_in_any_order(db, tmp_path):
    captures = [("http://site.test/", page("A", ships(n)), {"date": f"202{n}-01-01T00:00:00Z"}) for n in (3, 5, 4)]
    (path := tmp_path / "a.warc").write_bytes(warc(*captures))
    corpus.load_archives([path], Load("c"), db)
    assert stored(db) == [("A", 5)]
    assert corpus.load_archives([path], Load("c"), db).read == 0
    assert corpus.load_archives([path], Load("c", again=True), db).read == 1


def test_a_broken_archive_keeps_what_was_read_and_the_next_is_loaded(db, tmp_path, cli):
    data = warc(*((f"http://site.test/{n}", page(f"P{n}", ships())) for n in range(3)), gzip=True)
    (tmp_path / "cut.warc.gz").write_bytes(data[:-100])
    (tmp_path / "z.html").write_text(page("Z", ships(4)))
    result = cli("load", "cut.warc.gz", "z.html", "--name", "c", "--db", db, cwd=tmp_path)
    assert result.status == 3
    assert "cut.warc.gz ends too soon: after the page http://site.test/1, within its first" in result.stderr
    assert stored(db) == [("P0", 3), ("P1", 3), ("Z", 4)]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_the_exports_of_chunks_in_different_databases_combine_by_copying(new_db, tmp_path, format):
    pages = {f"P{n}": ships(n + 2) for n in range(8)}
    for chunk in (Chunk(1, 2), Chunk(2, 2), Chunk()):
        load_pages(db := new_db(), tmp_path / "pages", pages, chunk=chunk)
        assert corpus.export_tables(tmp_path / f"{chunk.number}-{chunk.of}", format, "c", db) > 0
    shutil.copytree(tmp_path / "2-2", tmp_path / "1-2", dirs_exist_ok=True)

    def lines(folder):
        return sorted(line for file in folder.rglob("*.*") for line in file.read_text().splitlines())

    assert lines(tmp_path / "1-2") == lines(tmp_path / "1-1")


def test_a_running_load_holds_off_its_twin_but_not_another_chunk(db, tmp_path, monkeypatch):
    monkeypatch.setattr("tabletrail.store.sites.LOCK_WAIT", "50ms")
    (tmp_path / "a.html").write_text(page("A", ships()))
    begun, go_on = threading.Event(), threading.Event()

    def wait(_):
        begun.set()
        go_on.wait()

    first = Load("c", Chunk(1, 2))
    thread = threading.Thread(target=lambda: corpus.load_archives([tmp_path], first, db, progress=wait))
    thread.start()
    try:
        begun.wait()
        with pytest.raises(BusyError):
            corpus.load_archives([tmp_path], first, db)
        corpus.load_archives([tmp_path], Load("c", Chunk(2, 2)), db)
    finally:
        go_on.set()
        thread.join()
    assert stored(db) == [("A", 3)]


def test_a_corpus_and_a_crawl_cannot_share_a_name(db, tmp_path, serve, cli):
    site = serve({"/": page("Fleet", ships())})
    load_pages(db, tmp_path, {"A": ships()})
    assert cli("crawl", site.url(), "--name", "s", "--db", db, "--delay", 0).status == 0
    for command in (["crawl", site.url(), "--name", "c"], ["build", "--name", "c"], ["load", tmp_path, "--name", "s"]):
        result = cli(*command, "--db", db)
        assert (result.status, "corpus" in result.stderr) == (2, True)
    assert cli("query", "SELECT title FROM tables", "--name", "c", "--db", db, "--format", "json").json() == [
        {"title": "A"}
    ]
    assert cli("drop", "--name", "c", "--db", db, "--yes").status == 0
    assert sql(db, "SELECT count(*), to_regnamespace('c') FROM _tabletrail.corpus_table") == [(0, None)]


def test_a_crawled_site_is_indexed_on_first_use_and_follows_recrawls(db, serve):
    def listing(*names):
        rows = ([f'<a href="/{name}">{name}</a>', "Saltby"] for name in ("Ada", "Bea", *names))
        return page("Fleet", "<p>Intro</p>" + table(["Ship", "Port"], *rows))

    site = serve({"/": listing("Cox"), **{f"/{name}": page(name, ships(3, name)) for name in ("Ada", "Bea", "Cox")}})
    crawled = tabletrail.crawl(site.url(), name="s", db=db, delay=0)
    assert sql(db, "SELECT count(*) FROM _tabletrail.corpus_table") == [(0,)]
    detail, fleet = corpus.search(Query(words="cox"), "s", db).hits
    assert (detail.title, corpus.read_table(fleet.id, "s", db).metadata["before"]) == ("Cox", "Intro")
    assert corpus.promote(detail.id, "s", db) == "cox"

    site.pages["/"] = listing()
    tabletrail.crawl(name="s", db=db)
    assert corpus.search(Query(words="cox"), "s", db).hits == []
    assert corpus.read_table(fleet.id, "s", db).metadata["rows"] == 2
    assert (corpus.stats("s", db).pages, len(crawled.table("cox"))) == (3, 3)


def test_a_crawled_site_is_searched_without_its_pages_being_parsed(db, serve):
    tabletrail.crawl(serve({"/": page("Fleet", ships())}).url(), name="s", db=db, delay=0)
    sql(db, "UPDATE _tabletrail.snapshot SET body = ''")
    assert [hit.title for hit in corpus.search(Query(words="saltby"), "s", db).hits] == ["Fleet"]


def test_a_page_has_one_snapshot_and_its_tables_have_no_copy(db, tmp_path):
    load_pages(db, tmp_path, {"A": ships(3), "B": ships(5)})
    load_pages(db, tmp_path, {"A": ships(4)})
    assert sql(db, "SELECT count(*) FROM _tabletrail.snapshot") == [(2,)]
    assert sql(db, "SELECT count(content) FROM _tabletrail.corpus_table") == [(0,)]
    assert stored(db, "title, json_array_length(cells)") == [("A", 4), ("B", 5)]


def test_lists_and_data_files_are_loaded_and_layout_tables_counted(db, tmp_path):
    card = '<li class="ship"><h3><a href="/s/{0}">Ship {0}</a></h3><p>Built at Ostley Yard</p><span>19{0}</span></li>'
    cards = "".join(map(card.format, range(10, 20)))
    (tmp_path / "ports.csv").write_text("Port,Berths\nKiel,12\nEmden,7\nSaltby,3\n")
    (tmp_path / "crew.json").write_text('[{"name": "Ada", "age": 31}, {"name": "Bo", "age": 45}]')
    (tmp_path / "package.json").write_text('{"name": "site", "version": "1.0"}')
    report = load_pages(db, tmp_path, {"A": f"<table><tr><td>Welcome</table><main><ul>{cards}</ul></main>"})
    assert sorted(stored(db, "kind, rows")) == [("json", 2), ("list", 10), ("sheet", 3)]
    assert report.rejected == corpus.stats("c", db).rejected_tables == 1
    assert [hit.rows for hit in corpus.search(Query(kind="sheet"), "c", db).hits] == [3]
    assert corpus.load_archives([tmp_path / "crew.json"], Load("alone"), db).records == 2


def test_another_wiki_is_merged_in_only_on_request(db, tmp_path):
    for language in ("en", "de"):
        (tmp_path / language).write_text(enterprise_line(1, "A", ships(), language))
    corpus.load_archives([tmp_path / "en"], Load("c"), db)
    with pytest.raises(UsageError, match=r"holds another wiki, with pages such as https://en\.wiki"):
        corpus.load_archives([tmp_path / "de"], Load("c"), db)
    assert len(corpus.stats("c", db).sources) == 1
    corpus.load_archives([tmp_path / "de"], Load("c", merge=True), db)
    assert corpus.load_archives([tmp_path / "de"], Load("c"), db).unchanged == 1


def test_statistics_say_which_chunks_are_missing(db, tmp_path):
    load_pages(db, tmp_path, {"A": ships()}, chunk=Chunk(1, 2))
    [status] = corpus.stats("c", db).sources
    assert (status.source.paths, status.incomplete) == ([str(tmp_path)], ["This database has 1 of its 2 chunks."])
    load_pages(db, tmp_path, {}, chunk=Chunk(2, 2))
    assert corpus.stats("c", db).sources[0].incomplete == []


def test_the_planner_knows_of_a_large_load_as_soon_as_it_ends(db, tmp_path):
    sql(db, "ALTER TABLE _tabletrail.corpus_table SET (autovacuum_enabled = false)")
    load_pages(db, tmp_path, {f"Page {n}": ships() * 50 for n in range(20)})
    assert sql(db, "SELECT reltuples FROM pg_class WHERE oid = '_tabletrail.corpus_table'::regclass") == [(1000,)]


def test_a_wikis_list_article_gives_its_list_and_a_long_article_only_its_tables(db, tmp_path):
    items = "".join(
        f'<li><a href="./Ship_{n}">Ship number {n}</a> <span class="year">{1900 + n}</span> <i>Saltby {n}</i></li>'
        for n in range(40)
    )
    prose = f"<section><p>{'The harbour dries at low water, and ships wait outside. ' * 120}</p></section>"
    lines = [
        enterprise_line(1, "List", f"<p>These are the ships.</p><ul>{items}</ul>"),
        enterprise_line(2, "Story", f"{prose}{ships()}<ul>{items}</ul>"),
    ]
    (dump := tmp_path / "dump.ndjson").write_text("".join(lines))
    corpus.load_archives([dump], Load("c"), db)
    assert stored(db, "title, kind, rows") == [("List", "list", 40), ("Story", "table", 3)]
