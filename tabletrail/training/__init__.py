"""Trains and measures the models that `extract.tables` uses."""
