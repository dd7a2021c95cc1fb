"""The names in a form request's key, which say what is wanted of a page.

| Name | Value |
|---|---|
| `search` | 1, for the search form sent blank |
| `by:TITLE` | An option of a drop-down list, or one of the site file's values for a field. It becomes a column |
| `with:FIELD` | The site file's only value for a field |
| `letter` | A letter of an A to Z |
| `page`, `page:LIST` | The number of a page of the first list, or of another |
| `open`, `open2`, ... | The row whose page is wanted, then a row on that page |
| `browser` | The page's route, or 1. What follows it is done in the browser |
| `page-json` | Where in the list's JSON this page begins |
"""

from collections.abc import Mapping

from tabletrail.graph.requests import form_key, selection_of

SEARCH, BY, WITH, LETTER, PAGE, OPEN = "search", "by:", "with:", "letter", "page", "open"
BROWSER, JSON = "browser", "page-json"


def extended(key: str, added: Mapping[str, str]) -> str:
    """The key of a page that is reached from this one. Which page of a list that was done from does not count."""
    kept = {name: value for name, value in selection_of(key).items() if not name.startswith(PAGE)}
    return form_key(key, kept | dict(added))


def opened(key: str, row: str) -> str:
    level = sum(name.startswith(OPEN) for name in selection_of(key)) + 1
    return extended(key, {OPEN if level == 1 else f"{OPEN}{level}": row})


def paged(key: str, list_name: str, number: int) -> str:
    return extended(key, {f"{PAGE}:{list_name}" if list_name else PAGE: str(number)})


def position(key: str) -> tuple[str, int]:
    """The name of the list that is being paged, and the number of this page."""
    for name, value in selection_of(key).items():
        if name.startswith(PAGE) and value.isdecimal():
            return name.partition(":")[2], int(value)
    return "", 1


def is_opened_row(key: str) -> bool:
    return OPEN in selection_of(key)


def needs_browser(key: str) -> bool:
    return BROWSER in selection_of(key)


def choices(selection: Mapping[str, str], prefix: str = BY) -> dict[str, str]:
    return {name.removeprefix(prefix): value for name, value in selection.items() if name.startswith(prefix)}


def added_by(key: str, parent: str) -> dict[str, str]:
    before = selection_of(parent)
    return {name: value for name, value in selection_of(key).items() if before.get(name) != value}
