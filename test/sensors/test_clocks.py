"""A sensor on its own clock is moved to the camera's; a late one is not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.sensors.clocks import ClockAligner

EPOCH = 1.7e9
TIMES = np.arange(200) / 10


def errors(stamp=lambda t: t, latency=lambda t: 0.03, camera_stamp=lambda t: t, times=TIMES, rate=1.0):
    """Aligned minus true stamps of a LiDAR beside a camera that is 30 ms late; NaN where dropped."""
    clocks, found = ClockAligner(), []
    arrivals = [(t + 0.03, False, t) for t in times] + [(t + 0.05 + latency(t), True, t + 0.05) for t in times]
    for now, is_lidar, time in sorted(arrivals):
        if is_lidar:
            aligned = clocks.align("/lidar", EPOCH + stamp(time), 500 + now / rate)
            found.append(np.nan if aligned is None else aligned - EPOCH - camera_stamp(time))
        else:
            clocks.align("/image", EPOCH + camera_stamp(time), 500 + now / rate, is_frame=True)
    return np.array(found), clocks


@given(offset=st.one_of(st.floats(1.1, 1e6), st.floats(-1.7e9, -1.1)).filter(lambda s: not 17 < abs(s) < 38))
def test_a_sensor_on_its_own_clock_is_aligned_from_its_first_message(offset):
    assert errors(lambda t: t + offset)[0] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("rate", [0.5, 1, 4])
@pytest.mark.parametrize("latency", [0, 0.15, 0.8])
def test_a_late_sensor_keeps_its_stamps_at_any_playback_rate(latency, rate):
    found, clocks = errors(latency=lambda t: latency, rate=rate)
    assert found == pytest.approx(0, abs=1e-6)
    assert (clocks.jumps, clocks.offset("/lidar")) == (0, 0)


def test_a_sensor_that_falls_seconds_behind_is_late_and_not_on_a_new_clock():
    assert errors(latency=lambda t: 3 * (t > 5))[0] == pytest.approx(0, abs=1e-6)


def test_tai_against_utc_is_removed_exactly_whatever_the_latency():
    assert errors(lambda t: t + 37, lambda t: 0.13)[0] == pytest.approx(0, abs=1e-6)


def test_jitter_and_drift_stay_small():
    random = np.random.default_rng(0)
    found, _ = errors(lambda t: t * 1.0001 - 1e4, lambda t: random.uniform(0.01, 0.05), times=np.arange(6000) / 10)
    assert np.abs(found[50:]).max() < 0.015


def test_a_sensor_whose_clock_steps_loses_one_message():
    found, clocks = errors(lambda t: t - 1e6 * (t < 5))
    assert np.isnan(found).sum() == 1
    assert np.nanmax(np.abs(found)) < 1e-5
    assert clocks.jumps == 0


@pytest.mark.parametrize("step", [-10, 3600])
def test_a_loop_or_a_step_of_every_clock_is_one_jump(step):
    def stepped(t):
        return t + step * (t >= 10)

    found, clocks = errors(stepped, camera_stamp=stepped)
    assert clocks.jumps == 1
    assert np.isnan(found).sum() == 1
    assert np.nanmax(np.abs(found)) < 1e-6


def test_repeated_out_of_order_and_stray_stamps_are_dropped_and_counted():
    clocks = ClockAligner()
    stamps = [10.0, 10.0, 10.2, 10.1, 9999.0, 10.5, 3.0, 10.7]
    assert [s for n, s in enumerate(stamps) if clocks.align("/image", s, n / 10, True)] == [10.0, 10.2, 10.5, 10.7]
    assert [s for n, s in enumerate(stamps) if clocks.align("/lidar", s, n / 10)] == [10.0, 10.2, 10.5, 10.7]
    assert clocks.jumps == 0
    assert clocks.skipped["/lidar: repeated stamp"] == clocks.skipped["/image: stamp out of order"] == 1


def test_a_long_silence_is_no_jump():
    found, clocks = errors(times=np.r_[TIMES[:20], TIMES[150:]])
    assert found == pytest.approx(0, abs=1e-6)
    assert clocks.jumps == 0


def test_without_frames_the_first_sensor_leads():
    clocks = ClockAligner()
    assert clocks.align("/lidar", 10.0, 0.0) == 10.0
    assert clocks.align("/radar", 5000.05, 0.05) == pytest.approx(10.05)
    assert [clocks.align("/lidar", stamp, 0.1 + stamp) for stamp in (0.0, 0.1)] == [None, 0.1]
    assert (clocks.jumps, clocks.timeline) == (1, 1)


@pytest.mark.parametrize(("ahead", "timelines"), [(0.0, 0), (0.4, 0), (37.0, 1), (-5000.0, 1)])
def test_frames_take_over_and_only_another_clock_begins_a_new_timeline(ahead, timelines):
    clocks = ClockAligner()
    clocks.align("/lidar", EPOCH + ahead, 0.0)
    assert clocks.align("/boxes", EPOCH, 0.0, is_frame=True) == EPOCH
    expected = EPOCH + 0.1 + (0.0 if timelines else ahead)
    assert clocks.align("/lidar", EPOCH + ahead + 0.1, 0.1) == pytest.approx(expected, abs=1e-5, rel=0)
    assert (clocks.timeline, clocks.jumps) == (timelines, 0)
