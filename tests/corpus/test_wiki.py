import subprocess
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from tabletrail import corpus
from tabletrail.corpus import Chunk, Load, Wiki
from tabletrail.crawler.sources import wiki_api
from tabletrail.errors import CrawlError, UsageError
from tests.corpus.support import Article, MockWiki, json_response, ships, stored
from tests.support.command import COMMAND
from tests.support.postgres import sql
from tests.support.site import Response


@pytest.fixture
def wiki(serve):
    articles = {n: Article(f"Fleet {n}", {"2020-01-01": ships(n + 1)}, "Odd" * (n % 2)) for n in range(1, 8)}
    articles[1].revisions["2022-01-01"] = ships(20)
    articles[8] = Article("New", {"2023-01-01": "<p>No table.</p>"})
    articles[9] = Article("Alias", {"2020-01-01": ships()}, "Odd", redirect="Fleet 7")
    mock = MockWiki(articles)
    mock.site = serve({"/w/api.php": mock, "/robots.txt": "User-agent: *\nDisallow: /w/\n"})
    mock.url = mock.site.url("/w/api.php")
    return mock


def load(wiki, db, progress=lambda _: None, as_of=None, **source):
    return corpus.load_wiki(Wiki(wiki.url, delay=0, **source), Load("c", as_of=as_of), db, progress=progress)


def test_every_article_is_read_once_with_etiquette(wiki, db, cli):
    result = cli("wiki", wiki.url, "--name", "c", "--db", db, "--delay", 0, "--contact", "me@example.org")
    assert (result.status, result.stdout) == (0, "c: 7 tables, 53 records, from 8 pages\n")
    assert wiki.rendered == list(range(1, 9))
    assert stored(db, "page_id, url, rows")[0] == (1, wiki.site.url("/wiki/Fleet_1"), 20)
    assert all("(me@example.org)" in request.headers["User-Agent"] for request in wiki.site.requests)
    assert all(parse_qs(urlsplit(path).query)["maxlag"] == ["5"] for path in wiki.site.paths)
    stats = cli("stats", "--name", "c", "--db", db, "--json").json()
    assert (stats["pages"], stats["tables"], stats["records"]) == (8, 7, 53)


def test_articles_are_those_of_every_content_namespace(wiki, db):
    wiki.articles[10] = Article("Lore:Navy", {"2020-01-01": ships()}, "Lore", namespace=3000)
    wiki.articles[11] = Article("User:Ada", {"2020-01-01": ships()}, "People", namespace=2)
    assert load(wiki, db, category="Lore").tables == 1
    assert "none of them is an article" in load(wiki, db, category="People").incomplete[0]
    load(wiki, db)
    assert sorted(wiki.rendered) == [*range(1, 9), 10]


def test_a_date_gives_the_revisions_and_pages_of_that_day(wiki, db):
    load(wiki, db)
    load(wiki, db, as_of=datetime(2021, 1, 1))
    stats = corpus.stats("c", db)
    assert (stats.pages, stats.records, stored(db)[0]) == (7, 35, ("Fleet 1", 2))


def test_chunks_run_at_once_into_one_corpus(wiki, db):
    command = [*COMMAND, "wiki", wiki.url, "--name", "c", "--db", db, "--delay", "0", "--chunk"]
    processes = [subprocess.Popen([*command, f"{n}/3"], stdout=subprocess.DEVNULL) for n in (1, 2, 3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sorted(wiki.rendered) == list(range(1, 9))
    assert [rows for _, rows in stored(db)] == [20, 3, 4, 5, 6, 7, 8]
    assert sql(db, "SELECT status FROM _tabletrail.run") == [("complete",)] * 3


def test_a_second_run_follows_edits_moves_and_deletions(wiki, db):
    load(wiki, db)
    ids = dict(stored(db, "page_id, id"))
    wiki.rendered.clear()
    wiki.articles[2].title = "Moved"
    wiki.articles[2].revisions["2024-01-01"] = ships(9)
    del wiki.articles[3], ids[3]
    report = load(wiki, db)
    assert (wiki.rendered, report.unchanged, report.removed) == ([2], 6, 1)
    assert dict(stored(db, "page_id, id")) == ids
    assert stored(db)[-1] == ("Moved", 9)


def test_a_paused_load_goes_on_where_it_stopped(wiki, db):
    seen = []

    def pause(progress):
        seen.append(progress)
        if progress.read >= 2:
            raise KeyboardInterrupt

    wiki.errors[5] = [json_response({"error": {"code": "maxlag"}}, **{"Retry-After": "200"})]
    with pytest.raises(KeyboardInterrupt):
        load(wiki, db, pause)
    assert seen[-1].left == 8 - seen[-1].read
    assert seen[-1].seconds_left > 0
    saved = len(stored(db))
    assert corpus.stats("c", db).sources[0].incomplete == ["The last load was stopped before its end."]
    report = load(wiki, db)
    assert [(str(each.source), each.incomplete) for each in corpus.stats("c", db).sources] == [(wiki.url, [])]
    assert saved >= 2
    assert (report.unchanged, report.read, len(stored(db))) == (saved, 8 - saved, 7)


def test_a_category_or_titles_choose_articles_and_remove_none(wiki, db):
    load(wiki, db, category="Odd")
    assert wiki.rendered == [1, 3, 5, 7]
    report = load(wiki, db, titles=["Fleet 2", "Nowhere"])
    assert report.incomplete == ["The wiki has no page named Nowhere."]
    assert [page_id for (page_id,) in stored(db, "page_id")] == [1, 2, 3, 5, 7]
    with pytest.raises(UsageError, match="no articles in a category named 'Even'"):
        load(wiki, db, category="Even")


def test_lag_is_waited_out_and_a_failed_page_keeps_its_tables(wiki, db, cli, monkeypatch):
    monkeypatch.setattr(wiki_api, "_BUSY_SECONDS", 0.01)
    wiki.errors[2] = [json_response({"error": {"code": "maxlag"}})] * 2
    assert load(wiki, db).incomplete == []
    wiki.articles[4].revisions["2024-01-01"] = ships(11)
    wiki.errors[4] = [Response(status=403)]
    assert "Fleet_4: HTTP 403" in load(wiki, db).incomplete[0]
    assert ("Fleet 4", 5) in stored(db)
    assert [page["reason"] for page in cli("pages", "--db", db, "--format", "json").json()] == ["HTTP 403 Forbidden"]
    assert (load(wiki, db).read, ("Fleet 4", 11) in stored(db)) == (1, True)


def test_a_wiki_that_asks_for_a_long_wait_ends_the_run_and_loses_nothing(wiki, db):
    load(wiki, db)
    wiki.articles[1].revisions["2024-01-01"] = ships(2)
    wiki.errors[1] = [json_response({"error": {"code": "maxlag"}}, **{"Retry-After": "3600"})]
    assert "too busy" in load(wiki, db).incomplete[0]
    assert len(stored(db)) == 7


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ({"/w/api.php": "<p>Welcome</p>"}, "not that of a MediaWiki API"),
        ({"/w/api.php": json_response({"error": {"code": "readapidenied", "info": "Log in"}})}, "readapidenied"),
        ({"/robots.txt": "User-agent: *\nDisallow: /\n"}, "forbidden by robots.txt"),
    ],
)
def test_an_unusable_api_makes_no_corpus(wiki, db, pages, message):
    wiki.site.pages.update(pages)
    with pytest.raises(CrawlError, match=message):
        load(wiki, db)
    assert sql(db, "SELECT name FROM _tabletrail.site") == []


def test_a_loopback_wiki_is_refused_where_private_addresses_are(wiki, db):
    with pytest.raises(CrawlError, match="private address"):
        corpus.load_wiki(Wiki(wiki.url), Load("c"), db, allow_private=False)
    assert wiki.site.requests == []


def test_only_a_local_wiki_does_without_a_contact(monkeypatch):
    monkeypatch.delenv("TABLETRAIL_CONTACT", raising=False)
    assert wiki_api.user_agent("http://localhost/api.php", "").startswith("tabletrail/")
    with pytest.raises(UsageError, match="--contact"):
        wiki_api.user_agent("https://wiki.test/api.php", "")
    monkeypatch.setenv("TABLETRAIL_CONTACT", "me@example.org")
    assert wiki_api.user_agent("https://wiki.test/api.php", "").endswith("(me@example.org)")


@pytest.mark.parametrize(
    "wrong", [{"chunk": Chunk(0, 3)}, {"chunk": Chunk(4, 3)}, *({"as_of": datetime(year, 1, 1)} for year in (1, 2999))]
)
def test_impossible_chunks_and_dates_are_refused(wrong):
    with pytest.raises(UsageError):
        Load("c", **wrong).check()
