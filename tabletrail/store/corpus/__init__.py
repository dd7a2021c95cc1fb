"""Corpora, datasets and their indexes in the catalogue."""
