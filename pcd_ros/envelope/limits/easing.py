"""How a range falls to a limit that the evidence sets."""

import math

from pcd_ros.envelope.braking import Braking

# A range that falls for no established cause takes the speed down no faster than comfortable braking would.
EASING = 2.5  # m/s²


def eased(last: float, target: float, elapsed: float, braking: Braking) -> float:
    """The range on its way from `last` to `target`, which it takes at once if that is longer."""
    if target >= last or math.isinf(last):
        return target
    speed = braking.max_speed(last) - EASING * elapsed
    if speed <= braking.max_speed(target):
        return target
    short, long = target, last
    while long - short > 1e-3:
        middle = (short + long) / 2
        short, long = (middle, long) if braking.max_speed(middle) < speed else (short, middle)
    return long
