"""Generated tables that hold no data: menus, link directories, side boxes, forms and the frames of forums."""

from tabletrail.training.examples import TableLabels
from tabletrail.training.generated_table import BOLD, HEADER_STYLES, PLAIN, GeneratedTable
from tabletrail.training.vocabulary import Maker

_FIELDS = (
    '<input name="field">',
    '<input name="field">',
    '<input name="field" value="{}">',
    '<input name="field"> {}',
    '<input type="checkbox"> {}',
    '<input type="radio">{0} <input type="radio">{0}',
    "<select><option>{}</select>",
    "<textarea></textarea>",
)
_FORUM_WORDS = ("Threads", "Posts", "Members", "Topics", "Joined", "Online", "Beiträge", "Сообщений", "Messages")


def menu(table: GeneratedTable) -> TableLabels:
    random = table.random
    width, bullet = random.randint(1, 6), random.choice(("", "", "»", "•", '<img src="dot.gif">'))
    for _ in range(random.randint(1, 8)):
        links = [table.link(table.words.phrase(1, 3)) for _ in range(width)]
        table.add("N", [text for link in links for text in (bullet, link) if text])
    return table.record("none")


def flow(table: GeneratedTable) -> TableLabels:
    """One list, set in columns to save space."""
    random, words = table.random, table.words
    width, linked, style = random.randint(2, 6), random.choice((0, 0, 0.6, 1)), random.choice((PLAIN, PLAIN, BOLD))
    makers: list[Maker] = [lambda: words.name(1), words.name, lambda: words.phrase(2, 6)]
    make = random.choice(makers)
    items = [make() for _ in range(width * random.randint(2, 12) - random.randrange(width - 1))]
    items = [
        table.link(item) if table.chance(linked) else item for item in (sorted(items) if table.chance(0.6) else items)
    ]
    for start in range(0, len(items), width):
        table.add("N", items[start : start + width], style)
    return table.record("none")


def points(table: GeneratedTable) -> TableLabels:
    """Paragraphs beside their bullets or reference marks."""
    mark = table.random.choice(
        ("•", "-", "*", "[{}]", "({})", '<a href="#r">[{}]</a>', '<img src="dot.gif" alt="bullet">')
    )
    style = table.random.choice((PLAIN, PLAIN, BOLD, HEADER_STYLES[0]))
    for number in range(1, table.random.randint(3, 10)):
        text = table.words.phrase(5, 30)
        texts = mark.format(number), f"{table.link(text)}." if table.chance(0.3) else f"{text}."
        table.add_cells("N", [style.format("", texts[0]), PLAIN.format("", texts[1])])
    return table.record("none")


def form(table: GeneratedTable) -> TableLabels:
    random, words = table.random, table.words
    style, across, hinted = table.key_style(), random.choice((1, 1, 1, 2)), table.chance(0.3)
    _add_title(table, 2 * across + hinted, 0.3)
    for _ in range(random.randint(1, 8)):
        cells = []
        for name, make in words.attributes(across):
            field = make() if table.chance(0.1) else random.choice(_FIELDS).format(words.phrase(1, 3))
            cells += [style.format("", name + table.perhaps(" *", 0.2)), f"<td>{field}"]
        table.add_cells("N", [*cells, f"<td>{table.perhaps(words.phrase(1, 6), 0.5)}"] if hinted else cells)
    if table.chance(0.6):
        table.add_lone("N", '<input type="submit" value="Send">', 2 * across + hinted)
    return table.record("none")


def directory(table: GeneratedTable) -> TableLabels:
    """Links under the names of their categories, or beside them."""
    random, words = table.random, table.words
    counted, style = table.chance(0.2), random.choice(HEADER_STYLES[:4])

    def link() -> str:
        return table.link(words.phrase(1, 4)) + (f" ({random.randint(1, 900)})" if counted else "")

    def links(separator: str) -> str:
        return separator.join(link() for _ in range(random.randint(2, 9)))

    shape, width = random.choice(("under", "under", "stacked", "beside")), random.randint(2, 5)
    _add_title(table, 2 if shape == "beside" else width, 0.3)
    if shape == "beside":
        style, separator = table.key_style(), random.choice((" | ", " · ", " ", "<br>", " - "))
        for _ in range(random.randint(2, 8)):
            table.add_cells("N", [style.format("", words.name()), f"<td>{links(separator)}"])
    for _ in range({"under": 1, "stacked": random.randint(1, 3), "beside": 0}[shape]):
        table.add("N", [words.name() for _ in range(width)], style)
        if shape == "stacked":
            table.add("N", [links("<br>") for _ in range(width)])
        lengths = [random.randint(2, 9) for _ in range(width)]
        for r in range(max(lengths) if shape == "under" else 0):
            table.add("N", [link() if r < length else "" for length in lengths])
    return table.record("none")


def side_box(table: GeneratedTable) -> TableLabels:
    """Teasers beside their pictures or numbers, a poll, or buttons for sharing."""
    random, words = table.random, table.words
    _add_title(table, 2, 0.6)
    shape, teased = (
        random.choice(("picture", "picture", "icon", "number", "number", "poll", "share")),
        table.chance(0.4),
    )
    for number in range(1, random.randint(3, 8)):
        text = words.phrase(2, 8)
        picture = f'<img src="a.gif" alt="{random.choice((text, words.name()))}">'
        teaser = table.link(text) + (f"<br>{words.phrase(5, 25)}…" if teased else "")
        if shape == "share":
            table.add("N", [words.phrase(1, 2) + ":", *(table.link(picture) for _ in range(random.randint(1, 4)))])
            break
        opener = {"picture": table.link(picture), "icon": picture, "number": f"{number}."}.get(shape)
        table.add("N", [opener, teaser] if opener else ['<input type="radio">', text])
    if table.chance(0.3):
        table.add_lone("N", table.link(words.phrase(1, 2) + " »"), 2)
    return table.record("none")


def forum(table: GeneratedTable) -> TableLabels:
    """A post beside its author, the board's statistics, the key to its icons, or its pager."""
    random, words = table.random, table.words

    def counts(separator: str) -> str:
        return separator.join(f"{word}: {random.randint(1, 9999):,}" for word in random.sample(_FORUM_WORDS, 3))

    def icon(text: str) -> str:
        return f'<img src="i.gif" alt="{text}">'

    shape, style = random.choice(("post", "post", "statistics", "key", "pager")), random.choice(HEADER_STYLES)
    if shape == "post":
        table.add("N", [words.maker("date")(), table.link(f"#{random.randint(1, 99)}")], style)
        author = f"{table.link(words.name(1))}<br>{words.name()}<br>{counts('<br>')}"
        table.add("N", [author, "<br>".join(f"{words.phrase(4, 40)}." for _ in range(random.randint(1, 3)))])
        table.add("N", [icon(words.name()), table.link(icon(words.name(1))) + table.link(icon(words.name(1)))])
    elif shape == "statistics":
        users = ", ".join(table.link(words.name(1)) for _ in range(random.randint(1, 9)))
        for text in random.sample((counts(", "), f"{words.phrase(4, 12)}: {users}", counts("<br>")), 2):
            table.add_lone("N", words.phrase(1, 4), 2, style)
            table.add("N", [icon(words.name()), text])
    elif shape == "key":
        across = random.randint(1, 3)
        for _ in range(random.randint(1, 4)):
            texts = [words.phrase(2, 5) for _ in range(across)]
            table.add("N", [cell for text in texts for cell in (icon(text), text)])
    else:
        steps = [table.link(text) for text in ("2", "3", random.choice((">", "Next", "»")), "Last")]
        table.add("N", [f"{words.name(1)} 1 of {random.randint(4, 90)}", "1", *steps])
    return table.record("none")


def steps(table: GeneratedTable) -> TableLabels:
    """Links to the pages before and after, as in a manual."""
    words = table.words
    if table.chance(0.5):
        table.add_lone("N", words.phrase(2, 6), 3, HEADER_STYLES[0])
    table.add("N", [table.link(text) for text in ("Prev", table.random.choice(("Up", "Home")), "Next")])
    if table.chance(0.6):
        table.add("N", [words.phrase(1, 5), table.link("Home"), words.phrase(1, 5)])
    return table.record("none")


def _add_title(table: GeneratedTable, width: int, probability: float) -> None:
    if table.chance(probability):
        table.add_lone("N", table.words.phrase(1, 4), width, table.random.choice(HEADER_STYLES[:4]))


def page(table: GeneratedTable) -> TableLabels:
    random, words = table.random, table.words
    menu = "<br>".join(table.link(words.name()) for _ in range(random.randint(3, 9)))
    article = f"<h2>{words.name()}</h2>" + "".join(
        f"<p>{words.phrase(8, 50)}.</p>" for _ in range(random.randint(1, 4))
    )
    columns = [menu, article, words.phrase(2, 20)][: random.randint(2, 3)]
    if table.chance(0.6):
        table.add_lone("N", f'<img src="banner.gif" alt="{words.name()}">', len(columns))
    table.add("N", columns)
    if table.chance(0.6):
        table.add_lone("N", f"© {words.phrase(2, 8)}", len(columns))
    return table.record("none")
