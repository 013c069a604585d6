"""Whether a cluster has the shape of a vehicle or a person.

A parked car that the camera never finds shows itself in no other way, and leaving it out makes the range too long.
Below its windows a vehicle is a smooth, convex shell. A bush lets the beams in, and a wall is flat.
"""

import math

import numpy as np

from pcd_ros.compiled import Record, inner
from pcd_ros.world.geometry import along, length, unit
from pcd_ros.world.kinds import A_CAR, A_PERSON, HEIGHT, LENGTH, WIDTH, Shape
from pcd_ros.world.tracking.fit import SIZE_NOISE
from pcd_ros.world.tracking.size import SAMPLING_LOSS

NOT_JUDGED = -1
FEW_POINTS, MANY_POINTS = 10, 150  # the fewest that show a shape, and the most that add to it
FULL_GROWN = 0.85  # of a kind's typical size. What is smaller could be a bin or a bush.
TOP = 0.2  # of its height: the cabin. A head is half of that.
NARROWER = 0.75  # a cabin against its car's length, and a head against its body's width, at most
ON_THE_SHELL = 0.72  # of the points below the waist
STRIPS = 16  # across the line of sight, whose nearest points give the outline
LONGEST_PERSON, SHORTEST_VEHICLE = A_PERSON.most[LENGTH], A_CAR.least[LENGTH]
NARROWEST_CHILD, SMALLEST_CHILD, A_GROWN_UP = A_PERSON.least[WIDTH], A_PERSON.least[HEIGHT], A_PERSON.typical[HEIGHT]
LONGEST_CAR, CAR_ROOF = A_CAR.most[LENGTH], A_CAR.most[HEIGHT]


@inner
def shape_of(cluster: Record, points: np.ndarray, own: np.ndarray, kinds: np.ndarray, gap: float) -> int:
    """The Shape of a cluster whose points are `own`, where the beams are `gap` metres apart."""
    outline, height, sight = cluster["outline"], cluster["height"], unit(cluster["middle"])
    long, wide = max(outline[0], outline[1]), min(outline[0], outline[1])
    is_cut_off = cluster["blocked"][0] or cluster["blocked"][1]
    # What is shorter than a car may be a vehicle that we see from behind, or in part.
    if len(own) < FEW_POINTS or (long < SHORTEST_VEHICLE and (long > LONGEST_PERSON or is_cut_off)):
        return NOT_JUDGED
    axis = cluster["heading"] * (1 if outline[0] > outline[1] else 1j)
    lengthwise = along(sight, axis)
    shows_its_end = abs(lengthwise.real) > abs(lengthwise.imag) and not is_cut_off and 2 * len(own) > MANY_POINTS
    if _is_a_child(points, own, sight, long, height, gap):
        return Shape.CHILD.value
    for kind in kinds:
        if not _has_its_size(kind, long, wide, height, gap):
            continue
        if kind["shape"] == Shape.PERSON:
            is_adult = height < kind["typical"][HEIGHT] / FULL_GROWN and long < 2 * kind["typical"][LENGTH]
            if is_adult and _narrows(points, own, 1j * sight, height * (1 - TOP / 2)):
                return Shape.PERSON.value
        elif kind["shape"] == Shape.VEHICLE:
            # A hedge has a car's length and height, but not its width. A car also has a cabin, which may have to do.
            is_wide = wide > FULL_GROWN * kind["typical"][WIDTH]
            is_tall = kind["least"][HEIGHT] >= CAR_ROOF and height + gap > CAR_ROOF
            is_wide_enough = is_wide or (wide > 2 * SAMPLING_LOSS and not shows_its_end)
            may_be_a_car = long < LONGEST_CAR and is_wide_enough and kind["least"][HEIGHT] <= CAR_ROOF
            if (is_tall and is_wide) or (may_be_a_car and _narrows(points, own, axis, height * (1 - TOP))):
                return (Shape.VEHICLE if _is_a_shell(points, own, sight, height / 2) else Shape.NONE).value
    return Shape.NONE.value


@inner
def _is_a_child(points: np.ndarray, own: np.ndarray, sight: complex, long: float, height: float, gap: float) -> bool:
    """A head on shoulders. A bollard or a bin is as wide at its top as lower down, and a cone narrows all the way."""
    if not (SMALLEST_CHILD < height <= FULL_GROWN * A_GROWN_UP - gap and long < height):
        return False
    has_shoulders = (
        not _narrows(points, own, 1j * sight, height / 2) and _extent(points, own, 1j * sight, 0.0) > NARROWEST_CHILD
    )
    return has_shoulders and _narrows(points, own, 1j * sight, height * (1 - TOP / 2))


@inner
def _has_its_size(kind: Record, long: float, wide: float, height: float, gap: float) -> bool:
    """The far end and the far side are mostly hidden, and the top is between two beams."""
    least, most = kind["least"], kind["most"]
    level = min(least[LENGTH], SHORTEST_VEHICLE) < long < most[LENGTH] and wide < most[WIDTH]
    return level and FULL_GROWN * kind["typical"][HEIGHT] - gap < height < most[HEIGHT]


@inner
def _narrows(points: np.ndarray, own: np.ndarray, direction: complex, above: float) -> bool:
    """Whether the points above a height spread less far in a direction than all do."""
    return _extent(points, own, direction, above) < NARROWER * _extent(points, own, direction, 0.0)


@inner
def _extent(points: np.ndarray, own: np.ndarray, direction: complex, above: float) -> float:
    low, high = math.inf, -math.inf
    for at in own:
        if points[at]["height"] >= above:
            place = points[at]["x"] * direction.real + points[at]["y"] * direction.imag
            low, high = min(low, place), max(high, place)
    return high - low


@inner
def _is_a_shell(points: np.ndarray, own: np.ndarray, sight: complex, waist: float) -> bool:
    """Whether the points below the waist lie on the near side of their hull, and that stands out from a flat wall."""
    body, count, right, left = np.empty(len(own), np.complex128), 0, 0, 0
    for at in own[:: len(own) // (2 * MANY_POINTS) + 1]:
        if points[at]["height"] < waist:
            body[count] = along(complex(points[at]["x"], points[at]["y"]), sight)
            right = count if body[count].imag < body[right].imag else right
            left = count if body[count].imag > body[left].imag else left
            count += 1
    if 2 * count < FEW_POINTS or body[left].imag == body[right].imag:
        return False
    outline = _near_outline(body[:count], body[right], body[left])
    chord, bulge, near = unit(outline[-1] - outline[0]), 0.0, 0
    edges = np.empty(len(outline) - 1, np.complex128)
    for at in range(len(edges)):
        edges[at], bulge = unit(outline[at + 1] - outline[at]), max(bulge, along(outline[at] - outline[0], chord).imag)
    for place in body[:count]:
        depth = math.inf
        for at in range(len(edges)):
            depth = min(depth, -along(place - outline[at], edges[at]).imag)
        near += depth < SIZE_NOISE
    return bulge > SAMPLING_LOSS and near > ON_THE_SHELL * count


@inner
def _near_outline(body: np.ndarray, right: complex, left: complex) -> np.ndarray:
    """The side of the convex hull that faces us, from right to left, of points whose x runs along our sight."""
    nearest = np.full(STRIPS + 2, complex(math.inf, 0))
    nearest[0], nearest[-1] = right, left
    for place in body:
        strip = 1 + min(int((place.imag - right.imag) / (left.imag - right.imag) * STRIPS), STRIPS - 1)
        nearest[strip] = place if place.real < nearest[strip].real else nearest[strip]
    count = 1
    for place in nearest[1:]:
        if place.real < math.inf and length(place - nearest[count - 1]) > 0:
            while count > 1 and along(place - nearest[count - 2], nearest[count - 1] - nearest[count - 2]).imag >= 0:
                count -= 1
            nearest[count], count = place, count + 1
    return nearest[:count]
