"""Whether a page that shows no table would show one in a browser."""

import re

from tabletrail.extract.html.document import Document
from tabletrail.extract.model import Page
from tabletrail.graph.forms.fields import shown_text
from tabletrail.graph.forms.offers import main_lists

NEEDS_SCRIPTS = "a page needs scripts to show its rows; --render runs them"

_APP_ROOT = ", ".join(f"{root}:empty" for root in ("#root", "#app", "#__next", "#__nuxt", "app-root", "[ng-view]"))
_FILLED_FROM_URL = "table[data-ajax], table[data-url], table[data-source]"
_MAKES_ROWS = re.compile(r"\.insertRow\(|createElement\(.t[rd].\)|<t[rd][ >]|new Tabulator|agGrid|[dD]ataTable\(")
_LOADS_DATA = re.compile(r"\bfetch\(|\bajax\b|XMLHttpRequest|getJSON|\baxios\b|\.insertRow\(|\.innerHTML\b")
_PLACEHOLDER = re.compile(r"\{\{ *[\w$]+\.\w.*\}\}")  # A template's {{ ship.name }}, which a script fills in.
_SHORT_PAGE = 400


def needs_scripts(document: Document, page: Page, *, is_start: bool) -> bool:
    """A start page was chosen for its rows, so less evidence is enough there than on a page that may have none."""
    tree, lists = document.tree, main_lists(page)
    if any(len(each.rows) == 1 and sum(map(bool, map(_PLACEHOLDER.search, each.rows[0]))) > 1 for each in lists):
        return True
    if any(each.finder != "list" for each in lists) or not (scripts := tree.tags("script")):
        return False
    source = "".join(script.text() for script in scripts)
    if tree.css_first(_FILLED_FROM_URL):
        return True
    if page.empty_tables or tree.css_first("table[id]:empty"):
        return bool(_LOADS_DATA.search(source)) or (is_start and bool(tree.css_first("script[src]")))
    if any(not each.secondary and each.layout != "vertical" for each in page.tables):
        return False
    has_root = bool(tree.css_first(_APP_ROOT))
    if has_root or _MAKES_ROWS.search(source):  # Advertisements write tables too.
        return (is_start and has_root) or len(shown_text(document)) < _SHORT_PAGE
    return False
