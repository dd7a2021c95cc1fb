"""A site's corrections, and the removals that are held back."""

from tabletrail.migrations import run_sql

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_sql("0006_corrections.sql")
