"""Image and CompressedImage to 8-bit BGR."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import JpegImagePlugin, PngImagePlugin

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.limits import MAX_PIXELS, require_at_most
from pcd_ros.sensors.types import Frame

# OpenCV names a Bayer pattern by its second row and column, ROS by its first.
BAYER = {
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_PLAIN: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
} | {name: (1, code) for name, code in BAYER.items()}
_BY_CHANNELS = {1: "mono", 3: "bgr", 4: "bgra"}  # what OpenCV means by an array with no stated colours
# Encoding: bytes per value, values per pixel, and OpenCV's conversion to BGR.
_ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    **{f"{name}{8 * size}": (size, *layout) for name, layout in _PLAIN.items() for size in (1, 2)},
    **{f"{8 * size}uc{count}": (size, *_PLAIN[name]) for count, name in _BY_CHANNELS.items() for size in (1, 2)},
    **dict.fromkeys(("uyvy", "yuv422"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": (1, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2BGR_NV21),
}
# Y, U and V to B, G and R as OpenCV converts NV12: BT.601 with Y from 16 to 235. It has no conversion for NV24.
_BT601 = np.array([[1.164, 2.018, 0.0], [1.164, -0.391, -0.813], [1.164, 0.0, 1.596]])
_BGR_FROM_YUV = np.c_[_BT601, _BT601 @ (-16, -128, -128)]
_HALF_AGAIN_AS_TALL = ("nv12", "nv21")  # their colour rows follow the brightness rows
_SENSOR_BITS = (10, 12, 14, 16)
_BEAMS, _COLUMNS = (16, 32, 64, 128), (512, 1024, 2048, 4096)  # of an Ouster
_HEADER_BYTES = 1 << 18  # a JPEG states its size after its EXIF and colour profile, 64 KiB each


class BitDepth:
    """How many bits of its 16-bit images one camera fills; no message says.

    Many leave 10 or 12 in the low end, which dividing by 256 would turn black. Stretching each frame would
    turn night into day instead, so the depth only ever grows.
    """

    def __init__(self, bits: int = 0) -> None:
        self._learning = not bits
        self.bits = bits or _SENSOR_BITS[0]

    def to_8_bits(self, values: np.ndarray) -> np.ndarray:
        """The top 8 of the bits in use."""
        if self._learning and self.bits < 16:
            self.bits = max(self.bits, _bits_in_use(values))
        elif self.bits < 16:
            values = np.minimum(values, (1 << self.bits) - 1)
        return np.right_shift(values, self.bits - 8, out=np.empty(values.shape, np.uint8), casting="unsafe")


def _bits_in_use(values: np.ndarray) -> int:
    some = values[::7, ::7]  # an odd stride meets every Bayer colour
    # A dark frame still shows that it was widened to 16 bits: its low byte is empty or repeats the high one.
    if some.min() < some.max() and not ((some & 0xFF).any() and (some % 257).any()):
        return 16
    brightest = int(values.max())
    return next(bits for bits in _SENSOR_BITS if brightest < 1 << bits)


def decode_image(message: Any, depth: BitDepth | None = None) -> Frame:
    """The frame in an Image or CompressedImage. Give the same `depth` for every frame of one camera."""
    if hasattr(message, "format"):
        values, conversion = _inflate(message)
    else:
        values, conversion = (_from_nv24(message), None) if message.encoding.lower() == "nv24" else _view(message)
    if values.itemsize == 2:
        values = (depth or BitDepth()).to_8_bits(values)
    try:
        bgr = values if conversion is None else cv2.cvtColor(values, conversion)
    except cv2.error:
        raise InputError("the image's size does not suit its encoding") from None
    return Frame(*stamp_and_frame(message), bgr)


def is_depth_image(message: Any) -> bool:
    """Whether an Image or CompressedImage holds distances (REP 118) rather than light."""
    encoding = (message.format if hasattr(message, "format") else message.encoding).lower()
    return encoding.startswith(("16uc1", "32fc1", "64fc1")) or "depth" in encoding


def is_lidar_panorama(width: int, height: int) -> bool:
    """Whether an image has a row for each beam of a spinning LiDAR, as those that an Ouster publishes."""
    return height in _BEAMS and width in _COLUMNS and width >= 4 * height


def _view(message: Any) -> tuple[np.ndarray, int | None]:
    """The pixels of an Image, not copied, and their conversion."""
    encoding = message.encoding.lower()
    if encoding not in _ENCODINGS:
        raise InputError(f"the image encoding {message.encoding!r} is not supported")
    size, channels, conversion = _ENCODINGS[encoding]
    rows, width = _size(message)
    planar = encoding in _HALF_AGAIN_AS_TALL
    if ((planar or channels == 2) and width % 2) or (planar and rows % 2):  # older OpenCV would read past the end
        raise InputError("a YUV image needs an even size")
    return rows_of(message, f"u{size}", channels, rows // 2 if planar else 0), conversion


def rows_of(message: Any, kind: str, channels: int = 1, more_rows: int = 0) -> np.ndarray:
    """An Image's data as (rows, width, channels) values of a NumPy `kind`, not copied."""
    (rows, width), dtype = _size(message), np.dtype((">" if message.is_bigendian else "<") + kind)
    rows, size = rows + more_rows, dtype.itemsize
    row_size = width * channels * size
    # Hand-written publishers leave the step 0 or give it in pixels, and older ones count two channels in NV21.
    step = row_size if len(message.data) == rows * row_size else max(message.step, row_size)
    if len(message.data) < (rows - 1) * step + row_size:
        raise InputError("the image has less data than its size needs")
    return np.ndarray((rows, width, channels), dtype, message.data, 0, (step, channels * size, size))


def _from_nv24(message: Any) -> np.ndarray:
    """A plane of Y, then one of U and V with rows twice as long. Publishers disagree on the step, so it is not used."""
    rows, width = _size(message)
    step = len(message.data) // (3 * rows)
    if step < width:
        raise InputError("the image has less data than its size needs")
    luma = np.ndarray((rows, width), np.uint8, message.data, 0, (step, 1))
    chroma = np.ndarray((rows, width, 2), np.uint8, message.data, rows * step, (2 * step, 2, 1))
    return cv2.transform(cv2.merge([luma, chroma]), _BGR_FROM_YUV)


def _size(message: Any) -> tuple[int, int]:
    require_at_most(message.height * message.width, MAX_PIXELS, "pixels in an image")
    if not message.height or not message.width:
        raise InputError("the image is empty")
    return message.height, message.width


def unpacked(data: np.ndarray) -> np.ndarray:
    """The pixels of a JPEG or PNG file."""
    width, height = _stated_size(data)
    require_at_most(width * height, MAX_PIXELS, "pixels in an image")
    values = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)  # which also leaves an EXIF rotation unapplied
    if values is None:
        raise InputError("the compressed image is damaged")
    return values


def _inflate(message: Any) -> tuple[np.ndarray, int | None]:
    """The pixels of a CompressedImage, and their conversion."""
    values = unpacked(message.data)
    channels = 1 if values.ndim == 2 else values.shape[2]
    # The format is "<original encoding>; <codec> compressed <stored encoding>". As image_transport reads it, a
    # Bayer mosaic is stored as it is, and a stored `rgb` has its red where the codec has blue.
    original, _, stored = message.format.lower().partition(";")
    if channels == 1 and (pattern := original[: len("bayer_rggb")]) in BAYER:
        return values, BAYER[pattern]
    if channels == 3 and "compressed rgb" in stored:
        return values, cv2.COLOR_RGB2BGR
    return values, _PLAIN[_BY_CHANNELS[channels]][1]


def _stated_size(data: np.ndarray) -> tuple[int, int]:
    """Width and height from the file's header: a small file can unpack to gigabytes."""
    head = data[:_HEADER_BYTES].tobytes()
    reader = PngImagePlugin.PngImageFile if head.startswith(b"\x89PNG") else JpegImagePlugin.JpegImageFile
    try:
        return reader(io.BytesIO(head)).size
    except (SyntaxError, OSError, ValueError):
        raise InputError("the compressed image is not a JPEG or PNG") from None
