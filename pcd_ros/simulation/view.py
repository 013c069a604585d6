"""One camera of a scenario: its pictures, its scripted detector, and where a box in its picture lies."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.eyesight import Eyesight
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Roster, Scene
from pcd_ros.simulation.scripted import ScriptedDetector
from pcd_ros.simulation.sketch import Sketcher
from pcd_ros.simulation.true_range import TrueRange, with_usual_kinds


class View:
    """One camera, with the faults that leave road users out of its sight."""

    def __init__(self, scenario: Scenario, name: str, roster: Roster, sketch: bool = False) -> None:
        self.optics = Optics(scenario.ring[name], scenario.vehicle)
        self._scenario, self._name, self._roster, self._sketch = scenario, name, roster, sketch
        self._eyesight = Eyesight(scenario, name, roster)

    def picture(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(H, W, 3) uint8 BGR, before the faults that any recording can have."""
        return self._renderer.render(scene.without(self._eyesight.left_out(scene.bodies, scene.scheduled)), random)

    def detector(self) -> ScriptedDetector:
        """A scripted detector that has seen nothing yet. All of them answer alike."""
        random = np.random.default_rng([self._scenario.seed, *f"detector {self._name}".encode()])
        return ScriptedDetector(self._eyesight, self.optics, random)

    @cached_property
    def true_range(self) -> TrueRange:
        """That of the scripted detector."""
        roster = with_usual_kinds(self._roster)
        return TrueRange(Eyesight(self._scenario, self._name, roster), self.optics, roster)

    @cached_property
    def _renderer(self) -> Renderer | Sketcher:
        return (Sketcher if self._sketch else Renderer)(self._scenario, self._name)
