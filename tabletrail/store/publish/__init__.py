"""Writes a site's relations and their history."""
