"""An object was there before the range sensors could hold it, and the camera's misses of it then are the far ones.

It is followed back along a straight line at a steady speed, as far as that line is sure.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from pcd_ros.compiled import Record
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.world.lidar.update import JUMP
from pcd_ros.world.reach import LIDAR_IS_SURE

FOLLOWED_BACK = 6.0  # s before its track began
FEWEST_PLACES, MOST_PLACES = 4, 32  # that give its line
SURE = 0.2  # of its width: the deviation across the line of sight up to which a place on that line is believed


def followed_back(
    seen: list[tuple[Frame, Record]], earlier: list[Frame], kind: int, width: float, moves: bool
) -> Iterator[tuple[Frame, Record]]:
    """Sightings for the frames that are `earlier` than those in which it was `seen`."""
    # A radar alone cannot tell what was hidden.
    earlier = list(takewhile(lambda frame: frame.lidar_sees and frame.speed_known, reversed(earlier)))
    if not earlier or len(seen) < FEWEST_PLACES or not all(frame.speed_known for frame, _ in seen):
        return
    seen = seen[:MOST_PLACES]
    last, template = seen[-1]
    pose = last.pose_at(last.taken_at)
    stamps = np.array([frame.stamp for frame, _ in seen])
    places = np.array([_place_of(frame, sighting, kind) for frame, sighting in seen])

    times, middle = stamps - stamps.mean(), places.mean()
    velocity = times @ places / (times @ times) if moves else 0j
    sight = (middle - pose.origin) / abs(middle - pose.origin)
    residuals = (places - middle - velocity * times) / sight
    if residuals.real.std() > 2 * JUMP:
        return
    scatter = residuals.imag.std(ddof=2)
    for frame in earlier:
        then = frame.stamp - stamps.mean()
        leverage = 1 / len(times) + (then**2 / (times @ times) if moves else 0)
        sighting = _moved(template, pose.heading, frame, middle + velocity * then, velocity)
        if scatter * np.sqrt(leverage) < SURE * width and abs(sighting["centre"]) * LIDAR_IS_SURE < frame.lidar_sees:
            yield frame, sighting


def _place_of(frame: Frame, sighting: Record, kind: int) -> complex:
    """Of its whole box, on the ground."""
    box = frame.complete(np.array([sighting]), np.zeros(1, np.int64), np.array([kind]))[0]
    return frame.pose_at(frame.taken_at).outward(box["centre"])[0]


def _moved(template: Record, its_view: complex, frame: Frame, place: complex, velocity: complex) -> Record:
    """A sighting from a view with the heading `its_view`, as it would be in another frame."""
    each, pose, view, swept_at = np.array([template]), frame.pose_at(frame.taken_at), frame.view, frame.ego.stamp
    each["centre"] = each["stamped"] = pose.inward(place)
    each["swept"] = frame.pose_at(swept_at).inward(place + velocity * (swept_at - frame.stamp))
    each["heading"] *= its_view / pose.heading
    each["ground"] = frame.ground.at(view.origin + each["swept"] * view.facing) - view.z
    each["toward"], each["outline"] = 0, 0
    return each[0]
