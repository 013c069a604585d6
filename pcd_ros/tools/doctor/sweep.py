"""What one sweep tells of its LiDAR, and of the ground under the vehicle."""

from typing import Any

import numpy as np

from pcd_ros.sensors.types import Cloud

_BODY = 2.5  # m; nearer points may be on the vehicle itself
_EVEN_GROUND = 20.0  # m from the vehicle, within which the road is taken to have one grade
_HALF_LANE = 1.75  # m
_FEWEST_PLACES = 3
_FEWEST = 200  # points that say anything
_SAMPLE = 2000  # points whose neighbours are looked for
_ALL_AROUND = 20.0  # degrees; a narrower gap in a sweep is a shadow, and not the end of the field of view


def beams_of(cloud: Cloud) -> dict[str, Any]:
    """The keys of a simulated LiDAR whose evenly spread beams give as many points over the same angles."""
    from scipy.spatial import KDTree

    x, y, z = cloud.points[np.linalg.norm(cloud.points, axis=1) > _BODY].T
    if len(x) < _FEWEST:
        return {}
    angles = np.unique(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).T.round(2), axis=0)
    bearings, elevations = angles.T  # in order of bearing, and a second echo counts once
    gaps = np.diff(bearings, append=bearings[0] + 360)
    unseen = gaps.max() if gaps.max() > _ALL_AROUND else 0.0
    facing = (bearings[gaps.argmax()] + unseen / 2) % 360 - 180 if unseen else 0.0
    # A point's nearest neighbour is the next one of its own beam.
    nearest = KDTree(angles).query(angles[:: max(len(angles) // _SAMPLE, 1)], k=[2])[0]
    step = float(np.clip(np.median(nearest), 0.05, 2))
    in_columns = np.bincount(((bearings + 180) // (10 * step)).astype(int)) / 10
    lowest, highest = np.quantile(elevations, (0.001, 0.999))
    return {
        "beams": int(np.clip(round(np.quantile(in_columns[in_columns > 0], 0.9)), 4, 128)),
        "lowest": float(np.clip(lowest, -89, -1)),
        "highest": float(np.clip(highest, 0, 89)),
        "step": step,
        "field_of_view": max(360 - unseen, 10),
        "facing": facing,
    }


def ground_level(points: np.ndarray) -> float | None:
    """z of the road under the vehicle, from (N, 3) points in its frame; None if too few lie in its lane.

    It is where a line through the lowest points ahead and behind passes the origin, whatever stands on the road.
    """
    from scipy.stats import siegelslopes

    x, y, z = points.T
    in_lane = (np.abs(y) < _HALF_LANE) & (np.abs(x) > _BODY) & (np.abs(x) < _EVEN_GROUND)
    metre, z = np.round(x[in_lane]), z[in_lane]
    places = np.unique(metre)
    if len(places) < _FEWEST_PLACES:
        return None
    return float(siegelslopes([np.quantile(z[metre == place], 0.2) for place in places], places)[1])
