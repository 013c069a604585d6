"""A kernel loads in a new process, whatever has become of its cache."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pcd_ros"
KERNEL = """
from pcd_ros.compiled import kernel, load_kernels

@kernel
def doubled(number: int) -> int:
    return 2 * number

load_kernels()
print(doubled(21), "loaded" if doubled.stats.cache_hits else "compiled")
"""
# Root may write anywhere until it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def installed(tmp_path):
    """A package with one small kernel."""
    package = tmp_path / "pcd_ros"
    package.mkdir()
    for name in ("compiled.py", "kernel_cache.py", "errors.py"):
        shutil.copy(PACKAGE / name, package)
    (package / "__init__.py").touch()
    (package / "small.py").write_text(KERNEL)
    return package


def started(package):
    """What a process says whose home cannot be written to."""
    command = [*AS_A_USER, sys.executable, "-B", "-c", "import pcd_ros.small"]
    environment = {"PATH": os.environ["PATH"], "HOME": "/dev/null"}
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return (done.stdout + done.stderr).strip()


def test_a_user_who_can_write_nowhere_compiles_or_loads_what_the_installer_compiled(installed):
    installed.chmod(0o555)
    said = started(installed)
    assert said.startswith("42 compiled") and "NUMBA_CACHE_DIR" in said
    installed.chmod(0o755)
    assert started(installed) == "42 compiled"
    (installed / "__pycache__").chmod(0o555)
    assert started(installed) == "42 loaded"


def test_a_damaged_cache_is_compiled_again_and_mended(installed):
    assert started(installed) == "42 compiled"
    (code,), (index,) = (installed.glob(f"__pycache__/*.{ending}") for ending in ("nbc", "nbi"))
    with code.open("r+b") as file:
        file.seek(code.stat().st_size // 4)
        file.write(random.Random(0).randbytes(8))
    assert started(installed) == "42 compiled"
    index.write_bytes(b"")
    assert started(installed) == "42 compiled"
    assert started(installed) == "42 loaded"


def test_a_coverage_that_numba_cannot_use_is_hidden_from_it_alone(installed):
    (installed.parent / "coverage.py").write_text("__version__ = '6.2'")  # like that release, it has no `types`
    (installed / "small.py").write_text(f"{KERNEL}\nimport coverage\nprint(coverage.__version__)")
    assert started(installed).split() == ["42", "compiled", "6.2"]
