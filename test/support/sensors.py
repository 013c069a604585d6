"""Sensor messages as drivers publish them."""

import numpy as np

from pcd_ros.messages import Packet, build, header
from pcd_ros.sensors.intake import Intake
from pcd_ros.settings import Settings

STAMP = 1_700_000_000.25
DATATYPES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}
XYZ = {"x": ("f4", 0), "y": ("f4", 4), "z": ("f4", 8)}
K = np.array([[500.0, 0, 320], [0, 510, 180], [0, 0, 1]])
OPTICAL = (-0.5, 0.5, -0.5, 0.5)  # the quaternion of a camera that looks along x


def vector(values):
    return dict(zip("xyzw", values, strict=False))


def image(pixels, encoding="bgr8", padding=0, big_endian=False, stamp=STAMP, **fields):
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(rows.reshape(len(rows), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=255)
    size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    return build(
        "sensor_msgs/msg/Image",
        header=header(stamp, "camera"),
        encoding=encoding,
        is_bigendian=big_endian,
        data=rows,
        **size | fields,
    )


def compressed(data, format):
    return build("sensor_msgs/msg/CompressedImage", header=header(STAMP, "camera"), format=format, data=data)


def camera_info(stamp=STAMP, frame_id="camera", **fields):
    usual = {"width": 640, "height": 360, "k": K, "p": np.c_[K, np.zeros(3)], "distortion_model": "plumb_bob"}
    return build("sensor_msgs/msg/CameraInfo", header=header(stamp, frame_id), **usual | fields)


def cloud(columns, layout=XYZ, step=12, rows=1, padding=0, big_endian=False, stamp=STAMP, frame_id="lidar", **fields):
    """`columns` by field name, in a `layout` of (type, offset) by field name. Every other byte is 255."""
    width = len(columns["x"]) // rows
    data = np.full((rows, width * step + padding), 255, np.uint8)
    for name, values in columns.items():
        kind, offset = layout[name]
        dtype = np.dtype(">" + kind if big_endian else "<" + kind)
        if width:
            np.ndarray((rows, width), dtype, data, offset, (data.shape[1], step))[:] = np.reshape(values, (rows, -1))
    usual = {
        "fields": [{"name": n, "offset": at, "datatype": DATATYPES[t], "count": 1} for n, (t, at) in layout.items()],
        "height": rows,
        "width": width,
        "point_step": step,
        "row_step": data.shape[1],
        "is_bigendian": big_endian,
        "is_dense": True,
        "data": data,
    }
    return build("sensor_msgs/msg/PointCloud2", header=header(stamp, frame_id), **usual | fields)


def xyz(points):
    return dict(zip("xyz", np.reshape(points, (-1, 3)).T, strict=True))


def radar_cloud(points, stamp=STAMP, **speeds):
    layout = XYZ | {name: ("f4", 12 + 4 * number) for number, name in enumerate(speeds)}
    return cloud(xyz(points) | speeds, layout, 4 * len(layout), stamp=stamp, frame_id="radar")


def transform(parent, child, translation=(0, 0, 0), rotation=(0, 0, 0, 1), stamp=STAMP):
    return {
        "header": header(stamp, parent),
        "child_frame_id": child,
        "transform": {"translation": vector(translation), "rotation": vector(rotation)},
    }


def tf(*transforms):
    return build("tf2_msgs/msg/TFMessage", transforms=transforms)


def detection(label, score=0.9, centre=(50, 40), size=(20, 10), theta=0.0):
    return {
        "results": [{"hypothesis": {"class_id": label, "score": score}}],
        "bbox": {"center": {"position": vector(centre), "theta": theta}, "size_x": size[0], "size_y": size[1]},
    }


def detections(*items, stamp=STAMP):
    return build("vision_msgs/msg/Detection2DArray", header=header(stamp, "camera"), detections=items)


def decode(role, message, intake=None):
    """Through its bytes, as a node does. Why it was refused, if it was."""
    intake = intake or Intake(Settings())
    data = intake.decode(role, Packet.of("/topic", STAMP + 1, message))
    return intake.problems["/topic"] if data is None else data


def street(frames=20, lidar_clock=0.0, mounts=None, start=STAMP):
    """(topic, time, message) of a camera and a LiDAR at 10 Hz that face a wall, and a detector that sees a car."""
    random = np.random.default_rng(0)
    picture = random.integers(0, 255, (3, 4, 3), np.uint8).repeat(15, axis=0).repeat(20, axis=1)
    wall = np.c_[np.full(300, 20), random.uniform((-5, -2), 5, (300, 2))]
    road = np.c_[random.uniform((4, -5), (20, 5), (200, 2)), np.full(200, -2)]
    mounts = mounts or (transform("base_link", "lidar", (1, 0, 2)), transform("base_link", "camera", rotation=OPTICAL))
    yield "/tf_static", start, tf(*mounts)
    for stamp in start + np.arange(frames) / 10:
        yield "/front/image_raw", stamp, image(picture ^ random.integers(0, 4, picture.shape, np.uint8), stamp=stamp)
        yield "/front/camera_info", stamp, camera_info(stamp)
        yield "/points", stamp, cloud(xyz(np.r_[wall, road]), stamp=stamp + lidar_clock)
        yield "/boxes", stamp, detections(detection("car"), stamp=stamp)
