"""Finds the headers that are data, such as the teams of a match or the measure of a ranking, and makes them values."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import groupby

from tabletrail.extract.tables.records.headers import LEVEL
from tabletrail.graph.source import Source
from tabletrail.schema.discover.forms import BY_SELECTOR, Form, header_key, is_made, is_unnamed
from tabletrail.schema.discover.parts import Part, unpivot_parts
from tabletrail.schema.discover.series import series_unpivots
from tabletrail.schema.discover.unpivot import Unpivot
from tabletrail.schema.plan.model import Plan

LEAST_FORMS = 3
LEAST_FORMS_ON_ONE_PAGE = 5
Uses = Mapping[Form, list[Part]]


def with_subjects_as_values(parts: list[Part], source: Source, published: Plan) -> list[Part]:
    """Tables of one template that differ only in such headers come to have one form. Published columns stay."""
    templates: dict[str, dict[Form, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        if not part.form.vertical and part.form.finder not in BY_SELECTOR:
            templates[part.page.template][part.form].append(part)
    kept = [{column.source.key for column in each.columns if column.role == "cell"} for each in published.relations]
    unpivots: dict[Part, Unpivot] = {}
    for uses in (uses for uses in templates.values() if len(uses) >= LEAST_FORMS):
        pages = len({part.page for members in uses.values() for part in members})
        for family in (*_by_upper_headers(uses), *_by_rare_headers(uses)):
            is_published = any(keys.issuperset(form.keys) for form in family for keys in kept)
            if _varies_with_subject({form: uses[form] for form in family}, pages) and not is_published:
                unpivots = {part: unpivot for form, unpivot in family.items() for part in uses[form]} | unpivots
    changed = unpivot_parts(source, unpivots | series_unpivots(parts, published))
    return [changed.get(part, part) for part in parts]


def _varies_with_subject(family: Uses, pages_of_template: int) -> bool:
    """False for forms that most pages have side by side, for one usual form with variants, and for chance."""
    pages = len({part.page for members in family.values() for part in members})
    commonest = max(len({part.page for part in members}) for members in family.values())
    if pages == 1:
        return len(family) >= LEAST_FORMS_ON_ONE_PAGE and pages_of_template < LEAST_FORMS
    return len(family) >= LEAST_FORMS and 3 * commonest <= 2 * pages and 3 * pages >= pages_of_template


def _by_upper_headers(uses: Uses) -> Iterator[dict[Form, Unpivot]]:
    """Forms that have the same lower headers under different spanning ones: "Leeds / Goals", "York / Goals"."""
    families: dict[Hashable, list[Form]] = defaultdict(list)
    for form in uses:
        if any(LEVEL in header for header in form.headers):
            families[tuple(header_key(header.split(LEVEL, 1)[-1]) for header in form.headers)].append(form)
    for forms in (forms for forms in families.values() if len(forms) >= LEAST_FORMS):
        varying = [
            column
            for column, headers in enumerate(zip(*(form.headers for form in forms), strict=True))
            if len(set(map(header_key, headers))) > 1 and all(LEVEL in header for header in headers)
        ]
        family = {form: Unpivot("subject", _groups(form, varying)) for form in forms}
        # Two columns with the same headers would become one.
        if varying and all(sum(map(len, unpivot.groups.values())) == len(varying) for unpivot in family.values()):
            yield family


def _groups(form: Form, columns: list[int]) -> dict[str, dict[str, int]]:
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for column in columns:
        upper, lower = form.headers[column].split(LEVEL, 1)
        groups[upper][lower] = column
    return dict(groups)


def _by_rare_headers(uses: Uses) -> Iterator[dict[Form, Unpivot]]:
    """Forms that are the same but for the headers over some figures: "Rank, Country, Area", "Rank, Country, Debt"."""
    counts = Counter((len(form.keys), *place) for form in uses for place in enumerate(form.keys))
    # Forms of any width are compared too, since each election has its own number of candidates.
    of_any_width = Counter((form.keys[0], key) for form in uses for key in form.keys)
    families: dict[Hashable, dict[Form, list[int]]] = defaultdict(dict)
    for form in uses:
        use = [counts[len(form.keys), *place] for place in enumerate(form.keys)]
        anywhere = [of_any_width[form.keys[0], key] for key in form.keys]
        most = max(use)
        rare = [column for column, count in enumerate(use) if 2 * count <= most or 4 * anywhere[column] <= anywhere[0]]
        keys = [form.keys[column] for column in rare]
        if rare and not any(is_made(key) or is_unnamed(key) or LEVEL in key for key in keys):
            runs = groupby(None if key in keys else key for key in form.keys)
            families[tuple(key for key, _ in runs)][form] = rare
    for family in families.values():
        columns = [(form, column) for form, rare in family.items() for column in rare]
        # Headers over words name different things, as "Driver" and "Team" do.
        is_figures = 2 * sum(form.keys[column] in form.figures for form, column in columns) > len(columns)
        if is_figures and all(len({form.headers[c] for c in rare}) == len(rare) for form, rare in family.items()):
            label = "measure" if len(columns) < 1.5 * len(family) else "subject"
            yield {form: Unpivot(label, {form.headers[c]: {"": c} for c in rare}) for form, rare in family.items()}
