"""Finds the tables with no headers whose rows go on with any number of figures, as those of a timetable do."""

from collections import defaultdict

from tabletrail.extract.lists.kinds import kind_of
from tabletrail.schema.discover.forms import Form, is_unnamed
from tabletrail.schema.discover.parts import Part
from tabletrail.schema.discover.unpivot import Unpivot
from tabletrail.schema.plan.model import Plan

POSITION = "position"
LEAST_WIDTHS = 3


def series_unpivots(parts: list[Part], published: Plan) -> dict[Part, Unpivot]:
    """A row for each figure, where a template's tables open alike and differ in width. What is published stays."""
    leads = {form: _lead(form) for form in {part.form for part in parts}}
    families: dict[tuple[str, int], list[Part]] = defaultdict(list)
    for part in parts:
        if lead := leads[part.form]:
            families[part.page.template, lead].append(part)
    unpivots: dict[Part, Unpivot] = {}
    for (_, lead), family in families.items():
        forms, marks = {part.form for part in family}, {mark for part in family for mark in part.page.reached_by}
        relations = (each for each in published.relations if not marks.isdisjoint(each.marks))
        kept = [{column.source.key for column in each.columns if column.role == "cell"} for each in relations]
        long = next((keys for keys in kept if f"<{POSITION}>" in keys), None)
        is_wide = any(keys.issuperset(form.keys) for form in forms for keys in kept)
        if long or (_vary_in_width(family) and not is_wide):
            header = "time" if ("time" in long if long else _are_times(forms, lead)) else ""
            groups = {form: {str(c - lead + 1): {header: c} for c in range(lead, len(form.keys))} for form in forms}
            unpivots |= {part: Unpivot(POSITION, groups[part.form]) for part in family}
    return unpivots


def _lead(form: Form) -> int:
    """How many columns of words come before its figures; 0 if it has headers, or words after them."""
    if form.vertical or form.selector or not all(map(is_unnamed, form.keys)):
        return 0
    lead = next((column for column, key in enumerate(form.keys) if key in form.figures), 0)
    rest = zip(form.keys[lead:], form.examples[lead:], strict=True)
    return lead if all(key in form.figures or not any(map(str.isalpha, "".join(cells))) for key, cells in rest) else 0


def _vary_in_width(family: list[Part]) -> bool:
    """False for several tables that most pages have side by side, and for one usual width with variants."""
    pages = defaultdict(set)
    for part in family:
        pages[part.form].add(part.page)
    return len(pages) >= LEAST_WIDTHS and 3 * max(map(len, pages.values())) <= 2 * len({part.page for part in family})


def _are_times(forms: set[Form], lead: int) -> bool:
    kinds = [kind_of(cell) for form in forms for cells in form.examples[lead:] for cell in cells if cell[1:]]
    return 2 * kinds.count("time") > len(kinds)
