import pytest

import tabletrail
from tabletrail.config import sitefile
from tabletrail.errors import UsageError
from tabletrail.runs import corrections
from tabletrail.runs.options import RunOptions, settle
from tabletrail.store.server.connection import connect
from tabletrail.store.sites import find_site

RENAME = {"relations": {"voyages": {"name": "trips"}}}


def next_settings(fleet, **options):
    with connect(fleet.db) as connection:
        return settle(connection, RunOptions(name="fleet", **options)).settings


def test_options_outrank_the_file_and_the_file_outranks_what_is_kept(fleet, tmp_path):
    file = tmp_path / "site.toml"
    file.write_text("freeze = true")
    site = fleet.crawl(site_file=file, depth=3, max_pages=500)
    site.correct({"render": True})
    kept = next_settings(fleet, start=[fleet.url])
    assert (kept.depth, kept.delay, kept.render, kept.freeze, kept.max_pages) == (3, 0, True, True, 10_000)

    file.write_text("depth = 2\nrender = false")
    edited = next_settings(fleet)
    assert (edited.depth, edited.render, edited.freeze) == (2, False, False)
    assert next_settings(fleet, depth=1).depth == 1

    site.build()
    with pytest.raises(UsageError, match=r"site\.toml sets depth\. Change it there"):
        site.correct({"depth": 5})
    file.unlink()
    assert next_settings(fleet).depth == 2
    site.correct({"depth": 5})
    assert (next_settings(fleet).depth, next_settings(fleet).render) == (5, False)


def test_a_dict_serves_as_a_site_file_and_its_credentials_are_not_stored(fleet):
    cargo = {"relations": {"voyages": {"name": "trips", "columns": {"cargo": {"type": "Text"}}}}}
    site = fleet.crawl(site_file=cargo | {"request": {"headers": {"X-Key": "hunter2"}}})
    assert fleet.server.requests[-1].headers["X-Key"] == "hunter2"
    assert fleet.sql("SELECT cargo FROM fleet.trips WHERE _id = 1") == [("10",)]
    assert "hunter2" not in str(fleet.sql("SELECT * FROM _tabletrail.correction, _tabletrail.site"))
    assert site.corrections()["relations"]["voyages"]["columns"] == {"cargo": {"type": "text"}}
    assert not site.build().report.changed
    assert fleet.sql("SELECT revision, version FROM _tabletrail.correction") == [(1, 1)]


@pytest.mark.parametrize(
    ("given", "says"), [({"dept": 1}, "Did you mean depth"), ({"relations": {1: {}}}, "relations: must be a section")]
)
def test_a_mistake_in_a_dict_is_named(fleet, given, says):
    with pytest.raises(UsageError, match=says):
        fleet.crawl(site_file=given)


def test_a_depth_is_kept_even_when_its_run_was_held_back(fleet):
    fleet.crawl()
    assert not fleet.crawl(depth=0).report.complete
    assert tabletrail.crawl(name="fleet", db=fleet.db, accept_removals=True).report.complete
    assert fleet.sql("SELECT count(*) FROM fleet.voyages") == [(0,)]


def test_corrections_are_changed_downloaded_and_uploaded(fleet):
    site = fleet.crawl()
    site.correct(RENAME | {"max_pages": 50, "delay": None})
    assert "trips" in site.build().relations
    with connect(fleet.db) as connection:
        stored = find_site(connection, "fleet")
        text = sitefile.to_toml(corrections.read(connection, stored))
        corrections.replace(
            connection,
            stored,
            sitefile.parse(text.replace("max_pages = 50", "depth = 2").encode("utf-8-sig"), "the uploaded file"),
        )
        assert site.corrections() == {"name": "fleet", "start": [fleet.url], "depth": 2, **RENAME}
        for content, says in {
            b'[request]\npassword = "${HOME}"': "never stored",
            b'[[taggers]]\ncolumn = "Ship"\nmodel = "some.model"': "other taggers",
            b'name = "navy"': "cannot be renamed",
            b"dept = 1": "Did you mean depth",
        }.items():
            with pytest.raises(UsageError, match=says):
                corrections.replace(connection, stored, sitefile.parse(content, "the uploaded file"))
    assert fleet.sql("SELECT max(revision) FROM _tabletrail.correction") == [(3,)]
