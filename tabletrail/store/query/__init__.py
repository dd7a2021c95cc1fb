"""Reads a site's relations for users."""
