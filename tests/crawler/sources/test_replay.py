"""Crawls over an archive. The live site is there to show that it is never asked."""

import pytest

import tabletrail
from tabletrail import corpus
from tabletrail.errors import CrawlError, UsageError
from tests.corpus.support import page, ships, table, warc, xml_dump, xml_page


def listing(*hrefs):
    return page("Fleets", table(["Fleet", "Base"], *([f'<a href="{h}">F{n}</a>', "Kiel"] for n, h in enumerate(hrefs))))


@pytest.fixture
def live(serve):
    site = serve({})
    yield site
    assert site.requests == []


def sizes(site):
    return sorted(relation.rows for relation in site.report.relations)


def test_a_crawl_follows_links_and_redirects_through_a_warc(db, live, tmp_path):
    data = warc(
        (live.url("/"), listing("/f/a", "/f/b", "/f/absent")),
        (live.url("/f/a"), page("A", ships(2, "A"))),
        (live.url("/f/a"), "Busy", {"status": "503 Unavailable", "date": "2025-01-01T00:00:00Z"}),
        (live.url("/f/b"), "", {"status": "301 Moved", "http": {"Location": "/f/c"}}),
        (live.url("/f/c"), page("C", ships(4, "C"))),
        gzip=True,
    )
    (path := tmp_path / "site.warc.gz").write_bytes(data)
    site = tabletrail.crawl(live.url(), name="s", db=db, archive=path)
    assert (sizes(site), site.report.complete) == ([3, 6], True)
    assert [problem.reason for problem in site.report.pages.problems] == ["not in the archive"]

    path.write_bytes(data[:-100])
    site = tabletrail.crawl(name="s", db=db, archive=path)
    assert (sizes(site), site.report.complete) == ([3, 6], False)


def test_a_crawl_stays_within_its_folder(db, live, tmp_path, cli):
    files = {
        "docs/index.html": listing("a", "list.php?id=2", "sub", "..%2Fsecret.html"),
        "docs/a.html": page("A", ships(2, "A")),
        "docs/list.php?id=2": page("B", ships(3, "B")),
        "docs/sub/index.html": page("C", ships(4, "C")),
        "secret.html": page("D", ships(20, "D")),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    report = cli("crawl", live.url("/v1/docs/"), "--archive", tmp_path / "docs", "--db", db, "--json").json()
    assert sorted(relation["rows"] for relation in report["relations"]) == [4, 9]


def test_a_loaded_wiki_is_built_into_relations(db, tmp_path):
    cells = "{|\n! Ship !! Built\n|-\n| %s || 1901\n|-\n| %s || 1902\n|}"
    fleets = "{|\n! Fleet !! Base\n|-\n| [[North Fleet]] || Kiel\n|-\n| [[Flotte süd]] || Emden\n|}"
    texts = {
        "List of fleets": fleets,
        "North Fleet": cells % ("Ada", "Bea"),
        "Flotte süd": "#REDIRECT [[South Fleet]]",
        "South Fleet": cells % ("Cox", "Dot"),
    }
    pages = (xml_page(n, title, ("2020-01-01", text)) for n, (title, text) in enumerate(texts.items(), 1))
    (tmp_path / "dump.xml").write_text(xml_dump(*pages), encoding="utf-8")
    corpus.load_archives([tmp_path / "dump.xml"], corpus.Load("wiki"), db, base_url="http://127.0.0.1/wiki/")
    site = tabletrail.crawl("http://127.0.0.1/wiki/List_of_fleets", name="s", db=db, archive="corpus:wiki")
    assert (sizes(site), site.report.complete) == ([2, 4], True)
    with pytest.raises(UsageError, match="not a corpus"):
        tabletrail.crawl("http://127.0.0.1/", name="t", db=db, archive="corpus:s")


def test_the_wrong_archive_is_a_clear_error(db, live, tmp_path):
    with pytest.raises(CrawlError, match="not in the archive"):
        tabletrail.crawl(live.url(), db=db, archive=tmp_path)
    (tmp_path / "dump.xml").write_text("<mediawiki/>")
    with pytest.raises(UsageError, match="is neither"):
        tabletrail.crawl(live.url(), db=db, archive=tmp_path / "dump.xml")
