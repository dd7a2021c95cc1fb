"""What a header says of the cells below it."""

import re
from functools import lru_cache

from tabletrail.extract.names import identifier
from tabletrail.extract.values import locales


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What a header is about is its last word in English (Phone calls, Home phone) and its first in many other languages.
_CODES_LAST = _words("""
    code zip zipcode postcode postalcode phone telephone msisdn isbn issn ean upc gtin sku barcode imei iban ssn
    fips geoid geofips naics cusip pincode plz postleitzahl telefon telefonnummer telefax blz postnummer postinumero
    telefoon psč cep cpf cnpj siren siret regon инн огрн телефон факс
""")
_CODES_FIRST = _words("código codigo codice kod код teléfono telefono telefone téléphone tél телефон isbn")
_CODES_WITHIN = (
    r"^code_(?:postal|insee|commune|barre)|ip_address|почтовый_индекс|"
    r"(?:郵便番号|電話|電話番号|电话|电话号码|邮编|邮政编码|コード|代码|代碼|우편번호|전화번호)$"
)
# These also head counts: sales by Mobile, innings pitched under IP.
_FAINT_CODES = _words("""
    tel fax mobile cell contact ip ein nif cif nip dni rut sin account card serial tracking part passport licence
    license routing
""")
_NUMBER_WORDS = _words("number no nr num numbers")
# Lines of code, price per SKU and sales by phone are amounts.
_MEASURES = _words("of per by with without in total")
_VERSIONS = _words("version versions ver versión versione versão versie wersja версия バージョン 版本 firmware")
_DOTTED_LABELS = _words("release section chapter clause paragraph since")
_DATE_WORDS = _words("date datum fecha data дата released dated filed issued decided published posted updated")
_PERIODS = _DATE_WORDS | _words(
    "month period monat zeitraum mois période mes mês mese periodo maand miesiąc месяц 年月"
)
_BIRTHS = _words("born birth birthday birthdate dob died death geboren geburtsdatum né naissance nacimiento nascita")
_TIMES = _words("time times zeit temps tiempo tempo tijd czas čas tid aika время 時間 时间")
_TIMES_OF_DAY = _words("""
    depart departs departure departures dep arrive arrives arrival arrivals arr leaves start starts begins end
    ends opens closes opening closing kickoff kick ko sunrise sunset doors eta etd scheduled local utc gmt
    uhrzeit uhr abfahrt ankunft beginn ende anstoß heure horaire départ arrivée début hora horario salida
    llegada inicio ora orario partenza arrivo partida chegada vertrek aankomst aanvang godzina odjazd przyjazd
    klo отправление прибытие начало 時刻
""")
_BOUNDS = _words("start starts end ends ende opening closing local scheduled ko kick inicio début начало")
_HOURS = _words("open close from to until von bis")
_DURATIONS = _words("""
    duration length runtime elapsed lap pace gap split behind toi dauer laufzeit länge durée duración durata
    duração duur длительность продолжительность
""")
_DURATION_PHRASES = (
    r"(?:running|run|finish|chip|gun|net|total|travel|journey|flight|best|race)_time|time_(?:taken|spent)"
)
_LISTS = _words("routes route buses bus linien lignes líneas linee platforms")
_RATINGS = _words(
    "rating ratings score stars grade mark imdb note bewertung wertung nota voto puntuación оценка рейтинг"
)
_QUESTIONS = _words("is has can was true false active enabled valid flag answer correct required available nullable")
_PRICES = _words("price cost fee value weight height size score rating preis prix precio")
_COUNTS = _words("""
    population pop inhabitants residents households votes voters electorate count number attendance capacity
    employees staff students visitors passengers views posts replies topics downloads hits members cases deaths
    seats copies einwohner anzahl stimmen habitants nombre habitantes población votos abitanti voti inwoners aantal
    население threads comments likes users followers visits beiträge themen antworten aufrufe zugriffe mitglieder
    besucher messages sujets réponses vues membres voix mensajes temas respuestas visitas miembros messaggi
    discussioni risposte visite mensagens tópicos respostas população berichten posty tematy odpowiedzi wyświetlenia
    liczba ludność počet mesajlar konular nüfus сообщений сообщения тем темы ответов ответы просмотров просмотры
    голосов количество численность повідомлень переглядів
""")
_FRACTIONS = _words("""
    rate ratio average avg mean index factor coefficient density latitude longitude lat lon lng percent per million
    millions billion billions thousands
""")
_COORDINATES = _words("""
    latitude longitude lat lon lng breitengrad längengrad latitud latitudine longitudine breedtegraad
    lengtegraad широта долгота
""")
_ACCOUNTS = _words("""
    profit loss income earnings eps surplus deficit net balance amount change variance growth return margin cash
    revenue revenues expense expenses gain increase decrease budget ebitda
""")
_ENGLISH = _words("""
    of the and total totals price prices cost costs sales value area length height weight size year years amount
    revenue income salary pay fee fees points score miles feet tons tonnes inhabitants residents households votes
    voters attendance capacity employees students visitors passengers views posts replies topics threads downloads
    members cases deaths seats copies number count population gross earnings quantity elevation users
""")
# Chinese, Japanese, Korean, Thai, Hebrew and the scripts of India go with a decimal point everywhere.
_POINT_SCRIPTS = "[\u0590-\u05ff\u0900-\u0e7f\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]"
_DAY_FIRST = r"(?:^|_)(?:dd?|tt|jj|gg|дд)_(?:mm?|мм)_(?:y+|j+|a+|г+)(?:_|$)"
_MONTH_FIRST = r"(?:^|_)mm?_dd?_y+(?:_|$)"


@lru_cache(maxsize=4096)
def _split(header: str) -> list[str]:
    return identifier(header, "n").rstrip("_").split("_")


@lru_cache(maxsize=4096)
def _subject(header: str) -> list[str]:
    """The words of the header's lowest level, without remarks in brackets or a final "number" or "2"."""
    words = _split(re.split(r"(?<=.)\(", header.rpartition(" / ")[2], maxsplit=1)[0])
    while len(words) > 1 and (words[-1] in _NUMBER_WORDS or (words[-1].isdigit() and len(words[-1]) == 1)):
        words = words[:-1]
    return ["amount"] if _MEASURES.intersection(words[:-1]) else words


def names_code(header: str) -> bool:
    """Whether the column holds postcodes, telephone numbers or the like."""
    words = _subject(header)
    return words[-1] in _CODES_LAST or words[0] in _CODES_FIRST or bool(re.search(_CODES_WITHIN, "_".join(words)))


def may_name_code(header: str) -> bool:
    """Whether long numbers in the column would be codes."""
    return _subject(header)[-1] in _FAINT_CODES


def names_version(header: str) -> bool:
    words = _split(header)
    return words[0] in _VERSIONS or words[-1] in _VERSIONS


def names_dotted_label(header: str) -> bool:
    """Whether 3.10 would come after 3.9 here."""
    return _split(header)[-1] in _DOTTED_LABELS


def names_count(header: str) -> bool:
    return not _COUNTS.isdisjoint(_split(header)) and not names_fraction(header)


def names_fraction(header: str) -> bool:
    return not _FRACTIONS.isdisjoint(_split(header))


def names_coordinate(header: str) -> bool:
    return not _COORDINATES.isdisjoint(_split(header))


def names_account(header: str) -> bool:
    return not _ACCOUNTS.isdisjoint(_split(header))


def writes_decimal_point(header: str) -> bool:
    """Whether the header's own language is one that does."""
    return not _ENGLISH.isdisjoint(_split(header)) or bool(not header.isascii() and re.search(_POINT_SCRIPTS, header))


def is_cjk(header: str) -> bool:
    return any("\u3040" <= char <= "\u9fff" for char in header)


def date_order(header: str) -> str:
    """The order that a header such as "Date (dd/mm/yyyy)" spells out."""
    name = "_".join(_split(header))
    return "dmy" if re.search(_DAY_FIRST, name) else "mdy" if re.search(_MONTH_FIRST, name) else ""


def names_period(header: str) -> bool:
    return _subject(header)[-1] in _PERIODS


def names_birth(header: str) -> bool:
    """Whether the column's dates may lie a lifetime before its page."""
    return not _BIRTHS.isdisjoint(_split(header))


def names_time(header: str) -> bool:
    """Whether it has a word that may mean a time of day or a duration."""
    return not _TIMES.isdisjoint(_split(header))


def names_time_of_day(header: str) -> bool:
    """Only the subject counts, so that "Start price" does not."""
    words = [word for word in _subject(header) if word not in _TIMES and word not in ("at", "off")]
    return bool(words) and (words[-1] in _TIMES_OF_DAY or (words[0] in _TIMES_OF_DAY and words[1] in ("de", "di")))


def names_only_time_of_day(header: str) -> bool:
    return names_time_of_day(header) and (names_time(header) or _BOUNDS.isdisjoint(_split(header)))


def may_name_hours(header: str) -> bool:
    """Whether it could head opening hours: "Open", "From" or a day of the week."""
    word = _subject(header)[-1]
    return word in _HOURS or (len(word) > 2 and locales.is_weekday(word))


def names_duration(header: str) -> bool:
    words = _split(header)
    return not _DURATIONS.isdisjoint(words) or bool(re.search(_DURATION_PHRASES, "_".join(words)))


def names_length(header: str) -> bool:
    return _subject(header)[-1] in ("length", "länge")


def duration_units(header: str) -> str:
    """`h:mm` or `m:ss`, if the header says what the two fields of a duration are."""
    words = set(_split(header))
    if words & {"h", "hh", "hours", "hrs", "std", "flight", "journey", "travel"}:
        return "h:mm"
    return "m:ss" if words & {"ss", "min", "mins", "minutes", "lap", "pace", "toi"} else ""


def names_list(header: str) -> bool:
    return _subject(header)[-1] in _LISTS


def names_rating(header: str) -> bool:
    return not _RATINGS.isdisjoint(_split(header))


def names_amount(header: str) -> bool:
    return names_fraction(header) or names_account(header) or not _PRICES.isdisjoint(_split(header))


def asks(header: str) -> bool:
    return "?" in header or not _QUESTIONS.isdisjoint(_split(header)) or _split(header)[-2:] == ["t", "f"]


def names_date(header: str) -> bool:
    return not _DATE_WORDS.isdisjoint(_split(header))
