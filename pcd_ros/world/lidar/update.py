"""One sweep into the tracks: which cluster is whose, and what it says of place, heading and size."""

import cmath
import math

import numpy as np

from pcd_ros.compiled import Integers, Record, inner, kernel
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import along, best_pairs, length, sign, unit
from pcd_ros.world.kinds import NO_SHAPE, KindTable
from pcd_ros.world.lidar.cells import CellPoints
from pcd_ros.world.lidar.clusters import CLAIM, Clusters, fit_box, points_by_cluster
from pcd_ros.world.lidar.shapes import NOT_JUDGED, POINTS, shape_of
from pcd_ros.world.tracking.state import CERTAIN, LOOKS, PLAUSIBLE
from pcd_ros.world.tracking.tracks import (
    GATE,
    NEW_SPEED,
    SETTLED,
    SIZE_QUANTILE,
    OpenTracks,
    Tracks,
    completed,
    correct_place,
    far_ends,
    gather_size,
    is_whole,
    start,
    variances,
)

NOISE = (0.12, 0.002)  # m, of a near face; and more for each metre
NOISE_PER_UNSEEN = 0.3  # of each metre by which the points fall short of the track's size, or exceed it
PAIRING_NOISE = 0.3  # m; which part of an object returns changes from sweep to sweep
RADAR_SPREAD = 1.0  # m; a radar's return comes from anywhere on the object
UNLIKE = 2.5  # squared deviations for each factor e between the sizes; a road user is preferred to clutter by as many
FRAGMENT = 5  # times fewer points
WALL_RADIUS = 12.0  # m, more than a road train's
LOWEST = 0.5  # m; lower clusters start no track
SMALL = (0.55, 0.003)  # m, the radius below which a cluster is no vehicle; and less for each metre, with fewer points
NEW_SPEED_SMALL = 2.5  # m/s, of what is too small for a vehicle; else each post would be paired with the next
MEMORY = 0.72  # of wholeness and heading from sweep to sweep; short enough to follow a turn
JUMP = 0.6  # m, an innovation that shows that a track's velocity is not to be believed
ROAD_WEIGHT = 0.01  # with no other evidence a vehicle is parallel to us
VELOCITY_WEIGHT = 0.1  # about that of a clear corner
SURE_PLACE = 0.7  # m, the deviation up to which a track's box gathers pieces
SHAPELESS = 5  # times as many looks without a vehicle's shape as with it
MERGED = 0.7  # m; points that exceed the track's size by more include a neighbour's


@kernel
def claims_of(tracks: Tracks, order: Integers, kinds: KindTable, origin: complex, heading: complex) -> np.ndarray:
    """The whole boxes, in base_frame, of the tracks that are or may be vehicles, in this order of rows."""
    claims, count = np.zeros(len(order), CLAIM), 0
    for row in order:
        track, claim = tracks[row], claims[count]
        kind, spread = kinds[track["kind"]], variances(track, 0, heading)
        sure = track["sweeps"] >= SETTLED and spread.real + spread.imag < SURE_PLACE**2
        # A hedge of a car's size must not gather the people who walk along it.
        shapeless = track["looks"][NO_SHAPE] > max(LOOKS[1], SHAPELESS * track["looks"][kind["shape"]])
        may_be = track["fit"][track["kind"]] > PLAUSIBLE and not shapeless
        if sure and kind["on_radar"] and (may_be or track["certainty"] >= CERTAIN):
            shift, sides, claim["height"] = completed(track, kind)
            # What a box gathers sets its size, so without a limit it would grow along a hedge.
            long, wide = 0.85 * kind["most"][0], 0.85 * kind["most"][1]
            long, wide = (long, wide) if track["lengthwise"] else (wide, long)
            claim["sides"] = complex(min(sides.real, long), min(sides.imag, wide))
            claim["centre"] = along(track["place"] + track["outline_offset"] + shift - origin, heading)
            claim["track"], claim["heading"] = row, along(track["heading"], heading)
            claim["cuts"] = track["certainty"] >= CERTAIN and not track["moves"]
            count += 1
    return claims[:count]


@kernel
def pair_clusters(
    tracks: OpenTracks, used: int, clusters: Clusters, kinds: KindTable, origin: complex, heading: complex, stamp: float
) -> int:
    """Give each cluster a track, a new one if need be, and return the number of rows then in use."""
    claimed = np.zeros(used, np.bool_)
    for cluster in clusters:
        if cluster["track"] >= 0:
            claimed[cluster["track"]] = True
    places = np.empty(used, np.complex128)
    for row in range(used):
        places[row] = math.inf if claimed[row] else tracks[row]["place"]
    most = 16 * len(clusters)
    gain, rows, columns, count = np.empty(most), np.empty(most, np.int64), np.empty(most, np.int64), 0
    for number, cluster in enumerate(clusters):
        place = origin + cluster["centre"] * heading
        for row in range(used * (cluster["track"] < 0 and cluster["radius"] < WALL_RADIUS)):
            offset = place - places[row]
            if offset.real**2 + offset.imag**2 < WALL_RADIUS**2 and count < most:
                gain[count], rows[count], columns[count] = _gain(tracks[row], kinds, cluster, offset), number, row
                count += gain[count] > -math.inf
    row_of = best_pairs(gain[:count], rows, columns, len(clusters), used)
    for number, cluster in enumerate(clusters):
        if cluster["track"] < 0:
            cluster["track"] = row_of[number]
        if cluster["track"] < 0 and cluster["radius"] < WALL_RADIUS and cluster["height"] > LOWEST:
            small = (
                cluster["radius"] < SMALL[0] - SMALL[1] * length(cluster["centre"]) or cluster["height"] < 1.4 * LOWEST
            )
            speed = complex(NEW_SPEED_SMALL, NEW_SPEED_SMALL) if small else NEW_SPEED
            start(tracks[used], origin + cluster["centre"] * heading, heading, speed, stamp)
            cluster["track"], used = used, used + 1
    return used


@inner
def _gain(track: Record, kinds: np.ndarray, cluster: Record, offset: complex) -> float:
    """How well a cluster, `offset` from a track, suits it; minus infinity if it cannot be its own."""
    sized, radius = track["sweeps"] > 0, length(track["sides"]) / 2
    variance = variances(track, 0, track["heading"]) + (PAIRING_NOISE**2 + (not sized) * RADAR_SPREAD**2) * (1 + 1j)
    local, slack = (
        along(offset - track["velocity"] * cluster["delay"], track["heading"]),
        max(cluster["radius"] - radius, 0.0) / 2,
    )
    outside = max(abs(local.real) - track["sides"].real / 2 - slack, 0.0) ** 2 / variance.real
    outside += max(abs(local.imag) - track["sides"].imag / 2 - slack, 0.0) ** 2 / variance.imag
    # A person who walks past a hedge does not become the hedge.
    if outside > GATE or (track["certainty"] >= CERTAIN and cluster["radius"] > kinds[track["kind"]]["most"][0]):
        return -math.inf
    unlike = abs(math.log((cluster["radius"] + PAIRING_NOISE) / (radius + PAIRING_NOISE)))
    unlike = (
        sized
        * UNLIKE
        * (unlike + abs(math.log((cluster["height"] + PAIRING_NOISE) / (track["height"] + PAIRING_NOISE))))
    )
    # What is much smaller than the object was can be a part of it, but is no reason to think that it has moved.
    if outside * (FRAGMENT if cluster["points"] * FRAGMENT < track["points"] else 1) + unlike > GATE:
        return -math.inf
    cost = outside + math.log(variance.real * variance.imag) + unlike + length(local) / (radius + 1)
    return UNLIKE * track["certainty"] - cost


@kernel
def measure_clusters(
    tracks: OpenTracks, clusters: Clusters, label: Integers, points: CellPoints, origin: complex, heading: complex,
    stamp: float, step: float, beam_gap: float,
) -> None:  # fmt: skip
    """Update each cluster's track."""
    order, first = points_by_cluster(points, label, clusters)
    for number, cluster in enumerate(clusters):
        if cluster["track"] < 0:
            continue
        track, own = tracks[cluster["track"]], order[first[number] : first[number + 1]]
        _turn(track, cluster["alignment"] * (heading * heading) ** 2, heading)
        fit_box(cluster, along(track["heading"], heading), points, own)
        _move(track, cluster, origin + cluster["middle"] * heading, stamp)
        track["seen"] = track["measured"] = stamp
        track["ground"], track["points"] = cluster["ground"], cluster["points"]
        track["unseen_height"] = beam_gap * length(cluster["middle"])
        shape = shape_of(cluster, points, own, track["unseen_height"])
        if shape != NOT_JUDGED:
            track["looks"][shape] += min(len(own) / POINTS[1], 1.0) ** 2 * step  # a close look outweighs far ones


@inner
def _turn(track: Record, measured: complex, road: complex) -> None:
    rolling = track["moves"] and length(track["velocity"]) > ROLLING
    expected, weight = (unit(track["velocity"]), VELOCITY_WEIGHT) if rolling else (road, ROAD_WEIGHT)
    track["alignment"] = MEMORY * track["alignment"] + measured + weight * (expected * expected) ** 2
    track["heading"] *= cmath.exp(0.25j * cmath.phase(along(track["alignment"], (track["heading"] ** 2) ** 2)))


@inner
def _move(track: Record, cluster: Record, middle: complex, stamp: float) -> None:
    """Follow the faces that we look at: the middle of the points moves when more of a standing object comes in view."""
    heading, outline, height = track["heading"], cluster["outline"], cluster["height"]
    before, was_high = (track["sides"], track["height"]) if track["sweeps"] else (outline, height)
    if not cluster["cut"]:  # else its size is only that of the box that cut it out
        gather_size(track, outline, height, SIZE_QUANTILE)
    sight, first, second = (
        along(cluster["middle"], cluster["heading"]),
        is_whole(outline.real, before.real),
        is_whole(outline.imag, before.imag),
    )
    distance, high = length(sight), is_whole(height, was_high)
    track["wholeness"] += (1 - MEMORY) * (high and (first or second))
    far = far_ends(sight, outline)
    faced = high * complex(second * (abs(sight.real) > distance / 2), first * (abs(sight.imag) > distance / 2))
    expected = track["place"] + track["velocity"] * cluster["delay"]
    offset, unseen, noise = along(middle - expected, heading), (before - outline) / 2, NOISE[0] + NOISE[1] * distance
    innovation = complex(
        _innovation(offset.real, unseen.real, far.real, faced.real),
        _innovation(offset.imag, unseen.imag, far.imag, faced.imag),
    )
    deviation = complex(noise + NOISE_PER_UNSEEN * abs(unseen.real), noise + NOISE_PER_UNSEEN * abs(unseen.imag))
    correct_place(track, expected + innovation * heading, heading, deviation, cluster["delay"])
    grown = (track["sides"] - before) / 2
    track["place"] += complex(far.real * faced.real * grown.real, far.imag * faced.imag * grown.imag) * heading
    if (
        max(abs(innovation.real) - 2 * deviation.real, abs(innovation.imag) - 2 * deviation.imag) > JUMP
        and track["sweeps"] > SETTLED
    ):
        track["jumped"] = stamp
        if track["certainty"] < CERTAIN:  # onto another object, perhaps
            track["sweeps"] = 0
            gather_size(track, outline, height, SIZE_QUANTILE)

    # This sweep's points place an object best, unless they are a fragment of it or include a neighbour.
    size = track["sides"]
    usable = max(outline.real - size.real, outline.imag - size.imag, height - track["height"]) < MERGED
    usable = usable and is_whole(outline.real, size.real) and is_whole(outline.imag, size.imag) and high
    usable = usable and not cluster["cut"]
    track["outline"] = outline if usable else size
    track["outline_offset"] = (middle - track["velocity"] * cluster["delay"] - track["place"]) * usable
    track["stands_free"] = not (cluster["blocked"][0] or cluster["blocked"][1])
    track["toward"] = _unseen_ends(sight, track["outline"], float(cluster["blocked"][1]) - float(cluster["blocked"][0]))


@inner
def _innovation(offset: float, unseen: float, far: float, faced: float) -> float:
    """Across the line of sight either end may be hidden, so any place that holds the points will do."""
    return offset + (far * unseen if faced else min(max(-offset, -abs(unseen)), abs(unseen)))


@inner
def _unseen_ends(sight: complex, sides: complex, leftward: float) -> complex:
    """The far end of each axis; but sideways, the side on which something nearer cuts the object off."""
    far, line = far_ends(sight, sides), unit(sight)
    # A face along the other axis shows where this one ends.
    first = -leftward * sign(line.imag) if leftward else far.real * (sides.imag > 3 * PAIRING_NOISE)
    second = leftward * sign(line.real) if leftward else far.imag * (sides.real > 3 * PAIRING_NOISE)
    return complex(far.real if abs(line.real) > 0.5 else first, far.imag if abs(line.imag) > 0.5 else second)
