"""A copy of the package in which any one mechanism can be switched off while it runs.

The product has no switches. In the copy, each expression that a mechanism names is replaced by a choice between it
and its stand-in. So the kernels are compiled once for all mechanisms, and not once for each.
"""

import ast
import shutil
import sys
from pathlib import Path

import numpy as np
from llvmlite import binding, ir
from numba import extending, int64

ROOT = Path(__file__).parents[3]
chosen = np.array([-1])  # the number of the mechanism that is off
binding.add_symbol("ablated", chosen.ctypes.data)


def ablated():
    return chosen[0]


@extending.intrinsic
def _load(_):
    def generate(context, builder, signature, arguments):
        module = builder.module
        return builder.load(module.globals.get("ablated") or ir.GlobalVariable(module, ir.IntType(64), "ablated"))

    return int64(), generate


@extending.overload(ablated)
def _ablated_in_a_kernel():
    return lambda: _load()


class _Switches(ast.NodeTransformer):
    def __init__(self, stand_ins):
        """By an expression's text, the number of each mechanism that it is part of, and what stands in for it."""
        self.stand_ins, self.used, self._in_function = stand_ins, set(), False

    def visit(self, node):
        text = ast.unparse(node) if self._in_function and isinstance(node, ast.expr) else ""
        outer, self._in_function = self._in_function, self._in_function or isinstance(node, ast.FunctionDef)
        node, self._in_function = self.generic_visit(node), outer
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return node
        for number, stand_in in self.stand_ins.get(text, ()):
            self.used.add((number, text))
            node = ast.IfExp(_parsed(f"ablated() == {number}"), _parsed(stand_in), node)
        return node


def _parsed(expression):
    return ast.parse(str(expression), mode="eval").body


def switchable_sources(mechanisms):
    """By path, the source with switches. `mechanisms` maps a name to a file or folder and {expression: stand-in}."""
    sources, unused = {}, set()
    by_file = {}
    for number, (place, changes) in enumerate(mechanisms.values()):
        for expression, stand_in in changes.items():
            text = ast.unparse(_parsed(expression))
            unused.add((number, text))
            for path in ROOT.glob(f"pcd_ros/{place}.py"):
                by_file.setdefault(path, {}).setdefault(text, []).append((number, stand_in))
    for path, stand_ins in by_file.items():
        switches = _Switches(stand_ins)
        tree = switches.visit(ast.parse(path.read_text()))
        sources[path.relative_to(ROOT)] = f"{ast.unparse(tree)}\nfrom {__name__} import ablated\n"
        unused -= switches.used
    if unused:
        raise ValueError(f"the source no longer has {[(list(mechanisms)[at], text) for at, text in sorted(unused)]}")
    return sources


def install(mechanisms, folder):
    """Have `import pcd_ros` take the copy. A file that has not changed keeps its compiled kernels."""
    sources = switchable_sources(mechanisms)
    for path in ROOT.glob("pcd_ros/**/*.*"):
        name = path.relative_to(ROOT)
        if "__pycache__" not in name.parts:
            text, copy = sources.get(name) or path.read_text(), folder / name
            if not copy.exists() or copy.read_text() != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(text)
    for definitions in ("msg", "compat"):
        shutil.copytree(ROOT / definitions, folder / definitions, dirs_exist_ok=True)
    sys.path.insert(0, str(folder))
