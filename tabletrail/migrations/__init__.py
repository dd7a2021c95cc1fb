"""The catalogue's history. To change the catalogue, add `sql/NNNN_topic.sql` and `versions/NNNN_topic.py`."""

from pathlib import Path

FOLDER = Path(__file__).parent


def revisions() -> list[str]:
    """The revisions that this program knows, oldest first. File names tell, so Alembic need not be imported."""
    return sorted(path.stem.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def run_sql(name: str) -> None:
    """Run a file from sql/ as it stands: `op.execute` would take its colons for parameters."""
    from alembic import op

    script = (FOLDER / "sql" / name).read_text(encoding="utf-8")
    op.get_bind().exec_driver_sql(script, execution_options={"no_parameters": True})
