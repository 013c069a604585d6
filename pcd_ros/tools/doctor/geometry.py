"""Where tf puts each sensor, and what each camera shows."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import CameraTopics, Links, Role
from pcd_ros.settings import Settings
from pcd_ros.tools.doctor.findings import Finding, Level
from pcd_ros.tools.doctor.survey import RANGE_ROLES, Survey

_BASE_NAMES = ("base_link", "base_footprint", "vehicle", "chassis", "body", "ego")
_MOUNT = "publish the sensor's mounting once on /tf_static, under the frame_id of its messages."


def guess_base_frame(packets: Iterable[Packet], roles: dict[str, Role], settings: Settings) -> str:
    """`base_frame` as soon as tf has it; otherwise the likeliest of the frames that the sensors hang from."""
    intake, tree, sensor = Intake(settings), TransformTree(), ""
    for packet in packets:
        role = roles[packet.topic]
        data = None if sensor and role in RANGE_ROLES else intake.decode(role, packet)
        if isinstance(data, Links):
            tree.add(data)
        elif data is not None:
            sensor = data.frame_id
        if settings.base_frame in {sensor, *tree.frames()}:
            return settings.base_frame
    above = tree.to_root(sensor, fixed_only=True)
    named = (frame for name in _BASE_NAMES for frame in above if frame.endswith(name))
    return next(named, above[-1]) if above[-1] in tree.frames() else settings.base_frame


def check_transforms(survey: Survey, base_frame: str) -> Iterator[Finding]:
    """Whether tf relates every sensor to the vehicle, and a camera looks ahead."""
    if not survey.of(*RANGE_ROLES):
        return
    sensors = [
        (each.topic, data, data.frame_id) for each in survey.of(*RANGE_ROLES) if (data := survey.latest(each.topic))
    ]
    sensors += [(camera.name, *model) for camera in survey.cameras if (model := survey.model(camera))]
    ahead = []
    for topic, data, frame_id in sensors:
        try:
            pose = survey.tree.lookup(base_frame, frame_id, survey.stamp)
        except InputError as error:
            yield Finding(Level.FAULT, "tf", f"{topic}: {error}", _MOUNT)
            continue
        x, y, z = np.round(pose[:3, 3], 2) + 0.0
        place = f"{frame_id} is at x {x:.2f}, y {y:.2f}, z {z:.2f} m in {base_frame}"
        if isinstance(data, Camera):
            bearing = round(math.degrees(math.atan2(pose[1, 2], pose[0, 2])))
            side = "left" if bearing > 0 else "right"
            place += f", and looks {abs(bearing)} degrees {side}" if abs(bearing) > 1 else ", and looks ahead"
            ahead.append(abs(bearing) < _width_in_degrees(data) / 2)
        if frame_id != base_frame:
            yield Finding(Level.OK, "tf", place)
    if len(ahead) == len(survey.cameras) > 0 and not any(ahead) and not survey.of(Role.DETECTIONS_3D):
        remedy = "add a front camera, and choose a base_frame with x forward."
        yield Finding(Level.WARNING, "tf", "no camera looks ahead, so the range is 0 when driving forward", remedy)


def check_camera(survey: Survey, camera: CameraTopics) -> Iterator[Finding]:
    """Whether the image shows something, and how it is taken."""
    shot, model = survey.latest(camera.image), survey.model(camera)
    if shot:
        stream = survey.streams[camera.image]
        if 2 * stream.blank > len(stream.received):
            remedy = "uncover the lens and check the exposure; for a 16-bit camera, set inputs.image_bits."
            yield Finding(Level.FAULT, "camera", f"{camera.name}: the image is one flat colour", remedy)
        elif stream.repeated and stream.repeated >= len(stream.received) - 1:
            remedy = "restart the camera's driver, unless this is a simulation that stands still."
            yield Finding(Level.WARNING, "camera", f"{camera.name}: every image is the same picture", remedy)
    elif not camera.image:
        text = f"{camera.name} has no images, so a frozen or covered camera and changed conditions go unnoticed"
        yield Finding(Level.WARNING, "camera", text, "publish or record the images, where that is possible.")
    if model:
        lens = model[0]
        rectified = survey.pipeline.intake.rectified(camera.camera_info)
        geometry = "rectified" if rectified else "raw, with distortion" if lens.lens else "undistorted"
        text = f"{lens.width} x {lens.height} pixels, {_width_in_degrees(lens):.0f} degrees wide, taken as {geometry}"
        if shot and shot.view and shot.view.turns:
            text += f"; it is mounted rotated, and is turned by {90 * shot.view.turns} degrees for the detector"
        yield Finding(Level.OK, "camera", f"{camera.name}: {text}")


def _width_in_degrees(camera: Camera) -> float:
    rays = camera.rays(np.array([[0, camera.height / 2], [camera.width, camera.height / 2]]))
    return math.degrees(np.ptp(np.arctan(rays[:, 0])))
