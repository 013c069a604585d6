"""The one table of the message types that are read: for each role, the decoder of each type."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors import box_messages, radar_objects, vision_lists
from pcd_ros.sensors.box_messages import BoxList
from pcd_ros.sensors.camera import Camera, CameraReader
from pcd_ros.sensors.clouds import decode_cloud
from pcd_ros.sensors.depth_images import decode_depth
from pcd_ros.sensors.headers import list_head
from pcd_ros.sensors.images import BitDepth, decode_image
from pcd_ros.sensors.laser_scans import LASER_SCAN, decode_scan
from pcd_ros.sensors.limits import MAX_OBJECTS, require_at_most
from pcd_ros.sensors.motion import MotionReader, decode_fix
from pcd_ros.sensors.notes import Notes
from pcd_ros.sensors.objects import BoxReader
from pcd_ros.sensors.packed_clouds import COMPRESSED_CLOUD, LIVOX_TYPES, decode_compressed_cloud, decode_livox
from pcd_ros.sensors.radar import decode_radar_cloud, decode_radar_scan, decode_radar_tracks, is_radar_cloud
from pcd_ros.sensors.topic_names import named_corrected, named_rectified
from pcd_ros.sensors.transforms import decode_links
from pcd_ros.sensors.types import (
    Cloud,
    Detections,
    Fix,
    Frame,
    ImageReferences,
    Links,
    Motion,
    Objects,
    RadarReturns,
    Role,
)
from pcd_ros.sensors.video import VIDEO_TYPES, VideoReader, is_video
from pcd_ros.settings import Settings

Stamped = Frame | Camera | Cloud | RadarReturns | Motion | Fix | Detections | Objects | ImageReferences

CLOUD = "sensor_msgs/msg/PointCloud2"
PICTURES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


class Readers:
    """What decoding one topic carries over from one message to the next."""

    def __init__(self, settings: Settings) -> None:
        self.notes = Notes()
        self.depth = BitDepth(settings.inputs.image_bits)
        self.camera = CameraReader()
        self.video = VideoReader()
        self.motion = MotionReader()
        self.boxes = BoxReader(settings, self.notes)


@dataclass(frozen=True)
class Context:
    """What a decoder needs besides the packet."""

    readers: Readers
    rectified: bool  # of the topic's camera
    image_size: tuple[int, int] | None  # width and height; None until a message has told
    cameras: Collection[Camera] = ()  # the latest of each CameraInfo topic


Decoder = Callable[[Packet, Context], Stamped | Links | None]
BoxDecoder = Callable[[Packet], BoxList]


def _image(packet: Packet, context: Context) -> Frame | None:
    if is_video(packet):
        return context.readers.video.decode(packet.message)
    return decode_image(packet.message, context.readers.depth)


def _camera(packet: Packet, context: Context) -> Camera:
    return context.readers.camera.decode(packet, context.rectified)


def _lidar(packet: Packet, context: Context) -> Cloud:
    if packet.type_name in LIVOX_TYPES:
        cloud = decode_livox(packet.raw)
    elif packet.type_name in PICTURES:
        cloud = decode_depth(packet.message, context.cameras, named_rectified(packet.topic))
    elif is_radar_cloud(packet.message):
        raise InputError("the cloud is a radar's, not a LiDAR's; name it under inputs.radar")
    else:
        cloud = (decode_cloud if packet.type_name == CLOUD else decode_compressed_cloud)(packet.message)
    if not len(cloud.points):  # a working LiDAR has the road at least
        raise InputError("the cloud has no points")
    return replace(cloud, is_corrected=named_corrected(packet.topic))


def _scan(packet: Packet, _: Context) -> Cloud:
    scan = decode_scan(packet.message)
    if not len(scan.points):  # a covered scanner may say of every beam that it met nothing
        raise InputError("the scan has no returns")
    return scan


def _motion(packet: Packet, context: Context) -> Motion:
    return context.readers.motion.decode(packet.message)


def _short(packet: Packet) -> Packet:
    """A packet that is a header and a list, unless the list is too long to build an object for each item."""
    require_at_most(list_head(packet.raw).length, MAX_OBJECTS, "objects in a message")
    return packet


def _of_message(read: Callable[[Any], BoxList]) -> BoxDecoder:
    return lambda packet: read(packet.message)


def _detections(read: BoxDecoder) -> Decoder:
    return lambda packet, context: context.readers.boxes.detections(read(_short(packet)), context.image_size)


def _objects(read: BoxDecoder) -> Decoder:
    return lambda packet, context: context.readers.boxes.objects(read(_short(packet)))


def _detections_3d(read: BoxDecoder) -> Decoder:
    return lambda packet, context: context.readers.boxes.detections_3d(read(_short(packet)))


def _object_cloud(packet: Packet, context: Context) -> Objects:
    return context.readers.boxes.detections_3d(radar_objects.read_object_cloud(packet.message))


def _solid_boxes(decoder_of: Callable[[BoxDecoder], Decoder]) -> dict[str, Decoder]:
    return {"vision_msgs/msg/Detection3DArray": decoder_of(vision_lists.read_vision_3d)} | _each(
        "autoware_perception_msgs autoware_auto_perception_msgs",
        "DetectedObjects TrackedObjects PredictedObjects",
        decoder_of(_of_message(box_messages.read_autoware_objects)),
    )


def _each(packages: str, names: str, decoder: Decoder) -> dict[str, Decoder]:
    return {f"{package}/msg/{name}": decoder for package in packages.split() for name in names.split()}


DECODERS: dict[Role, dict[str, Decoder]] = {
    Role.IMAGE: dict.fromkeys((*PICTURES, *VIDEO_TYPES), _image),
    Role.CAMERA_INFO: {"sensor_msgs/msg/CameraInfo": _camera},
    Role.LIDAR: dict.fromkeys((CLOUD, COMPRESSED_CLOUD, *LIVOX_TYPES, *PICTURES), _lidar) | {LASER_SCAN: _scan},
    Role.RADAR: {
        "radar_msgs/msg/RadarScan": lambda packet, _: decode_radar_scan(packet.raw),
        "radar_msgs/msg/RadarTracks": lambda packet, _: decode_radar_tracks(_short(packet).message),
        CLOUD: lambda packet, _: decode_radar_cloud(packet.message),
    },
    Role.MOTION: {
        "nav_msgs/msg/Odometry": _motion,
        **_each("geometry_msgs", "TwistStamped TwistWithCovarianceStamped Twist", _motion),
        **_each("autoware_vehicle_msgs autoware_auto_vehicle_msgs", "VelocityReport", _motion),
    },
    Role.POSITION: {"sensor_msgs/msg/NavSatFix": lambda packet, _: decode_fix(packet.message)},
    Role.TF: {"tf2_msgs/msg/TFMessage": lambda packet, _: decode_links(packet.message, False, packet.time)},
    Role.TF_STATIC: {"tf2_msgs/msg/TFMessage": lambda packet, _: decode_links(packet.message, True, packet.time)},
    Role.DETECTIONS: {
        "vision_msgs/msg/Detection2DArray": _detections(vision_lists.read_vision_2d),
        "tier4_perception_msgs/msg/DetectedObjectsWithFeature": _detections(
            _of_message(box_messages.read_autoware_rois)
        ),
        **_each("yolo_msgs yolov8_msgs", "DetectionArray", _detections(_of_message(box_messages.read_yolo))),
    },
    Role.DETECTIONS_3D: {
        **_solid_boxes(_detections_3d),
        "radar_msgs/msg/RadarTracks": _detections_3d(_of_message(radar_objects.read_radar_tracks)),
        CLOUD: _object_cloud,
    },
    Role.OBJECTS: _solid_boxes(_objects),
    Role.REFERENCES: {
        "pcd_ros/msg/ReferenceArray": lambda packet, context: context.readers.boxes.references(_short(packet).message)
    },
}
