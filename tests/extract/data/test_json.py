import json

import pytest

from tabletrail.errors import PageError
from tests.support.html import listing, page
from tests.support.reading import read

SHIPS = [{"name": f"Ship {n}", "port": f"Port of call {n}", "tonnes": 100 + n} for n in range(12)]


def sets(value):
    return read(value if isinstance(value, str | bytes) else json.dumps(value), content_type="application/json").tables


def records(each):
    return [dict(zip(each.headers, row, strict=True)) for row in each.rows]


def test_objects_become_columns_and_arrays_children():
    invoices, lines, tags = sets(
        {
            "count": 2,
            "next": None,
            "results": [
                {"id": 1, "to": {"city": "Oslo"}, "paid": True, "lines": [{"item": "rope"}, {"item": "tar"}]},
                {"id": 2, "note": "late", "lines": [{"item": "oar"}], "tags": ["a", "b"]},
            ],
        }
    )
    assert invoices.headers == ["id", "to city", "paid", "note"]
    assert invoices.rows == [["1", "Oslo", "true", ""], ["2", "", "", "late"]]
    assert (lines.name, lines.parent, lines.parent_rows, lines.rows) == (
        "lines",
        0,
        [0, 0, 1],
        [["rope"], ["tar"], ["oar"]],
    )
    assert (tags.parent_rows, tags.rows) == ([1, 1], [["a"], ["b"]])


def test_numbers_keep_every_digit_and_their_decimal_point(cli, tmp_path):
    (file := tmp_path / "n.json").write_text(
        '[{"a": 0.12345678901234567890123, "b": 1.250, "c": 1e3}, {"a": 2, "b": 3.500, "c": 5}]'
    )
    assert (
        "[[0.12345678901234567890123,1.2500,1000],[2,3.5000,5]]"
        in cli("extract", file, "--json", "--locale", "de").stdout
    )


def test_urls_are_links_and_html_is_read_as_text():
    [found] = sets([{"url": "/ships/1", "name": "<a href='/s/1'>Tern &amp; Co</a>"}, {"url": "x/y", "name": "a < b"}])
    assert found.rows == [["/ships/1", "Tern & Co"], ["x/y", "a < b"]]
    assert [(link.column, link.url) for link in found.links] == [
        (0, "http://site.test/ships/1"),
        (1, "http://site.test/s/1"),
    ]


@pytest.mark.parametrize(
    "value",
    [
        [{"name": "Tern", "crew": 3}, {"name": "Skua", "crew": 4}],
        {"columns": ["name", "crew"], "data": [["Tern", 3], ["Skua", 4]]},
        [["name", "crew"], ["Tern", 3], ["Skua", 4]],
        [{"name": {"S": "Tern"}, "crew": {"N": "3"}}, {"name": {"S": "Skua"}, "crew": {"N": "4"}}],
        {"data": {"ships": {"edges": [{"node": {"name": "Tern", "crew": 3}}, {"node": {"name": "Skua", "crew": 4}}]}}},
        [{"name": {"dataType": "text", "value": n}, "crew": c} for n, c in (("Tern", 3), ("Skua", 4))],
        {"d": '[{"name": "Tern", "crew": 3}, {"name": "Skua", "crew": 4}]'},
        [{"Cells": [{"Key": "name", "Value": n}, {"Key": "crew", "Value": c}]} for n, c in (("Tern", 3), ("Skua", 4))],
        {
            "facets": [{"term": f"a long term {n}"} for n in range(9)],
            "hits": [{"name": "Tern", "crew": 3}, {"name": "Skua", "crew": 4}],
        },
        '{"name": "Tern", "crew": 3}\r\n{"name": "Skua", "crew": 4}\r\n',
        '\ufeff[{"name": "Tern", "crew": 3}, {"name": "Skua", "crew": 4}]',
        '[{"name": "Tern", "crew": 3}, {"name": "Skua", "crew": 4}]'.encode("utf-16"),
    ],
)
def test_the_ways_to_write_one_list(value):
    assert records(*sets(value)) == [{"name": "Tern", "crew": "3"}, {"name": "Skua", "crew": "4"}]


def test_an_object_keyed_by_ids_is_a_list():
    [found] = sets({"101": {"name": "Tern"}, "102": {"name": "Skua"}})
    assert found.rows == [["101", "Tern"], ["102", "Skua"]]


def test_one_object_is_one_record_with_its_children():
    ship, crew = sets({"status": "ok", "data": {"id": 7, "name": "Tern", "flag": "NO", "crew": [{"rank": "mate"}]}})
    assert (ship.layout, ship.rows, crew.parent, crew.rows) == ("vertical", [["7", "Tern", "NO"]], 0, [["mate"]])


@pytest.mark.parametrize(("text", "cause"), [('[{"a": 1}, {"a": 12', "line 1"), ("[" * 100_000, "nested too deeply")])
def test_bad_json_is_refused(text, cause):
    with pytest.raises(PageError, match=cause):
        sets(text)


def test_half_a_surrogate_pair_is_replaced():
    assert sets('[{"a": "x\\ud83d", "b": "\\ud83d\\ude00"}]')[0].rows == [["x?", "😀"]]


@pytest.mark.parametrize(
    "script",
    [
        f'<script type="application/json" id="state">{json.dumps({"props": {"ships": SHIPS}})}</script>',
        f"<script>var ready = false; window.ships = {json.dumps(SHIPS)}; start();</script>",
        f"<script>const ships = JSON.parse({json.dumps(json.dumps(SHIPS))});</script>",
    ],
)
def test_json_in_a_page_whose_markup_lacks_the_records(script):
    [found] = read(page("Ships", "<div id=app></div>", script)).tables
    assert (found.name, len(found.rows), found.rows[0]) == ("ships", 12, ["Ship 0", "Port of call 0", "100"])


def test_json_in_a_page_adds_no_copy_and_completes_a_partial_table():
    def shown(count):
        table = listing(["Ship", "Port", "Tonnes"], [ship.values() for ship in SHIPS[:count]])
        return [(each.finder, len(each.rows)) for each in read(page("Ships", table, script)).tables]

    script = f"<script>window.ships = {json.dumps(SHIPS)}</script>"
    assert (shown(12), shown(5)) == ([("table", 12)], [("json", 12)])


def test_json_in_an_article_is_not_its_data():
    prose = "<p>The harbour was dredged in the spring, and the work went on until the autumn.</p>" * 8
    assert not read(
        page("Dredging", f"<article>{prose}</article><script>ads = {json.dumps(SHIPS)}</script>"), finders={"embedded"}
    ).tables


@pytest.mark.parametrize(
    "answer", [{"routes": SHIPS}, {"count": 12, "messages": SHIPS}, {"data": {"languages": SHIPS}}]
)
def test_an_only_array_holds_the_records_even_under_a_name_for_furniture(answer):
    [ships] = sets(answer)
    assert [row[0] for row in ships.rows] == [ship["name"] for ship in SHIPS]


def test_messages_beside_an_empty_result_are_no_records():
    assert sets({"results": [], "messages": [{"text": "Nothing was found"}]}) == []


def test_records_by_id_keep_the_id_beside_a_key_of_their_own():
    [tunes] = sets({"11": {"key": "C", "title": "Air"}, "12": {"key": "D", "title": "Reel"}})
    assert records(tunes)[0] == {"entry key": "11", "key": "C", "title": "Air"}


def test_an_envelope_in_another_language_is_no_record():
    [ships] = sets({"strona": 1, "liczbaStron": 3, "liczbaWynikow": 36, "wyniki": SHIPS})
    assert ships.headers == ["name", "port", "tonnes"]
