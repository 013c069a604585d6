from dataclasses import replace

import numpy as np
import pytest

from pcd_ros.metric import evaluate
from pcd_ros.metric.assessment import assess
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings

RULES = Settings().rules_of("vehicle")


def approaches(rng, objects, chance, step=3.0):
    """Each object is found wherever its own luck is under `chance(distance)`."""
    distance = rng.uniform(95, 95 + step, (objects, 1)) - np.arange(0, 91, step)
    found = rng.random((objects, 1)) < chance(distance)
    return Samples.of(distance.ravel(), 0.85 * found.ravel(), track=np.repeat(np.arange(objects), distance.shape[1]))


def drives(count, objects, chance, probability):
    rng = np.random.default_rng(1)
    every = (approaches(rng, objects, chance) for _ in range(count))
    return np.array(
        [evaluate(each.distance, each.quality, each.track).assured_range(0.5, probability) for each in every]
    )


def test_a_long_level_stretch_just_under_the_probability_is_not_assured():
    assured = drives(100, 100, lambda distance: np.where(distance < 30, 0.99, 0.49), 0.5)
    assert (assured > 31).sum() <= 5 and np.median(assured) > 26


def test_far_evidence_does_not_outvote_a_near_band_with_objects_of_its_own():
    assert np.count_nonzero(drives(60, 60, lambda distance: np.where(distance < 25, 0.7, 0.97), 0.8)) <= 4
    assert np.count_nonzero(drives(20, 60, lambda distance: np.full(distance.shape, 0.97), 0.8)) == 20


@pytest.mark.parametrize(
    ("column", "usual", "odd", "words"),
    [
        ("height", 1.5, 3.0, "over 2 m tall"),
        ("height", 1.8, 1.0, "under 1.3 m"),
        ("bearing", 0.3, -0.2, "12° to the right"),
    ],
)
def test_a_part_that_fails_by_itself_limits_the_range_to_where_it_holds(column, usual, odd, words):
    samples = approaches(np.random.default_rng(0), 100, lambda distance: distance < 80)
    part = samples.track % 16 == 0
    samples = replace(samples, **{column: np.where(part, odd, usual)})
    assert assess(samples, RULES, True).rules["braking"].assured_range > 75
    for holds_to in (0, 30):
        failing = replace(samples, quality=np.where(part & (samples.distance > holds_to), 0, samples.quality))
        result = assess(failing, RULES, True).rules["braking"]
        assert 0.8 * holds_to <= result.assured_range <= holds_to + 1 and words in result.limited_by


@pytest.mark.parametrize(("reach", "least", "most"), [(13.5, 5, 13.5), (0, 0, 0)])
def test_a_part_that_is_found_only_as_it_leaves_the_view_keeps_a_crawl(reach, least, most):
    distance = np.tile(np.arange(60, 13, -0.2), 100)
    track = np.repeat(np.arange(100), len(distance) // 100)
    part = track % 16 == 0
    quality = np.where(part & (distance > reach), 0, 0.9)
    samples = Samples.of(distance, quality, time=30 * track - distance / 3, track=track, height=np.where(part, 3, 1.5))
    assert least <= assess(samples, RULES, True).rules["braking"].assured_range <= most


def test_nothing_is_assured_of_hits_alone_or_of_rows_that_are_no_evidence():
    samples = approaches(np.random.default_rng(0), 30, lambda distance: distance < 80)
    hits = assess(samples[samples.quality > 0], RULES, complete=False).rules["nominal"]
    assert hits.assured_range == 0 and "no misses" in hits.limited_by
    for kept, assured in [(0, False), (4, False), (20, True)]:
        result = assess(replace(samples, evidence=samples.track < kept), RULES, True).rules["braking"]
        assert (result.assured_range > 0) == assured


def test_two_cars_whose_ids_keep_changing_are_two_objects():
    time = np.arange(0, 60, 0.1)
    cars = [
        Samples.of(distance + np.sin(time), 0.85, time=time, track=100 * x + time // 2, box=[x, 100, x + 20, 116])
        for distance, x in [(40, 200), (70, 260)]
    ]
    result = assess(Samples.join(cars), RULES, True)
    assert (result.evaluation.objects, result.rules["nominal"].assured_range) == (2, 0)
