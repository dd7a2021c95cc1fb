from contextlib import closing

from tabletrail.runs.browse import WINDOW, Browser, selection
from tabletrail.schema.plan.model import Column, Identity, Plan, Relation
from tabletrail.schema.plan.sources import cell
from tabletrail.service.pages.diagram import lay_out
from tabletrail.store.query.browse import tally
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


def test_a_column_s_tally_counts_the_matches_that_reading_its_rows_would(db):
    cells = {
        "height": ("numeric", "(ARRAY[1.5, 1.50, -2, NULL])[n % 4 + 1]", ["=1.5", "!=1.5", "=", "=-5..0", "~50", ">9"]),
        "day": ("date", "date '2020-01-01' + n % 700", ["=2020", "!=2020-03", ">=2021-06-15"]),
        "port": (
            "text",
            r"(ARRAY['O''Hare', 'a\b', 'NULL', '\"{,%s', NULL])[n % 5 + 1]",
            ["=NULL", r"=a\b", ">B", "="],
        ),
        "tags": ("text[]", "CASE WHEN n % 2 = 0 THEN ARRAY['a', 'b'] END", ["=", "={a,b}"]),
        "serial": ("bigint", "n", ["<7"]),
    }
    relation = Relation(
        "tides", "tides", "table", [Column(c, cell(c), cells[c][0]) for c in cells], Identity(), rows=ROWS
    )
    registered = register_site(db, "sea")
    columns = ", ".join(f"({value})::{kind} AS {name}" for name, (kind, value, _) in cells.items())
    rows = f"SELECT n::bigint AS _id, {columns}, '' AS _url FROM generate_series(1, {ROWS}) AS n"
    with closing(DatabasePool(db, 2)) as pool, pool.connection() as connection:
        connection.execute(f"CREATE SCHEMA sea; CREATE TABLE sea.tides AS {rows}; ANALYZE sea.tides")
        save_plan(connection, registered, Plan([relation]))
        browser = Browser(pool)
        site = browser.site("sea")
        filters = [[name + each] for name, (_, _, typed) in cells.items() for each in typed]
        for where in [*filters, ["day>2020", "day<2021-02"], ["day=2020", "height>0"]]:
            [(expected,)] = connection.execute(f"SELECT count(*) {selection(site, relation, where).source}")
            assert browser.rows(site, relation, where).total == expected, where
        tallied = [name for name in ("height", "day", "port", "serial") if tally(connection, "sea", "tides", name)]
        assert tallied == ["height", "day", "port"]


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
