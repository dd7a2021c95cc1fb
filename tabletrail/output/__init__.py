"""Rows as data frames, text and files. Nothing here knows where they come from."""
