"""Which tracks are in our path."""

from pcd_ros.compiled import kernel
from pcd_ros.world.geometry import along
from pcd_ros.world.kinds import HEIGHT, PLAUSIBLE, KindTable, Shape
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.tracks import OpenTracks, State

UNFORESEEN_BEND = 1e-3  # per metre; with it the path leaves a post 60 m ahead beside the road


@kernel
def follow_path(
    tracks: OpenTracks, kinds: KindTable, now: Moment, curvature: float, forward: float, width: float
) -> None:
    """Bring `in_path` up to date. `forward` is 1, or -1 in reverse."""
    for track in tracks:
        place = along(track["place"] - now.origin, now.heading)
        if forward * place.real <= 0:
            continue
        aside, kind = abs(place.imag - curvature * (place.real**2 + place.imag**2) / 2), kinds[track["kind"]]
        may_be_a_vehicle = (
            kind["shape"] == Shape.VEHICLE
            and track["fit"][track["kind"]] > PLAUSIBLE
            and track["height"] + track["unseen_height"] / 2 > kind["least"][HEIGHT]
        )
        if track["state"] < State.ROAD_USER and not may_be_a_vehicle:
            aside += UNFORESEEN_BEND * place.real**2 / 2
        track["in_path"] = track["in_path"] + now.step if aside < width / 2 + 0.9 else 0.0
