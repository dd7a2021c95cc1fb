"""The download handler: one HTTP exchange.

Scrapy's own handlers cannot be given a resolver for each crawl, which the address guard needs, and they hold a whole
body before they look at it. This one streams through aiohttp, and stops at the first sign of an unreadable file or of
an oversized page.
"""

import errno
import os
import ssl
from typing import cast

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from tabletrail.crawler.download import bodies
from tabletrail.crawler.download.connections import Connections
from tabletrail.crawler.download.failures import Dropped, Refused, Unreachable
from tabletrail.crawler.download.responses import PAGE_STATUSES
from tabletrail.crawler.download.spider import DownloadSpider
from tabletrail.extract import media
from tabletrail.extract.urls import origin_of

_HEADERS_KEPT = ("Content-Type", "Location", "ETag", "Last-Modified", "Date", "Retry-After", "Link", "X-Total-Count")
_ROBOTS_BYTES = 512 << 10  # RFC 9309 §2.5 asks for at least 500 KiB.
_ERROR_PAGE_BYTES = 64 << 10


class PageHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = cast(DownloadSpider, crawler.spider)
        setup = self._setup = self._spider.setup
        timeout = aiohttp.ClientTimeout(
            total=setup.limits.page_seconds,
            sock_connect=setup.limits.connect_seconds,
            sock_read=setup.limits.silence_seconds,
        )
        self._connections = Connections(self._spider.guard, setup.proxy, timeout, allow_private=setup.allow_private)

    async def download_request(self, request: Request) -> Response:
        url = URL(request.url, encoded=True)
        session, proxy = await self._connections.session_for(url)
        cookies = request.meta.get("cookies", self._spider.cookies)
        try:
            async with session.request(
                request.method,
                url,
                data=request.body or None,
                headers=self._headers(request, url, cookies),
                proxy=proxy,
                allow_redirects=False,
            ) as reply:
                if set_cookies := reply.headers.getall("Set-Cookie", ()):
                    cookies.update_cookies_from_headers(set_cookies, url)
                body = await self._body(request, reply)
        except (aiohttp.ClientError, OSError) as error:
            raise _explain(error) from None
        found = reply.headers
        names = (
            found
            if request.meta.get("resource") or "json" in reply.content_type
            else (name for name in _HEADERS_KEPT if name in found)
        )
        kept = {name: [value.encode(errors="surrogateescape") for value in found.getall(name)] for name in names}
        return Response(request.url, status=reply.status, headers=kept, body=body)

    async def close(self) -> None:
        await self._connections.aclose()

    def _headers(self, request: Request, url: URL, cookies: aiohttp.CookieJar) -> dict[str, str]:
        headers = {"User-Agent": self._setup.user_agent, "Accept": media.ACCEPT, "Accept-Encoding": "gzip, deflate"}
        headers |= {name.decode(): values[0].decode() for name, values in request.headers.items()}
        from_script = headers.pop("Cookie", "")
        headers |= self._setup.headers.get(origin_of(request.url), {})
        if (from_site := cookies.filter_cookies(url)) or from_script:
            # What the site sets replaces what the user gave, and a page's script knows best what goes with its page.
            pairs = _cookies_in(headers.get("Cookie", "")) | {
                name: each.coded_value for name, each in from_site.items()
            }
            headers["Cookie"] = "; ".join(map("=".join, (pairs | _cookies_in(from_script)).items()))
        return headers

    async def _body(self, request: Request, reply: aiohttp.ClientResponse) -> bytes:
        most = self._setup.limits.page_bytes
        if request.meta.get("resource"):  # A page's script decides what to make of it.
            return await bodies.read_whole(reply, most)
        if not 200 <= reply.status < 300:
            await bodies.read_start(reply, _ERROR_PAGE_BYTES)  # so that the connection can be used again
            return b""
        if request.meta.get("robots"):
            return await bodies.read_start(reply, _ROBOTS_BYTES)
        content_type = reply.headers.get("Content-Type", "").partition(",")[0]
        is_wanted = media.may_be_readable(content_type) or request.meta.get("any_type")
        if reply.status in PAGE_STATUSES and not is_wanted:
            raise Refused(f"not a web page ({ascii(content_type.partition(';')[0].strip()[:60])[1:-1]})", "skipped")
        return await bodies.read_whole(reply, most)


def _cookies_in(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, _, value in pairs if name}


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
            why = os.strerror(error.errno or errno.ECONNREFUSED).lower()
            return Unreachable(f"cannot connect to {error.host}:{error.port} ({why})")
        case TimeoutError():
            return Unreachable("timed out")
        case aiohttp.InvalidURL():
            return Refused("not a valid address")
        case aiohttp.ClientResponseError():
            return Refused("the answer was not valid HTTP")
        case aiohttp.ClientPayloadError():
            return Dropped(bodies.INCOMPLETE)
        case _:
            return Dropped("the connection was lost")
