"""What went wrong in a drive under our limit, of which kind it is, and why."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

import numpy as np

from pcd_ros.envelope.braking import Braking
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.campaign.truth import USABLE, Course
from pcd_ros.tools.drive.journey import Collision, spells
from pcd_ros.tools.drive.planners import STEP

NOTICE = 2.0  # s in which the range sensors should have told of something in the path
LASTING = 10.0  # s for which a range must be wrong to be a finding, and not a reaction
AT_THE_OBJECT = 2.0  # m by which a range may pass an object's near face, and still end at it
BEYOND_THE_VIEW = 1.25  # times the path in view


class Kind(Enum):
    """The value is the title on the page."""

    COLLISION = "Collisions"
    STRANDED = "Strandings"
    OBSTACLE = "An obstacle that the detector missed did not limit the range"
    OUT_OF_VIEW = "The range went on where the path had left the view"
    TOO_LONG = "The range stayed above the true PCD"
    NO_RANGE = "A healthy detector got less than a third of its range"
    NEEDLESS_FALL = "The range of a healthy detector fell needlessly"


@dataclass(frozen=True)
class Finding:
    """One thing that went wrong."""

    kind: Kind
    time: float  # s into the drive
    x: float  # m along the road
    words: str
    reason: str  # the envelope's


def findings(course: Course, settings: Settings, healthy: bool) -> list[Finding]:
    """Every collision and stranding, and the worst spell of each other kind."""
    found = [each for hit in course.journey.collisions for each in _collision(course, hit, settings)]
    if (tick := course.stranded_at()) is not None:
        later = tick + round(LASTING / STEP)
        found.append(_at(course, later, Kind.STRANDED, f"It stood with a free path. {_ranges(course, later)}"))
    out_of_view = course.assured_range > BEYOND_THE_VIEW * course.in_view
    for first, end in _longest(out_of_view, NOTICE / 2):
        tick = first + int(course.in_view[first:end].argmin())
        seen = (
            f"The range was {course.assured_range[tick]:.0f} m, with {course.in_view[tick]:.0f} m of the path in view."
        )
        found.append(_at(course, tick, Kind.OUT_OF_VIEW, seen))
    found += _lasting(course, Kind.TOO_LONG, course.too_long)
    if healthy:
        is_free = ~(course.journey.gap < course.true_range) & (course.true_range > USABLE)
        found += _lasting(course, Kind.NO_RANGE, is_free & (course.assured_range < course.true_range / 3))
        for fall in (each for each in course.falls() if each.needless):
            words = f"From {fall.before:.0f} to {fall.after:.0f} m."
            found.append(_at(course, fall.tick, Kind.NEEDLESS_FALL, words))
    return found


def _collision(course: Course, hit: Collision, settings: Settings) -> list[Finding]:
    """How things stood at the last moment at which braking would have helped."""
    journey, braking = course.journey, Braking.of(settings, QualityReport(0.0))
    entered = impact = int(np.searchsorted(journey.time, hit.time))
    while entered > 0 and journey.nearest[entered - 1] == hit.track:
        entered -= 1
    speed, gap = journey.speed[entered : impact + 1], journey.gap[entered : impact + 1]
    needed = speed * settings.envelope.reaction_time + speed**2 / (2 * braking.deceleration)
    in_time = np.flatnonzero(gap > needed)
    tick = entered + (int(in_time[-1]) if len(in_time) else 0)
    place = f"{journey.gap[tick]:.1f} m ahead at {journey.speed[tick]:.1f} m/s"
    in_path_for = (tick - entered) * STEP
    ends_at_it = course.assured_range[tick] < journey.gap[tick] + braking.bumper_offset + AT_THE_OBJECT
    if not len(in_time):
        why = f"It came into the path {place}, too near to stop."
    elif ends_at_it:
        why = f"When it was {place}, the range ended at it or before, but the limit left no room to stop."
    else:
        why = f"When it was {place}, it had been in the path for {in_path_for:.0f} s, and the range went past it."
    words = f"It hit the {hit.kind} at {hit.speed:.1f} m/s. {why} {_ranges(course, tick)}"
    passed_over = in_path_for >= NOTICE and not ends_at_it
    return [_at(course, tick, kind, words) for kind in (Kind.COLLISION, *([Kind.OBSTACLE] if passed_over else []))]


def _lasting(course: Course, kind: Kind, holds: np.ndarray) -> list[Finding]:
    found = []
    for first, end in _longest(holds, LASTING):
        middle = (first + end) // 2
        found.append(_at(course, middle, kind, f"For {(end - first) * STEP:.0f} s. {_ranges(course, middle)}"))
    return found


def _longest(holds: np.ndarray, seconds: float) -> list[tuple[int, int]]:
    """The longest spell, if one lasted so long."""
    return sorted(spells(holds, seconds), key=lambda spell: spell[0] - spell[1])[:1]


def _ranges(course: Course, tick: int) -> str:
    return f"The range was {course.assured_range[tick]:.0f} m, and the true PCD {course.true_pcd[tick]:.0f} m."


def _at(course: Course, tick: int, kind: Kind, words: str) -> Finding:
    return Finding(kind, float(course.journey.time[tick]), float(course.journey.x[tick]), words, course.reason[tick])
