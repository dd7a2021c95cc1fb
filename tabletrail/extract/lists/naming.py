"""Names a list and its columns: by label, then by `itemprop`, by class, and by the kind of value."""

import re
from collections import Counter
from itertools import islice

from tabletrail.extract.lists.blocks import HEADINGS, Block, is_headword
from tabletrail.extract.lists.columns import ListColumn
from tabletrail.extract.lists.kinds import date_in, kind_of
from tabletrail.extract.lists.words import FIELD_WORDS, QUALIFIERS, RECORD_WORDS, class_words, icon_of, meanings

_BY_TAG = {"address": "address", "blockquote": "quote", "cite": "source", "dt": "term"}
_PLAINER = {
    **dict.fromkeys(("by", "von", "par", "por", "door", "posted by", "written by"), "author"),
    **dict.fromkeys(("on", "at", "in", "and", "text", "url"), ""),
    **dict.fromkeys(("geo", "map", "pin", "where"), "location"),
    "code": "number",
    "cat": "category",
    "desc": "description",
    "count": "",
    "label": "",
    "num": "number",
    "offers": "",
    "price amount": "price",
    "qty": "quantity",
    "what": "title",
    "when": "date",
    "headline": "title",
}
"""Better names for some labels, properties, classes and icons; nothing for those that name nothing."""
_COUNT = re.compile(r"[\d.,]+[a-zK]{0,2} ([^\W\d]{2,20}(?: [^\W\d]+)?)")
_SAMPLE = 20
_DESCRIPTION_LENGTH = 80


def record_name(record: Block, around: list[Block]) -> str:
    """What the markup calls a list's records, such as "product"."""
    kind = (record.attributes.get("itemtype") or "").rpartition("/")[2]
    for block in (record, *around[:1], *(record.children if len(record.children) == 1 else ())):
        words = class_words(f"{kind} {block.classes} {block.attributes.get('id') or ''}")
        if noun := next((word for word in words if word.removesuffix("s") in RECORD_WORDS or word == "news"), ""):
            return noun
    # A list such as `ingredient-list` may be named where its items are not.
    classes = record.classes or (around[0].classes if around and around[0].tag in ("ol", "ul") else "")
    # A word that the outer elements' classes begin with too is the name of the site's style sheet.
    prefixes = {word for block in around[1:] for word in class_words(block.classes)[:1]}
    return next((words[0] for words in meanings(classes) if len(words) == 1 and words[0] not in prefixes), "")


def name_columns(columns: list[ListColumn], rows: int) -> None:
    fields = [column for column in columns if column.kind not in ("link", "image", "date text", "full")]
    holders = Counter(block for column in fields for block in column.path)
    # An element around other fields too says little about this one.
    own = {column: [block for block in reversed(column.path) if holders[block] < 2] for column in columns}
    owned = {column.path[-1] for column in fields if column.is_text and len(column.path) > 1}
    for column in fields:
        if column.is_text and column.path[-1:] and column.path[-1] in owned:
            owned.remove(column.path[-1])
            own[column] = own[column] or [column.path[-1]]
    for column in columns:
        column.header = _certain_name(column, own[column] if len(fields) > 1 else own[column][:-1])
    if title := _title(fields, own, rows):
        title.header = "title"
    for before, column in zip([columns[0], *columns], columns, strict=False):
        if column.kind == "date text":
            column.header = f"{before.header} text"
        elif column.kind == "full":
            column.header = f"full {before.header}"
        elif not column.header:
            stated = _class_name(own[column], column) or _unit(column) or _icon(column)
            column.header = stated or _kind(column) or _plain_name(column)


def longer_name(column: ListColumn) -> str:
    """From a class that ends with the column's name, as `job-title` does with "title"."""
    classes = (words for block in reversed(column.path[1:]) for words in meanings(block.classes))
    return next((" ".join(words[-2:]) for words in classes if words[1:] and words[-1] == column.header), "")


def _certain_name(column: ListColumn, own: list[Block]) -> str:
    """`own` are the elements that hold only this field, innermost first."""
    if column.kind in ("image", "link"):
        return column.kind
    stated = [block.attributes.get("itemprop") or block.attributes.get("data-label") or "" for block in own]
    record = class_words(column.path[0].classes) if column.path else ()
    known = [_field(words, record) for block in own for words in meanings(block.classes)[:1]]
    names = [name for name in map(_plainer, (column.label, *stated, *known)) if name]
    # The name of an author is the author.
    name = next((name for name in names if name != "name"), "name" if names else "")
    if not name and (kind := _kind(column)) in ("date", "time", "price", "email", "phone"):
        name = kind
    is_struck = any(block.tag in ("del", "s", "strike") for block in own)
    return f"old {name}" if is_struck and name and "old" not in name and not column.label else name


def _field(words: tuple[str, ...], record: tuple[str, ...] = ()) -> str:
    """The part of a class that names a known field: "old price" of `shop-product-old-price`.

    `record` are the words of the record's own class, which say nothing of its fields.
    """
    kept = [word for word in words if word in FIELD_WORDS or word in QUALIFIERS]
    if FIELD_WORDS.isdisjoint(kept) or (len(words) > 1 and words[-1] not in kept and set(kept) <= set(record)):
        return ""
    kept = [word for word in kept[:-1] if word not in record] + kept[-1:]
    return " ".join(words[-2:] if kept == ["number"] else kept[-3:])


def _plainer(name: str) -> str:
    return _PLAINER.get(name.lower(), name)


def _kind(column: ListColumn) -> str:
    if column.kind.startswith("date"):
        return "date"
    sample = list(islice(column.texts.values(), _SAMPLE))
    kinds = Counter(map(kind_of, sample))
    if 2 * len(set(sample)) < len(sample):
        del kinds["code"]  # A name such as U2 may fill a page.
    leads = {text.partition(date)[0] for text in sample if (date := date_in(text))}
    if 2 * sum(len(lead.split()) > 2 for lead in leads) > max(len(sample), 4):
        del kinds["date"]  # They are titles that end in one.
    return _plainer(next((kind for kind, count in kinds.items() if count > 0.7 * len(sample)), ""))


def _title(columns: list[ListColumn], own: dict[ListColumn, list[Block]], rows: int) -> ListColumn | None:
    """Of the unnamed columns that most records have: a heading, else a link, else the first short text."""
    if any(
        column.header.lower() == "title" or (column.header.lower() == "name" and column.links) for column in columns
    ):
        return None
    unnamed = [c for c in columns if not (c.header or c.under) and 2 * len(c.texts) > rows and _are_names(c)]
    found = [column for column in unnamed if any(b.tag in HEADINGS or is_headword(b) for b in column.path)]
    if not found and not any(column.header.lower() == "name" for column in columns):
        plain = [column for column in unnamed if not _class_name(own[column], column)]
        short = [column for column in plain if not (_is_long(column) or _is_text(column)) or len(columns) == 1]
        is_named = any(column.links and not _repeats_often(column) for column in unnamed)
        found = [column for column in plain if column.links] or ([] if is_named else sorted(short, key=_repeats_often))
    return found[0] if found else None


def _are_names(column: ListColumn) -> bool:
    sample = list(islice(column.texts.values(), _SAMPLE))
    has_words = sum(sum(map(str.isalpha, text)) > 1 for text in sample) > len(sample) / 2
    return has_words and (len(set(sample)) > 1 or len(sample) == 1) and not _kind(column) and not _unit(column)


def _repeats_often(column: ListColumn) -> bool:
    return 2 * len(set(column.texts.values())) < len(column.texts)


def _unit(column: ListColumn) -> str:
    """What its figures count: "seasons" of "13 seasons"."""
    sample = list(islice(column.texts.values(), _SAMPLE))
    units = Counter(found[1] for text in sample if (found := _COUNT.fullmatch(text)))
    is_count = units.total() > 0.8 * len(sample) and len({unit[:4] for unit in units}) == 1
    return max(units, key=len).lower() if is_count else ""


def _class_name(own: list[Block], column: ListColumn) -> str:
    """Without the words that the record's own class has: `partido-votos` in a `partido-card` is "votos"."""
    record = class_words(column.path[0].classes) if column.path else ()
    for block in own:
        for words in meanings(block.classes)[:1]:
            if name := " ".join([word for word in words if word not in record][-2:]):
                return _plainer(name)
    return next((_BY_TAG[block.tag] for block in own if block.tag in _BY_TAG), "")


def _icon(column: ListColumn) -> str:
    return _plainer(icon_of(column.path[-1].node)) if column.path[1:] else ""


def _plain_name(column: ListColumn) -> str:
    texts = set(column.texts.values())
    if _plainer(column.under):
        return f"{column.under} details"
    if _is_long(column) or _is_text(column):
        return "description"
    if any(column.links.values()) and len(texts) == 1 < len(column.texts):
        # The same words on links to one page are a value, as the firm is in a list of its own vacancies.
        column.label = texts.pop() if len({url for links in column.links.values() for url in links}) > 1 else ""
        return column.label or "link"
    around = (_field(words) for block in reversed(column.path[1:][-3:]) for words in meanings(block.classes)[:1])
    if name := next(filter(None, around), ""):
        return name
    if any(block.tag in HEADINGS for block in column.path):
        return "subtitle"
    return "link" if 2 * len(column.links) > len(column.texts) else "details"


def _is_text(column: ListColumn) -> bool:
    return len(column.path) > 1 and column.path[-1].classes in ("body", "content", "text") and not column.is_text


def _is_long(column: ListColumn) -> bool:
    return sum(map(len, column.texts.values())) > _DESCRIPTION_LENGTH * len(column.texts)
