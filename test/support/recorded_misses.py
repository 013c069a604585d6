"""A small bag with its own reference boxes, whose detector loses the far cars after a while."""

import json

import cv2
import numpy as np
from support.bags import EPOCH, write_mcap

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet, build, header
from pcd_ros.outputs.pack import detections_message
from pcd_ros.sensors.types import Detections

CAMERA = "/camera/image/compressed"
RATE = 5  # Hz
MISSED_FROM = EPOCH + 20
STAYS = 4  # s, each car


def shade_of(stamp):
    """The grey of a frame's corner, which tells the frames apart."""
    return 100 + 3 * (round((stamp - EPOCH) * RATE) % 40)


def bag_with_misses(path, seconds=30):
    """Two cars a second close in from 60 m. After MISSED_FROM only those within 15 m are found."""
    random, packets = np.random.default_rng(0), []
    scenery = cv2.resize(random.integers(0, 255, (12, 20, 3), np.uint8), (320, 192), interpolation=cv2.INTER_NEAREST)
    for elapsed in np.arange(seconds * RATE) / RATE:
        stamp, head = EPOCH + elapsed, header(EPOCH + elapsed, "camera")
        picture = np.roll(scenery, round(elapsed * RATE), axis=1)
        picture[:16, :16] = shade_of(stamp)
        track = np.arange(max(int(2 * (elapsed - STAYS)) + 1, 0), int(2 * elapsed) + 1)
        distance = 60 - 13 * (elapsed - track / 2)
        left = 36.0 * (track % 8)
        box = np.column_stack([left, np.full(len(left), 80), left + 280 / distance, 80 + 280 / distance])
        seen = (stamp < MISSED_FROM) | (distance < 15)
        found = Detections(stamp, "camera", box[seen], np.full(seen.sum(), 0.9), np.full(seen.sum(), "car"))
        references = [
            {"track": each, "class_name": "vehicle", "distance": metres, "box": corners}
            for each, metres, corners in zip(track, distance, box, strict=True)
        ]
        data = cv2.imencode(".jpg", picture)[1]
        messages = {
            CAMERA: build("sensor_msgs/msg/CompressedImage", header=head, format="jpeg", data=data),
            "/references": build("pcd_ros/msg/ReferenceArray", header=head, references=references),
            "/detections": detections_message(found, head),
        }
        packets += [Packet.of(topic, stamp, message) for topic, message in messages.items()]
    return write_mcap(path, packets)


def replayed(bag, out, **settings):
    inputs = {"detections": "/detections", "references": "/references"}
    config = out.with_suffix(".yaml")
    config.write_text(json.dumps({"inputs": inputs, "required_classes": ["vehicle"]} | settings))
    assert main(["replay", str(bag), "--out", str(out), "--config", str(config)]) == 0
    return out
