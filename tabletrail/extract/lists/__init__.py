"""Finds the records that a page keeps in markup other than tables: cards, list items and runs of siblings.

`outline` reduces the page to what a reader sees. `families` groups its like elements, `choice` says which families
are lists, `columns` aligns their records' fields, and `finder` makes record sets of them.
"""
