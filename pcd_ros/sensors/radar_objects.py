"""A radar's own list of objects, as the boxes of a 3D detector. Its velocities may be relative, and are left out."""

from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.box_messages import AUTOWARE_LABELS, SOLID_BOX, BoxList
from pcd_ros.sensors.clouds import field_names, read_fields
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.limits import MAX_OBJECTS, require_at_most
from pcd_ros.sensors.radar import is_object_list

_FIRST_LABEL = 32000  # from here on, Autoware's drivers number a RadarTrack's class as its ObjectClassification does
_UNSTATED_SIDE = 1.0  # m, for a side that the radar does not measure
_CLASS_FIELD = "classification_"  # and a label: the ARS548's field with the likelihood of that class
_LENGTH_FIELDS = ("shape_length_edge_mean", "box_length", "length")
_WIDTH_FIELDS = ("shape_width_edge_mean", "box_width")
_HEADING_FIELDS = ("orientation", "heading")


def read_radar_tracks(message: Any) -> BoxList:
    """radar_msgs' RadarTracks."""
    vectors = [(each.x, each.y, each.z) for track in message.tracks for each in (track.position, track.size)]
    centre, size = np.reshape(vectors, (-1, 2, 3)).transpose(1, 0, 2)
    labels = [AUTOWARE_LABELS.get(track.classification - _FIRST_LABEL, "") for track in message.tracks]
    names = [bytes(track.uuid.uuid).hex() if any(track.uuid.uuid) else "" for track in message.tracks]
    return _box_list(message, labels, centre, np.zeros(len(centre)), size, names)


def read_object_cloud(message: Any) -> BoxList:
    """A PointCloud2 with a point for each object."""
    fields, count = field_names(message), message.height * message.width
    if count and not is_object_list(message):
        raise InputError("the cloud holds returns, not a radar's objects; name it under inputs.lidar or inputs.radar")
    require_at_most(count, MAX_OBJECTS, "objects in a message")

    def column(*names: str) -> np.ndarray:
        name = next((each for each in names if each in fields), None)
        return read_fields(message, (name,))[0] if name else np.zeros(count)

    labels = [""] * count
    if classes := tuple(name for name in fields if name.startswith(_CLASS_FIELD)):
        likelihoods = read_fields(message, classes).T
        labels = [classes[row.argmax()].removeprefix(_CLASS_FIELD) if row.any() else "" for row in likelihoods]
    size = np.column_stack([column(*_LENGTH_FIELDS), column(*_WIDTH_FIELDS), np.zeros(count)])
    ids = column("id", "object_id")
    names = [f"{each:.0f}" if ids.any() else "" for each in ids]
    return _box_list(message, labels, read_fields(message, ("x", "y", "z")).T, column(*_HEADING_FIELDS), size, names)


def _box_list(
    message: Any, labels: list[str], centre: np.ndarray, heading: np.ndarray, size: np.ndarray, names: list[str]
) -> BoxList:
    rows, half_turn = np.zeros((len(labels), 1 + SOLID_BOX)), np.where(np.isfinite(heading), heading / 2, 0.0)
    rows[:, 1:3], rows[:, 3] = centre[:, :2], np.nan_to_num(centre[:, 2])  # a radar may see in a plane
    rows[:, 6], rows[:, 7] = np.sin(half_turn), np.cos(half_turn)
    rows[:, 8:] = np.where(np.isfinite(size) & (size > 0), size, _UNSTATED_SIDE)
    return BoxList(*stamp_and_frame(message), labels, rows, names, may_lack_classes=True)
