"""Every tagger reads every page, as reading cannot know what links to it. Here each keeps only its own column's."""

from tabletrail.config.settings import TaggerChoice
from tabletrail.extract.names import identifier
from tabletrail.schema.discover.ownership import LinkColumn


def attach_tags(columns: list[LinkColumn], taggers: list[TaggerChoice]) -> list[str]:
    """Gives targets their tags, and returns a note on each tagger that came to nothing."""
    notes = []
    for name in dict.fromkeys(tagger.column for tagger in taggers):
        named = [column for column in columns if identifier(column.header, column.header) == identifier(name, name)]
        targets = [target for column in named for found in column.cells.values() for target in found]
        for target in targets:
            if target.stop and not target.fragment:
                target.tags |= target.stop.page.tags.get(name, {})
        if not named:
            headers = ", ".join(dict.fromkeys(repr(column.header) for column in columns)) or "none"
            notes.append(f"No link column is called {name!r}, so its tagger was not used. The link columns: {headers}.")
        elif not any(target.tags for target in targets):
            notes.append(f"The tagger for {name!r} found nothing on the pages that were read from that column.")
    return notes
