"""Wikitext as HTML, as far as its tables, headings and prose go. Templates are not expanded.

In a cell, a template stays as it is written. To drop it would turn `1{{frac|1|2}}` into the number 1.
"""

import re
from html import escape
from urllib.parse import parse_qsl, quote, urlencode

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

_HAS_TABLE = re.compile(r"\{\||<table", re.IGNORECASE)
_UNSEEN = frozenset("ref references gallery includeonly imagemap timeline graph templatestyles templatedata".split())
_LITERAL = frozenset("nowiki pre math chem ce source syntaxhighlight".split())
# What MediaWiki lets through. It shows any other tag as text.
_HTML = (
    "abbr b bdi bdo big blockquote br caption center cite code data dd del dfn div dl dt em font h1 h2 h3 h4 h5 h6 hr "
    "i ins kbd li mark ol p q rb rp rt ruby s samp small span strike strong sub sup table td th time tr tt u ul var wbr"
).split()
_NOT_A_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_HTML)})\b[^<>]*>)", re.IGNORECASE)
_TAG_BODY = frozenset(("noinclude", "onlyinclude", "poem"))
_MEDIA = re.compile(r"\.(?:gif|jpe?g|og[agv]|pdf|png|svg|tiff?|web[mp])$|^(?:file|image|category):", re.IGNORECASE)
_PREFIXED = re.compile(r"[^:\s]+:\S")  # A category or another language's article, by whatever name the wiki has.
_TABLE_TAG = re.compile(r"<(/?)table\b", re.IGNORECASE)
_SWITCH = re.compile(r"__[A-Z]+__")
_STYLES = ((re.compile(r"'''(.+?)(?:'''|$)", re.MULTILINE), "b"), (re.compile(r"''(.+?)(?:''|$)", re.MULTILINE), "i"))
_COMMENT = re.compile(r"(<(nowiki|pre)\b[^<>/]*>.*?(?:</\2>|\Z))|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
# What MediaWiki lets stand before a table on its line: an indent, and markup that leaves no text.
_TABLE_START = re.compile(r"(?:[:\s]|__[A-Z]+__|</?(?:no|only)include>|\{\{[^{}]*\}\})*+(?=\{\|)")
_TABLE_END = re.compile(r"\s*\|\}(?!\})")


def wikitext_type(title: str, language: str, link_prefix: str) -> str:
    """The content type of an article. `link_prefix` is what the wiki's addresses have before a title."""
    about = urlencode({"title": title, "language": language, "links": link_prefix})
    return f'text/x-wiki; charset=utf-8; about="{about}"'


def spelt(title: str) -> str:
    """A title as MediaWiki writes it in a URL."""
    return quote(title.replace(" ", "_"), safe=";@$!*(),/~:")


def page(wikitext: str, content_type: str) -> bytes:
    """Wikitext does not say where its links lead, or what its title and language are. `wikitext_type` does."""
    about = dict(parse_qsl(content_type.partition("; about=")[2].strip('"')))
    head = f'<html lang="{escape(about.get("language", ""))}"><title>{escape(about.get("title", ""))}</title>'
    if not _HAS_TABLE.search(wikitext):
        return head.encode()
    # One unclosed pair of apostrophes would make the parser give up on a whole table.
    code = mwparserfromhell.parse(_with_plain_tables(wikitext), skip_style_tags=True)
    return (head + _WikitextRenderer(about.get("links", "")).render(code)).encode()


def _with_plain_tables(wikitext: str) -> str:
    """MediaWiki accepts tables that are indented, follow a comment or never end. The parser takes those for text."""
    lines = _COMMENT.sub(lambda found: found[1] or "", wikitext).split("\n")
    unclosed = []
    for number, line in enumerate(lines):
        if start := _TABLE_START.match(line):
            lines[number] = start[0].strip(": \t") + "\n" + line[start.end() :]
            unclosed.append(number)
        elif unclosed and _TABLE_END.match(line):
            unclosed.pop()
    for number in unclosed:
        lines[_last_line(lines, number)] += "\n|}"
    return "\n".join(lines)


def _last_line(lines: list[str], start: int) -> int:
    """Of a table with no end mark, which a template may supply: its last line of cells before a heading or a table."""
    last = start
    for number in range(start + 1, len(lines)):
        line = lines[number].lstrip()
        if line.startswith("=") or "{|" in line:
            break
        if line.startswith(("|", "!")):
            last = number
        elif line.startswith("{{") and "}}" not in line:  # The lines that follow are its parameters.
            break
    return last


class _WikitextRenderer:
    def __init__(self, link_prefix: str) -> None:
        self._link_prefix = link_prefix
        self._tables = 0
        """How many are open."""

    def render(self, code: Wikicode) -> str:
        html = "".join(map(self._node, code.nodes))
        for pattern, tag in _STYLES if "''" in html else ():
            html = pattern.sub(rf"<{tag}>\1</{tag}>", html)
        return html

    def _node(self, node: Node) -> str:
        if isinstance(node, Text):
            for slash in _TABLE_TAG.findall(node.value):  # The parser leaves tags that it cannot pair as text.
                self._tables = max(self._tables + (-1 if slash else 1), 0)
            return _NOT_A_TAG.sub("&lt;", _SWITCH.sub("", node.value)).replace("\n\n", "\n<br>")
        if isinstance(node, Tag):
            return self._tag(node)
        if isinstance(node, Wikilink):
            return self._link(node)
        if isinstance(node, ExternalLink):
            text = self.render(node.title) if node.title else "" if node.brackets else escape(str(node.url))
            return f'<a href="{escape(str(node.url))}">{text.strip()}</a>'
        if isinstance(node, Heading):
            return f"<h{node.level}>{self.render(node.title)}</h{node.level}>"
        if isinstance(node, Template):
            return escape(" ".join(str(node).split())) if self._tables else ""
        return str(node)

    def _link(self, link: Wikilink) -> str:
        target = str(link.title).strip()
        if (":" in target[1:] and _MEDIA.search(target) and target[0] != ":") or (
            not self._tables and _PREFIXED.match(target)
        ):
            return ""
        title, mark, fragment = target.lstrip(":").partition("#")
        href = (self._link_prefix + spelt(title[0].upper() + title[1:]) if title else "") + mark + spelt(fragment)
        return f'<a href="{escape(href)}">{self.render(link.text) if link.text else escape(target.lstrip(":"))}</a>'

    def _tag(self, tag: Tag) -> str:
        name = str(tag.tag).strip().lower()
        if name in _UNSEEN:
            return ""
        if name in _LITERAL:
            return str(tag.contents).replace("<", "&lt;").replace("'", "&#39;")
        if name in _TAG_BODY:
            return self.render(tag.contents)
        if name not in _HTML:
            return escape(str(tag))
        if tag.self_closing:
            if tag.wiki_markup or name in ("br", "hr"):
                return "<br>"
            return f"<{name}{_attributes(tag)}>" if tag.implicit else ""  # HTML lets a cell's end tag be left out.
        self._tables += name == "table"
        inner = self._cells(tag) if tag.wiki_markup and name in ("table", "tr") else self.render(tag.contents)
        self._tables -= name == "table"
        return f"<{name}{_attributes(tag)}>{inner}</{name}>"

    def _cells(self, tag: Tag) -> str:
        """The rows or cells in a table or row. A template between them may stand for more, which cannot be known."""
        children = [node for node in tag.contents.nodes if isinstance(node, Tag)]
        return "".join(self._caption(child) if _is_caption(child) else self._tag(child) for child in children)

    def _caption(self, tag: Tag) -> str:
        text = self.render(tag.contents)
        return f"<caption>{text if tag.attributes else text.removeprefix('+')}</caption>"


def _is_caption(tag: Tag) -> bool:
    """The parser takes one for a cell."""
    return tag.tag == "td" and str(tag).startswith("|+")


def _attributes(tag: Tag) -> str:
    pairs = ((str(each.name).strip(), str(each.value or "")) for each in tag.attributes)
    return "".join(f' {name}="{escape(value)}"' for name, value in pairs if re.fullmatch(r"[a-zA-Z-]+", name))
