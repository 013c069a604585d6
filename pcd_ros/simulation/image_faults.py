"""Faults of one camera, applied to the pictures of any recording."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Frame, Role
from pcd_ros.sensors.video import is_video
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import Fault
from pcd_ros.simulation import sensor_messages
from pcd_ros.simulation.image_weather import add_noise, apply_weather, headlight_share, sensor_noise
from pcd_ros.simulation.lidar_depth import LidarDepth
from pcd_ros.simulation.scenery import noise
from pcd_ros.simulation.weather import CLEAR, Weather

_LIGHT_THROUGH_COVER = 0.04
_MUD = np.array([0.4, 0.48, 0.56])  # blue, green and red of a film of mud, in grey levels of the scene that lights it
_MOST_GAIN = 16.0  # of auto-exposure
_COVERED_NOISE = 2.0  # grey levels; the sensor still works, so no two pictures are the same


class ImageFaults:
    """Spoils one camera's pictures. It must `observe` the other packets, for the calibration."""

    def __init__(self, settings: Settings, topics: CameraTopics, faults: Sequence[Fault], depth: LidarDepth) -> None:
        self._topics, self._faults, self._depth, self._base_frame = topics, faults, depth, settings.base_frame
        self._intake = Intake(settings, [topics])
        self._camera: Camera | None = None
        self._exposure: float | None = None  # the mean grey level that auto-exposure holds
        self._last: Packet | None = None
        self._random = np.random.default_rng(0)

    def observe(self, packet: Packet) -> None:
        """Take in any packet, ahead of the pictures around it."""
        if packet.topic == self._topics.camera_info:
            camera = self._intake.decode(Role.CAMERA_INFO, packet)
            self._camera = camera if isinstance(camera, Camera) else self._camera

    def apply(self, packet: Packet, elapsed: float) -> Packet:
        """An image packet as the faulty camera would have sent it. One that cannot be read stays as it is."""
        active = [fault for fault in self._faults if fault.active(elapsed)]
        if active and is_video(packet):
            raise InputError(f"cannot inject {active[0].kind} into {packet.topic}: it is video, not single pictures")
        frame = self._intake.decode(Role.IMAGE, packet) if active else None
        if isinstance(frame, Frame):
            frozen = any(fault.kind == "frozen" for fault in active)
            if frozen and self._last and self._intake.decode(Role.IMAGE, self._last):
                message = replace(self._last.message, header=packet.message.header)
            else:
                compressed = packet.type_name.endswith("CompressedImage")
                message = sensor_messages.image(
                    packet.message.header, self._spoil(frame, packet.time, active, elapsed), compressed
                )
            packet = Packet.of(packet.topic, packet.time, message)
        self._last = packet
        return packet

    def _spoil(self, frame: Frame, received: float, active: list[Fault], elapsed: float) -> np.ndarray:
        bgr, weather = frame.bgr, Weather.at(active, elapsed)
        try:
            if weather != CLEAR:
                depth = self._depth.of(frame, received, self._camera_of(frame))
                bgr = apply_weather(bgr, depth, weather, self._random, headlights=headlight_share(self._yaw(frame)))
            if weather.daylight < 1:  # the picture has the noise of the day already
                bgr = add_noise(bgr, sensor_noise(weather, by_day=0), self._random)
            for fault in active:
                if fault.kind == "knocked":
                    bgr = _turned(bgr, self._camera_of(frame), fault)
                elif fault.kind == "blur":
                    bgr = cv2.GaussianBlur(bgr, (0, 0), fault.sigma)
                elif fault.kind == "mud":
                    bgr = _muddy(bgr, fault.area, self._random)
                elif fault.kind == "covered":
                    glimmer = cv2.resize(cv2.resize(bgr, (3, 2), interpolation=cv2.INTER_AREA), bgr.shape[1::-1])
                    bgr = add_noise(
                        cv2.convertScaleAbs(glimmer, alpha=_LIGHT_THROUGH_COVER), _COVERED_NOISE, self._random
                    )
        except InputError as error:
            kinds = ", ".join(sorted({fault.kind for fault in active}))
            raise InputError(f"cannot inject {kinds} at {elapsed:.1f} s: {error} ({self._topics.image})") from None
        if any(fault.kind == "auto_exposure" for fault in active):
            self._exposure = self._exposure or _grey(frame.bgr)
            bgr = cv2.convertScaleAbs(bgr, alpha=min(self._exposure / _grey(bgr), _MOST_GAIN))
        return bgr

    def _camera_of(self, frame: Frame) -> Camera:
        if self._camera is None:
            raise InputError("no usable CameraInfo has come")
        return self._camera.for_size(*frame.bgr.shape[1::-1])

    def _yaw(self, frame: Frame) -> float:
        """Radians from straight ahead to where the camera looks."""
        optical = self._camera_of(frame).frame_id or frame.frame_id
        if self._base_frame not in self._depth.transforms.frames():
            return 0.0
        pose = self._depth.transforms.lookup(self._base_frame, optical, frame.stamp)
        return float(np.arctan2(pose[1, 2], pose[0, 2]))


def _grey(bgr: np.ndarray) -> float:
    return max(float(np.mean(cv2.mean(bgr)[:3])), 1.0)


def _muddy(bgr: np.ndarray, area: tuple[float, ...], random: np.random.Generator) -> np.ndarray:
    cover, thickness = _splash(*bgr.shape[:2], area)
    mud = add_noise(
        cv2.convertScaleAbs(thickness[..., None] * (_grey(bgr) * _MUD).astype(np.float32)), _COVERED_NOISE, random
    )
    return cv2.blendLinear(mud, bgr, cover, 1 - cover)


@lru_cache(maxsize=8)
def _splash(height: int, width: int, area: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """How much of each pixel the mud covers, and how bright it is there. It is on the glass, so out of focus."""
    blots = noise(np.random.default_rng(0), (height, width), (height / 5, width / 8))
    down, right = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    outside = np.maximum(np.maximum(area[0] - right, right - area[2]), np.maximum(area[1] - down, down - area[3]))
    return np.clip(1 - outside / (0.03 * np.exp(0.4 * blots)), 0, 1).astype(np.float32), 1 + 0.06 * blots


def _turned(bgr: np.ndarray, camera: Camera, fault: Fault) -> np.ndarray:
    """The picture of a camera that has turned on its mount. The edge pixels fill what it never saw."""
    k = np.array([[camera.focal[0], 0, camera.centre[0]], [0, camera.focal[1], camera.centre[1]], [0, 0, 1]])
    turn = cv2.Rodrigues(np.radians([-fault.pitch, -fault.yaw, fault.roll]))[0]  # about the optical frame's axes
    return cv2.warpPerspective(bgr, k @ turn.T @ np.linalg.inv(k), bgr.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
