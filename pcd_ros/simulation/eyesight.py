"""What the scripted detector can do at one time. Its frames and its true PCD both follow from this one model."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pcd_ros.settings.faults import Fault
from pcd_ros.simulation.failures import DetectorSpec, Failure
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Bodies, Roster
from pcd_ros.simulation.weather import Weather

CONFIDENCE = 0.95
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, so that even a few objects have the share asked for
# How the default detector fares on simulated pictures, roughly.
_LEAST_CONTRAST = 0.09  # that it needs, which is left at 0.8 of the visibility
_REACH_BY_NIGHT = 0.55  # of that by day
_FULL_LIGHT = 0.5  # of the daylight


@dataclass(frozen=True)
class Sightings:
    """N road users as a camera has them before it, with nothing in the way."""

    track: np.ndarray  # (N,) into the roster
    distance: np.ndarray  # (N,) m
    bearing: np.ndarray  # (N,) degrees
    middle: np.ndarray  # (N, 2) of the box, in shares of the picture's width and height


@dataclass(frozen=True)
class Ability:
    """How the detector does on N sightings."""

    reach: np.ndarray  # (N,) m; 0 behind mud or a cover
    confidence: np.ndarray  # (N,)
    pick_up: np.ndarray  # (N,) s for which it must have had the object in reach and in sight
    lapses: list[tuple[np.ndarray, float]]  # each an (N,) chance of a miss, and the s that one lasts; inf is for ever


class Eyesight:
    """The scripted detector of one camera or the 3D one, in the scenario's weather and with its failures."""

    def __init__(self, scenario: Scenario, camera: str | None, roster: Roster) -> None:
        """The 3D detector has no `camera`. It needs no light, and no fault of a picture reaches it."""
        spec = (scenario.detector_3d if camera is None else scenario.detector) or DetectorSpec()
        faults = [] if camera is None else scenario.faults_of(camera)
        self._by_night = 1.0 if camera is None else _REACH_BY_NIGHT
        self._changes = [*scenario.weather.values(), *faults]
        self._covers = [fault for fault in faults if fault.kind in ("mud", "covered")]
        self.by_day = np.array([getattr(spec, name) if name else 0.0 for name in roster.class_name])  # m, by track
        self.ghosts = [failure for failure in spec.failures.values() if failure.kind == "ghosts"]
        self._failures = [(each, _sized(each, roster)) for each in spec.failures.values() if each.kind != "ghosts"]
        self._invisible = [(fault, _named(fault, roster)) for fault in faults if fault.kind == "invisible"]

    def state(self, time: float) -> tuple[float, ...]:
        """Equal at two times only if `ability` is."""
        spans = [*self._changes, *(failure for failure, _ in self._failures)]
        return tuple(span.strength(time) for span in spans)

    def ability(self, seen: Sightings, time: float) -> Ability:
        """What the detector makes of road users that are in its picture."""
        weather, count = Weather.at(self._changes, time), len(seen.track)
        light = self._by_night + (1 - self._by_night) * min(weather.daylight / _FULL_LIGHT, 1)
        through_air = -math.log(_LEAST_CONTRAST) / weather.extinction if weather.extinction else math.inf
        reach = np.minimum(self.by_day[seen.track] * light, through_air)
        for fault in self._covers:
            if fault.active(time):
                area = fault.area if fault.kind == "mud" else (0, 0, 1, 1)
                reach[((seen.middle >= area[:2]) & (seen.middle <= area[2:])).all(axis=1)] = 0
        ability = Ability(reach, np.full(count, CONFIDENCE), np.zeros(count), [])
        for failure, chosen in self._failures:
            if strength := failure.strength(time):
                _weaken(ability, failure, strength * (chosen[seen.track] & _lies_within(failure, seen)))
        return ability

    def invisible(self, seen: Sightings, time: float) -> np.ndarray:
        """(N,) the share of such road users that faults leave out of the picture."""
        share = np.zeros(len(seen.track))
        for fault, chosen in self._invisible:
            if fault.active(time):
                share = np.maximum(share, fault.share * (chosen[seen.track] & _lies_within(fault, seen)))
        return share

    def left_out(self, bodies: Bodies, time: float) -> np.ndarray:
        """(N,) whether faults leave each of these bodies out of the picture."""
        if not self._invisible:
            return np.zeros(len(bodies), bool)
        seen = Sightings(bodies.track, bodies.distance, bearings_of(bodies.centre), np.empty((0, 2)))
        return rank_of(bodies.track) < self.invisible(seen, time)


def bearings_of(points: np.ndarray) -> np.ndarray:
    """(N,) degrees to the left of straight ahead."""
    return np.degrees(np.arctan2(points[:, 1], points[:, 0]))


def rank_of(tracks: np.ndarray) -> np.ndarray:
    """(N,) from 0 to 1. A share of all objects is those that rank below it."""
    return tracks * _GOLDEN % 1


def _weaken(ability: Ability, failure: Failure, strength: np.ndarray) -> None:
    if failure.reach is not None:
        ability.reach[:] -= strength * np.maximum(ability.reach - failure.reach, 0)
    elif failure.confidence is not None:
        ability.confidence[:] -= strength * np.maximum(ability.confidence - failure.confidence, 0)
    elif failure.kind == "slow_pickup":
        np.maximum(ability.pick_up, strength * (failure.seconds or 0), out=ability.pick_up)
    else:
        ability.lapses.append((strength * (failure.share or 1), failure.seconds or math.inf))


def _named(fault: Fault | Failure, roster: Roster) -> np.ndarray:
    if not fault.actors:
        return roster.is_road_user
    return roster.is_road_user & (np.isin(roster.kind, fault.actors) | np.isin(roster.class_name, fault.actors))


def _sized(failure: Failure, roster: Roster) -> np.ndarray:
    fits = (roster.height > failure.taller_than) & (roster.height < (failure.lower_than or math.inf))
    return _named(failure, roster) & fits


def _lies_within(fault: Fault | Failure, seen: Sightings) -> np.ndarray:
    right, left = fault.bearings
    at_bearing = (seen.bearing - right) % 360 <= ((left - right) % 360 or 360)
    return at_bearing & (seen.distance >= fault.farther_than) & (seen.distance < (fault.nearer_than or math.inf))
