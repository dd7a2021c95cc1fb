"""Makes a list's aligned columns fit to publish: no buttons, no copies, and one column for each field."""

import re

from tabletrail.extract.lists.columns import ListColumn
from tabletrail.extract.lists.kinds import date_in, kind_of
from tabletrail.extract.lists.naming import longer_name, name_columns
from tabletrail.extract.lists.words import class_words, singular_label
from tabletrail.extract.names import ORDINALS
from tabletrail.extract.urls import without_fragment

_MOST_COLUMNS = 100
_RARE = 0.3
_SEPARATORS = frozenset("-–—|/·•»›,")
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?[-+](?!00)\d\d")
_NUMBERS = re.compile(r"\d+")
_ACTIONS = frozenset(
    "abuse basket bookmark cart compare expand expander fav favorite favourite flag follow like print reply share "
    "sharing social toggle vote wishlist".split()
)
_ACTION_URL = re.compile(
    r"[/?&=#](?:add[-_]?to\w*|basket|buy_?now|cart|compare|log[-_]?in|reply|respond|sharer?|sign[-_]?in|wishlist)(?![\w-])"
    r"|[?&]\w+=[^&]*https?(?::|%3A)",
    re.IGNORECASE,
)
_INVITATION = re.compile(
    r"\W*(?:(?:read|learn|see|view|show|find out|continue|full|en savoir|voir|lire|ver|leer|leggi|lees)(?: \w+){0,2}"
    r"|(?:more )?(?:more|details?|info\w*)|mehr(?: \w+)?|weiter\w*)\W*",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"[-–] \d*[.,]\d+ ?%?|[-–] \d+ ?%")
_LEADING_MARKS = re.compile(r"^(?:[-–—|,;:·•»›~]\s+|：|[|,;:·•»›/]$)+")
_TRAILING_MARKS = re.compile(r"(?:\s+[-–—|·•(]|\s*[,;])+$")


def cleaned(columns: list[ListColumn], rows: int, headers: list[str]) -> list[ListColumn]:
    """The columns that are worth keeping, each with its header. `headers` are those of a header row, if any."""
    for column in columns:
        if column.is_text:
            column.texts = {row: bare for row, text in column.texts.items() if (bare := _unpunctuated(text))}
    columns = [column for column in _with_dates_once(columns) if column.texts or any(column.links.values())]
    columns = _within_limit(columns)
    texts = [column for column in columns if column.kind in ("", "date") and column.texts]
    if len(texts) == len(headers):
        for column, header in zip(texts, headers, strict=True):
            column.label = header
    columns = [column for column in columns if not (_is_button(column, rows) or _is_separator(column, rows))]
    columns = _without_copies(_without_second_links(columns, rows))
    if not columns:
        return []
    name_columns(columns, rows)
    columns = _merged(columns)
    _move_bare_links(columns)
    _gather_strays(columns, rows)
    _number_namesakes(columns)
    return columns


def _within_limit(columns: list[ListColumn]) -> list[ListColumn]:
    """Past the limit, the rarest fields share one column, a line each."""
    if len(columns) <= _MOST_COLUMNS:
        return columns
    kept = set(sorted(columns, key=lambda column: -len(column.texts))[: _MOST_COLUMNS - 1])
    rest = ListColumn({}, {}, (), label="other fields")
    for column in columns:
        if column not in kept:
            _append(rest, column)
    return [*(column for column in columns if column in kept), rest]


def _append(home: ListColumn, column: ListColumn) -> None:
    for row, text in column.texts.items():
        line = f"{column.label}: {text}" if column.label else text
        home.texts[row] = f"{home.texts[row]}\n{line}" if row in home.texts else line
    for row, links in column.links.items():
        home.links.setdefault(row, {}).update(links)


def _unpunctuated(text: str) -> str:
    """Without the marks that only set it apart from the fields beside it."""
    if not text[0].isalnum() and not _NEGATIVE.fullmatch(text):
        text = _LEADING_MARKS.sub("", text)
    if text.endswith(")") and "(" not in text[1:] and (text[0] != "(" or text[1].isalpha()):
        text = text[:-1].removeprefix("(").rstrip()
    return text if text[-1:].isalnum() else text[:-12] + _TRAILING_MARKS.sub("", text[-12:])


def _with_dates_once(columns: list[ListColumn]) -> list[ListColumn]:
    """A `datetime` attribute replaces the text that it stands for, unless that says something else: "3 days ago"."""
    kept: list[ListColumn] = []
    for column in columns:
        dates = kept[-1] if kept else None
        if dates and dates.kind == "date" and not column.kind and column.path[: len(dates.path)] == dates.path:
            if all(_states_the_same(text, dates.texts.get(row, "")) for row, text in column.texts.items()):
                dates.links = column.links
                continue
            if _are_times_of(column, dates):
                dates.path = ()  # The element's class names the time.
            else:
                column.kind = "date text"
        kept.append(column)
    return kept


def _are_times_of(column: ListColumn, dates: ListColumn) -> bool:
    """Whether the attribute has only the day, and the text only the time."""
    return all(kind_of(text) == "time" and ":" not in dates.texts.get(row, "") for row, text in column.texts.items())


def _states_the_same(text: str, date: str) -> bool:
    """A moment is stored in UTC, where its day may not be the one that the page shows."""
    if _OFFSET.search(date):
        return False
    stated = {int(digits[:9]) for digits in _NUMBERS.findall(date)}
    stated |= {number % 12 or 12 for number in stated if number < 24}
    return date_in(text) != "" and all(int(digits[:9]) in stated for digits in _NUMBERS.findall(text))


def _is_button(column: ListColumn, rows: int) -> bool:
    """Whether it has the same words in every record, and does something rather than lead to a page about it."""
    has_one_value = len(column.texts) == 1 and rows > 1
    wordings = len(set(column.texts.values()))
    if wordings > 2 or has_one_value or column.label or column.kind not in ("", "link"):
        return False
    urls = [url for links in column.links.values() for url in links]
    if not _ACTIONS.isdisjoint(class_words(" ".join(block.classes for block in column.path[1:][-3:]))):
        return wordings < 2 or (bool(urls) and not any(map(str.isdigit, "".join(column.texts.values()))))
    if urls and all(map(_ACTION_URL.search, urls)):
        return True
    if wordings > 1:
        return False
    if not urls:
        is_contact = any(kind_of(text) in ("phone", "email") for text in column.texts.values())
        return not is_contact and any(block.tag in ("a", "button") and block.pieces < 2 for block in column.path[-2:])
    return not column.texts and len(urls) > 1 and len(set(urls)) == 1


def _is_separator(column: ListColumn, rows: int) -> bool:
    """Whether it is a mark with no name that stands between two fields, as the dash does between two times."""
    recurs = _is_constant(column) or (rows == 1 and not column.kind)
    return not (column.label or column.links) and recurs and set(column.texts.values()) <= _SEPARATORS


def _is_constant(column: ListColumn) -> bool:
    return len(column.texts) > 1 and len(set(column.texts.values())) == 1


def _without_second_links(columns: list[ListColumn], rows: int) -> list[ListColumn]:
    """Drops a "Read more" or a picture's link that leads where another field does."""
    kept, known = set[ListColumn](), set[tuple[int, str]]()
    for column in sorted(columns, key=lambda column: (not column.texts, _is_constant(column))):
        targets = {(row, without_fragment(url)) for row, links in column.links.items() for url in links}
        says_nothing = not column.texts or _is_constant(column) or (rows == 1 and _adds_nothing(column, kept))
        if not (says_nothing and targets and targets <= known):
            kept.add(column)
            known |= targets
    return [column for column in columns if column in kept]


def _adds_nothing(column: ListColumn, others: set[ListColumn]) -> bool:
    """A lone record cannot show which words recur, so only a copy and the likes of "Read more" count."""
    is_copy = any(column.texts == other.texts for other in others)
    return is_copy or all(map(_INVITATION.fullmatch, column.texts.values()))


def _without_copies(columns: list[ListColumn]) -> list[ListColumn]:
    """Drops a field that a record shows twice."""
    kept = []
    by_texts: dict[tuple[tuple[int, str], ...], ListColumn] = {}
    for column in columns:
        twin = by_texts.setdefault(tuple(column.texts.items()), column)
        is_copy = twin is not column and not column.label and _is_telling(column)
        if is_copy and (not twin.links or not column.links or twin.links == column.links):
            twin.links = twin.links or column.links
            if twin.path and twin.path[-1].tag == "img":  # The text's markup says more of it than the picture's.
                twin.path = column.path
        else:
            kept.append(column)
    return kept


def _is_telling(column: ListColumn) -> bool:
    """Whether another field could not equal it throughout by chance, as an album may be named after its artist."""
    values = set(column.texts.values())
    is_varied = len(values) > 2 and 2 * len(values) > len(column.texts)
    return is_varied and any(len(text) > 4 and not text.isdigit() for text in values)


def _merged(columns: list[ListColumn]) -> list[ListColumn]:
    """Columns of one name that no record has both of are one field, whose markup varies."""
    kept: list[ListColumn] = []
    by_header: dict[tuple[str, ...], list[ListColumn]] = {}
    for column in columns:
        # "Details" could be anything, so they must also stand in the same element.
        around = [block.kind for block in column.path[1:-1]] if column.header == "details" else []
        namesakes = by_header.setdefault((singular_label(column.header), *around), [])
        rows = column.texts.keys() | column.links.keys()
        twin = next((c for c in namesakes[:8] if rows.isdisjoint(c.texts) and rows.isdisjoint(c.links)), None)
        if twin:
            twin.texts |= column.texts
            twin.links |= column.links
        else:
            namesakes.append(column)
            kept.append(column)
    return kept


def _move_bare_links(columns: list[ListColumn]) -> None:
    """A link around a card or its picture goes to the title or first text if that has none, or is a column."""
    texts = [column for column in columns if column.texts and not column.kind]
    title = next(
        (column for column in texts if column.header.lower() in ("title", "name")), texts[0] if texts else None
    )
    for column in columns:
        if not column.texts:
            if title and all(row in title.texts and not title.links.get(row) for row in column.links):
                for row, links in column.links.items():
                    title.links[row] = dict.fromkeys(links, title.texts.get(row, ""))
            else:
                column.texts = {row: next(iter(links)) for row, links in column.links.items() if links}


def _gather_strays(columns: list[ListColumn], rows: int) -> None:
    """Nameless text that few records have goes with the nameless text before it, and not in a column of its own."""
    home = None
    for column in columns:
        if column.header in ("description", "details") and not column.label:
            if home and len(column.texts) < _RARE * rows:
                _append(home, column)
                column.texts = {}
            elif column.header == "description" or len(column.texts) < _RARE * rows:
                home = column
    columns[:] = [column for column in columns if column.texts]


def _number_namesakes(columns: list[ListColumn]) -> None:
    """The fullest column of each name keeps it, so that an optional field does not rename the others."""
    uses: dict[str, int] = {}
    for column in sorted(columns, key=lambda column: -len(column.texts)):
        if column.header.lower() in uses and (longer := longer_name(column)) and longer not in uses:
            column.header = longer
        use = uses[column.header.lower()] = uses.get(column.header.lower(), 0) + 1
        if use > 1:
            column.header = f"{ORDINALS[use - 1] if use <= len(ORDINALS) else f'{use}th'} {column.header}"
