"""A camera with its detector, as one kind of detector under test."""

from __future__ import annotations

import math
from dataclasses import astuple, replace

import numpy as np

from pcd_ros.scoring.camera.mount import Mount
from pcd_ros.scoring.camera.scorers import BoxScorer, TrackScorer
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.camera.visibility import extinction_of
from pcd_ros.scoring.history import History
from pcd_ros.scoring.reference import Reference
from pcd_ros.scoring.types import Scored
from pcd_ros.scoring.under_test import Arrival, DetectorUnderTest
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.monitor import UNKNOWN_PERIOD, InputHealth
from pcd_ros.sensors.types import CameraTopics, Detections, ImageHealth, ImageReferences, Role
from pcd_ros.settings import Settings

AIR_PERIOD = 0.15  # s between measurements of the extinction, at least
NOTHING = Detections(0.0, "", np.zeros((0, 4)), np.zeros(0), np.zeros(0, str))


class CameraUnderTest(DetectorUnderTest):
    """Its frames are its images. In a log without images, its CameraInfo or else its detections stand for them."""

    frame_word = "image"

    def __init__(self, topics: CameraTopics, settings: Settings, reference: Reference) -> None:
        self._settings, self._reference = settings, reference
        self._mount = Mount(reference.tree, settings.base_frame)
        self._given: History[ImageReferences] = History()  # kept on starting over: they may precede a loop's image
        self._info_with_each_frame = False
        self._first_frame_at = math.inf
        self._image: ImageHealth | None = None  # the latest; `note_frame` gives its stamp on the world's clock
        self.expect(topics)

    @property
    def field_of_view(self) -> tuple[float, float] | None:
        return self._mount.view.field_of_view if self._mount.view else None

    def expect(self, topics: CameraTopics) -> None:
        self.name, self.topics = topics.name, set(filter(None, astuple(topics)))
        self.detections_topic, self.reference_topic = topics.detections, topics.references
        self.has_images = bool(topics.image or not topics.name)
        the_users = {topic.lstrip("/") for topic in self._settings.inputs.detections}
        self.answers_every_frame = topics.detections.lstrip("/") not in the_users  # as the built-in detector does

    def start_over(self) -> None:
        self._images: History[ImageHealth] = History()
        self._extinction, self._air_measured_at = math.nan, -math.inf
        self._scorer: BoxScorer | TrackScorer
        if self.reference_topic:
            self._scorer = BoxScorer(self._given, self.name)
        else:
            self._scorer = TrackScorer(self._reference.snapshots, self._reference.kinds, self.name, self._settings)

    def read(self, topic: str, data: ImageHealth | Camera | Detections | ImageReferences, latest: float) -> Arrival:
        if isinstance(data, ImageHealth):
            return self._read_image(data)
        if isinstance(data, Camera):
            return self._read_model(data, latest)
        if isinstance(data, ImageReferences):
            self._given.add(data.stamp, data)
            return Arrival()
        is_frame = not self.has_images and not self._info_with_each_frame and data.stamp != latest
        return Arrival(data.stamp if is_frame else None, data)

    def note_frame(self, stamp: float, now: float) -> None:
        if self._image:
            self._images.add(stamp, self._image)
        self._first_frame_at = min(self._first_frame_at, now)
        if self._mount.view is None:
            self._mount.look(stamp)

    def ahead_of(self, stamp: float) -> float:
        return self._scorer.ahead_of(stamp)

    def score(self, stamp: float, answer: Detections | None) -> Scored | None:
        view, found = self._mount.look(stamp), answer or NOTHING
        found = found if found.stamp == stamp else replace(found, stamp=stamp)
        scored = self._scorer.score(found, view)
        if answer and view and not self.reference_topic:
            self._reference.compare(self.name, found, view.camera.focal[1], view.field_of_view)
        if scored and view and abs(stamp - self._air_measured_at) > AIR_PERIOD:
            self._extinction, self._air_measured_at = self._measure_air(stamp, scored.offset, view), stamp
        return scored and scored._replace(extinction=self._extinction)

    def finish(self) -> Scored:
        return self._scorer.finish()

    def missing_input(self, now: float) -> InputHealth | None:
        may_still_come = now - self._first_frame_at < UNKNOWN_PERIOD
        if not self._mount.problem or self.reference_topic or may_still_come:
            return None
        role = Role.TF if self._mount.model else Role.CAMERA_INFO
        return InputHealth(role.value, "", 0.0, 0.0, self._mount.problem)

    def _measure_air(self, stamp: float, offset: float, view: View) -> float:
        image, snapshot = self._images.nearest(stamp), self._reference.snapshots.nearest(stamp + offset)
        if image is None or snapshot is None or image.blank or image.repeated:
            return math.nan
        return extinction_of(image, snapshot.cells, view)

    def _read_image(self, image: ImageHealth) -> Arrival:
        size, self._image = self._mount.size, image
        self._mount.add(image)
        in_other_pixels = size is not None and size[:2] != (image.width, image.height)
        return Arrival(image.stamp, starts_over=in_other_pixels)

    def _read_model(self, model: Camera, latest: float) -> Arrival:
        before = self._mount.model
        self._mount.add(model)
        if self.has_images or before is None or before.stamp == model.stamp:
            return Arrival()
        is_frame = self._info_with_each_frame or model.stamp > latest  # else its detections have stood for it
        self._info_with_each_frame = True
        return Arrival(model.stamp if is_frame else None)
