"""Keeps a crawl that starts on a public address away from private ones."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from tabletrail.crawler.download.failures import Refused, Unreachable

LookUp = Callable[[str], Awaitable[list[str]]]

_ANSWER_SECONDS = 300
_NAT64 = IPv6Network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # These ranges carry an IPv4 address, and reach whatever it does.
        if inner := ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None):
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


async def system_look_up(host: str) -> list[str]:
    """A host's addresses; none if it is unknown."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class AddressGuard:
    """Says which addresses of a host may be used. Connections go to those, so a second DNS answer changes nothing.

    A start host whose first answer is all private was the user's own choice, and stays allowed. If every start host
    is, the crawl is of a private network and nothing is refused.
    """

    def __init__(self, start_hosts: Iterable[str], *, allow_private: bool, look_up: LookUp = system_look_up) -> None:
        self._start_hosts, self._allow_private, self._look_up = set(start_hosts), allow_private, look_up
        self._answers: dict[str, tuple[float, list[str]]] = {}
        self._private_starts: set[str] | None = None
        self._starting = asyncio.Lock()
        self._unknown: set[str] = set()

    async def addresses(self, host: str) -> list[str]:
        expires, allowed = self._answers.get(host, (0, []))
        if time.monotonic() < expires:
            return allowed
        private_starts = await self._find_private_starts()
        if not (allowed := await self._look_up(host)):
            raise UnknownHost(f"the host {host} was not found")
        if not (host in private_starts or (private_starts and private_starts == self._start_hosts)):
            allowed = [address for address in allowed if is_public(address)]
            if not allowed:
                raise Refused(f"{host} is a private address, which this crawl may not reach", "excluded")
        self._answers[host] = time.monotonic() + _ANSWER_SECONDS, allowed
        return allowed

    async def check_behind_proxy(self, host: str) -> None:
        """Where a proxy is needed, local DNS often answers only after a long wait, so it is asked as little as can be.

        The user's own start hosts are not looked up, and a host that is unknown here is left to the proxy from then on.
        """
        if host in self._unknown or (self._allow_private and host in self._start_hosts):
            return
        try:
            await self.addresses(host)
        except UnknownHost:
            self._unknown.add(host)

    async def _find_private_starts(self) -> set[str]:
        async with self._starting:
            if self._private_starts is None:
                hosts = list(self._start_hosts) if self._allow_private else []
                answers = await asyncio.gather(*map(self._look_up, hosts))
                self._private_starts = {
                    host for host, found in zip(hosts, answers, strict=True) if found and not any(map(is_public, found))
                }
        return self._private_starts


class UnknownHost(Unreachable):
    pass
