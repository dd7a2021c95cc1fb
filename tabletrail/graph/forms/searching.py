"""Search forms, and drop-down lists that divide a list, such as by year."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from tabletrail.errors import PageError
from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.forms import rendered, words
from tabletrail.graph.forms.controls import PageControls, label_of, names_of, script_of, with_query
from tabletrail.graph.forms.fields import (
    HtmlForm,
    Submission,
    attribute,
    encoded,
    field_label,
    form_around,
    kind_of,
    name_of,
    option_value,
    selected_option,
    short_name,
    shown_text,
    text_of,
)
from tabletrail.graph.links.address import address
from tabletrail.graph.pagers import labels
from tabletrail.graph.url_patterns import path_of

_CHROME = ("header", "nav", "footer")
_CHROME_NAME = re.compile(r"(?i)\b(?:site-?)?(?:header|footer|navbar|topbar|masthead|(?:site|global|quick)-?search)\b")
_COUNT = re.compile(r"\s*[(\[]\d[\d,. ]*[)\]]$")
_PERIOD = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PAGE_SIZES = {5, 10, 12, 15, 20, 24, 25, 30, 36, 40, 48, 50, 60, 75, 96, 100, 150, 200, 250, 300, 500, 1000}
_PAGER = re.compile(r"\b(?:next|prev\w*|first|last|page)\b")
_MOST_OPTIONS, _LONGEST_LABEL, _SHORT_PAGE = 1_000, 30, 1_500


class DropDown(NamedTuple):
    title: str
    """Its label, or else its name."""
    node: LexborNode
    options: dict[str, str]
    """The value of each label, without "All" and "Please choose"."""
    chosen: str
    """The label of the option that is shown; empty if that is "All" or "Please choose"."""
    shows_all: bool


def drop_downs(controls: PageControls) -> list[DropDown]:
    """Those that may choose which rows are listed, and that can be sent safely or were tried in the browser."""
    return [
        each for each in _candidates(controls) if rendered.DIVIDES in each.node.attrs or _can_be_sent(controls, each)
    ]


def scripted_drop_downs(controls: PageControls) -> list[DropDown]:
    """Those that may choose which rows are listed, by a script that only a browser can run."""
    return [
        each
        for each in _candidates(controls)
        if _is_for_scripts(form_around(controls.forms, each.node))
        and controls.looks_harmless(each.node)
        and not words.says(words.CHANGES_DATA, each.title, *each.options)
        and not _can_be_sent(controls, each)
    ]


def scripted_search_button(controls: PageControls) -> LexborNode | None:
    """A button in the page's main content that says that it searches, unless its form is posted."""
    found = [
        node
        for node in controls.scripted
        if words.says(words.SEARCH, label := label_of(node))
        and len(label) < _LONGEST_LABEL
        and not (words.says(words.CHANGES_DATA, label) or _in_chrome(node) or _in_record(node))
        and controls.looks_harmless(node)
        and _is_for_scripts(form_around(controls.forms, node))
    ]
    return min(found, key=lambda node: kind_of(node) != "submit", default=None)


def _is_for_scripts(form: HtmlForm | None) -> bool:
    return form is None or not (form.is_posted or form.personal_content)


def is_of_periods(drop_down: DropDown) -> bool:
    return all(map(_PERIOD.search, drop_down.options))


def _can_be_sent(controls: PageControls, drop_down: DropDown) -> bool:
    return choose(controls, [(drop_down, next(iter(drop_down.options)))]) is not None


def _candidates(controls: PageControls) -> list[DropDown]:
    if controls.is_plain:
        return []
    selects = [node for node in controls.document.tree.tags("select") if not _in_chrome(node)]
    headers = {text_of(node).casefold() for node in controls.document.tree.tags("th")} if selects else set()
    found = [each for node in selects if (each := _drop_down(controls, node)) and _divides(each, headers)]
    # Two with the same options are the ends of a range, whose pairs would list each row many times.
    uses = Counter(frozenset(each.options) for each in found)
    return [each for each in found if uses[frozenset(each.options)] == 1]


def choose(controls: PageControls, choices: Sequence[tuple[DropDown, str]]) -> Submission | None:
    """Picks an option, by its label, in each of these drop-down lists, and sends their form."""
    values = {name_of(each.node): each.options[label] for each, label in choices if name_of(each.node)}
    last, label = choices[-1]
    form, effect = form_around(controls.forms, last.node), controls.effect(last.node, last.options[label])
    if form and not effect.url and (button := search_button(controls, form)):
        return controls.press(button, values)
    if effect.is_unclear or words.says(words.CHANGES_DATA, *effect.calls[:1], *names_of(last.node)):
        return None
    if effect.url or (not values and re.match(r"[/?]|http", last.options[label])):
        # A list of addresses is a menu, unless they are periods or the values of one parameter.
        divides = is_of_periods(last) or effect.url.endswith(f"={last.options[label]}")
        submission = Submission(effect.url or last.options[label]) if divides else None
    elif url := attribute(last.node, "hx-get"):
        sent = dict(form.entries if form and not form.is_posted else ()) | values
        submission = Submission(with_query(url, encoded(controls.document, list(sent.items())))) if values else None
    elif form and not form.personal_content and (effect.submits or not (form.is_posted or form.buttons)):
        submission = form.submit(values | effect.values, action=effect.action)
    else:
        submission = None
    return submission if submission and controls.only_reads(submission) else None


def search_form(controls: PageControls) -> tuple[HtmlForm, LexborNode] | None:
    """The form in the page's main content that searches, and its button. Of several, the one with most fields."""
    found = [
        (form, button)
        for form in controls.forms
        if (button := search_button(controls, form)) and not _in_chrome(button) and controls.press(button)
    ]
    return max(found, key=lambda pair: len(pair[0].inputs), default=None)


def search_button(controls: PageControls, form: HtmlForm) -> LexborNode | None:
    """One that says that it searches; else one that shows; else the only one of a form that can only be a search."""
    scripted = [node for node in controls.scripted if script_of(node) != ";" and len(label_of(node)) < _LONGEST_LABEL]
    buttons = [
        node
        for node in (*form.buttons, *(node for node in scripted if form_around([form], node)))
        if not (words.says(words.CHANGES_DATA, label_of(node), *names_of(node)) or _in_record(node))
    ]
    buttons.sort(key=_in_chrome)  # One form may span the page, with the search box of the whole site.
    plain = [each for each in buttons if kind_of(each) in ("submit", "image") and not _is_in_pager(each)]
    plain = list({each.mem_id: each for each in plain}.values())
    found = [
        *(each for each in buttons if words.says(words.SEARCH, label_of(each))),
        *(each for each in buttons if words.says(words.SEARCH, *names_of(each))),
        *(each for each in plain if words.says(words.SHOW if form.inputs else words.ALL, label_of(each))),
    ]
    if found or len(plain) != 1 or not form.inputs or any(kind_of(each) in ("email", "tel") for each in form.inputs):
        return next(iter(found), None)
    only_chooses = all(kind_of(each) == "select" for each in form.inputs) and words.says(
        words.SUBMIT, label_of(plain[0])
    )
    return plain[0] if not form.is_posted or only_chooses or _is_called_a_search(form) else None


def fill_in(form: HtmlForm, given: Mapping[str, str]) -> dict[str, str]:
    """The user's values by the fields' own names, with each option's label turned into its value.

    Raises PageError if the form has no such field or option.
    """
    values = {}
    for wanted, value in given.items():
        if (field := form.field(wanted)) is None:
            known = ", ".join(
                dict.fromkeys(field_label(form.document, each) or short_name(each) for each in form.inputs)
            )
            raise PageError(f"the form has no field {wanted!r}; it has {known or 'none'}")
        if kind_of(field) == "select":
            options = field.css("option")
            matches = [each for each in options if option_value(each) == value]
            matches += [each for each in options if _option_label(each).casefold() == value.casefold()]
            if not matches:
                known = ", ".join(map(_option_label, options[:8]))
                raise PageError(f"a value for {wanted!r} is not among the field's options, which begin {known}")
            value = option_value(matches[0])
        values[name_of(field)] = value
    return values


def form_with(controls: PageControls, fields: Collection[str]) -> HtmlForm | None:
    """The form that has most of these fields."""
    return max(controls.forms, key=lambda form: sum(form.field(name) is not None for name in fields), default=None)


def is_set_by_url(drop_down: DropDown, url: str) -> bool:
    """Whether the address itself asks for the option that is shown, as when a user has picked it."""
    parts = re.split("[/?&=.]", unquote(without_fragment(path_of(url))).casefold())
    wanted = {name_of(drop_down.node), drop_down.chosen, drop_down.options.get(drop_down.chosen, "")}
    return any(each.casefold() in parts for each in wanted if each)


def filters_the_page(controls: PageControls, drop_down: DropDown) -> bool:
    """Whether it is about the rows beside it. Others lead to other pages, or belong to a search not yet made."""
    form = form_around(controls.forms, drop_down.node)
    has_boxes = form and any(kind_of(field) in ("text", "search") for field in form.inputs)
    if has_boxes and not drop_down.node.css_first("[selected]"):
        return False
    submission = choose(controls, [(drop_down, next(iter(drop_down.options)))])
    target = (submission and controls.document.link(submission.href)) or controls.document.url
    is_same_page = address(target).path.rstrip("/") == address(controls.document.url).path.rstrip("/")
    return is_same_page or "hx-get" in drop_down.node.attrs or (not has_boxes and is_of_periods(drop_down))


def is_search_page(controls: PageControls, form: HtmlForm) -> bool:
    """Whether the form is what the page is for. Otherwise it is the search box that every page of a site has."""
    document = controls.document
    boxes = [field for field in form.inputs if kind_of(field) not in ("radio", "checkbox")]
    titles = [address(document.url).path, *map(text_of, document.tree.css("title, h1"))]
    if words.says(words.SEARCH, *titles):
        return True
    return len(shown_text(document)) < _SHORT_PAGE or (len(boxes) > 2 and len(controls.forms) <= 3)


def _drop_down(controls: PageControls, node: LexborNode) -> DropDown | None:
    options = [each for each in node.css("option") if "disabled" not in each.attrs]
    shown = selected_option(node)
    if "disabled" in node.attrs or not 2 <= len(options) <= _MOST_OPTIONS:
        return None
    labelled: dict[str, str] = {}
    chosen = ""
    for option in (each for each in options if not _is_no_choice(each, is_first=each.mem_id == options[0].mem_id)):
        label = _option_label(option)
        label = f"{label} ({option_value(option)})" if label in labelled else label
        labelled[label] = option_value(option)
        chosen = label if shown and option.mem_id == shown.mem_id else chosen
    name = re.sub(r"^(?:ddl|cbo|cmb|sel|drp|lst)(?=[A-Z_])_?", "", short_name(node))
    title = field_label(controls.document, node) or name or "Choice"
    title = re.sub(r"(?i)^(?:select|choose|filter by|pick)(?: an?| the)? +", "", title)
    shows_all = not chosen and (shown is None or not words.says(words.CHOOSE, text_of(shown)))
    return DropDown(title, node, labelled, chosen, shows_all)


def _is_no_choice(option: LexborNode, *, is_first: bool) -> bool:
    label, value = text_of(option), option_value(option)
    if not value or not any(map(str.isalnum, label)) or value.lower() in ("all", "any", "*", "%"):
        return True
    is_whole_label = bool(words.ALL.fullmatch(label.casefold().strip(" -()[]<>*")))
    return is_whole_label or (is_first and (words.says(words.ALL, label) or words.says(words.CHOOSE, label)))


def _divides(drop_down: DropDown, headers: set[str]) -> bool:
    options = list(drop_down.options)
    if len(options) < 2 or words.says(words.PRESENTATION, drop_down.title, short_name(drop_down.node)):
        return False
    numbers = [re.match(r"\D{0,12}(\d{1,4})\b", label) for label in options]
    if all(found and int(found[1]) in _PAGE_SIZES for found in numbers):
        return False
    names_columns = sum(label.casefold() in headers for label in options) * 2 >= len(options)
    return not (names_columns or _in_record(drop_down.node) or words.says(words.OVERLAPPING, *options))


def _in_record(node: LexborNode) -> bool:
    """Whether its table row has a neighbour with the same controls, which a row of a form's layout has not."""

    def controls_in(row: LexborNode) -> list[str]:
        return [re.sub(r"\d+", "", name_of(each) or script_of(each)) for each in row.css("input, select, button, a")]

    row = next((each for each in ancestors(node) if each.tag == "tr"), None)
    if row is None:
        return False
    near = (row.next, row.next and row.next.next, row.prev, row.prev and row.prev.prev)  # Blank text may lie between.
    return any(each and each.tag == "tr" and controls_in(each) == controls_in(row) for each in near)


def _option_label(option: LexborNode) -> str:
    return _COUNT.sub("", text_of(option))


def _in_chrome(node: LexborNode) -> bool:
    for each in ancestors(node):
        if each.tag in ("main", "body"):
            return False
        if each.tag in _CHROME or _CHROME_NAME.fullmatch(attribute(each, "id") or attribute(each, "class")):
            return not any(outer.tag == "main" for outer in ancestors(each))
    return False


def _is_in_pager(button: LexborNode) -> bool:
    return labels.step(label_of(button)) in ("next", "more", "back", "number") or words.says(_PAGER, *names_of(button))


def _is_called_a_search(form: HtmlForm) -> bool:
    names = [attribute(form.node, name) for name in ("id", "name", "class", "role", "action", "aria-label")]
    headings = [text_of(node) for node in form.document.tree.css("h1, legend")]
    return words.says(words.SEARCH, *names, *headings)
