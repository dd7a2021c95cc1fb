"""Names the columns of a site's records, also where headers are missing or repeated."""

from collections import Counter

from tabletrail.extract.lists.kinds import kind_of
from tabletrail.extract.names import ORDINALS, identifier, suffixed
from tabletrail.extract.values.locales import months
from tabletrail.schema.discover.forms import is_made, is_unnamed
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.words import words

PROSE = 60


def column_names(shape: Shape) -> dict[str, str]:
    """By key."""
    examples = {
        key: cells for form in reversed(shape.forms) for key, cells in zip(form.keys, form.examples, strict=True)
    }
    names = {key: "" if is_unnamed(key) else identifier(header, " ") for key, header in shape.headers.items()}
    for key, header in shape.headers.items():
        if not words(header) and (is_unnamed(key) or names[key] == "unnamed"):
            names[key] = _by_content([cell for cell in examples[key] if cell], is_link=key in shape.link_keys)
        elif key.startswith("<column>") and header == "column":
            names[key] = _period(examples[key]) or names[key]
    plain = dict(names)
    for name, count in Counter(plain.values()).items():
        if count > 1:
            names |= _told_apart([key for key in plain if plain[key] == name], plain, shape)
    return names


def is_vague(shape: Shape, key: str) -> bool:
    """Whether a list's column has a made-up name that says nothing of its values."""
    return shape.form.finder == "list" and key.rpartition(" ")[2] in ("details", "link", "number", "subtitle")


def _by_content(cells: list[str], *, is_link: bool) -> str:
    if len(cells) > 1 and [cell.strip("#.") for cell in cells] == [str(n + 1) for n in range(len(cells))]:
        return "row_number"
    if is_link and len(cells) > 1 and len(set(cells)) == 1:
        return words(cells[0], 2) or "link"
    kind, count = Counter(map(kind_of, cells)).most_common(1)[0] if cells else ("", 0)
    if kind and 2 * count > len(cells):
        return kind
    if not cells:
        return "link" if is_link else "note"
    return "description" if sum(map(len, cells)) > PROSE * len(cells) else "name"


def _period(labels: tuple[str, ...]) -> str:
    """What the column labels of a matrix are, if they are months, years or dates."""
    kinds = {"month" if months(label.lower().rstrip(".")) else kind_of(label) for label in labels}
    return kinds.pop() if kinds in ({"month"}, {"year"}, {"date"}) else ""


def _told_apart(keys: list[str], names: dict[str, str], shape: Shape) -> dict[str, str]:
    """Names for columns that would have one name: by the column that each stands beside, or else by their order."""
    name, order = names[keys[0]].rstrip("_"), list(names)
    if shape.headers[keys[0]] == "#":  # It gives way to a header that reads "Number".
        return {keys[0]: f"row_{name}"}
    if is_made(keys[0]) and name == "group":
        return {key: f"{'sub' * level}group" for level, key in enumerate(keys) if level}
    uses, figures = Counter(names.values()), shape.form.figures
    options = []
    for step in (-1, 1) if not any(map(is_unnamed, keys)) else ():
        beside = [order[place] for key in keys if 0 <= (place := order.index(key) + step) < len(order)]
        if len(beside) == len(keys) and all(uses[names[key]] == 1 and not is_unnamed(key) for key in beside):
            pairs = [(names[other], name) if step < 0 else (name, names[other]) for other in beside]
            is_one_kind = len({key in figures for key in beside}) == 1
            options.append((is_one_kind, {key: suffixed(*pair) for key, pair in zip(keys, pairs, strict=True)}))
    # Where either neighbour would do, a guess could mislead.
    likely = [renamed for is_one_kind, renamed in options if is_one_kind or len(options) == 1]
    if len(likely) == 1:
        return likely[0]
    return {key: identifier(f"{ordinal}_{name}", "") for key, ordinal in list(zip(keys, ORDINALS, strict=False))[1:]}
