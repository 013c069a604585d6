"""Inner loops compiled by Numba. They are cached on disk, and loaded before the first frame."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_type_hints

import numpy as np


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    """Within the block, a module seems not to be installed."""
    loaded = sys.modules.pop(module, None)
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
        if loaded:
            sys.modules[module] = loaded


# Numba imports any `coverage` that it finds, and fails on the old ones that come with colcon.
with _hidden("coverage"):
    import numba

    from pcd_ros.kernel_cache import KernelCache

# Every start needs this module. It would spend 0.1 s on finding a BLAS, for convolutions that no kernel has.
with _hidden("scipy.linalg"):
    import numba.np.arraymath

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one row of a structured array

_kernels: list[Any] = []


def array_of(dtype: Any, dimensions: int = 1, writable: bool = False) -> Any:
    """The Numba type of a contiguous array, for the annotation of a kernel's argument."""
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=not writable)


Integers = Annotated[np.ndarray, array_of(np.int64)]
IntegerTable = Annotated[np.ndarray, array_of(np.int64, 2)]
Floats = Annotated[np.ndarray, array_of(np.float64)]
Matrix = Annotated[np.ndarray, array_of(np.float64, 2)]
Places = Annotated[np.ndarray, array_of(np.complex128)]
Flags = Annotated[np.ndarray, array_of(np.bool_)]
FlagTable = Annotated[np.ndarray, array_of(np.bool_, 2)]
_SCALARS = {float: numba.float64, int: numba.int64, bool: numba.boolean, complex: numba.complex128}
_compiler: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)


def as_table(buffer: Any, dtype: np.dtype) -> np.ndarray:
    """A kernel's table under the very `dtype` of its module. Each call would compare a copy of it field by field."""
    return np.frombuffer(buffer, dtype)


def inner(function: Function) -> Function:
    """A function that kernels call."""
    return _compiler(no_cpython_wrapper=True)(function)


def kernel(function: Function) -> Function:
    """A function that Python calls, compiled for the types that its arguments are annotated with."""
    # Numba renews its cache when this file changes, but not when one that it imports does.
    function.__qualname__ += "_" + _digest(function.__module__)[:12]
    compiled = _compiler()(function)
    compiled._cache = KernelCache(function)  # in place of the one that cache=True would put there
    _kernels.append(compiled)
    return _kernels[-1]


def load_kernels() -> None:
    """Load every kernel imported so far. The first time after an installation that compiles them."""
    while _kernels:
        compiled = _kernels.pop()
        hints = get_type_hints(compiled.py_func, include_extras=True)
        del hints["return"]
        compiled.compile(tuple(map(_type_of, hints.values())))
        compiled.disable_compile()  # other types are then an error, and never a pause


def _type_of(hint: Any) -> Any:
    """Of a number, an annotated array, or a named tuple of numbers."""
    if hasattr(hint, "__metadata__"):
        return hint.__metadata__[0]
    return _SCALARS.get(hint) or numba.types.NamedTuple(tuple(map(_type_of, get_type_hints(hint).values())), hint)


@cache
def _digest(module: str) -> str:
    """Of a module's source and that of the modules with compiled code that it imports."""
    source = Path(__file__).parents[1].joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
    imported = re.findall(r"^from (pcd_ros\.(?:compiled|(?:world|scoring)[.\w]+)) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_digest, imported)]).encode()).hexdigest()
