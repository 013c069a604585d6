"""One sweep into the tracks: what each cluster says of its track's heading, place, size and shape."""

import cmath

import numpy as np

from pcd_ros.compiled import Integers, Record, inner, kernel
from pcd_ros.world.geometry import Pair, along, length, pair, parts, sign, store, unit
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.lidar.cells import CellPoints, Obstacles
from pcd_ros.world.lidar.clusters import Clusters, fit_box, group, points_by_cluster
from pcd_ros.world.lidar.pairing import claims_of, give_tracks, possible_pairs
from pcd_ros.world.lidar.shapes import MANY_POINTS, NOT_JUDGED, shape_of
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.kalman import correct_place
from pcd_ros.world.tracking.pairs import track_of_each
from pcd_ros.world.tracking.size import SAMPLING_LOSS, far_ends, gather_size, spans
from pcd_ros.world.tracking.tracks import LOST_AFTER, SETTLED, OpenTracks, State

NOISE = 0.15  # m, of a near face's place
NOISE_PER_UNSEEN = 0.3  # of each metre by which the points fall short of the track's size, or exceed it
SIZE_QUANTILE = 0.75  # of a track's outlines: the smaller ones are partial views, the largest include a neighbour
DECAY = 0.72  # of completeness and heading from sweep to sweep; quick enough to follow a turn
JUMP = 0.6  # m; a place that is so much farther off than its noise explains is that of another object
ROAD_WEIGHT = 0.01  # with no other evidence a vehicle is parallel to us


def add_sweep(
    tracks: np.ndarray, used: int, obstacles: Obstacles, pieces: tuple[np.ndarray, ...], kinds: np.ndarray, now: Moment
) -> int:
    """Update the tracks, and return the number of rows then in use."""
    known = tracks[:used]
    road_users_first = np.lexsort((-known["points"], known["state"] < State.ROAD_USER))
    claims = claims_of(known, road_users_first, kinds, now)
    clusters, cluster_of_cell = group(obstacles.cells, pieces[0], pieces[1], claims, obstacles.swept)
    paired = track_of_each(possible_pairs(known, clusters, kinds, now), len(clusters))
    used = give_tracks(tracks, used, clusters, paired, now)
    _measure(tracks, clusters, cluster_of_cell, obstacles.points, kinds, now)
    return used


@kernel
def _measure(
    tracks: OpenTracks, clusters: Clusters, label: Integers, points: CellPoints, kinds: KindTable, now: Moment
) -> None:
    order, first = points_by_cluster(points, label, clusters)
    for number, cluster in enumerate(clusters):
        if cluster["track"] < 0:
            continue
        track, own = tracks[cluster["track"]], order[first[number] : first[number + 1]]
        _turn(track, cluster["alignment"] * (now.heading * now.heading) ** 2, now.heading)
        fit_box(cluster, along(track["heading"], now.heading), points, own)
        _move(track, cluster, now.origin + cluster["middle"] * now.heading, now.stamp)
        blocked, sight = cluster["blocked"], along(cluster["middle"], cluster["heading"])
        store(track["toward"], _unseen_ends(sight, pair(track["sides"]), float(blocked[1]) - float(blocked[0])))
        track["stands_free"] = not (blocked[0] or blocked[1])
        track["seen"] = track["measured"] = now.stamp
        track["ground"], track["points"] = cluster["ground"], cluster["points"]
        track["unseen_height"] = now.beam_gap * length(cluster["middle"])
        shape = shape_of(cluster, points, own, kinds, track["unseen_height"])
        if shape != NOT_JUDGED:  # a close look outweighs far ones
            track["looks"][shape] += min(len(own) / MANY_POINTS, 1.0) ** 2 * min(now.step, LOST_AFTER)


@inner
def _turn(track: Record, measured: complex, road: complex) -> None:
    track["alignment"] = DECAY * track["alignment"] + measured + ROAD_WEIGHT * (road * road) ** 2
    track["heading"] *= cmath.exp(1j * cmath.phase(along(track["alignment"], (track["heading"] ** 2) ** 2)) / 4)


@inner
def _move(track: Record, cluster: Record, middle: complex, stamp: float) -> None:
    """Follow the faces that we look at: the middle of the points moves when more of a standing object comes in view."""
    heading, outline, height = track["heading"], pair(cluster["outline"]), cluster["height"]
    before, height_before = (pair(track["sides"]), track["height"]) if track["sweeps"] else (outline, height)
    if not cluster["cut"]:  # else its size is only that of the box that cut it out
        gather_size(track, outline, height, SIZE_QUANTILE)
    is_as_high, spanned = spans(height, height_before), (spans(outline[0], before[0]), spans(outline[1], before[1]))
    track["completeness"] += (1 - DECAY) * (is_as_high and (spanned[0] or spanned[1]))

    sight = along(cluster["middle"], cluster["heading"])
    faces = _faces(sight, outline, is_as_high, spanned)
    expected = track["place"] + track["velocity"] * cluster["delay"]
    offset = along(middle - expected, heading)
    first, first_noise = _innovation(offset.real, (before[0] - outline[0]) / 2, faces[0])
    second, second_noise = _innovation(offset.imag, (before[1] - outline[1]) / 2, faces[1])
    place = expected + complex(first, second) * heading
    correct_place(track, place, heading, (first_noise, second_noise), cluster["delay"])
    grown = track["sides"][0] - before[0], track["sides"][1] - before[1]
    track["place"] += complex(faces[0] * grown[0], faces[1] * grown[1]) / 2 * heading

    if max(abs(first) - 2 * first_noise, abs(second) - 2 * second_noise) > JUMP and track["sweeps"] > SETTLED:
        track["jumped"] = stamp
        if track["state"] < State.ROAD_USER:  # onto another object, perhaps
            track["sweeps"] = 0
            gather_size(track, outline, height, SIZE_QUANTILE)


@inner
def _faces(sight: complex, outline: Pair, is_as_high: bool, spanned: tuple[bool, bool]) -> Pair:
    """For each axis whose near end we look at in full, its far end; else 0."""
    far, line = far_ends(sight, outline), parts(unit(sight))
    first = far[0] if is_as_high and spanned[1] and 2 * abs(line[0]) > 1 else 0.0
    second = far[1] if is_as_high and spanned[0] and 2 * abs(line[1]) > 1 else 0.0
    return first, second


@inner
def _innovation(offset: float, unseen: float, far: float) -> tuple[float, float]:
    """Along one axis, with its deviation."""
    # Without a face either end may be hidden, so any place that holds the points will do.
    shift = far * unseen if far else min(max(-offset, -abs(unseen)), abs(unseen))
    return offset + shift, NOISE + NOISE_PER_UNSEEN * abs(unseen)


@inner
def _unseen_ends(sight: complex, sides: Pair, leftward: float) -> Pair:
    """The far end of each axis that we look along. Of one across our sight, the end that something nearer cuts off."""
    far, line = far_ends(sight, sides), unit(sight)
    if leftward:
        across = -leftward * sign(line.imag), leftward * sign(line.real)
    else:  # a face along the other axis shows where this one ends
        across = far[0] * (sides[1] > 3 * SAMPLING_LOSS), far[1] * (sides[0] > 3 * SAMPLING_LOSS)
    return far[0] if 2 * abs(line.real) > 1 else across[0], far[1] if 2 * abs(line.imag) > 1 else across[1]
