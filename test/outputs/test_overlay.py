import numpy as np

from pcd_ros.outputs import overlay
from pcd_ros.scoring.types import ReferenceView
from pcd_ros.sensors.types import Detections


def test_each_outcome_has_its_colour_and_the_image_is_left_alone():
    image = np.zeros((300, 640, 3), np.uint8)
    image.flags.writeable = False
    boxes = np.array([[20.0, 20, 90, 90], [20, 200, 60, 240]])
    detections = Detections(0, "", boxes, np.array([0.9, 0.1]), np.array(["vehicle"] * 2))
    references = [
        ReferenceView(1, "vehicle", 20, (25, 25, 95, 95), 0, 0.8, ""),
        ReferenceView(2, "vehicle", 90, (300, 25, 320, 45), -1, 0, ""),
        ReferenceView(3, "", 5, (500, 25, 1e12, 1e12), -1, 0, "cut by the border"),
    ]
    picture = overlay.draw(image, detections, references)
    colours = [tuple(picture[row, column]) for row, column in ((20, 50), (25, 50), (25, 310), (25, 550), (200, 40))]
    assert colours == [overlay.DETECTION, overlay.FOUND, overlay.MISSED, overlay.UNSCORED, (0, 0, 0)]


def test_a_crowd_has_every_box_and_captions_for_the_nearest_only(monkeypatch):
    written = []
    monkeypatch.setattr(overlay.cv2, "putText", lambda picture, text, *_: written.append(text))
    crowd = [ReferenceView(n, "vehicle", 1000 - n, (n, 5, n + 9, 20), -1, 0, "") for n in range(1000)]
    nothing = Detections(0, "", np.zeros((0, 4)), np.zeros(0), np.zeros(0, str))
    picture = overlay.draw(np.zeros((300, 1100, 3), np.uint8), nothing, crowd)
    assert (picture[5, :1000] == overlay.MISSED).all()
    assert [text.split()[0] for text in written] == [f"#{999 - n}" for n in range(overlay.MOST_CAPTIONS)]
