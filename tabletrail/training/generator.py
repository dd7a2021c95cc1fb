"""Makes labelled tables from a seed, in the shapes and styles that the public data lacks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

from tabletrail.extract.tables.structure.model import Slot
from tabletrail.training import without_data
from tabletrail.training.examples import LabelledTable, TableLabels, example
from tabletrail.training.generated_table import BOLD, HEADER_STYLES, PLAIN, GeneratedTable
from tabletrail.training.vocabulary import Maker

SOURCE = "generated"

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FIGURES = ("measure", "money", "count", "share")
_PRODUCT = (*_FIGURES, "word", "answer", "code")
_TOTALS = ("Total", "Total", "TOTAL", "Totals", "Subtotal", "Grand total", "Sum", "Gesamt", "Итого", "合计")


def generate(tables: int, seed: int) -> Iterator[LabelledTable]:
    random = Random(seed)
    shares: dict[Callable[[GeneratedTable], TableLabels], int] = {
        _listing: 8,
        _statistics: 3,
        _pairs: 9,
        _compared: 3,
        _glossary: 3,
        _series: 2,
        _programme: 2,
        _credits: 2,
        _statement: 2,
        without_data.menu: 1,
        without_data.flow: 2,
        without_data.points: 1,
        without_data.form: 2,
        without_data.page: 1,
        without_data.directory: 2,
        without_data.side_box: 2,
        without_data.forum: 2,
        without_data.steps: 1,
    }
    kinds = [kind for kind, share in shares.items() for _ in range(share)]
    for number in range(tables):
        record = kinds[number % len(kinds)](GeneratedTable(random))
        record.id = f"{SOURCE}:{number}"
        yield example(record, SOURCE)


def _listing(table: GeneratedTable) -> TableLabels:
    random, words = table.random, table.words
    has_header = table.chance(0.7)
    summed = table.chance(0.2)
    columns = words.attributes(1, ("person", "name", "code", "date")) + words.attributes(random.randint(1, 6))
    if not has_header and len(columns) == 2:
        columns[1:] = words.attributes(1, ("amount", "money", "date", "count", "share", "text"))
    if table.chance(0.15):
        ranks = count(1)
        columns[0] = random.choice(("No.", "#", "Rank", "Pos")), lambda: str(next(ranks))
    width = len(columns) + summed
    header = [name for name, _ in columns] + [name for name, _ in words.attributes(int(summed), ("amount",))]
    style, group_style = random.choice(HEADER_STYLES), random.choice(HEADER_STYLES[:5])
    if table.chance(0.15):
        table.add_lone("T", words.phrase(1, 6), width, random.choice(HEADER_STYLES))
    if has_header:
        table.add("H", header, style)
    groups = random.randint(2, 4) if has_header and table.chance(0.2) else 1
    linked, sparse, spaced = table.chance(0.4), table.chance(0.25), table.chance(0.05)
    for _ in range(groups):
        if groups > 1:
            table.add_lone(
                "G", words.name(), width, group_style, spans=group_style not in HEADER_STYLES[:2] or table.chance(0.7)
            )
        amounts = [
            random.randint(5, 9000) for _ in range(random.randint(1 + summed if has_header else 3, 12 // groups + 1))
        ]
        for amount in amounts:
            texts = [
                make() if not (at and sparse and table.chance(0.3)) else "" for at, (_, make) in enumerate(columns)
            ]
            texts[0] = table.link(texts[0]) if linked else texts[0]
            table.add("D", [*texts, f"{amount:,}"] if summed else texts, BOLD if table.chance(0.02) else PLAIN)
            if spaced:
                table.add_lone("N", "", width)
        if summed:
            texts = [random.choice(_TOTALS), *[""] * (width - 2), f"{sum(amounts):,}"]
            table.add("A", texts, random.choice((PLAIN, BOLD)))
    if table.chance(0.15):
        pager = " ".join(map(table.link, ("1", "2", "3", "Next")))
        table.add_lone("N", random.choice((pager, table.link(words.phrase(1, 3)), _note(table))), width)
    return table.record("horizontal", rows=True, headers=True, unjudged=_stubs(table))


def _glossary(table: GeneratedTable) -> TableLabels:
    """Terms beside their meanings, as in a manual, under no header."""
    random, words = table.random, table.words
    term = random.choice(("{}", "{}()", "{}_{}", "{}.{}", "--{}", "{} {}()", "[{}]", "%{}"))
    case, style = random.choice((str.lower, str.upper, str.title)), random.choice((PLAIN, PLAIN, BOLD))
    linked, stop, longest = random.choice((0, 0.9, 1)), random.choice(("", ".")), random.choice((4, 10, 25))
    for _ in range(random.randint(2, 14)):
        name = case(term.format(words.word(), words.word()))
        meaning = f"{words.phrase(2, longest)} {table.perhaps(table.link(words.word()), 0.1)}".strip() + stop
        table.add_cells("D", [style.format("", table.link(name) if table.chance(linked) else name), f"<td>{meaning}"])
    return table.record("horizontal", rows=True)


def _series(table: GeneratedTable) -> TableLabels:
    """A record for each day, step or post, under no header."""
    random, words = table.random, table.words
    word, length = words.name(1), random.randint(3, 7)
    keys = random.choice(
        (
            _WEEKDAYS[:length],
            [f"{n} {word}" for n in range(length, 0, -1)],
            [f"{word} {n + 1}" for n in range(length)],
            [f"{9 + n}:{random.choice(('00', '30'))}" for n in range(length)],
            [table.link(words.phrase(2, 6)) for _ in range(length)],
            [f"{words.name()} {word}" for _ in range(length)],
        )
    )
    makers = [
        words.maker(kind)
        for kind in random.choices(
            ("hours", "share", "count", "money", "person", "date", "email"), k=random.randint(1, 3)
        )
    ]
    style, linked = random.choice((PLAIN, PLAIN, BOLD, "<th{}>{}")), table.chance(0.2)
    for key in keys:
        values = (table.link(make()) if linked else make() for make in makers)
        table.add_cells("D", [style.format("", key), *(f"<td>{value}" for value in values)])
    return table.record("horizontal", rows=True)


def _programme(table: GeneratedTable) -> TableLabels:
    """Events, cases or papers under no header: a time or a code, then a linked title with more about it."""
    random, words = table.random, table.words
    opener = words.maker(random.choice(("hours", "hours", "date", "date", "code", "year")))
    further = [words.maker(kind) for kind in random.sample(("person", "word", "money", "code"), random.randint(0, 2))]
    person, linked, described = words.maker("person"), table.chance(0.7), not further or table.chance(0.5)
    style = random.choice((PLAIN, PLAIN, BOLD))
    for _ in range(random.randint(2, 14)):
        title = table.link(words.phrase(3, 10)) if linked else words.phrase(3, 14)
        people = ", ".join(table.link(person()) if linked else person() for _ in range(random.randint(1, 4)))
        about = f"<div>{title}</div><div>{people}</div>" if described and linked else title
        table.add_cells("D", [style.format("", opener()), f"<td>{about}", *(f"<td>{make()}" for make in further)])
    return table.record("horizontal", rows=True)


def _credits(table: GeneratedTable) -> TableLabels:
    """Records that are mostly links, as a cast, a list of threads or a table of winners is."""
    random, words = table.random, table.words
    columns = words.attributes(random.randint(2, 4), ("person", "name", "text"))
    if has_header := table.chance(0.5):
        table.add("H", [name for name, _ in columns], random.choice(HEADER_STYLES[:3]))
    else:
        # With no header, only their forms tell its columns from those of one list.
        handle = random.choice(("{}", "{}42", "www.{}.example"))
        columns[:2] = ("", words.maker("text")), ("", lambda: handle.format(words.word()))
    extra = (
        words.maker(random.choice(("count", "date", "money", "word"))) if not has_header and table.chance(0.6) else None
    )
    for _ in range(random.randint(4, 14)):
        table.add("D", [table.link(make()) for _, make in columns] + ([extra()] if extra else []))
    return table.record("horizontal", rows=True)


def _statement(table: GeneratedTable) -> TableLabels:
    """A financial statement: sections of items, each under a heading and over its total."""
    random, words = table.random, table.words
    years, first = random.randint(1, 3), random.randint(1995, 2025)
    indent, colon = table.perhaps("&nbsp;" * 3, 0.5), table.perhaps(":", 0.4)
    heading, total = random.choice((PLAIN, PLAIN, BOLD)), random.choice((PLAIN, BOLD))
    table.add(
        "H",
        [words.name() if years == 1 else "", *(str(first - at) for at in range(years))],
        random.choice(HEADER_STYLES[:2]),
    )
    for _ in range(random.randint(2, 4)):
        name = words.phrase(1, 4)
        table.add_lone("G", name + colon, years + 1, heading, spans=False)
        items = [[random.randint(10, 90_000) for _ in range(years)] for _ in range(random.randint(2, 5))]
        for figures in items:
            table.add("D", [indent + words.phrase(1, 5), *(f"{figure:,}" for figure in figures)])
        if table.chance(0.1):
            table.add_lone("D", indent + words.phrase(2, 5), years + 1, spans=False)
        table.add(
            "A",
            [
                table.perhaps(f"Total {name.lower()}", 0.85),
                *(f"{sum(column):,}" for column in zip(*items, strict=True)),
            ],
            total,
        )
    return table.record("horizontal", rows=True, headers=True, unjudged=_stubs(table))


def _stubs(table: GeneratedTable) -> list[Slot]:
    return [(r, 0) for r, label in enumerate(table.labels) if label != "H"]


def _note(table: GeneratedTable) -> str:
    opening = table.random.choice(("Source: ", "Note: ", "1 ", "1. ", "(1) ", "* ", ".. ", "", ""))
    return opening + table.words.phrase(2, 20) + table.random.choice((".", ""))


def _statistics(table: GeneratedTable) -> TableLabels:
    """As a statistics office saves it: no styles, no spans, and totals before their parts as often as after."""
    random, words = table.random, table.words
    width = random.randint(3, 8)
    for line in range(random.choice((0, 1, 1, 1, 2))):
        opening = f"Table {random.randint(1, 30)}. " if not line and table.chance(0.4) else ""
        closing = table.perhaps(f", {random.randint(1990, 2025)}", 0.5)
        table.add_lone("T", opening + words.phrase(2, 12) + closing, width, spans=False)
    if table.chance(0.4):
        table.add("N", [""] * width)
    _statistical_header(table, width)
    groups = random.choice((1, 1, 1, 2, 3))
    place = random.choice(("none", "none", "before", "before", "after"))
    figure = random.choice(("{:,.0f}", "{:.0f}", "{:,.1f}"))
    years = place == "none" and table.chance(0.3)
    for _ in range(groups):
        if groups > 1 and (place != "before" or table.chance(0.5)):
            table.add_lone("G", words.phrase(1, 4), width, spans=False)
        top = 10 ** random.randint(2, 6)
        parts = [[random.uniform(0, top) for _ in range(width - 1)] for _ in range(random.randint(2, 14 // groups))]
        name = random.choice(("Total", "Total", f"Total {words.word()}", f"All {words.word()}", words.name()))
        total = [name, *(figure.format(sum(column)) for column in zip(*parts, strict=True))]
        if place == "before":
            table.add("A", total)
        for at, part in enumerate(parts):
            table.add("D", [str(2001 + at) if years else words.phrase(1, 4), *map(figure.format, part)])
        if place == "after":
            table.add("A", total)
    for _ in range(random.choice((0, 1, 1, 2, 4))):
        table.add_lone("N", _note(table), width, spans=False)
    return table.record("horizontal", rows=True, headers=True, unjudged=_stubs(table))


def _statistical_header(table: GeneratedTable, width: int) -> None:
    random, words = table.random, table.words
    first = random.randint(1990, 2020)
    years = [str(first + at) for at in range(width - 1)]
    names = [words.phrase(1, 3) for _ in years]
    step = random.randint(2, width)
    upper = [name if at % step == 0 else "" for at, name in enumerate(random.choice((years, names)))]
    levels = [upper] if table.chance(0.4) else []
    levels.append(random.choice((years, [words.phrase(1, 3) for _ in years])))
    if table.chance(0.25):
        unit = random.choice(("%", "number", "thousands", "$ millions", "per cent", "1 000", "tonnes"))
        levels.append([unit if at % step == 0 else "" for at in range(width - 1)])
    corner = random.randrange(2 * len(levels))
    for at, level in enumerate(levels):
        table.add("H", [words.phrase(1, 2) if at == corner else "", *level])


def _add_keyed(table: GeneratedTable, attributes: Sequence[tuple[str, Maker]], style: str, values: int = 1) -> None:
    cells = []
    for at, (name, make) in enumerate(attributes):
        table.headers.append((len(table.labels), 2 * at))
        texts = (table.link(make()) if table.chance(0.1) else make() for _ in range(values))
        cells += [style.format("", name), *(PLAIN.format("", text) for text in texts)]
    table.add_cells("D", cells)


def _pairs(table: GeneratedTable) -> TableLabels:
    across = table.random.choices((1, 2, 3), (16, 3, 1))[0]
    kinds = table.random.choice(((), (), (), _PRODUCT, _PRODUCT, ("word", "answer", "name", "text")))
    attributes = table.words.attributes(across * table.random.randint(2, 10), kinds)
    style = table.key_style()
    sections = table.chance(0.15)
    for at in range(0, len(attributes), across):
        if table.chance((0.3 if sections else 0) if at else 0.25):
            table.add_lone("G", table.words.phrase(1, 3), 2 * across, table.random.choice(HEADER_STYLES[:3]))
        _add_keyed(table, attributes[at : at + across], style)
    headings = [(r, 0) for r, label in enumerate(table.labels) if label == "G"]
    return table.record("vertical", headers=True, unjudged=headings)


def _compared(table: GeneratedTable) -> TableLabels:
    random = table.random
    things, style = random.randint(2, 5), table.key_style()
    if table.chance(0.75):
        table.add("H", ["", *(table.words.name() for _ in range(things))], random.choice(HEADER_STYLES))
    kinds = random.choice(((), _PRODUCT, _PRODUCT, _FIGURES, ("text", "word", "answer", "money")))
    for attribute in table.words.attributes(random.randint(3, 9), kinds):
        _add_keyed(table, [attribute], style, things)
    return table.record("vertical", headers=True)
