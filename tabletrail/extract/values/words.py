"""The cells without digits that mean something: marks for a missing value, and words for yes and no."""

from tabletrail.extract.values.model import CellForm
from tabletrail.extract.values.units import CURRENCIES

_MISSING = (
    "-|--|---|----|—|——|―|─|ー|_|.|..|...|....|…|……|. .|. . .|·|:|?|??|???|(-)|(—)|n/a|n.a.|n.a|n. a.|na|(na)|(n/a)|"
    "#n/a|nan|null|(null)|<null>|n/d|n.d.|nd|n/c|n.c.|s/d|s.d.|s/i|k.a.|k. a.|n.v.|n.v.t.|n.b.|b.d.|b/d|н/д|н.д.|"
    "unknown|not available|not applicable|not known|no data|missing|unbekannt|keine angabe|inconnu|non disponible|"
    "desconocido|sin datos|sconosciuto|onbekend|brak danych|нет данных|неизвестно|不明|未知|不详|暂无"
)
# "None" and "nil" may mean zero, and agencies' letters tell why a figure is withheld, so their text is kept.
_PLACEHOLDERS = (
    "none|nil|tba|tbd|tbc|pending|present|current|incumbent|ongoing|never|nr|n/r|ns|n.s.|nm|withheld|suppressed|"
    "confidential|nc|np|n.p.|so|s.o.|x|*|**|***|†|‡|#|///|(ns)|(*)|(†)|(‡)|(#)|[†]"
)
# Excel's accounting format writes zero as a dash beside the currency.
_DASHED_AMOUNTS = [
    gap.join(pair)
    for currency in CURRENCIES
    for dash in ("-", "—", "-,-", "-,--", "-.--")
    for pair in ((currency, dash), (dash, currency))
    for gap in ("", " ")
]
_AGENCY_LETTERS = "|".join(f"({letter})|[{letter}]" for letter in "abcdefghijklmnopqrstuvwxyz")
_TRUE = (
    "yes|true|oui|vrai|ja|wahr|sí|sì|sim|verdadero|vero|kyllä|igen|evet|да|так|ναι|نعم|כן|是|はい|예|"
    "✓|✔|✅|☑|✓ yes|✔ yes"
)
_FALSE = (
    "no|false|non|faux|nein|falsch|nee|nej|nei|não|falso|nie|hayır|нет|ні|όχι|لا|לא|否|いいえ|아니요|아니오|"
    "✗|✘|❌|✖|✕|☐|✗ no|✘ no"
)
# On their own these are as likely initials, country codes or names.
_FAINT_TRUE = "y|t|si|da|tak|ano"
_FAINT_FALSE = "n|f|ne|nu|ei|nem|не|×"


def _spellings(words: str, form: CellForm) -> dict[str, CellForm]:
    return {case(word): form for word in words.split("|") for case in (str, str.upper, str.title, str.capitalize)}


def _boolean(*traits: str) -> CellForm:
    return CellForm("boolean", traits=frozenset(traits))


WORDS: dict[str, CellForm] = {
    "": CellForm("blank"),
    **_spellings(_MISSING, CellForm("missing")),
    **dict.fromkeys(["NaN", "NaT", "k.A.", "k. A.", "N/a"], CellForm("missing")),
    **_spellings(f"{_PLACEHOLDERS}|{_AGENCY_LETTERS}", CellForm("placeholder")),
    **dict.fromkeys(_DASHED_AMOUNTS, CellForm("placeholder", traits=frozenset(["dash"]))),
    **_spellings(_TRUE, _boolean("true")),
    **_spellings(_FALSE, _boolean("false")),
    **_spellings(_FAINT_TRUE, _boolean("true", "faint")),
    **_spellings(_FAINT_FALSE, _boolean("false", "faint")),
    "T": _boolean("true", "faint", "initial"),
    "F": _boolean("false", "faint", "initial"),
    "NO": _boolean("false", "faint"),
    "SIM": _boolean("true", "faint"),
    "ja": _boolean("true", "faint"),
}
