"""Pages are kept by request."""

from tabletrail.migrations import run_sql

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    run_sql("0005_requests.sql")
