import msgspec

from tabletrail.schema.plan.sources import ColumnSource, cell
from tabletrail.schema.plan.stored import load_plan

SPELT = {
    "cell:a < b": cell("a < b"),
    "cell:<group>": cell("<group>"),
    "parent:ports": ColumnSource("parent", to="ports"),
    "link:<group>>ports": ColumnSource("link", "<group>", to="ports"),
    "url:": ColumnSource("url"),
    "title:<<group>": ColumnSource("title", via="<group>"),
    "fact:Age <5": ColumnSource("fact", "Age <5"),
    "unit:fact:Size<a < b": ColumnSource("unit", of=ColumnSource("fact", "Size", "a < b")),
}


def test_a_plan_with_sources_spelt_as_text_loads_and_is_stored_again():
    columns = [{"name": f"c{n}", "source": source, "sql": "text"} for n, source in enumerate(SPELT)]
    ships = {"name": "ships", "given": "ships", "kind": "table", "columns": columns}
    ships |= {"identity": {"sources": ["cell:a < b"]}, "unique": [["parent:ports"]]}
    outputs = [["a", "", "cell:a < b"], ["b", "parent:ports", "url:"]]
    view = {"name": "v", "relation": "ships", "keys": ["parent:ports"], "outputs": outputs}

    plan = load_plan({"relations": [ships], "views": [view]})

    [relation] = plan.relations
    assert [column.source for column in relation.columns] == list(SPELT.values())
    assert (relation.identity.sources, relation.unique) == ([cell("a < b")], [[SPELT["parent:ports"]]])
    assert [output.via for output in plan.views[0].outputs] == [None, SPELT["parent:ports"]]
    assert load_plan(msgspec.json.decode(msgspec.json.encode(plan))) == plan
