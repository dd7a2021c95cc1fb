"""Corpora share the stored pages of crawls."""

from tabletrail.migrations import run_sql

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_sql("0007_shared_pages.sql")
