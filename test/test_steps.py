"""What the reports gain from the choice of topics and from their decoding."""

import numpy as np
import pytest
from support.sensors import STAMP, camera_info, street

from pcd_ros.envelope.types import Envelope
from pcd_ros.messages import Packet
from pcd_ros.outputs import topics
from pcd_ros.pipeline import Pipeline
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.settings import Settings
from pcd_ros.steps import QualityStep

IMAGE, INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"


def test_each_camera_is_told_of_its_own_missing_topic_though_their_names_are_alike():
    types = {"/a/image": IMAGE, "/b/image": IMAGE, "/c/image": IMAGE, "/c/info": INFO}
    images, infos = ["/a/image", "/b/image", "/c/image"], ["/info", "/info2", "/c/info"]
    settings = Settings(inputs={"image": images, "camera_info": infos})
    step = QualityStep(settings, 0.0, topics.absolute)
    step.expect(choose_inputs(types, settings.inputs, lambda _: None))
    told = {
        report.camera: [each.problem.partition(",")[0] for each in report.inputs if each.role == "camera_info"]
        for report in step.poll(0.0)
    }
    assert told == {
        "/a/image": ["inputs.camera_info names /info"],
        "/b/image": ["inputs.camera_info names /info2"],
        "/c/image": [],
    }


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"k": np.zeros(9), "p": np.zeros(12)}, "not calibrated"),
        ({"d": [0.0] * 12 + [-0.003, 0.002], "distortion_model": "rational_polynomial"}, "distortion"),
    ],
)
def test_a_camera_info_that_cannot_be_used_is_not_said_to_be_missing(fields, cause):
    packets = [
        Packet.of(topic, time, camera_info(time, **fields) if topic == "/front/camera_info" else message)
        for topic, time, message in street()
    ]
    settings, by_topic = Settings(inputs={"detections": "/boxes"}), {each.topic: each for each in packets}
    types = {topic: packet.type_name for topic, packet in by_topic.items()}
    selection = choose_inputs(types, settings.inputs, lambda topic: by_topic[topic].message)
    events = Pipeline(settings, selection, STAMP).run(packets)
    reasons = [each.data.reason for each in events if isinstance(each.data, Envelope)]
    assert cause in reasons[-1]
    assert not any("no CameraInfo has come" in reason for reason in reasons)
