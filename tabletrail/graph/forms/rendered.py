"""What the browser notes in a page that it stores, and the keys of the pages that only it can reach."""

from html import escape

from tabletrail.extract.html.document import Document
from tabletrail.graph.forms import selection
from tabletrail.graph.forms.fields import attribute
from tabletrail.graph.requests import is_form_key, selection_of

DIVIDES = "data-tabletrail-divides"
"""An attribute of each drop-down list whose script showed other rows."""
UNCHANGED, ENDED, UNREACHED = "unchanged", "ended", "unreached"
"""What came of pressing and scrolling. Otherwise the note is the position in the JSON at which the list goes on."""

_REST = "tabletrail-rest"


def note_of_rest(rest: str) -> str:
    return f'<meta name="{_REST}" content="{escape(rest)}">'


def rest_of_list(document: Document) -> str:
    """Nothing for a page whose list the browser did not follow."""
    notes = document.tree.css(f"meta[name={_REST}]") if document.mentions(_REST.encode()) else []
    return attribute(notes[-1], "content") if notes else ""


def in_browser(key: str) -> dict[str, str]:
    """What to add to a page's selection, before all that the browser is to do on that page."""
    route = "" if is_form_key(key) else key.partition("#")[2]
    return {selection.BROWSER: selection_of(key).get(selection.BROWSER) or route or "1"}


def next_batch(key: str, position: str) -> str:
    number = selection.position(key)[1] + 1
    return selection.extended(key, in_browser(key) | {selection.PAGE: str(number), selection.JSON: position})


def wanted(key: str, loaded: str) -> tuple[dict[str, str], str]:
    """The options to pick on the page with the key `loaded`, and the position in its JSON, to show the page `key`."""
    added = selection.added_by(key, loaded)
    return selection.choices(added), added.get(selection.JSON, "")
