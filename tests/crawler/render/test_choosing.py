"""Search buttons and drop-down lists that only scripts answer, in real Chromium."""

import tabletrail
from tests.crawler.render.test_whole_list import SHIPS, TABLE, app
from tests.support.browser import needs_chromium

pytestmark = needs_chromium


def crawl(server, db):
    site = tabletrail.crawl(server.url(), db=db, delay=0, render=True)
    [name] = site.relations
    assert site.report.complete
    return site, name


def test_a_search_button_is_pressed(serve, db):
    form = "<form id=f><input name=who><input name=where><button>Suchen</button></form>"
    script = "f.onsubmit = (event) => { event.preventDefault(); rows.innerHTML = html(ships) }"
    site, name = crawl(serve({"/": app(form + TABLE, script)}), db)
    assert len(site.query(f"SELECT * FROM {name}")) == len(SHIPS)


def test_only_a_drop_down_that_shows_other_rows_is_gone_through_and_none_may_post(serve, db):
    lists = """<label>Mood <select id=mood><option>Calm<option>Busy</select></label>
        <label>Year <select id=year><option>2023<option>2024<option>2025</select></label>"""
    script = """const show = () => rows.innerHTML = html(ships.slice(at = year.selectedIndex * 10, at + 10));
        year.onchange = show; show();
        mood.onchange = () => fetch("/damage", {method: "POST"});"""
    server = serve({"/": app(lists + TABLE, script)})
    site, name = crawl(server, db)
    found = [tuple(row) for row in site.query(f"SELECT ship, year FROM {name} ORDER BY tonnes")]
    assert found == [(ship, 2023 + n // 10) for n, (ship, _) in enumerate(SHIPS)]
    assert "mood" not in site.table(name).columns and "/damage" not in server.paths
