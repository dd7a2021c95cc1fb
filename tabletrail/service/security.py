"""Who may ask, from where, and what a browser may do with the answers."""

import hmac
import secrets
from collections.abc import Iterable
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

CSRF = web.RequestKey("csrf", str)
NONCE = web.RequestKey("nonce", str)

_READING = ("GET", "HEAD")
_SESSION_SECONDS = 30 * 24 * 3600
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src {styles}; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Gate:
    """Programs send the token. A browser trades it for a cookie, and must then prove that each change is from here."""

    def __init__(self, token: str, names: Iterable[str]) -> None:
        self._token = token
        self._names = {"localhost", *(_host_of(name) for name in names)}
        self._session, self._csrf = self._derive("session"), self._derive("csrf")
        # Cookies are shared by every port of a host, and two services must not overwrite each other's.
        self._cookie = f"tabletrail_{self._derive('name')[:8]}"

    def _derive(self, purpose: str) -> str:
        return hmac.new(_bytes(self._token), purpose.encode(), "sha256").hexdigest()

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == "/healthz":
            return await handler(request)
        self._check_host(request)
        if "token" in request.query and request.method == "GET":
            return self._sign_in(request)
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and _same(given.strip(), self._token)):
            await self._check_browser(request)
        request[CSRF] = self._csrf
        return await handler(request)

    def _check_host(self, request: web.Request) -> None:
        """A stranger's page can point its own name at this machine, but cannot make an address its own."""
        host = _host_of(request.headers.get("Host", ""))
        if not host or not (host in self._names or _is_address(host)):
            raise web.HTTPMisdirectedRequest(
                text="The service does not answer to this name. Whoever runs it can allow the name."
            )

    def _sign_in(self, request: web.Request) -> web.Response:
        if not _same(request.query["token"].strip(), self._token):
            raise _unauthorised("That is not the token.")
        onward = "/" + str(request.rel_url.without_query_params("token")).lstrip("/\\")
        response = web.Response(status=303, headers={"Location": onward})
        is_secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(
            self._cookie, self._session, max_age=_SESSION_SECONDS, httponly=True, samesite="Lax", secure=is_secure
        )
        return response

    async def _check_browser(self, request: web.Request) -> None:
        if not _same(request.cookies.get(self._cookie, ""), self._session):
            raise _unauthorised("This needs the service's token, sent as Authorization: Bearer TOKEN.")
        if request.method in _READING:
            return
        is_form = request.content_type in ("application/x-www-form-urlencoded", "multipart/form-data")
        proof = (await request.post()).get("csrf") if is_form else None
        is_ours = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        if not (is_ours and isinstance(proof, str) and _same(proof, self._csrf)):
            raise web.HTTPForbidden(text="The request did not come from one of this service's pages. Reload the page.")


def style_nonce(request: web.Request) -> str:
    """Lets one page carry its styles within it, for a browser that may not yet fetch the style sheet."""
    request[NONCE] = secrets.token_urlsafe(16)
    return request[NONCE]


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    styles = f"'nonce-{request[NONCE]}'" if NONCE in request else "'self'"
    response.headers.update({**_HEADERS, "Content-Security-Policy": _POLICY.format(styles=styles)})
    response.headers["Cache-Control"] = "private, no-cache"
    response.headers["Server"] = "tabletrail"


def _unauthorised(message: str) -> web.HTTPUnauthorized:
    return web.HTTPUnauthorized(text=message, headers={"WWW-Authenticate": "Bearer"})


def _host_of(authority: str) -> str:
    try:
        return (URL(authority if "://" in authority else f"//{authority}").raw_host or "").lower()
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(_bytes(given), _bytes(secret))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
