"""HTTP connections under the address guard, direct or through a proxy."""

import socket
import ssl
from functools import cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from tabletrail.config.checks import proxy_url
from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.download.guard import AddressGuard, LookUp, UnknownHost, system_look_up
from tabletrail.crawler.download.protocol import LenientConnector
from tabletrail.errors import UsageError

# Python's own TLS 1.2 ciphers, and those that browsers keep for old servers: RSA key exchange, and CBC with SHA-1.
_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA"
    ":!aNULL:!eNULL:!aDSS:!PSK:!AESCCM"
)


class Connections:
    """`proxy` is the one that the user named. Without it, the usual environment variables count.

    Cookies and decompression are left to the caller.
    """

    def __init__(self, guard: AddressGuard, proxy: str, timeout: aiohttp.ClientTimeout, *, allow_private: bool) -> None:
        self._guard, self._proxy, self._allow_private = guard, proxy, allow_private
        self._timeout = timeout
        self._sessions: dict[tuple[bool, bool], aiohttp.ClientSession] = {}
        self._proxy_for = cache(self._find_proxy)

    async def session_for(self, url: URL) -> tuple[aiohttp.ClientSession, str | None]:
        """The session and the proxy to request a URL with. Raises Refused if the guard forbids it."""
        host = url.raw_host or ""
        if not (proxy := self._proxy_for(url.scheme, host, url.port)):
            await self._guard.addresses(host)  # aiohttp asks no resolver about a literal address.
            return self._session(is_guarded=True, needs_tls=url.scheme != "http"), None
        if is_guarded := bool(self._proxy and not self._allow_private):  # Who chose the URL may have chosen the proxy.
            await self._guard.addresses(URL(proxy).raw_host or "")
        await self._guard.check_behind_proxy(host)
        return self._session(is_guarded=is_guarded, needs_tls=True), proxy

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _session(self, *, is_guarded: bool, needs_tls: bool) -> aiohttp.ClientSession:
        """Reading the system's certificates is slow, so it waits until they are needed."""
        if (kind := (is_guarded, needs_tls)) not in self._sessions:
            resolver = _Resolver(self._guard.addresses if is_guarded else system_look_up)
            self._sessions[kind] = aiohttp.ClientSession(
                connector=LenientConnector(resolver=resolver, limit=0, ssl=_tls() if needs_tls else True),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=self._timeout,
                auto_decompress=False,
                max_field_size=64 << 10,  # A Content-Security-Policy can be longer than the default 8 KiB.
            )
        return self._sessions[kind]

    def _find_proxy(self, scheme: str, host: str, port: int | None) -> str | None:
        if self._proxy:
            return self._proxy
        proxies = getproxies()
        given = proxies.get(scheme) or proxies.get("all")
        if not given or host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(f"{host}:{port}"):
            return None
        try:
            return proxy_url(given)
        except UsageError as error:
            raise Refused(str(error)) from None


def _tls() -> ssl.SSLContext:
    tls = ssl.create_default_context()
    tls.set_ciphers(_CIPHERS)
    tls.set_alpn_protocols(["http/1.1"])
    return tls


class _Resolver(AbstractResolver):
    def __init__(self, look_up: LookUp) -> None:
        self._look_up = look_up

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        if not (addresses := await self._look_up(host)):
            raise UnknownHost(f"the host {host} was not found")
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        pass
