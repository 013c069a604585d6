"""The objects of a table, and the profile of samples that were measured offline."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope import conditions
from pcd_ros.envelope.evidence.places import Trail
from pcd_ros.envelope.evidence.recorder import Recorder
from pcd_ros.envelope.evidence.rows import KEYS, OBJECT, ROWS, capped, thinned
from pcd_ros.envelope.profile.drives import as_drive, number_of_drive
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile, Stored
from pcd_ros.errors import InputError
from pcd_ros.metric.objects import TrackJoiner
from pcd_ros.samples import Samples
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings


class TableObjects:
    """Tells the objects of one camera in a table apart, from each other and from those of other tables."""

    def __init__(self) -> None:
        self._joiners: defaultdict[str, TrackJoiner] = defaultdict(TrackJoiner)  # by class
        self._digests: Counter[str] = Counter()

    def joined(self, samples: Samples) -> Samples:
        """The next rows with one track for each object, since a table's ids may keep changing."""
        track = samples.track.copy()
        for name in set(samples.class_name.tolist()):
            rows = samples.class_name == name
            of_class = samples if rows.all() else samples[rows]
            track[rows] = self._joiners[name].objects(of_class)
            self._digests[name] += int(np.rint(1e2 * of_class.distance + 1e4 * of_class.quality).sum())
        return replace(samples, track=track)

    def with_own_keys(self, condition: Condition) -> Condition:
        """Tables often share their times, so the keys of a table's objects are made to depend on all of its rows."""
        classes = {}
        for name, stored in condition.classes.items():
            evidence = stored.evidence.copy()
            evidence[OBJECT] = (evidence[OBJECT] + self._digests[name] % KEYS) % KEYS
            classes[name] = Stored(capped(evidence))
        return replace(condition, classes=classes)


def profile_of(samples: Samples, settings: Settings, camera: ImageHealth | None = None) -> Profile:
    """A profile of samples from one condition. `camera` is a typical frame of it, measured under the detector."""
    if camera is None and samples.quality.all():
        raise InputError(f"no profile can be made: {Cause.NO_MISSES.given().sentence}")
    samples, cameras = samples[samples.evidence], {}
    labels, label = np.unique(samples.class_name, return_inverse=True)
    samples = replace(samples, class_name=np.array([settings.class_of(name) for name in labels], str)[label])
    image = conditions.stored(conditions.conditions_of(camera)) if camera else None
    for topic in np.unique(samples.camera).tolist():
        objects, classes = TableObjects(), {}
        for name in settings.classes:
            if len(ours := samples[(samples.class_name == name) & (samples.camera == topic)]):
                ours = objects.joined(ours[ours.time.argsort(kind="stable")])
                classes[name] = Stored(thinned(Recorder(Trail()).evidence(ours, 0.0, 0.0, 0.0)[:ROWS]))
        identity = Identity.of(camera) if camera else Identity(topic=topic)
        cameras[identity] = [objects.with_own_keys(Condition(image, classes))]
    return as_drive(Profile(cameras), number_of_drive(samples, Profile())) if cameras else Profile()
