"""The values that linked pages state outside their records, and those that taggers found on them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tabletrail.config.settings import TaggerChoice
from tabletrail.extract.model import SEPARATOR
from tabletrail.extract.names import column_key
from tabletrail.graph.model import SitePage
from tabletrail.schema.discover.descriptions import Description
from tabletrail.schema.discover.links import ColumnOfLinks
from tabletrail.schema.discover.targets import Target
from tabletrail.schema.plan.sources import ColumnSource


@dataclass(frozen=True)
class Facts:
    descriptions: Mapping[SitePage, Description]
    tags: Mapping[SitePage, Mapping[str, list[str]]]
    notes: list[str]
    """On each tagger that came to nothing."""

    def stated_on(self, targets: Collection[Target]) -> list[ColumnSource]:
        """The facts that recur on these pages, if most pages state one, and every field that a tagger found.

        What all the pages state alike is about the site.
        """
        pages = [target.page for target in targets if target.page and not target.fragment]
        values = defaultdict(list)
        for page in pages:
            for name, value in self.descriptions[page].facts.items():
                values[name].append(value)
        counts = {name: len(found) for name, found in values.items() if len(set(found)) > 1 or len(found) < len(pages)}
        if 2 * max(counts.values(), default=0) <= len(pages):
            counts = {}
        facts = [ColumnSource("fact", name) for name, count in counts.items() if count >= max(2, len(pages) // 100)]
        tags = dict.fromkeys(name for page in pages for name in self.tags.get(page, ()))
        return [ColumnSource("tag", name) for name in tags] + facts

    def value(self, page: SitePage, source: ColumnSource) -> str:
        if source.role == "tag":
            return SEPARATOR.join(self.tags.get(page, {}).get(source.key, ()))
        description = self.descriptions[page]
        return description.title if source.role == "title" else description.facts.get(source.key, "")


def find_facts(
    descriptions: Mapping[SitePage, Description], columns: list[ColumnOfLinks], taggers: list[TaggerChoice]
) -> Facts:
    """Keeps each tagger's fields for the pages that the site file attaches it to."""
    tags: dict[SitePage, dict[str, list[str]]] = defaultdict(dict)
    notes = []
    for key, tagger in {tagger.key: tagger for tagger in taggers}.items():
        name = tagger.column
        named = [column for column in columns if name and column_key(column.header) == column_key(name)]
        targets = (target for column in named for found in column.cells.values() for target in found)
        pages = [each.page for each in targets if each.page and not each.fragment] if name else descriptions
        tagged = [page for page in pages if page.page.tags.get(key)]
        for page in tagged:
            tags[page] |= page.page.tags[key]
        if name and not named:
            headers = ", ".join(dict.fromkeys(repr(column.header) for column in columns)) or "none"
            notes.append(f"No link column is called {name!r}, so its tagger was not used. The link columns: {headers}.")
        elif name and not tagged:
            notes.append(f"The tagger for {name!r} found nothing on the pages that were read from that column.")
        elif not tagged and any(re.search(tagger.pattern, page.url) for page in pages):
            notes.append(f"The tagger for '{tagger.pattern}' found nothing on the pages that match that pattern.")
        elif not tagged:
            notes.append(
                f"No page that was read matches '{tagger.pattern}', so its tagger was not used. "
                "To have such pages read, add the pattern under [links.follow]."
            )
    return Facts(descriptions, dict(tags), notes)
