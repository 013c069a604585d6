"""The envelope for RViz and Foxglove: the range in the direction of travel, and all around."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from pcd_ros.envelope.types import Envelope, Sector, Status
from pcd_ros.messages import build, header, time_of, typestore
from pcd_ros.outputs import topics

LINE_STRIP, TEXT_VIEW_FACING = 4, 9
ARC_STEP = 0.1  # rad
LIFETIME = 1.0  # s: the picture goes when the node does
UNKNOWN_VIEW = (-0.05, 0.05)  # rad: a wedge straight ahead claims no width that we do not know
COLOURS = {
    Status.NO_EVIDENCE: (0.6, 0.6, 0.6),
    Status.OK: (0.1, 0.8, 0.3),
    Status.PRIOR: (0.2, 0.55, 1.0),
    Status.CHANGED: (1.0, 0.65, 0.0),
    Status.FAULT: (1.0, 0.15, 0.1),
}


def markers_message(envelope: Envelope, coverage: Sequence[Sector], stamp: float, base_frame: str) -> Any:
    """A MarkerArray: the planner's range in bold with its status, each class and rule, and each class all around."""
    right, left = envelope.field_of_view if any(envelope.field_of_view) else UNKNOWN_VIEW
    left = right + (left - right) % math.tau  # a rear camera's view may wrap around
    head, origin = build("std_msgs/msg/Header", **header(stamp, base_frame)), _arc(0.0, 0.0, 0.0)

    def wedge(name: str, status: Status, radius: float, width: float) -> Any:
        return replace(_marker(name, status, width), header=head, points=origin + _arc(right, left, radius) + origin)

    def outline(class_name: str) -> Any:
        arcs = [(_arc(s.right, s.left, s.assured_range), s.status) for s in coverage if s.class_name == class_name]
        points = [point for arc, _ in arcs for point in arc]
        colours = [_colour(status) for arc, status in arcs for _ in arc]
        line = _marker(f"coverage/{class_name}", Status.OK, 0.25)
        return replace(line, header=head, points=points + points[:1], colors=colours + colours[:1])

    caption = _marker("status", envelope.status, 1.5, TEXT_VIEW_FACING)
    (middle,) = _arc((right + left) / 2, (right + left) / 2, envelope.assured_range)
    above_the_arc = replace(caption.pose, position=replace(middle, z=4.0))
    text = f"{envelope.status.name}\n{envelope.assured_range:.0f} m\n{envelope.max_speed:.1f} m/s"
    markers = [
        wedge("envelope", envelope.status, envelope.assured_range, width=0.5),
        replace(caption, header=head, pose=above_the_arc, text=text),
        *(wedge(f"{e.class_name}/{e.rule}", e.status, e.assured_range, width=0.1) for e in envelope.estimates),
        *map(outline, dict.fromkeys(sector.class_name for sector in coverage)),
    ]
    return build(topics.TYPES[topics.MARKERS], markers=markers)


@cache
def _marker(name: str, status: Status, size: float, kind: int = LINE_STRIP) -> Any:
    """A line of this width, or text of this height. Its many fixed fields are slow to build."""
    look = {"type": kind, "color": _colour(status), "scale": {"x" if kind == LINE_STRIP else "z": size}}
    place = {"pose": {"orientation": {"w": 1.0}}, "frame_locked": True}
    return build("visualization_msgs/msg/Marker", ns=name, lifetime=time_of(LIFETIME), **look, **place)


@cache
def _colour(status: Status) -> Any:
    return build("std_msgs/msg/ColorRGBA", **dict(zip("rgba", (*COLOURS[status], 1.0), strict=True)))


def _arc(right: float, left: float, radius: float) -> list[Any]:
    point: Any = typestore().types["geometry_msgs/msg/Point"]
    steps = math.ceil((left - right) / ARC_STEP) if radius else 0
    bearings = (right + (left - right) * step / (steps or 1) for step in range(steps + 1))
    return [point(radius * math.cos(bearing), radius * math.sin(bearing), 0.0) for bearing in bearings]
