"""Words that tell what a row or a table is for, in the web's common languages."""

import re
from collections.abc import Iterable
from functools import lru_cache


def _any_of(words: str) -> str:
    return "|".join(word.replace("_", " ") for word in words.split())


_TOTAL = _any_of("""
    (?:sub|grand)[-_]?totals? totals? totale?s totale totali totaal totalt totaux sous-total subtotale sum summe summa
    suma soma somma gesamt(?:summe|betrag)? insgesamt zwischensumme zusammen ensemble razem ogółem łącznie celkem spolu
    összesen yhteensä i_alt ukupno skupaj (?:genel_|ara_)?toplam jumlah tổng(?:_cộng)? overall итого всего усього всього
    разом общо укупно σύνολο المجموع الإجمالي مجموع جمع סה"כ סה״כ कुल รวม
""")
_AVERAGE = _any_of("average avg mean durchschnitt mittelwert moyenne promedio media média gemiddelde среднее 平均")
_SUMMARY = _any_of("all median both_sexes combined career alle tous todos tutti")
_UNSPACED_TOTAL = "[合小総总總共] *[計计]|計|总额|総額|総数|总数|平均|합 *계|소 *계|총 *계"
_REMARK = r"\W*(?:[(\[].*[)\]]|\d{1,2}\)?)?\W*"

_ONLY_TOTAL = re.compile(rf"\W*(?:{_TOTAL}|{_UNSPACED_TOTAL}){_REMARK}", re.IGNORECASE)
AVERAGE = re.compile(rf"(?:{_AVERAGE})\b", re.IGNORECASE)
ENDS_IN_AVERAGE = re.compile(rf" (?:{_AVERAGE})\.?$")
"""To search for in lower case, as in "league average"."""
SUMMARY = re.compile(rf"\W*(?:{_AVERAGE}|{_SUMMARY})\b", re.IGNORECASE)
"""To match at the start: a word that often opens a total, and often a record."""
_TOTAL_WORD = re.compile(rf" \W?(?:{_TOTAL})\b")
_UNSPACED_TOTAL_END = re.compile(f"(?:{_UNSPACED_TOTAL})$")
_UNSPACED_TOTAL_WORD = re.compile(_UNSPACED_TOTAL)
_SUMMARY_LINE = re.compile(rf"\n[^\w\n]*+(?:{_AVERAGE}|{_SUMMARY})\b")


@lru_cache(maxsize=1024)
def is_only_total(text: str) -> bool:
    """Whether it is a total's word, with at most a remark in brackets or a footnote mark."""
    return bool(_ONLY_TOTAL.fullmatch(text))


def any_may_name_a_total(texts: Iterable[str]) -> bool:
    """False if neither `find_total` nor SUMMARY would find anything in any of them. One search for a whole column."""
    lines = "\n ".join(["", *texts]).lower()
    is_unspaced = not lines.isascii() and _UNSPACED_TOTAL_WORD.search(lines)
    return bool(is_unspaced or _TOTAL_WORD.search(lines) or _SUMMARY_LINE.search(lines))


def find_total(text: str) -> int:
    """Where a word for a total starts in the text, or -1. The leading space makes the search quick."""
    match = _TOTAL_WORD.search(f" {text.lower()}")
    if not match and text[-1] >= "\u2e80":
        match = _UNSPACED_TOTAL_END.search(text)
    return match.start() if match else -1


_NOTE = _any_of("""
    (?:foot)?notes? (?:data_)?sources? n\\.?b\\.? legend key symbols remarks? last_(?:updated?|modified) updated
    quellen? anmerkung(?:en)? hinweise? stand fuentes? notas? fontes? fonti bron källa kilde lähde źródło zdroj
    источники? примечани[ея] джерело المصدر
""")
_UNSPACED_NOTE = _any_of("注 备注 資料 资料来源 数据来源 出典")
NOTE = re.compile(
    rf"\W?(?:{_NOTE})(?:\(s\))? ?(?:\d\W?)?(?:[:：.)–-]|$)|[*†‡※©]+ ?\w.{{12}}|[(（]?(?:{_UNSPACED_NOTE})[\d)）:： ]",
    re.IGNORECASE,
)
"""To match at the start."""
REMARK = re.compile(
    rf"(?:{_NOTE}) ?[:：]|[*†‡]|(?:all (?:times|figures|prices|amounts)|click|last updated)\b", re.IGNORECASE
)
"""To match at the start of a text among the headers."""
UNIT = re.compile(r"[(\[（]\D.{0,18}[)\]）]|[%$£€]|°[CF]|k[mg]|[cm]m|mg|ml")
"""To match in full."""
TITLE = re.compile(r"(?:table|tableau|tabelle|tabla|tabela|tabella|tabel+|таблица|表) ?[A-Z]?-?\d", re.IGNORECASE)

_PERIOD = _any_of("""
    day week wk month quarter year yr round rd tag woche kw monat jahr runde jour semaine mois année día semana mes año
""")
PERIOD = re.compile(rf"(?:{_PERIOD})\.? ?\d+", re.IGNORECASE)
END_OF_SERIES = re.compile(_any_of("pre(?:-?season)? start initial baseline final end"), re.IGNORECASE)
"""Each to match in full: a header such as "Week 3", and one that may come before or after a run of those."""

_BEFORE = _any_of("""
    prev(?:ious)? preceded_by older zurück vorherige vorgänger précédente? anterior precedente vorige назад предыдущая
""")
_AFTER = _any_of("""
    next succeeded_by followed_by newer weiter nächste nachfolger suivante? siguiente próxim[ao] successiv[ao] volgende
    далее впер[её]д следующая
""")
_STEPS = f"{_BEFORE}|{_AFTER}|" + _any_of(
    "first last up home back top more [上下]一?[页頁篇] [首末尾]页 更多 [次前]へ 다음 이전"
)
STEP = re.compile(rf"\W*(?:{_STEPS})(?: page)?\W*|[<>«»‹›←→ ]+", re.IGNORECASE)
"""To match in full: the text of a link that turns the page."""

_TOGGLE_VERB = _any_of("show hide expand collapse toggle load click view see mostrar ocultar afficher masquer")
_TOGGLE = re.compile(
    rf"\W*(?:(?:{_TOGGLE_VERB})[ /](?:all|more|less|fewer|hide|here|to|older|earlier|previous|past|upcoming|details|\d)"
    r"|(?:expand|collapse|toggle)\b|(?:mehr|alle|weniger)\b.* (?:anzeigen|laden)$|(?:ver más|voir plus)\b)",
    re.IGNORECASE,
)


def is_toggle(text: str) -> bool:
    """Whether the text reads as "Show more" does."""
    return len(text) < 60 and bool(_TOGGLE.match(text))


_PROPERTY = _any_of("""
    propert(?:y|ies) attributes? fields? features? specifications? specs? characteristics? eigenschaft(?:en)? merkmale?
    attribut feld propriétés? caractéristiques? champ propiedad atributo campo
    caracter[ií]stica свойство характеристика 属性
""")
_VALUE = _any_of("values? details? information info wert valeur valor valore waarde wartość значение 值 値")
KEY_AND_VALUE = re.compile(rf"(?:{_PROPERTY})(?: name)?\t(?:{_VALUE})", re.IGNORECASE)
"""To match in full, on two headers joined by a tab: they head one thing's keys and values."""

# What authors call things in class names, ids and summaries.
NAVIGATION_NAME = re.compile(r"(?<![a-z])nav(?!y|al|n|e\b)|nav\b|navig|breadcrumb|pagina(?:ti|to)|\bpager|\btoc\b")
FURNITURE_NAME = re.compile(r"menu|layout|foot|head|banner|side|wrap|contain|frame|search|login|form\b|button|box\b")
SIDE_NAME = re.compile(r"side|widget|foot|menu|nav|banner|login|share|social|related|promo|teaser|advert")
DATA_NAME = re.compile(r"data|list|grid|result|spec|stat|info|detail|sort|strip|price|attr|prop|param|report|bordered")
KEY_NAME = re.compile(r"label|lbl|key(?!w)|attr|field-?_?name|prop(?:erty)?-?_?name|caption|\bterm\b|head|hdr")
VALUE_NAME = re.compile(r"value|\bval\b")
