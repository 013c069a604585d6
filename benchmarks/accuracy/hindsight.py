"""Hindsight, 3D detectors and ghosts against KITTI's labels: python -m benchmarks.accuracy.hindsight [TABLE ...]

The log's sequences are numbered from 0. The method was tuned on the even ones, and the odd ones are held out.
"""

import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from benchmarks.accuracy.real_range import driven
from benchmarks.timing import DATA
from pcd_ros import boxes
from pcd_ros.assignment import match
from pcd_ros.outputs import topics
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import IGNORE, read_labels
from pcd_ros.samples import Samples
from pcd_ros.scoring.boxes.frames import FARTHEST_OFF
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.steps import QualityStep
from pcd_ros.tools.evaluation.labelled import rows_at, score_labels

BAGS = DATA / "bags"
YOLOX, TRUTH = "/yolox/detections", "/truth/objects"
SOLID = {"PointRCNN": "/lidar/objects", "PV-RCNN": "/pvrcnn/objects"}
EDGES = [0, 10, 20, 25, 30, 40, 50, 60, 70, np.inf]
FEWEST_LABELS = 300
TARGET = (-0.20, 0.08)
GHOST_CONFIDENCE, GHOST_DISTANCE = 0.5, 50.0
PARTS = {"held out": (1,), "all": (0, 1)}


@cache
def log():
    """Both bags' topics, their decoded (time, topic, data) in order, and the labels."""
    found, events = {}, []
    for name, own in {"kitti_log": SOLID["PointRCNN"], "kitti_stack": SOLID["PV-RCNN"]}.items():
        settings = Settings(inputs={"detections": YOLOX, "objects": TRUTH})
        with Bag(BAGS / name) as bag:
            selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
            roles, intake = (
                ({} if found else selection.roles) | {own: Role.OBJECTS},
                Intake(settings, selection.cameras),
            )
            events += [(each.time, each.topic, intake.decode(roles[each.topic], each)) for each in bag.packets(roles)]
            found |= bag.topics
    labels = read_labels(BAGS / "kitti_log.labels.csv")
    return found, sorted(events, key=lambda event: event[0]), labels[labels.time.argsort(kind="stable")]


@cache
def frames(topic):
    return {round(data.stamp, 2): data for _, name, data in log()[1] if name == topic}


def is_of(part, time):
    times = np.unique(log()[2].time)
    return np.isin(np.searchsorted(times[1:][np.diff(times) > 1.9] - 0.05, time) % 2, PARTS[part])


def scored(change=lambda topic, data: data, **inputs):
    """The quality stage's (time, report) pairs."""
    types, events, _ = log()
    settings = Settings(inputs=inputs)
    selection, step = (
        choose_inputs(types, settings.inputs, {}.get),
        QualityStep(settings, events[0][0], topics.absolute),
    )
    step.expect(selection)
    read = ((now, topic, change(topic, data)) for now, topic, data in events if topic in selection.roles)
    reports = [(now, report) for now, topic, data in read for report in step.receive(topic, data, now)]
    return reports + [(events[-1][0], report) for report in step.finish(events[-1][0])]


@cache
def witnessed(topic):
    return scored(detections_3d=topic, detections=YOLOX)


def places(objects):
    return objects.pose[:, 0, 3] + 1j * objects.pose[:, 1, 3]


def without(objects, dropped):
    return replace(objects, **{key: each[~dropped] for key, each in vars(objects).items() if np.ndim(each)})


def labelled_3d(topic):
    """A sample for each scorable label, by the 3D label of the same id."""
    labels, parts = log()[2], []
    for stamp, found in frames(topic).items():
        truth, here = frames(TRUTH)[stamp], labels[rows_at(labels.time, stamp)]
        if here.scorable.any():
            closeness = np.maximum(1 - np.abs(places(truth)[:, None] - places(found)) / FARTHEST_OFF, 0)
            gain = closeness * (truth.class_name[:, None] == found.class_name) * (found.score if closeness.size else 1)
            matched = zip(truth.name.astype(int), gain, match(gain), strict=True)
            quality, here = {name: row[at] if at >= 0 else 0.0 for name, row, at in matched}, here[here.scorable]
            columns = {"time": stamp, "track": here.track, "class_name": here.class_name}
            parts.append(Samples.of(here.distance, [quality[each] for each in here.track], **columns))
    return Samples.join(parts)


def print_shares(title, reports, labelled):
    samples = Samples.join([report.samples for _, report in reports])
    for part in PARTS:
        tables = [each[is_of(part, each.time)] for each in (samples[samples.evidence], labelled)]
        for name in ("vehicle", "pedestrian"):
            threshold, cells = Settings().rules_of(name)["braking"].quality, []
            for low, high in pairwise(EDGES):
                of_class = (each.of_class(name) for each in tables)
                ours, theirs = (each.quality[(each.distance >= low) & (each.distance < high)] for each in of_class)
                if len(theirs) < FEWEST_LABELS or not len(ours):
                    cells.append("" if len(theirs) < FEWEST_LABELS else "no sample")
                    continue
                error = np.mean(ours > threshold) - np.mean(theirs > threshold)
                cells.append(f"{error:+.2f}" if TARGET[0] <= round(error, 2) <= TARGET[1] else f"**{error:+.2f}**")
            print(f"| {title} | {part} | {name} | {' | '.join(cells)} |", flush=True)


def shares():
    print("\nThe share of good frames less the labelled one, by the distance at which each band begins\n")
    print(f"| Detector | Sequences | Class | {' | '.join(map(str, EDGES[:-1]))} |\n" + "|---" * (len(EDGES) + 2) + "|")
    labelled = score_labels(log()[2], list(frames(YOLOX).values()))
    print_shares("YOLOX against PointRCNN", scored(detections=YOLOX, objects=SOLID["PointRCNN"]), labelled)
    for name, topic in SOLID.items():
        print_shares(f"{name}, YOLOX as witness", witnessed(topic), labelled_3d(topic))


def ghosts():
    print("\n| Detector | Sequences | Boxes on no label | Ghosts on no label | Found | Outside the ignored regions |")
    print("|---" * 6 + "|")
    labels, camera = log()[2], frames("/camera/camera_info")
    for name, topic in SOLID.items():
        refuted = {(round(each.time, 2), round(each.x, 1)) for _, report in witnessed(topic) for each in report.refuted}
        rows = []
        for stamp, found in frames(topic).items():
            if len(found.size):
                here = labels[rows_at(labels.time, stamp)]
                is_off = np.abs(places(found)[:, None] - places(frames(TRUTH)[stamp])).min(axis=1, initial=9) > 2
                middle = np.tile(pixels_of(found, camera[stamp]), 2) + np.array([-1, -1, 1, 1])
                is_ignored = boxes.intersection(middle, here.box[here.class_name == IGNORE]).any(axis=1)
                counts = (found.score > GHOST_CONFIDENCE) & (np.abs(places(found)) < GHOST_DISTANCE)
                is_ghost = [(stamp, round(x, 1)) in refuted for x in places(found).real.tolist()]
                table = np.column_stack([np.full(len(is_off), stamp), is_off, is_ghost, is_ignored])
                rows.append(table[counts & (found.class_name != "")])
        every = np.concatenate(rows)
        for part in PARTS:
            off, ghost, ignored = every[is_of(part, every[:, 0]), 1:].T.astype(bool)
            outside = f"{off[ghost & ~ignored].mean():.0%}; {ghost[off & ~ignored].mean():.0%}"
            print(f"| {name} | {part} | {off.sum()} | {off[ghost].mean():.0%} | {ghost[off].mean():.0%} | {outside} |")


def pixels_of(objects, camera):
    mount = next(data for _, topic, data in log()[1] if topic == "/tf_static").links[0].parent_from_child
    return np.nan_to_num(camera.project((np.linalg.inv(mount) @ objects.pose)[:, :3, 3]))


def blind():
    def a_third_of_the_cars(objects):
        truth = frames(TRUTH)[round(objects.stamp, 2)]
        lost = places(truth)[(truth.class_name == "vehicle") & (truth.name.astype(int) % 3 == 0)]
        return np.abs(places(objects)[:, None] - lost).min(axis=1, initial=9) < FARTHEST_OFF

    def not_in_the_image(objects):
        stamp = round(objects.stamp, 2)
        middle = np.tile(pixels_of(objects, frames("/camera/camera_info")[stamp]), 2) + np.array([-1, -1, 1, 1])
        return ~boxes.intersection(middle, frames(YOLOX)[stamp].box).any(axis=1)

    def dropping(topic, which):
        return lambda name, data: without(data, which(data)) if name == topic else data

    print("\n| Drive | Vehicles' range: median | Longest | Time unassured |\n" + "|---" * 4 + "|")
    for name, topic in SOLID.items():
        print_range(name, witnessed(topic))
        reports = scored(dropping(topic, a_third_of_the_cars), detections_3d=topic, detections=YOLOX)
        print_range(f"{name}, a third of the cars never found", reports)
    topic = SOLID["PointRCNN"]
    print_range(
        "YOLOX against objects fused with it",
        scored(dropping(topic, not_in_the_image), detections=YOLOX, objects=topic),
    )


def print_range(title, reports):
    envelopes = driven(reports, Settings())[1]
    ranges = [
        each.assured_range
        for envelope in envelopes
        for each in envelope.estimates
        if (each.class_name, each.rule) == ("vehicle", "braking")
    ]
    unassured = np.mean([bool(report.unassured) for _, report in reports])
    print(f"| {title} | {np.median(ranges):.0f} m | {max(ranges):.0f} m | {unassured:.0%} |", flush=True)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (shares, ghosts, blind)}
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()
