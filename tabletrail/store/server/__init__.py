"""Finding, starting and connecting to PostgreSQL."""
