"""Crawls over an archive. The live site is there to show that it is never asked."""

import pytest

import tabletrail
from tabletrail.errors import CrawlError, UsageError
from tests.corpus.support import page, ships, table, warc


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


def test_the_wrong_archive_is_a_clear_error(db, live, tmp_path):
    with pytest.raises(CrawlError, match="not in the archive"):
        tabletrail.crawl(live.url(), db=db, archive=tmp_path)
    (tmp_path / "dump.xml").write_text("<mediawiki/>")
    with pytest.raises(UsageError, match="is neither"):
        tabletrail.crawl(live.url(), db=db, archive=tmp_path / "dump.xml")
