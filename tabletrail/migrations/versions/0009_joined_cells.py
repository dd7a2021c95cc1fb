"""`_cells` shows all the key/value tables that make a row."""

from tabletrail.migrations import run_sql

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    run_sql("0009_joined_cells.sql")
