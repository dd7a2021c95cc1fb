"""Stems words with PostgreSQL's own Snowball dictionaries."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from tabletrail.store.corpus.terms import Stemmer, without_accents

if TYPE_CHECKING:  # The processes that read pages choose a stemmer, and need no driver.
    from tabletrail.store.server.connection import Connection

# Those that every supported version of PostgreSQL has.
LANGUAGES = dict(
    each.split("=")
    for each in """
    ar=arabic ca=catalan da=danish de=german el=greek en=english es=spanish eu=basque fi=finnish fr=french ga=irish
    hi=hindi hu=hungarian hy=armenian id=indonesian it=italian lt=lithuanian nb=norwegian ne=nepali nl=dutch
    nn=norwegian no=norwegian pt=portuguese ro=romanian ru=russian sr=serbian sv=swedish ta=tamil tr=turkish yi=yiddish
    """.split()
)
_MOST_REMEMBERED = 200_000


def stemmer_for(language: str) -> str:
    """By a tag such as en-GB. Empty if PostgreSQL has none."""
    return LANGUAGES.get(language.replace("_", "-").partition("-")[0].strip().lower(), "")


class Stemmers:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self._known: dict[str, dict[str, str]] = defaultdict(dict)

    def named(self, stemmer: str) -> Stemmer:
        return partial(self._stems, stemmer) if stemmer else partial(map, without_accents)

    def _stems(self, stemmer: str, given: Iterable[str]) -> Iterable[str]:
        """A stop word has no stem, and stands for itself."""
        words, known = list(given), self._known[stemmer]
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        if new := [word for word in set(words) if word not in known]:
            query = """SELECT string_agg(coalesce(nullif((ts_lexize(%s::regdictionary, word))[1], ''), word), ' ')
                FROM string_to_table(%s, ' ') AS word"""
            [(stems,)] = self._connection.execute(query, [f"pg_catalog.{stemmer}_stem", " ".join(new)])
            known.update(zip(new, without_accents(stems).split(" "), strict=True))
        return [known[word] for word in words]
