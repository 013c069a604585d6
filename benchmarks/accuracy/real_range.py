"""The range on kitti_log, with a profile from its other sequences: python -m benchmarks.accuracy.real_range"""

import itertools
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.timing import DATA
from pcd_ros.causes import Cause
from pcd_ros.envelope.profile import pool, write_profile
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.metric import evaluate
from pcd_ros.pipeline import Pipeline
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Detections
from pcd_ros.settings import Settings
from pcd_ros.tools.evaluation.labelled import score_labels
from pcd_ros.tools.report.falls import falls

BAG = DATA / "bags" / "kitti_log"
CLASSES = ("vehicle", "pedestrian")


def recorded(detector: str, objects: str):
    """The quality stage's (time, report) pairs, the labelled samples, and the times between sequences."""
    settings = Settings(inputs={"detections": f"/{detector}/detections", "objects": f"/{objects}/objects"})
    with Bag(BAG) as bag:
        selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
        events = Pipeline(settings, selection, bag.span[0]).run(bag.packets(selection.roles), bag.span[1])
        kept = [(each.time, each.data) for each in events if isinstance(each.data, QualityReport | Detections)]
    labels = read_labels(BAG.with_suffix(".labels.csv"), settings)
    labelled = score_labels(labels, [data for _, data in kept if isinstance(data, Detections)])
    times = np.unique(labels.time)
    return (
        [pair for pair in kept if isinstance(pair[1], QualityReport)],
        labelled,
        times[1:][np.diff(times) > 1.9] - 0.1,
    )


def driven(reports, settings):
    """The stage after these reports, and its envelopes at 10 Hz."""
    start = reports[0][0]
    stage, envelopes = EnvelopeStage(settings, start), []
    for now, report in reports:
        while (tick := start + len(envelopes) / 10) < now:
            envelopes.append(stage.update(tick))
        stage.add_report(report, now)
    return stage, envelopes


def labelled_pcd(labelled, name):
    samples, rule = labelled.of_class(name), Settings().rules_of(name)["braking"]
    return evaluate(samples.distance, samples.quality, samples.track).pcd(rule.quality, rule.probability)


def cut(reports, gaps):
    cuts = np.searchsorted([now for now, _ in reports], gaps)
    return [reports[first:last] for first, last in zip([0, *cuts], [*cuts, None], strict=True)]


def crossed(reports, gaps):
    """The envelopes of the whole log, cut at `gaps`. Each part is driven with a profile of the others."""
    parts = cut(reports, gaps)
    profiles = [driven(part, Settings())[0].profile() for part in parts]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "others.yaml"
        for index, part in enumerate(parts):
            write_profile(pool(profiles[:index] + profiles[index + 1 :]), path)
            yield driven(part, Settings(envelope={"profile": str(path)}))[1]


def summary(parts, labelled):
    vehicle, pedestrian = (labelled_pcd(labelled, name) for name in CLASSES)
    print(f"labelled PCD under braking: vehicles {vehicle:.1f} m, pedestrians {pedestrian:.1f} m")
    minutes = sum(map(len, parts)) / 600
    for title, pick, truth in [
        ("top level", lambda envelope: envelope, min(vehicle, pedestrian)),
        ("vehicles alone", lambda envelope: envelope.estimates[2], vehicle),
    ]:
        speeds = [np.array([pick(each).max_speed for each in part]) for part in parts]
        by_part = [np.array([pick(each).assured_range for each in part]) for part in parts]
        ranges = np.concatenate(by_part)
        print(
            f"{title}: may move {np.mean(np.concatenate(speeds) > 0):.0%}; median {np.median(ranges):.1f} m, "
            f"{np.median(ranges) / truth:.2f} of the PCD; above it {np.mean(ranges > truth):.1%}; "
            f"{sum(len(falls(each)) for each in by_part)} falls in {minutes:.1f} minutes"
        )
    envelopes = [each for part in parts for each in part]
    half = np.median([each.assured_range for each in envelopes]) / 2
    low = Counter(each.explanation.cause for each in envelopes if each.assured_range < half)
    for title, cause in {"in turns": Cause.PATH_LEAVES_VIEW, "for an obstacle": Cause.MISSED_OBSTACLE}.items():
        print(f"under half the median {title}: {low.pop(cause, 0) / 10:.1f} s")
    print(f"under half the median for any other cause: {low.total() / 10:.1f} s")
    print(f"{sum(part[-1].regime for part in parts)} regime changes")


def pooled_pairs(reports, gaps):
    """Of all pairs of stretches that each give the vehicles a range, how many keep one together."""
    parts, rules = cut(reports, gaps), list(Settings().rules_of("vehicle").values())
    singles = [driven(part, Settings())[0].profile() for part in parts]
    spans = [range(first, first + count) for count in (1, 2, 3) for first in range(len(parts) - count + 1)]
    profiles = {span: pool(singles[index] for index in span) for span in spans}

    def has_range(profile):
        return any(stored.fit(rules).result(2).assured_range for name, stored in profile.classes() if name == "vehicle")

    ranged = [span for span, profile in profiles.items() if has_range(profile)]
    pairs = [(one, other) for one, other in itertools.combinations(ranged, 2) if not set(one) & set(other)]
    kept = sum(has_range(pool([profiles[one], profiles[other]])) for one, other in pairs)
    print(f"\n{kept} of {len(pairs)} pairs of stretches that each have a range keep one when pooled")


if __name__ == "__main__":
    all_reports, all_labelled, between = recorded(*(sys.argv[1:] or ("yolox", "lidar")))
    thirds = np.linspace(all_reports[0][0], all_reports[-1][0], 4)[1:-1, None]
    for way, at in {"sequence": between, "third": between[np.abs(between - thirds).argmin(1)]}.items():
        print(f"\nEach {way} with a profile of the others")
        summary(list(crossed(all_reports, at)), all_labelled)
    pooled_pairs(all_reports, between)
