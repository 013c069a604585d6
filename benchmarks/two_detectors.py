"""One generated drive as two detectors see it."""

from dataclasses import replace

import numpy as np

from pcd_ros.samples import Samples

FRAMES = 30  # of each object


def traffic(objects: int, seed: int = 0, classes: tuple[str, ...] = ("vehicle",)) -> Samples:
    """An object a second, each in a lane of its own in the image, closing in from up to 100 m. None is detected yet."""
    random = np.random.default_rng(seed)
    track, step = np.divmod(np.arange(objects * FRAMES), FRAMES)
    distance = random.uniform(40, 100, objects)[track] * (1 - 0.85 * step / FRAMES)
    left, height = random.uniform(0, 1200, objects)[track], random.choice([1.5, 3.2], objects, p=[0.75, 0.25])[track]
    box = np.column_stack([left, np.full(len(left), 300.0), left + 1800 / distance, 300 + 1000 * height / distance])
    time, name = 1.7e9 + track + step / 10, np.array(classes)[track % len(classes)]
    bearing = (600 - left) / 1200
    return Samples.of(distance, 0.0, time=time, track=track, class_name=name, box=box, height=height, bearing=bearing)


def detected(objects: Samples, seed: int, reach: float = 60.0) -> Samples:
    """By a detector that has luck of its own with each object and each frame, and never finds one object in 30."""
    random, count = np.random.default_rng([seed, 1]), objects.track.max() + 1
    luck = random.normal(0, 0.8, count)[objects.track] + random.normal(0, 0.5, len(objects))
    confidence = 1 / (1 + np.exp((objects.distance - reach) / 10 - luck))
    confidence *= (confidence > 0.1) & (random.random(count) > 1 / 30)[objects.track]
    iou = random.uniform(0.8, 0.95, len(objects)) * (confidence > 0)
    return replace(objects, iou=iou, confidence=confidence, quality=iou * confidence)


def scaled(samples: Samples, factor: float) -> Samples:
    """With every confidence times `factor`."""
    return replace(samples, confidence=samples.confidence * factor, quality=samples.quality * factor)
