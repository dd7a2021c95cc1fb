"""Replies as sloppy and failing servers send them, byte for byte."""

import gzip
import socket
import socketserver
import struct
import threading
import time
import zlib

import brotli
import pytest

from tabletrail.config.settings import Settings
from tabletrail.crawler.fetch import fetch

PAGE = b"<html><body><table><tr><td>1,267,996</td></tr></table></body></html>"
RESET = object()


def reply(body, *headers, status=b"200 OK", length=True):
    lines = [b"HTTP/1.1 " + status, b"Content-Type: text/html", b"Connection: close", *headers]
    if length:
        lines.append(b"Content-Length: %d" % len(body))
    return b"\r\n".join(lines) + b"\r\n\r\n" + body


@pytest.fixture
def fetched():
    """Serves each path's pieces with a pause between them, and returns what fetching each gives."""
    replies = {}

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            path = self.request.recv(9999).split()[1].decode()
            for piece in replies.get(path, [reply(b"", status=b"404 Not Found")]):
                if piece is RESET:
                    self.request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    self.request.close()
                else:
                    self.request.sendall(piece)
                    time.sleep(0.02)

    def run(given):
        replies.update(given)
        pages = fetch([f"http://127.0.0.1:{server.server_address[1]}{path}" for path in given], Settings(delay=0))
        return {path: page.error or page.body for path, page in zip(given, pages, strict=True)}

    socketserver.ThreadingTCPServer.request_queue_size = 64
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield run
        server.shutdown()


def test_what_a_browser_reads_is_read(fetched):
    whole = reply(PAGE)
    replies = {
        "/space-in-name": [reply(PAGE, b"X-Frame Options: deny")],
        "/space-before-colon": [reply(PAGE, b"X-Frame-Options : deny")],
        "/no-colon": [reply(PAGE, b"Powered by steam")],
        "/folded": [reply(PAGE, b"X-Long: a\r\n b")],
        "/length-twice": [reply(PAGE, b"Content-Length: %d" % len(PAGE))],
        "/chunks-and-length": [reply(b"%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE), b"Transfer-Encoding: chunked")],
        "/bytes-after-body": [whole + b"\r\n<!-- cached -->"],
        "/head-in-pieces": [whole[:3], whole[3:30], whole[30:]],
        "/early-hints": [b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + whole],
        "/no-length": [reply(PAGE, length=False)],
        "/x-gzip": [reply(gzip.compress(PAGE), b"Content-Encoding: x-gzip")],
        "/deflate": [reply(zlib.compress(PAGE), b"Content-Encoding: deflate")],
        "/brotli": [reply(brotli.compress(PAGE), b"Content-Encoding: br")],
        "/latin-1": [reply(b"", b"Location: /m\xfcller", status=b"302 Found")],
        "/m%FCller": [whole],
    }
    assert fetched(replies) == dict.fromkeys(replies, PAGE)


def test_a_cut_reply_is_not_a_page(fetched):
    start = PAGE[: PAGE.index(b",996")]
    packer = zlib.compressobj(wbits=31)
    replies = {
        "/gzip": [reply(packer.compress(start) + packer.flush(zlib.Z_SYNC_FLUSH), b"Content-Encoding: gzip")],
        "/reset": [reply(b"ship,tonnes\nAda,1267", length=False), RESET],
        "/closed": [reply(start, length=False)],
        "/short": [reply(PAGE)[:-30]],
    }
    assert fetched(replies) == dict.fromkeys(replies, "the page came incomplete or corrupt")


def test_two_different_lengths_are_refused(fetched):
    assert fetched({"/": [reply(PAGE, b"Content-Length: 35")]}) == {"/": "the answer was not valid HTTP"}
