"""Finds the links that continue a list."""
