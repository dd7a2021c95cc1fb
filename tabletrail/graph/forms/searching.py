"""Search forms: which button sends one, and how the user's values fill it in."""

import re
from collections.abc import Collection, Mapping

from selectolax.lexbor import LexborNode

from tabletrail.errors import PageError
from tabletrail.extract.tables.elements import ancestors
from tabletrail.graph.forms import words
from tabletrail.graph.forms.controls import PageControls, label_of, names_of, script_of
from tabletrail.graph.forms.fields import (
    HtmlForm,
    attribute,
    field_label,
    form_around,
    kind_of,
    name_of,
    option_value,
    short_name,
    shown_text,
    text_of,
)
from tabletrail.graph.links.address import address
from tabletrail.graph.pagers import labels

_CHROME = ("header", "nav", "footer")
_CHROME_NAME = re.compile(r"(?i)\b(?:site-?)?(?:header|footer|navbar|topbar|masthead|(?:site|global|quick)-?search)\b")
_COUNT = re.compile(r"\s*[(\[]\d[\d,. ]*[)\]]$")
_PAGER = re.compile(r"\b(?:next|prev\w*|first|last|page)\b")
_LONGEST_LABEL, _SHORT_PAGE = 30, 1_500


def search_form(controls: PageControls) -> tuple[HtmlForm, LexborNode] | None:
    """The form in the page's main content that searches, and its button. Of several, the one with most fields."""
    found = [
        (form, button)
        for form in controls.forms
        if (button := search_button(controls, form)) and not in_chrome(button) and controls.press(button)
    ]
    return max(found, key=lambda pair: len(pair[0].inputs), default=None)


def search_button(controls: PageControls, form: HtmlForm) -> LexborNode | None:
    """One that says that it searches; else one that shows; else the only one of a form that can only be a search."""
    scripted = [node for node in controls.scripted if script_of(node) != ";" and len(label_of(node)) < _LONGEST_LABEL]
    buttons = [
        node
        for node in (*form.buttons, *(node for node in scripted if form_around([form], node)))
        if not (words.says(words.CHANGES_DATA, label_of(node), *names_of(node)) or in_record(node))
    ]
    buttons.sort(key=in_chrome)  # One form may span the page, with the search box of the whole site.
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


def scripted_search_button(controls: PageControls) -> LexborNode | None:
    """A button in the page's main content that says that it searches."""
    found = [
        node
        for node in controls.scripted
        if words.says(words.SEARCH, label := label_of(node))
        and len(label) < _LONGEST_LABEL
        and not (words.says(words.CHANGES_DATA, label) or in_chrome(node) or in_record(node))
        and may_run_script(controls, node)
    ]
    return min(found, key=lambda node: kind_of(node) != "submit", default=None)


def may_run_script(controls: PageControls, node: LexborNode) -> bool:
    """Whether a browser may use a control of a search. A form that is posted is sent only without the browser."""
    form = form_around(controls.forms, node)
    return controls.looks_harmless(node) and not (form and (form.is_posted or form.personal_content))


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
            matches += [each for each in options if option_label(each).casefold() == value.casefold()]
            if not matches:
                known = ", ".join(map(option_label, options[:8]))
                raise PageError(f"a value for {wanted!r} is not among the field's options, which begin {known}")
            value = option_value(matches[0])
        values[name_of(field)] = value
    return values


def form_with(controls: PageControls, fields: Collection[str]) -> HtmlForm | None:
    """The form that has most of these fields."""
    return max(controls.forms, key=lambda form: sum(form.field(name) is not None for name in fields), default=None)


def is_search_page(controls: PageControls, form: HtmlForm) -> bool:
    """Whether the form is what the page is for. Otherwise it is the search box that every page of a site has."""
    document = controls.document
    boxes = [field for field in form.inputs if kind_of(field) not in ("radio", "checkbox")]
    titles = [address(document.url).path, *map(text_of, document.tree.css("title, h1"))]
    if words.says(words.SEARCH, *titles):
        return True
    return len(shown_text(document)) < _SHORT_PAGE or (len(boxes) > 2 and len(controls.forms) <= 3)


def in_record(node: LexborNode) -> bool:
    """Whether its table row has a neighbour with the same controls, which a row of a form's layout has not."""

    def controls_in(row: LexborNode) -> list[str]:
        return [re.sub(r"\d+", "", name_of(each) or script_of(each)) for each in row.css("input, select, button, a")]

    row = next((each for each in ancestors(node) if each.tag == "tr"), None)
    if row is None:
        return False
    near = (row.next, row.next and row.next.next, row.prev, row.prev and row.prev.prev)  # Blank text may lie between.
    return any(each and each.tag == "tr" and controls_in(each) == controls_in(row) for each in near)


def option_label(option: LexborNode) -> str:
    return _COUNT.sub("", text_of(option))


def in_chrome(node: LexborNode) -> bool:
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
