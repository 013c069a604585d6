"""What the envelope stage says during a replay: recorded as its node would send it, judged, and kept as tables."""

from __future__ import annotations

import math
from array import array
from pathlib import Path

import numpy as np

from pcd_ros.causes import Explanation
from pcd_ros.envelope.bearings import width
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.types import Envelope, Sector, Status
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.outputs import topics
from pcd_ros.outputs.history import History
from pcd_ros.outputs.ticks import TICKS_PER_SECOND, EnvelopeOutputs
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.tables import write_table
from pcd_ros.settings import Settings
from pcd_ros.tools.checks.judge import Judge
from pcd_ros.tools.replay.folder import COVERAGE, ENVELOPE, PLANNER
from pcd_ros.tools.replay.reports import Reports

MAX_HOURS = 48  # longer than any drive: more means times in another unit, or on two clocks
LAST_ROS_TIME = 2**31 - 2  # s; a stamp's seconds are an int32
STATUS_NAMES = np.array([status.name for status in Status])


class Timeline:
    """Takes the envelope of each tick."""

    def __init__(self, settings: Settings, stage: EnvelopeStage, span: tuple[float, float], bag: BagWriter) -> None:
        first, last = span
        if last - first > MAX_HOURS * 3600:
            raise InputError(f"the times span {(last - first) / 3600:.0f} hours; a replay takes at most {MAX_HOURS}")
        if first < 0 or last > LAST_ROS_TIME:
            raise InputError(f"the times run from {first:g} to {last:g} s; ROS time runs from 0 to {LAST_ROS_TIME}")
        self.stage, self.judge = stage, Judge(settings)
        self.reports = Reports(settings)
        self._latest: Envelope | None = None
        self._outputs = EnvelopeOutputs(stage, topics.absolute("envelope_node"), settings.base_frame)
        self._first, self.bag = first, bag
        self._top, self._estimates, self._facing = array("d"), array("d"), array("d")
        self._explanations: list[Explanation] = []
        self._distinct: dict[Explanation, Explanation] = {}  # so that a long drive holds each only once
        self._coverage: list[tuple[float, tuple[Sector, ...]]] = []
        self._events: list[tuple[float, Status, str]] = []

    def add(self, now: float, envelope: Envelope) -> None:
        """Record one tick."""
        for topic, message in self._outputs.messages(envelope, now):
            self.bag.write(Packet.of(topics.absolute(topic), now, message))
        if len(self._explanations) % TICKS_PER_SECOND == 0:
            self._coverage.append((now, self._outputs.coverage))
        speed = envelope.speed if envelope.speed_known else math.nan
        self._top.extend((now, envelope.regime, envelope.status, envelope.assured_range, envelope.max_speed, speed))
        self.reports.tick()
        self._facing.append(envelope.field_of_view[0] + width(envelope.field_of_view) / 2)
        assert envelope.explanation
        self._explanations.append(self._distinct.setdefault(envelope.explanation, envelope.explanation))
        for each in envelope.estimates:
            self._estimates.extend((each.status, each.pcd, each.assured_range, each.max_speed))
        if not self._latest or (self._latest.status, self._latest.regime) != (envelope.status, envelope.regime):
            self._events.append((now, envelope.status, envelope.reason))
        self.judge.add(max(now - self._first, 0.0), envelope, self._outputs.coverage)
        self._latest = envelope

    def history(self) -> History:
        """All ticks so far, of which there must be one."""
        assert self._latest
        ticks = len(self._explanations)
        time, regime, top_status, top_range, top_speed, speed = np.array(self._top).reshape(ticks, -1).T
        status, pcd, assured_range, max_speed = np.moveaxis(np.array(self._estimates).reshape(ticks, -1, 4), 2, 0)
        place_frame, place = self.reports.place()
        return History(
            time=time,
            names=tuple((each.class_name, each.rule) for each in self._latest.estimates),
            status=status.astype(int),
            pcd=pcd,
            assured_range=assured_range,
            max_speed=max_speed,
            regime=regime.astype(int),
            top_status=top_status.astype(int),
            top_range=top_range,
            top_speed=top_speed,
            speed=speed,
            facing=np.array(self._facing),
            explanation=tuple(self._explanations),
            stamps=self.reports.stamps(),
            coverage=tuple(self._coverage),
            events=tuple(self._events),
            last=self._latest,
            place_frame=place_frame,
            place=place,
        )


def write_history(folder: Path, history: History) -> None:
    """Write envelope.csv, planner.csv and coverage.csv."""
    ticks, estimates = history.status.shape
    class_name, rule = np.array(history.names).T
    every_estimate = {
        "time": (np.repeat(history.time, estimates), 3),
        "class": (np.tile(class_name, ticks), 0),
        "rule": (np.tile(rule, ticks), 0),
        "status": (STATUS_NAMES[history.status.ravel()], 0),
        "pcd": (history.pcd.ravel(), 2),
        "assured_range": (history.assured_range.ravel(), 2),
        "max_speed": (history.max_speed.ravel(), 2),
        "regime": (np.repeat(history.regime, estimates), 0),
    }
    top_level = {
        "time": (history.time, 3),
        "status": (STATUS_NAMES[history.top_status], 0),
        "assured_range": (history.top_range, 2),
        "max_speed": (history.top_speed, 2),
        "speed": (history.speed, 2),
        "reason": (np.array([each.sentence for each in history.explanation]), 0),
    }
    sectors = [sector for _, around in history.coverage for sector in around]
    all_around = {
        "time": (np.array([time for time, around in history.coverage for _ in around]), 3),
        "right": (np.array([sector.right for sector in sectors]), 6),
        "left": (np.array([sector.left for sector in sectors]), 6),
        "class": (np.array([sector.class_name for sector in sectors]), 0),
        "status": (np.array([sector.status.name for sector in sectors]), 0),
        "assured_range": (np.array([sector.assured_range for sector in sectors], float), 2),
    }
    for name, columns in {ENVELOPE: every_estimate, PLANNER: top_level, COVERAGE: all_around}.items():
        write_table(folder / name, columns)
