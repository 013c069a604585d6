"""What every step of one cycle may need to know of the vehicle and its sensors."""

from typing import NamedTuple


class Moment(NamedTuple):
    """Plain numbers, so that kernels can take it."""

    stamp: float
    step: float  # s since the cycle before
    origin: complex  # of base_frame, on the ground
    heading: complex
    velocity: complex  # ours, in base_frame
    turn_rate: float
    speed_known: bool
    lidar_sees: float  # m within which the LiDAR misses no vehicle; 0 without one
    beam_gap: float  # rad between the LiDAR's beams near the horizon
