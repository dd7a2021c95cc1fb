"""Trains and measures the models that `extract.structure` uses."""
