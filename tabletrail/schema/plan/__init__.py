"""Gives the discovered relations their types, keys and names."""
