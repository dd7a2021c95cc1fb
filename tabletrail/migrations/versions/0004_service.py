"""Jobs, schedules, and Procrastinate's queue."""

from importlib.util import find_spec
from pathlib import Path

from alembic import op

from tabletrail.migrations import run_sql

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_sql("0004_service.sql")
    # Found without importing the package, which would slow every first crawl.
    spec = find_spec("procrastinate")
    assert spec and spec.origin
    op.execute("SET LOCAL search_path = _tabletrail")
    run_sql(str(Path(spec.origin).parent / "sql" / "schema.sql"))
    op.execute("SET LOCAL search_path TO DEFAULT")
