"""Encounters: when a vehicle's tracker would have confirmed each object, and whether that was in time."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

UNSCORED = 2.5  # periods between two frames of an object, from which it was hidden in between rather than missed


class Tracker(NamedTuple):
    """It confirms an object on `hits` good frames within `frames`, and drops it after `frames` without one."""

    hits: int
    frames: int


class Outcome(IntEnum):
    """Of an object at the moment when it came within the stopping distance. Only the first three are judged."""

    IN_TIME = 0
    LATE = 1  # not confirmed yet
    LOST = 2  # confirmed, but dropped again
    TOO_NEAR = 3  # it came into plain sight too near for any detector
    STAYED_FAR = 4  # it never came that near


@dataclass(frozen=True)
class Encounters:
    """E objects, as one detector met them."""

    row: np.ndarray  # (E,) the index of its first frame among those given
    time: np.ndarray  # (E,) s, of that frame
    first_distance: np.ndarray  # (E,) m
    confirmed_at: np.ndarray  # (E,) m; 0 if never
    longest_gap: np.ndarray  # (E,) s of poor frames in a row, after that
    needed: np.ndarray  # (E,) m, the stopping distance when it came within that; NaN if it never did
    judged_at: np.ndarray  # (E,) s, when that was
    outcome: np.ndarray  # (E,) Outcome values


def encounters(
    objects: np.ndarray,
    time: np.ndarray,
    distance: np.ndarray,
    good: np.ndarray,
    stopping: np.ndarray | float,
    tracker: Tracker,
    in_sight: np.ndarray | bool = True,
) -> Encounters:
    """Of N frames of one detector, in any order. `stopping` is the distance that the vehicle needs at each; 0 is none.

    An object's frames count as consecutive, since a tracker coasts while it is hidden. So frames that were thinned out
    confirm it later, and drop it later, than all of them would.

    It is judged in a frame in which it is `in_sight`, and only if a detector that found it in all such frames would
    hold it by then. Neither depends on what this detector found, so objects that are late are left out no sooner.
    """
    order = np.lexsort((time, objects))
    time, distance, good = time[order], distance[order], good[order]
    stopping, in_sight = (np.broadcast_to(each, len(order))[order] for each in (stopping, in_sight))
    is_first = np.ones(len(order), bool)
    is_first[1:] = objects[order][1:] != objects[order][:-1]
    first, member, row = np.flatnonzero(is_first), is_first.cumsum() - 1, np.arange(len(order))

    def earliest(holds: np.ndarray) -> np.ndarray:
        """(E,) each object's first such row, or N."""
        return np.minimum.reduceat(np.where(holds, row, len(row)), first)

    def latest(holds: np.ndarray) -> np.ndarray:
        """(N,) the last such row up to each row, or -1."""
        return np.maximum.accumulate(np.where(holds, row, -1))

    def held(is_hit: np.ndarray) -> np.ndarray:
        """(N,) whether the tracker has its object after each row, given these hits."""
        total = np.append(0, is_hit.cumsum())
        hits = total[1:] - total[np.maximum(row + 1 - tracker.frames, first[member])]
        return latest(hits >= tracker.hits) >= np.maximum(latest(hits == 0), first[member])

    is_held, within = held(good), earliest((distance < stopping) & in_sight)
    confirmed, could_be_held = earliest(is_held), (within > first) & held(in_sight)[within - 1]
    outcome = np.select(
        [within == len(row), ~could_be_held, is_held[within - 1], confirmed < within],
        [Outcome.STAYED_FAR, Outcome.TOO_NEAR, Outcome.IN_TIME, Outcome.LOST],
        Outcome.LATE,
    )
    elapsed = _steps(time, is_first).cumsum()
    gap = np.where(row > confirmed[member], elapsed - elapsed[latest(good)], 0.0)
    return Encounters(
        row=order[first],
        time=time[first],
        first_distance=distance[first],
        confirmed_at=np.append(distance, 0.0)[confirmed],
        longest_gap=np.maximum.reduceat(gap, first),
        needed=np.append(stopping, np.nan)[within],
        judged_at=np.append(time, np.nan)[within],
        outcome=outcome,
    )


def _steps(time: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """(N,) the seconds that each frame stands for."""
    steps = np.diff(time, prepend=0.0)
    period = float(np.median(steps[~is_first])) if not is_first.all() else 0.0
    return np.where(is_first | (steps > UNSCORED * period), period, steps)
