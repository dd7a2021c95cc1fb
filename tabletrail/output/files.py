"""The formats that hold one dataset in a file, and folders of them."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from tabletrail.output import formats
from tabletrail.output.datasets import Dataset
from tabletrail.output.destination import new_files
from tabletrail.output.report import Exported

_MANIFEST_VERSION = 1
_BATCH_ROWS = 2000
_ROW_GROUP_BYTES = 32 << 20


def write_csv(path: Path, dataset: Dataset, report: Exported) -> None:
    # Without the byte-order mark, Excel reads UTF-8 in the system's legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as out:
        report.rows[dataset.name] = formats.write_csv(out, dataset.column_names, dataset.rows())


def write_jsonl(path: Path, dataset: Dataset, report: Exported) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        report.rows[dataset.name] = formats.write_jsonl(out, dataset.column_names, dataset.rows())


def write_parquet(path: Path, dataset: Dataset, report: Exported) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    from tabletrail.output.arrow import arrow_type, to_array

    fields = []
    for column in dataset.columns:
        kind = arrow_type(column.type, column.digits)
        if column.type == "numeric" and kind == pa.string():
            report.note_text_numbers(dataset.name, column.name)
        fields.append(pa.field(column.name, kind, not column.required, _comment(column.comment)))
    schema = pa.schema(fields, _comment(dataset.comment))

    rows, group, count = iter(dataset.rows()), [], 0
    with path.open("wb") as out, ParquetWriter(out, schema, compression="zstd") as writer:
        while batch := list(islice(rows, _BATCH_ROWS)):
            parts = zip(zip(*batch, strict=True), dataset.columns, schema.types, strict=True)
            group.append(
                pa.table([to_array(values, column.type, kind) for values, column, kind in parts], schema=schema)
            )
            count += len(batch)
            if sum(table.nbytes for table in group) > _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group.clear()
        if group:
            writer.write_table(pa.concat_tables(group))
    report.rows[dataset.name] = count


def _comment(text: str) -> dict[str, str] | None:
    return {"comment": text} if text else None


WRITERS: dict[str, Callable[[Path, Dataset, Exported], None]] = {
    "parquet": write_parquet,
    "csv": write_csv,
    "jsonl": write_jsonl,
}


def write_folder(datasets: Sequence[Dataset], report: Exported, overwrite: bool) -> None:
    """A file for each dataset, and a manifest with the types, keys and comments that such files cannot hold."""
    files = {_file_name(dataset.name, report.format): dataset for dataset in datasets}
    manifest = report.path / f"tabletrail-{report.format}.json"
    outdated = _listed_in(manifest) - set(files)
    with new_files(report.path, [*files, manifest.name], overwrite) as draft:
        for name, dataset in files.items():
            WRITERS[report.format](draft / name, dataset, report)
        relations = [_describe(dataset, name, report.rows[dataset.name]) for name, dataset in files.items()]
        text = json.dumps({"version": _MANIFEST_VERSION, "relations": relations}, indent=2, ensure_ascii=False)
        (draft / manifest.name).write_text(text + "\n", encoding="utf-8")
    report.notes += [
        f"{name} is from an earlier export, and was left as it is."
        for name in sorted(outdated)
        if (report.path / name).exists()
    ]


def _file_name(name: str, suffix: str) -> str:
    safe = re.sub(r"[\x00-\x1f\x7f/\\:*?\"<>|%]|^\.", lambda found: f"%{ord(found[0]):02X}", name)
    return f"{safe}.{suffix}"


def _listed_in(manifest: Path) -> set[str]:
    try:
        return {str(relation["file"]) for relation in json.loads(manifest.read_bytes())["relations"]}
    except (OSError, ValueError, LookupError, TypeError):
        return set()


def _describe(dataset: Dataset, file: str, rows: int) -> dict[str, Any]:
    return {
        "name": dataset.name,
        "file": file,
        "rows": rows,
        "comment": dataset.comment,
        "columns": [
            {"name": column.name, "type": column.type, "comment": column.comment} for column in dataset.columns
        ],
        "primary_key": dataset.primary_key,
        "unique": dataset.unique,
        "foreign_keys": [asdict(key) for key in dataset.foreign_keys],
    }
