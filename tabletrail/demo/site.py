"""A small site about the lighthouses of some invented islands, and a server for it on loopback.

The lighthouses are a paged list of cards. Each has a page of labelled fields, with a table of its repairs.
"""

import threading
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

START = "/halfpenny-isles/lighthouses"
_PER_PAGE = 4
_STYLE = """
body { font: 16px/1.5 sans-serif; max-width: 44em; margin: 1em auto; padding: 0 1em }
.cards { display: grid; grid-template-columns: 1fr 1fr; gap: 1em }
.card { border: 1px solid #ccc; border-radius: 8px; padding: 1em }
.card h2, p { margin: 0 }
.cards + p { margin-top: 1em }
th, td { text-align: left; padding: 0.2em 1.5em 0.2em 0; border-bottom: 1px solid #ccc }
"""
_PAGE = """<!doctype html>
<html lang="en-GB">
<meta charset="utf-8">
<title>{title}</title>
<style>{style}</style>
<header><nav><a href="{start}">Lights of the Halfpenny Isles</a></nav></header>
<main>
<h1>{title}</h1>
{body}
</main>
</html>
"""


def pages() -> dict[str, str]:
    """Each page's HTML, by path."""
    data = tomllib.loads(files(__package__).joinpath("islands.toml").read_text(encoding="utf-8"))
    site = dict(_list_pages(data["lighthouses"]))
    for name, lighthouse in data["lighthouses"].items():
        fields = _labelled(["Paint", "Light", "Steps", "Open to visitors"], map(escape, lighthouse["fields"]))
        repairs = _listing(["Date", "Work", "Cost"], (map(escape, row) for row in lighthouse["repairs"]))
        site[_path("lighthouses", name)] = _page(name, f"{fields}<h2>Repairs</h2>\n{repairs}")
    for name, values in data["islands"].items():
        table = _key_values(["Area", "Population", "Ferry fare", "Known for"], values)
        site[_path("islands", name)] = _page(name, table)
    return site


def _list_pages(lighthouses: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    cards = [_card(name, *lighthouse["card"]) for name, lighthouse in sorted(lighthouses.items())]
    batches = ["".join(cards[first : first + _PER_PAGE]) for first in range(0, len(cards), _PER_PAGE)]
    paths = [START, *(f"{START}?page={number}" for number in range(2, len(batches) + 1))]
    for path, following, batch in zip(paths, [*paths[1:], None], batches, strict=True):
        pager = f'\n<p><a href="{following}">Next page</a></p>' if following else ""
        yield path, _page("Lighthouses", f'<div class="cards">\n{batch}</div>{pager}')


def _card(name: str, island: str, first_lit: str, height: str) -> str:
    fields = _labelled(["Island", "First lit", "Height"], [_link("islands", island), escape(first_lit), escape(height)])
    return f'<div class="card">\n<h2>{_link("lighthouses", name)}</h2>\n{fields}</div>\n'


def _labelled(labels: Sequence[str], values: Iterable[str]) -> str:
    return "".join(f"<p><b>{label}:</b> {value}</p>\n" for label, value in zip(labels, values, strict=True))


def _page(title: str, body: str) -> str:
    return _PAGE.format(title=escape(title), style=_STYLE, start=START, body=body)


def _path(kind: str, name: str) -> str:
    return f"/halfpenny-isles/{kind}/{name.lower().replace(' ', '-')}"


def _link(kind: str, name: str) -> str:
    return f'<a href="{_path(kind, name)}">{escape(name)}</a>'


def _listing(headers: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows)
    return f"<table>\n<tr>{head}</tr>\n{body}</table>"


def _key_values(keys: Sequence[str], values: Sequence[str]) -> str:
    rows = (f"<tr><th>{key}</th><td>{escape(value)}</td></tr>\n" for key, value in zip(keys, values, strict=True))
    return f"<table>\n{''.join(rows)}</table>"


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Serve the site, on this port if it is free, and yield its start URL."""
    site = pages()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in site:
                self.send_error(404)
                return
            body = site[self.path].encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64  # The default of 5 drops a crawler's connections, at a second each.

    try:
        server = Server(("127.0.0.1", port), Handler)
    except OSError:
        server = Server(("127.0.0.1", 0), Handler)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{START}"
        finally:
            server.shutdown()
