"""What each track is, by the range sensors alone: how well it fits each kind, and how surely it is a road user."""

import math

import numpy as np

from pcd_ros.compiled import Matrix, Record, inner, kernel
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import along, length
from pcd_ros.world.kinds import NO_SHAPE, KindTable
from pcd_ros.world.lidar.cells import Cells
from pcd_ros.world.tracking.motion import DOPPLER_RETURNS, FRAGMENTARY, judge_motion
from pcd_ros.world.tracking.tracks import BETWEEN_RETURNS, SETTLED, WIDER_THAN_ANY, OpenTracks, far_ends

CERTAIN = 0.9  # from this certainty on a track is a road user for good
SUSPECTED = 0.5  # and from this on it counts as one if it ends unresolved
PLAUSIBLE = 0.15  # the fit from which a track may be of a kind
SIZE_NOISE = 0.12  # m
UNUSUAL_SPEED = 0.4  # the fit of what is too slow or too fast for its kind's habits
SPARSE = 12  # points that give no size
DRIVING = 6.5  # m/s; faster than a runner, so a radar needs no size
WHOLE = 0.75  # wholeness; foliage, spray and the edges of things far away come and go
LOOKS = (0.02, 0.3)  # s of close looks: that count against any shape, so that a glance is not enough; that settle it
BOX_WORTH = (0.0, 0.25, 1.0)  # of a weak, a middling and a sure 3D box
SUPPORTED = 0.8  # s of sure boxes; a false box flickers
IN_PATH = 0.5  # s in our path; on a bend the roadside sweeps through it
UNFORESEEN_BEND = 1e-3  # per metre; with it the path leaves a post 60 m ahead beside the road
PASSING = 15.0  # m, within which something may leave the LiDAR's view because we pass it


@kernel
def judge_tracks(
    tracks: OpenTracks, cells: Cells, kinds: KindTable, label_fit: Matrix, origin: complex, heading: complex,
    bend: float, forward: float, half_path: float, speed_known: bool, lidar_sees: float, stamp: float, step: float,
) -> None:  # fmt: skip
    """Bring every belief up to date. `label_fit` says which kinds each class of 3D boxes stands for."""
    for track in tracks:
        track["hits"] += track["seen"] == stamp
        if track["boxed"]:
            worth = BOX_WORTH[track["rank"]] if track["seen"] == stamp else -BOX_WORTH[1]
            track["support"] = max(track["support"] + worth * min(step, SUPPORTED / SETTLED), 0.0)
        if speed_known:
            judge_motion(track, cells, origin, heading, stamp, step)
        else:
            track["moving_since"], track["moving_from"] = stamp, track["place"]
        place = along(track["place"] - origin, heading)
        if track["measured"] != stamp:
            track["outline"], track["outline_offset"] = track["sides"], 0j
            if not track["sweeps"]:
                sight = along(track["place"] - origin, track["heading"])
                track["toward"] = far_ends(sight, (1 + 1j) * length(sight))
        if forward * place.real > 0:
            aside = abs(place.imag - bend * (place.real**2 + place.imag**2) / 2)
            vehicle = (
                kinds[track["kind"]]["on_radar"]
                and track["fit"][track["kind"]] > SUSPECTED
                and track["height"] + track["unseen_height"] / 2 > kinds[track["kind"]]["least"][2]
            )
            aside += UNFORESEEN_BEND * place.real**2 / 2 * (not vehicle and track["certainty"] < CERTAIN)
            # As we pass a parked car, fragments at the edge of a LiDAR's view can carry its track along.
            adrift = not track["moves"] and length(track["velocity"]) > ROLLING and track["doppler"] <= 0
            adrift = adrift and track["wholeness"] < FRAGMENTARY and track["sweeps"] > SETTLED and not track["boxed"]
            track["in_path"] = (track["in_path"] + step) * (aside < half_path and not adrift)
        if track["seen"] == stamp:
            _orient(track, heading)
            _fit(track, kinds, label_fit[track["label"]], length(place))
        if track["certainty"] < CERTAIN:
            track["certainty"] = _certainty(track, kinds[track["kind"]], length(place), lidar_sees)


@inner
def _orient(track: Record, road: complex) -> None:
    """Which way it points: where it drives, else along its long side, else along our road."""
    sides, rolling = track["sides"], track["moves"] and length(track["velocity"]) > ROLLING
    if track["boxed"]:
        return
    if not rolling and max(sides.real, sides.imag) > WIDER_THAN_ANY:
        track["lengthwise"] = sides.real > sides.imag
    else:
        pointing = along(track["velocity"] if rolling else road, track["heading"])
        track["lengthwise"] = abs(pointing.real) > abs(pointing.imag)


@inner
def _fit(track: Record, kinds: np.ndarray, allowed: np.ndarray, distance: float) -> None:
    sides = complex(max(track["sides"].real, track["outline"].real), max(track["sides"].imag, track["outline"].imag))
    long, wide = (sides.real, sides.imag) if track["lengthwise"] else (sides.imag, sides.real)
    longer, shorter = max(track["sides"].real, track["sides"].imag), min(track["sides"].real, track["sides"].imag)
    unseen, speed = BETWEEN_RETURNS * distance, length(track["velocity"]) * track["moves"]
    # In fog, or on black paint, a LiDAR gets little but the lamps and the plate.
    on_foot = longer < 1 and speed < DRIVING and (track["height"] > 1 or track["moves"])
    by_radar = not track["sweeps"] or (abs(track["doppler"]) >= SETTLED and track["points"] < SPARSE and not on_foot)
    best = 0.0
    for number, kind in enumerate(kinds):
        least, most, usual = kind["least"], kind["most"], kind["usual_speeds"]
        over = max(longer - most[0], shorter - most[1], track["height"] - most[2], 0.0)
        under = min(least[0] - long, least[1] - (wide if track["moves"] else max(long, wide))) - unseen
        under = max(under, least[2] - track["height"] - max(unseen, track["unseen_height"]), 0.0)
        if by_radar and kind["on_radar"]:
            under = 0.0
        fit = (
            kind["prior"]
            * math.exp(-0.5 * (over**2 + under**2) / SIZE_NOISE**2)
            * (track["sweeps"] > 0 or kind["on_radar"])
        )
        fit *= (speed <= kind["fastest"]) * (1.0 if usual[0] <= speed <= usual[1] else UNUSUAL_SPEED)
        if track["boxed"]:  # its class is the source's, whatever its size
            fit = SUSPECTED + fit * allowed[number] * (1 - SUSPECTED)
        track["fit"][number] = fit
        if fit > best:  # among equals the first, which is the commonest
            best, track["kind"] = fit, number


@inner
def _certainty(track: Record, kind: Record, distance: float, lidar_sees: float) -> float:
    if track["boxed"]:
        # A tracker has confirmed what it names. What stands is the likeliest to be a post or a bush.
        needed = SUPPORTED * (1 / 3 if track["name"] else 1 if track["moves"] else 2)
        return 1.0 if track["support"] > needed - 1e-3 else 0.0
    if track["fit"][track["kind"]] < PLAUSIBLE or track["hits"] < SETTLED:
        return 0.0
    whole, sized = track["wholeness"] > WHOLE, track["points"] >= SPARSE / 2
    if track["moves"]:
        # The part of a wall that shows through a gap moves as we do, and has nearer things at its edges.
        if whole and sized and (track["stands_free"] or track["doppler"] >= DOPPLER_RETURNS):
            return 1.0
        # Where the LiDAR would see a vehicle and sees nothing, the radar has an echo off a guard rail.
        believable = distance > lidar_sees or track["wholeness"] > FRAGMENTARY
        if believable and track["doppler"] >= DOPPLER_RETURNS and length(track["velocity"]) > DRIVING:
            return 1.0
    solid = (whole and sized) or (distance < PASSING and track["certainty"] >= SUSPECTED)
    looks, in_path = track["looks"], SUSPECTED * (solid and track["in_path"] > IN_PATH)
    own = looks[kind["shape"]] * (kind["shape"] != NO_SHAPE)
    share = own / (looks[0] + looks[1] + looks[2] + looks[3] + LOOKS[0])  # even a car looks like none at times
    return 1.0 if share > 2 / 3 and own > LOOKS[1] else max(min(share * 1.15, 0.8), in_path)
