"""The address guard's decisions, with a fake resolver, and the arithmetic of waiting. Nothing here opens a socket."""

import asyncio

import pytest

from tabletrail.crawler.download import guard
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.guard import AddressGuard, is_public
from tabletrail.crawler.download.pace import Pace, retry_after

PUBLIC = "93.184.216.34"
DNS = {"site": [PUBLIC], "intranet": ["10.0.0.5"], "local": ["127.0.0.1"], "both": ["192.168.0.1", PUBLIC]}


def decide(start, hosts, look_up=None, allow_private=True):
    async def fake(host):
        return look_up(host) if look_up else DNS.get(host, [])

    async def ask(guarded, host):
        try:
            return await guarded.addresses(host)
        except Refused as refusal:
            return refusal.trouble

    async def ask_all():
        guarded = AddressGuard(start, allow_private=allow_private, look_up=fake)
        return [await ask(guarded, host) for host in hosts]

    return asyncio.run(ask_all())


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1
    fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::""".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, [PUBLIC, "2606:2800:220:1::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]))


def test_a_public_crawl_reaches_only_public_addresses():
    assert decide(["site"], ["site", "intranet", "local", "both", "none"]) == [
        *([PUBLIC], "excluded", "excluded", [PUBLIC], "failed")
    ]
    assert decide(["none"], ["local"]) == decide(["both"], ["local"]) == ["excluded"]


def test_a_private_start_is_the_users_choice():
    assert decide(["local"], ["local", "intranet", "site"]) == [["127.0.0.1"], ["10.0.0.5"], [PUBLIC]]
    assert decide(["local", "site"], ["local", "intranet"]) == [["127.0.0.1"], "excluded"]
    assert decide(["local"], ["local"], allow_private=False) == ["excluded"]


def test_a_start_host_cannot_turn_private_later(monkeypatch):
    monkeypatch.setattr(guard, "_ANSWER_SECONDS", 0)
    answers = iter([[PUBLIC], [PUBLIC], ["127.0.0.1"]])
    assert decide(["site"], ["site", "site"], lambda host: next(answers)) == [[PUBLIC], "excluded"]


@pytest.mark.parametrize(
    ("value", "date", "seconds"),
    [
        ("120", "", 120),
        ("Thu, 01 Jan 1970 00:01:00 GMT", "", 50),
        ("Mon, 01 Jan 2024 00:00:30 GMT", "Mon, 01 Jan 2024 00:00:00 GMT", 30),
        ("Thu, 01 Jan 1970 00:00:01 GMT", "", 0),
        ("soon", "", None),
        ("-1", "", None),
        ("²", "", None),
    ],
)
def test_retry_after(value, date, seconds):
    assert retry_after(value, date, now=10) == seconds


def test_the_gap_follows_a_slow_host_and_one_that_complains(monkeypatch):
    monkeypatch.setattr("tabletrail.crawler.download.pace.time.monotonic", lambda: 100)
    adaptive, lifted = Pace(None), Pace(0)
    for pace in (adaptive, lifted):
        for _ in range(20):
            pace.leave(started=97)
    assert (adaptive.gap, lifted.gap) == (pytest.approx(3, abs=0.01), 0)
    lifted.back_off(1)
    assert lifted.gap > 0
    for _ in range(100):
        lifted.succeeded()
    assert lifted.gap == 0


def test_behind_a_proxy_no_request_waits_for_local_dns_twice():
    asked = []

    async def look_up(host):
        asked.append(host)
        return DNS.get(host, [])

    async def ask():
        guarded = AddressGuard(["site"], allow_private=True, look_up=look_up)
        await guarded.check_behind_proxy("site")
        assert not asked
        for _ in range(3):
            await guarded.check_behind_proxy("none")
        with pytest.raises(Refused, match="private address"):
            await guarded.check_behind_proxy("intranet")

    asyncio.run(ask())
    assert asked.count("none") == 1
