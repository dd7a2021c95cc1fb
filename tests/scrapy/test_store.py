import subprocess
import sys

import tabletrail
from tests.crawler.support import fleet
from tests.support.postgres import sql
from tests.support.site import Response, redirect

SPIDER = """
import scrapy

class Fleet(scrapy.Spider):
    name = "fleet"
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {"tabletrail.scrapy.store.StoreResponses": 500}}

    async def start(self):
        yield scrapy.Request(f"{self.origin}/login", method="POST", body="password=hunter2")

    def parse(self, response):
        yield from response.follow_all(css="a")
"""


def test_a_users_spider_logs_in_and_its_pages_are_built(serve, db, cli, tmp_path):
    pages = fleet(6, per_list=3) | {"/home": '<a href="/ships/1">Ships</a>'}
    pages |= {"/moved": pages["/ship/2"], "/ship/2": redirect("/moved")}
    login = Response(status=302, headers={"Location": "/home", "Set-Cookie": "key=hunter2"})
    site = serve({"/login": login, "*": lambda request: pages[request.path] if request.headers["Cookie"] else ""})
    (tmp_path / "fleet.py").write_text(SPIDER)
    settings = [f"TABLETRAIL_DB={db}", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0", "LOG_LEVEL=INFO"]
    command = [sys.executable, "-m", "scrapy", "runspider", "fleet.py", "-a", f"origin={site.origin}"]
    done = subprocess.run([*command, *(f"--set={each}" for each in settings)], cwd=tmp_path, capture_output=True)
    assert b"tabletrail stored the site fleet" in done.stderr, done.stderr.decode()
    site.close()

    report = cli("build", "--db", db, "--json").json()
    assert sorted(each["rows"] for each in report["relations"]) == [6, 12]
    assert "REFERENCES" in tabletrail.open_site(db=db).ddl()
    for name in ("site", "page", "snapshot"):
        assert "hunter2" not in str(sql(db, f"SELECT t::text FROM _tabletrail.{name} AS t"))
