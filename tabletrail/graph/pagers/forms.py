"""The links that a pager's buttons or drop-down list stand for, where it is a GET form."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document
from tabletrail.graph.forms.controls import is_position, label_of
from tabletrail.graph.forms.fields import forms_of, kind_of, name_of, option_value

_MOST_FIELDS = 200


def form_links(document: Document) -> Iterator[tuple[str, str, LexborNode]]:
    """The label, `href` and element of each way to send a form that names a page or an offset."""
    for form in forms_of(document):
        if form.is_posted or form.personal_content or len(form.fields) > _MOST_FIELDS:
            continue
        positions = [field for field in form.fields if is_position(name_of(field))]
        for button in form.buttons if positions else ():
            if (submission := form.submit({}, button)).posted is None:
                yield label_of(button), submission.href, button
        for select in (field for field in positions if kind_of(field) == "select"):
            for option in select.css("option:not([selected], [disabled])"):
                yield option.text(), form.submit({name_of(select): option_value(option)}).href, option
