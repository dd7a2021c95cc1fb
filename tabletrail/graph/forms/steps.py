"""Finds, on a live page, what to send for the page that a key names."""

from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from tabletrail.config.settings import FormChoice
from tabletrail.errors import PageError
from tabletrail.graph.forms import dividing, paging, searching, selection
from tabletrail.graph.forms.controls import PageControls, label_of
from tabletrail.graph.forms.fields import HtmlForm, Submission, attribute, name_of, short_name
from tabletrail.graph.forms.rows import row_controls

StepKind = Literal["page", "row", "choice", "search"]


class FormStep(NamedTuple):
    kind: StepKind
    submission: Submission
    control: LexborNode | None = None
    """The pager's control that was pressed."""
    is_guess: bool = False
    """Whether the control's script could not be read."""
    number: int = 0
    """That of the page that it leads to."""


def find_step(controls: PageControls, parent: str, key: str, given: FormChoice) -> FormStep:
    """`controls` are those of the page with the key `parent`. Raises PageError if it has no safe way to `key`."""
    added = selection.added_by(key, parent)
    name, value = next(iter(added.items()), ("", ""))
    if name.startswith(selection.PAGE):
        list_name, number = selection.position(key)
        if following := paging.next_page(controls, number - 1, list_name, links=True):
            return FormStep("page", *following, number)
    elif name.startswith(selection.OPEN):
        for row in row_controls(controls).openers:
            if row.name == value:
                return FormStep("row", row.submission)
    elif name == selection.LETTER:
        if submission := paging.letters(controls).get(value):
            return FormStep("choice", submission)
    elif given.values or given.button:
        return FormStep("search", as_given(controls, given, added))
    elif name == selection.SEARCH:
        if (search := searching.search_form(controls)) and (submission := controls.press(search[1])):
            return FormStep("search", submission)
    elif submission := _choose(controls, selection.choices(added)):
        return FormStep("choice", submission)
    raise PageError("the control that led to it is no longer on the page")


def as_given(controls: PageControls, given: FormChoice, added: dict[str, str]) -> Submission:
    """The site file's form, with one value for each of its fields. Raises PageError if it cannot be sent."""
    wanted = selection.choices(added) | selection.choices(added, selection.WITH)
    if any(value not in given.values.get(name, ()) for name, value in wanted.items()):
        raise PageError("the site file no longer gives these values")
    form = searching.form_with(controls, [*wanted, given.button])
    if form is None:
        raise PageError("the page has no form")
    if form.personal_content:
        raise PageError(f"the form has {form.personal_content}, and such a form is never sent")
    values = searching.fill_in(form, wanted)
    if given.button:
        button = _named_button(controls, form, given.button)
    elif not (button := searching.search_button(controls, form)) and len(form.buttons) > 1:
        raise PageError(f"the form has several buttons; name one as `button`: {_button_labels(form)}")
    button = button or next(iter(form.buttons), None)
    submission = controls.press(button, values) if button else form.submit(values)
    if not submission or not controls.only_reads(submission):
        raise PageError("the form's button might change something, or its script is not understood")
    return submission


def _named_button(controls: PageControls, form: HtmlForm, wanted: str) -> LexborNode | None:
    for node in (*form.buttons, *controls.scripted):
        names = (label_of(node), name_of(node), short_name(node), attribute(node, "id"))
        if wanted.casefold() in map(str.casefold, names):
            return node
    raise PageError(f"the form has no button {wanted!r}; it has {_button_labels(form) or 'none'}")


def _button_labels(form: HtmlForm) -> str:
    return ", ".join(dict.fromkeys(map(label_of, form.buttons)))


def _choose(controls: PageControls, wanted: dict[str, str]) -> Submission | None:
    by_title = {each.title: each for each in dividing.drop_downs(controls)}
    if not wanted or any(
        title not in by_title or label not in by_title[title].options for title, label in wanted.items()
    ):
        return None
    return dividing.choose(controls, [(by_title[title], label) for title, label in wanted.items()])
