"""A camera's model and its place on the vehicle, from CameraInfo, its images and tf."""

from __future__ import annotations

from dataclasses import replace

from pcd_ros.errors import InputError
from pcd_ros.scoring.camera.view import View
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import ImageHealth


class Mount:
    """What is known of a camera's model and place. It outlasts a jump of the clock."""

    def __init__(self, tree: TransformTree, base_frame: str) -> None:
        self.model: Camera | None = None
        self.view: View | None = None  # as of the latest look
        self.problem = ""  # why that found none
        self.size: tuple[int, int, str] | None = None  # and frame, of the latest image
        self._tree, self._base_frame = tree, base_frame
        self._made_of: tuple[object, ...] = ()

    def add(self, data: Camera | ImageHealth) -> None:
        """Take in a CameraInfo, or the size of an image."""
        if isinstance(data, Camera):
            self.model = data
        else:
            self.size = data.width, data.height, data.frame_id

    def look(self, stamp: float) -> View | None:
        """The camera's view at `stamp`, for images of the size that they now have."""
        try:
            self.view, self.problem = self._view_at(stamp), ""
        except InputError as error:
            self.view, self.problem = None, str(error)
        return self.view

    def _view_at(self, stamp: float) -> View:
        if (model := self.model) is None:
            raise InputError("no CameraInfo has come")
        width, height, frame_id = self.size or (model.width, model.height, "")
        frame_id = model.frame_id or frame_id
        pose = self._tree.lookup(self._base_frame, frame_id, stamp)
        made_of = (model.focal, model.centre, model.lens, model.width, model.origin, self.size, pose.tobytes())
        if self.view and made_of == self._made_of:
            return self.view
        self._made_of = made_of
        return View.of(replace(model, frame_id=frame_id).for_size(width, height), pose)
