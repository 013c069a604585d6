"""The state of the tracks that LiDAR and radar hold: by their motion, their shape and their place."""

from pcd_ros.compiled import Record, inner, kernel
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import along, length, store
from pcd_ros.world.kinds import A_CAR, A_PERSON, LENGTH, PLAUSIBLE, RUNNING, KindTable, Shape
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.fit import fit_of
from pcd_ros.world.tracking.size import far_ends
from pcd_ros.world.tracking.tracks import FEWEST_POINTS, LOST_AFTER, NO_LABEL, SETTLED, OpenTracks, State

SOLID = 0.75  # completeness; foliage, spray and the edges of things far away come and go
GLANCE = 0.02  # s of close looks that count against any shape
CLOSE_LOOK = 0.3  # s of them that settle it, if two in three agree
IN_LANE = 0.5  # s in our lane; on a bend the roadside sweeps through it
RADAR_TELLS_APART = 50.0  # m within which a radar alone can place a thing that stands
JOGGING = 4.5  # m/s
SHORTEST_VEHICLE, LONGEST_CAR, WALKING = A_CAR.least[LENGTH], A_CAR.most[LENGTH], A_PERSON.usual_speeds[1]


@kernel
def judge_returns(tracks: OpenTracks, kinds: KindTable, now: Moment) -> None:
    """Bring the kind and the state of each up to date."""
    for track in tracks:
        if track["label"] != NO_LABEL:
            continue
        sight = track["place"] - now.origin
        if not track["sweeps"]:  # a radar's return is from the end that faces us
            store(track["toward"], far_ends(along(sight, track["heading"]), (length(sight), length(sight))))
        if track["seen"] == now.stamp:
            _orient(track, now.heading)
            track["kind"] = 0
            track["fastest"] = max(track["fastest"], length(track["velocity"])) if track["moves"] else 0.0
            for number, kind in enumerate(kinds):
                track["doubted"][number] = _is_doubted(track, kind)
                track["fit"][number] = fit_of(track, kind, length(sight))
                if track["fit"][number] > track["fit"][track["kind"]]:
                    track["kind"] = number
        track["lost"] = now.stamp - track["seen"] > LOST_AFTER
        track["well_measured"] = _is_solid(track, 2 * FEWEST_POINTS) or not track["sweeps"]
        if track["state"] < State.ROAD_USER:
            by_radar = not now.lidar_sees and not track["sweeps"] and length(sight) < RADAR_TELLS_APART
            track["state"] = _state(track, kinds[track["kind"]], by_radar).value


@inner
def _is_doubted(track: Record, kind: Record) -> bool:
    """Whether neither its motion nor its shape shows it to be of a kind.

    At a walking pace, what has the size of a car or a cycle may be a group of people. A track that has stopped, or that
    is long and shapeless, may have got onto a wall.
    """
    looks = track["looks"]
    is_shapeless = looks[Shape.NONE.value] > max(CLOSE_LOOK, looks.sum() * 2 / 3)
    if kind["shape"] == Shape.VEHICLE:
        is_a_wall = is_shapeless and track["doppler"] <= SETTLED and track["sides"].max() > LONGEST_CAR
        return not (2 * looks[Shape.VEHICLE.value] > looks.sum() or (track["fastest"] > JOGGING and not is_a_wall))
    if kind["shape"] == Shape.PERSON:
        return is_shapeless and not track["moves"]
    return track["fastest"] <= (WALKING if kind["usual_speeds"][0] else 0.0)


@inner
def _state(track: Record, kind: Record, placed_by_radar: bool) -> State:
    if track["hits"] < SETTLED:
        return State.CLUTTER
    is_solid = _is_solid(track, FEWEST_POINTS)
    if track["fit"][track["kind"]] >= PLAUSIBLE and not track["doubted"][track["kind"]]:
        own = 0.0 if kind["shape"] == Shape.NONE else track["looks"][kind["shape"]]
        if kind["shape"] == Shape.PERSON and track["in_lane"] > IN_LANE:
            own += track["looks"][Shape.CHILD.value]
        others = track["looks"].sum() - own + GLANCE  # even a car looks like none at times
        if _travels(track, is_solid) or (own > 2 * others and own > CLOSE_LOOK):
            return State.ROAD_USER
        if own > others:
            return State.LIKELY_ROAD_USER
    # A child gives its sixth return only where it is too late to stop, and nothing of the street stays in our lane.
    stays_in_lane = track["in_lane"] > IN_LANE and _is_solid(track, FEWEST_POINTS // 2)
    return State.OBSTACLE if is_solid or stays_in_lane or placed_by_radar else State.CLUTTER


@inner
def _is_solid(track: Record, points: int) -> bool:
    return track["completeness"] > SOLID and track["points"] >= points


@inner
def _travels(track: Record, is_solid: bool) -> bool:
    """The part of a wall that shows through a gap moves as we do, and has nearer things at its edges."""
    if not track["moves"]:
        return False
    if track["doppler"] > SETTLED:
        return is_solid or length(track["velocity"]) > RUNNING
    return is_solid and track["stands_free"]


@inner
def _orient(track: Record, road: complex) -> None:
    """Which way it points: where it drives, else along its long side, else along our road."""
    sides, is_rolling = track["sides"], track["moves"] and length(track["velocity"]) > ROLLING
    if not is_rolling and max(sides[0], sides[1]) > SHORTEST_VEHICLE:
        track["lengthwise"] = sides[0] > sides[1]
    else:
        pointing = along(track["velocity"] if is_rolling else road, track["heading"])
        track["lengthwise"] = abs(pointing.real) > abs(pointing.imag)
