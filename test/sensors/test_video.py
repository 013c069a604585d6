"""Video topics give each picture under its own stamp."""

import sys
from fractions import Fraction

import numpy as np
import pytest
from support.sensors import STAMP, decode

from pcd_ros.messages import Packet, build, header, time_of
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Frame, Role
from pcd_ros.settings import Settings
from pcd_ros.steps import CameraStep

av = pytest.importorskip("av")

FRAMES, KEY_FRAME_EVERY = 12, 6


def picture(number):
    return np.full((64, 96, 3), (20 + 15 * number, 120, 200), np.uint8)


def encoded(encoder, b_frames=0):
    """The stamp and the bytes of each packet, in the order of sending."""
    codec = av.CodecContext.create(encoder, "w")
    codec.width, codec.height, codec.pix_fmt, codec.time_base = 96, 64, "yuv420p", Fraction(1, 8)
    shape = f"keyint={KEY_FRAME_EVERY}:bframes={b_frames}:b-adapt=0:scenecut=0:qp=5:open-gop=0"
    codec.options = {"x264-params": shape} if encoder == "libx264" else {"x265-params": f"{shape}:log-level=none"}
    packets = []
    for number in range(FRAMES):
        frame = av.VideoFrame.from_ndarray(picture(number), format="bgr24")
        frame.pts = number
        packets += codec.encode(frame)
    return [(STAMP + each.pts / 8, np.frombuffer(bytes(each), np.uint8)) for each in packets + codec.encode()]


def foxglove(stamp, data, name):
    return build("foxglove_msgs/msg/CompressedVideo", timestamp=time_of(stamp), frame_id="c", data=data, format=name)


def ffmpeg(stamp, data, name):
    return build("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", header=header(stamp, "c"), data=data, encoding=name)


def isaac(stamp, data, name):
    return build("sensor_msgs/msg/CompressedImage", header=header(stamp, "c"), data=data, format=name)


def numbers_of(messages, intake):
    numbers = []
    for message in messages:
        packet = Packet.of("/topic", STAMP, message)
        if isinstance(frame := intake.decode(Role.IMAGE, packet), Frame):
            numbers.append(round((frame.stamp - STAMP) * 8))
            assert frame.frame_id == "c"
            assert np.abs(frame.bgr.astype(int) - picture(numbers[-1])).max() <= 5
    return numbers


@pytest.mark.parametrize(
    ("wrap", "encoder", "name"),
    [
        (foxglove, "libx264", "h264"),
        (foxglove, "libx265", "h265"),
        (ffmpeg, "libx264", "libx264"),
        (ffmpeg, "libx265", "hevc;yuv420p;bgr8;bayer_rggb8"),
        (isaac, "libx264", "h264"),
    ],
)
def test_each_packet_gives_its_frame_at_once_from_the_first_key_frame_on(wrap, encoder, name):
    messages = [wrap(*packet, name) for packet in encoded(encoder)]
    assert numbers_of(messages, Intake(Settings())) == list(range(FRAMES))
    late = Intake(Settings())
    assert numbers_of(messages[2:], late) == list(range(KEY_FRAME_EVERY, FRAMES))
    assert late.skipped == {"/topic: the video has had no key frame yet": KEY_FRAME_EVERY - 2}


def test_reordered_frames_keep_their_stamps():
    numbers = numbers_of([ffmpeg(*packet, "h264") for packet in encoded("libx264", 2)], Intake(Settings()))
    assert numbers == list(range(len(numbers)))
    assert len(numbers) >= FRAMES - 2


@pytest.mark.parametrize("wrap", [ffmpeg, foxglove])
def test_the_answer_to_a_reordered_frame_has_that_frames_header(wrap):
    intake, step, sent = Intake(Settings()), CameraStep(Settings(), "detector"), []
    step.expect([CameraTopics("/topic")])
    for stamp, data in encoded("libx264", 2):
        packet = Packet.of("/topic", STAMP, wrap(stamp, data, "h264"))
        if shot := step.receive(packet, intake.decode(Role.IMAGE, packet)):
            sent.append(shot.header)
    assert len(sent) >= FRAMES - 2
    assert sent == [header(STAMP + number / 8, "c") for number in range(len(sent))]


@pytest.mark.parametrize(("pixels", "scale"), [("yuv420p", np.uint8(1)), ("yuv420p10le", np.uint16(4))])
def test_a_bayer_mosaic_keeps_its_darkest_and_brightest_values(pixels, scale):
    blue, green, red = 5, 100, 250
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt, codec.options = 90, 64, pixels, {"qp": "0", "tune": "zerolatency"}
    frame = av.VideoFrame(90, 64, pixels)
    for plane in frame.planes:
        np.frombuffer(plane, scale.dtype)[:] = 128 * scale
    mosaic = np.frombuffer(frame.planes[0], scale.dtype).reshape(64, -1)
    mosaic[:, :90] = np.tile([[red, green], [green, blue]], (32, 45)) * scale
    (packet,) = codec.encode(frame)
    message = ffmpeg(STAMP, np.frombuffer(bytes(packet), np.uint8), f"h264;{pixels};bayer_rggb8;bayer_rggb8")
    assert np.array_equal(decode(Role.IMAGE, message).bgr, np.full((64, 90, 3), (blue, green, red)))


def test_the_stream_goes_on_after_damaged_and_empty_packets():
    messages = [foxglove(*packet, "h264") for packet in encoded("libx264")]
    messages[2:KEY_FRAME_EVERY] = [foxglove(STAMP, data, "h264") for data in ([], [1, 2, 3] * 20)]
    assert numbers_of(messages, Intake(Settings())) == [0, 1, *range(KEY_FRAME_EVERY, FRAMES)]


def test_an_unknown_codec_and_a_missing_library_are_named(monkeypatch):
    assert "'theora' is not supported" in decode(Role.IMAGE, foxglove(STAMP, [1], "theora"))
    monkeypatch.setitem(sys.modules, "av", None)
    assert "pip install av" in decode(Role.IMAGE, foxglove(STAMP, [1], "h264"))
