"""What the journal costs a vehicle whose growing profile is full. All times are the processor's."""

import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from support.envelope import CLEAR, joined, traffic

from benchmarks.timing import Timing
from pcd_ros.envelope.profile import Profile, profile_of, write_profile
from pcd_ros.envelope.profile.stored import Identity
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.nodes.fork import Fork
from pcd_ros.nodes.journal import SAVE_PERIOD, Journal
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings

REPEATS = 5


def measure() -> Iterator[Timing]:
    full = profile_of(_street(1, 2200, 1.0), Settings(), CLEAR)
    for cameras in (1, 12):
        with tempfile.TemporaryDirectory() as folder:
            yield from _with_cameras(cameras, full, Path(folder) / "own.yaml")


def _street(seed: int, seconds: float, arrivals: float) -> Samples:
    classes = enumerate(Settings().classes)
    return joined(*(traffic(seed + at, seconds, 50, arrivals, 0, name, 10) for at, name in classes))


def _with_cameras(cameras: int, full: Profile, path: Path) -> Iterator[Timing]:
    images = [replace(CLEAR, frame_id=f"camera{number}", camera=f"/{number}") for number in range(cameras)]
    (conditions,) = full.cameras.values()
    write_profile(replace(full, cameras=dict.fromkeys(map(Identity.of, images), conditions)), path)
    size = f"{cameras} camera(s), 3 full classes, {path.stat().st_size / 1e6:.0f} MB"
    start = time.process_time()
    journal = Journal(path, Settings(), is_growing=True)
    stage = EnvelopeStage(Settings(), 0.0, earlier=journal.earlier)
    yield Timing("start from a growing profile", "Python", size, 1e3 * (time.process_time() - start))

    street = _street(10, SAVE_PERIOD, 0.3)
    ends = street.time.searchsorted(np.arange(SAVE_PERIOD + 1))
    for now in range(int(SAVE_PERIOD)):
        for image in images:
            stage.add_image_health(replace(image, stamp=now + 1), now)
            stage.add_report(QualityReport(now + 1, street[ends[now] : ends[now + 1]], camera=image.camera), now)
        stage.update(now)

    def measured(since: float) -> Profile:
        return stage.profile(alone=True, since=since)

    forking, writing = np.median([_costs(partial(journal._write_entry, measured)) for _ in range(REPEATS)], axis=0)
    kilobytes = path.with_name("own.journal.yaml").stat().st_size / 1e3
    yield Timing("begin a write, in the envelope node", "Python", size, forking)
    yield Timing(f"write the longest journal ({kilobytes:,.0f} kB), beside it", "Python", size, writing)
    yield Timing(
        "add it to the profile, beside it", "Python", size, _costs(partial(journal._write_profile, measured))[1]
    )


def _costs(work: partial) -> tuple[float, float]:
    """The milliseconds of this process and of the fork."""
    before, start = os.times(), time.thread_time()
    fork = Fork(work)
    ours = time.thread_time() - start
    outcome = fork.outcome(wait=True)
    assert outcome.success, outcome
    after = os.times()
    return 1e3 * ours, 1e3 * (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
