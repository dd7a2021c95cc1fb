"""Attribute names in several languages, and made-up values for them."""

from collections.abc import Callable
from random import Random

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "zh", "ja")

# The kind of value, then the attribute's name in each language, then more English names of that kind.
_ATTRIBUTES = """
person|Name|Name|Nom|Nombre|Nome|Nome|Naam|Nazwisko|Имя|姓名|氏名|Full name|First name|Last name|Surname|Nickname|Player
person|Author|Autor|Auteur|Autor|Autore|Autor|Auteur|Autor|Автор|作者|著者|Owner|Manager|Contact|Director|Member
name|Title|Titel|Titre|Título|Titolo|Título|Titel|Tytuł|Название|标题|件名|Subject|Topic|Project|Course|Event|Case
name|Product|Produkt|Produit|Producto|Prodotto|Produto|Product|Produkt|Товар|产品|製品|Item|Model|Service|Plan|Package
name|Brand|Marke|Marque|Marca|Marca|Marca|Merk|Marka|Бренд|品牌|ブランド|Make|Supplier|Vendor|Publisher|Operator|Team|Club
name|Manufacturer|Hersteller|Fabricant|Fabricante|Produttore|Fabricante|Fabrikant|Producent|Производитель|厂家|メーカー
name|Company|Firma|Société|Empresa|Azienda|Empresa|Bedrijf|Firma|Компания|公司|会社|Organisation|Department|Agency|School
name|City|Ort|Ville|Ciudad|Città|Cidade|Plaats|Miasto|Город|城市|所在地|Town|Location|Place|Venue|District|Station
name|Country|Land|Pays|País|Paese|País|Land|Kraj|Страна|国家|国|Region|State|County|Origin|Nationality|Destination
word|Type|Typ|Type|Tipo|Tipo|Tipo|Soort|Typ|Тип|类型|種類|Kind|Format|Genre|Role|Position|Level|Language|Licence
word|Category|Kategorie|Catégorie|Categoría|Categoria|Categoria|Categorie|Kategoria|Категория|分类|区分|Group|Section
word|Status|Status|Statut|Estado|Stato|Situação|Status|Stan|Статус|状态|状態|Result|Availability|Priority|Decision
word|Colour|Farbe|Couleur|Color|Colore|Cor|Kleur|Kolor|Цвет|颜色|色|Finish|Style|Shape|Fuel|Transmission|Interface
word|Material|Material|Matière|Material|Materiale|Material|Materiaal|Materiał|Материал|材质|素材|Ingredients|Platform
word|Gender|Geschlecht|Sexe|Sexo|Sesso|Sexo|Geslacht|Płeć|Пол|性别|性別|Sex|Occupation|Party|Religion
text|Description|Beschreibung|Description|Descripción|Descrizione|Descrição|Omschrijving|Opis|Описание|说明|説明|Summary
text|Comments|Bemerkung|Remarques|Observaciones|Commenti|Observações|Opmerking|Uwagi|Комментарий|备注|備考|Details
address|Address|Adresse|Adresse|Dirección|Indirizzo|Endereço|Adres|Adres|Адрес|地址|住所|Street|Office
date|Date|Datum|Date|Fecha|Data|Data|Datum|Data|Дата|日期|日付|Created|Updated|Published|Released|Filed|Start|End
date|Born|Geburtsdatum|Naissance|Nacimiento|Nascita|Nascimento|Geboren|Data urodzenia|Дата рождения|出生日期|生年月日
year|Year|Jahr|Année|Año|Anno|Ano|Jaar|Rok|Год|年份|年度|Founded|Built|Season|Since|Died
count|Quantity|Anzahl|Quantité|Cantidad|Quantità|Quantidade|Aantal|Ilość|Количество|数量|数量|Qty|Count|Pages|Rooms
count|Age|Alter|Âge|Edad|Età|Idade|Leeftijd|Wiek|Возраст|年龄|年齢|Rank|Points|Score|Goals|Seats|Rating
amount|Population|Einwohner|Population|Población|Abitanti|População|Inwoners|Ludność|Население|人口|人口|Votes|Views|Staff
amount|Amount|Betrag|Montant|Importe|Importo|Valor|Bedrag|Kwota|Сумма|金额|金額|Value|Sales|Revenue|Budget|Volume|Capacity
money|Price|Preis|Prix|Precio|Prezzo|Preço|Prijs|Cena|Цена|价格|価格|Cost|Fee|Salary|Rate|Shipping
share|Share|Anteil|Part|Porcentaje|Quota|Percentagem|Aandeel|Udział|Доля|比例|割合|Percent|Change|Growth|%
measure|Weight|Gewicht|Poids|Peso|Peso|Peso|Gewicht|Waga|Вес|重量|重量|Net weight|Power|Speed|Memory
measure|Size|Größe|Taille|Tamaño|Dimensioni|Tamanho|Afmetingen|Rozmiar|Размер|尺寸|サイズ|Dimensions|Area|Distance|Depth
measure|Height|Höhe|Hauteur|Altura|Altezza|Altura|Hoogte|Wysokość|Высота|高度|高さ|Length|Diameter
measure|Width|Breite|Largeur|Ancho|Larghezza|Largura|Breedte|Szerokość|Ширина|宽度|幅|Thickness
measure|Duration|Dauer|Durée|Duración|Durata|Duração|Duur|Czas|Время|时间|期間|Time|Warranty|Hours
code|Number|Nummer|Référence|Código|Codice|Código|Nummer|Numer|Номер|编号|番号|ID|Code|Reference|SKU|ISBN|No.
phone|Phone|Telefon|Téléphone|Teléfono|Telefono|Telefone|Telefoon|Telefon|Телефон|电话|電話番号|Fax|Telephone
email|Email|E-Mail|Courriel|Correo|Email|E-mail|E-mail|E-mail|Почта|邮箱|メール|Website|Homepage
answer|Available|Verfügbar|Disponible|Disponible|Disponibile|Disponível|Beschikbaar|Dostępny|Наличие|有无|有無|Active|Required
"""
_SYLLABLES = {
    "ru": "ал бер вин го да ев жи зо ка ло ми нов ор пет ра си тов ус фе ша",
    "zh": "安 北 川 东 丰 光 海 华 江 金 兰 林 龙 明 南 平 青 山 泰 新 阳 云 中",
    "ja": "あ か さ た ナ ハ マ ラ 山 川 田 中 本 井 野 原 ト ン ス",
}
_LATIN = "al an ber by cor da el en fen ga har in jo kel lo mar ne or pe ri ros sal ta ton ul ven wick"
_UNITS = ("kg", "g", "cm", "mm", "m", "km", "W", "GB", "h", "min", "in", "V")
_MONTHS = ("January", "March", "April", "June", "Aug", "Sep", "October", "Dec")

Maker = Callable[[], str]


class MadeUpWords:
    """Words in one language, English more often than not."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self.language = "en" if random.random() < 0.55 else random.choice(LANGUAGES)
        # Most of the world's attribute names are in no lexicon, so some tables must be known by their values alone.
        self._unknown = random.choice((0.1, 0.3, 1.0))
        self._syllables = _SYLLABLES.get(self.language, _LATIN).split()
        self._space = "" if self.language in ("zh", "ja") else " "

    def word(self) -> str:
        return "".join(self._random.choices(self._syllables, k=self._random.randint(2, 3)))

    def name(self, most: int = 2) -> str:
        return self._space.join(self.word().title() for _ in range(self._random.randint(1, most)))

    def phrase(self, least: int, most: int) -> str:
        return self._space.join(self.word() for _ in range(self._random.randint(least, most))).capitalize()

    def attributes(self, count: int, kinds: tuple[str, ...] = ()) -> list[tuple[str, Maker]]:
        """Names, each with a maker of its values."""
        lines = [line.split("|") for line in _ATTRIBUTES.strip().split("\n")]
        lines = [line for line in lines if not kinds or line[0] in kinds]
        chosen = []
        for kind, *names in self._random.sample(lines, min(count, len(lines))):
            english = [names[0], *names[len(LANGUAGES) :]]
            name = self._random.choice(english) if self.language == "en" else names[LANGUAGES.index(self.language)]
            chosen.append((self.phrase(1, 3) if self._random.random() < self._unknown else name, self.maker(kind)))
        return chosen

    def maker(self, kind: str) -> Maker:
        """Values of one kind, all in one style."""
        pick, between = self._random.choice, self._random.randint
        unit, top, prefix = pick(_UNITS), 10 ** between(2, 7), self.word()[:2].upper()
        money = pick(("${:,.2f}", "£{:.2f}", "{:.2f} €", "{:,.0f}"))
        day = pick(("{0}-{1:02}-{2:02}", "{2:02}.{1:02}.{0}", "{1}/{2}/{0}", "{2} {3} {0}", "{3} {2}, {0}"))
        choices = [self.name(1) for _ in range(4)]
        makers: dict[str, Maker] = {
            "person": lambda: f"{self.name(1)}{self._space}{self.name(1)}",
            "name": lambda: self.name(3),
            "word": lambda: pick(choices),
            "text": lambda: self.phrase(3, 16),
            "address": lambda: f"{between(1, 300)} {self.name()}, {self.name(1)}",
            "date": lambda: day.format(between(1950, 2030), between(1, 12), between(1, 28), pick(_MONTHS)),
            "year": lambda: str(between(1900, 2030)),
            "count": lambda: str(between(0, 90)),
            "amount": lambda: f"{between(top // 50, top):,}",
            "money": lambda: money.format(between(100, top + 100) / 100),
            "share": lambda: f"{between(0, 999) / 10}%",
            "measure": lambda: f"{between(1, 900)} {unit}",
            "code": lambda: f"{prefix}-{between(100, 99999)}",
            "phone": lambda: f"({between(100, 999)}) {between(100, 999)}-{between(1000, 9999)}",
            "email": lambda: f"user{between(1, 99)}@example.org",
            "hours": lambda: f"{between(7, 11)}:{pick(('00', '30'))} - {between(12, 22)}:00",
            "answer": lambda: pick(("Yes", "No")),
        }
        return makers[kind]
