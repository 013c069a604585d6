"""/diagnostics, after REP 107: a status per component, named `node: component`."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from pcd_ros.envelope.types import Envelope, Status
from pcd_ros.messages import build, header
from pcd_ros.outputs import topics
from pcd_ros.scoring.types import QualityReport

OK, WARN, ERROR = 0, 1, 2
PERIOD = 1.0  # s, the rate that aggregators expect
GHOST_WINDOW = 600.0  # s over which their rate is taken; a good detector has only a few in that time

Component = tuple[int, str, Mapping[str, object]]  # level, message, values

_LEVELS = {Status.OK: OK, Status.PRIOR: OK, Status.NO_EVIDENCE: WARN, Status.CHANGED: WARN, Status.FAULT: ERROR}


def envelope_components(envelope: Envelope) -> dict[str, Component]:
    """The range, and whether the vehicle keeps within it."""
    level = max(_LEVELS[envelope.status], WARN if envelope.warnings else OK)
    message = "; ".join([f"{envelope.status.name}: {envelope.reason}", *envelope.warnings])
    values = {"assured range (m)": f"{envelope.assured_range:.1f}", "regime": envelope.regime}
    return {"envelope": (level, message, values), "speed": _speed_component(envelope)}


def _speed_component(envelope: Envelope) -> Component:
    values = {"max speed (m/s)": f"{envelope.max_speed:.1f}"}
    if not envelope.speed_known:
        return WARN, "the vehicle's speed is unknown", values
    values |= {"speed (m/s)": f"{envelope.speed:.1f}", "time margin (s)": f"{envelope.time_margin:.2f}"}
    if envelope.outrunning:
        return ERROR, "the vehicle is outrunning its range: slow down or hand over", values
    return OK, "the vehicle can stop within its range", values


class GhostRate:
    """Each detector's recent ghosts. They limit no range, so their level is always OK."""

    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._times: dict[str, deque[float]] = {}

    def add(self, report: QualityReport, now: float) -> None:
        """Take a report, at a steady time."""
        if report.is_frame or report.ghosts:
            self._since.setdefault(report.camera, now)
            self._times.setdefault(report.camera, deque()).extend([now] * report.ghosts)

    def components(self, now: float) -> dict[str, Component]:
        """One for all detectors, once one of them has had a frame."""
        values = {}
        for name, times in self._times.items():
            while times and times[0] < now - GHOST_WINDOW:
                times.popleft()
            seconds = min(max(now - self._since[name], PERIOD), GHOST_WINDOW)
            values[f"{name}: ghosts an hour"] = f"{3600 * len(times) / seconds:.0f}"
        message = f"{sum(map(len, self._times.values()))} in the last {GHOST_WINDOW / 60:.0f} minutes"
        return {"ghosts": (OK, message, values)} if values else {}


def diagnostics_message(node: str, components: Mapping[str, Component], stamp: float) -> Any:
    """A DiagnosticArray. The hardware that a chain watches is its cameras, for which its namespace stands."""
    statuses = [
        {
            "level": level,
            "name": f"{node.lstrip('/')}: {name}",
            "message": message,
            "hardware_id": node.rpartition("/")[0] or "/",
            "values": [{"key": key, "value": value} for key, value in values.items()],
        }
        for name, (level, message, values) in components.items()
    ]
    return build(topics.TYPES[topics.DIAGNOSTICS], header=header(stamp, ""), status=statuses)
