"""The state of the tracks that 3D boxes hold. A LiDAR detector's false boxes flicker, and score low."""

from pcd_ros.compiled import FlagTable, Record, inner, kernel
from pcd_ros.world.boxes.reader import MIDDLING, SURE
from pcd_ros.world.geometry import length
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.fit import fit_of
from pcd_ros.world.tracking.tracks import NO_LABEL, SETTLED, OpenTracks, State

SUPPORTED = 0.799  # s of sure boxes; a little under a whole number of frames
MIDDLING_WORTH = 0.25  # of a sure box. A cycle without a box takes as much away.


@kernel
def judge_boxes(tracks: OpenTracks, kinds: KindTable, stands_for: FlagTable, now: Moment) -> None:
    """Bring the kind and the state of each up to date."""
    for track in tracks:
        if track["label"] == NO_LABEL:
            continue
        is_seen = track["seen"] == now.stamp
        # Boxes show nothing of walls and hedges. That an object is behind one shows only in a weak box, or in none.
        track["lost"], track["well_measured"] = track["measured"] < now.stamp, True
        if is_seen and track["label"] >= 0:
            track["kind"] = _kind_within_its_class(track, kinds, stands_for, length(track["place"] - now.origin))
        worth = _worth(track) if is_seen else -MIDDLING_WORTH
        track["support"] = max(track["support"] + worth * min(now.step, SUPPORTED / SETTLED), 0.0)
        if track["state"] < State.ROAD_USER:
            track["state"] = _state(track).value


@inner
def _worth(track: Record) -> float:
    """False boxes are on things that stand, so on what travels a middling box is as good as a sure one."""
    if track["rank"] == MIDDLING:
        return 1.0 if track["moves"] else MIDDLING_WORTH
    return 1.0 if track["rank"] == SURE else 0.0


@inner
def _state(track: Record) -> State:
    needed = 2 * SUPPORTED  # what stands is the likeliest to be a post or a bush
    if track["name"]:  # a tracker has confirmed it
        needed = SUPPORTED / SETTLED
    elif track["moves"]:
        needed = SUPPORTED
    if track["support"] >= needed:
        return State.ROAD_USER
    return State.OBSTACLE if track["support"] or track["rank"] == SURE else State.CLUTTER


@inner
def _kind_within_its_class(track: Record, kinds: KindTable, stands_for: FlagTable, distance: float) -> int:
    best, best_fit = 0, -1.0
    for number, kind in enumerate(kinds):
        fit = fit_of(track, kind, distance)
        if stands_for[number, track["label"]] and fit > best_fit:
            best, best_fit = number, fit
    return best
