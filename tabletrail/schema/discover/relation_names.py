"""Names each relation for what its rows are, from captions, headings, link columns, URLs and markup."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter

from tabletrail.base.wording import singular
from tabletrail.graph import url_patterns
from tabletrail.graph.model import SitePage
from tabletrail.schema.discover.corrections import is_split_off
from tabletrail.schema.discover.descriptions import Description
from tabletrail.schema.discover.forms import is_made, is_unnamed
from tabletrail.schema.discover.grouping import SECTIONS
from tabletrail.schema.discover.joins import Junction
from tabletrail.schema.discover.page_rows import PageRows
from tabletrail.schema.discover.parents import ParentRows
from tabletrail.schema.discover.shapes import Shape
from tabletrail.schema.discover.words import (
    ID_SUFFIX,
    SAMPLE,
    first_free,
    has_english_words,
    is_plural,
    phrase_name,
    plural,
    shared_phrase,
    stem,
    telling,
    url_word,
    words,
)

SHORT = 3
"""A longer heading is more often a sentence than a name."""
RANK = re.compile(r"pos|position|rank|place|rk")
PERSONAL = re.compile("(first|last|full|given|family|file|user)_")
Descriptions = Mapping[SitePage, Description]


@dataclass(frozen=True)
class Names:
    given: dict[Shape, str]
    nouns: dict[Shape, str]
    """What one row of each relation is."""


def name_relations(
    pages: PageRows,
    parents: Mapping[Shape, Mapping[Shape, ParentRows]],
    descriptions: Descriptions,
    taken: set[str],
    lists: Collection[str],
) -> Names:
    """Parents are named before their children, and the start page's largest table has the first choice.

    `lists` are the names that a site file gives to lists.
    """
    names = Names({}, {})
    taken = taken | {shape.given for shape in pages.shapes}
    begun, is_site_english = set(), _shows_english(pages)

    def name(shape: Shape) -> None:
        if shape not in begun:
            begun.add(shape)
            parent = next(iter(parents[shape]), None)
            if parent:
                name(parent)
            clues = _Clues(shape, pages, descriptions, is_site_english)
            above = (parent, parents[shape][parent]) if parent else None
            owner = names.nouns.get(parent or shape, "")
            chosen = [shape.form.name] if shape.form.name in lists else []
            given = shape.given or first_free([*chosen, *clues.choices(owner, above)], taken)
            names.given[shape], names.nouns[shape] = given, clues.noun(given, owner)
            taken.add(given)

    for shape in sorted(pages.shapes, key=lambda shape: (shape.first.page.depth, -_size_at_start(shape, pages))):
        name(shape)
    return names


def name_rare_shape(shape: Shape, descriptions: Descriptions, taken: set[str]) -> str:
    labels = [phrase_name(phrase) for phrase in _labels(shape, descriptions)]
    return first_free([*labels, telling(words(shape.form.name)), _first_headers(shape, 2)], taken)


def name_junction(junction: Junction, names: Names, taken: set[str]) -> str:
    ours, theirs = names.nouns[junction.left], names.given[junction.right]
    header = telling(stem(junction.column.header)) if junction.column else ""
    if header in ours or ours in header:
        header = ""
    choices = [
        header and f"{ours}_{header}",
        f"{ours}_{theirs}",
        f"{ours}_{header}_{theirs}",
        f"{ours}_linked_{theirs}",
    ]
    return first_free(choices, taken)


def _is_english(shape: Shape) -> bool:
    return shape.first.page.page.language.lower()[:2] in ("", "en")


def _shows_english(pages: PageRows) -> bool:
    """Whether pages that state no language may have English plurals. A list's headers are made up, and show nothing."""
    if not pages.shapes:
        return False
    start = pages.targets.graph.pages[0].page
    if start.language:
        return start.language.lower().startswith("en")
    headers = (header for shape in pages.shapes if shape.form.finder != "list" for header in shape.headers.values())
    return has_english_words([start.title, start.heading, *headers])


def _size_at_start(shape: Shape, pages: PageRows) -> int:
    return sum(part.size for part in shape.rows if not part.page.depth and not pages.target_of(part).fragment)


def _first_headers(shape: Shape, count: int) -> str:
    headers = [header for key, header in shape.headers.items() if not is_unnamed(key) and not is_made(key)]
    return words(" ".join(headers[:count]), 3)


def _labels(shape: Shape, descriptions: Descriptions) -> list[list[str]]:
    """The words that its captions share, and those that its headings do. A page's title is no label."""
    parts = [part for part in shape.rows if part.position is not None and part.page.first is part.page]
    if not shape.first.page.depth:
        parts = [part for part in parts if not part.page.depth]
    by_page = defaultdict(list)
    for part in parts:
        by_page[part.page].append(part)
    phrases = []
    for label in (attrgetter("caption"), attrgetter("heading")):
        texts: list[str] = []
        for page, own in islice(by_page.items(), SAMPLE):
            title = f"{descriptions[page].title} {page.page.heading}"
            found = ["" if label(part) in title else label(part) for part in own]
            # Each page has one voice, however many tables it holds.
            texts += found if len(by_page) == 1 or len(found) == 1 else [" ".join(shared_phrase(found))]
        phrase = shared_phrase(texts)
        # What "Route 10" and "Route 11" share, or "Ek Ltd" and "Berg Ltd", says whose the rows are, and not what.
        are_names = len(set(texts)) * 2 > len(texts) > 2 and _is_english(shape) and not is_plural(phrase_name(phrase))
        are_values = len(set(texts)) > 1 and ": " in " ".join(phrase)
        phrases.append([] if are_names or are_values else phrase)
    return phrases


class _Clues:
    """All that the site says of what one shape's rows are."""

    def __init__(self, shape: Shape, pages: PageRows, descriptions: Descriptions, is_site_english: bool) -> None:
        self._shape, self._pages, self._descriptions = shape, pages, descriptions
        self._is_english = _is_english(shape)
        self._is_site_english = is_site_english or bool(shape.first.page.page.language)
        self._own_link = pages.own_links.get(shape)
        self._kind = pages.kinds.get(shape)
        targets = self._kind.targets if self._kind else []
        if self._own_link and not self._kind:
            targets = [found[0] for found in self._own_link.cells.values()]
        urls = list(dict.fromkeys(target.url for target in targets if not target.fragment))
        self._folder = url_word(urls) if len(urls) > 1 else ""
        """What the URLs of its rows' pages call them."""
        is_deep = shape.first.page.depth > (1 if self._kind else 0)
        if is_deep and f"/{self._folder}/" in pages.targets.graph.pages[0].url.lower().replace("-", "_"):
            self._folder = ""  # All the site is in it.
        self._is_list_folder = not self._kind and f"/{self._folder}" in shape.first.page.url.lower().replace("-", "_")

    def noun(self, given: str, owner: str) -> str:
        if is_split_off(self._shape.marks):
            return given  # Its siblings hold the same kind of thing.
        header = words(self._own_link.header) if self._own_link else ""
        if ID_SUFFIX.search(header) and not PERSONAL.match(header):
            return ID_SUFFIX.sub("", header)
        # Names would otherwise grow with each generation: region_district_polling_stations.
        is_derived = given.startswith(f"{owner}_") or given.endswith("_results")
        if is_derived and header and self._own_link and self._own_link.key == self._shape.form.subject:
            return singular(self._subject() or given)
        # "Calendar of meetings" lists meetings, if that is what its links lead to.
        name = self._folder if self._folder and self._folder in given.split("_") else given.rstrip("_")
        return singular(name.removeprefix("all_").removesuffix("_pages"))

    def choices(self, owner: str, above: tuple[Shape, ParentRows] | None) -> list[str]:
        """Names, best first. `owner` is the noun of the parent relation."""
        shape = self._shape
        phrases = _labels(shape, self._descriptions)
        short = [phrase_name(phrase) for phrase in phrases if len(phrase) <= SHORT]
        long = [phrase_name(phrase) for phrase in phrases]
        is_owned = above is not None and len(above[1]) == len(shape.rows)
        if self._kind and not (is_owned and shape.kind == "table"):
            return self._for_pages(owner if is_owned or shape.kind != "table" else "", short)
        own = [name for name in short if name.rstrip("_") != owner]
        owned = [f"{owner}_{name}" for name in short if name and owner and singular(name) != owner]
        if shape.one_a_page and owner and shape.is_one_a_target(self._pages.target_of):
            return [*own, f"{owner}_details", *owned, f"{owner}_{_first_headers(shape, 2)}"]

        titles = self._titles()
        sure = [name for name in titles if self._is_english and is_plural(name) and name.count("_") < SHORT]
        folder, markup, subject = self._many(self._folder), telling(words(shape.form.name)), self._subject()
        # An array's key or a sheet's name may be in any language, whatever its fields'.
        if shape.form.finder == "list" or has_english_words([markup]):
            markup = self._many(markup)
        counted = self._counted_as(*above) if above else ""
        first = [*own, *sure, "" if self._is_list_folder else folder, counted]
        if owner:
            is_ranked = self._is_english and RANK.fullmatch(words(next(iter(shape.headers.values()), "")))
            things = ["results" if is_ranked else "", subject]
            second = [*owned, markup, *titles, *(f"{owner}_{thing}" for thing in things if thing), *long]
            second.append(self._linked_as(owner))
            last = [f"{owner}_{name}" for name in (folder, markup, "entries", _first_headers(shape, 2)) if name]
        else:
            brief = [name for name in titles if name.count("_") < 2]
            second = [folder, markup, subject, *brief] if self._is_english else [folder, *brief, markup, subject]
            # A list's headers are made up, and so say less than its page's address.
            vague = [_first_headers(shape, 2), url_patterns.last_word(shape.first.page.url)]
            whole = [f"all_{name}" for name in (*sure, folder) if name and self._is_english]
            last = [*whole, *long, *titles, *(reversed(vague) if shape.form.finder == "list" else vague)]
            last = list(map(telling, last))
        best = next(filter(None, [*first, *second, *last]), "")
        headers = (words(header, 2) for key, header in shape.headers.items() if not is_unnamed(key))
        return [*first, *second, *last, *(f"{best}_{header}" for header in headers if best)]

    def _for_pages(self, owner: str, labels: list[str]) -> list[str]:
        """For a relation whose rows stand for pages."""
        assert self._kind is not None
        things = list(dict.fromkeys(filter(None, (telling(stem(header)) for header in self._kind.headers))))
        pages = [target.page for target in self._kind.targets[:SAMPLE] if target.page]
        title = phrase_name(shared_phrase([self._descriptions[page].title for page in pages])[:SHORT])
        is_one_thing = len(things) == 1 == len(set(map(stem, self._kind.headers)))
        is_general = not is_one_thing or singular(self._folder) == singular(things[0])
        # A folder's name is often a short form: /mod/ for modules.
        folder = next((thing for thing in things if self._folder and thing.startswith(self._folder)), self._folder)
        names = [folder, *things] if is_general else [*things, folder]
        # Where a list has its own link to only some of the pages, that link's header still says what they are.
        owners = filter(None, map(self._pages.owners.get, map(self._pages.target_of, self._shape.rows)))
        own = [self._many(telling(stem(column.header))) for _, column in islice(owners, 1)]
        names = [name if "_" in name else self._many(name) for name in names]
        names = [name for name in (*names, *labels, self._many(title), owner, *own) if name]
        more = [f"all_{names[0]}", f"{singular(names[0])}_pages", f"{names[0]}_details"] if names else []
        return [
            *(name for name in names if singular(name) != owner),
            *more[1 if owner else 0 :],
            "pages",
            "linked_pages",
        ]

    def _linked_as(self, owner: str) -> str:
        """The header of the column that links to its pages or files, if that names several things: "Readings"."""
        name = telling(words(self._shape.first.page.first.link.column, 2))
        return name if self._is_english and is_plural(name) and singular(name) != owner else ""

    def _many(self, name: str) -> str:
        is_english = self._is_english and (self._is_site_english or has_english_words([name]))
        return plural(name.rstrip("_")) if is_english and name else name

    def _titles(self) -> list[str]:
        """What its pages are called, if it is their main content and they are not each about one thing."""
        shape, first = self._shape, self._shape.first
        sizes: Counter[Shape | None] = Counter()
        for part in self._pages.targets.parts(self._pages.targets.whole(first.page)):
            if part.parent is None and part in self._pages.shape_of:
                sizes[self._pages.shape_of[part]] += part.size
        if sizes[shape] < max(sizes.values(), default=1):
            return []
        page = first.page.first
        pages = [each for each in shape.pages if each.depth == page.depth]
        pages.sort(key=lambda each: each.order)
        titles = shared_phrase([self._descriptions[each].title for each in pages])
        if page.depth and page not in self._pages.sections:
            # A menu of a few pages may lead to different lists: "Senators", "Committees".
            others = (each for each in self._descriptions if each.template == page.template and each.first is each)
            is_one_of_few = len(pages) < sum(1 for _ in islice(others, SECTIONS + 1)) <= SECTIONS
            return list(filter(is_plural, [phrase_name(titles)])) if is_one_of_few else []
        label = shared_phrase([page.link.column]) if page.depth else []
        return [phrase_name(label), phrase_name(titles), url_word([each.url for each in pages])]

    def _subject(self) -> str:
        key = self._own_link.key if self._own_link else self._shape.form.subject
        header = "" if is_unnamed(key) or self._shape.form.vertical else self._shape.headers.get(key, "")
        return "" if PERSONAL.match(words(header)) else self._many(telling(stem(header)))

    def _counted_as(self, parent: Shape, rows: ParentRows) -> str:
        """The header of a column in which the parent says how many of these rows it has: "Races"."""
        first = parent.first
        counts = Counter(rows[part][row] for part in rows for row in self._shape.rows.get(part, ()))
        for header, cells in zip(first.form.headers, first.form.examples, strict=False):
            stated = [(cell, counts[first, row]) for row, cell in enumerate(cells) if counts[first, row]]
            if len(set(stated)) > 1 and all(cell == str(count) for cell, count in stated):
                name = words(re.sub(r"(?i)^(?:#|no\.|number)(?: of)? |\s(?:count|total)$", "", header))
                return name if name.count("_") < 2 and name not in ("count", "number", "total") else ""
        return ""
