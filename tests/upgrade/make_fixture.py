"""Makes the files in release-0.2.0/ by running that release, which is commit 7abe0d1, as a user would.

    python -m tests.upgrade.make_fixture PATH_OF_THAT_TABLETRAIL_COMMAND

In the dump, the site's origin and the site file's folder are replaced by placeholders.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from tests.support.html import listing, page
from tests.support.postgres import temporary_cluster
from tests.support.site import Site
from tests.upgrade import harbour

FIXTURE = Path(__file__).parent / "release-0.2.0"
ORIGIN, FOLDER = "http://ORIGIN", "/FOLDER"
TOKEN = "the-token-of-the-fixture"


def main(command):
    site = Site(harbour.pages(1))
    with temporary_cluster() as cluster, tempfile.TemporaryDirectory() as folder:
        db = cluster.start()
        env = os.environ | {"TABLETRAIL_DB": db, "TABLETRAIL_TOKEN": TOKEN}

        def run(*arguments):
            return subprocess.check_output([command, *arguments], env=env, cwd=folder, text=True)

        shutil.copy(FIXTURE / "site.toml", folder)
        examples = {site.url(f"/log/{n}"): {"master": f"Captain {harbour.OWNERS[n]}"} for n in range(5)}
        Path(folder, "examples.json").write_text(json.dumps(examples))
        run("tag", "learn", "examples.json", "--out", "log.model")
        shutil.copy(Path(folder, "log.model"), FIXTURE)
        run("crawl", site.url("/ships"), "--site", "site.toml", "--delay", "0")
        site.pages = harbour.pages(2)
        run("crawl", "--name", "harbour")

        Path(folder, "atlas.warc").write_bytes(_warc())
        run("load", "atlas.warc", "--name", "atlas")
        run("dataset", "make", "long", "--min-rows", "4", "--name", "atlas")
        _schedule(command, env)

        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", db], text=True)
        dump = re.sub(r"(?m)^\\.*\n", "", dump).replace(site.origin, ORIGIN).replace(folder, FOLDER)
        (FIXTURE / "database.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))


def _warc():
    tables = {
        "Rivers": listing(["River", "Length"], [["Volga", 3531], ["Danube", 2850], ["Ural", 2428], ["Don", 1870]]),
        "Lakes": listing(["Lake", "Depth"], [["Baikal", 1642], ["Ladoga", 230], ["Onega", 127]]),
    }
    records = b""
    for title, table in tables.items():
        reply = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page(title, table)}".encode()
        head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://atlas.example/{title}\r\n"
        records += f"{head}Content-Length: {len(reply)}\r\n\r\n".encode() + reply + b"\r\n\r\n"
    return records


def _schedule(command, env):
    with subprocess.Popen([command, "serve", "--port", "0", "--no-worker"], env=env, stdout=subprocess.PIPE) as service:
        try:
            address = f"http://127.0.0.1:{urlsplit(service.stdout.readline().decode()).port}/api/sites/harbour/schedule"
            timing = json.dumps({"cron": "30 6 * * *", "time_zone": "Europe/Oslo"}).encode()
            urlopen(Request(address, timing, {"Authorization": f"Bearer {TOKEN}"}, method="PUT")).close()
        finally:
            service.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
