"""A generated drive of any length as the report gets it, without the replay."""

import math
from dataclasses import replace

import numpy as np

from benchmarks.two_detectors import detected, traffic
from pcd_ros.causes import Cause
from pcd_ros.envelope.types import Sector, Status
from pcd_ros.outputs.history import History
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.summary import assessments, class_results
from pcd_ros.tools.report.drive import ReplayedDrive
from pcd_ros.tools.report.replay import replay_page

CLASSES = ("vehicle", "pedestrian")


def long_drive(hours: float, drops: int) -> ReplayedDrive:
    """An object a second, of which the tall ones are missed. The range drops for 3 s at equal intervals."""
    settings, ticks = Settings(), round(hours * 36_000)
    samples = detected(traffic(ticks // 10, classes=CLASSES), 0)
    samples = replace(samples, quality=samples.quality * (samples.height < 3))
    tick = np.arange(ticks)
    time, dropped = samples.time[0] + tick / 10, tick % (ticks // drops) > ticks // drops - 30
    assured = np.where(dropped, 12.0, 45 + 8 * np.sin(tick / 900))
    names = tuple((name, rule) for name in CLASSES for rule in settings.rules)
    status, by_rule = np.full((ticks, len(names)), Status.OK), np.outer(assured, np.linspace(1.5, 1, len(names)))
    reasons = Cause.UNRELIABLE_FARTHER.given(), Cause.MISSED_OBSTACLE.given(distance=12.0)
    edges = (-math.pi, -0.5, 0.5, math.pi)
    around = tuple(
        Sector(edges[at], edges[at + 1], name, "", Status.OK, 45.0 * (at == 1), "")
        for name in CLASSES
        for at in range(3)
    )
    history = History(
        time=time,
        names=names,
        status=status,
        pcd=1.2 * by_rule,
        assured_range=by_rule,
        max_speed=np.sqrt(4 * by_rule),
        regime=tick * 3 // ticks,
        top_status=status[:, 0],
        top_range=assured,
        top_speed=np.sqrt(4 * assured),
        speed=10 + 3 * np.sin(tick / 400),
        facing=np.zeros(ticks),
        explanation=[reasons[each] for each in dropped.tolist()],
        stamps={"": time},
        coverage=tuple((each, around) for each in time[::10]),
        events=(),
        last=None,
    )
    return ReplayedDrive(settings, samples, history)


def page_of(drive: ReplayedDrive, **more: object) -> str:
    """The findings and the page, with no pictures."""
    measured = assessments(drive.samples, drive.settings)
    summary = {"input": "generated", "start": drive.history.time[0], "end": drive.history.time[-1]}
    summary |= {"samples": len(drive.samples), "classes": class_results(drive.samples, measured)}
    summary |= {name: {} for name in ("frames", "topics", "skipped", "timing_ms")} | {"provenance": {"versions": {}}}
    summary |= {name: [] for name in ("warnings", "checks", "checks_left_out")} | drive.findings() | more
    return replay_page(summary, drive, measured, lambda frames: iter(()))
