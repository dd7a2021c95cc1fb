"""Makes labelled tables from a seed, in the shapes and styles that the public data lacks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

from tabletrail.extract.tables.structure.model import Slot
from tabletrail.training import furniture
from tabletrail.training.draft import BOLD, HEADER_STYLES, PLAIN, GeneratedTable
from tabletrail.training.examples import LabelledTable, TableLabels, example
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
        furniture.menu: 1,
        furniture.flow: 2,
        furniture.points: 1,
        furniture.form: 2,
        furniture.page: 1,
        furniture.directory: 2,
        furniture.side_box: 2,
        furniture.forum: 2,
        furniture.steps: 1,
    }
    kinds = [kind for kind, share in shares.items() for _ in range(share)]
    for number in range(tables):
        record = kinds[number % len(kinds)](GeneratedTable(random))
        record.id = f"{SOURCE}:{number}"
        yield example(record, SOURCE)


def _listing(draft: GeneratedTable) -> TableLabels:
    random, words = draft.random, draft.words
    has_header = draft.chance(0.7)
    summed = draft.chance(0.2)
    columns = words.attributes(1, ("person", "name", "code", "date")) + words.attributes(random.randint(1, 6))
    if not has_header and len(columns) == 2:
        columns[1:] = words.attributes(1, ("amount", "money", "date", "count", "share", "text"))
    if draft.chance(0.15):
        ranks = count(1)
        columns[0] = random.choice(("No.", "#", "Rank", "Pos")), lambda: str(next(ranks))
    width = len(columns) + summed
    header = [name for name, _ in columns] + [name for name, _ in words.attributes(int(summed), ("amount",))]
    style, group_style = random.choice(HEADER_STYLES), random.choice(HEADER_STYLES[:5])
    if draft.chance(0.15):
        draft.add_lone("T", words.phrase(1, 6), width, random.choice(HEADER_STYLES))
    if has_header:
        draft.add("H", header, style)
    groups = random.randint(2, 4) if has_header and draft.chance(0.2) else 1
    linked, sparse, spaced = draft.chance(0.4), draft.chance(0.25), draft.chance(0.05)
    for _ in range(groups):
        if groups > 1:
            draft.add_lone(
                "G", words.name(), width, group_style, spans=group_style not in HEADER_STYLES[:2] or draft.chance(0.7)
            )
        amounts = [
            random.randint(5, 9000) for _ in range(random.randint(1 + summed if has_header else 3, 12 // groups + 1))
        ]
        for amount in amounts:
            texts = [
                make() if not (at and sparse and draft.chance(0.3)) else "" for at, (_, make) in enumerate(columns)
            ]
            texts[0] = draft.link(texts[0]) if linked else texts[0]
            draft.add("D", [*texts, f"{amount:,}"] if summed else texts, BOLD if draft.chance(0.02) else PLAIN)
            if spaced:
                draft.add_lone("N", "", width)
        if summed:
            texts = [random.choice(_TOTALS), *[""] * (width - 2), f"{sum(amounts):,}"]
            draft.add("A", texts, random.choice((PLAIN, BOLD)))
    if draft.chance(0.15):
        pager = " ".join(map(draft.link, ("1", "2", "3", "Next")))
        draft.add_lone("N", random.choice((pager, draft.link(words.phrase(1, 3)), _note(draft))), width)
    return draft.record("horizontal", rows=True, headers=True, unjudged=_stubs(draft))


def _glossary(draft: GeneratedTable) -> TableLabels:
    """Terms beside their meanings, as in a manual, under no header."""
    random, words = draft.random, draft.words
    term = random.choice(("{}", "{}()", "{}_{}", "{}.{}", "--{}", "{} {}()", "[{}]", "%{}"))
    case, style = random.choice((str.lower, str.upper, str.title)), random.choice((PLAIN, PLAIN, BOLD))
    linked, stop, longest = random.choice((0, 0.9, 1)), random.choice(("", ".")), random.choice((4, 10, 25))
    for _ in range(random.randint(2, 14)):
        name = case(term.format(words.word(), words.word()))
        meaning = f"{words.phrase(2, longest)} {draft.perhaps(draft.link(words.word()), 0.1)}".strip() + stop
        draft.add_cells("D", [style.format("", draft.link(name) if draft.chance(linked) else name), f"<td>{meaning}"])
    return draft.record("horizontal", rows=True)


def _series(draft: GeneratedTable) -> TableLabels:
    """A record for each day, step or post, under no header."""
    random, words = draft.random, draft.words
    word, length = words.name(1), random.randint(3, 7)
    keys = random.choice(
        (
            _WEEKDAYS[:length],
            [f"{n} {word}" for n in range(length, 0, -1)],
            [f"{word} {n + 1}" for n in range(length)],
            [f"{9 + n}:{random.choice(('00', '30'))}" for n in range(length)],
            [draft.link(words.phrase(2, 6)) for _ in range(length)],
            [f"{words.name()} {word}" for _ in range(length)],
        )
    )
    makers = [
        words.maker(kind)
        for kind in random.choices(
            ("hours", "share", "count", "money", "person", "date", "email"), k=random.randint(1, 3)
        )
    ]
    style, linked = random.choice((PLAIN, PLAIN, BOLD, "<th{}>{}")), draft.chance(0.2)
    for key in keys:
        values = (draft.link(make()) if linked else make() for make in makers)
        draft.add_cells("D", [style.format("", key), *(f"<td>{value}" for value in values)])
    return draft.record("horizontal", rows=True)


def _programme(draft: GeneratedTable) -> TableLabels:
    """Events, cases or papers under no header: a time or a code, then a linked title with more about it."""
    random, words = draft.random, draft.words
    opener = words.maker(random.choice(("hours", "hours", "date", "date", "code", "year")))
    further = [words.maker(kind) for kind in random.sample(("person", "word", "money", "code"), random.randint(0, 2))]
    person, linked, described = words.maker("person"), draft.chance(0.7), not further or draft.chance(0.5)
    style = random.choice((PLAIN, PLAIN, BOLD))
    for _ in range(random.randint(2, 14)):
        title = draft.link(words.phrase(3, 10)) if linked else words.phrase(3, 14)
        people = ", ".join(draft.link(person()) if linked else person() for _ in range(random.randint(1, 4)))
        about = f"<div>{title}</div><div>{people}</div>" if described and linked else title
        draft.add_cells("D", [style.format("", opener()), f"<td>{about}", *(f"<td>{make()}" for make in further)])
    return draft.record("horizontal", rows=True)


def _credits(draft: GeneratedTable) -> TableLabels:
    """Records that are mostly links, as a cast, a list of threads or a table of winners is."""
    random, words = draft.random, draft.words
    columns = words.attributes(random.randint(2, 4), ("person", "name", "text"))
    if has_header := draft.chance(0.5):
        draft.add("H", [name for name, _ in columns], random.choice(HEADER_STYLES[:3]))
    else:
        # With no header, only their forms tell its columns from those of one list.
        handle = random.choice(("{}", "{}42", "www.{}.example"))
        columns[:2] = ("", words.maker("text")), ("", lambda: handle.format(words.word()))
    extra = (
        words.maker(random.choice(("count", "date", "money", "word"))) if not has_header and draft.chance(0.6) else None
    )
    for _ in range(random.randint(4, 14)):
        draft.add("D", [draft.link(make()) for _, make in columns] + ([extra()] if extra else []))
    return draft.record("horizontal", rows=True)


def _statement(draft: GeneratedTable) -> TableLabels:
    """A financial statement: sections of items, each under a heading and over its total."""
    random, words = draft.random, draft.words
    years, first = random.randint(1, 3), random.randint(1995, 2025)
    indent, colon = draft.perhaps("&nbsp;" * 3, 0.5), draft.perhaps(":", 0.4)
    heading, total = random.choice((PLAIN, PLAIN, BOLD)), random.choice((PLAIN, BOLD))
    draft.add(
        "H",
        [words.name() if years == 1 else "", *(str(first - at) for at in range(years))],
        random.choice(HEADER_STYLES[:2]),
    )
    for _ in range(random.randint(2, 4)):
        name = words.phrase(1, 4)
        draft.add_lone("G", name + colon, years + 1, heading, spans=False)
        items = [[random.randint(10, 90_000) for _ in range(years)] for _ in range(random.randint(2, 5))]
        for figures in items:
            draft.add("D", [indent + words.phrase(1, 5), *(f"{figure:,}" for figure in figures)])
        if draft.chance(0.1):
            draft.add_lone("D", indent + words.phrase(2, 5), years + 1, spans=False)
        draft.add(
            "A",
            [
                draft.perhaps(f"Total {name.lower()}", 0.85),
                *(f"{sum(column):,}" for column in zip(*items, strict=True)),
            ],
            total,
        )
    return draft.record("horizontal", rows=True, headers=True, unjudged=_stubs(draft))


def _stubs(draft: GeneratedTable) -> list[Slot]:
    return [(r, 0) for r, label in enumerate(draft.labels) if label != "H"]


def _note(draft: GeneratedTable) -> str:
    opening = draft.random.choice(("Source: ", "Note: ", "1 ", "1. ", "(1) ", "* ", ".. ", "", ""))
    return opening + draft.words.phrase(2, 20) + draft.random.choice((".", ""))


def _statistics(draft: GeneratedTable) -> TableLabels:
    """As a statistics office saves it: no styles, no spans, and totals before their parts as often as after."""
    random, words = draft.random, draft.words
    width = random.randint(3, 8)
    for line in range(random.choice((0, 1, 1, 1, 2))):
        opening = f"Table {random.randint(1, 30)}. " if not line and draft.chance(0.4) else ""
        closing = draft.perhaps(f", {random.randint(1990, 2025)}", 0.5)
        draft.add_lone("T", opening + words.phrase(2, 12) + closing, width, spans=False)
    if draft.chance(0.4):
        draft.add("N", [""] * width)
    _statistical_header(draft, width)
    groups = random.choice((1, 1, 1, 2, 3))
    place = random.choice(("none", "none", "before", "before", "after"))
    figure = random.choice(("{:,.0f}", "{:.0f}", "{:,.1f}"))
    years = place == "none" and draft.chance(0.3)
    for _ in range(groups):
        if groups > 1 and (place != "before" or draft.chance(0.5)):
            draft.add_lone("G", words.phrase(1, 4), width, spans=False)
        top = 10 ** random.randint(2, 6)
        parts = [[random.uniform(0, top) for _ in range(width - 1)] for _ in range(random.randint(2, 14 // groups))]
        name = random.choice(("Total", "Total", f"Total {words.word()}", f"All {words.word()}", words.name()))
        total = [name, *(figure.format(sum(column)) for column in zip(*parts, strict=True))]
        if place == "before":
            draft.add("A", total)
        for at, part in enumerate(parts):
            draft.add("D", [str(2001 + at) if years else words.phrase(1, 4), *map(figure.format, part)])
        if place == "after":
            draft.add("A", total)
    for _ in range(random.choice((0, 1, 1, 2, 4))):
        draft.add_lone("N", _note(draft), width, spans=False)
    return draft.record("horizontal", rows=True, headers=True, unjudged=_stubs(draft))


def _statistical_header(draft: GeneratedTable, width: int) -> None:
    random, words = draft.random, draft.words
    first = random.randint(1990, 2020)
    years = [str(first + at) for at in range(width - 1)]
    names = [words.phrase(1, 3) for _ in years]
    step = random.randint(2, width)
    upper = [name if at % step == 0 else "" for at, name in enumerate(random.choice((years, names)))]
    levels = [upper] if draft.chance(0.4) else []
    levels.append(random.choice((years, [words.phrase(1, 3) for _ in years])))
    if draft.chance(0.25):
        unit = random.choice(("%", "number", "thousands", "$ millions", "per cent", "1 000", "tonnes"))
        levels.append([unit if at % step == 0 else "" for at in range(width - 1)])
    corner = random.randrange(2 * len(levels))
    for at, level in enumerate(levels):
        draft.add("H", [words.phrase(1, 2) if at == corner else "", *level])


def _add_keyed(draft: GeneratedTable, attributes: Sequence[tuple[str, Maker]], style: str, values: int = 1) -> None:
    cells = []
    for at, (name, make) in enumerate(attributes):
        draft.headers.append((len(draft.labels), 2 * at))
        texts = (draft.link(make()) if draft.chance(0.1) else make() for _ in range(values))
        cells += [style.format("", name), *(PLAIN.format("", text) for text in texts)]
    draft.add_cells("D", cells)


def _pairs(draft: GeneratedTable) -> TableLabels:
    across = draft.random.choices((1, 2, 3), (16, 3, 1))[0]
    kinds = draft.random.choice(((), (), (), _PRODUCT, _PRODUCT, ("word", "answer", "name", "text")))
    attributes = draft.words.attributes(across * draft.random.randint(2, 10), kinds)
    style = draft.key_style()
    sections = draft.chance(0.15)
    for at in range(0, len(attributes), across):
        if draft.chance((0.3 if sections else 0) if at else 0.25):
            draft.add_lone("G", draft.words.phrase(1, 3), 2 * across, draft.random.choice(HEADER_STYLES[:3]))
        _add_keyed(draft, attributes[at : at + across], style)
    headings = [(r, 0) for r, label in enumerate(draft.labels) if label == "G"]
    return draft.record("vertical", headers=True, unjudged=headings)


def _compared(draft: GeneratedTable) -> TableLabels:
    random = draft.random
    things, style = random.randint(2, 5), draft.key_style()
    if draft.chance(0.75):
        draft.add("H", ["", *(draft.words.name() for _ in range(things))], random.choice(HEADER_STYLES))
    kinds = random.choice(((), _PRODUCT, _PRODUCT, _FIGURES, ("text", "word", "answer", "money")))
    for attribute in draft.words.attributes(random.randint(3, 9), kinds):
        _add_keyed(draft, [attribute], style, things)
    return draft.record("vertical", headers=True)
