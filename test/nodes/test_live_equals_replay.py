"""Two cameras in one chain: a bag played slowly over DDS gives the samples of its replay."""

import time

import numpy as np
import pytest
from pcd_ros.msg import Coverage, QualityReport
from sensor_msgs.msg import Image
from support.detector import detr_model
from support.replays import BETWEEN_TWO_CARS, FRONT, REAR, pcd
from support.ros import Domain, wait_for

from pcd_ros.messages import seconds_of
from pcd_ros.recordings.tables import read_samples
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario

CAR = 3  # COCO's id


def test_a_bag_played_slowly_gives_the_samples_of_its_replay(tmp_path):
    write_bag(Scenario.model_validate(BETWEEN_TWO_CARS), tmp_path / "bag")
    model = detr_model(tmp_path / "model.onnx", [({CAR: 0.9}, (0.72, 0.57, 0.2, 0.2))], shape=(1, 3, 180, 320))
    inputs = f"{{image: [{FRONT}, {REAR}], detections: [/camera/front/detections, none], lidar: /lidar/points}}"
    (tmp_path / "s.yaml").write_text(f"inputs: {inputs}\ndetector: {{model: {model}, threads: 1}}")
    assert pcd("replay", tmp_path / "bag", "--out", tmp_path / "out", "--config", tmp_path / "s.yaml") == 0
    replayed = read_samples(tmp_path / "out" / "samples.csv")
    assert all((replayed.quality[replayed.camera == camera] > 0.2).sum() >= 8 for camera in (FRONT, REAR))

    with Domain(tmp_path) as domain:
        reports, overlay = domain.listen("/pcd/samples", QualityReport, 500), f"/pcd/cameras{REAR}/overlay"
        domain.listen("/pcd/coverage", Coverage)
        domain.listen(overlay, Image)
        domain.pcd("run", "--config", "s.yaml", "--use-sim-time")
        for topic in ("/pcd/samples", "/pcd/coverage"):
            domain.next(topic)
        wait_for(lambda: domain.node.count_publishers("/pcd/image_health"), "the detector node")
        assert domain.pcd("play", "bag", "--wait", "--rate", 0.7).wait(60) == 0
        ended = time.monotonic()
        domain.next("/pcd/samples", after=ended + 0.5)
        assert domain.next(overlay, after=0)[1].header.frame_id.startswith("rear")
        domain.next("/pcd/coverage", lambda around: {FRONT, REAR} <= {each.camera for each in around.sectors}, after=0)

    columns = ("camera", "time", "distance", "quality")
    live = sorted(row for _, each in reports for row in zip(*(getattr(each.samples, n) for n in columns), strict=True))
    # On a busy machine the detector may still pass a frame over.
    judged = {(each.camera, round(seconds_of(each.header.stamp), 3)) for _, each in reports if each.is_frame}
    all_rows = sorted(zip(*(getattr(replayed, name) for name in columns), strict=True))
    expected = [row for row in all_rows if (row[0], round(row[1], 3)) in judged]
    assert len(expected) >= 0.8 * len(all_rows)
    assert [row[0] for row in live] == [row[0] for row in expected]
    assert np.array([row[1:] for row in live]) == pytest.approx(
        np.array([row[1:] for row in expected]), abs=1e-3, rel=0
    )
