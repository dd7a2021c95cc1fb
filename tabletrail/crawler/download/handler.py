"""A download handler for pages.

Scrapy's own handlers cannot be given a resolver for each crawl, which the address guard needs, and they hold a whole
compressed body before they look at it. This one streams through aiohttp, and stops at the first sign of a file or of
an oversized page.
"""

import errno
import os
import socket
import ssl
from functools import cache
from typing import TYPE_CHECKING, cast
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from tabletrail.config.checks import proxy_url
from tabletrail.crawler.download.failures import Dropped, Refused, Unreachable
from tabletrail.crawler.download.guard import LookUp, UnknownHost, system_look_up
from tabletrail.errors import UsageError
from tabletrail.extract.urls import origin_of

if TYPE_CHECKING:
    from tabletrail.crawler.download.spider import PageSpider

PAGE_STATUSES = (200, 203)
_PAGE_TYPES = {"", "text/html", "application/xhtml+xml", "application/xml", "text/xml"}
_HEADERS_KEPT = ("Content-Type", "Location", "ETag", "Last-Modified", "Date", "Retry-After")
_ROBOTS_BYTES = 512 << 10  # RFC 9309 §2.5 asks for at least 500 KiB.
_ERROR_PAGE_BYTES = 64 << 10


class PageHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = cast("PageSpider", crawler.spider)
        self._setup, self._guard, self._limits = spider.setup, spider.guard, spider.setup.limits
        self._direct = self._session(self._guard.addresses)
        self._proxied = self._session(system_look_up)
        self._proxy_for = cache(self._find_proxy)

    async def download_request(self, request: Request) -> Response:
        origin = origin_of(request.url)
        url, proxy = URL(request.url, encoded=True), self._proxy_for(origin)
        session = self._proxied if proxy else self._direct
        if self._setup.proxy and not self._setup.allow_private:  # Whoever chose the URL may have chosen the proxy too.
            await self._guard.addresses(URL(self._setup.proxy).raw_host or "")
            session = self._direct
        try:
            # aiohttp asks no resolver about a literal address, or about what lies beyond a proxy.
            await self._guard.addresses(url.raw_host or "")
        except UnknownHost:
            if not proxy:
                raise
        headers = {name.decode(): values[0].decode() for name, values in request.headers.items()}
        headers |= self._setup.headers.get(origin, {})
        try:
            async with session.request(
                request.method, url, data=request.body or None, headers=headers, proxy=proxy, allow_redirects=False
            ) as reply:
                body = await self._body(request, reply)
        except (aiohttp.ClientError, OSError) as error:
            raise _explain(error) from None
        found = reply.headers
        kept = {name: found[name].encode(errors="surrogateescape") for name in _HEADERS_KEPT if name in found}
        return Response(request.url, status=reply.status, headers=kept, body=body)

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()

    async def _body(self, request: Request, reply: aiohttp.ClientResponse) -> bytes:
        if request.meta.get("robots"):
            return await _read(reply, _ROBOTS_BYTES)
        if request.meta.get("resource"):  # A page's script decides what to make of it.
            return await self._within_limit(reply)
        if reply.status not in PAGE_STATUSES:
            await _read(reply, _ERROR_PAGE_BYTES)  # so that the connection can be used again
            return b""
        media_type = reply.headers.get("Content-Type", "").partition(";")[0].partition(",")[0].strip().lower()
        if media_type not in _PAGE_TYPES and not (request.url.endswith(".xml.gz") or request.meta.get("api")):
            raise Refused(f"not a web page ({ascii(media_type[:60])[1:-1]})", "skipped")
        return await self._within_limit(reply)

    async def _within_limit(self, reply: aiohttp.ClientResponse) -> bytes:
        most = self._limits.page_bytes
        if (reply.content_length or 0) > most or len(body := await _read(reply, most)) > most:
            raise Refused(f"larger than {most / (1 << 20):g} MiB")
        return body

    def _session(self, look_up: LookUp) -> aiohttp.ClientSession:
        limits = self._limits
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=Resolver(look_up), limit=0),
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
            headers={
                "User-Agent": self.crawler.settings["USER_AGENT"],
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            },
            timeout=aiohttp.ClientTimeout(
                total=limits.page_seconds, sock_connect=limits.connect_seconds, sock_read=limits.silence_seconds
            ),
            max_field_size=64 << 10,  # A Content-Security-Policy can be longer than the default 8 KiB.
        )

    def _find_proxy(self, origin: str) -> str | None:
        if self._setup.proxy:
            return self._setup.proxy
        url, proxies = URL(origin), getproxies()
        host = url.raw_host or ""
        given = proxies.get(url.scheme) or proxies.get("all")
        if not given or host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(url.raw_authority):
            return None
        try:
            return proxy_url(given)
        except UsageError as error:
            raise Refused(str(error)) from None


class Resolver(AbstractResolver):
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


async def _read(reply: aiohttp.ClientResponse, most: int) -> bytes:
    """The body, or its beginning if that is already more than `most` bytes. aiohttp inflates it piece by piece."""
    chunks, size = [], 0
    while size <= most and (chunk := await reply.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _explain(error: Exception) -> Refused:
    """aiohttp's own messages can quote the proxy's URL, with its password."""
    match error:
        case aiohttp.ClientConnectorCertificateError(certificate_error=ssl.SSLCertVerificationError() as cause):
            return Refused(f"its TLS certificate is not trusted ({cause.verify_message})")
        case aiohttp.ClientSSLError():
            return Refused("the TLS handshake failed")
        case aiohttp.ClientHttpProxyError():
            return Refused(f"the proxy answered HTTP {error.status}")
        case aiohttp.ClientProxyConnectionError():
            return Unreachable("cannot connect to the proxy")
        case aiohttp.ClientConnectorError():
            cause_ = os.strerror(error.errno or errno.ECONNREFUSED).lower()
            return Unreachable(f"cannot connect to {error.host}:{error.port} ({cause_})")
        case TimeoutError():
            return Unreachable("timed out")
        case aiohttp.InvalidURL():
            return Refused("not a valid address")
        case aiohttp.ClientResponseError():
            return Refused("the answer was not valid HTTP")
        case aiohttp.ClientPayloadError():
            return Dropped("the page came incomplete or corrupt")
        case _:
            return Dropped("the connection was lost")
