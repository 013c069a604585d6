"""Points as the messages of Livox's driver, point_cloud_transport, a depth camera and a 2D scanner."""

import gzip

import DracoPy
import numpy as np
import zstandard
from support.sensors import cloud, xyz

from pcd_ros.definitions import parsed, store_of
from pcd_ros.messages import Packet, build, header

LIVOX = "livox_ros_driver2/msg/CustomMsg"
LIVOX_DEFINITION = (
    "std_msgs/Header header\nuint64 timebase\nuint32 point_num\nuint8 lidar_id\nuint8[3] rsvd\nCustomPoint[] points\n"
    f"{'=' * 80}\nMSG: livox_ros_driver2/CustomPoint\n"
    "uint32 offset_time\nfloat32 x\nfloat32 y\nfloat32 z\nuint8 reflectivity\nuint8 tag\nuint8 line\n"
)
_LIVOX_STORE = store_of(LIVOX, parsed(LIVOX, LIVOX_DEFINITION))


def livox(topic, stamp, points, frame_id="lidar", step=0):
    """A packet, in which each point is `step` nanoseconds after the one before."""
    types = _LIVOX_STORE.types
    each = [types["livox_ros_driver2/msg/CustomPoint"](at * step, *row, 9, 0, 1) for at, row in enumerate(points)]
    head = build("std_msgs/msg/Header", **header(stamp, frame_id))
    message = types[LIVOX](head, int(stamp * 1e9), len(each), 1, np.zeros(3, np.uint8), each)
    return Packet(topic, LIVOX, stamp, bytes(_LIVOX_STORE.serialize_cdr(message, LIVOX)), LIVOX_DEFINITION)


def packed(codec, stamp, points, data=None, **more):
    plain = cloud(xyz(points), stamp=stamp, **more)
    if data is None and codec == "draco":
        data = DracoPy.encode(np.float32(points), quantization_bits=16)
    elif data is None:
        data = (gzip if codec == "zlib" else zstandard).compress(plain.data.tobytes())
    same = {name: getattr(plain, name) for name in ("header", "height", "width", "fields", "point_step", "row_step")}
    data = np.frombuffer(data, np.uint8)
    return build("point_cloud_interfaces/msg/CompressedPointCloud2", **same, compressed_data=data, format=codec)


def laser_scan(stamp, ranges, first=-2.0, step=0.005, **fields):
    usual = {"angle_min": first, "angle_increment": step, "range_min": 0.05, "range_max": 30.0}
    return build("sensor_msgs/msg/LaserScan", header=header(stamp, "scanner"), ranges=ranges, **usual | fields)
