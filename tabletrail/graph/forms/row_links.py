"""Turns the controls that open rows into links of those rows."""

from dataclasses import replace

from tabletrail.extract.html.document import Document
from tabletrail.extract.model import Link, Page
from tabletrail.graph.forms import selection
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.fields import text_of
from tabletrail.graph.forms.rows import RowControl, row_controls

DOUBTFUL_ROWS = "rows have controls that might do more than open them, so those were not pressed"

_PLACEHOLDER = "/tabletrail-row/"


class RowLinks:
    """Lets the finders of records see the controls that open rows, by marking them as links."""

    def __init__(self, controls: PageControls, key: str) -> None:
        self._document, self._key = controls.document, key
        self._openers, self.has_doubtful = row_controls(controls)

    def __bool__(self) -> bool:
        return bool(self._openers)

    def marked(self) -> Document:
        """A copy of the page, with a link in place of each control."""
        copy = replace(self._document, tree=self._document.tree.clone())
        for number, row in enumerate(row_controls(PageControls(copy)).openers):
            _mark_as_link(row, f"{_PLACEHOLDER}{number}")
        return copy

    def resolve(self, page: Page) -> None:
        """Gives the marks among a page's links their keys."""
        for records in page.tables:
            records.links = list(map(self._with_key, records.links))

    def _with_key(self, link: Link) -> Link:
        _, mark, number = link.url.partition(_PLACEHOLDER)
        if not (mark and number.isdecimal() and int(number) < len(self._openers)):
            return link
        row = self._openers[int(number)]
        url = self._document.link(row.submission.href) if row.submission.posted is None else None
        return Link(link.row, link.column, url or selection.opened(self._key, row.name), link.text)


def _mark_as_link(row: RowControl, href: str) -> None:
    node = row.node
    if node.tag == "a":
        node.attrs["href"] = href
    elif node.tag == "tr":
        node.attrs["data-href"] = href
    else:
        link = node.parser.create_node("a")
        link.attrs["href"] = href
        link.insert_child(text_of(node) if node.tag == "button" else "")
        if node.tag in ("input", "button"):
            node.replace_with(link)
        else:
            node.insert_child(link)
