"""The envelope for RViz and Foxglove: the range in the direction of travel, and all around."""

import math
from collections.abc import Sequence
from typing import Any

from pcd_ros.envelope.types import Envelope, Sector, Status
from pcd_ros.messages import build, header, time_of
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
    view = envelope.field_of_view if any(envelope.field_of_view) else UNKNOWN_VIEW
    head, lifetime = header(stamp, base_frame), time_of(LIFETIME)

    def marker(name: str, status: Status, position: dict[str, float], **fields: Any) -> dict[str, Any]:
        pose = {"position": position, "orientation": {"w": 1.0}}
        return dict(
            header=head, ns=name, pose=pose, color=_rgba(status), lifetime=lifetime, frame_locked=True, **fields
        )

    def wedge(name: str, status: Status, radius: float, width: float) -> dict[str, Any]:
        return marker(name, status, {}, type=LINE_STRIP, scale={"x": width}, points=[{}, *_arc(*view, radius), {}])

    def outline(class_name: str) -> dict[str, Any]:
        arcs = [(_arc(s.right, s.left, s.assured_range), s.status) for s in coverage if s.class_name == class_name]
        points = [point for arc, _ in arcs for point in arc]
        colours = [_rgba(status) for arc, status in arcs for _ in arc]
        line = {"points": points + points[:1], "colors": colours + colours[:1]}
        return marker(f"coverage/{class_name}", Status.OK, {}, type=LINE_STRIP, scale={"x": 0.25}, **line)

    text = f"{envelope.status.name}\n{envelope.assured_range:.0f} m\n{envelope.max_speed:.1f} m/s"
    above_the_arc = _point((view[0] + _left_of(*view)) / 2, envelope.assured_range) | {"z": 4.0}
    markers = [
        wedge("envelope", envelope.status, envelope.assured_range, width=0.5),
        marker("status", envelope.status, above_the_arc, type=TEXT_VIEW_FACING, scale={"z": 1.5}, text=text),
        *(wedge(f"{e.class_name}/{e.rule}", e.status, e.assured_range, width=0.1) for e in envelope.estimates),
        *map(outline, dict.fromkeys(sector.class_name for sector in coverage)),
    ]
    return build(topics.TYPES[topics.MARKERS], markers=markers)


def _rgba(status: Status) -> dict[str, float]:
    return dict(zip("rgba", (*COLOURS[status], 1.0), strict=True))


def _left_of(right: float, left: float) -> float:
    """A rear camera's view may wrap around."""
    return left if left >= right else left + math.tau


def _arc(right: float, left: float, radius: float) -> list[dict[str, float]]:
    width = _left_of(right, left) - right
    steps = math.ceil(width / ARC_STEP) if radius else 0
    return [_point(right + width * step / (steps or 1), radius) for step in range(steps + 1)]


def _point(bearing: float, radius: float) -> dict[str, float]:
    return {"x": radius * math.cos(bearing), "y": radius * math.sin(bearing)}
