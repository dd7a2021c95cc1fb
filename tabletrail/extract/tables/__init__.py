"""Finds the data tables of a page, and turns each into records."""
