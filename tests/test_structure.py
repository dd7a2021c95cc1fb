"""Rules for the source as a whole. `.importlinter` has those for its layers."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

SOURCE = Path(__file__).parent.parent / "tabletrail"


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("tabletrail", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules  # A CycleError names the circle.


def test_no_public_class_name_is_defined_twice():
    places = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for name in re.findall(r"^class ([A-Z]\w*)", path.read_text(), re.M):
            places[name].append(str(path.relative_to(SOURCE)))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
