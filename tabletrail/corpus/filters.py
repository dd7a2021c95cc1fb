"""Filters: which tables a dataset takes, and what it leaves out of them."""

from collections import defaultdict
from collections.abc import Sequence

import regex
from msgspec import Struct
from msgspec.structs import replace

from tabletrail.corpus.matching import is_match, requirements
from tabletrail.corpus.profile import NUMERIC, column_type, is_mostly_empty, stemmer_of, titles
from tabletrail.corpus.scripts import DIGITS, OTHER, characters, script_named
from tabletrail.errors import UsageError
from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus.records import SizeLimits, TableOrigin
from tabletrail.store.corpus.stemmers import Stemmers
from tabletrail.store.corpus.terms import Stemmer, words

_PATTERN_SECONDS = 2


class Filters(SizeLimits, Struct, kw_only=True):
    """They apply in this order, and the limits on size last."""

    allow_titles: list[str] = []
    """If any are given, the page's title, the heading or the caption must have one of these words or phrases."""
    deny_titles: list[str] = []
    allow_headers: list[str] = []
    deny_headers: list[str] = []
    clean: list[str] = []
    """Regular expressions. What they match is removed from each cell."""
    drop_numeric_columns: bool = False
    drop_link_columns: bool = False
    drop_script_columns: list[str] = []
    """Leaves out the columns whose letters are all in these scripts."""
    drop_empty_columns: bool = False
    drop_empty_rows: bool = False
    """Empty means that over 70% of the cells are."""
    min_script_share: dict[str, float] = {}
    """By script, the least share of the table's letters."""


class TableFilter:
    """Filters, checked and made ready."""

    def __init__(self, filters: Filters, stemmers: Stemmers, locale: str) -> None:
        texts = (
            *filters.clean,
            *filters.allow_titles,
            *filters.deny_titles,
            *filters.allow_headers,
            *filters.deny_headers,
        )
        if regex.search("[\0\ud800-\udfff]", "".join(texts)):
            raise UsageError("a filter holds a NUL or bytes that are not UTF-8.")
        self._filters, self._stemmers, self._locale = filters, stemmers, locale
        self._patterns = [_compiled(pattern) for pattern in filters.clean]
        self._titles = _WordFilter(filters.allow_titles, filters.deny_titles)
        self._headers = _WordFilter(filters.allow_headers, filters.deny_headers)
        self._dropped_scripts = set(map(script_named, filters.drop_script_columns))
        self._shares = {script_named(script): share for script, share in filters.min_script_share.items()}
        self._rows, self._columns = filters.ranges()
        if not all(0 <= share <= 1 for share in self._shares.values()):
            raise UsageError("a script's share must be from 0 to 1, such as 0.7.")
        if not (self._rows and self._columns):
            raise UsageError("no table can be of that size: check the limits on rows and columns.")

    def apply(self, origin: TableOrigin, table: RecordSet) -> RecordSet | None:
        stems = self._stemmers.named(stemmer_of(table, origin, self._locale))
        if not (self._titles.admits(titles(table, origin.title), stems) and self._headers.admits(table.headers, stems)):
            return None
        if self._patterns:
            table = replace(table, rows=[list(map(self._cleaned, row)) for row in table.rows])
        columns = self._kept_columns(table, origin.language)
        rows: Sequence[int] = range(len(table.rows))
        if self._filters.drop_empty_rows:
            rows = [r for r in rows if not is_mostly_empty([table.rows[r][c] for c in columns])]
        if not (rows and columns and len(rows) in self._rows and len(columns) in self._columns):
            return None
        table = _part(table, rows, columns)
        return table if self._has_shares(table) else None

    def _cleaned(self, cell: str) -> str:
        text = cell
        for pattern in self._patterns:
            try:
                text = pattern.sub("", text, timeout=_PATTERN_SECONDS)
            except TimeoutError:
                raise UsageError(
                    f"the pattern {pattern.pattern!r} takes over {_PATTERN_SECONDS} s on a cell."
                ) from None
        if text == cell:
            return cell
        return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))

    def _kept_columns(self, table: RecordSet, language: str) -> list[int]:
        filters, kept = self._filters, []
        linked = _link_columns(table) if filters.drop_link_columns else set()
        for c, (header, *cells) in enumerate(zip(table.headers, *table.rows, strict=True)):
            if c in linked or (filters.drop_empty_columns and is_mostly_empty(cells)) or self._is_in_scripts(cells):
                continue
            if not (filters.drop_numeric_columns and column_type(header, cells, language, self._locale) in NUMERIC):
                kept.append(c)
        return kept

    def _is_in_scripts(self, cells: Sequence[str]) -> bool:
        if not self._dropped_scripts:
            return False
        scripts = characters(" ".join(cells)).keys() - {DIGITS, OTHER}
        return bool(scripts) and scripts <= self._dropped_scripts

    def _has_shares(self, table: RecordSet) -> bool:
        if not self._shares:
            return True
        counts = characters(" ".join(map(" ".join, [table.headers, *table.rows])))
        total = max(sum(count for kind, count in counts.items() if kind not in (DIGITS, OTHER)), 1)
        return all(counts.get(script, 0) / total >= share for script, share in self._shares.items())


class _WordFilter:
    """A text matches some words as it would in a search."""

    def __init__(self, allowed: list[str], denied: list[str]) -> None:
        for typed in (*allowed, *denied):
            requirements(typed, list)  # It refuses what cannot be searched for.
        self._allowed, self._denied = allowed, denied

    def admits(self, texts: list[str], stems: Stemmer) -> bool:
        def has(searches: list[str]) -> bool:
            wanted = [requirements(typed, stems) for typed in searches]
            return any(is_match(each, text, stems) for each in wanted for text in texts)

        return (not self._allowed or has(self._allowed)) and not has(self._denied)


def _compiled(pattern: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise UsageError(f"{pattern!r} is not a regular expression: {error}.") from None


def _link_columns(table: RecordSet) -> set[int]:
    """Those in which every word is part of a link."""
    linked: dict[int, dict[int, str]] = defaultdict(lambda: defaultdict(str))
    for link in table.links:
        linked[link.column][link.row] += f" {link.text}"
    return {
        c
        for c, texts in linked.items()
        if all(_word_set(row[c]) <= _word_set(texts[r]) for r, row in enumerate(table.rows))
    }


def _word_set(text: str) -> set[str]:
    return set(words(text)) - {"\n"}


def _part(table: RecordSet, rows: Sequence[int], columns: Sequence[int]) -> RecordSet:
    """Its row labels and header cells go on describing the table on the page."""
    if len(rows) == len(table.rows) and len(columns) == len(table.headers):
        return table
    row_at, column_at = ({old: new for new, old in enumerate(kept)} for kept in (rows, columns))
    return replace(
        table,
        headers=[table.headers[c] for c in columns],
        rows=[[table.rows[r][c] for c in columns] for r in rows],
        links=[
            replace(link, row=row_at[link.row], column=column_at[link.column])
            for link in table.links
            if link.row in row_at and link.column in column_at
        ],
        made_columns={column_at[c]: role for c, role in table.made_columns.items() if c in column_at},
        row_anchors={anchor: row_at[r] for anchor, r in table.row_anchors.items() if r in row_at},
        totals=[[cell for c, cell in enumerate(total) if c in column_at] for total in table.totals],
    )
