"""Pages, archives and a mock wiki for the corpus tests."""

import io
import json
import tarfile
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlsplit
from xml.sax.saxutils import escape

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tabletrail import corpus
from tests.support.postgres import sql
from tests.support.site import Response


def table(headers, *rows, caption=""):
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table>{f'<caption>{caption}</caption>' * bool(caption)}<thead><tr>{head}</thead><tbody>{body}</table>"


def ships(count=3, prefix="Ship"):
    return table(
        ["Ship", "Port", "Tonnes"], *([f"{prefix} {chr(65 + n)}", "Saltby", 100 + 7 * n] for n in range(count))
    )


def page(title, body, language="en"):
    return f'<!doctype html><html lang="{language}"><meta charset="utf-8"><title>{title}</title>{body}'


def load_pages(db, folder, pages, name="c", **options):
    """Saves pages, given as title and body, and loads their folder."""
    folder.mkdir(exist_ok=True)
    for title, body in pages.items():
        (folder / f"{title}.html").write_text(page(title, body), encoding="utf-8")
    return corpus.load_archives([folder], corpus.Load(name, **options), db)


def stored(db, columns="title, rows", name="c"):
    return sql(db, f'SELECT {columns} FROM {name}.tables ORDER BY title COLLATE "C", position')


def warc(*captures, gzip=False):
    """Each capture is a URL, a body and perhaps a dict with a `type`, `status`, `date`, `http` or `warc` headers."""
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=gzip)
    for url, body, *rest in captures:
        options, body = rest[0] if rest else {}, body.encode() if isinstance(body, str) else body
        headers = {"Content-Type": "text/html; charset=utf-8", **options.get("http", {})}
        http = StatusAndHeaders(options.get("status", "200 OK"), list(headers.items()), protocol="HTTP/1.1")
        own = {"WARC-Date": options.get("date", "2024-01-01T00:00:00Z"), **options.get("warc", {})}
        writer.write_record(
            writer.create_warc_record(
                url,
                options.get("type", "response"),
                io.BytesIO(body),
                len(body),
                warc_headers_dict=own,
                http_headers=http,
            )
        )
    return out.getvalue()


def tar(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


def enterprise_line(page_id, title, body, language="en", modified="2024-01-01T00:00:00Z"):
    head = f'<base href="//{language}.wiki.test/wiki/"/><title>{title}</title>'
    article = {
        "name": title,
        "identifier": page_id,
        "url": f"https://{language}.wiki.test/wiki/{quote(title)}",
        "date_modified": modified,
        "version": {"identifier": 7},
        "in_language": {"identifier": language},
        "article_body": {"html": f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"},
    }
    return json.dumps(article) + "\n"


def xml_page(page_id, title, *revisions, namespace=0, redirect=False):
    """Each revision is a date and some wikitext."""
    texts = "".join(
        f"<revision><id>{page_id}{n}</id><timestamp>{day}T00:00:00Z</timestamp><text>{escape(text)}</text></revision>"
        for n, (day, text) in enumerate(revisions)
    )
    mark = '<redirect title="X"/>' * redirect
    return f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{page_id}</id>{mark}{texts}</page>"


def xml_dump(*pages):
    opening = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">'
    return f"{opening}<siteinfo><base>https://wiki.test/wiki/Main_Page</base></siteinfo>{''.join(pages)}</mediawiki>"


@dataclass
class Article:
    title: str
    revisions: dict[str, str]
    """HTML by date, oldest first."""
    category: str = ""
    redirect: str = ""
    namespace: int = 0


@dataclass
class MockWiki:
    """As much of the Action API as a load uses. It lists three pages a call, and its second batch is empty."""

    articles: dict[int, Article]
    errors: dict[int, list] = field(default_factory=dict)
    """Answers to give, in turn, before a page is rendered."""
    rendered: list[int] = field(default_factory=list)

    def __call__(self, request):
        asked = dict(parse_qsl(urlsplit(request.path).query))
        answer = self._parse(asked) if asked["action"] == "parse" else self._query(asked, request.headers["Host"])
        return answer if isinstance(answer, Response) else json_response(answer)

    def _parse(self, asked):
        page_id, revision = divmod(int(asked["oldid"]), 100) if "oldid" in asked else (int(asked["pageid"]), -1)
        if self.errors.get(page_id):
            return self.errors[page_id].pop(0)
        self.rendered.append(page_id)
        return {"parse": {"text": list(self.articles[page_id].revisions.values())[revision]}}

    def _query(self, asked, host):
        if asked.get("meta") == "siteinfo":
            spaces = {n: {"id": n, "content": n != 2} for n in (0, 2, 3000)}
            return {"query": {"statistics": {"articles": len(self.articles)}, "namespaces": spaces}}
        if asked["prop"] == "categoryinfo":
            size = sum(f"Category:{each.category}" == asked["titles"] for each in self.articles.values())
            return {"query": {"pages": [{"title": asked["titles"], "categoryinfo": {"pages": size}}]}}
        if asked["prop"] == "revisions":
            page_id = int(asked["pageids"])
            days = [n for n, day in enumerate(self.articles[page_id].revisions) if day <= asked["rvstart"]]
            return {"query": {"pages": [{"revisions": [{"revid": page_id * 100 + n} for n in days[-1:]]}]}}
        pages = [self._info(page_id, host) for page_id in self.articles]
        if "pageids" in asked:
            pairs = [self.articles[int(each)] for each in asked["pageids"].split("|")]
            return {
                "query": {"redirects": [{"from": each.title, "to": each.redirect} for each in pairs], "pages": pages}
            }
        if "titles" in asked:
            known = {each["title"]: each for each in pages}
            return {
                "query": {"pages": [known.get(t, {"title": t, "missing": True}) for t in asked["titles"].split("|")]}
            }
        spaces = (asked.get("gapnamespace") or asked["gcmnamespace"]).split("|")
        pages = [each for each in pages if str(self.articles[each["pageid"]].namespace) in spaces]
        if "gcmtitle" in asked:
            pages = [p for p in pages if f"Category:{self.articles[p['pageid']].category}" == asked["gcmtitle"]]
        batches = [pages[:3], [], *(pages[at : at + 3] for at in range(3, len(pages), 3))]
        number = int(asked.get("gapcontinue", "&0")[1:])
        more = {"continue": {"gapcontinue": f"&{number + 1}", "continue": "||"}} if number + 1 < len(batches) else {}
        return more | ({"query": {"pages": batches[number]}} if batches[number] else {})

    def _info(self, page_id, host):
        article = self.articles[page_id]
        return {
            "pageid": page_id,
            "title": article.title,
            "redirect": bool(article.redirect),
            "fullurl": f"http://{host}/wiki/{quote(article.title.replace(' ', '_'))}",
            "pagelanguage": "en",
            "lastrevid": page_id * 100 + len(article.revisions) - 1,
            "touched": max(article.revisions),
        }


def json_response(value, **headers):
    return Response(json.dumps(value), headers={"Content-Type": "application/json", **headers})
