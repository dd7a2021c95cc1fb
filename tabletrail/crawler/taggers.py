"""The taggers that a site file attaches to its link columns."""

from typing import TYPE_CHECKING

from tabletrail.config.settings import TaggerChoice
from tabletrail.extract.tagger import model

if TYPE_CHECKING:
    from tabletrail.extract.html.document import Document


class Taggers:
    """Raises UsageError if a model cannot be loaded."""

    def __init__(self, choices: list[TaggerChoice]) -> None:
        self._taggers = [(choice.column, model.load(choice.model)) for choice in choices]

    def encoded(self) -> list[tuple[str, bytes]]:
        return [(column, model.encode(tagger)) for column, tagger in self._taggers]

    def tags(self, document: "Document") -> dict[str, dict[str, list[str]]]:
        tags: dict[str, dict[str, list[str]]] = {}
        for column, tagger in self._taggers:
            from tabletrail.extract.tagger.finding import find, values  # Most crawls have no tagger.

            if found := {name: texts for name, texts in values(find(tagger, document)).items() if texts}:
                tags[column] = tags.get(column, {}) | found
        return tags
