import re
import signal
import socket
import subprocess
from urllib.request import urlopen

import tabletrail
from tabletrail.demo.site import pages, serving
from tests.support.command import COMMAND
from tests.support.postgres import register_site, sql


def answer(result):
    assert result.status == 0, result.stderr
    return [re.split(r"\s\s+", line) for line in result.stdout.splitlines()[-5:]]


def test_the_demo_ends_with_a_join_however_often_it_runs(cli, db):
    first = answer(cli("demo", "--db", db))
    assert first[:2] == [
        ["The Candlestick", "Tuppence Skerry", "15.00", "1868-07-27", "3", "47250.25"],
        ["Old Grumble", "Farthing", "9.20", "1811-11-01", "2", "45175.00"],
    ]

    again = cli("demo", "--db", db)
    assert answer(again) == first
    assert again.stdout.count("no change") == 3

    [(url,)] = sql(db, "SELECT _url FROM demo.lighthouses LIMIT 1")
    with socket.create_server(("127.0.0.1", int(re.search(r":(\d+)", url)[1]))):
        assert answer(cli("demo", "--db", db)) == first
    assert sql(db, "SELECT count(*) FROM demo.repairs") == [(23,)]


def test_a_users_own_site_named_demo_is_left_alone(cli, db):
    register_site(db, "demo")
    assert "--name demo_2" in cli("demo", "--db", db).stdout
    assert sql(db, "SELECT name FROM _tabletrail.site WHERE plan IS NULL") == [("demo",)]


def test_a_users_own_crawls_of_the_bundled_site_are_left_alone(cli, db):
    renamed = {"relations": {"lighthouses": {"columns": {"title": {"name": "lighthouse"}}}}}
    with serving() as start:
        tabletrail.crawl(start, name="isles", db=db, delay=0)
        tabletrail.crawl(start, name="demo", db=db, delay=0, site_file=renamed)
    result = cli("demo", "--db", db)
    assert "--name demo_2" in result.stdout and answer(result)[0][0] == "The Candlestick"


def test_the_site_is_served_until_ctrl_c():
    with subprocess.Popen([*COMMAND, "demo", "--serve"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with urlopen(server.stdout.readline().split()[-1]) as response:
                assert b"Kettle Point" in response.read()
            server.send_signal(signal.SIGINT)
            assert server.wait(10) == 0
        finally:
            server.kill()


def test_the_bundled_site_has_no_dead_link():
    site = pages()
    assert {link for html in site.values() for link in re.findall(r'href="(.*?)"', html)} == set(site)
