import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.errors import PageError
from tabletrail.extract.html import document
from tabletrail.extract.html.cell import HIDDEN_ROW, TH
from tabletrail.extract.html.document import parse
from tests.extract.tables.support import grids


def read(html):
    return list(grids(parse(html.encode(), "http://site.test/")))


def texts(grid):
    return ["|".join(cell.text for cell in row) for row in grid.rows]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td rowspan=2>a<td>b<tr><td>c", ["a|b", "a|c"]),
        ("<tr><td colspan=0>a<td colspan=-2>b<td colspan=x>c<td colspan=' +2px'>d<td>e", ["a|b|c|d|d|e"]),
        (f"<tr><td colspan={'9' * 5000}>a<tr><td>b<td>c", ["a|a", "b|c"]),
        ("<tbody><tr><td rowspan=0>a<td>b<tr><td>c<tbody><tr><td>d<td>e", ["a|b", "a|c", "d|e"]),
        ("<thead><tr><td rowspan=5>a<td>b<tbody><tr><td>c<td>d", ["a|b", "c|d"]),
        ("<tr><td>a<td rowspan=2>b<tr><td colspan=2>c<td>d", ["a|b|", "c|c|d"]),
        ("<tr><td>a<td>b<tr><tr><td>c", ["a|b", "|", "c|"]),
        ("<tfoot><tr><td>z<tbody><tr><td>a", ["a", "z"]),
        ("<tr><td>a<td hidden>key<td>b<tr><td>c<td hidden>key<td style='visibility:hidden'>x", ["a|b", "c|"]),
        ("<tr><th hidden>id<th>a<th>b<tr><td>7<td>c<td>d", ["|a|b", "7|c|d"]),
        ("<tr><td rowspan=2>a<td>b<tr><td hidden>a<td>c", ["a|b", "a|c"]),
        ("<form><tr><input type=hidden><script></script><td>a</form>", ["a"]),
    ],
)
def test_cells_lie_where_a_browser_puts_them(rows, expected):
    assert texts(read(f"<table>{rows}</table>")[0]) == expected


def test_hidden_rows_and_tables_are_read():
    [grid] = read("<div hidden><table><tr><td>a<tr style='display:none'><td>b<tr><td hidden>c</table></div>")
    assert texts(grid) == ["a", "b", "c"]
    assert [bool(row[0].flags & HIDDEN_ROW) for row in grid.rows] == [False, True, True]


def test_aria_tables_are_read_and_not_counted():
    aria, plain = read(
        "<div role=grid aria-label=Ports><div><div role=row><b role=columnheader aria-colspan=2>h</b></div></div>"
        "<div role=row><div><i role=rowheader>a</i></div><i role=gridcell>b</i></div></div>"
        "<table role=grid><tr role=row><td>c</table>"
    )
    assert (aria.element.index, aria.caption, texts(aria)) == (None, "Ports", ["h|h", "a|b"])
    assert [bool(cell.flags & TH) for cell in aria.rows[1]] == [True, False]
    assert (plain.element.index, texts(plain)) == (0, ["c"])


def test_nested_tables_keep_their_own_rows():
    outer, inner = read("<nav><table><tr><td>a<td><table><tr><td>b<tr><td>c</table></table></nav>")
    assert (texts(outer), texts(inner)) == (["a|b\nc"], ["b", "c"])
    assert (inner.element.parent, inner.element.depth, inner.element.landmark) == (outer.element, 1, "nav")


def test_thousands_of_nested_tables():
    found = read("<table><tr><td>x" * 3000)
    assert len(found) == 3000
    assert texts(found[-1]) == ["x"]


SPANS = st.tuples(st.integers(0, 4), st.integers(0, 4))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.lists(SPANS, max_size=5), min_size=1, max_size=5), min_size=1, max_size=3))
def test_any_spans_give_a_rectangle_that_loses_no_cell(groups):
    html, written = "<table>", []
    for g, group in enumerate(groups):
        html += "<tbody>"
        for row in group:
            written.append([f"{g}.{len(written)}.{c}" for c in range(len(row))])
            cells = zip(row, written[-1], strict=True)
            html += "<tr>" + "".join(f"<td rowspan={down} colspan={across}>{text}" for (down, across), text in cells)
    [grid] = read(html)
    group_of_row = [str(g) for g, group in enumerate(groups) for _ in group]

    assert all(len(row) == grid.width for row in grid.rows)
    for r, (row, expected) in enumerate(zip(grid.rows, written, strict=True)):
        assert [cell.text for c, cell in enumerate(row) if cell.text and (cell.row, cell.column) == (r, c)] == expected
        for c, cell in enumerate(row):
            assert cell.row <= r < cell.row + cell.rowspan
            assert cell.column <= c < cell.column + cell.colspan <= grid.width
            assert cell.text[:1] in ("", group_of_row[r])


@pytest.mark.parametrize(
    "rows",
    [
        "<tr>" + "<td colspan=1000 rowspan=0>x" * 50 + "<tr><td>y" * 2000,
        "<tr>" + "<td>x" * 5000 + "<tr><td>y" * 5000,
        "<tr><td rowspan=0>" + "long " * 40_000 + "<tr><td>y" * 5000,
    ],
    ids=["spans", "ragged", "repeated text"],
)
def test_a_table_past_the_limit_is_refused_and_the_next_is_read(rows):
    huge, small = read(f"<table>{rows}</table><table><tr><td>a</table>")
    assert "limit on cells" in huge.refused
    assert (huge.rows, texts(small)) == ([], ["a"])


@pytest.mark.parametrize(
    "opening", ["<div>", "<DIV/>", "<ul><li>", "<table><tr><td>", "<span><div></span>", "<b x='>'>", "<x-y>"]
)
def test_deep_pages_are_refused(opening):
    with pytest.raises(PageError, match="nest deeper"):
        read(opening * 30_000)


@pytest.mark.parametrize(
    "item",
    [
        "<p>text",
        "<li><a href=x>text",
        "<div><span>text</div>",
        "<tr><td><font><b>text",
        "<br><img src=x><input>",
        "<svg><path d=x /></svg>",
        "<script>'<div>'</script><!-- <div> -->",
    ],
)
def test_long_pages_with_unclosed_tags_are_not_deep(item):
    assert len(read("<table><tr><td>" + item * 21_000)) == 1


def test_a_small_page_that_would_copy_millions_of_elements_is_refused():
    with pytest.raises(PageError, match="left open"):
        read("".join(f"<p><b id={n}>" for n in range(900)) + "<p>x" * 9000)


def test_large_pages_are_refused():
    with pytest.raises(PageError, match="larger than the limit"):
        parse(bytes(document.MAX_BYTES + 1), "")
    with pytest.raises(PageError, match="tags, and the limit"):
        parse(b"<p>" * (document.MAX_TAGS + 1), "")


@pytest.mark.parametrize(
    ("text", "encoding", "meta", "content_type"),
    [
        ("Жители", "koi8-r", "", "text/html; charset=KOI8-R"),
        ("東京都", "shift_jis", '<meta charset="Shift_JIS">', ""),
        ("€ “q”", "cp1252", '<meta charset="iso-8859-1">', ""),
        ("Żurek", "utf-16", '<meta charset="utf-8">', ""),
        ("Żurek", "utf-8-sig", '<meta charset="windows-1250">', ""),
        ("Żurek", "utf-8", "", ""),
    ],
)
def test_encodings(text, encoding, meta, content_type):
    page = parse(f"{meta}<table><tr><td>{text}</table>".encode(encoding), "", content_type)
    assert texts(next(grids(page))) == [text]


@pytest.mark.parametrize(
    ("encoding", "query"),
    [("cp1251", "%DF%26%2329482%3B"), ("utf-8", "%D0%AF%E7%8C%AA"), ("utf-16", "%D0%AF%E7%8C%AA")],
)
def test_only_the_query_of_a_link_is_in_the_encoding_of_its_page(encoding, query):
    page = parse("<p>".encode(encoding), "http://site.test/", f"text/html; charset={encoding}")
    assert page.link("Я?q=Я猪&n=%41#Я") == f"http://site.test/%D0%AF?q={query}&n=A#%D0%AF"
