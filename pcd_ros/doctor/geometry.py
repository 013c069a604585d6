"""Checks on tf and on the camera's calibration."""

import math
from collections.abc import Iterator

import numpy as np

from pcd_ros.doctor.findings import Finding, Level
from pcd_ros.doctor.survey import RANGE_ROLES, Survey
from pcd_ros.errors import InputError
from pcd_ros.sensors.types import Role

_BASE_NAMES = ("base_link", "base_footprint", "vehicle", "chassis", "body", "ego")
_MOST_TILT = math.radians(45)  # a camera that watches the road is nearer to level, and to ahead, than this
_ASPECT_TOLERANCE = 0.01  # what rounding a resized image's sides to whole pixels can do
_FLAT = 2.0  # grey levels of standard deviation: less than any real scene has


def camera_frame(survey: Survey) -> str:
    """The frame that the camera's model is in; empty if no message names it."""
    camera, frames = survey.camera(), survey.frames()
    return (camera.frame_id if camera else "") or (frames[-1].frame_id if frames else "")


def guess_base_frame(survey: Survey, base_frame: str) -> str:
    """`base_frame` if tf has it; otherwise the likeliest of the frames that the sensors hang from."""
    sensors = [data.frame_id for stream in survey.of(*RANGE_ROLES) for data in stream.recent]
    if not sensors or base_frame in survey.tree.frames() or base_frame in sensors:
        return base_frame
    above = survey.tree.to_root(sensors[0], fixed_only=True)
    named = (frame for name in _BASE_NAMES for frame in above if frame.endswith(name))
    return next(named, above[-1]) if above[-1] in survey.tree.frames() else base_frame


def check_transforms(survey: Survey, base_frame: str) -> Iterator[Finding]:
    """Whether tf relates every sensor to the vehicle, and puts the camera where a camera can be."""
    if not survey.of(*RANGE_ROLES):
        return
    for stream in survey.of(Role.IMAGE, *RANGE_ROLES):
        if not stream.recent:
            continue
        data, is_camera = stream.recent[-1], stream.role is Role.IMAGE
        frame_id = camera_frame(survey) if is_camera else data.frame_id
        try:
            pose = survey.tree.lookup(base_frame, frame_id, survey.aligned(stream, data))
        except InputError as error:
            remedy = "publish the sensor's mounting on /tf_static, under the frame_id of its messages."
            yield Finding(Level.FAULT, "tf", f"{stream.topic}: {error}", remedy)
            continue
        x, y, z = np.round(pose[:3, 3], 2) + 0.0
        place = f"{frame_id} is at x {x:.2f}, y {y:.2f}, z {z:.2f} m in {base_frame}"
        yield _camera_finding(place, pose) if is_camera else Finding(Level.OK, "tf", place)


def check_camera(survey: Survey) -> Iterator[Finding]:
    """Whether the image shows something, and CameraInfo describes it."""
    frames, camera = survey.frames(), survey.camera()
    if frames and all(frame.bgr[::8, ::8].std(axis=(0, 1)).max() < _FLAT for frame in frames):
        remedy = "uncover the lens and check the exposure; for a 16-bit camera, set inputs.image_bits."
        yield Finding(Level.FAULT, "camera", "the image is one flat colour", remedy)
    if not frames or not camera:
        return
    height, width = frames[-1].bgr.shape[:2]
    rays = camera.for_size(width, height).rays(np.array([[0, height / 2], [width, height / 2]]))
    view = math.degrees(np.ptp(np.arctan(rays[:, 0])))
    geometry = (
        "rectified"
        if survey.intake.rectified(survey.of(Role.CAMERA_INFO)[0].topic)
        else "raw, with distortion"
        if camera.lens
        else "undistorted"
    )
    yield Finding(Level.OK, "camera", f"{width} x {height} pixels, {view:.0f} degrees wide, taken as {geometry}")
    if camera.frame_id and frames[-1].frame_id not in ("", camera.frame_id):
        text = f"the image is in {frames[-1].frame_id} but its CameraInfo in {camera.frame_id}, which is used"
        yield Finding(Level.WARNING, "camera", text, "if that is another camera's, set inputs.camera_info.")
    if camera.width and camera.height and abs(width * camera.height / (height * camera.width) - 1) > _ASPECT_TOLERANCE:
        text = f"CameraInfo is for {camera.width} x {camera.height}, another shape; the image is taken as stretched"
        yield Finding(Level.WARNING, "camera", text, "if it is cropped, give the crop in CameraInfo's roi.")


def _camera_finding(place: str, pose: np.ndarray) -> Finding:
    ahead, _, up = pose[:3, 2]
    if abs(up) > math.sin(_MOST_TILT):
        remedy = "give the camera's messages an optical frame: x right, y down, z forward (REP 103)."
        return Finding(Level.FAULT, "tf", f"{place}, but its z axis points {'up' if up > 0 else 'down'}", remedy)
    if ahead < math.cos(_MOST_TILT):
        remedy = "choose a front camera, and a base_frame with x forward: the speed limit assumes both."
        return Finding(Level.WARNING, "tf", f"{place}, and does not look ahead", remedy)
    return Finding(Level.OK, "tf", place)
