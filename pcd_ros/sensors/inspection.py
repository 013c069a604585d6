"""What the decoded messages show of a sensor's set-up, before any object is tracked."""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import pairwise

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clocks import TOGETHER
from pcd_ros.sensors.decoders import Stamped
from pcd_ros.sensors.images import is_lidar_panorama
from pcd_ros.sensors.notes import Notes
from pcd_ros.sensors.poses import same_mount
from pcd_ros.sensors.timing import Timing
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import CameraTopics, Cloud, Detections, Links, RadarReturns, Role

_EVERY = 10  # messages between two checks after the first ones, so that checking costs far less than decoding
_FEWEST = 7  # messages that tell losses and a clock
# Each has a rate and a clock of its own.
_TRACKED = (Role.IMAGE, Role.LIDAR, Role.RADAR, Role.OBJECTS, Role.DETECTIONS_3D, Role.MOTION)
_OF_ONE_CAMERA = (Role.IMAGE, Role.CAMERA_INFO, Role.DETECTIONS, Role.REFERENCES)
_MOST_UP, _MOST_DOWN = math.radians(45), math.radians(70)  # a road camera's tilt; parking cameras look far down
_ASPECT_TOLERANCE = 0.01  # what rounding a resized image's sides to whole pixels can do
_OFF_CENTRE = 0.2  # of the width; a lens is mounted within a few per cent of the middle
_WIDEST_SPREAD = 150.0  # m; most of a sweep lies within 30 m of the sensor, which is 3,000 in centimetres


class Inspector:
    """Looks at the data of all topics, and writes what it finds into the notes of each."""

    def __init__(self, base_frame: str, notes_of: Callable[[str], Notes]) -> None:
        self._base_frame, self._notes_of = base_frame, notes_of
        self._timing = cache(lambda topic: Timing(notes_of(topic)))
        self._frames: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=3 * _EVERY))  # the latest, by topic
        self._returns: dict[str, Cloud | RadarReturns] = {}  # the latest, by topic
        self._of_another: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=3 * _EVERY))  # for each of those
        self._mounts = TransformTree()
        self.models: dict[str, Camera] = {}  # by CameraInfo topic
        self._pictures: dict[str, tuple[str, int, int]] = {}  # frame, width and height, by image topic

    def image_size(self, camera: CameraTopics) -> tuple[int, int] | None:
        """The width and height of a camera's images, from themselves or else from its CameraInfo."""
        if camera.image in self._pictures:
            return self._pictures[camera.image][1:]
        model = self.models.get(camera.camera_info)
        return (model.width, model.height) if model and model.width and model.height else None

    def add_mounts(self, topic: str, links: Links) -> None:
        """Take static transforms."""
        for link in links.links:
            with suppress(InputError):
                known = self._mounts.to_root(link.child)[1:2] == [link.parent]
                if known and not same_mount(self._mounts.lookup(link.parent, link.child, 0.0), link.parent_from_child):
                    text = f"it gives two values for {link.child} in {link.parent}, and the later one is used"
                    self._notes_of(topic).warn(
                        "mounts", text, "unless it was recalibrated, stop one of the publishers."
                    )
        self._mounts.add(links)

    def add_picture(self, topic: str, frame_id: str, width: int, height: int) -> None:
        """Take the frame and size of an image."""
        self._pictures[topic] = frame_id, width, height
        text = f"an image of {width} x {height} pixels is a LiDAR's panorama, not a camera's"
        self._notes_of(topic).fault_if(is_lidar_panorama(width, height), "camera", text, "set inputs.image.")

    def add(self, topic: str, role: Role, data: Stamped, received: float, camera: CameraTopics) -> None:
        """Take any stamped data. `camera` is the topic's own, or else the first."""
        timing = self._timing(topic)
        timing.add(data.stamp, received)
        if isinstance(data, Camera):
            self.models[topic] = data
        if role in _OF_ONE_CAMERA and data.frame_id:
            self._frames[topic].append(data.frame_id)
        if isinstance(data, Cloud | RadarReturns):
            self._check_sensors(topic, data)
        if timing.count > _EVERY and timing.count % _EVERY:
            return
        if role in _OF_ONE_CAMERA:
            self._check_shared(topic)
        if isinstance(data, Cloud):
            self._check_unit(topic, data)
        if isinstance(data, Detections):
            self._check_owner(topic, data.frame_id, camera)
        if role in (Role.IMAGE, Role.CAMERA_INFO, Role.DETECTIONS) and (model := self.models.get(camera.camera_info)):
            self._check_camera(camera, model)
        if role in _TRACKED and role is not Role.IMAGE:  # objects are followed by the other sensors
            timing.check_rate()
        if role in _TRACKED and timing.count >= _FEWEST:
            if role in (Role.IMAGE, Role.LIDAR):
                timing.check_losses(self._timing(camera.camera_info) if role is Role.IMAGE else None)
            clocks = (self._timing(each) for each in (camera.image, camera.camera_info, camera.detections))
            if clock := next((each for each in clocks if each.is_running), None):
                timing.check_clock(clock)

    def _check_unit(self, topic: str, cloud: Cloud) -> None:
        some = cloud.points[:: len(cloud.points) // 100 + 1]
        spread = np.median(np.linalg.norm(some - np.median(some, axis=0), axis=1))
        text = "the points lie too far apart to be in metres"
        self._notes_of(topic).fault_if(bool(spread > _WIDEST_SPREAD), "unit", text, "have the driver publish metres.")

    def _check_sensors(self, topic: str, data: Cloud | RadarReturns) -> None:
        """Several range sensors share a topic if its frames take turns, or if a stamp has two sets of points."""
        last, signs = self._returns.get(topic, data), self._of_another[topic]
        same_cycle = 0 <= last.stamp - data.stamp < TOGETHER and not np.array_equal(last.points, data.points)
        signs.append(same_cycle or last.frame_id != data.frame_id)
        self._returns[topic] = data
        is_shared = sum(signs) > 1 and self._timing(topic).is_running
        text = "it carries the messages of several sensors, and some of them may go unused"
        self._notes_of(topic).warn_if(is_shared, "shared", text, "give each sensor a topic of its own.")

    def _check_shared(self, topic: str) -> None:
        frames = self._frames[topic]
        self._notes_of(topic).fault_if(
            sum(one != other for one, other in pairwise(frames)) > 1,  # one change is a driver that was restarted
            "shared",
            f"it carries the messages of several cameras, in {' and '.join(sorted(set(frames))[:3])}",
            "give each camera a topic of its own.",
        )

    def _check_owner(self, topic: str, frame_id: str, camera: CameraTopics) -> None:
        frames = {name: picture[0] for name, picture in self._pictures.items()}
        frames |= {name: model.frame_id for name, model in self.models.items()}
        own = {frames.get(camera.image), frames.get(camera.camera_info)} - {None, ""}
        self._notes_of(topic).fault_if(
            bool(own and frame_id) and frame_id not in own and frame_id in frames.values(),
            "owner",
            f"its boxes are in {frame_id}, which is another camera than {camera.name}",
            "list inputs.detections in the order of inputs.image.",
        )

    def _check_camera(self, camera: CameraTopics, model: Camera) -> None:
        notes = self._notes_of(camera.camera_info)
        frame_id, width, height = self._pictures.get(camera.image, (model.frame_id, model.width, model.height))
        notes.warn_if(
            bool(frame_id and model.frame_id and frame_id != model.frame_id),
            "frame",
            f"the image is in {frame_id} but its CameraInfo in {model.frame_id}, which is used",
            "if that is another camera's, set inputs.camera_info.",
        )
        if model.width and model.height:
            stretched = abs(width * model.height / (height * model.width) - 1) > _ASPECT_TOLERANCE
            turned = stretched and abs(width * model.width / (height * model.height) - 1) < _ASPECT_TOLERANCE
            notes.fault_if(
                turned,
                "turn",
                f"the image is {width} x {height} but CameraInfo is for {model.width} x {model.height}: it was rotated",
                "publish the image as it was calibrated, and give the camera's rotation in tf.",
            )
            notes.warn_if(
                stretched and not turned,
                "shape",
                f"CameraInfo is for {model.width} x {model.height}, another shape; the image is taken as stretched",
                "if it is cropped, give the crop in CameraInfo's roi.",
            )
            notes.warn_if(
                abs(model.centre[0] / model.width - 0.5) > _OFF_CENTRE,
                "centre",
                f"the principal point is at column {model.centre[0]:.0f} of {model.width}, far from the middle",
                "unless the image is cropped, calibrate the camera at the size that CameraInfo states.",
            )
        frame_id = model.frame_id or frame_id
        with suppress(InputError):  # the quality stage names a missing link
            up = self._mounts.lookup(self._base_frame, frame_id, 0.0)[2, 2]
            notes.fault_if(
                not -math.sin(_MOST_DOWN) < up < math.sin(_MOST_UP) and not camera.references,
                "mount",
                f"{frame_id} is not an optical frame: its z axis points {'up' if up > 0 else 'down'}",
                "give the camera's messages a frame with x right, y down and z forward (REP 103).",
            )
