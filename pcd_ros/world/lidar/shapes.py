"""Whether a cluster has the shape of a car, a truck or a person.

A parked car that the camera never finds shows itself in no other way, and leaving it out makes the range too long.
Below its windows a vehicle is a smooth, convex shell. A bush lets the beams in, and a wall is flat.
"""

import math

import numpy as np

from pcd_ros.compiled import Record, inner
from pcd_ros.world.geometry import along, length, unit
from pcd_ros.world.kinds import BOX_SHAPE, CAR_SHAPE, HUMAN_SHAPE, NO_SHAPE

NOT_JUDGED = -1
POINTS = (10, 150)  # the fewest that show a shape, and the most that add to it
FOOT = 0.5  # m; a road user's lowest return is no higher, but for the gap between beams
TOP = 0.2  # of its height: the cabin, or the head
WAIST = 0.7  # m, or half of its height
SHELL = 0.12  # m from the outline of its near side
ON_THE_SHELL = 0.72  # of the points below the waist
BULGE = 0.3  # m by which that outline stands out from a flat wall's
CABIN = 0.75  # of a car's length, at most; a van's is as long as it is
# The length, width and height of what the beams meet. The far end and the far side are mostly hidden.
CAR = ((2.9, 6.2), (0.6, 2.4), (1.3, 2.3))
VAN = ((3.3, 7.5), (1.6, 2.6), (1.8, 2.9))
TRUCK = ((4.0, 20.0), (1.8, 2.9), (2.3, 4.3))
HUMAN = ((0.3, 0.95), (0.0, 0.8), (1.45, 2.05))
CAR_END = 1.4  # m; an end that faces us in full is no narrower
HEAD = 0.7  # of a person's width
STRIPS = 16  # across the line of sight, whose nearest points give the outline


@inner
def shape_of(cluster: Record, points: np.ndarray, own: np.ndarray, gap: float) -> int:
    """The shape of a cluster whose points are `own`, where the beams are `gap` metres apart."""
    outline, height = cluster["outline"], cluster["height"]
    axis = cluster["heading"] * (1 if outline.real > outline.imag else 1j)
    long, wide, sight = max(outline.real, outline.imag), min(outline.real, outline.imag), unit(cluster["middle"])
    cut_off = cluster["blocked"][0] or cluster["blocked"][1]
    # Between a person's size and a car's length it may be a vehicle that we see from behind, or in part.
    if len(own) < POINTS[0] or (HUMAN[0][1] < long < CAR[0][0]) or (cut_off and long < CAR[0][0]):
        return NOT_JUDGED
    if cluster["bottom"] > FOOT + gap:
        return NOT_JUDGED if cut_off else NO_SHAPE
    if long < CAR[0][0]:
        head = _extent(points, own, 1j * sight, height * (1 - TOP / 2))
        human = _measures(HUMAN, long, wide, height, gap) and head < HEAD * _extent(points, own, 1j * sight, 0.0)
        return HUMAN_SHAPE if human and not cluster["covered"] else NO_SHAPE
    shape = BOX_SHAPE if _measures(TRUCK, long, wide, height, gap) else NO_SHAPE
    if _measures(CAR, long, wide, height, gap) and _extent(points, own, axis, height * (1 - TOP)) < CABIN * long:
        end_shows = (
            not cut_off and abs(along(sight, axis).real) > abs(along(sight, axis).imag) and 2 * len(own) > POINTS[1]
        )
        shape = NO_SHAPE if end_shows and wide < CAR_END else CAR_SHAPE
    elif _measures(VAN, long, wide, height, gap):
        shape = CAR_SHAPE
    return shape if shape and _is_a_shell(points, own, sight, max(WAIST, height / 2)) else NO_SHAPE


@inner
def _measures(limits: tuple[tuple[float, float], ...], long: float, wide: float, height: float, gap: float) -> bool:
    level = limits[0][0] < long < limits[0][1] and limits[1][0] <= wide < limits[1][1]
    return level and limits[2][0] - gap * 0.75 < height < limits[2][1]


@inner
def _extent(points: np.ndarray, own: np.ndarray, direction: complex, above: float) -> float:
    """How far the points above a height spread in a direction."""
    low, high = math.inf, -math.inf
    for at in own:
        if points[at]["height"] >= above:
            place = points[at]["x"] * direction.real + points[at]["y"] * direction.imag
            low, high = min(low, place), max(high, place)
    return high - low


@inner
def _is_a_shell(points: np.ndarray, own: np.ndarray, sight: complex, waist: float) -> bool:
    body, count, right, left = np.empty(len(own), np.complex128), 0, 0, 0
    for at in own[:: len(own) // (2 * POINTS[1]) + 1]:
        if points[at]["height"] < waist:
            body[count] = along(complex(points[at]["x"], points[at]["y"]), sight)
            right = count if body[count].imag < body[right].imag else right
            left = count if body[count].imag > body[left].imag else left
            count += 1
    if 2 * count < POINTS[0] or body[left].imag == body[right].imag:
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
        near += depth < SHELL
    return bulge > BULGE and near > ON_THE_SHELL * count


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
