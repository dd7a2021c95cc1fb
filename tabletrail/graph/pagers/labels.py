"""What a link's label says about where it leads in a paginated list."""

import re
from functools import lru_cache
from typing import Literal

Step = Literal["", "next", "more", "back", "number", "letter"]
"""`more` is a vaguer `next`: an arrow, or a word that teasers use too."""

_NEXT = (
    r"next|older|earlier|forward|(más )?antigu[ao]s|plus anciens|meno recenti|starsze|starší"
    r"|weiter\w*|nächste\w*|naechste"
    r"|vor|vorwärts|ältere|suivante?s?|suiv|siguientes?|sig|próxim[oa]s?|proxim[oa]|seguinte|següent"
    r"|successiv[aoie]|avanti|prossim[ao]|seguente|volgende|verder|nästa|neste|næste|seuraava\w*|järgmine"
    r"|nākam\w+|kitas|następn\w+|dalej|další|ďalš\w+|nasledujúc\w+|následující|következő|tovább"
    r"|următo\w+|urmato\w+|înainte|sljedeć\w+|sledeć\w+|naslednj\w+|naprej|sonraki|ileri|i̇leri|berikutnya"
    r"|selanjutnya|seterusnya|tiếp( theo)?|sau|susunod|hurrengoa|nesaf|следующ\w+|след|далее|дальше|впер[её]д"
    r"|наступн\w+|далі|следващ\w+|напред|следећ\w+|επόμεν\w+|הבא|التالي|التالية|بعدی|بعد|अगला|अगले|आगे|পরবর্তী"
    r"|ถัดไป|หน้าถัดไป|ต่อไป|次|次へ|次の?ページへ?|次頁|次の? ?件.*|下一?[页頁]|后一?页|後一?頁|다음"
    r"|다음 ?페이지|næsta|ďalej|tjetra|növbəti|келесі|следна|შემდეგი|հաջորդ"
)
_THINGS = (
    r"results?|items?|entries|records?|rows?|posts?|articles|stories|news|events|products|jobs|reviews|videos"
    r"|einträge|ergebnisse|treffer|beiträge|artikel|résultats|resultados|entradas|noticias|risultati|articoli|записи"
)
_MORE = (
    rf"further|continue|((load|show|see|view) )?more( \w+ ({_THINGS}))?|mehr( anzeigen| laden)?|(voir |afficher )?plus"
    r"|(ver |cargar |mostrar )?m[áa]i?s|(показать |загрузить )?ещ[её]|更多|もっと見る"
)
_BACK = (
    r"prev|previous|newer|first|zurück|vorherige\w*|erste|précédente?s?|préc|premi[eè]re?|anteriore?s?|primer[ao]"
    r"|primeir[ao]|precedent[ei]|indietro|vorige|föregående|forrige|edellinen|poprzedni\w*|předchozí|előző|önceki"
    r"|sebelumnya|trước|предыдущ\w+|пред|назад|попередн\w+|προηγούμεν\w+|הקודם|السابق|قبلی|पिछला|ก่อนหน้า"
    r"|前|前へ|前の?ページへ?|前の? ?件.*|上一?[页頁]|이전"
)
PAGE_WORDS = (
    r"pages?|pg|p|seite|pagina|página|pàgina|sida|side|sivu|strona|strana|stránka|stranica|oldal|sayfa|halaman"
    r"|trang|страница|стр|сторінка|σελίδα|עמוד|صفحة|الصفحة|صفحه|पृष्ठ|หน้า"
    r"|ページ目?|页|頁|第|페이지"
)
_FILLER = rf"(?:{PAGE_WORDS}|{_THINGS}|go|to|the|of|zur|von|la|à|sur|aller|ir|a|de)"


def _phrase(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{_FILLER} )*(?:{words})(?: {_FILLER})*")


_PHRASES: dict[Step, re.Pattern[str]] = {"next": _phrase(_NEXT), "more": _phrase(_MORE), "back": _phrase(_BACK)}
_FORWARD_MARKS, _BACK_MARKS = ">›»→⇒⟩❯▶►▸⟶➔➜⇨≫＞〉", "<‹«←⇐⟨❮◀◄◂⟵⇦≪＜〈"
_NOT_WORDS = re.compile(rf"[\d\s.,:…()\[\]|_\ufe0f{_FORWARD_MARKS}{_BACK_MARKS}-]+")
_NUMBER = re.compile(rf"\W*(?:(?:go to )?(?:{PAGE_WORDS})\W*)?(\d{{1,7}})(?: ?[-–] ?\d+)? ?(?:{PAGE_WORDS})?\W*")
_LETTER = re.compile(r"\W*(?:[^\W\d](?: ?[-–] ?[^\W\d])?|0 ?[-–] ?9)\W*|#")
_LONGEST = 60


@lru_cache(maxsize=8192)
def step(label: str) -> Step:
    label = " ".join(label.lower().split())
    if not label or len(label) > _LONGEST:
        return ""
    words = _NOT_WORDS.sub(" ", label).strip()
    for kind, phrase in _PHRASES.items():
        if phrase.fullmatch(words):
            return kind
    if _LETTER.fullmatch(label):
        return "letter"
    if _NUMBER.fullmatch(label):
        return "number"
    if not words and any(mark in label for mark in _FORWARD_MARKS):
        return "more"
    return "back" if not words and any(mark in label for mark in _BACK_MARKS) else ""


def number(label: str) -> int:
    """The page number in a label whose step is `number`."""
    found = _NUMBER.fullmatch(" ".join(label.lower().split()))
    return int(found[1]) if found else 0
