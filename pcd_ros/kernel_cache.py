"""Numba's cache of a kernel, made so that the worst it can cost is the time to compile again."""

import pickle
import sys
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core import caching, serialize
from numba.core.runtime.nrt import rtsys

from pcd_ros.errors import one_line

_numba: Any = caching  # it has no annotations


def _read_only(locator: type) -> type:
    """Numba's own locators pass over a folder that they cannot write to, even if it holds every kernel."""
    return type(locator.__name__, (locator,), {"ensure_cache_path": lambda _: None})


class _CheckedCode(_numba.CompileResultCacheImpl):
    """Damaged machine code would end the process, so it is stored under zlib's checksum."""

    _writable = tuple(_numba.CompileResultCacheImpl._locator_classes)
    _locator_classes = (*_writable, *map(_read_only, _writable))

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)))

    def rebuild(self, target_context: Any, stored: bytes) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(stored)))


class KernelCache(_numba.FunctionCache):
    """What cannot be read counts as absent, and what cannot be written is used all the same."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            # Numba's own would first import all that it needs to compile, which takes as long as the loading.
            rtsys.initialize(target_context)
            return self._load_overload(signature, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:  # saving reads the index, which may be damaged and not ours to replace
            _say_not_kept(getattr(error, "strerror", None) or one_line(error))


@cache
def _say_not_kept(why: str) -> None:
    remedy = "set NUMBA_CACHE_DIR to a folder that this user can write to"
    print(f"pcd: compiled code cannot be kept ({why}), so each start compiles it again; {remedy}", file=sys.stderr)
