"""The things on a page that can be pressed, and what each would send if that is safe."""

import json
import re
from contextlib import suppress
from functools import cached_property
from html import unescape
from urllib.parse import parse_qsl, unquote

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.urls import without_query
from tabletrail.graph.forms import words
from tabletrail.graph.forms.fields import (
    Entry,
    HtmlForm,
    Submission,
    attribute,
    children,
    encoded,
    form_around,
    forms_of,
    kind_of,
    name_of,
    text_of,
)
from tabletrail.graph.forms.javascript import ScriptFunction, functions_in
from tabletrail.graph.forms.scripts import ScriptEffect, ScriptReader
from tabletrail.graph.links.acting import surely_acts
from tabletrail.graph.links.address import role

IN_BACKGROUND: tuple[Entry, ...] = (("X-Requested-With", "XMLHttpRequest"),)
_HTMX: tuple[Entry, ...] = (("HX-Request", "true"),)
_SCRIPTED = (
    'a[href^="javascript:" i], a[href^="#"], a:not([href]), button, [onclick], [role=button], '
    "input[type=submit i], input[type=image i], input[type=button i], "
    "[hx-get], [data-hx-get], [hx-post], [data-url], [data-next-url], [data-next-page], [data-next], turbo-frame[src]"
)
_SIGNS_OF_CONTROLS = b'<form <select button onclick javascript: hx- data- turbo- href="#"'.split()
_BARE = ":is(div, span, p):is([class*=more i], [id*=more i], .cursor-pointer)"
_SIGNS_OF_BARE_CONTROLS = b"loadmore load-more load_more show-more cursor-pointer".split()
_NO_CONTROLS = ("body", "form", "label")
_URL_ATTRIBUTE = re.compile(r"data-(?!.*(?:im[ag]|icon|thumb|target)).*|ic-(?:get|append)-from|up-href")
_LOOKS_LIKE_URL = re.compile(r"(?:https?://|[/?]|[\w./-]+\?)\S*")
_COMMAND_FIELD = re.compile(r"_?(?:action|act|cmd|command|do|op|task|mode|method)", re.IGNORECASE)
_SWITCHED_OFF = re.compile(r"disabled(?![:-])|display: *none", re.IGNORECASE)
_ASKS_FIRST = re.compile(r"confirm|(?:data|hx)-(?:turbo-)?(?:method|delete|put|patch)")


class PageControls:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.is_plain = not document.mentions(*_SIGNS_OF_CONTROLS)
        self.forms = [] if self.is_plain else forms_of(document)
        self._effects: dict[tuple[int, str], ScriptEffect] = {}

    @cached_property
    def scripted(self) -> list[LexborNode]:
        """The enabled controls that are not plain links, in document order."""
        found = {} if self.is_plain else {node.mem_id: node for node in self.document.tree.css(_SCRIPTED)}
        if self.document.mentions(b"<script") and self.document.mentions(*_SIGNS_OF_BARE_CONTROLS):
            both = self.document.tree.css(f"{_SCRIPTED}, {_BARE}")
            found = {node.mem_id: node for node in both if node.mem_id in found or _is_bare_control(node)}
        return [
            each for each in found.values() if not (each.tag in _NO_CONTROLS or plain_href(each) or is_disabled(each))
        ]

    @cached_property
    def _functions(self) -> dict[str, ScriptFunction]:
        return functions_in("\n".join(script.text() for script in self.document.tree.tags("script")))

    def effect(self, node: LexborNode, value: str = "") -> ScriptEffect:
        """What the control's script does. `value` is the option chosen in a drop-down list."""
        if (key := (node.mem_id, value)) not in self._effects:
            reader = ScriptReader(self.forms, self._functions, node, value)
            reader.read(script_of(node))
            self._effects[key] = reader.effect
        return self._effects[key]

    def press(self, node: LexborNode, values: dict[str, str] | None = None) -> Submission | None:
        """None if it is unclear what pressing sends, or if that might change anything. `values` are filled in first."""
        if not self.looks_harmless(node) or (effect := self.effect(node)).is_unclear:
            return None
        submission = self._submission(node, effect, values or {})
        return submission if submission and self.only_reads(submission) else None

    def guess_page(self, node: LexborNode, number: int) -> Submission | None:
        """For a pager's control whose script is elsewhere: by the URL that it is given, or by the form's one hidden
        field for the page. `number` is that of the page that is shown."""
        if not self.looks_harmless(node) or (effect := self.effect(node)).is_unclear:
            return None
        in_data = (value or "" for name, value in node.attributes.items() if is_position(name.removeprefix("data-")))
        given, submission = [*effect.unknown_arguments, *in_data], None
        hidden = {name_of(each): form for form in self.forms for each in form.fields if kind_of(each) == "hidden"}
        names = [name for name in hidden if is_position(name) or name == "p"]
        if len(urls := list(filter(_LOOKS_LIKE_URL.fullmatch, given))) == 1:
            submission = Submission(urls[0])
        elif len(names) == 1:
            form, numbers = hidden[names[0]], set(filter(str.isdecimal, given))
            if not numbers and dict(form.entries)[names[0]] == str(number):
                numbers = {str(number + 1)}
            submission = _sent(form, {names[0]: numbers.pop()}, None, "") if len(numbers) == 1 else None
        return submission if submission and self.only_reads(submission) else None

    def looks_harmless(self, node: LexborNode) -> bool:
        """By its names and its script. Its label may be a record's name, so that is for the caller to judge."""
        if any(_ASKS_FIRST.search(name) for name in node.attributes) or "confirm" in script_of(node).lower():
            return False
        return not words.says(words.CHANGES_DATA, *names_of(node), *_script_words(self.effect(node)))

    def only_reads(self, submission: Submission) -> bool:
        url = self.document.link(submission.href)
        if not url or surely_acts(url):
            return False
        if submission.posted is None:
            return True
        # The body of a postback has every field of the page, so only the usual names for a command count there.
        commands = [value for name, value in submission.posted if _COMMAND_FIELD.fullmatch(name)]
        return not words.says(words.CHANGES_DATA, *commands, unquote(without_query(url)).rstrip("/").split("/")[-1])

    def _submission(self, node: LexborNode, effect: ScriptEffect, values: dict[str, str]) -> Submission | None:
        if in_background := self._by_attributes(node):
            return in_background
        if effect.url:
            return Submission(effect.url, headers=IN_BACKGROUND if effect.loads else ())
        own_form = form_around(self.forms, node)
        if own_form and kind_of(node) in ("submit", "image") and not _replaces_the_press(node, effect):
            kept = {name: value for name, value in effect.values.items() if not name.startswith("__EVENT")}
            return _sent(own_form, values | kept, node, effect.action)
        if effect.submits:
            posted = [form for form in self.forms if form.is_posted]
            form = effect.form or own_form or (posted[0] if len(posted) == 1 else None)
            return _sent(form, values | effect.values, None, effect.action) if form else None
        return Submission(href) if (href := plain_href(node)) else None

    def _by_attributes(self, node: LexborNode) -> Submission | None:
        """For htmx, Turbo, and the many buttons that keep their URL in a data attribute."""
        attributes = {name.replace("data-hx-", "hx-"): value or "" for name, value in node.attributes.items()}
        if url := attributes.get("hx-get") or attributes.get("hx-post"):
            entries, headers = self._htmx_entries(node, attributes), (*_HTMX, *_inherited_json(node, "hx-headers"))
            if "hx-get" in attributes:
                return Submission(with_query(url, encoded(self.document, entries)), headers=headers)
            form = form_around(self.forms, node)
            if form and form.personal_content:
                return None
            sent = dict(form.entries if form else ()) | dict(entries)
            return Submission(url, list(sent.items()), headers)
        if node.tag == "turbo-frame":
            return Submission(attributes["src"] or "", headers=(("Turbo-Frame", attributes.get("id", "")),))
        for name, url in attributes.items():
            if _URL_ATTRIBUTE.fullmatch(name) and _LOOKS_LIKE_URL.fullmatch(url):
                query = "" if names_a_position(url) else encoded(self.document, _data_positions(node))
                return Submission(with_query(url, query), headers=IN_BACKGROUND)
        return None

    def _htmx_entries(self, node: LexborNode, attributes: dict[str, str]) -> list[Entry]:
        entries = [(name_of(node), attribute(node, "value"))] if name_of(node) else []
        included = attributes.get("hx-include", "")
        for form in self.forms:
            if included and not form.personal_content:
                is_whole = included in (f"#{attribute(form.node, 'id')}", "closest form", "form")
                entries += [entry for entry in form.entries if is_whole or entry[0] in included]
        return list(dict([*entries, *_inherited_json(node, "hx-vals")]).items())


def script_of(node: LexborNode) -> str:
    href = attribute(node, "href").strip()
    in_href = unquote(href[11:]) if href.lower().startswith("javascript:") else ""
    handler = attribute(node, "onchange" if node.tag == "select" else "onclick")
    return f"{re.sub(r'(?i)^ *javascript:', '', handler)};{in_href}"


def plain_href(node: LexborNode) -> str:
    """A link's address, unless that only stands in for a script."""
    href = attribute(node, "href").strip()
    return "" if href.lower().startswith(("#", "javascript:")) else href


def label_of(node: LexborNode) -> str:
    """What a visitor reads on a control, or is told of its picture."""
    shown = attribute(node, "value") if node.tag == "input" and kind_of(node) != "image" else text_of(node)
    return shown.strip() or next(filter(None, descriptions_of(node)), "")


def descriptions_of(node: LexborNode) -> list[str]:
    """Some servers escape these twice."""
    return [
        unescape(attribute(each, name)) for each in (node, *children(node)) for name in ("aria-label", "alt", "title")
    ]


def names_of(node: LexborNode) -> list[str]:
    """What the markup calls a control and its icon. Of a path such as `grid$ctl03$delete`, the end."""
    inner = node.css("*")[1:5] if node.tag in ("a", "button") or "role" in node.attrs else []
    names = [last_part(attribute(node, name)) for name in ("name", "id")]
    names += [attribute(each, name) for each in (node, *inner) for name in ("class", "data-testid", "data-icon")]
    names += [attribute(each, "src").rpartition("/")[2] for each in (node, *inner)]
    names += [attribute(each, "href").rpartition("#")[2] for each in inner if each.tag == "use"]
    return [*names, attribute(node, "value") if node.tag == "button" else ""]


def last_part(name: str) -> str:
    return re.split(r"[$:]|_ctl\d+_", name)[-1]


def is_disabled(node: LexborNode) -> bool:
    for each in filter(None, (node, node.parent)):
        attributes = each.attributes
        if "disabled" in attributes or attributes.get("aria-disabled") == "true" or "hidden" in attributes:
            return True
        if _SWITCHED_OFF.search(f"{attributes.get('class')} {attributes.get('style')}"):
            return True
    return node.tag == "input" and script_of(node).strip(" ;") == "return false"


def is_position(name: str) -> bool:
    """Whether a field's name is one for a page's number or an offset."""
    return role(re.sub(r"^(hdn|hid|hf|txt|ddl)_?", "", last_part(name)), "2") == "position"


def names_a_position(url: str) -> bool:
    return any(is_position(name) for name, _ in parse_qsl(url.partition("?")[2]))


def _is_bare_control(node: LexborNode) -> bool:
    """Whether an element that a script elsewhere may listen to offers more, and is no wrapper and no closing word."""
    is_wrapper = any(each.css_first("a, button, input, div, p") for each in children(node))
    if is_wrapper or any(each.tag in ("a", "button") for each in ancestors(node)):
        return False
    return words.says(words.LOAD_MORE, text := text_of(node)) and not words.says(words.NO, text)


def _sent(form: HtmlForm, values: dict[str, str], button: LexborNode | None, action: str) -> Submission | None:
    return None if form.personal_content else form.submit(values, button, action)


def _replaces_the_press(button: LexborNode, effect: ScriptEffect) -> bool:
    """Whether a submit button's script posts the page back in another control's name."""
    return effect.values.get("__EVENTTARGET", name_of(button)) != name_of(button)


def _script_words(effect: ScriptEffect) -> list[str]:
    names = [last_part(name) for name in effect.values]
    values = [value if name == "__EVENTARGUMENT" else last_part(value) for name, value in effect.values.items()]
    # The page's own helpers, such as `updateCounter`, are judged by what they set, and the DOM's methods not at all.
    return [*(name for name in effect.calls[:1] if "." not in name), *names, *values, effect.action]


def _data_positions(node: LexborNode) -> list[Entry]:
    """`data-page="1"` is the page that is shown, and any other value is where to go on."""
    entries = []
    for attribute_name, value in node.attributes.items():
        name = attribute_name.removeprefix("data-").removeprefix("next-").removeprefix("current-")
        if attribute_name.startswith("data-") and value and is_position(name) and not _LOOKS_LIKE_URL.fullmatch(value):
            entries.append((name, "2" if "pag" in name and value == "1" else value))
    return entries[:1]


def _inherited_json(node: LexborNode, name: str) -> list[Entry]:
    """The entries of an htmx attribute, on the control and around it."""
    entries: dict[str, str] = {}
    for each in reversed([node, *ancestors(node)]):
        with suppress(ValueError, AttributeError):
            given = json.loads(attribute(each, name) or attribute(each, f"data-{name}"))
            entries |= {key: str(value) for key, value in given.items()}
    return list(entries.items())


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url
