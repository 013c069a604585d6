"""/diagnostics, after REP 107: a status per component, named `node: component`."""

from collections.abc import Mapping
from typing import Any

from pcd_ros.envelope.types import Envelope, Status
from pcd_ros.messages import build, header
from pcd_ros.outputs import topics

OK, WARN, ERROR = 0, 1, 2
PERIOD = 1.0  # s, the rate that aggregators expect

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
