"""Turn a site's linked HTML tables into a typed, joinable PostgreSQL database."""

__version__ = "0.1.0"
