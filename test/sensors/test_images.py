"""Every encoding of a picture decodes to that picture."""

import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.sensors import STAMP, compressed, decode, image

from pcd_ros.messages import Packet
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings

ROWS, COLUMNS = np.mgrid[:48, :64]
PICTURE = np.dstack([40 + COLUMNS, 100 + ROWS, 250 - COLUMNS - ROWS]).astype(np.uint8)  # BGR, smooth
CHANNELS = {"bgr": [0, 1, 2], "rgb": [2, 1, 0], "bgra": [0, 1, 2, 0], "rgba": [2, 1, 0, 1], "mono": [2]}
PATTERNS = ["rggb", "bggr", "gbrg", "grbg"]


def bgr(message, intake=None):
    return decode(Role.IMAGE, message, intake).bgr


def error(message):
    return np.abs(bgr(message).astype(int) - PICTURE)[2:-2, 2:-2].max()


def mosaic(pattern):
    colour = np.array(["bgr".index(letter) for letter in pattern]).reshape(2, 2)
    return PICTURE[ROWS, COLUMNS, colour[ROWS % 2, COLUMNS % 2]]


@given(
    name=st.sampled_from(list(CHANNELS)),
    bits=st.sampled_from([8, 16]),
    size=st.tuples(st.integers(1, 20), st.integers(1, 20)),
    padding=st.integers(0, 9),
    big_endian=st.booleans(),
)
def test_colour_and_mono_of_any_depth_order_and_padding_are_exact(name, bits, size, padding, big_endian):
    picture = np.random.default_rng(0).integers(64, 256, (*size, 3), np.uint8)
    pixels = picture[..., CHANNELS[name]].astype(f"u{bits // 8}") * (257 if bits == 16 else 1)
    expected = picture[..., [2, 2, 2]] if name == "mono" else picture
    assert np.array_equal(bgr(image(pixels, f"{name}{bits}", padding, big_endian)), expected)


@pytest.mark.parametrize(("encoding", "name"), [("8UC1", "mono"), ("8UC3", "bgr"), ("8UC4", "bgra")])
def test_opencv_type_names(encoding, name):
    pixels = PICTURE[..., CHANNELS[name]]
    assert np.array_equal(bgr(image(pixels, encoding)), bgr(image(pixels, f"{name}8")))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_bayer_raw_and_compressed(pattern):
    narrow, wide = mosaic(pattern), mosaic(pattern).astype(np.uint16) << 8
    assert error(image(narrow, f"bayer_{pattern}8", padding=3)) <= 1
    assert error(image(wide, f"bayer_{pattern}16", big_endian=True)) <= 1
    assert error(compressed(cv2.imencode(".png", narrow)[1], f"bayer_{pattern}8; png compressed ")) <= 1
    assert error(compressed(cv2.imencode(".png", wide)[1], f"bayer_{pattern}16; png compressed ")) <= 1
    assert error(compressed(cv2.imencode(".jpg", narrow)[1], f"bayer_{pattern}8; jpeg compressed ")) <= 8


@pytest.mark.parametrize("encoding", ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21", "nv24"])
def test_yuv(encoding):
    bt601 = np.array([[0.098, 0.504, 0.257], [0.439, -0.291, -0.148], [-0.071, -0.368, 0.439]])
    y, u, v = np.moveaxis(np.round(PICTURE @ bt601.T + [16, 128, 128]).astype(np.uint8), 2, 0)
    colour = np.where(COLUMNS % 2, *((u, v) if encoding == "nv21" else (v, u)))
    if encoding == "nv24":
        message = image(np.vstack([y, np.dstack([u, v]).reshape(96, -1)]), encoding, height=48, step=2 * y.shape[1])
    elif encoding.startswith("nv"):
        message = image(np.vstack([y, colour[::2]]), encoding, padding=4, height=48)
    else:
        message = image(np.dstack([y, colour] if "yuy" in encoding else [colour, y]), encoding, padding=4)
    assert error(message) <= 4


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_camera_that_fills_only_the_low_bits_gives_the_same_picture_by_day_and_later_by_night(bits):
    intake, noise = Intake(Settings()), np.random.default_rng(0).integers(0, 1 << bits - 8, PICTURE.shape, np.uint16)
    for picture in (PICTURE, PICTURE // 32):
        assert np.array_equal(bgr(image((picture.astype(np.uint16) << bits - 8) + noise, "bgr16"), intake), picture)


@pytest.mark.parametrize("factor", [256, 257])
def test_a_dark_frame_widened_to_16_bits_stays_dark(factor):
    assert np.array_equal(bgr(image((PICTURE // 32).astype(np.uint16) * factor, "bgr16")), PICTURE // 32)


def test_stated_bits_hold_whatever_the_pixels_are():
    intake = Intake(Settings(inputs={"image_bits": 12}))
    assert bgr(image(np.array([[160, 65535]], np.uint16), "mono16"), intake)[0, :, 0].tolist() == [10, 255]


@pytest.mark.parametrize(
    ("stored", "suffix", "format"),
    [
        (PICTURE, ".jpg", "rgb8; jpeg compressed bgr8"),
        (PICTURE, ".jpg", ""),
        (PICTURE, ".png", "jpeg"),
        (PICTURE, ".png", "bayer_rggb8; png compressed bgr8"),
        (PICTURE[..., ::-1], ".png", "rgb8; png compressed rgb8"),
        (PICTURE[..., [0, 1, 2, 0]], ".png", "png"),
        (PICTURE.astype(np.uint16) * 257, ".png", "rgb16; png compressed bgr16"),
    ],
)
def test_jpeg_and_png(stored, suffix, format):
    assert error(compressed(cv2.imencode(suffix, stored)[1], format)) <= (5 if suffix == ".jpg" else 0)


def test_an_exif_rotation_is_ignored_because_the_calibration_is_for_the_sensor():
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PICTURE[..., ::-1]).save(file, "JPEG", exif=exif, quality=95)
    assert error(compressed(np.frombuffer(file.getvalue(), np.uint8), "jpeg")) <= 5


def test_bgr8_is_not_copied_and_its_size_may_change():
    intake = Intake(Settings())
    for picture in (PICTURE, PICTURE[:10, :20]):
        packet = Packet.of("/image", 0.0, image(picture, step=0))
        frame = intake.decode(Role.IMAGE, packet)
        assert (frame.stamp, frame.frame_id) == (STAMP, "camera")
        assert np.array_equal(frame.bgr, picture)
        assert np.shares_memory(frame.bgr, np.frombuffer(packet.raw, np.uint8))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image(PICTURE, "32FC1"), "encoding '32FC1'"),
        (image(PICTURE, height=49), "less data"),
        (image(PICTURE, height=0), "empty"),
        (image(PICTURE[:, :63, :2], "yuyv"), "even size"),
        (compressed([], "jpeg"), "not a JPEG or PNG"),
        (compressed([0, 0, 0, 1, 103], "tiff"), "not a JPEG or PNG"),
        (compressed(cv2.imencode(".png", PICTURE)[1][:100], "png"), "damaged"),
    ],
)
def test_an_unusable_image_is_named(message, cause):
    assert cause in decode(Role.IMAGE, message)
