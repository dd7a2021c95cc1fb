"""One table of a corpus, typed: as rows in memory, or as a relation."""

from dataclasses import dataclass
from typing import Any

from tabletrail.corpus.opening import OpenDataset, opened
from tabletrail.corpus.progress import Watcher
from tabletrail.errors import UsageError
from tabletrail.extract.model import RecordSet
from tabletrail.extract.names import identifier, unique
from tabletrail.extract.typed import TypedColumn, typed_columns
from tabletrail.extract.values import to_python
from tabletrail.output.frames import Rows
from tabletrail.schema.plan.model import Column, Identity, Relation
from tabletrail.schema.plan.sources import cell
from tabletrail.store.corpus.records import TableOrigin
from tabletrail.store.corpus.relations import add_relation, taken_names


@dataclass(repr=False)
class CorpusTable(Rows):
    metadata: dict[str, Any]
    """Where it is from, the words around it, and its structure."""
    cells: RecordSet
    """As the page has them."""


def read_table(
    table_id: str, name: str | None = None, db: str | None = None, *, dataset: str = "", progress: Watcher | None = None
) -> CorpusTable:
    with opened(name, db, dataset, progress) as source:
        return typed_table(*_find(source, table_id), source.site.settings.locale)


def promote(
    table_id: str,
    name: str | None = None,
    db: str | None = None,
    *,
    relation: str = "",
    dataset: str = "",
    progress: Watcher | None = None,
) -> str:
    """Copies a table, as it now is, to a relation in the site's schema. Returns the relation's name."""
    if relation and relation != (plain := identifier(relation, "relation")):
        raise UsageError(f"{relation!r} cannot name a relation without quotes. Try {plain}.")
    with opened(name, db, dataset, progress) as source, source.connection.transaction():
        connection, site, _ = source
        site.published()
        origin, table = _find(source, table_id)
        taken = taken_names(connection, site)
        if relation in taken:
            raise UsageError(f"{site.name} already has {relation}. Choose another name.")
        title = table.caption or f"{origin.title} {table.heading}".strip()
        relation = relation or unique(identifier(title, "relation"), taken)
        typed = typed_columns(table, origin.language, site.settings.locale)
        columns = [_column(column) for column in typed]
        note = f"Table {origin.id} of {origin.url}" + (f": {title}" if title else "")
        made = Relation(relation, relation, "table", columns, Identity(), note=note, rows=len(table.rows))
        records = enumerate(zip(*(column.values for column in typed), strict=True), 1)
        add_relation(connection, site, made, ((number, *record, origin.url) for number, record in records))
    return relation


def typed_table(origin: TableOrigin, table: RecordSet, locale: str) -> CorpusTable:
    typed = typed_columns(table, origin.language, locale)
    metadata = {
        "id": origin.id,
        "url": origin.url,
        "page_id": origin.page_id,
        "title": origin.title,
        "language": origin.language,
        "position": origin.position,
        "caption": table.caption,
        "heading": table.heading,
        "before": table.before,
        "after": table.after,
        "layout": table.layout,
        "row_labels": table.row_labels,
        "rows": len(table.rows),
        "columns": [{"name": c.name, "header": c.header, "type": c.type.sql, "unit": c.type.unit} for c in typed],
        "totals": table.totals,
        "notes": table.notes,
        "kind": table.finder,
    }
    rows = list(zip(*(to_python(column.type.sql, column.values) for column in typed), strict=True))
    return CorpusTable([column.name for column in typed], [column.type.sql for column in typed], rows, metadata, table)


def _find(source: OpenDataset, table_id: str) -> tuple[TableOrigin, RecordSet]:
    plain = table_id.strip().lower()
    if plain.isalnum() and (found := source.table(plain)):
        return found
    raise UsageError(f"{source.site.name} has no table {table_id!r}. To find a table's id: tabletrail search")


def _column(typed: TypedColumn) -> Column:
    kind = typed.type
    doubt = kind.reason if kind.ambiguous and kind.sql == "text" else ""
    return Column(typed.name, cell(typed.name), kind.sql, typed.name, typed.header, kind.unit, doubt=doubt)
