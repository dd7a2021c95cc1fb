"""A crawl's work does not depend on what PostgreSQL last knew of the catalogue's size."""

import time

import tabletrail
from tests.support.html import details, link, listing, page
from tests.support.postgres import sql

BOOKS = 1000
COUNTS = """
SELECT min(n_tup_ins), sum(seq_tup_read) FROM pg_stat_user_tables
WHERE schemaname = '_tabletrail' AND relname IN ('page', 'snapshot')
"""


def test_a_catalogue_that_was_vacuumed_while_empty_is_not_scanned_for_each_page(serve, db):
    pages = {f"/book/{n}": page(f"Book {n}", details({"Shelf": f"Q{n}", "Held": n})) for n in range(BOOKS)}
    rows = [[link(f"/book/{n}", f"Book {n}"), n] for n in range(BOOKS)]
    server = serve(pages | {"/": page("Books", listing(["Book", "Copies"], rows))})
    tabletrail.crawl(server.url("/book/1"), name="first", db=db, delay=0).drop()
    sql(db, "VACUUM ANALYZE")

    tabletrail.crawl(server.url(), name="library", db=db, delay=0)
    for _ in range(100):  # A connection reports its counts just after it closes.
        [(stored, scanned)] = sql(db, COUNTS)
        if stored > BOOKS:
            break
        time.sleep(0.1)
    assert stored > BOOKS
    assert scanned < BOOKS
