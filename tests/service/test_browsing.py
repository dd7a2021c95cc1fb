from contextlib import closing

from tabletrail.runs.browse import WINDOW, Browser
from tabletrail.schema.plan.model import Column, Identity, Plan, Relation
from tabletrail.schema.plan.sources import cell
from tabletrail.service.pages.diagram import lay_out
from tabletrail.store.server.pool import DatabasePool
from tabletrail.store.sites import save_plan
from tests.support.postgres import register_site, sql

ROWS = 25 * WINDOW


def test_a_large_relation_is_paged_across_windows_and_seen_afresh_after_a_run(db):
    relation = Relation("tides", "tides", "table", [Column("height", cell("height"), "bigint")], Identity(), rows=ROWS)
    registered = register_site(db, "sea")
    rows = f"SELECT n::bigint AS _id, (n % 2)::bigint AS height, '' AS _url FROM generate_series(1, {ROWS}) AS n"
    sql(db, f"CREATE SCHEMA sea; CREATE TABLE sea.tides AS {rows}")
    with closing(DatabasePool(db, 2)) as pool, pool.connection() as connection:
        save_plan(connection, registered, Plan([relation]))
        browser = Browser(pool)

        def ids(*arguments):
            page = browser.rows(browser.site("sea"), relation, *arguments, limit=4)
            return [row[0] for row in page.rows], page.total, page.more

        assert ids([], "", WINDOW - 2) == ([*range(WINDOW - 1, WINDOW + 3)], ROWS, True)
        assert ids([], "", ROWS - 1) == ([ROWS], ROWS, False)
        assert ids(["height=1"], "", 0) == ([1, 3, 5, 7], ROWS // 2, True)
        assert ids(["height=1"], "", ROWS // 2 - 1) == ([ROWS - 1], ROWS // 2, False)
        assert ids([], "-height", 0)[0] == [1, 3, 5, 7]
        sql(db, "UPDATE sea.tides SET height = 9 WHERE _id = 8")
        save_plan(connection, registered, Plan([relation]))
        assert ids([], "-height", 0)[0] == [8, 1, 3, 5]


def test_a_diagram_s_boxes_never_overlap_even_when_keys_go_in_circles():
    parents = {"a": "c", "b": "a", "c": "ab", "d": "d", "e": "", "f": "", "g": "ad"}
    relations = [
        Relation(name, name, "table", [Column(f"{p}_id", p, "bigint", references=p) for p in keys], Identity())
        for name, keys in parents.items()
    ]
    diagram = lay_out(Plan(relations))
    assert (len(diagram.boxes), len(diagram.edges)) == (7, 7)
    for a in diagram.boxes:
        assert a.x + a.width <= diagram.width and a.y + a.height <= diagram.height
        assert all(a is b or abs(a.x - b.x) > min(a.width, b.width) or a.y != b.y for b in diagram.boxes)
