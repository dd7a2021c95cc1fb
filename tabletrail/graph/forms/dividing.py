"""Drop-down lists that divide a list, such as by year."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from tabletrail.extract.tables.elements import ancestors
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.forms import paging, rendered, words
from tabletrail.graph.forms.controls import PageControls, label_of, names_of, with_query
from tabletrail.graph.forms.fields import (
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
    text_of,
)
from tabletrail.graph.forms.searching import in_chrome, in_record, may_run_script, option_label, search_button
from tabletrail.graph.links.address import address
from tabletrail.graph.pagers import labels
from tabletrail.graph.url_patterns import path_of

_PERIOD = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?")
_MARKED = re.compile(r"\b(?:active|selected|current|on)\b")
_PAGE_SIZES = {5, 10, 12, 15, 20, 24, 25, 30, 36, 40, 48, 50, 60, 75, 96, 100, 150, 200, 250, 300, 500, 1000}
_MOST_OPTIONS, _LEVELS_UP = 1_000, 4


class DropDown(NamedTuple):
    title: str
    """Its label, or else its name."""
    node: LexborNode
    options: dict[str, str]
    """The value of each label, without "All" and "Please choose"."""
    chosen: str
    """The label of the option that is shown; empty if that is "All" or "Please choose"."""
    shows_all: bool
    buttons: Mapping[str, LexborNode] = {}
    """By their labels, if the options are controls to press."""

    @property
    def first_choice(self) -> tuple["DropDown", str]:
        return self, next(iter(self.options))

    def option(self, label: str) -> LexborNode | None:
        return next((each for each in self.node.css("option") if option_value(each) == self.options[label]), None)


def drop_downs(controls: PageControls) -> list[DropDown]:
    """Those that may choose which rows are listed, and that can be sent safely or were tried in the browser."""
    return [
        each
        for each in _candidates(controls)
        if rendered.DIVIDES in each.node.attrs or choose(controls, [each.first_choice])
    ]


def scripted_drop_downs(controls: PageControls) -> dict[str, DropDown]:
    """By their titles, those that a browser may try."""
    return {
        each.title: each
        for each in _candidates(controls)
        if each.node.tag == "select"
        and may_run_script(controls, each.node)
        and not words.says(words.CHANGES_DATA, each.title, *each.options)
    }


def choose(controls: PageControls, choices: Sequence[tuple[DropDown, str]]) -> Submission | None:
    """Picks an option, by its label, in each of these drop-down lists, and sends their form."""
    values = {name_of(each.node): each.options[label] for each, label in choices if name_of(each.node)}
    last, label = choices[-1]
    if pressed := [each.buttons[year] for each, year in choices if year in each.buttons]:
        return controls.press(pressed[0], values)
    if last.buttons:  # That year is shown already.
        return choose(controls, choices[:-1]) if choices[:-1] else None
    form, effect = form_around(controls.forms, last.node), controls.effect(last.node, last.options[label])
    if form and values and not effect.url and (button := search_button(controls, form)):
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


def is_of_periods(drop_down: DropDown) -> bool:
    return all(map(_PERIOD.search, drop_down.options))


def is_set_by_url(drop_down: DropDown, url: str) -> bool:
    """Whether the address itself asks for the option that is shown, as when a user has picked it."""
    parts = re.split("[/?&=.]", unquote(without_fragment(path_of(url))).casefold())
    wanted = {name_of(drop_down.node), drop_down.chosen, drop_down.options.get(drop_down.chosen, "")}
    return any(each.casefold() in parts for each in wanted if each)


def filters_the_page(controls: PageControls, drop_down: DropDown) -> bool:
    """Whether it is about the rows beside it. Others lead to other pages, or belong to a search not yet made."""
    form = form_around(controls.forms, drop_down.node)
    has_boxes = form and any(kind_of(field) in ("text", "search") for field in form.inputs)
    if has_boxes and not (drop_down.buttons or drop_down.node.css_first("[selected]")):
        return False
    submission = choose(controls, [drop_down.first_choice])
    target = (submission and controls.document.link(submission.href)) or controls.document.url
    is_same_page = address(target).path.rstrip("/") == address(controls.document.url).path.rstrip("/")
    return is_same_page or "hx-get" in drop_down.node.attrs or (not has_boxes and is_of_periods(drop_down))


def _candidates(controls: PageControls) -> list[DropDown]:
    if controls.is_plain:
        return []
    selects = [node for node in controls.document.tree.tags("select") if not in_chrome(node)]
    headers = {text_of(node).casefold() for node in controls.document.tree.tags("th")} if selects else set()
    found = [each for node in selects if (each := _drop_down(controls, node)) and _divides(each, headers)]
    found = [each for each in found if not _turns_pages(controls, each)]
    # Two with the same options are the ends of a range, whose pairs would list each row many times.
    uses = Counter(frozenset(each.options) for each in found)
    found = [each for each in found if uses[frozenset(each.options)] == 1]
    return [*found, *_radio_periods(controls), *_year_buttons(controls)]


def _turns_pages(controls: PageControls, drop_down: DropDown) -> bool:
    is_counted = list(map(labels.number, drop_down.options))[:2] == [1, 2]
    return is_counted and paging.is_named_for_pages(controls, drop_down.node)


def _year_buttons(controls: PageControls) -> Iterator[DropDown]:
    """A row of controls for years does the work of a drop-down list too. Its `node` is the element around them."""
    buttons = _buttons_by_year(controls)
    if len(buttons) < 2:
        return
    first, *_, last = buttons.values()
    around_last = {each.mem_id for each in islice(ancestors(last), _LEVELS_UP)}
    for node in islice((each for each in ancestors(first) if each.mem_id in around_last), 1):
        # The year that is shown is no control, or is marked, or heads the list.
        texts = (text_of(each) for each in node.css("*") if not each.css_first("td"))
        unpressable = [text for text in dict.fromkeys(texts) if _YEAR.fullmatch(text) and text not in buttons]
        marked = [year for year, each in buttons.items() if _is_marked(each)]
        headings = " ".join(map(text_of, controls.document.tree.css("h1, h2, h3, caption")))
        shown = unpressable or marked or [year for year in buttons if year in headings]
        chosen = shown[0] if len(shown) == 1 else ""
        yield DropDown("Year", node, {year: year for year in (*buttons, chosen) if year}, chosen, False, buttons)


def _buttons_by_year(controls: PageControls) -> dict[str, LexborNode]:
    labelled = ((label_of(node), node) for node in (controls.scripted if controls.forms else ()))
    years = [(label, node) for label, node in labelled if _YEAR.fullmatch(label)]
    return {label: node for label, node in years if not (in_record(node) or in_chrome(node)) and controls.press(node)}


def _is_marked(node: LexborNode) -> bool:
    classes = (attribute(each, "class") for each in (node, node.parent) if each)
    return words.says(_MARKED, *classes) or "aria-current" in node.attrs or attribute(node, "aria-selected") == "true"


def _radio_periods(controls: PageControls) -> Iterator[DropDown]:
    """Radio buttons for periods do the work of a drop-down list. Others more often say how to search."""
    groups = defaultdict(list)
    for node in controls.document.tree.css("input[type=radio i][name]") if controls.forms else ():
        groups[name_of(node)].append((field_label(controls.document, node) or attribute(node, "value"), node))
    for group in groups.values():
        options = {label: attribute(node, "value") for label, node in group}
        chosen, node = next(((label, node) for label, node in group if "checked" in node.attrs), ("", group[0][1]))
        if len(options) > 1 and is_of_periods(found := DropDown(short_name(node), node, options, chosen, False)):
            yield found


def _drop_down(controls: PageControls, node: LexborNode) -> DropDown | None:
    options = [each for each in node.css("option") if "disabled" not in each.attrs]
    shown = selected_option(node)
    if "disabled" in node.attrs or not 2 <= len(options) <= _MOST_OPTIONS:
        return None
    labelled: dict[str, str] = {}
    chosen = ""
    for option in (each for each in options if not _is_no_choice(each, is_first=each.mem_id == options[0].mem_id)):
        label = option_label(option)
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
    return not (names_columns or in_record(drop_down.node) or words.says(words.OVERLAPPING, *options))
