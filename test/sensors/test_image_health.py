import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.views import health_of, picture

from benchmarks.spoilt_views import exposed
from pcd_ros.envelope.conditions import EXTINCTION, conditions_of, departure
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.images import decode_image
from pcd_ros.sensors.types import Frame
from pcd_ros.simulation.weather import Weather

STREET = cv2.resize(np.random.default_rng(0).uniform(20, 200, (18, 32)), (960, 540), interpolation=cv2.INTER_NEAREST)


def frame(grey, noise=1.0, seed=0):
    noisy = np.clip(grey + np.random.default_rng(seed).normal(0, noise, grey.shape), 0, 255)
    return Frame(1.0, "camera", cv2.cvtColor(noisy.astype(np.uint8), cv2.COLOR_GRAY2BGR))


def measure(grey, noise=1.0):
    return ImageMonitor("detr").measure(frame(grey, noise))


@pytest.mark.parametrize(
    ("spoilt", "statistic"),
    [
        (0.3 * STREET, "brightness"),
        (0.25 * STREET + 130, "contrast"),
        (cv2.GaussianBlur(STREET, (0, 0), 5), "sharpness"),
    ],
)
def test_darkness_fog_and_blur_each_lower_their_own_statistic(spoilt, statistic):
    clear, health = measure(STREET), measure(spoilt)
    kept = {name: getattr(health, name) / getattr(clear, name) for name in ("brightness", "contrast", "sharpness")}
    assert kept.pop(statistic) < 0.55 and min(kept.values()) > 0.7
    assert not health.blank


@pytest.mark.parametrize("size", [(240, 320), (1080, 1920)])
@pytest.mark.parametrize(("level", "slope", "noise"), [(0, 0, 0), (255, 0, 0), (8, 0, 2), (40, 0, 12), (60, 80, 3)])
def test_a_covered_lens_is_blank_whatever_its_glow_and_noise(size, level, slope, noise):
    assert measure(np.full(size, level) + np.linspace(0, slope, size[1]), noise).blank


def test_a_dark_night_with_two_tail_lights_is_not_blank():
    night = np.full((540, 960), 5.0)
    night[270:276, 470:476] = night[270:276, 490:496] = 180
    assert not measure(night, noise=4).blank


def test_a_still_scene_is_not_a_frozen_one():
    monitor = ImageMonitor("detr")
    assert [monitor.measure(frame(STREET, 0.5, seed)).repeated for seed in (0, 1, 1, 2)] == [False, False, True, False]


@given(height=st.integers(1, 300), width=st.integers(1, 400), level=st.sampled_from([0, 128, 255]))
def test_any_size_gives_finite_numbers(height, width, level):
    health = measure(np.full((height, width), float(level)), noise=level % 5)
    assert (health.width, health.height, health.detector) == (width, height, "detr")
    assert np.isfinite(conditions_of(health)[:EXTINCTION]).all()


@pytest.mark.parametrize("noise", [2, 5, 12])
def test_noise_is_measured_in_grey_levels_and_does_not_hide_blur(noise):
    sharp, blurred = measure(STREET, noise), measure(cv2.GaussianBlur(STREET, (0, 0), 3), noise)
    assert measure(np.full((540, 960), 100.0), noise).noise == pytest.approx(noise, rel=0.15)
    assert blurred.edge_width > 1.5 * sharp.edge_width


def test_the_veil_is_the_share_of_the_light_that_fog_adds_at_any_exposure():
    scene = np.vstack([np.full((100, 960), 220.0), STREET[100:] - 20])
    for gain in (1.0, 0.5):
        assert measure(gain * (0.4 * scene + 0.6 * 220)).veil == pytest.approx(0.63, abs=0.04)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_camera_on_its_side_is_measured_upright(turns):
    upright = frame(STREET * np.linspace(1.2, 0.5, 540)[:, None])
    sent = Frame(1.0, "camera", np.ascontiguousarray(np.rot90(upright.bgr, -turns)))
    health, expected = ImageMonitor("detr", "/left").measure(sent, turns), ImageMonitor("detr").measure(upright)
    assert (health.skylight, health.veil, health.edge_width) == (expected.skylight, expected.veil, expected.edge_width)
    assert (health.height, health.width, health.camera) == (*sent.bgr.shape[:2], "/left")


@pytest.mark.parametrize("name", ["kitti_city", "night_highway"])
def test_clean_recordings_are_never_blank_or_frozen(data, name):
    monitor = ImageMonitor("detr")
    with Bag(data / "bags" / name) as bag:
        packets = list(bag.packets([topic for topic, kind in bag.topics.items() if kind.endswith("Image")]))
    assert packets
    for packet in packets:
        health = monitor.measure(decode_image(packet.message))
        assert not (health.blank or health.repeated)


def after_a_drive(*pictures):
    """The health of the last picture, each half a second after the one before, and all after three of a street."""
    monitor, street = ImageMonitor(""), [picture("empty", time) for time in (0.0, 1.0, 2.0)]
    return [monitor.measure(Frame(index / 2, "camera", bgr)) for index, bgr in enumerate([*street, *pictures])][-1]


def facing_a_hedge(time=0.0):
    """No sky, and nothing sharp but the road."""
    leaves = cv2.resize(np.random.default_rng(round(10 * time)).uniform(40, 125, (12, 20)), (480, 165))
    return np.vstack([frame(leaves).bgr, picture("empty", time)[165:]])


def test_a_hedge_that_fills_the_view_is_neither_darkness_nor_blur_however_long_we_stand():
    street, alone = after_a_drive(), health_of(facing_a_hedge())
    assert alone.skylight < 0.6 * street.skylight and alone.edge_width > 2 * street.edge_width
    assert departure(conditions_of(after_a_drive(*[facing_a_hedge()] * 100)), conditions_of(street)) < 1


def test_a_view_that_stays_dark_and_soft_is_believed_after_a_quarter_of_a_minute_of_driving():
    last = after_a_drive(*(facing_a_hedge(index % 3) for index in range(31)))
    assert last.skylight < 0.6 and last.edge_width > 4


@pytest.mark.parametrize(
    "spoilt",
    [
        pytest.param(lambda: cv2.GaussianBlur(picture("empty"), (0, 0), 2), id="blur"),
        pytest.param(lambda: picture("empty", weather=Weather(daylight=0.3)), id="dusk"),
        pytest.param(lambda: picture("empty", weather=Weather(fog=0.03)), id="fog"),
        pytest.param(lambda: exposed(picture("empty", weather=Weather(daylight=0)), 130), id="amplified night"),
    ],
)
def test_what_spoils_the_whole_picture_shows_at_once(spoilt):
    assert departure(conditions_of(after_a_drive(spoilt())), conditions_of(after_a_drive())) > 1.3
