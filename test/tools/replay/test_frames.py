from fractions import Fraction

import numpy as np
import pytest
from support.bags import EPOCH, write_mcap

from pcd_ros.messages import Packet, build, time_of
from pcd_ros.recordings.bag import Bag
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.frames import images_at


@pytest.mark.parametrize("key_frame_every", [8, 1000])
def test_a_videos_frames_are_whole_however_far_back_their_key_frame_is(tmp_path, key_frame_every):
    av = pytest.importorskip("av")
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt, codec.time_base = 128, 48, "yuv420p", Fraction(1, 4)
    codec.options = {"x264-params": f"keyint={key_frame_every}:bframes=0:scenecut=0:qp=5"}
    encoded = []
    for number in range(120):
        picture = np.zeros((48, 128, 3), np.uint8)
        picture[:, :number] = 255
        frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
        frame.pts = number
        encoded += codec.encode(frame)
    packets = []
    for each in encoded + codec.encode():
        fields = {
            "timestamp": time_of(100 + each.pts / 4),
            "data": np.frombuffer(bytes(each), np.uint8),
            "format": "h264",
        }
        packets.append(Packet.of("/video", EPOCH + each.pts / 4, build("foxglove_msgs/msg/CompressedVideo", **fields)))
    summary = {"provenance": {"settings": Settings().model_dump(mode="json")}}
    with Bag(write_mcap(tmp_path / "bag.mcap", packets)) as bag:
        found = images_at(bag, summary, [("/video", 100 + number / 4) for number in (3, 61, 110)])
        white = {stamp: np.count_nonzero(frame.bgr[20, :, 0] > 128) for _, stamp, _, frame in found}
    assert white == {100 + number / 4: number for number in (3, 61, 110)}
