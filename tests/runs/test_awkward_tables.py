import tabletrail
from tests.support.html import listing, page


def crawl(serve, db, html, name="site"):
    return tabletrail.crawl(serve({"/": html}).url(), name=name, db=db, delay=0)


def test_awkward_headers_and_cells_all_load_as_text(serve, db):
    long = "Очень длинный заголовок столбца, который не помещается в имя "
    headers = [
        "Name",
        "Name",
        "",
        "select",
        "xmin",
        "_id",
        long + "А",
        long + "Б",
        "100%",
        "a\"; DROP TABLE x; --'$$",
        "名前",
    ]
    cells = ["back\\slash", "\\N", "a<br>b", "'); --", "nul\0l", "%s", "{x}", "$$", "\\.", "=1+1", "x\ty"]
    site = crawl(serve, db, page("It's $$ 100% \\", listing(headers, [cells, [f"{c}z" for c in cells]])), "odd-Name")
    [relation] = site.relations
    rows = site.table(relation)
    assert list(rows[0][1:-1]) == [*cells[:2], "a\nb", cells[3], "null", *cells[5:-1], "x y"]
    assert len(set(rows.columns)) == 13
    assert site.query(f"SELECT {', '.join(rows.columns)} FROM {relation}").rows == rows.rows
    comment = site.query("SELECT col_description(%s::regclass, 11)", [relation])[0][0]
    assert headers[9] in comment
    assert not site.build().report.changed
    assert len(site.changes(site.report.run)) == 22


def test_a_table_wider_than_postgresql_allows_keeps_every_cell(serve, db):
    headers = [f"Field {n}" for n in range(1700)]
    rows = [[f"{row} twenty-odd bytes {n}" for n in range(1700)] for row in "abc"]
    site = crawl(serve, db, page("Wide", listing(headers, rows)))
    first = site.table("wide").to_dicts()[0]
    more = first.pop("more")
    assert [value for name, value in first.items() if name[0] != "_"] + [more[h] for h in headers if h in more] == rows[
        0
    ]
    assert any("wide.more" in note for note in site.report.notes)


def test_a_key_that_only_its_text_makes_unique_is_not_declared(serve, db):
    site = crawl(
        serve, db, page("Lots", listing(["Id", "Goods"], [["1,000", "Salt"], ["1000", "Tea"], ["2,500", "Jam"]]))
    )
    assert site.table("lots").column("id") == [1000, 1000, 2500]
