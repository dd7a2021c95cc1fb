"""Finds the relations in stored pages, and the joins between them."""
