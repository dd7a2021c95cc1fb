"""Labels that stand beside a table's rows, or outside its figure."""

from tests.support.reading import read


def test_a_title_down_the_side_of_keys_gives_one_record():
    html = "<table><tr><th rowspan=3>Body<td>Size<td>150 x 72 mm<tr><td>Weight<td>170 g<tr><td>SIM<td>Nano</table>"
    [table] = read(html).tables
    assert table.headers == ["Body / Size", "Body / Weight", "Body / SIM"]
    assert table.rows == [["150 x 72 mm", "170 g", "Nano"]]


def test_the_first_row_beside_a_tall_header_is_a_record():
    kent = "<tr><th rowspan=3>Kent<td>Dover<td>Port<td>Open<tr><td>Deal<td>Pier<td>Shut<tr><td>Hythe<td>Beach<td>Open"
    [table] = read(f"<table>{kent}<tr><th rowspan=2>Devon<td>Exeter<td>Quay<td>Open<tr><td>Looe<td>Port<td>Shut").tables
    assert [row[1] for row in table.rows] == ["Dover", "Deal", "Hythe", "Exeter", "Looe"]


def test_a_figure_without_a_caption_takes_the_title_above_it():
    table = "<table><tr><th>Name<th>Points<tr><td>Ann<td>3<tr><td>Bo<td>4</table>"
    html = f"<p><strong>Men</strong></p><figure>{table}</figure>"
    html += f"<p><strong>Results</strong></p><figure>{table}<figcaption>Women</figcaption></figure>"
    assert [each.caption for each in read(html).tables] == ["Men", "Women"]
