import argparse
import re
from importlib import import_module
from pathlib import Path

import pytest

from benchmarks.__main__ import every_benchmark, named

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", every_benchmark())
def test_a_benchmark_imports_and_can_be_started(name):
    module = import_module("benchmarks.unattended.__main__" if name == "unattended" else f"benchmarks.{name}")
    if name.startswith("speed."):
        assert callable(module.measure)
    else:
        assert '__name__ == "__main__"' in Path(module.__file__).read_text(encoding="utf-8")


def test_the_figures_name_no_benchmark_that_is_left_out():
    page = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    assert set(re.findall(r"-m benchmarks\.([\w.]+\w)", page)) <= set(every_benchmark())


def test_a_name_chooses_a_group_a_module_or_an_area_of_speed():
    assert named("detector") == ["speed.detector"] and named("accuracy.detector") == ["accuracy.detector"]
    assert [*named("speed"), *named("accuracy"), *named("unattended")] == every_benchmark()
    with pytest.raises(argparse.ArgumentTypeError, match="there is no benchmark sped"):
        named("sped")
