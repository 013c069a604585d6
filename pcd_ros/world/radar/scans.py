"""One radar cycle in base_frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pcd_ros.sensors.types import RadarReturns
from pcd_ros.world.ego import EgoState
from pcd_ros.world.geometry import places_of

SPEED_NOISE = 0.45  # m/s, of one return's Doppler


@dataclass(frozen=True)
class Scan:
    """The N returns of one radar cycle, in base_frame."""

    stamp: float
    origin: complex  # the radar
    z: float
    sight: np.ndarray  # (N,) complex, from the radar to the return
    radial_speed: np.ndarray  # (N,) as reported

    @classmethod
    def of(cls, returns: RadarReturns, stamp: float, base_from_radar: np.ndarray, max_range: float) -> Scan:
        """The returns within `max_range`."""
        sight = places_of(returns.points @ base_from_radar[:2, :3].T)
        kept = (np.abs(sight) > 0) & (np.abs(sight) < max_range)
        origin = complex(*base_from_radar[:2, 3])
        return cls(stamp, origin, base_from_radar[2, 3], sight[kept], returns.radial_speed[kept].astype(float))


def own_speed(scan: Scan, ego: EgoState | None) -> np.ndarray:
    """The radar's speed toward each return."""
    velocity = ego.velocity + 1j * ego.turn_rate * scan.origin if ego else 0j
    return (velocity * np.conj(scan.sight) / np.abs(scan.sight)).real
