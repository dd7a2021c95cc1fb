"""How many rows a page says that its list has. Only plain statements count, as a wrong one makes a crawl incomplete."""

import re
from collections.abc import Iterator

from tabletrail.graph.pagers.labels import PAGE_WORDS

_NUMBER = r"(?<![\d.,])(\d{1,3}(?:[,.\u00a0\u202f '’]\d{3})+|\d{1,9})(?![\d%]|[.,/-]\d)"
_OF = r"(?:out )?of|von(?: insgesamt)?|sur|de(?: un total de)?|di|su|van|av|af|z|ze|из|із|з|/"
_TO = r"[-–—~～〜]|to|through|bis|à|al?|até|tot|t/m|till?|do|по|до"
_THINGS = (
    r"records|results|entries|items|rows|matches|hits|treffer|ergebnisse|einträge|datensätze|résultats|enregistrements"
    r"|resultados|registros|risultati|resultaten|träffar|wyników|záznamů|výsledků|записей|результатов"
)
_HITS = r"results|treffer|ergebnisse|résultats|resultados|risultati|resultaten|träffar|wyników|výsledků|результатов"
_FOUND = r"found|returned|in total|total|gefunden|trouvés|encontrad[oa]s|trovati|gevonden"
_RANGE = re.compile(rf"{_NUMBER} ?(?:{_TO}) ?{_NUMBER}(?: \w+)? ?(?:{_OF}) ?{_NUMBER}", re.IGNORECASE)
_TOTAL_FIRST = re.compile(rf"{_NUMBER} ?[件건条] ?[中중] ?{_NUMBER} ?[件건条]? ?(?:{_TO}) ?{_NUMBER}")
_PAGE_OF = re.compile(
    rf"(?:\b(?:{PAGE_WORDS})\W{{0,2}}|第 ?)(\d{{1,5}}) ?(?:{_OF}) ?{_NUMBER}"
    r"|(\d{1,5}) ?/ ?(\d{1,5}) ?(?:ページ|页|頁|페이지)",
    re.IGNORECASE,
)
_FIRST = re.compile(
    rf"(?:showing|displaying|first|ersten|premiers|primeros) {_NUMBER}(?: \w+)? (?:{_OF}) {_NUMBER}", re.IGNORECASE
)
_COUNT = re.compile(
    rf"{_NUMBER} (?:{_THINGS}) (?:were )?(?:{_FOUND})\b"
    rf"|(?:found|total of|returned|znaleziono|найдено):? {_NUMBER} (?:{_THINGS})"
    rf"|{_NUMBER} (?:{_HITS})\b(?! ?(?:/|per|pro|par|por|na|a page))"
    rf"|total (?:{_THINGS}):? {_NUMBER}|共 ?{_NUMBER} ?条|全 ?{_NUMBER} ?件|총 ?{_NUMBER} ?건",
    re.IGNORECASE,
)
_FEWEST_ROWS = 5


def stated_total(text: str, shown: int) -> int:
    """`shown` is how many rows the page has. A range counts only if it is that long and begins the list. 0 if none."""
    for first, last, total in _ranges(text):
        if first == 1 and last == shown <= total:
            return total
    for count, total in (map(_number, found) for found in _FIRST.findall(text)):
        if count == shown <= total:
            return total
    counts = {_number("".join(groups)) for groups in _COUNT.findall(text)}
    # Pages hold a round number of rows. Any other difference is more likely in how records are counted.
    return counts.pop() if len(counts) == 1 and is_page_size(shown) else 0


def says_more_follows(text: str, most_shown: int) -> bool:
    """Whether it says "page 2 of 7" or "11–20 of 67", and nothing to the contrary."""
    pages = [[_number(each) for each in found if each] for found in _PAGE_OF.findall(text)]
    ends = [0 < number < count for number, count in pages]
    ends += [last < total for first, last, total in _ranges(text) if _FEWEST_ROWS <= last - first + 1 <= most_shown]
    return bool(ends) and all(ends)


def is_page_size(rows: int) -> bool:
    return rows % 5 == 0 or rows % 12 == 0


def _ranges(text: str) -> Iterator[tuple[int, ...]]:
    """The first row, the last and the total."""
    spans = [*_RANGE.findall(text), *((first, last, total) for total, first, last in _TOTAL_FIRST.findall(text))]
    return (tuple(map(_number, span)) for span in spans)


def _number(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))
