"""The range all around the vehicle: at each bearing, that of the best camera which looks there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pcd_ros.envelope.bearings import ALL_AROUND, covers
from pcd_ros.envelope.detector import DetectorModel
from pcd_ros.envelope.limits.limit import Limit, least
from pcd_ros.envelope.types import Sector, Status

UNCOVERED = Limit(0.0, "no camera looks this way", Status.NO_EVIDENCE)


def sectors(cameras: Sequence[DetectorModel], name: str) -> list[Sector]:
    """Of one class, from -pi to pi without a gap."""
    cameras = [camera for camera in cameras if camera.has_view and camera.views]
    spans = [camera.report.field_of_view for camera in cameras]
    spans += [limit.bearings for camera in cameras for limit in camera.views[name].limits]
    edges = sorted({*ALL_AROUND, *(math.remainder(edge, math.tau) for span in spans for edge in span)})
    found: list[Sector] = []
    for right, left in itertools.pairwise(edges):
        topic, limit = max(
            _looking(cameras, name, (right + left) / 2), key=lambda pair: pair[1].distance, default=("", UNCOVERED)
        )
        sector = Sector(right, left, name, topic, limit.status, limit.distance, limit.words)
        if found and replace(found[-1], right=right, left=left) == sector:
            sector = replace(found.pop(), left=left)
        found.append(sector)
    return found


def _looking(cameras: Sequence[DetectorModel], name: str, bearing: float) -> Iterator[tuple[str, Limit]]:
    for camera in cameras:
        if covers(camera.report.field_of_view, bearing):
            view = camera.views[name]
            limit = least(each for each in view.limits if covers(each.bearings, bearing))
            if limit.distance == view.top.assured_range:
                limit = Limit(limit.distance, view.top.limited_by, view.top.status)
            yield camera.report.camera, limit
