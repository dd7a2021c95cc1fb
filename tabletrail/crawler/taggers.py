"""The taggers that a site file attaches to its link columns and URL patterns."""

import re
from typing import TYPE_CHECKING

from tabletrail.config.settings import TaggerChoice
from tabletrail.extract.tagger import model

if TYPE_CHECKING:
    from tabletrail.extract.html.document import Document


class Taggers:
    """Raises UsageError if a model cannot be loaded."""

    def __init__(self, choices: list[TaggerChoice]) -> None:
        self._taggers = [(choice, _load(choice)) for choice in choices]

    def encoded(self) -> list[tuple[str, bytes]]:
        return [(choice.key, model.encode(tagger)) for choice, tagger in self._taggers]

    def tags(self, document: "Document", url: str) -> dict[str, dict[str, list[str]]]:
        """A link column's tagger reads every page, since reading cannot know what links to it."""
        tags: dict[str, dict[str, list[str]]] = {}
        for choice, tagger in self._taggers:
            if choice.pattern and not re.search(choice.pattern, url):
                continue
            from tabletrail.extract.tagger.finding import find, values  # Most crawls have no tagger.

            if found := {name: texts for name, texts in values(find(tagger, document)).items() if texts}:
                tags[choice.key] = tags.get(choice.key, {}) | found
        return tags


def _load(choice: TaggerChoice) -> model.Tagger:
    if choice.model:
        return model.load(choice.model)
    return model.decode(choice.content.encode(), f"the content of the tagger for {choice.key!r}")
