"""The currencies, units and scale words that may stand beside a number.

The lists are closed, since any word can follow a number: `12 Monkeys` and `221 Baker Street` are not quantities.
"""

import re

_SIGNS = """
    $ € £ ¥ ₹ ₽ ₩ ₺ ₪ ₫ ₴ ₦ ₱ ฿ ₡ ₲ ₵ ₸ ₼ ₾ ₿ ৳ ¢ US$ U$S $US A$ AU$ C$ CA$ Can$ NZ$ HK$ S$ NT$ R$ MX$ RD$ CN¥ JP¥
    E£ Rs Rs. Rp Rp. kr kr. Kr Kr. zł Kč Ft lei Fr. SFr. TL руб руб. р. грн грн. лв лв. дин. đ ر.س ر.س. د.إ د.إ.
    euro euros Euro Euros dollar dollars
"""
# Accounts give the last two on their first line only, for the whole column, so they are not multiplied out.
_CJK_SIGNS = "円 元 원 千円 百万円"
_CODES = """
    AED ARS AUD BDT BGN BHD BRL BTC CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GHS HKD HRK HUF IDR ILS INR ISK JPY KES
    KRW KWD KZT LKR MXN MYR NGN NOK NPR NZD OMR PKR PLN QAR RMB RSD RUB SEK SGD THB TWD TZS UAH UGX USD UYU VND XAF
    XOF ZAR
"""
CURRENCIES = frozenset(f"{_SIGNS} {_CJK_SIGNS} {_CODES}".split())

THREE_PLACE_CURRENCIES = frozenset({"BHD", "KWD", "OMR"})

FAINT_CURRENCIES = frozenset({"R", "RM", "DM", "S/", "S/.", "MAD", "PEN", "PHP", "RON", "SAR", "TRY"})
"""These also begin names (PHP 7.4, RON 95), so they count only beside an amount that is written like money."""

_SYMBOLS = """
    % ‰ ° °C °F ℃ ℉ pp ppm ppb bp bps nm µm μm mm cm dm m km ft yd mi nmi mm² cm² m² km² ft² mi² ha cm³ m³ km³ cc ml
    mL cl dl hl gal µg μg mg g kg Kg KG kt oz lb ns µs μs ms s sec min hr km/h kph mph m/s kn rpm Hz kHz MHz GHz mW kW
    MW GW Wh kWh MWh GWh TWh mAh Ah mA mV kV kJ MJ kcal cal hp bhp PS Nm kN Pa hPa kPa MPa bar mbar psi mmHg dB kB
    KB Kb kb MB Mb mb GB Gb TB PB KiB MiB GiB TiB kbps Kbps Mbps Gbps kbit/s Mbit/s Gbit/s px dpi fps mpg mg/L mg/l
    mg/dL mmol/L g/km g/mol g/cm³ kg/m³ µg/m³ μg/m³ /km² pcs мм см м км м² км² га мг кг мл км/ч кВт мин шт шт. чел.
    Кб КБ Мб МБ Гб ГБ Ko Mo ct CR DR Cr Dr
"""
_CJK = "人 名 件 个 個 台 株 歳 岁 米 公里 公斤 명 개 ㎡ ㎞ ㎏"
# Against a number these make names (24h, 12V, 3t), so they count only after a space.
_SPACED = "t h l L W V J Ω in т л"
# Each group's spellings are one unit, under the first.
_WORDS = """
    years,year,yrs,yr months,month weeks,week days,day hours,hour minutes,minute seconds,second min,mins hr,hrs
    sec,secs metres,metre meters,meter kilometres,kilometre kilometers,kilometer miles,mile feet,foot inches,inch
    yards,yard yd,yds acres,acre hectares,hectare litres,litre liters,liter gallons,gallon grams,gram
    kilograms,kilogram tonnes,tonne tons,ton pounds,pound ounces,ounce lb,lbs,lb.,lbs. knots,knot bytes,byte,Bytes
    bits,bit points,point,pts,pt pages,page votes,vote %,percent Jahre,Jahr Monate,Monat Wochen,Woche mois meses,mes
    mesi,mese horas,hora minutos,minuto heures,heure Tage,Tag Stunden,Stunde Minuten,Minute ans,an jours,jour
    años,año días,día anni,anno giorni,giorno
"""
_GROUPS = [group.split(",") for group in _WORDS.split()]
_SPACED_UNITS = {
    **{unit: unit for unit in [*_SPACED.split(), "sq mi", "sq ft", "sq km", "sq m", "fl oz"]},
    **{spelling: group[0] for group in _GROUPS for spelling in group},
    "per cent": "%",
    "° C": "°C",
    "° F": "°F",
}
_UNITS = {unit: unit for unit in f"{_SYMBOLS} {_CJK}".split()} | {"lbs": "lb", "mins": "min", "hrs": "hr", "ºC": "°C"}
OUT_OF = {"/₅": "/5", "/₆": "/6", "/₁₀": "/10", "/₂₀": "/20", "/₁₀₀": "/100"}
"""`shapes` lowers the digits of a score's maximum, so that they survive in its shape."""
_UNITS |= OUT_OF | {"secs": "sec", "Min": "min", "Std": "h", "Sek": "s"}
_PER = re.compile(
    r" ?(?:/ ?|\b(?:per|pro|par|por|al|an?) )([^\W\d]{1,10}(?: ft)?)\.?$| (p\.a\.|p/[amw]|pa|pcm|pw|each)$"
)
_PERIODS = """
    h hr hour d day night wk week mo mth month yr year annum person head unit item piece share Std Stunde Tag Nacht
    Woche Monat Jahr Stk Stück Person heure jour nuit semaine mois an hora día noche semana mes año mês ano ora giorno
    mese anno uur dag maand jaar час сутки мес месяц год шт 月 年 日 時間 s t l L sqft sqm
"""
_DIVISORS = frozenset([*_PERIODS.split(), *_UNITS, *_SPACED_UNITS])

_SCALE_WORDS = {
    3: "thousand Thousand Tsd. тыс.",
    4: "万 萬",
    5: "lakh Lakh",
    6: "million Million millions Millionen millones milioni milhões Mio Mio. mln млн млн.",
    7: "crore Crore",
    8: "億 亿",
    9: "billion Billion bn milliard milliards Milliarden miliardi Mrd Mrd. mld млрд млрд.",
    12: "trillion Trillion",
}
SCALES = {word: power for power, words in _SCALE_WORDS.items() for word in words.split()}
"""Powers of ten."""
SHORT_SCALES = {"k": 3, "K": 3, "M": 6}
"""These may stand against a count: 1.2K."""
MONEY_SCALES = {"k": 3, "K": 3, "m": 6, "M": 6, "mn": 6, "B": 9}
"""Sure only in money: 5k is also a race, 4K a screen and 5m a length."""


def unit_after(text: str, *, spaced: bool) -> str | None:
    """The unit that `text` names when it follows a number."""
    for spelling in (text, text.removesuffix(".")):
        if unit := _UNITS.get(spelling) or (_SPACED_UNITS.get(spelling) if spaced else None):
            return unit
    return None


def without_rate(text: str) -> tuple[str, str]:
    """What follows a number, cut before a rate's divisor: " €/año" gives " €" and "/año"."""
    match = None if text.strip() in _UNITS else _PER.search(text)
    if not match or (match[1] and match[1] not in _DIVISORS):
        return text, ""
    return text[: match.start()], f"/{match[1]}" if match[1] else f" {match[2]}"
