"""`timing_ms` of a replay."""

import itertools

from pcd_ros import timing


def test_the_reference_counts_all_its_work_though_only_some_frames_bring_a_sweep(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(timing.time, "thread_time", lambda: 0.006 * next(clock))  # each call takes 6 ms
    timings = timing.Timings()
    for frame, step in itertools.product(range(6), ("decode", "reference")):
        if frame % 3 == 0:
            timings.call(step, list)
        timings.end_frame(step)
    timings.call("reference", list)  # after the last frame
    assert (timings.per_frame()["decode"], timings.per_frame()["reference"]) == (0, 3)
