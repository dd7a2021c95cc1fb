"""Puts the piece of HTML that a "load more" button or a grid fetches into the page that asked for it.

The result is a whole page with only the new rows, under the list's own headers, so it is read like any other.
"""

import json
import re
from collections import defaultdict
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tabletrail.errors import PageError
from tabletrail.extract.data.finder import texts
from tabletrail.extract.html.document import Document, parse
from tabletrail.graph.forms import paging
from tabletrail.graph.forms.controls import IN_BACKGROUND, PageControls, is_position, label_of
from tabletrail.graph.forms.fields import attribute, children, text_of
from tabletrail.graph.forms.steps import FormStep

_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|body)\b", re.IGNORECASE)
_FACES_UPDATE = re.compile(r'<update id="([^"]*)">(.*?)</update>', re.DOTALL)
_ROWS = re.compile(r"\s*(?:<!--.*?-->\s*)*<(?:tr|tbody)\b", re.IGNORECASE | re.DOTALL)
_END_OF_ROWS = re.compile(r"</t(?:r|body|foot)>(?!\s*<t[rbf])", re.IGNORECASE)
_HAS_MORE = re.compile(r"(?:has|is)?_?(?:more|next)(?:_?pages?|_?cursor|_?offset)?(?:_?url)?", re.IGNORECASE)
_VARYING_CLASS = re.compile(r"\d+|\S*\b(?:odd|even|alt|first|last|active|selected)\b\S*")
_MARK = "\ue000{}\ue000"


class Fragment(NamedTuple):
    html: str
    view_state: str = ""
    next_url: str = ""
    next_position: str = ""
    """A cursor, an offset or a page's number."""
    is_last: bool = False


def is_whole_page(text: str) -> bool:
    return bool(_WHOLE_PAGE.search(text))


def as_fragment(text: str) -> Fragment | None:
    """The HTML in a reply, bare or wrapped in JSON or in the XML of JavaServer Faces. None for any other reply."""
    if "<partial-response" in text[:300]:
        updates = {name: re.sub(r"<!\[CDATA\[|\]\]>", "", html) for name, html in _FACES_UPDATE.findall(text)}
        state = next((updates.pop(name) for name in list(updates) if "ViewState" in name), "")
        if not updates:
            raise PageError("the site answered with an error")
        return Fragment(max(updates.values(), key=len), view_state=state)
    if not text.lstrip().startswith(("{", "[")):
        return None if is_whole_page(text) else Fragment(re.sub(r"</?(?:turbo-stream|template)\b[^>]*>", "", text))
    try:
        envelope = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(envelope, list):  # Commands for the page's script, of which one brings most of the reply.
        longest = max(texts(envelope), key=len, default="")
        return Fragment(longest) if longest.lstrip().startswith("<") and len(longest) * 3 > len(text) else None
    if not isinstance(envelope, dict):
        return None
    envelope = envelope | envelope["data"] if isinstance(envelope.get("data"), dict) else envelope
    strings = {name: value for name, value in envelope.items() if isinstance(value, str)}
    markup = [value for name, value in strings.items() if value.lstrip().startswith("<") or "html" in name.lower()]
    if not markup:
        return None
    onward = [str(value) for name, value in envelope.items() if "next" in name.lower() and type(value) in (str, int)]
    urls = [value for value in onward if re.match(r"[/?]|http", value)]
    is_last = any(not value for name, value in envelope.items() if _HAS_MORE.fullmatch(name))
    return Fragment("".join(markup), "", next(iter(urls), ""), next(iter(onward), ""), is_last)


def with_fragment(page: Document, fragment: Fragment, step: FormStep) -> str:
    """The page with the fragment in place of the records that it showed. Changes `page`."""
    is_rows = bool(_ROWS.match(fragment.html))
    pieces = parse(
        (_in_table(fragment.html) if is_rows else fragment.html).encode(), page.url, "text/html; charset=utf-8"
    )
    nodes = _top_nodes(pieces.tree, is_rows=is_rows)
    brings_control = paging.next_page(PageControls(pieces), 0, links=True) is not None
    places, count = _places(page.tree, nodes)
    if step.control:  # Its label stays, since the numbers around a pager's link tell which page is next.
        step.control.replace_with(label_of(step.control) if label_of(step.control).isdecimal() else "")
    if fragment.view_state:
        for field in page.tree.css("input[name$='faces.ViewState']"):
            field.attrs["value"] = fragment.view_state
    if not places:
        return fragment.html
    html = _replaced(page.tree, places)
    if brings_control or fragment.is_last:
        return html
    # With htmx or a numbered pager, the page itself says what comes next. Any other script counts on by itself.
    counts_on = step.submission.headers == IN_BACKGROUND and count > 0
    url = fragment.next_url or (_following_url(step, count, fragment.next_position) if counts_on else "")
    may_go_on = counts_on and step.number == 2 and count >= max(len(old) for old, _ in places)
    return html + f'<button class="load-more" data-url="{escape(url)}"></button>' if url or may_go_on else html


def _in_table(html: str) -> str:
    """What follows the rows stays outside, since a table would take a form apart."""
    end = max((found.end() for found in _END_OF_ROWS.finditer(html)), default=len(html))
    return f"<table>{html[:end]}</table>{html[end:]}"


def _top_nodes(tree: LexborHTMLParser, *, is_rows: bool) -> list[LexborNode]:
    nodes = children(tree.body) if tree.body else []
    if is_rows:
        nodes = [*tree.css("body > table > tbody > tr"), *(node for node in nodes if node.tag != "table")]
    return nodes


def _places(page: LexborHTMLParser, nodes: list[LexborNode]) -> tuple[list[tuple[list[LexborNode], str]], int]:
    """The page's elements that go, each run with the HTML that comes in its place; and how many records come."""
    by_id = {attribute(node, "id"): node for node in page.css("[id]")}
    places = [([by_id[name]], node.html or "") for node in nodes if (name := attribute(node, "id")) in by_id and name]
    rest = [node for node in nodes if not attribute(node, "id") or attribute(node, "id") not in by_id]
    kinds = defaultdict(list)
    for node in rest:
        kinds[record_kind(node)].append(node)
    records = max(kinds.values(), key=_text_size, default=[])
    runs = defaultdict(list)
    for node in page.tags(records[0].tag or "") if records else ():
        if node.parent and record_kind(node) == record_kind(records[0]):
            runs[node.parent.mem_id].append(node)
    if runs:
        return [*places, (max(runs.values(), key=_text_size), "".join(node.html or "" for node in rest))], len(records)
    if len(records) == 1 and not places:  # It may be a wrapper that only the fragment has.
        return _places(page, [*children(records[0]), *(node for node in rest if node.mem_id != records[0].mem_id)])
    return places, 0


def _replaced(page: LexborHTMLParser, places: list[tuple[list[LexborNode], str]]) -> str:
    """Through marks in the text, as the parser would move rows that are inserted without their table."""
    for number, (old, _) in enumerate(places):
        old[0].insert_before(_MARK.format(number))
    for old, _ in places:
        for node in old:
            node.attrs["data-replaced"] = ""
    while replaced := page.css_first("[data-replaced]"):  # One may lie inside another.
        replaced.decompose()
    html = page.html or ""
    for number, (_, new) in enumerate(places):
        html = html.replace(_MARK.format(number), new)
    return html


def record_kind(node: LexborNode) -> tuple[str, ...]:
    """What the records of one list have in common."""
    if node.tag == "tr":
        return ("tr", "td" if node.css_first("td") else "th")
    if attribute(node, "role") == "row":
        return ("row", "th" if node.css_first("[role=columnheader]") else "td")
    first_class = "".join(_VARYING_CLASS.sub("", attribute(node, "class")).split()[:1])
    return (node.tag or "", first_class or "".join(child.tag or "" for child in children(node))[:8])


def _text_size(nodes: list[LexborNode]) -> int:
    return sum(len(text_of(node)) for node in nodes)


def _following_url(step: FormStep, count: int, given: str) -> str:
    """The address with its position moved on, or set to the one `given`. Nothing if it has none."""
    path, mark, query = step.submission.href.partition("?")
    entries = parse_qsl(query, keep_blank_values=True)
    for at, (name, value) in enumerate(entries):
        if is_position(name) and (given or value.isdecimal()):
            stride = count if re.search("(?i)offset|start|skip|from", name) else 1
            entries[at] = name, given or str(int(value) + stride)
            return f"{path}?{urlencode(entries)}"
    later_path = re.sub(rf"(?<=[/_-]){step.number}(?=/?$|\.\w+$)", str(step.number + 1), path)
    return later_path + mark + query if later_path != path else ""
