"""Corpora, datasets and the search index."""

from tabletrail.migrations import run_sql

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_sql("0003_corpora.sql")
