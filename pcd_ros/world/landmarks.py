"""The vehicle's motion between two sweeps, from poles, trunks and the like in base_frame."""

import cmath

import numpy as np

from pcd_ros.compiled import Places, inner, kernel
from pcd_ros.world.geometry import length
from pcd_ros.world.tracking.size import BETWEEN_RETURNS

MOST_LANDMARKS = 40
FEWEST_LANDMARKS = 4  # fewer that agree may be traffic that moves with us
NOISE, NOISE_PER_METRE = 0.15, 0.004  # m, of a landmark's place
NEAREST = 3.0  # m ahead or behind; beside the rear axle a turn shows no sideways shift
FASTEST_TURN = 1.0  # rad/s
STANDING_SHARE = 0.8
IN_LINE, WIDEST_SPACING = 0.5, 20.0  # m aside and ahead, between the columns of one wall


def landmarks_among(places: np.ndarray, slender: np.ndarray) -> np.ndarray:
    """The nearest of the `slender` obstacles that can serve."""
    chosen = places[slender & (np.abs(places.real) > NEAREST)]
    chosen = chosen[np.argsort(np.abs(chosen), kind="stable")[: 2 * MOST_LANDMARKS]]
    return chosen[_stand_alone(chosen, places)][:MOST_LANDMARKS]


@kernel
def _stand_alone(chosen: Places, places: Places) -> np.ndarray:
    """Seen at a graze a wall falls apart into columns of points, which look like posts and move with us."""
    alone = np.ones(len(chosen), np.bool_)
    for at, place in enumerate(chosen):
        spacing = min(2 * BETWEEN_RETURNS * place.real**2 / max(abs(place.imag), 1), WIDEST_SPACING)
        for other in places:
            if other != place and abs(other.imag - place.imag) < IN_LINE and abs(other.real - place.real) < spacing:
                alone[at] = False
    return alone


@inner
def _noise(place: complex) -> float:
    return NOISE + NOISE_PER_METRE * length(place)


@inner
def _is_among(earlier: np.ndarray, place: complex, within: float) -> bool:
    found = False
    for other in earlier:
        found |= length(other - place) < within
    return found


@kernel
def standing(earlier: Places, later: Places, advance: complex, turn: float) -> int:
    """How many landmarks have stood still if the vehicle has moved and turned by this much."""
    count = 0
    for place in later:
        then = advance * cmath.exp(1j * turn / 2) + place * cmath.exp(1j * turn)
        count += _is_among(earlier, then, 2 * _noise(place))
    return count


@kernel
def agreed_motion(
    earlier: Places, later: Places, step: float, slowest: float, fastest: float
) -> tuple[int, float, float]:
    """The number of landmarks that agree, or 0 if too few do, and their speed and turn rate.

    A vehicle does not slide, so each pairing of landmarks proposes one motion.
    """
    # Beams meet a wall at places that move with us. What has not shifted counts only if nearly nothing has.
    unshifted = np.zeros(len(later), np.bool_)
    for at, place in enumerate(later):
        unshifted[at] = _is_among(earlier, place, NOISE)
    we_stand = unshifted.sum() > STANDING_SHARE * len(later)
    most = len(earlier) * len(later)
    places, advances, turns, count = np.empty(most, np.complex128), np.empty(most), np.empty(most), 0
    for at, place in enumerate(later):
        if unshifted[at] and not we_stand:
            continue
        for other in earlier:
            turn = (other - place).imag / ((place + other).real / 2)
            advance = (other - place).real + turn * (place + other).imag / 2
            if abs(turn) < FASTEST_TURN * step and slowest * step < advance < fastest * step:
                places[count], advances[count], turns[count] = place, advance, turn
                count += 1
    best, agreed = 0.0, (0, 0.0, 0.0)
    for proposal in range(count):
        support = weights = levers = advance = turn = 0.0
        agreeing, last = 0, 0j
        for at in range(count):
            place = places[at]
            miss = advances[proposal] - advances[at] + 1j * (turns[proposal] - turns[at]) * place
            if length(miss) < 2 * _noise(place):
                share = 1 - (length(miss) / (2 * _noise(place))) ** 2
                weight = share / _noise(place) ** 2
                support, weights, levers = support + share, weights + weight, levers + weight * place.real**2
                advance, turn = advance + weight * advances[at], turn + weight * place.real**2 * turns[at]
                if 2 * share > 1 and place != last:
                    agreeing, last = agreeing + 1, place
        if support > best:
            best, agreed = support, (agreeing, advance / weights / step, turn / levers / step)
    return agreed if agreed[0] >= FEWEST_LANDMARKS else (0, 0.0, 0.0)
