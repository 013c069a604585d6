"""Work in steps, so that the live model can spread it over its ticks."""

from __future__ import annotations

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Steps = Generator[int, None, Result]  # after each step, about how many array elements it went through


def finished(steps: Steps[Result]) -> Result:
    """The result, with no pause."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value
