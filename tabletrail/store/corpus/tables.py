"""Writing a dataset's tables, and their entries in its two indexes."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import astuple

from tabletrail.extract.model import RecordSet
from tabletrail.store.corpus.records import TableIndex, TableOrigin, TableProfile
from tabletrail.store.corpus.search import scope_terms
from tabletrail.store.corpus.stemmers import Stemmers
from tabletrail.store.server.connection import Connection

ProfiledTable = tuple[TableOrigin, TableProfile, TableIndex]

_COLUMNS = ", ".join(["dataset_id", *TableOrigin.__struct_fields__, *TableProfile.__struct_fields__, "content"])
# The binary form of json is its text, so bytes that are already encoded go in as they are.
_TYPES = """int4 text int8 text int8 text text int4 int8 text text text text int4 int4 text[] text[] int4 jsonb int8[]
    bytea""".split()


class TableWriter:
    """It leaves the transaction to its caller."""

    def __init__(self, connection: Connection, dataset_id: int) -> None:
        self._connection, self._dataset_id, self._stemmers = connection, dataset_id, Stemmers(connection)

    def add(self, tables: Sequence[ProfiledTable], copies: Sequence[RecordSet] = ()) -> None:
        """With `copies`, each table has its own cells. Otherwise they are those of its snapshot."""
        statement = f"COPY _tabletrail.corpus_table ({_COLUMNS}) FROM STDIN (FORMAT BINARY)"
        with self._connection.cursor().copy(statement) as copy:
            copy.set_types(_TYPES)
            for at, (origin, profile, _) in enumerate(tables):
                content = msgspec.json.encode(copies[at]) if copies else None
                copy.write_row((self._dataset_id, *astuple(origin), *astuple(profile), content))
        self.index(tables)

    def index(self, tables: Sequence[ProfiledTable]) -> None:
        dataset_id, cursor = self._dataset_id, self._connection.cursor()
        for stemmer in {index.stemmer for *_, index in tables}:
            ours = [(*table, each) for table in tables if table[2].stemmer == stemmer for each in table[2].term_lists]
            words = list(set(" ".join(text for *_, each in ours for text in each.to_stem.values()).split()))
            stemmed = zip(words, self._stemmers.named(stemmer)(words), strict=True)
            stems = {word: stem for word, stem in stemmed if stem != word}
            with cursor.copy("COPY _tabletrail.table_terms FROM STDIN") as copy:
                for origin, profile, _, (terms, to_stem) in ours:
                    found = [*scope_terms(dataset_id, stemmer, profile.rows, profile.columns), terms]
                    for place, text in to_stem.items():
                        found += [place + stems[word] for word in text.split() if word in stems]
                    copy.write_row((dataset_id, origin.id, profile.rows, profile.columns, stemmer, " ".join(found)))
        with cursor.copy("COPY _tabletrail.column_values FROM STDIN") as copy:
            for origin, _, index in tables:
                for name, hashes in index.values.items():
                    copy.write_row((dataset_id, origin.id, None, name, hashes))
