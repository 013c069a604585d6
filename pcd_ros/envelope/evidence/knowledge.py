"""What one camera has learnt: which evidence holds for it, where each sample belongs, and when a regime begins."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pcd_ros.envelope.evidence.known_conditions import KnownConditions
from pcd_ros.envelope.evidence.model import ClassModel, Support
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.settings import Settings

ONE_CHANGE = 2.0  # s within which what the samples and the image show, step by step, is one change


class Knowledge:
    """`clock` is the ageing clock and `now` is steady time."""

    def __init__(self, settings: Settings, profile: Profile, topic: str, is_table: bool) -> None:
        self._settings, self._profile, self._is_table = settings, profile, is_table
        self.identity = Identity(topic=topic)
        self.refusal = ""  # why the profile is not for this detector or camera
        self.regime = 0
        self.change, self.changed_at = "", -math.inf  # what the image showed; empty if the samples did
        # By class and rule, the latest ranges before faults and other sudden limits; infinite until there is one.
        self.last = {name: [math.inf] * len(settings.rules) for name in settings.classes}
        self._begin(has_images=not is_table)

    def identify(self, running: Identity, has_images: bool) -> bool:
        """Note the detector and the camera that are running. True if they are others, to which no evidence carries."""
        known = self.identity
        running = replace(running, field_of_view=running.field_of_view or known.field_of_view)
        if running == known:
            return False
        self.identity = running
        same = running.detector == known.detector and running.same_camera(known)
        if same and bool(self._stored()) == self.has_profile:
            return False
        held = {model.name: model.held for model in self.models}
        self._begin(has_images)
        self._take_at_once()
        if not known.camera or same:
            self.hold(held)
        return True

    def hold(self, ranges: dict[str, list[float]]) -> None:
        """Have earlier evidence give no more than these ranges, until new objects bear them out."""
        for model in self.models:
            model.reset(ranges.get(model.name, model.held))

    def restart(self, stamp: float, distrust: bool) -> None:
        """The camera's clock and the track ids begin anew."""
        self._conditions.restart_clock(stamp)
        self.hold({name: [0.0] * len(ranges) if distrust else ranges for name, ranges in self.last.items()})
        if distrust:
            self._take_at_once()

    def follow(self, present: np.ndarray, stamp: float, now: float) -> None:
        """Take the conditions that the image shows."""
        before = self._conditions.current
        change = self._conditions.follow(present, stamp, now)
        if self._conditions.current is not before:
            for model in self.models:
                model.enter(stamp - ONE_CHANGE)
        if change:
            self._begin_regime(change, now)

    def add(self, samples: Samples, provisional: Samples, stamp: float, clock: float, now: float) -> None:
        """Take usable samples. Each goes to the conditions of its own frame."""
        current = self._conditions.current
        for model in self.models:
            count = model.recorder.count
            evidence = model.recorder.evidence(_of(model.name, samples), stamp, clock)
            pending = model.recorder.evidence(_of(model.name, provisional), stamp, clock)
            present = self._conditions.add(model.name, evidence, model.recorder.count - count)
            if model.add(current.ledgers[model.name], present, pending, clock):
                self._begin_regime("", now)

    def supports(self, clock: float, now: float) -> list[list[Support]]:
        """For each of `models`, by rule."""
        dropped, found = [model for model in self.models if model.change.dropped], []
        for model in self.models:
            ledger, neighbours = self._conditions.current.ledgers[model.name], self._conditions.neighbours(model.name)
            model.refresh(ledger, neighbours, clock, now)
            found.append(model.support(ledger, neighbours, [each for each in dropped if each is not model], clock))
        return found

    def publish(self, name: str, ranges: list[float]) -> None:
        """Note a class's ranges, from which the next ones are eased down."""
        self.last[name] = ranges

    def absence(self, name: str) -> str:
        """Why the profile adds nothing to a class; empty if it does, or if there is none."""
        if self.refusal or not self.has_profile or self._conditions.current.ledgers[name].stored.objects:
            return self.refusal
        if any(ledger.stored.objects for ledger in self._conditions.current.ledgers.values()):
            return f"the profile has no {name}"
        return "the profile has no conditions like these"

    def measured(self) -> Profile:
        """What this drive alone has measured."""
        if not (self.identity.camera or self._is_table):
            return Profile()
        recorders = {model.name: model.recorder for model in self.models}
        provisional = {model.name: model.provisional for model in self.models}
        return Profile({self.identity: self._conditions.measured(recorders, provisional)})

    def _begin(self, has_images: bool) -> None:
        known = self._stored()
        self.has_profile = bool(known)
        self.models = [ClassModel(name, self._settings, self._is_table) for name in self._settings.classes]
        self._conditions = KnownConditions(self._settings, known, has_images)
        self.refusal = ""
        if self.identity.camera and self._settings.envelope.profile and not known:
            nearest = max(self._profile.cameras, key=lambda each: each.camera == self.identity.camera, default=None)
            cause = nearest.mismatch(self.identity) if nearest else "holds no objects"
            self.refusal = f"profile {self._settings.envelope.profile} {cause}"

    def _stored(self) -> list[Condition]:
        """The profile's conditions for this camera. A table names no camera, so it takes what there is."""
        cameras = self._profile.cameras
        if self._is_table:
            fitting = [each for each in cameras if each.topic == self.identity.topic or len(cameras) == 1]
            fitting = sorted(fitting, key=lambda each: each.camera)[:1]
        else:
            fitting = [each for each in cameras if not each.mismatch(self.identity)]
        return [condition for each in fitting for condition in cameras[each]]

    def _begin_regime(self, change: str, now: float) -> None:
        self.regime += now - self.changed_at > ONE_CHANGE
        self.change, self.changed_at = change, now
        self._take_at_once()

    def _take_at_once(self) -> None:
        self.last = {name: [math.inf] * len(ranges) for name, ranges in self.last.items()}


def _of(name: str, samples: Samples) -> Samples:
    if not len(samples):
        return samples
    rows = samples.class_name == name
    return samples if rows.all() else samples[rows] if rows.any() else NO_SAMPLES
