"""The verdict on one expectation."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    """What was expected and what was seen, in words."""

    name: str
    expected: str
    measured: str
    outcome: Literal["pass", "fail", "skip"]
