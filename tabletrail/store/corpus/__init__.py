"""Corpora and datasets in the catalogue. Worker processes use `records`, which does not import the driver."""
