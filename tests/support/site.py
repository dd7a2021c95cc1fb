"""A site on loopback whose pages a test can change while it runs."""

import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Request:
    method: str
    path: str
    """As sent, with its query."""
    headers: Message
    body: bytes = b""


@dataclass
class Response:
    body: str | bytes | Iterable[bytes] = ""
    """An iterable is sent chunk by chunk, for slow or endless pages."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def redirect(location, status=302):
    return Response(status=status, headers={"Location": location})


class Site:
    """`pages` maps a path to HTML, bytes, a `Response`, or a function from a `Request` to one of those.

    A request is matched with its query, then without, then to the key "*". Anything else is 404.
    """

    def __init__(self, pages, host="127.0.0.1", tls=None):
        self.pages = pages
        self.requests = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        """The paths requested so far, in order, without robots.txt."""
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def answer(self, request):
        self.requests.append(request)
        keys = (request.path, unquote(request.path), unquote(request.path.partition("?")[0]), "*")
        page = next((self.pages[key] for key in keys if key in self.pages), Response("Not found", 404))
        if callable(page):
            page = page(request)
        return page if isinstance(page, Response) else Response(page)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        # Clients may hang up, and a page may raise ConnectionError to hang up on them.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        response = self.server.site.answer(Request(self.command, self.path, self.headers, sent))
        body, headers = response.body, {"Content-Type": "text/html"}
        if isinstance(body, str):
            body, headers = body.encode(), {"Content-Type": "text/html; charset=utf-8"}
        whole = isinstance(body, bytes)
        headers |= {"Content-Length": str(len(body))} if whole else {"Transfer-Encoding": "chunked"}
        headers |= {name.title(): value for name, value in response.headers.items()}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD" or response.status in (204, 304):
            return
        if whole:
            self.wfile.write(body)
            return
        for chunk in filter(None, body):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    do_HEAD = do_POST = do_DELETE = do_GET

    def log_message(self, format, *args):
        pass
