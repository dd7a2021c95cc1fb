"""Tables join whatever the case, spacing and accents of their values."""

from tabletrail.migrations import run_sql

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    run_sql("0008_folded_joins.sql")
