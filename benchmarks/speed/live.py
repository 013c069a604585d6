"""The three nodes over DDS: under load, with six cameras, and how soon a fault is out.

The sensors are played from this process, on the same cores.
"""

import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from pcd_ros.msg import QualityReport, SafetyEnvelope
from support.rig import CAR_AHEAD, Rig
from support.ros import Domain

from benchmarks.timing import Timing
from pcd_ros.messages import seconds_of
from pcd_ros.sensors.types import Role

LOAD = CAR_AHEAD | {
    "camera": {"rate": 30, "width": 1920, "height": 1080, "encoding": "bgr8"},
    "lidar": {"field_of_view": 360, "step": 0.16},
    "actors": [{"kind": "sedan", "x": 12 + 7 * at, "y": 4 * (-1) ** at} for at in range(14)],
}
SIZE = "raw 1080p at 30 Hz, full sweeps and radar at 10 Hz"
RING = LOAD | {
    "camera": LOAD["camera"] | {"rate": 5},
    "cameras": {f"at_{yaw % 360:03}": {"yaw": yaw} for yaw in (0, 60, 120, 180, -120, -60)},
}
DURATION = 15  # s
SETTLE = 1  # s
ENVELOPE, SAMPLES = "/pcd/envelope", "/pcd/samples"


@contextmanager
def _chain(scenario: dict) -> Iterator[tuple[Domain, Rig, dict]]:
    with tempfile.TemporaryDirectory() as folder, Domain(folder) as domain, Rig(domain, scenario) as rig:
        for topic, kind in ((ENVELOPE, SafetyEnvelope), (SAMPLES, QualityReport), ("/diagnostics", DiagnosticArray)):
            domain.listen(topic, kind)
        yield domain, rig, {name: domain.node_process(f"{name}_node") for name in ("detector", "quality", "envelope")}


def measure() -> Iterator[Timing]:
    with _chain(RING) as (domain, _, _):
        yield from _six_cameras(domain)
    with _chain(LOAD) as (domain, rig, nodes):
        yield from _under_load(domain, rig)
        silences = {"camera": {Role.IMAGE}, "LiDAR and radar": {Role.LIDAR, Role.RADAR}}
        for name, roles in silences.items():
            _settle(domain)
            rig.silent = roles
            yield _fault(domain, f"silent {name}")
            rig.silent = set()
        for picture in ("frozen", "covered"):
            _settle(domain)
            rig.picture = picture
            yield _fault(domain, f"{picture} camera")
            rig.picture = "live"
        for name in ("detector", "quality"):
            _settle(domain)
            nodes[name].send_signal(signal.SIGSTOP)
            yield _fault(domain, f"hung {name} node")
            nodes[name].send_signal(signal.SIGCONT)


def _under_load(domain: Domain, rig: Rig) -> Iterator[Timing]:
    _settle(domain)
    start, unread = time.monotonic(), _unread_clouds(domain, rig)
    time.sleep(DURATION)
    envelopes = [(when, each) for when, each in domain.received[ENVELOPE] if when > start]
    frames = [(when, each) for when, each in domain.received[SAMPLES] if when > start and each.is_frame]
    lost = _unread_clouds(domain, rig) - unread
    faults = sum(each.status == SafetyEnvelope.FAULT for _, each in envelopes)
    gap = 1e3 * np.diff([when for when, _ in envelopes]).max()
    yield Timing(f"longest envelope gap in {DURATION} s; {lost} clouds lost, {faults} faults", "DDS", SIZE, gap)
    yield from _delays(frames, SIZE)
    yield Timing("between detection frames", "DDS", SIZE, 1e3 * DURATION / len(frames))


def _six_cameras(domain: Domain) -> Iterator[Timing]:
    size = "six raw 1080p cameras at 5 Hz, full sweeps and radar at 10 Hz"
    domain.next(SAMPLES, lambda each: each.is_frame and len(each.cameras) == len(RING["cameras"]))
    time.sleep(3 * SETTLE)
    start = time.monotonic()
    time.sleep(DURATION)
    frames = [(when, each) for when, each in domain.received[SAMPLES] if when > start and each.is_frame]
    forward, *others = (sum(each.camera == camera for _, each in frames) for camera in sorted(frames[-1][1].cameras))
    for name, count in {"forward": forward, "least served": min(others), "most served other": max(others)}.items():
        yield Timing(f"between detection frames of the {name} camera", "DDS", size, 1e3 * DURATION / max(count, 1))
    yield from _delays(frames, size)


def _delays(frames: list[tuple[float, QualityReport]], size: str) -> Iterator[Timing]:
    """A queue that grows shows as a difference between the two."""
    epoch = time.time() - time.monotonic()
    first, _, last = np.array_split([1e3 * (when + epoch - seconds_of(each.header.stamp)) for when, each in frames], 3)
    for name, part in {"first": first, "last": last}.items():
        yield Timing(f"image to samples, median of the {name} {DURATION / 3:g} s", "DDS", size, float(np.median(part)))


def _unread_clouds(domain: Domain, rig: Rig) -> int:
    """How many of the clouds sent so far the quality node has not received. The LiDAR pauses for the count."""
    rig.silent = {Role.LIDAR}
    _, said = domain.next("/diagnostics", lambda d: "quality_node" in d.status[0].name, after=time.monotonic() + 0.5)
    values = {each.key: each.value for each in said.status[0].values}
    unread = rig.sent[Role.LIDAR] - int(values[f"received: {rig.topic[Role.LIDAR]}"])
    rig.silent = set()
    return unread


def _settle(domain: Domain) -> None:
    domain.next(ENVELOPE, lambda each: each.status != SafetyEnvelope.FAULT and each.estimates[0].samples)
    time.sleep(SETTLE)


def _fault(domain: Domain, cause: str) -> Timing:
    start = time.monotonic()
    when, _ = domain.next(ENVELOPE, lambda each: each.status == SafetyEnvelope.FAULT, after=start)
    return Timing(f"FAULT after a {cause}", "DDS", SIZE, 1e3 * (when - start))
