"""What the labels and names of controls mean, in the languages and programming habits of many sites."""

import re

_WORD_BREAK = re.compile(r"PostBack|[\W\d_]+|(?<=[a-z])(?=[A-Z])")
_SPACED_OUT = re.compile(r"(?<=[\u3040-\u9fff])\s+(?=[\u3040-\u9fff])")  # Buttons have "検 索" for "検索".


def _any_word(words: str, within_words: str = "") -> re.Pattern[str]:
    """`within_words` are found anywhere: stems, and words of scripts that are written without spaces."""
    return re.compile(rf"\b(?:{words})\b" + (f"|{within_words}" if within_words else ""))


CHANGES_DATA = _any_word(
    r"(?:btn|lnk|cmd|do)?(?:edit|modify|rename|del|delete|remove|destroy|erase|purge|trash|discard|save|insert|create"
    r"|update(?! panel)|add|approve|reject|revoke|cancel|reset|clear|restore|toggle|enable|disable|(?:de)?activate"
    r"|(?:un)?publish|(?:un)?subscribe|(?:up|down)?vote|like|rate|buy|purchase|pay|donate|bid|reserve|enroll?|upload"
    r"|withdraw|confirm|send)|checkout|cart|basket|wizard|newsletter|(?:log|sign) ?(?:out|off|in|on|up)"
    r"|bearbeiten|[äa]ndern|l[öo]e?schen|entfernen|speichern|kaufen|bestellen|abmelden|anmelden|warenkorb|kasse"
    r"|modifier|[ée]diter|supprimer|effacer|enregistrer|ajouter|acheter|commander|d[ée]connexion|panier"
    r"|editar|eliminar|borrar|excluir|apagar|remover|guardar|salvar|comprar|salir|sair|carrito"
    r"|modifica|elimina|cancella|salva|acquista|bewerk(?:en)?|verwijder(?:en)?|opslaan|wissen|edytuj|usu[ńn]|zapisz"
    r"|upravit|smazat|redigera|radera|ta bort|slett?|poista|muokkaa|sil|d[üu]zenle|hapus|törlés"
    r"|удалить|изменить|править|редактировать|сохранить|купить|выйти|видалити|حذف|تعديل",
    "削除|編集|保存|購入|ログアウト|删除|刪除|编辑|編輯|购买|退出|삭제|수정|저장|로그아웃",
)
SEARCH = _any_word(
    r"find|query|look ?up|filter|filtern|filtrer|filtrar|filtra|browse|results?|finden|abfragen?|trouver|consulta\w*"
    r"|cerca|ricerca|trova|s[öø]k|søg|hae|haku|etsi|ara|sorgula|cari|otsi|ieško\w+|meklēt|chwilio|bilatu|cercar|caută|traži|išči|tìm|найти|искать|بحث|חיפוש|חפש",
    r"search|such(?:e|form)|cherche|busca|búsqueda|busqueda|pesquis|procur|zoek|szuka|hled|hľad|keres|поиск|пошук|шукати"
    r"|търс|αναζήτ|جستجو|खोज|ค้นหา|検索|搜索|搜尋|查询|查詢|검색|조회",
)
SHOW = _any_word(
    r"show|view|display|list|open|details?|more|info\w*|profile|see|anzeigen|zeigen|ansehen|öffnen|mehr"
    r"|afficher|voir|ouvrir|détails?|fiche|consulter|ver|mostrar|listar|abrir|detalles?|detalhes?|exibir"
    r"|visuali[sz]\w+|mostra|vedi|apri|dettagli\w?|scheda|toon|tonen|bekijk\w*|visa?|näytä"
    r"|pokaż|szczegóły|podgląd|zobraz\w*|göster|detay|lihat|показать|открыть|подробнее|просмотр|عرض",
    "表示|詳細|查看|详情|显示|보기|상세",
)
SELECT = _any_word("select|auswählen|sélectionner|selec+ionar|seleziona|selecteren|выбрать", "選択|选择|선택")
"""By itself, this is what grids call the button that opens a row."""
SUBMIT = _any_word(
    r"submit|go|ok|apply|los|absenden|senden|anwenden|übernehmen|valider|envoyer|appliquer|enviar|aplicar|aceptar|ir"
    r"|invia|vai|applica|verstuur|verzenden|toepassen|skicka|wyślij|odeslat|отправить|применить",
    "送信|提交|确定|확인",
)
"""Labels that say nothing of what the form is for."""
LOAD_MORE = _any_word(
    r"more|older|mehr|weitere|plus|davantage|más|mais|altri|altro|più|meer|mer|mere|fler|flere|lisää|więcej|kolejn[ey]|další|více|viac|više|več|multe|rohkem|vairāk|daugiau|més|още"
    r"|több|daha|lagi|lainnya|thêm|ещ[её]|больше|більше|περισσότερα|المزيد|עוד"
    r"|továbbiak|ďalšie|još|vēl|gehiago|mwy|lebih|zaidi|بیشتر",
    "loadmore|showmore|เพิ่มเติม|अधिक|もっと|さらに|続き|更多|더 ?보기",
)
LOAD = _any_word(
    r"load|show|view|see|laden|anzeigen|charger|afficher|voir|cargar|carregar|mostrar?|ver|carica|toon|visa|näytä|pokaż"
    r"|wczytaj|załaduj|načíst|zobrazit|показать|загрузить",
    "見る|表示|読み込|加载|載入|显示|查看|보기",
)
NO = _any_word(
    r"no|not|nothing|keine?|nichts?|pas|aucune?|non|nessun\w*|não|geen|inga|ingen|ei|brak|nie|žádné|yok|нет",
    "ありません|没有|沒有|없",
)
ALL = _any_word(
    r"all|any|every\w*|both|alle[sn]?|beliebig|tous|toutes|tout|tod[oa]s?|cualquiera?|qualquer|tutt[ieo]|alla|kaikki"
    r"|wszystk\w+|dowoln\w+|vše\w*|összes|tümü|hepsi|semua|все|всі|усі|люб\w+|όλα|όλες|الكل|הכל",
    "すべて|全て|全部|所有|전체",
)
CHOOSE = _any_word(
    r"select|choose|pick|please|bitte|(?:aus)?wählen|choisi\w+|sélection\w+|selec+ion\w+|eli[gj]\w+|escolh\w+|scegli"
    r"|selezion\w+|kies|selecteer|välj|velg|vælg|valitse|wybierz|vyberte|seçiniz|pilih|выберите|оберіть",
    "選択|选择|請選|선택",
)
PRESENTATION = _any_word(
    r"sort\w*|order(?:ing|by)?|asc\w*|desc(?:ending)?|dir|direction|size|limit|rows|length|per ?page|pp|pages?|lang"
    r"|language|locale|culture|currency|units?|theme|style|skin|font|format|layout|view|display|mode|columns|time ?zone"
    r"|tz|quant(?:ity)?|qty|operator|match|radius|distance|jump|action|export|sprache|währung|anzahl|seite|reihenfolge"
    r"|tri|trier|langue|devise|orden\w*|ordina\w*|idioma|moneda|p[áa]gina|lingua|taal|język|язык",
    "pagesize|сортир|並び|排序|정렬",
)
"""Names of drop-down lists that choose how rows are shown, or compared, and not which rows."""
OVERLAPPING = _any_word(
    r"contains|begins|starts|equals|exact\w*|enthält|contient|(?:a|de)scending|(?:auf|ab)steigend|(?:dé)?croissant"
    r"|(?:a|de)scendente|newest|oldest|neueste\w*|most (?:recent|popular)|relevan[cz]\w*|(?:low|high) to (?:low|high)"
    r"|^(?:by|nach|par|por|efter|etter|według|podle|по) \w+ (?:by|nach|par|por|efter|etter|według|podle|по)"
    r"|a z|(?:last|past|letzten?|derniers|últimos) +(?:days|weeks?|months?|tage|jours|días|dias)"
)
"""Options that list the same rows as others do: orders, ways to compare, and periods that end today."""
STATE = _any_word(r"(?:in)?active|enabled|disabled|on|off|yes|no|true|false|status|actions?|aktion(?:en)?|acciones")
"""Labels and headers of switches."""
OUTPUT = _any_word(r"print\w*|export\w*|download|share|copy|close|top|back|csv|excel|pdf|druck\w*|imprim\w+")
NOT_MORE = (CHANGES_DATA, SEARCH, SUBMIT, OUTPUT)
"""Labels that are known to mean something other than more rows."""


def says(meaning: re.Pattern[str], *texts: str) -> bool:
    """Whether a label, or a name such as `btnSearch` or `do_search`, holds one of the words."""
    return bool(meaning.search(in_words(*texts)))


def in_words(*texts: str) -> str:
    return _WORD_BREAK.sub(" ", _SPACED_OUT.sub("", " ".join(texts))).lower()
