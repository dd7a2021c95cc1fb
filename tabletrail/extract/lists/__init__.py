"""Finds the records that a page keeps in markup other than tables: cards, list items and runs of siblings.

`finder` is the way in, and goes through these steps:

1. `outline` reduces the page to `blocks`.
2. `families` groups like blocks, with `runs` for records that have no element of their own.
3. `listings` says which families are lists, by `doubts` and `chrome`, and `choice` says which are the main content.
   In a crawl, `short` adds the lists that have too few records to be seen on one page.
4. `columns` aligns their records' `parts` by `labels`; `cleaning` and `naming` make the columns fit to publish.
5. `records` makes the record sets, with the headings from `sections`.
"""
