import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp


def test_no_module_imports_itself_by_any_path():
    """`lint-imports` compares siblings, and so misses a circle through a package's own `__init__`."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    graph = grimp.build_graph(*project["tool"]["importlinter"]["root_packages"], cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    in_order = list(TopologicalSorter(imports).static_order())  # raises CycleError, which names the circle

    assert in_order.index("streams.models") < in_order.index("stoat_server.router")
