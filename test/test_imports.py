"""The shape of the package, read from its import statements."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pcd_ros"


@pytest.fixture(scope="module")
def imports():
    """By subpackage or top-level module, the others and the libraries that it imports."""
    found = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = {(prefix + alias.name).removeprefix("pcd_ros.").split(".")[0] for alias in node.names}
                owner = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
                found[owner] |= names - {owner}
    return found


def test_imports_point_one_way(imports):
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("sensors") < order.index("world") < order.index("scoring") < order.index("pipeline")


def test_only_the_nodes_import_rclpy(imports):
    assert [owner for owner, names in imports.items() if "rclpy" in names] == ["nodes"]


def test_the_world_knows_no_detector_and_no_recording(imports):
    assert not imports["world"] & {"detector", "scoring", "recordings"}
