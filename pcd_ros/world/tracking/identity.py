"""One id for one object. A broken track would count twice, and the assured range counts objects."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from pcd_ros.compiled import Record, array_of, inner, kernel
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import along, length
from pcd_ros.world.kinds import A_CAR, LENGTH, WIDTH, KindTable
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.size import completed
from pcd_ros.world.tracking.tracks import OpenTracks, State

REMEMBERED = 60.0  # s after a road user was last seen
SAME_PLACE = 0.6  # of its length, and a metre at least
PREDICTABLE = 5.0  # s for which a mover keeps its velocity, to within ROLLING
SAME_SPEED = 5.0  # m/s
SAME_GAP = 2 * A_CAR.typical[LENGTH]  # m ahead, of one that keeps pace with us
SAME_LANE = A_CAR.typical[WIDTH]  # and m aside

WHEREABOUTS = np.dtype(
    [
        ("identity", np.int64),
        ("stamp", np.float64),  # when it was last seen
        ("place", np.complex128),  # on the ground
        ("velocity", np.complex128),  # 0 for what stands
        ("relative", np.complex128),  # in base_frame
        ("keeps_pace", np.bool_),
        ("name", np.int64),
        ("size", np.float64),  # the length of its kind
        ("state", np.int64),
    ],
    align=True,
)
Whereabouts = Annotated[np.ndarray, array_of(WHEREABOUTS, writable=True)]


def no_whereabouts() -> np.ndarray:
    """Room for the last whereabouts of the objects of a minute. Slot 0 is for those of the track at hand."""
    known = np.zeros(1024, WHEREABOUTS)
    known["stamp"] = -np.inf
    return known


@kernel
def identify(tracks: OpenTracks, known: Whereabouts, kinds: KindTable, now: Moment) -> None:
    """Give each new road user the identity of one that was lost there."""
    for track in tracks:
        if track["seen"] == now.stamp and track["slot"] and known[track["slot"]]["identity"] == track["identity"]:
            _note(known[track["slot"]], track, kinds, now)
    for track in tracks:
        if track["seen"] < now.stamp or track["state"] < State.LIKELY_ROAD_USER or track["slot"]:
            continue
        _note(known[0], track, kinds, now)
        slot = _slot_of_the_lost(known, now.stamp)
        if slot:
            _take_over(track, tracks, known[slot], slot)
        track["slot"] = slot or _oldest_slot(known)
        _note(known[track["slot"]], track, kinds, now)


@inner
def _slot_of_the_lost(known: np.ndarray, stamp: float) -> int:
    """Of the object that suits slot 0 best; 0 if none does."""
    slot, least = 0, 1.0
    for other in range(1, len(known)):
        if stamp - REMEMBERED < known[other]["stamp"] < stamp:
            mismatch = _mismatch(known[other], known[0])
            if mismatch < least:
                slot, least = other, mismatch
    return slot


@inner
def _oldest_slot(known: np.ndarray) -> int:
    oldest = 1
    for slot in range(2, len(known)):
        if known[slot]["stamp"] < known[oldest]["stamp"]:
            oldest = slot
    return oldest


@inner
def _take_over(track: Record, tracks: np.ndarray, lost: Record, slot: int) -> None:
    for former in tracks:
        if former["identity"] == lost["identity"] and former["slot"] == slot:
            former["seen"], former["slot"], former["lost"] = -np.inf, 0, True
    track["identity"], track["state"] = lost["identity"], max(track["state"], lost["state"])


@inner
def _note(entry: Record, track: Record, kinds: np.ndarray, now: Moment) -> None:
    kind, is_moving = kinds[track["kind"]], track["moves"] or length(track["velocity"]) > 2 * ROLLING
    entry["identity"], entry["stamp"], entry["name"] = track["identity"], track["seen"], track["name"]
    entry["place"] = track["place"] + completed(track, track["sides"], kind)[0]
    entry["velocity"] = track["velocity"] if is_moving else 0j
    entry["relative"] = along(entry["place"] - now.origin, now.heading)
    as_fast_as_we = length(track["velocity"] - now.velocity * now.heading) < SAME_SPEED
    goes_our_way = along(track["velocity"], now.velocity * now.heading).real > 0
    entry["keeps_pace"] = as_fast_as_we and (now.velocity == 0 or (is_moving and goes_our_way))
    entry["size"], entry["state"] = kind["typical"][LENGTH], track["state"]


@inner
def _mismatch(then: Record, now: Record) -> float:
    """Under 1 where both may be one object. In doubt they are: too few objects only shorten the range."""
    if then["name"] and then["name"] == now["name"]:
        return 0.0
    gap, mismatch = now["stamp"] - then["stamp"], np.inf
    same_speed = now["velocity"] == 0 or length(then["velocity"] - now["velocity"]) < SAME_SPEED
    if then["velocity"] == 0 or (gap < PREDICTABLE and same_speed):
        allowed = max(SAME_PLACE * now["size"], 1.0) + (gap * ROLLING if then["velocity"] != 0 else 0)
        mismatch = length(then["place"] + then["velocity"] * gap - now["place"]) / allowed
    if then["keeps_pace"] and now["keeps_pace"] and now["velocity"] != 0:
        moved = now["relative"] - then["relative"]
        mismatch = min(mismatch, max(abs(moved.real) / (SAME_GAP + ROLLING * gap), abs(moved.imag) / SAME_LANE))
    return mismatch
