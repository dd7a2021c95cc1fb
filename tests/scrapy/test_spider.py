import json
import subprocess
import sys

from tests.crawler.support import fleet
from tests.support.postgres import sql


def scrapy_crawl(root, **arguments):
    words = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    command = [sys.executable, "-m", "scrapy", "crawl", "tabletrail", *words]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_scrapy_crawl_does_what_tabletrail_crawl_does(serve, db, request):
    site = serve(fleet(6, per_list=3))
    given = {"url": site.url("/ships/1"), "site": "by_scrapy", "delay": 0, "db": db}

    cut_short = scrapy_crawl(request.config.rootpath, **given, max_pages=1, json="true")
    assert cut_short.returncode == 3
    assert json.loads(cut_short.stdout)["incomplete"]

    assert scrapy_crawl(request.config.rootpath, **given).returncode == 0
    assert sql(db, "SELECT count(*) FROM by_scrapy.ships") == [(6,)]
