from tests.support.html import listing, page
from tests.support.reading import read

TABLE = listing(["Ship", "Tonnes"], [["Tern", 120], ["Skua", 340]])


def test_a_table_that_a_script_takes_out_of_a_comment():
    html = page("Fleet", f"<div><h2>Laid up</h2><div class='placeholder'></div>\n<!-- <div>{TABLE}</div> --></div>")
    [table] = read(html).tables
    assert (table.heading, table.rows) == ("Laid up", [["Tern", "120"], ["Skua", "340"]])


def test_a_table_that_an_editor_took_out_stays_out():
    assert not read(page("Fleet", f"<div><h2>Laid up</h2><!-- {TABLE} --></div>")).tables
