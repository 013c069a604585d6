"""One id for one object. A broken track would count twice, and the assured range counts objects."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from pcd_ros.compiled import Record, array_of, inner, kernel
from pcd_ros.world.geometry import along, distance_to_box, length
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.radar.update import sideways_noise
from pcd_ros.world.tracking.state import SUSPECTED
from pcd_ros.world.tracking.tracks import OpenTracks, completed

REMEMBERED = 60.0  # s after a road user was last seen
SAME_PLACE = (1.0, 0.6)  # m, or this share of its length
DRIFT = 0.05  # m/s, of our dead reckoning against something that stands
PREDICTABLE = 5.0  # s for which a mover keeps its velocity
SWERVE = 1.5  # m/s by which it may depart from that
SAME_SPEED = 5.0  # m/s
SAME_GAP = 8.0 + 2.0j  # m ahead and aside, of one that keeps pace with us
TRAILER = 3.0  # m; what follows a mover closer than this is a part of it

WHEREABOUTS = np.dtype(
    [
        ("identity", np.int64),
        ("stamp", np.float64),  # when it was last seen
        ("place", np.complex128),  # on the ground
        ("velocity", np.complex128),  # 0 for what stands
        ("relative", np.complex128),  # in base_frame
        ("keeps_pace", np.bool_),
        ("name", np.int64),
        ("size", np.float64),  # of its kind
        ("certainty", np.float64),
    ],
    align=True,
)


def no_whereabouts() -> np.ndarray:
    """Room for the last whereabouts of the objects of a minute."""
    known = np.zeros(1024, WHEREABOUTS)
    known["stamp"] = -np.inf
    return known


Whereabouts = Annotated[np.ndarray, array_of(WHEREABOUTS, writable=True)]


@kernel
def identify(
    tracks: OpenTracks,
    known: Whereabouts,
    kinds: KindTable,
    origin: complex,
    heading: complex,
    velocity: complex,
    stamp: float,
) -> None:
    """Give each new road user the identity of one that was lost there, and end second tracks on one object."""
    for track in tracks:
        if track["seen"] == stamp and track["slot"] and known[track["slot"]]["identity"] == track["identity"]:
            _note(known[track["slot"]], track, kinds, origin, heading, velocity)
    for track in tracks:
        if track["seen"] < stamp or track["certainty"] < SUSPECTED or track["slot"] > 0:
            continue
        if _is_a_part(track, tracks, kinds, origin, stamp):
            track["certainty"] = 0.0
            continue
        here = known[0]
        _note(here, track, kinds, origin, heading, velocity)
        slot, least, oldest = 0, 1.0, 1
        for other in range(1, len(known)):
            oldest = other if known[other]["stamp"] < known[oldest]["stamp"] else oldest
            mismatch = _mismatch(known[other], here) if stamp - REMEMBERED < known[other]["stamp"] < stamp else np.inf
            if mismatch < least:
                slot, least = other, mismatch
        if slot:
            for former in tracks:
                if former["identity"] == known[slot]["identity"] and former["slot"] == slot:
                    former["seen"], former["slot"] = -np.inf, 0
            track["identity"] = known[slot]["identity"]
            track["certainty"] = max(track["certainty"], known[slot]["certainty"])
        track["slot"] = slot or oldest
        _note(known[track["slot"]], track, kinds, origin, heading, velocity)


@inner
def _note(entry: Record, track: Record, kinds: np.ndarray, origin: complex, heading: complex, ours: complex) -> None:
    moving = track["moves"] or length(track["velocity"]) > 2 * SWERVE
    entry["identity"], entry["stamp"], entry["name"] = track["identity"], track["seen"], track["name"]
    entry["place"] = track["place"] + track["outline_offset"] + completed(track, kinds[track["kind"]])[0]
    entry["velocity"], entry["relative"] = track["velocity"] * moving, along(entry["place"] - origin, heading)
    entry["keeps_pace"] = length(track["velocity"] - ours * heading) < SAME_SPEED and (moving or ours == 0)
    entry["size"], entry["certainty"] = kinds[track["kind"]]["typical"][0], track["certainty"]


@inner
def _mismatch(then: Record, now: Record) -> float:
    """Under 1 where both may be one object. In doubt they are: too few objects only shorten the range."""
    if then["name"] and then["name"] == now["name"]:
        return 0.0
    gap, mismatch = now["stamp"] - then["stamp"], np.inf
    if max(then["size"], now["size"]) > 4 * min(then["size"], now["size"]):
        return mismatch
    steady = gap < PREDICTABLE and (now["velocity"] == 0 or length(then["velocity"] - now["velocity"]) < SAME_SPEED)
    if then["velocity"] == 0 or steady:
        allowed = max(SAME_PLACE[0], SAME_PLACE[1] * now["size"]) + gap * (DRIFT if then["velocity"] == 0 else SWERVE)
        mismatch = length(then["place"] + then["velocity"] * gap - now["place"]) / allowed
    if then["keeps_pace"] and now["keeps_pace"] and now["velocity"] != 0:
        moved = now["relative"] - then["relative"]
        mismatch = min(mismatch, max(abs(moved.real) / (SAME_GAP.real + SWERVE * gap), abs(moved.imag) / SAME_GAP.imag))
    return mismatch


@inner
def _is_a_part(track: Record, tracks: np.ndarray, kinds: np.ndarray, origin: complex, stamp: float) -> bool:
    """Whether it stands and moves as a known road user does."""
    for other in tracks:
        if (
            other["slot"] > 0
            and other["seen"] == stamp
            and length(other["velocity"] - track["velocity"]) < SAME_SPEED / 2
        ):
            shift, sides, _ = completed(other, kinds[other["kind"]])
            if other["moves"] and kinds[other["kind"]]["on_radar"] and not other["boxed"]:
                sides += 2 * TRAILER * (1 + 0j if other["lengthwise"] else 1j)
            blurred = min(other["measured"], track["measured"]) < stamp and not track["boxed"]
            margin = blurred * 2 * sideways_noise(length(track["place"] - origin))
            centre = other["place"] + other["outline_offset"] + shift
            if distance_to_box(track["place"] - centre, other["heading"], sides) <= margin:
                return True
    return False
