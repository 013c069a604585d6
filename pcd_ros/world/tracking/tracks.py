"""The table of tracks, and the constant-velocity Kalman filter of each row."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Record, array_of, inner
from pcd_ros.world.ego import ROLLING
from pcd_ros.world.geometry import along, length, sign
from pcd_ros.world.kinds import MOST_KINDS, SHAPES

OUTLINES = 16
SIZE_QUANTILE = 0.75  # of a track's outlines: the smaller ones are partial views, the largest include a neighbour
SETTLED = 3  # hits, after which a track is taken for one object
GATE = 11.0  # squared deviations within which a measurement may be a track's
ACCELERATION = 2.0  # m/s^2 over one second, of traffic
ACCELERATION_AT_REST = 0.8  # of what stands: mostly the error in our own motion
NEW_SPEED = 14.0 + 4.0j  # m/s along and across its heading, of what is first seen
WIDER_THAN_ANY = 2.7  # m; a longer side is a vehicle's length
WHOLE_SIDE = 0.55  # of its known size; less is a fragment, which may be from anywhere on the object
SAMPLING_LOSS = 0.3  # m of a side that is lost between beams and at round corners, evenly at both ends
BETWEEN_RETURNS = 0.007  # rad of an object that even a fine LiDAR may leave unseen

# A box has two level axes, the first along `heading`. Either may be its length. Its sides are one complex number.
BOX = [
    ("id", np.int64),
    ("heading", np.complex128),
    ("sides", np.complex128),  # gathered over the track; 0 from radar alone
    ("height", np.float64),  # likewise
    ("unseen_height", np.float64),  # by which it may be higher, between beams
    ("outline", np.complex128),  # the sides of what was last measured
    ("toward", np.complex128),  # +1 or -1 for the end of each axis at which the unseen part lies; 0 for both
    ("lengthwise", np.bool_),  # the first axis is its length
    ("boxed", np.bool_),  # it comes from the user's 3D boxes, which need no completion
    ("ground", np.float64),  # z under it
]
TRACK = np.dtype(
    [
        *BOX,
        ("identity", np.int64),  # the same for all tracks of one object
        ("slot", np.int64),  # where its whereabouts are noted; 0 until it is taken for a road user
        ("name", np.int64),  # the user's own id for it, numbered; 0 if it has none
        ("place", np.complex128),  # of the box's centre, on the ground
        ("velocity", np.complex128),
        ("covariance", np.float64, (4, 4)),
        ("outline_offset", np.complex128),  # from `place` to the middle of what was last measured
        ("alignment", np.complex128),  # the recent evidence on heading, to the fourth power: a box has four sides
        ("outlines", np.float32, (3, OUTLINES)),  # that the size is taken from
        ("sweeps", np.int64),  # in which its size was measured
        ("hits", np.int64),
        ("points", np.int64),
        ("born", np.float64),
        ("seen", np.float64),  # the stamp at which any sensor last had it
        ("measured", np.float64),  # and at which its size was last measured
        ("wholeness", np.float64),  # the share of the last few sweeps that had more than a fragment of it
        ("doppler", np.float64),  # radar returns that moved with it, less those that stood still
        ("jumped", np.float64),  # when it last moved as no object can; before that it may have been on another
        ("moving_since", np.float64),
        ("moving_from", np.complex128),
        ("moves", np.bool_),  # it has been shown to move over the ground
        ("stands_free", np.bool_),  # nothing nearer touches its edges
        ("in_path", np.float64),  # s for which it has been in our path
        ("looks", np.float32, SHAPES),  # s of close looks in which it has had each shape
        ("label", np.int64),  # the class of its 3D boxes, numbered from 1; 0 for none of ours
        ("rank", np.int64),  # of its last 3D box's score: 0 weak, 1 middling, 2 sure
        ("farthest", np.float64),  # m, of its 3D boxes that were not weak
        ("support", np.float64),  # s of sure 3D boxes, less some for each cycle without a box
        ("fit", np.float32, MOST_KINDS),  # 0 to 1: how well its size and speed suit each kind
        ("kind", np.int64),  # the likeliest
        ("certainty", np.float64),  # that it is a road user
    ],
    align=True,
)
Tracks = Annotated[np.ndarray, array_of(TRACK)]
OpenTracks = Annotated[np.ndarray, array_of(TRACK, writable=True)]


@inner
def start(track: Record, place: complex, heading: complex, speed: complex, stamp: float) -> None:
    """Begin a track in an empty row. `speed` is the deviation of its velocity along and across `heading`."""
    track["place"] = track["moving_from"] = place
    track["heading"] = heading
    track["born"] = track["seen"] = track["moving_since"] = stamp
    track["measured"] = track["jumped"] = -np.inf
    covariance, one, other = track["covariance"], heading * speed.real, 1j * heading * speed.imag
    covariance[0, 0] = covariance[1, 1] = 25.0  # the first measurement sets the place
    covariance[2, 2], covariance[3, 3] = one.real**2 + other.real**2, one.imag**2 + other.imag**2
    covariance[2, 3] = covariance[3, 2] = one.real * one.imag + other.real * other.imag


@inner
def predict(track: Record, stamp: float, step: float) -> None:
    """Move on by `step` seconds. What stood when it went out of sight is looked for where it stood."""
    track["place"] += track["velocity"] * step
    acceleration = ACCELERATION
    if length(track["velocity"]) < ROLLING / 2:
        acceleration = ACCELERATION_AT_REST * (track["seen"] >= stamp - 1.5 * step)
    covariance, noise = track["covariance"], acceleration**2 * step
    for axis in range(2):
        for other in range(4):
            covariance[axis, other] += step * covariance[axis + 2, other]
        for other in range(4):
            covariance[other, axis] += step * covariance[other, axis + 2]
        covariance[axis, axis] += noise * step * step / 3
        covariance[axis, axis + 2] += noise * step / 2
        covariance[axis + 2, axis] += noise * step / 2
        covariance[axis + 2, axis + 2] += noise


@inner
def correct(track: Record, on_place: complex, on_velocity: complex, value: float, noise: float) -> None:
    """Take in one measurement of the place along `on_place` plus the velocity along `on_velocity`."""
    covariance, probe = track["covariance"], (on_place.real, on_place.imag, on_velocity.real, on_velocity.imag)
    spread = (
        _row(covariance, 0, probe),
        _row(covariance, 1, probe),
        _row(covariance, 2, probe),
        _row(covariance, 3, probe),
    )
    variance = noise**2
    for row in range(4):
        variance += probe[row] * spread[row]
    innovation = value - along(track["place"], on_place).real - along(track["velocity"], on_velocity).real
    track["place"] += complex(spread[0], spread[1]) * (innovation / variance)
    track["velocity"] += complex(spread[2], spread[3]) * (innovation / variance)
    for row in range(4):
        for column in range(4):
            covariance[row, column] -= spread[row] * spread[column] / variance


@inner
def _row(matrix: np.ndarray, row: int, probe: tuple[float, float, float, float]) -> float:
    return matrix[row, 0] * probe[0] + matrix[row, 1] * probe[1] + matrix[row, 2] * probe[2] + matrix[row, 3] * probe[3]


@inner
def correct_place(track: Record, place: complex, heading: complex, noise: complex, delay: float) -> None:
    """Take in where it was `delay` seconds after the cycle's stamp, with the noise along and across a heading."""
    local = along(place, heading)
    correct(track, heading, heading * delay, local.real, noise.real)
    correct(track, 1j * heading, 1j * heading * delay, local.imag, noise.imag)


@inner
def variances(track: Record, first: int, direction: complex) -> complex:
    """Along and across a direction, of the place (`first` 0) or of the velocity (`first` 2)."""
    covariance, x, y = track["covariance"], direction.real, direction.imag
    xx, xy, yy = covariance[first, first], covariance[first, first + 1], covariance[first + 1, first + 1]
    ahead = xx * x * x + 2 * xy * x * y + yy * y * y
    return complex(ahead, xx + yy - ahead)


@inner
def gather_size(track: Record, outline: complex, height: float, quantile: float) -> None:
    """Keep a measured size; once the store is full, every third, so that it spans more time."""
    sweeps, outlines = track["sweeps"], track["outlines"]
    slot = sweeps if sweeps < OUTLINES else sweeps // 3 % OUTLINES
    outlines[0, slot], outlines[1, slot], outlines[2, slot] = outline.real, outline.imag, height
    track["sweeps"] += 1
    count = min(sweeps + 1, OUTLINES)
    larger = int((1 - quantile) * count)
    track["sides"] = complex(_ranked(outlines, 0, count, larger), _ranked(outlines, 1, count, larger))
    track["height"] = _ranked(outlines, 2, count, larger)


@inner
def _ranked(values: np.ndarray, row: int, count: int, larger: int) -> float:
    """The least of the values that have at most `larger` above them."""
    least = math.inf
    for one in range(count):
        above = 0
        for other in range(count):
            above += values[row, other] > values[row, one]
        if above <= larger:
            least = min(least, values[row, one])
    return least


@inner
def is_whole(measured: float, size: float) -> bool:
    """Whether a measured side or height spans most of the known one."""
    return measured >= WHOLE_SIDE * size - SAMPLING_LOSS / 2


@inner
def far_ends(sight: complex, sides: complex) -> complex:
    """+1 or -1 for the end of each axis that faces away, 0 where we look at it from between its ends.

    `sight` is the line from us to the box's centre, in the box's own axes.
    """
    first, second = abs(sight.real) > sides.real / 2, abs(sight.imag) > sides.imag / 2
    return complex(sign(sight.real) * first, sign(sight.imag) * second)


@inner
def completed(box: Record, kind: Record) -> tuple[complex, complex, float]:
    """A box as a whole object of a kind: the shift of its centre from that of its outline, its sides, its height."""
    if box["boxed"]:
        return 0j, box["sides"] * kind["fills"], box["height"]
    long, wide, high = kind["typical"][0], kind["typical"][1], kind["typical"][2]
    height = max(box["height"] + min(box["unseen_height"], SAMPLING_LOSS) / 2, high)  # the top is between two beams
    if kind["least"][2] < high / 2 and box["height"] + box["unseen_height"] < high:  # a child is no small adult
        height = box["height"] + box["unseen_height"] / 2
    typical = (complex(long, wide) if box["lengthwise"] else complex(wide, long)) * min(height / high, 1.0)
    outline, toward = box["outline"], box["toward"]
    first = max(box["sides"].real, outline.real, typical.real)
    second = max(box["sides"].imag, outline.imag, typical.imag)
    unseen = complex(max(first - outline.real - SAMPLING_LOSS, 0.0), max(second - outline.imag - SAMPLING_LOSS, 0.0))
    return (
        complex(toward.real * unseen.real, toward.imag * unseen.imag) / 2 * box["heading"],
        complex(first, second),
        height,
    )
