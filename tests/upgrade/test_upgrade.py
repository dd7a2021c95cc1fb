"""What release 0.2.0 stored opens whole. `make_fixture.py` says how that database was made."""

import gzip
import shutil

import pytest

import tabletrail
from tabletrail import corpus
from tabletrail.store.jobs.schedules import all_schedules
from tabletrail.store.server.connection import connect
from tests.support.postgres import sql
from tests.upgrade import harbour
from tests.upgrade.make_fixture import FIXTURE, FOLDER, ORIGIN

COLUMNS = """
    SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns
    WHERE table_schema = 'harbour' AND table_name !~ '^_' GROUP BY 1"""


class Released:
    """The release's database, and the web site as it was on the day of the last crawl."""

    def __init__(self, db, server, folder):
        self.db, self.server, self.folder = db, server, folder
        for name in ("site.toml", "log.model"):
            shutil.copy(FIXTURE / name, folder)
        dump = gzip.decompress((FIXTURE / "database.sql.gz").read_bytes()).decode()
        sql(db, dump.replace(ORIGIN, server.origin).replace(FOLDER, str(folder)))
        sql(db, "UPDATE _tabletrail.page SET key = md5(url)::uuid")
        self.columns = dict(sql(db, COLUMNS))
        self.rows = self.rows_now()

    def rows_now(self):
        """The rows of the release's relations and views, in the release's columns."""
        return {
            name: sql(self.db, f"SELECT {', '.join(columns)} FROM harbour.{name} ORDER BY _id")
            for name, columns in self.columns.items()
        }

    def site(self):
        return tabletrail.open_site("harbour", db=self.db)


@pytest.fixture
def released(new_db, serve, tmp_path):
    return Released(new_db("TEMPLATE template0"), serve(harbour.pages(2)), tmp_path)


def test_its_rows_history_corpus_and_schedule_are_there(released):
    site, db = released.site(), released.db
    assert site.relations == ["ship", "catches", "ship_details", "trips", "home_port", "log"]
    assert released.rows_now() == released.rows
    assert list(site.query("SELECT log_master FROM ship_with_log WHERE ship = 'Petrel'")) == [("Captain Holm",)]
    assert list(site.query("SELECT cells ->> 3 FROM _cells WHERE relation = 'ship' AND _id = 1")) == [("9,999",)]

    changes = {row[2:] for row in site.changes(relation="ship")}
    assert ("Petrel", "changed", "tonnes", "1200", "9999") in changes
    assert ("Skua", "removed", "tonnes", "1311", None) in changes
    [(first,)] = sql(db, "SELECT min(published_at) FROM _tabletrail.run WHERE site_id = 1")
    then = site.query("SELECT ship, tonnes FROM ship_as_of(%s) WHERE _id IN (1, 4, 9) ORDER BY _id", [first])
    assert list(then) == [("Petrel", 1200), ("Skua", 1311)]

    [hit] = corpus.search(corpus.Query(words="Danube"), "atlas", db=db).hits
    assert hit.id == "91316e899dc05b59"
    assert len(corpus.read_table(hit.id, "atlas", db=db)) == 4
    assert [(dataset.name, dataset.tables) for dataset in corpus.list_datasets("atlas", db=db)] == [("long", 1)]
    assert corpus.search(corpus.Query(words="Fulmar"), "harbour", db=db).hits

    with connect(db) as connection:
        schedule = all_schedules(connection)["harbour"]
    assert (schedule.cron, schedule.time_zone) == ("30 6 * * *", "Europe/Oslo")


def test_its_corpus_is_searched_by_stems_joined_and_loaded_further(released, tmp_path):
    db = released.db
    for dataset in ("", "long"):
        [rivers] = corpus.search(corpus.Query(words="lengths danu* 2,850"), "atlas", db, dataset=dataset).hits
        assert (rivers.id, rivers.match.text) == ("91316e899dc05b59", "Length")
    (tmp_path / "flows.csv").write_text("Stream,Flow\nVolga,8060\nDon,935\nNeva,2500\n")
    corpus.load_archives([tmp_path / "flows.csv"], corpus.Load("atlas"), db)
    [flows] = corpus.search(corpus.Query(words="neva"), "atlas", db).hits
    [match] = corpus.find_joins(flows.id, "stream", "atlas", db)
    assert (match.table, len(sql(db, match.sql))) == (rivers.id, 2)
    assert [status.incomplete for status in corpus.stats("atlas", db).sources] == [[], []]


def test_a_rebuild_keeps_every_name_id_and_value(released):
    report = released.site().build().report
    assert report.complete
    assert released.rows_now() == released.rows
    assert released.server.requests == []


@pytest.mark.parametrize("has_site_file", [True, False])
def test_a_recrawl_goes_on_from_where_the_release_stopped(released, has_site_file):
    if not has_site_file:
        (released.folder / "site.toml").unlink()
    assert tabletrail.crawl(name="harbour", db=released.db).report.complete
    assert released.rows_now() == released.rows
    assert ("X-Reader" in released.server.requests[-1].headers) == has_site_file

    released.server.pages = harbour.pages(3)
    site = tabletrail.crawl(name="harbour", db=released.db)
    assert list(site.changes()) == [("ship", 5, "Tern", "changed", "speed", "14", "30")]
