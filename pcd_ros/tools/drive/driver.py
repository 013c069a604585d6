"""A driver who knows only what a vehicle would: its own motion, the map, the detections and the limit."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import Detections, Objects
from pcd_ros.settings import Settings
from pcd_ros.simulation.backdrop import RoadMap
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.route import Route
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import EPOCH
from pcd_ros.simulation.trace import Trace, VehicleState
from pcd_ros.tools.drive.lookout import MEMORY, Lookout
from pcd_ros.tools.drive.planners import STEP, planner_for
from pcd_ros.tools.drive.sight import Sighting, sightings, sightings_3d

STAND_OFF = 3.0  # m that it leaves to the foot of what it stops for; a bumper is nearer than the wheels
CLEARANCE = 0.2  # m that it wants on either side
COMFORT = 0.7  # of its braking, with which it plans a stop; the rest is for what it learns late
CORNERING = 3.0  # m/s² sideways in a turn
LONGEST_DELAY = 10.0  # s; a stamp that is older, or in the future, is on another clock


class Knowledge(NamedTuple):
    """What the driver acts on, one reaction time later."""

    limit: float  # m/s
    obstacle: Sighting | None  # the nearest confirmed object in the path


class Driver:
    """Holds the scenario's speed, keeps under the limit, and brakes for what the detector has confirmed ahead."""

    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        lenses: Mapping[str, Optics],
        road_at: Callable[[float], RoadMap],
        rolling_start: bool,
    ) -> None:
        """`lenses` are by camera, and `road_at` is the map. Without a `rolling_start` the vehicle stands at first."""
        self._route, self._lenses, self._road_at = Route(scenario), lenses, road_at
        self._bends = scenario.bends
        self._planner = planner_for(settings)
        self._thresholds = {name: settings.rules_of(name)[TOP_RULE].quality for name in settings.classes}
        self._bumper = scenario.vehicle.front or settings.envelope.bumper_offset
        self._half_width = scenario.vehicle.width / 2 + CLEARANCE
        full, reaction = Braking.of(settings, QualityReport(0.0)), settings.envelope.reaction_time
        self._braking = Braking(
            self._bumper + STAND_OFF, full.delay - full.confirming - reaction, COMFORT * full.deceleration
        )
        self._known: deque[Knowledge] = deque(maxlen=1 + math.ceil(round(reaction / STEP, 6)))
        self._lookouts: dict[str, Lookout] = defaultdict(Lookout)
        self._heard: dict[str, float] = {}  # by camera, when its latest frame came
        self._trace = Trace([VehicleState(0.0, 0.0, self._route.speed(0.0) if rolling_start else 0.0)])
        self.braking_for = ""  # the class of the object that sets its speed now, if one does

    @property
    def state(self) -> VehicleState:
        """Where the vehicle is, and how fast."""
        return self._trace.states[-1]

    def see(self, camera: str, found: Detections | Objects) -> None:
        """Take in a frame. A box is a hit if it is confident enough to meet the braking rule."""
        now, taken = self.state.time, found.stamp - EPOCH
        taken = taken if now - LONGEST_DELAY < taken < now else now
        travelled = self._trace.at(taken).distance
        road, least = self._road_at(travelled), [self._thresholds.get(name, math.inf) for name in found.class_name]
        if isinstance(found, Objects):
            scores = np.ones(len(least)) if found.score is None else found.score
            frame = sightings_3d(found, np.flatnonzero(scores > least), road, travelled)
        else:
            frame = sightings(found, np.flatnonzero(found.confidence > least), self._lenses[camera], road, travelled)
        self._lookouts[camera].add([each for each in frame if each.along > travelled], taken)
        self._heard[camera] = now

    def drive_on(self, limit: float) -> None:
        """Take in the present limit, and move by one STEP."""
        before = self.state
        self._known.append(Knowledge(limit, self._obstacle()))
        limit, obstacle = self._known[0]
        wanted = min(self._route.speed(before.time + STEP), self._speed_for_turns())
        stoppable = self._braking.max_speed(obstacle.along - before.distance) if obstacle else math.inf
        self.braking_for = obstacle.class_name if obstacle and stoppable <= min(wanted, limit) else ""
        speed = self._planner.next_speed(before.time, before.speed, min(wanted, stoppable), limit)
        distance = before.distance + STEP * (before.speed + speed) / 2
        self._trace.add(VehicleState(round(before.time + STEP, 6), distance, speed))

    def _obstacle(self) -> Sighting | None:
        """Some detectors send nothing when they find nothing, so a camera's silence also ends its objects."""
        now, nearest = self.state, None
        for camera, lookout in self._lookouts.items():
            for followed in lookout.confirmed if now.time - self._heard[camera] <= 2 * MEMORY else ():
                gap = followed.latest.along - now.distance - self._bumper
                is_nearer = gap > 0 and (nearest is None or followed.latest.along < nearest.along)
                if is_nearer and followed.gets_within(self._half_width, now.time + gap / max(now.speed, 1.0)):
                    nearest = followed.latest
        return nearest

    def _speed_for_turns(self) -> float:
        """The highest from which it takes each of the route's bends."""
        here, speeds = self.state.distance, [math.inf]
        for bend in self._bends:
            if here < bend.end:
                before = max(bend.start - here, 0.0)
                speeds.append(math.sqrt(CORNERING * bend.radius + 2 * self._braking.deceleration * before))
        return min(speeds)
