"""What the quality stage tells the envelope stage and the overlay."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pcd_ros.ghosts import Ghost
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.sensors.monitor import InputHealth

WGS84 = "wgs84"  # the frame of a place from satellites
HEARTBEAT = 0.095  # s between reports at most; a little under two periods of the timers that poll


@dataclass(frozen=True)
class ClassReach:
    """How far the reference could notice that a detector misses an object of one class."""

    class_name: str
    distance: float  # m


@dataclass(frozen=True)
class ReferenceView:
    """One reference object in one frame, as the overlay and the report draw it."""

    track: int
    class_name: str  # empty while unknown
    distance: float
    box: tuple[float, float, float, float]  # x1, y1, x2, y2 in source pixels
    match: int  # its row in the frame's Detections, or -1
    quality: float
    unscored: str  # why it gave no sample; empty if it gave one


class Scored(NamedTuple):
    """The outcome of one frame."""

    samples: Samples = NO_SAMPLES
    references: Iterable[ReferenceView] = ()
    provisional: Samples = NO_SAMPLES
    missed_obstacle: float = 0.0
    turned: str = ""  # how the camera has moved
    misplaced: str = ""  # how the detections' pixels differ from the image's
    offset: float = 0.0  # s by which the reference's stamps are later than the detections' for the same moment
    mislabelled: str = ""  # which class its boxes fit, and which their labels count as
    extinction: float = math.nan  # 1/m of the air
    refuted: tuple[Ghost, ...] = ()  # newly; each is given once
    ghosts: int = 0  # the false objects among those of which no frame was given before
    unassured: str = ""  # why its reference can give no range


@dataclass(frozen=True)
class QualityReport:
    """One detector's outcome of a detection frame, or a heartbeat between frames. Health travels with the data."""

    stamp: float  # s on the camera's clock: the frame's stamp, or for a heartbeat the latest frame's
    samples: Samples = NO_SAMPLES  # newly scored, this frame's and those scored in hindsight; each sent once
    provisional: Samples = NO_SAMPLES  # all misses of tracks that are still unresolved; replaces the last set
    inputs: tuple[InputHealth, ...] = ()
    calibration_fault: str = ""  # how the camera has moved against the LiDAR; empty if it has not
    reach: float = 0.0  # m, how far the reference sees now
    speed: float | None = None  # m/s of the vehicle over the ground, where known
    field_of_view: tuple[float, float] = (0.0, 0.0)  # rad, right and left bearing in base_frame; 0, 0 unknown
    detector_latency: float = 0.0  # s from an image's receipt to its detections' receipt
    detector_period: float = 0.0  # s between detection frames
    epoch: int = 0  # changes when the stage starts afresh (a clock jump, a looping bag, a respawn)
    is_frame: bool = False  # False for a heartbeat
    camera: str = ""  # its image topic; in a log without images, its CameraInfo topic
    cameras: tuple[str, ...] = ()  # every camera of the chain, so that one which never reports is missed
    has_images: bool = True  # False in a log without images, for which no ImageHealth comes
    class_reach: tuple[ClassReach, ...] = ()  # a class that is not listed has `reach`
    course: float = 0.0  # rad in base_frame, the direction of travel: 0 forward or standing, pi in reverse
    missed_obstacle: float = 0.0  # m to the nearest thing in the path that no detector holds; 0 is none
    curvature: float = 0.0  # 1/m of the path, positive to the left
    free_path: float = 0.0  # m from base_frame for which the range sensors show the path to be free; 0 if unknown
    extinction: float = math.nan  # 1/m of the air in this camera's view; NaN if unknown
    place_frame: str = ""  # the frame of `place`, or WGS84; empty if the place is unknown
    place: tuple[float, float, float] = (0.0, 0.0, 0.0)  # x, y in m, or longitude, latitude in degrees; heading in rad
    unassured: str = ""  # why this reference gives figures but no range; empty if it can give one
    ghosts: int = 0  # false objects that are newly refuted
    references: Iterable[ReferenceView] = ()  # this and the next stay in the quality node
    refuted: tuple[Ghost, ...] = ()  # the frames of ghosts, each given once
