"""The nearest thing in our path that the range sensors are sure of and the camera keeps missing, whatever it is."""

from __future__ import annotations

import numpy as np

from pcd_ros.scoring.camera.beliefs import RADAR_TELLS_APART
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.world.lidar.cells import BODY
from pcd_ros.world.tracking.state import CERTAIN, SPARSE, SUSPECTED, WHOLE
from pcd_ros.world.tracking.tracks import SETTLED

MISSED_FOR = 1.0  # s
NOTICED = 0.15  # quality under any class


class MissedObstacles:
    """Since when each thing in the path has been missed."""

    def __init__(self) -> None:
        self._since: dict[int, float] = {}
        self.nearest = 0.0  # m; 0 if there is none

    def update(self, frame: Frame, tracks: np.ndarray, hypotheses: Hypotheses) -> None:
        """Take in one frame."""
        noticed = set()
        missed: dict[int, float] = {}
        for at in np.flatnonzero(tracks["in_path"][hypotheses.track] > 0).tolist():
            track, box = tracks[hypotheses.track[at]], hypotheses.boxes[at]
            number = int(track["id"])
            if hypotheses.noticed[at] > NOTICED:
                noticed.add(number)
            elif (
                box["hidden"] <= MOST_HIDDEN
                and not frame.sightings["lost"][hypotheses.row[at]]
                and hypotheses.box[at].any()
            ):
                # Beside a bend there are lamps and trees, which seem to be in the path and which no detector looks for.
                tall_clutter = track["height"] > BODY and track["certainty"] < SUSPECTED
                solid = track["wholeness"] > WHOLE and 2 * track["points"] >= SPARSE and not tall_clutter
                by_radar = not frame.lidar_sees and not track["sweeps"] and box["distance"] < RADAR_TELLS_APART
                sure = track["certainty"] >= CERTAIN or (not track["boxed"] and (solid or by_radar))
                # What the border cuts counts only if it is in front of the camera, filling its view.
                ahead = (
                    not hypotheses.cut[at] or frame.view.bearings[0] < np.angle(box["centre"]) < frame.view.bearings[1]
                )
                if (sure or number in self._since) and ahead and track["hits"] >= SETTLED:
                    missed[number] = min(missed.get(number, np.inf), float(box["distance"]))
        self._since = {number: self._since.get(number, frame.stamp) for number in missed.keys() - noticed}
        due = (missed[number] for number, since in self._since.items() if frame.stamp - since >= MISSED_FOR - 1e-3)
        self.nearest = min((max(distance, 0.01) for distance in due), default=0.0)
