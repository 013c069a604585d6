"""H.264, H.265, VP9 and AV1 camera topics, through PyAV."""

import re
from contextlib import suppress
from typing import Any

import cv2
import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.headers import UNREADABLE, exact_stamp, stamp_and_frame
from pcd_ros.sensors.images import BAYER
from pcd_ros.sensors.limits import MAX_PIXELS
from pcd_ros.sensors.types import Frame

VIDEO_TYPES = ("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo")
# FFmpeg's decoder, by what a message calls the codec. Older publishers give their encoder's name, as libx264.
_DECODERS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "vp9": "vp9", "libdav1d": "av1"}
_MOST_REORDERED = 64  # frames whose stamps are kept; a codec holds back at most 16


def is_video(packet: Packet) -> bool:
    """Whether an image topic's frames can only be decoded in order. Isaac ROS puts H.264 into a CompressedImage."""
    with suppress(*UNREADABLE):
        if packet.type_name == "sensor_msgs/msg/CompressedImage":
            return bool(_decoder_name(packet.message.format))
    return packet.type_name in VIDEO_TYPES


def _decoder_name(stated: str) -> str:
    """FFmpeg's decoder for a message's `format` or `encoding`; empty if that names no video codec."""
    return next((name for name, pattern in _DECODERS.items() if re.search(pattern, stated.lower())), "")


class VideoReader:
    """Decodes one topic of FFMPEGPacket, CompressedVideo or CompressedImage, with a frame in each message."""

    def __init__(self) -> None:
        self._stated = ""
        self._codec: Any = None
        self._started = False
        self._sent = 0
        # Of the frames in the decoder, by the number of their packet.
        self._headers: dict[int, tuple[float, str, tuple[int, int]]] = {}

    def decode(self, message: Any) -> Frame | None:
        """The frame that `message` completes. With B frames that is an earlier one, under its own stamp, or none."""
        try:
            import av
        except ImportError:
            raise InputError("video needs PyAV: pip install av") from None
        stated = message.format if hasattr(message, "format") else message.encoding
        if self._codec is None or stated != self._stated:
            if not _decoder_name(stated):
                raise InputError(f"the video format {stated!r} is not supported")
            self._codec, self._stated, self._started = av.CodecContext.create(_decoder_name(stated), "r"), stated, False
            self._codec.thread_type = "SLICE"  # a thread for each frame would delay every frame by as many
            self._codec.options = {"max_pixels": str(MAX_PIXELS), "max_frame_delay": "1"}
        if not len(message.data):  # FFmpeg would take it for the end of the stream
            raise InputError("the video packet is empty")
        packet = av.Packet(message.data.tobytes())
        packet.pts = self._remember(message)
        try:
            frames = [frame for frame in self._codec.decode(packet) if frame.pts in self._headers]
        except av.FFmpegError:
            if self._started:
                raise InputError("the video packet is damaged") from None
            frames = []
        self._started = self._started or any(frame.key_frame for frame in frames)
        if not self._started:
            raise InputError("the video has had no key frame yet")
        if not frames:
            return None
        stamp, frame_id, sent_as = self._headers.pop(frames[-1].pts)
        return Frame(stamp, frame_id, self._bgr(frames[-1]), sent_as)

    def _remember(self, message: Any) -> int:
        self._sent += 1
        self._headers[self._sent] = (*stamp_and_frame(message), exact_stamp(message))
        self._headers.pop(self._sent - _MOST_REORDERED, None)
        return self._sent

    def _bgr(self, frame: Any) -> np.ndarray:
        # ffmpeg_image_transport states "codec;pixel format;encoding given to the codec;original encoding".
        given = [*self._stated.lower().split(";"), "", ""][2]
        if (conversion := BAYER.get(given[: len("bayer_rggb")])) is not None:
            return cv2.cvtColor(_luma(frame), conversion)
        return np.asarray(frame.to_ndarray(format="bgr24"))


def _luma(frame: Any) -> np.ndarray:
    """The Y plane as it was coded, in 8 bits. A conversion to grey would stretch 16 to 235, and clip the rest."""
    plane, bits = frame.planes[0], frame.format.components[0].bits
    rows = np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16).reshape(plane.height, -1)
    return (rows[:, : plane.width] >> (bits - 8)).astype(np.uint8)
