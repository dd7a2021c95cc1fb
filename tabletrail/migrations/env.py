"""Alembic's entry point. `store.catalogue` hands over a connection that is already in a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="_tabletrail")
context.run_migrations()
