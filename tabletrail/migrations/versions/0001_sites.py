"""Sites and their runs."""

from tabletrail.migrations import run_sql

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_sql("0001_sites.sql")
