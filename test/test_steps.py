"""What the reports gain from the choice of topics and from their decoding."""

from pcd_ros.outputs import topics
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
