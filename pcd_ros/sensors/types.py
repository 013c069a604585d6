"""What sensor messages become. Stamps are seconds on the sensor's clock; lengths are metres."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

STRIPS = 32  # into which the width of an image is divided, to say where it is covered


class Role(str, Enum):
    """What a topic is to us. The value is its setting under `inputs`."""

    IMAGE = "image"
    CAMERA_INFO = "camera_info"
    LIDAR = "lidar"
    RADAR = "radar"
    MOTION = "motion"
    POSITION = "position"
    TF = "tf"
    TF_STATIC = "tf_static"
    DETECTIONS = "detections"
    DETECTIONS_3D = "detections_3d"
    OBJECTS = "objects"
    REFERENCES = "references"


@dataclass(frozen=True)
class CameraTopics:
    """The topics of one camera. One that it does not have is empty."""

    image: str = ""  # empty in a log without images
    camera_info: str = ""
    detections: str = ""  # empty where the built-in detector is to make them
    references: str = ""

    @property
    def name(self) -> str:
        """What samples, profiles and faults call this camera."""
        return self.image or self.camera_info


@dataclass(frozen=True)
class Frame:
    """One camera image."""

    stamp: float
    frame_id: str
    bgr: np.ndarray  # (H, W, 3) uint8; may be a read-only view of the message
    sent_as: tuple[int, int] | None = None  # sec and nanosec of a video's frame, which a later message may complete


@dataclass(frozen=True)
class ImageHealth:
    """Cheap statistics of one frame, and who is looking at it."""

    stamp: float
    frame_id: str
    width: int
    height: int
    brightness: float  # 0 to 1
    contrast: float
    sharpness: float
    repeated: bool  # the same picture as the frame before
    detector: str = ""  # the identity of the detector on this camera: model and input size
    blank: bool = False  # nothing stands out from the noise anywhere, as behind a covered lens
    camera: str = ""  # the image topic
    skylight: float = 0.0  # 0 to 1, the level of the brightest part above the horizon
    veil: float = 0.0  # 0 to 1, the level of the darkest things near the horizon, as a share of the skylight
    edge_height: float = 0.0  # 0 to 1, of the strongest edges near the horizon, as a share of the skylight
    edge_width: float = 0.0  # pixels, of those edges; 0 if only the first three statistics were measured
    noise: float = 0.0  # grey levels
    covered: int = 0  # bit i is set if strip i of STRIPS, from the left, looks covered in this frame
    thumbnail_width: int = 0
    thumbnail: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8), compare=False)  # grey, row by row


@dataclass(frozen=True)
class Cloud:
    """One LiDAR sweep, without its NaN and zero points."""

    stamp: float
    frame_id: str
    points: np.ndarray  # (N, 3) float32, in frame_id
    time: np.ndarray | None = None  # (N,) float32, s after `stamp` at which each was scanned, where the cloud says
    is_corrected: bool = False  # the points have been moved to where they lay at `stamp`, for the vehicle's motion
    is_plane: bool = False  # of a 2D scanner
    open_ends: np.ndarray | None = None  # (M, 3) float32, up to which a scanner's other beams met nothing


@dataclass(frozen=True)
class RadarReturns:
    """One radar cycle: its returns, or the radar's own tracks."""

    stamp: float
    frame_id: str
    points: np.ndarray  # (N, 3) float32, in frame_id
    radial_speed: np.ndarray  # (N,) m/s as reported, receding positive; some radars remove their own motion
    velocity: np.ndarray | None = None  # (N, 3) m/s in frame_id, for tracks only; relative or absolute
    size: np.ndarray | None = None  # (N, 3) length, width, height, for tracks only


@dataclass(frozen=True)
class Motion:
    """The vehicle's velocity, from a twist or from odometry."""

    stamp: float
    frame_id: str  # the frame that the velocity is expressed in; empty means base_frame
    linear: np.ndarray  # (3,) m/s
    angular: np.ndarray  # (3,) rad/s
    pose: tuple[float, ...] = ()  # an odometry's position and quaternion, of frame_id in pose_frame
    pose_frame: str = ""


@dataclass(frozen=True)
class Fix:
    """A position from satellites."""

    stamp: float
    frame_id: str  # of the antenna
    longitude: float  # degrees
    latitude: float


@dataclass(frozen=True)
class Link:
    """One transform of a tf message."""

    stamp: float
    parent: str
    child: str
    parent_from_child: np.ndarray  # (4, 4)


@dataclass(frozen=True)
class Links:
    """One tf message."""

    links: tuple[Link, ...]
    static: bool


@dataclass(frozen=True)
class Detections:
    """What a camera detector found in one frame."""

    stamp: float  # the image's
    frame_id: str
    box: np.ndarray  # (N, 4) float64, x1, y1, x2, y2 in source pixels
    confidence: np.ndarray  # (N,) float64
    class_name: np.ndarray  # (N,) str, keys of the `classes` setting
    mask: np.ndarray | None = None  # (N, H, W) bool, from segmentation models, offline only
    others: int = 0  # boxes in its message that are of no class, or unusable


@dataclass(frozen=True)
class Objects:
    """A user's own 3D boxes: a reference, or what a 3D detector under test found."""

    stamp: float
    frame_id: str
    pose: np.ndarray  # (N, 4, 4) frame_id from the box's centre
    size: np.ndarray  # (N, 3) length, width, height
    class_name: np.ndarray  # (N,) str, keys of the `classes` setting; empty for any other class
    name: np.ndarray  # (N,) str, the source's track id; empty where it has none
    score: np.ndarray | None = None  # (N,) 0 to 1; None where the source states none
    velocity: np.ndarray | None = None  # (N, 3) m/s over the ground in frame_id's axes; NaN rows where not given
    has_classes: bool = True  # False for a radar that has never named a class, whose boxes may be of any


@dataclass(frozen=True)
class ImageReferences:
    """A user's own image boxes with distances, in place of the built-in reference."""

    stamp: float  # the image's
    frame_id: str
    box: np.ndarray  # (N, 4) float64, x1, y1, x2, y2 in source pixels
    distance: np.ndarray  # (N,) float64
    class_name: np.ndarray  # (N,) str, keys of the `classes` setting
    track: np.ndarray  # (N,) int64
