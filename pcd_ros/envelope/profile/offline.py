"""The profile of samples that were measured offline."""

from __future__ import annotations

import numpy as np

from pcd_ros.envelope import conditions
from pcd_ros.envelope.evidence.rows import Recorder, capped
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile, Stored
from pcd_ros.errors import InputError
from pcd_ros.metric.assessment import NO_MISSES
from pcd_ros.samples import Samples
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings


def profile_of(samples: Samples, settings: Settings, camera: ImageHealth | None = None) -> Profile:
    """A profile of samples from one condition. `camera` is a typical frame of it, measured under the detector."""
    if camera is None and samples.quality.all():
        raise InputError(f"no profile can be made: {NO_MISSES}")
    samples, cameras = samples[samples.evidence], {}
    labels, label = np.unique(samples.class_name, return_inverse=True)
    names = np.array([settings.class_of(name) for name in labels], str)[label]
    for topic in np.unique(samples.camera).tolist():
        classes = {}
        for name in settings.classes:
            recorder = Recorder(join_tracks=True)
            evidence = recorder.evidence(samples[(names == name) & (samples.camera == topic)], 0.0, 0.0)
            if evidence.size:
                classes[name] = Stored(capped(recorder.lasting(evidence)))
        image = conditions.stored(conditions.conditions_of(camera)) if camera else None
        cameras[Identity.of(camera) if camera else Identity(topic=topic)] = [Condition(image, classes)]
    return Profile(cameras)
