"""Which cluster is whose. A tracked vehicle first claims what lies in its box; the rest is paired by likeness."""

import math

import numpy as np

from pcd_ros.compiled import Integers, Record, inner, kernel
from pcd_ros.world.geometry import along, diagonal, length, parts
from pcd_ros.world.kinds import LENGTH, PLAUSIBLE, WIDTH, KindTable, Shape
from pcd_ros.world.lidar.clusters import CLAIM, Clusters
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.kalman import DRIVING, PLACE, WALKING, start, variances
from pcd_ros.world.tracking.pairs import add_pair, room_for_pairs
from pcd_ros.world.tracking.size import SAMPLING_LOSS, by_axis, completed
from pcd_ros.world.tracking.state import CLOSE_LOOK
from pcd_ros.world.tracking.tracks import GATE, SETTLED, OpenTracks, State, Tracks

UNLIKE = 2.5  # squared deviations for each factor e between the sizes
WALL_RADIUS = 12.0  # m, more than a road train's
LOWEST = 0.5  # m; lower clusters start no track, and one of no larger radius is no vehicle
SHAPELESS = 5  # times as many looks without a vehicle's shape as with it


@kernel
def claims_of(tracks: Tracks, order: Integers, kinds: KindTable, now: Moment) -> np.ndarray:
    """The whole boxes, in base_frame, of the tracks that are or may be vehicles, in this order of rows."""
    claims, count = np.zeros(len(order), CLAIM), 0
    for row in order:
        track, claim, kind = tracks[row], claims[count], kinds[tracks[row]["kind"]]
        if not _may_claim(track, kind):
            continue
        shift, sides, claim["height"] = completed(track, track["sides"], kind)
        largest = by_axis(track, kind["most"][LENGTH], kind["most"][WIDTH])
        for axis in range(2):
            claim["sides"][axis] = min(sides[axis], largest[axis])
        claim["centre"] = along(track["place"] + shift - now.origin, now.heading)
        claim["track"], claim["heading"] = row, along(track["heading"], now.heading)
        claim["cuts"] = track["state"] == State.ROAD_USER and not track["moves"]
        count += 1
    return claims[:count]


@inner
def _may_claim(track: Record, kind: Record) -> bool:
    """A hedge of a car's size must not gather the people who walk along it."""
    looks = track["looks"]
    if kind["shape"] != Shape.VEHICLE or track["sweeps"] < SETTLED:
        return False
    is_shapeless = looks[Shape.NONE.value] > max(CLOSE_LOOK, SHAPELESS * looks[Shape.VEHICLE.value])
    return track["state"] == State.ROAD_USER or (track["fit"][track["kind"]] > PLAUSIBLE and not is_shapeless)


@kernel
def possible_pairs(tracks: Tracks, clusters: Clusters, kinds: KindTable, now: Moment) -> np.ndarray:
    """Of the clusters and tracks that no claim has joined."""
    places = np.empty(len(tracks), np.complex128)  # side by side, for speed
    for row, track in enumerate(tracks):
        places[row] = track["place"]
    for cluster in clusters:
        if cluster["track"] >= 0:
            places[cluster["track"]] = math.inf
    pairs, count = room_for_pairs(len(clusters)), 0
    for number, cluster in enumerate(clusters):
        if cluster["track"] >= 0 or cluster["radius"] > WALL_RADIUS:
            continue
        place = now.origin + cluster["centre"] * now.heading
        for row in range(len(tracks)):
            offset = place - places[row]
            if offset.real**2 + offset.imag**2 < WALL_RADIUS**2:
                count = add_pair(pairs, count, _gain(tracks[row], kinds, cluster, offset), number, row)
    return pairs[:count]


@inner
def _gain(track: Record, kinds: np.ndarray, cluster: Record, offset: complex) -> float:
    """How well a cluster, `offset` from a track, suits it; minus infinity if it cannot be its own."""
    is_road_user, radius = track["state"] == State.ROAD_USER, diagonal(track["sides"]) / 2
    if is_road_user and cluster["radius"] > kinds[track["kind"]]["most"][LENGTH]:
        return -math.inf  # a person who walks past a hedge does not become the hedge
    local = along(offset - track["velocity"] * cluster["delay"], track["heading"])
    slack, predicted = max(cluster["radius"] - radius, 0.0) / 2, variances(track, PLACE, track["heading"])
    outside, vagueness = 0.0, 1.0
    for axis in range(2):
        variance = predicted[axis] + SAMPLING_LOSS**2
        outside += max(abs(parts(local)[axis]) - track["sides"][axis] / 2 - slack, 0.0) ** 2 / variance
        vagueness *= variance
    if outside > GATE:
        return -math.inf
    unlike = _unlike(cluster["radius"], radius) + _unlike(cluster["height"], track["height"]) if track["sweeps"] else 0
    if outside + unlike > GATE:
        return -math.inf
    return -outside - math.log(vagueness) - unlike - length(local) / (radius + 1)


@inner
def _unlike(one: float, other: float) -> float:
    return UNLIKE * abs(math.log((one + SAMPLING_LOSS) / (other + SAMPLING_LOSS)))


@kernel
def give_tracks(tracks: OpenTracks, used: int, clusters: Clusters, paired: Integers, now: Moment) -> int:
    """Give each unclaimed cluster the track that it is `paired` with, or a new one. Returns the rows then in use."""
    for number, cluster in enumerate(clusters):
        if cluster["track"] < 0:
            cluster["track"] = paired[number]
        if cluster["track"] < 0 and cluster["radius"] < WALL_RADIUS and cluster["height"] > LOWEST:
            place = now.origin + cluster["centre"] * now.heading
            start(tracks[used], place, now.heading, WALKING if cluster["radius"] < LOWEST else DRIVING, now.stamp)
            cluster["track"], used = used, used + 1
    return used
