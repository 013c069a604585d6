"""The examined vehicle as a scenario: its mounts, lenses, rates and names."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings.file import validated
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scenario_files import plain
from pcd_ros.simulation.sensor_specs import LOWEST_MOUNT, OPTICAL_AXES, TOPIC_PATTERN, CameraSpec
from pcd_ros.simulation.sources import RAW_IMAGE
from pcd_ros.tools.doctor.survey import Stream, Survey
from pcd_ros.tools.doctor.sweep import beams_of, ground_level

Keys = dict[str, Any]


@dataclass(frozen=True)
class Description:
    """The keys of a scenario file, and what in them is a guess."""

    keys: Keys
    remarks: list[str]


def describe_vehicle(survey: Survey, base_frame: str) -> Description | None:
    """None if no camera's calibration has come, since a scenario needs a camera."""
    describer = _Describer(survey, base_frame)
    cameras = [keys for camera in survey.cameras if (keys := describer.camera(camera))]
    if not cameras:
        return None
    lidars = [describer.lidar(stream) for stream in survey.of(Role.LIDAR) if stream.recent]
    radars = [describer.radar(stream) for stream in survey.of(Role.RADAR) if stream.recent]
    radars.sort(key=lambda radar: abs(radar.get("yaw", 0)))
    if len(radars) > 1:
        describer.remarks.append("The simulator has one radar, so only that which looks most ahead is kept.")
    vehicle = {"frame": base_frame, "origin_height": describer.origin_height}
    if (motion := survey.of(Role.MOTION)) and _is_topic(motion[0].topic):
        vehicle["motion_topic"] = motion[0].topic
    keys = {
        "vehicle": vehicle,
        **_one_or_several("camera", cameras),
        **_one_or_several("lidar", lidars or [{"rate": 0}]),
        "radar": radars[0] if radars else {"rate": 0},
    }
    try:
        validated(Scenario, keys)
    except InputError as error:
        describer.remarks.append(f"The simulator will refuse this file until it is mended: {error}")
    return Description(keys, describer.remarks)


class _Describer:
    def __init__(self, survey: Survey, base_frame: str) -> None:
        self.remarks: list[str] = []
        self._survey, self._base_frame, self._frames = survey, base_frame, {base_frame}
        self.origin_height = round(self._origin_height(), 2)

    def camera(self, topics: CameraTopics) -> Keys:
        found = self._survey.model(topics)
        if not found or not found[0].width:
            self.remarks.append(f"{topics.name} is left out: its calibration and size have not come.")
            return {}
        model, frame = found
        stream, info = (self._survey.streams[topic] for topic in (topics.name, topics.camera_info))
        pose = self._pose(frame)
        if pose is not None:
            pose = pose @ np.block([[OPTICAL_AXES.T, np.array(model.origin)[:, None]], [np.eye(4)[3]]])
        rate = _rate(self._survey.streams[topics.image or topics.detections])
        keys = self._mount(topics.image, frame, pose) | rate | {"width": model.width, "height": model.height}
        keys |= plain({"focal": list(model.focal), "centre": list(model.centre)}, 2)
        if model.lens and info.last:
            message = info.last.message
            keys |= {"distortion_model": message.distortion_model.lower(), "distortion": message.d.tolist()}
        if stream.last and stream.last.type_name == RAW_IMAGE:
            keys["encoding"] = "bgr8"
        names = {"info_topic": topics.camera_info, "detections_topic": topics.detections}
        return keys | {key: topic for key, topic in names.items() if _is_topic(topic)}

    def lidar(self, stream: Stream) -> Keys:
        cloud, rate = stream.recent[-1].data, _rate(stream)
        keys = self._mount(stream.topic, cloud.frame_id, self._pose(cloud.frame_id)) | rate
        keys |= plain(beams_of(cloud), 2) if "position" in keys else {"field_of_view": 360}
        if cloud.time is not None and (taken := float(np.ptp(cloud.time))):
            sweep_time = np.floor(1000 * min(taken, 1 / rate.get("rate", 10), 1)) / 1000
            stamp = "end" if cloud.time.mean() < 0 else "start"
            keys |= {"sweep_time": float(sweep_time), "stamp": stamp, "point_times": True}
        return keys

    def radar(self, stream: Stream) -> Keys:
        frame = stream.recent[-1].data.frame_id
        return self._mount(stream.topic, frame, self._pose(frame)) | _rate(stream)

    def _mount(self, topic: str, frame: str, pose: np.ndarray | None) -> Keys:
        """`pose` has the sensor's forward, left and up as its axes."""
        from scipy.spatial.transform import Rotation

        keys: Keys = {"topic": topic} if _is_topic(topic) else {}
        if frame and frame not in self._frames:  # a stereo pair shares one, and a merged cloud has the vehicle's
            self._frames.add(frame)
            keys["frame"] = frame
        if pose is None or pose[2, 3] + self.origin_height < LOWEST_MOUNT:
            self.remarks.append(f"tf gives {topic or frame} no place above the ground, so it has the usual one.")
            return keys
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # for a sensor that looks straight down, any of many answers serves
            angles = Rotation.from_matrix(pose[:3, :3]).as_euler("xyz", degrees=True).round(2) + 0.0
        turned = {name: angle for name, angle in zip(("roll", "pitch", "yaw"), angles.tolist(), strict=True) if angle}
        return keys | {"position": (pose[:3, 3].round(3) + 0.0).tolist()} | turned

    def _pose(self, frame: str) -> np.ndarray | None:
        with suppress(InputError):
            return self._survey.tree.lookup(self._base_frame, frame, self._survey.stamp)
        return None

    def _origin_height(self) -> float:
        clouds = [stream.recent[-1].data for stream in self._survey.of(Role.LIDAR) if stream.recent]
        posed = [(cloud, pose) for cloud in clouds if (pose := self._pose(cloud.frame_id)) is not None]
        points = [cloud.points @ pose[:3, :3].T + pose[:3, 3] for cloud, pose in posed]
        if (level := ground_level(np.vstack([np.empty((0, 3)), *points]))) is not None:
            return 0.0 - level
        frames = [found[1] for camera in self._survey.cameras if (found := self._survey.model(camera))]
        heights = [float(pose[2, 3]) for pose in map(self._pose, frames) if pose is not None]
        usual = CameraSpec().usual_place[2]
        height = usual - max(heights) if heights and max(heights) < usual / 2 else 0.0
        self.remarks.append("No cloud shows the ground, so vehicle.origin_height is a guess.")
        return height


def _rate(stream: Stream) -> Keys:
    times = stream.received
    if len(times) < 2 or times[-1] <= times[0]:
        return {}
    return {"rate": float(np.clip(round((len(times) - 1) / (times[-1] - times[0]), 1), 0.1, 100))}


def _is_topic(name: str) -> bool:
    return bool(re.match(TOPIC_PATTERN, name))


def _one_or_several(kind: str, sensors: list[Keys]) -> Keys:
    """Several are named by the words in which their topics differ, or else by number."""
    if len(sensors) == 1:
        return {kind: sensors[0]}
    words = [re.findall("[a-z][a-z0-9]*", sensor.get("topic", "").lower()) for sensor in sensors]
    names = ["_".join(dict.fromkeys(word for word in own if not all(word in each for each in words))) for own in words]
    names = [name or kind for name in names]
    if len(set(names)) < len(names):
        names = [f"{kind}_{number}" for number in range(1, len(sensors) + 1)]
    return {f"{kind}s": dict(zip(names, sensors, strict=True))}
