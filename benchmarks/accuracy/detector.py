"""What int8 and the crop cost: labelled aPCD of the default detector against fp32 on the whole frame."""

import numpy as np

from benchmarks.timing import DATA
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.detector.views import Views
from pcd_ros.metric import evaluate
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Frame, Role
from pcd_ros.settings import Settings
from pcd_ros.tools.evaluation.labelled import score_labels

# The settings tried on each. Only the night camera has rows to spare: its lowest eighth is black.
BAGS = {"kitti_city": [{}], "night_highway": [{}, {"bonnet": 0.15}], "radar_snapshots": [{}]}


def labelled_samples(name, **detector):
    path, settings = DATA / "bags" / name, Settings(detector={"provider": "cpu", **detector})
    stage, views, intake, detections = DetectorStage(settings), Views(settings), Intake(settings), []
    with Bag(path) as bag:
        roles = choose_inputs(bag.topics, settings.inputs, bag.peek).roles
        topics = [topic for topic, role in roles.items() if role in (Role.IMAGE, Role.CAMERA_INFO, Role.TF_STATIC)]
        for packet in bag.packets(topics):
            data = intake.decode(roles[packet.topic], packet)
            if isinstance(data, Frame):
                detections.append(stage.detect(data, views.of(data)))
            elif data is not None:
                views.receive(data)
    return score_labels(read_labels(path.with_name(f"{path.name}.labels.csv")), detections)


def main():
    print("| Bag | Class | Samples | Mean quality, fp32 / ours | aPCD, fp32 / ours | Change |")
    print("|---" * 6 + "|")
    for bag, variants in BAGS.items():
        exact = labelled_samples(bag, precision="fp32", crop=False)
        for detector in variants:
            ours = labelled_samples(bag, **detector)
            title = ", ".join([f"`{bag}`", *(f"`{name}: {value}`" for name, value in detector.items())])
            for name in np.unique(exact.class_name):
                before, after = (samples.of_class(name) for samples in (exact, ours))
                old, new = (evaluate(each.distance, each.quality, each.track).apcd for each in (before, after))
                quality = f"{before.quality.mean():.3f} / {after.quality.mean():.3f}"
                print(
                    f"| {title} | {name} | {len(after)} | {quality} | {old:.1f} / {new:.1f} m | {new / old - 1:+.1%} |"
                )


if __name__ == "__main__":
    main()
