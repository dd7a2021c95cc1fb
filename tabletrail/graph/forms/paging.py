"""The control that leads from one page of a list to the next, where that is not simply a link."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from tabletrail.extract.tables.elements import ancestors
from tabletrail.graph.forms import words
from tabletrail.graph.forms.controls import (
    PageControls,
    descriptions_of,
    is_disabled,
    is_position,
    label_of,
    names_a_position,
    names_of,
    plain_href,
    script_of,
)
from tabletrail.graph.forms.fields import (
    Submission,
    attribute,
    children,
    field_label,
    form_around,
    kind_of,
    name_of,
    option_value,
    text_of,
)
from tabletrail.graph.pagers import labels
from tabletrail.graph.pagers.markup import WIDGET_CLASS, names_around, pager_links

_ELLIPSIS = r"(?:\.\.\.|…)"
_NEXT_NAME = re.compile(
    r"\b(?:btn|lnk|img|cmd)?(?:next|nextpage|forward)\b|\b(?:arrow|chevron|angle) (?:right|forward)\b"
)
_MORE_NAME = re.compile(r"(?:load|fetch|get)[-_]?more|more[-_]?(?:posts|items|results|rows)", re.IGNORECASE)
_OTHER_WAY = re.compile(r"\b(?:last|first|prev\w*|back|month|week|day|year|step|slide|carousel|record)\b")
_MORE_OF_SOMETHING_ELSE = re.compile(r"\b(?:read|learn|less|info|detail|filter|option|about|lesen|erfahren|savoir)")
_STEPS = re.compile(r"\b(?:step|wizard|schritt|[ée]tape|paso)\b")
_PAGING = re.compile(r"pag(?:e|in)|offset|seite", re.IGNORECASE)
_POSITION_TEXT = re.compile(r"\d ?(?:[-–/]|[^\W\d]{1,4}) ?\d|\d \d")
_GRID_PAGE = re.compile(r"""__doPostBack\(['"]([^'"]+)['"], *['"]Page\$(\w+)""")
_PRIMEFACES_LIST = re.compile(r"""\bid: *["']([^"']+)["'], *paginator: *\{[^}]*?\brows: *(\d+), *rowCount: *(\d+)""")
_FEWEST_LETTERS = 8
_LONGEST_LABEL, _LONGEST_PAGER, _LEVELS_UP = 60, 600, 3


class NextPage(NamedTuple):
    submission: Submission
    control: LexborNode | None
    is_guess: bool = False


def paged_lists(controls: PageControls) -> list[str]:
    """A name for each list on the page that has a pager of its own. The first list's name is empty."""
    grids = [found[1] for node in controls.scripted if (found := _GRID_PAGE.search(script_of(node)))]
    grids += [name for name, _, _ in _primefaces_lists(controls)]
    return ["", *list(dict.fromkeys(grids))[1:]]


def next_page(controls: PageControls, number: int, name: str = "", *, links: bool = False) -> NextPage | None:
    """The way from page `number` of the list with this name to the one after. With `links`, plain links count too."""
    if primefaces := _primefaces_lists(controls):
        wanted = next((each for each in primefaces if each[0] == name), primefaces[0])
        return _primefaces_page(controls, number, *wanted)
    others = set(paged_lists(controls)[1:]) - {name}
    nodes = list(controls.scripted)
    if links:
        nodes += [node for node in pager_links(controls.document) if plain_href(node) and not is_disabled(node)]
    if name or others:
        nodes = [node for node in nodes if _grid_of(node) not in others and (not name or _grid_of(node) == name)]
    unclear = []
    for node in (each for each in candidates(nodes, number) if not words.says(words.CHANGES_DATA, label_of(each))):
        if not (submission := controls.press(node)):
            unclear.append(node)
        elif _only_pages(controls, node, submission):
            return NextPage(submission, node)
    for node in unclear:
        if (submission := controls.guess_page(node, number)) and _only_pages(controls, node, submission):
            return NextPage(submission, node, is_guess=True)
    return None if name else _by_drop_down(controls, number)


def controls_to_press(controls: PageControls, number: int) -> Iterator[LexborNode]:
    """For a browser, which needs no understanding of their scripts. The likeliest comes first."""
    in_content = [node for node in controls.scripted if all(each.tag != "aside" for each in ancestors(node))]
    for node in candidates(in_content, number):
        form = form_around(controls.forms, node) if kind_of(node) in ("submit", "image") else None
        is_harmless = controls.looks_harmless(node) and not words.says(words.CHANGES_DATA, label_of(node))
        if not is_harmless or (_is_sentinel(node) and node.tag not in ("a", "button")):
            continue
        if not form or (not form.personal_content and _only_pages(controls, node, form.submit({}))):
            yield node
    if option := _next_option(controls, number):
        yield option


def letters(controls: PageControls) -> dict[str, Submission]:
    """The controls of an A to Z."""
    nodes = {label: node for node in controls.scripted if len(label := label_of(node)) == 1 and label.isalpha()}
    sent = {label: controls.press(node) for label, node in nodes.items()} if len(nodes) >= _FEWEST_LETTERS else {}
    return {label: submission for label, submission in sent.items() if submission}


def is_named_for_pages(controls: PageControls, select: LexborNode) -> bool:
    names = (name_of(select), attribute(select, "id"), field_label(controls.document, select))
    return any(is_position(name) or _PAGING.search(name) for name in names)


def onward_controls(controls: PageControls, number: int) -> Iterator[LexborNode]:
    """Those that plainly offer a later page, whether or not they can be followed."""
    if any(number * size >= total for _, size, total in _primefaces_lists(controls)):
        return
    for node in candidates(controls.scripted, number):
        label = label_of(node)
        is_plain = labels.step(label) in ("next", "number") or (
            words.says(words.LOAD, label) and words.says(words.LOAD_MORE, label)
        )
        if (
            is_plain
            or kind_of(node) == "image"
            or _names_loading_more(node)
            or _grid_of(node)
            or _PAGING.search(names_around(node))
        ):
            yield node


def candidates(nodes: list[LexborNode], number: int) -> Iterator[LexborNode]:
    """The likeliest first. A page's number comes before "Next", which on some sites leaps to the next ten pages."""
    labelled = [(node, label) for node in nodes if len(label := label_of(node)) <= _LONGEST_LABEL or _is_sentinel(node)]
    yield from (node for node, label in labelled if _is_number(node, label, number))
    for is_of_kind in (_is_next, _is_arrow, _loads_more):
        found = [(node, label) for node, label in labelled if is_of_kind(node, label) and not _in_widget(node)]
        # A pager is shown at most twice, with at most two arrows. More of them are the "More" of each record.
        if len(found) <= (4 if is_of_kind is _is_arrow else 2):
            yield from (node for node, label in sorted(found, key=lambda pair: len(pair[1])))
        if is_of_kind is _is_next:
            yield from (node for node, label in labelled[::-1] if _leaps_on(node, label, number))


def _is_number(node: LexborNode, label: str, number: int) -> bool:
    if grid_page := _GRID_PAGE.search(script_of(node)):
        return grid_page[2] == str(number + 1)
    if labels.step(label) != "number" or _in_widget(node):
        return False
    if (shown := labels.number(label)) == number + 1:
        return _stands_in(node, rf"(?<!\d){number}\W+{shown}(?!\d)")
    size, left_over = divmod(shown - 1, max(number, 1))  # A pager may name the rows instead: 1-10, 11-20.
    return size > 1 and not left_over and _stands_in(node, rf"(?<!\d){shown - size} ?[-–] ?{shown - 1}\W+{shown} ?[-–]")


def _leaps_on(node: LexborNode, label: str, number: int) -> bool:
    """Whether it is the "…" after the last number that the pager shows."""
    return bool(re.fullmatch(_ELLIPSIS, label)) and _stands_in(node, rf"(?<!\d){number}[\s\])|]*{_ELLIPSIS}")


def _is_next(node: LexborNode, label: str) -> bool:
    if grid_page := _GRID_PAGE.search(script_of(node)):
        return grid_page[2] == "Next"
    if "next" in map(labels.step, (label, *descriptions_of(node))) or "next" in attribute(node, "rel").split():
        return True
    names = [*names_of(node), script_of(node), attribute(node.parent or node, "class"), label if "_" in label else ""]
    is_named_so = words.says(_NEXT_NAME, *names) or "next" in map(labels.step, words.in_words(*names_of(node)).split())
    says_load = words.says(words.LOAD, label) and not words.says(_OTHER_WAY, label) and not plain_href(node)
    if says_load and "next" in map(labels.step, label.split()):  # "Show the next 10"
        return True
    return is_named_so and not words.says(_OTHER_WAY, *names) and len(label.split()) <= 3


def _is_arrow(node: LexborNode, label: str) -> bool:
    is_arrow = labels.step(label) == "more" and not any(map(str.isalpha, label))
    names = (*names_of(node), *descriptions_of(node), script_of(node))
    return is_arrow and "|" not in label and not words.says(_OTHER_WAY, *names)


def _loads_more(node: LexborNode, label: str) -> bool:
    if _is_sentinel(node) or _names_loading_more(node):
        return True
    if any(name in node.attrs for name in ("aria-expanded", "aria-haspopup", "data-toggle", "data-bs-toggle")):
        return False
    url = attribute(node, "hx-get") or attribute(node, "data-url")
    if names_a_position(url):  # The label may be in any language.
        return labels.step(label) in ("", "more") and "sort" not in url and not any(map(str.isdigit, label[:1]))
    return (
        words.says(words.LOAD_MORE, label) and not words.says(_MORE_OF_SOMETHING_ELSE, label) and not plain_href(node)
    )


def _names_loading_more(node: LexborNode) -> bool:
    return bool(_MORE_NAME.search(" ".join([*names_of(node), script_of(node)])))


def _is_sentinel(node: LexborNode) -> bool:
    """An element that fetches more of the list when it is scrolled into view, or only says where more is."""
    attributes = node.attributes
    trigger = attributes.get("hx-trigger") or attributes.get("data-hx-trigger") or ""
    if "revealed" in trigger or "intersect" in trigger:
        return True
    if node.tag == "turbo-frame":
        return names_a_position(attribute(node, "src"))
    return any(attributes.get(name) for name in ("data-next-url", "data-next-page", "data-next"))


def _only_pages(controls: PageControls, node: LexborNode, submission: Submission) -> bool:
    """The "Next" of a questionnaire or an order posts a form too. So a form with inputs must show signs of a pager."""
    form = form_around(controls.forms, node)
    if form is None or (submission.posted is None and kind_of(node) not in ("submit", "image")):
        return True
    if words.says(_STEPS, attribute(form.node, "action"), *(name for name, _ in form.entries)):
        return False
    if not form.inputs or not any(map(str.isalpha, label_of(node))):
        return True
    names = [script_of(node), *names_of(node), names_around(node)]
    names += [name for name, _ in form.entries if is_position(name)]
    is_search = any(words.says(words.SEARCH, label_of(button), name_of(button)) for button in form.buttons)
    return is_search or any(map(_PAGING.search, names)) or _stands_in(node, _POSITION_TEXT.pattern)


def _by_drop_down(controls: PageControls, number: int) -> NextPage | None:
    option = _next_option(controls, number)
    if not (option and (select := option.parent) and (form := form_around(controls.forms, select))):
        return None
    value = option_value(option)
    submission = form.submit({name_of(select): value} | controls.effect(select, value).values)
    is_safe = name_of(select) and not form.personal_content and controls.only_reads(submission)
    return NextPage(submission, None) if is_safe else None


def _next_option(controls: PageControls, number: int) -> LexborNode | None:
    """The next page's option, in a drop-down list of the pages."""
    for select in () if controls.is_plain else controls.document.tree.tags("select"):
        options = children(select)[number - 1 : number + 1]
        is_in_order = [labels.number(text_of(each)) for each in options] == [number, number + 1]
        if is_in_order and is_named_for_pages(controls, select):
            return options[1]
    return None


def _primefaces_lists(controls: PageControls) -> list[tuple[str, int, int]]:
    """The id, the page size and the length of each. Their pagers have no markup that says what they send."""
    if not controls.forms or not controls.document.tree.css_first(".ui-paginator"):
        return []
    source = "".join(script.text() for script in controls.document.tree.tags("script"))
    return [(name, int(size), int(total)) for name, size, total in _PRIMEFACES_LIST.findall(source)]


def _primefaces_page(controls: PageControls, number: int, name: str, size: int, total: int) -> NextPage | None:
    node = next((each for each in controls.document.tree.css("[id]") if attribute(each, "id") == name), None)
    form = form_around(controls.forms, node) if node else None
    if form is None or form.personal_content or not 0 < number * size < total:
        return None
    faces = "jakarta.faces" if "jakarta.faces.ViewState" in dict(form.entries) else "javax.faces"
    values = {f"{faces}.{part}": name for part in ("source", "partial.execute", "partial.render")}
    values |= {f"{faces}.partial.ajax": "true", name: name}
    values |= {f"{name}_first": str(number * size), f"{name}_rows": str(size)}
    values |= {f"{name}_{flag}": "true" for flag in ("pagination", "skipChildren", "encodeFeature")}
    return NextPage(form.submit(values)._replace(headers=(("Faces-Request", "partial/ajax"),)), None)


def _grid_of(node: LexborNode) -> str:
    found = _GRID_PAGE.search(script_of(node))
    return found[1] if found else ""


def _in_widget(node: LexborNode) -> bool:
    return bool(WIDGET_CLASS.search(names_around(node)))


def _stands_in(node: LexborNode, pattern: str) -> bool:
    """Whether the text around a control, with the labels of buttons, holds the pattern."""
    for each in (each for each in islice(ancestors(node), _LEVELS_UP) if each.tag != "body"):
        texts = (
            attribute(inner, "value") if inner.tag == "input" and kind_of(inner) != "hidden" else inner.text_content
            for inner in each.traverse(include_text=True)
        )
        text = " ".join(" ".join(filter(None, texts)).split())
        if re.search(pattern, text if len(text) <= _LONGEST_PAGER else ""):
            return True
    return False
