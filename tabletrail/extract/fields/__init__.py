"""Finds the single values that a page states about its subject."""
