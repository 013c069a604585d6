"""Traffic with a known PCD, and a vehicle whose inputs can be made to fail."""

from dataclasses import replace

import numpy as np

from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings

DAYLIGHT = {"skylight": 0.85, "veil": 0.2, "edge_height": 0.45, "edge_width": 1.6, "noise": 2.0}
CLEAR = ImageHealth(0.0, "camera", 960, 540, 0.5, 0.05, 0.5, repeated=False, detector="detr 800x448", **DAYLIGHT)
FOG = replace(CLEAR, brightness=0.7, contrast=0.01, veil=0.8, edge_height=0.15)
TUNNEL = replace(CLEAR, brightness=0.1, skylight=0.2)
NIGHT = replace(CLEAR, brightness=0.02, skylight=0.03)
BLURRED = replace(CLEAR, sharpness=0.2, edge_width=4.0)
LUCK = 0.3  # an object is seen as if it were up to this share nearer or farther


def true_pcd(reach, probability, quality=0.5):
    """Quality falls in a straight line with the apparent distance, through 0.5 at `reach`."""
    return reach * (1 + (0.5 - quality) / 0.6) / (1 + LUCK * (2 * probability - 1))


def traffic(seed, seconds, reach=60.0, arrivals=1.0, start=0.0, class_name="vehicle", rate=5):
    """Objects that approach from 100 m, each with its own luck. `reach` is a number or a function of time."""
    rng = np.random.default_rng(seed)
    count = round(arrivals * (seconds + 10))
    time = np.ceil(rng.uniform(-10, seconds, (count, 1)) * rate) / rate + np.arange(10 * rate) / rate
    distance = 100 - rng.uniform(8, 11, (count, 1)) * (time - time[:, :1]) - rng.uniform(0, 2, (count, 1))
    apparent = distance * rng.uniform(1 - LUCK, 1 + LUCK, (count, 1))
    quality = np.minimum(0.5 + 0.6 * (1 - apparent / (reach(time + start) if callable(reach) else reach)), 0.95)
    track = np.arange(count)[:, None] + np.full(time.shape, 1000 * seed)
    seen = (distance > 4) & (time >= 0) & (time < seconds)
    quality = np.where(quality < 0.1, 0, quality)
    samples = Samples.of(
        distance[seen], quality[seen], time=time[seen] + start, track=track[seen], class_name=class_name
    )
    return samples[samples.time.argsort(kind="stable")]


def vehicles_only(**envelope):
    return Settings(classes={"vehicle": ("car",)}, envelope=envelope)


class Vehicle:
    """Feeds a stage as the nodes would. Change its attributes between drives."""

    def __init__(self, settings=None, detector_period=0.2, step=0.2, as_table=False):
        self._input = (TableEnvelope if as_table else EnvelopeStage)(settings or vehicles_only(), 0.0)
        self.stage = self._input.stage if as_table else self._input
        self.image = None if as_table else CLEAR
        self.report = QualityReport(0.0, reach=150.0, speed=10.0, field_of_view=(-0.5, 0.5))
        self.silent = set()  # roles, or "quality"
        self.problems = {}
        self.now, self._step, self._ticks = 0.0, step, 0
        self._periods = {"image": step, "lidar": step, "radar": step, "motion": step, "detections": detector_period}
        self._heard = dict.fromkeys(self._periods, 0.0)

    def drive(self, seconds, samples=NO_SAMPLES):
        """The envelopes of the next seconds, with each of the samples released at its `scored_at`."""
        envelopes = []
        for _ in range(round(seconds / self._step)):
            self.now = self._ticks * self._step
            self._ticks += 1
            first, last = samples.scored_at.searchsorted([self.now - self._step / 2, self.now + self._step / 2])
            self._feed(samples[first:last] if last > first else NO_SAMPLES)
            envelopes.append(self.stage.update(self.now))
        return envelopes

    def meet(self, seconds, seed=1, **kind):
        """Drive through traffic."""
        return self.drive(seconds, traffic(seed, seconds, start=self._ticks * self._step, **kind))

    def _feed(self, samples):
        now = self.now
        for role, period in self._periods.items():
            if role not in self.silent and (now == 0 or now - self._heard[role] > period - 1e-6):
                self._heard[role] = now
        if self.image and "image" not in self.silent:
            self.stage.add_image_health(replace(self.image, stamp=now), now)
        inputs = tuple(
            InputHealth(role, f"/{role}", now - self._heard[role], period, self.problems.get(role, ""))
            for role, period in self._periods.items()
        )
        if "quality" not in self.silent:
            is_frame = self._heard["detections"] == now
            self._input.add_report(
                replace(self.report, stamp=now, samples=samples, inputs=inputs, is_frame=is_frame), now
            )


def ranges(envelopes):
    return np.array([envelope.assured_range for envelope in envelopes])


def joined(*parts):
    """The samples of all parts, in the order of their times."""
    samples = Samples.join(parts)
    return samples[samples.time.argsort(kind="stable")]
