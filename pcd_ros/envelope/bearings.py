"""Spans of bearing, each as its right and its left edge in rad."""

import math
from typing import Any

ALL_AROUND = (-math.pi, math.pi)


def covers(bearings: tuple[float, float], bearing: Any, margin: float = 0.0) -> Any:
    """Whether a bearing, or each of an array, is within `margin` of a span, which may pass through pi."""
    return (bearing - bearings[0] + margin) % math.tau <= width(bearings) + 2 * margin


def width(bearings: tuple[float, float]) -> float:
    """The angle from right to left."""
    return math.tau if bearings == ALL_AROUND else (bearings[1] - bearings[0]) % math.tau
